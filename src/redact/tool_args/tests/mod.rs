//! A session in a folder of its own, whose values are given, so that these tests do not rest on detection.

mod files;
#[cfg(unix)]
mod formats;

use std::{fs, sync::Arc};

use serde_json::{Value, json};

use super::{Field, Permit};
use crate::{
    config::Config,
    detect::Entity,
    label::Label,
    redact::{Redactor, escape::Format},
    store::{SessionNames, Store},
    text::utf16,
    tool::Call,
};

struct Agent {
    redactor: Arc<Redactor>,
    folder: tempfile::TempDir,
    names: SessionNames,
}

impl Agent {
    fn new(settings: &Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Arc::new(Store::new(&folder.path().join("state")));
        let redactor = Redactor::new(Config::load(settings).unwrap(), store, crate::redact::Markers::NONE);
        Self {
            redactor: Arc::new(redactor),
            folder,
            names: SessionNames { key: Some("main".into()), ..SessionNames::NONE },
        }
    }

    fn quiet() -> Self {
        Self::new(&json!({ "model": "none", "auditEnabled": false }))
    }

    /// The placeholder of the secret that `marked` has between `«` and `»`, as it is read from a file of this name.
    fn learn(&self, name: &str, marked: &str) -> String {
        let (before, rest) = marked.split_once('«').unwrap();
        let (value, after) = rest.split_once('»').unwrap();
        let (text, start, value) = (utf16(&[before, value, after].concat()), utf16(before).len(), utf16(value));
        let entity = Entity::certain(start..start + value.len(), Label::fixed("SECRET"));
        let learnt = self.redactor.in_session(&self.names, |session| {
            session.vault.learn(&text, std::slice::from_ref(&entity), Format::of_file(name));
            Ok(session.vault.placeholder_for(&value, &entity.label, false).to_owned())
        });
        learnt.unwrap()
    }

    fn save(&self, name: &str, marked: &str) {
        fs::write(self.folder.path().join(name), marked.replace(['«', '»'], "")).unwrap();
    }

    fn describe(&self, tool: &str, params: &Value) -> Call {
        Call::new(crate::hosts::openclaw::tools(), tool, params.clone(), Some(self.folder.path()))
    }

    /// The parameters with their values, or why the call is refused.
    fn call(&self, tool: &str, mut params: Value) -> Result<Value, String> {
        let (call, mut found) = (self.describe(tool, &params), Vec::new());
        strings(&mut params, "", &mut found);
        let fields: Vec<_> =
            found.iter().map(|(path, text)| Field { path: path.clone(), text: text.as_str().into() }).collect();
        let permit = Permit {
            session: &self.names,
            reveals: false,
            sender_is_owner: false,
            author: crate::conversation::Author::Job,
            relay_ports: &[],
        };
        let release = self.redactor.restore_arguments(permit, &call, &fields).unwrap();
        for ((_, text), restored) in found.into_iter().zip(release.texts) {
            *text = restored.map_or_else(|| text.clone(), |restored| String::from_utf16_lossy(&restored));
        }
        release.refusal.map_or(Ok(params), Err)
    }

    fn write(&self, path: &str, content: &str) -> Result<String, String> {
        Ok(self.call("write", json!({ "path": path, "content": content }))?["content"].as_str().unwrap().into())
    }

    /// The placeholders of the known values in `text`.
    fn recognises(&self, text: &str) -> Vec<String> {
        let text = utf16(text);
        let names = self.redactor.in_session(&self.names, |session| {
            let found = crate::detect::merge(session.repeats(&text, false)?);
            Ok(found
                .iter()
                .map(|found| session.vault.placeholder_for(&text[found.range()], &found.label, false).into())
                .collect())
        });
        names.unwrap()
    }
}

fn strings<'a>(value: &'a mut Value, path: &str, found: &mut Vec<(String, &'a mut String)>) {
    match value {
        Value::String(text) => found.push((path.trim_start_matches('.').into(), text)),
        Value::Array(items) => items.iter_mut().for_each(|item| strings(item, path, found)),
        Value::Object(members) => {
            members.iter_mut().for_each(|(key, member)| strings(member, &format!("{path}.{key}"), found));
        }
        _ => {}
    }
}

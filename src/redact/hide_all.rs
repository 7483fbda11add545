//! Takes every value out of a JSON structure, whatever the policy lets pass: for a reviewer, or for a record.

use serde_json::Value;

use super::{Origin, Redactor, stateless, vault::Vault};
use crate::{
    Error, Result,
    config::Strategy,
    detect::{self, Entity},
    store::SessionNames,
    text::{check_length, utf16},
};

/// With no session.
pub fn hide_all(value: &Value) -> Result<Value> {
    let mut vault = Vault::new(None);
    with(value, detect::scan, |text, entities| {
        Ok(Some(stateless::redact_into(&mut vault, text, &entities, Strategy::Token).text))
    })
}

impl Redactor {
    /// The opposite, for a reviewer that is named as local.
    pub fn restore_all(&self, names: &SessionNames, value: &Value) -> Result<Value> {
        self.in_session(names, |session| {
            let mut value = value.clone();
            each_string(&mut value, &mut |text| Ok(session.with_values(text)))?;
            Ok(value)
        })
    }

    pub fn hide_all(&self, names: &SessionNames, value: &Value) -> Result<Value> {
        self.in_session(names, |session| {
            with(
                value,
                |text| self.policy.scan_all(text),
                |text, entities| {
                    Ok(session.redact(&[(text, Origin::Conversation)], vec![entities], |_| true)?.0.pop().flatten())
                },
            )
        })
    }
}

fn with(
    value: &Value,
    scan: impl Fn(&[u16]) -> Vec<Entity>,
    mut replace: impl FnMut(&[u16], Vec<Entity>) -> Result<Option<Vec<u16>>>,
) -> Result<Value> {
    let mut hide = |text: &str| {
        check_length(text.len())?;
        let units = utf16(text);
        let mut entities = scan(&units);
        entities.retain(|entity| !entity.routine);
        Ok(replace(&units, entities)?.map_or_else(|| text.into(), |units| String::from_utf16_lossy(&units)))
    };
    // Each string by itself, where no escape disguises a value, and then the whole, where keys say what values are.
    let mut value = value.clone();
    each_string(&mut value, &mut hide)?;
    serde_json::from_str(&hide(&value.to_string())?).map_err(|_| Error::Argument("a call could not be redacted".into()))
}

fn each_string(value: &mut Value, hide: &mut impl FnMut(&str) -> Result<String>) -> Result<()> {
    match value {
        Value::String(text) => *text = hide(text)?,
        Value::Array(items) => items.iter_mut().try_for_each(|item| each_string(item, hide))?,
        Value::Object(members) => members.values_mut().try_for_each(|member| each_string(member, hide))?,
        _ => {}
    }
    Ok(())
}

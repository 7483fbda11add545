//! Keeps what sensitive sessions know from the sessions on the cloud, which can then stay there.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Router;
use crate::{
    Result,
    config::Sensitivity,
    store::{Mark, SessionNames},
    text::{Key, Text, utf16},
    tool::{Call, Role},
};

/// What stands in the place of something private.
pub const WITHHELD: &str = "[private: kept from the cloud by FogClaw]";
/// A shorter line, such as a heading, is as likely to be anyone's.
const SHORTEST_LINE: usize = 12;
/// The JSON parser's own limit would not do: it starts afresh for JSON inside a string.
const MAX_DEPTH: usize = 64;

/// What a result is made of.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Sessions,
    /// The notes in memory files.
    Notes,
}

/// What identifies a line of a memory file, if it is long enough to.
pub fn line_hash(key: &Key, line: &str) -> Option<String> {
    let line = line.trim_matches(|c: char| !c.is_alphanumeric());
    (line.len() >= SHORTEST_LINE).then(|| key.derive("line").hash(line.as_bytes()))
}

fn mentions(text: &str, name: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    text.match_indices(name).any(|(at, _)| !text[at + name.len()..].starts_with(continues))
}

impl Router {
    /// A result of a session or memory tool, less what a cloud session must not get.
    pub fn screen_result(&self, names: &SessionNames, call: &Call, texts: &[&[u16]]) -> Result<Vec<Option<Text>>> {
        let is_memory = call.is(Role::Memory) || (call.is(Role::Reads) && call.reads_memory());
        let content = if is_memory { Content::Notes } else { Content::Sessions };
        if !self.settings.enabled
            || !(is_memory || call.is(Role::Sessions))
            || self.level(names)?.sensitivity > Sensitivity::Public
        {
            return Ok(vec![None; texts.len()]);
        }
        let private = self.store.transact(|store| store.private_names())?;
        let screen = |text: &&[u16]| {
            let original = Value::String(String::from_utf16_lossy(text));
            let mut value = original.clone();
            let kept = self.prune(&mut value, &private, content, 0)?;
            Ok((!kept || value != original).then(|| utf16(value.as_str().filter(|_| kept).unwrap_or(WITHHELD))))
        };
        texts.iter().map(screen).collect()
    }

    /// Drops the items of lists that are about a private session. `false` if the whole value has to go,
    /// as one does that lies too deep to be read.
    fn prune(
        &self,
        value: &mut Value,
        private: &[(String, Sensitivity)],
        content: Content,
        depth: usize,
    ) -> Result<bool> {
        if depth > MAX_DEPTH {
            return Ok(false);
        }
        match value {
            Value::String(text) => {
                if let Ok(original @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) {
                    let mut inner = original.clone();
                    let kept = self.prune(&mut inner, private, content, depth + 1)?;
                    if inner != original {
                        *text = inner.to_string();
                    }
                    return Ok(kept);
                }
                if private.iter().any(|(name, _)| mentions(text, name)) {
                    return Ok(false);
                }
                if let Some(rest) =
                    (content == Content::Notes).then(|| self.without_private_notes(&utf16(text))).transpose()?.flatten()
                {
                    *text = String::from_utf16_lossy(&rest);
                }
            }
            Value::Array(items) => {
                for mut item in std::mem::take(items) {
                    if self.prune(&mut item, private, content, depth + 1)? {
                        items.push(item);
                    }
                }
            }
            Value::Object(members) => {
                for member in members.values_mut() {
                    if !self.prune(member, private, content, depth + 1)? {
                        return Ok(false);
                    }
                }
            }
            _ => {}
        }
        Ok(true)
    }

    /// The host reminds a session of its subagents and commands, also of those from before a reset. Each list is a JSON
    /// string on a line of its own, and only a subagent's entry says which session it belongs to.
    pub fn without_earlier_work(&self, names: &SessionNames, text: &[u16]) -> Result<Option<Text>> {
        let Some(reminder) = self.tools.reminder.as_ref().filter(|reminder| text.starts_with(&utf16(&reminder.start)))
        else {
            return Ok(None);
        };
        let private = self.store.transact(|store| store.private_names())?;
        if !private.iter().any(|(name, _)| names.key.as_ref().is_none_or(|key| key == name)) {
            return Ok(None);
        }
        let is_public =
            |entry: &str| entry.contains(&reminder.session) && !private.iter().any(|(name, _)| mentions(entry, name));
        let screen = |line: &str| {
            let Ok(list) = serde_json::from_str::<String>(line) else { return line.into() };
            let entries = list
                .split('\n')
                .map(|entry| if entry.starts_with("- ") && !is_public(entry) { WITHHELD } else { entry });
            json!(entries.collect::<Vec<_>>().join("\n")).to_string()
        };
        let screened = utf16(&String::from_utf16_lossy(text).split('\n').map(screen).collect::<Vec<_>>().join("\n"));
        Ok((screened != text).then_some(screened))
    }

    /// Without the paragraphs that a policy matches and the lines that a private session wrote; `None` if that is all of it.
    pub fn without_private_notes(&self, text: &[u16]) -> Result<Option<Text>> {
        let (key, marks) = self.store.transact(|store| Ok((store.key()?, store.marks(Mark::Line)?)))?;
        let written: HashSet<_> = marks.into_iter().map(|(hash, _)| hash).collect();
        let text = String::from_utf16_lossy(text);
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let mut rest = String::with_capacity(text.len());
        // The host's own markers must stay, so they are paragraphs by themselves.
        let apart = |line: &str| line.trim().is_empty() || line.starts_with("<!--");
        for paragraph in lines.chunk_by(|line, next| !apart(line) && !apart(next) && !next.starts_with('#')) {
            let units = utf16(&paragraph.concat());
            let found = self.matches.get(&units, || Ok(self.policies.memory(&units, &self.entities(&units)?)))?;
            for line in paragraph {
                let private = found.is_some()
                    || (!written.is_empty() && line_hash(&key, line).is_some_and(|hash| written.contains(&hash)));
                if !private {
                    rest.push_str(line);
                } else if !rest.trim_end().ends_with(WITHHELD) {
                    rest.extend([WITHHELD, "\n"]);
                }
            }
        }
        Ok((rest != text).then(|| utf16(&rest)))
    }
}

//! Puts placeholders where the host has put stubs.
//!
//! The host masks secrets by itself: in a `.env` file before any plugin sees it, and in each result and tool call
//! that it stores, where it also masks our placeholders. A model that copies a stub destroys the secret.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use quick_cache::{Weighter, sync::Cache};
use serde::Deserialize;
use serde_json::{Value, json};

use super::stubs::{self, Kind, Recovered, Stub};
use crate::{
    Result,
    guard::resolve,
    redact::{Redactor, ToolCall},
    route::paths,
    store::SessionNames,
    text::{Rewrite, Text, line_around, utf16},
    tool_search,
};

/// In UTF-16 units. Past it, the oldest stubs are filled from files alone.
const REMEMBERED: u64 = 16 << 20;
const LARGEST_FILE: u64 = 4 << 20;
const MOST_FILES: usize = 8;
const MOST_MESSAGES: usize = 50;
const WRITING_TOOLS: [&str; 4] = ["write", "edit", "apply_patch", "exec"];

/// A tool call of the history.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct StoredCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
    pub cwd: Option<PathBuf>,
    /// The texts are the call's own, and not those of its result.
    pub own: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Version {
    /// The session's latest messages, as they were typed.
    Messages,
    /// The `.env` files that the session read last. No middleware sees what a script of code mode reads.
    LatestFiles,
    Arguments,
    /// A result as we passed it on.
    Redacted,
    /// The files that the call names, when its result first came by.
    Files,
}

type Key = (Option<String>, String, Version);

#[derive(Clone)]
struct Length;

impl Weighter<Key, Arc<[Text]>> for Length {
    fn weight(&self, _: &Key, texts: &Arc<[Text]>) -> u64 {
        texts.iter().map(|text| text.len() as u64).sum::<u64>() + 100
    }
}

/// Knows what the host's stubs stand for.
pub struct Masks {
    redactor: Arc<Redactor>,
    originals: Cache<Key, Arc<[Text]>, Length>,
}

impl Masks {
    pub fn new(redactor: Arc<Redactor>) -> Self {
        Self { redactor, originals: Cache::with_weighter(1000, REMEMBERED, Length) }
    }

    /// Notes the strings of a call as the model wrote them, before the host stores it.
    pub fn remember_call(&self, names: &SessionNames, id: &str, texts: Vec<Text>) {
        self.originals.insert(key(names, id, Version::Arguments), texts.into());
    }

    /// Notes a person's message, which the host masks before the run starts.
    pub fn remember_message(&self, session_key: &str, text: Text) {
        self.append((Some(session_key.into()), String::new(), Version::Messages), vec![text], MOST_MESSAGES);
    }

    fn append(&self, key: Key, mut texts: Vec<Text>, most: usize) {
        let earlier = self.originals.get(&key).unwrap_or_default();
        texts.extend(earlier.iter().filter(|text| !texts.contains(text)).take(most).cloned().collect::<Vec<_>>());
        self.originals.insert(key, texts.into());
    }

    /// Redacts a result that we have not seen, with the secrets that the host has taken out of it.
    pub fn redact_result(
        &self,
        names: &SessionNames,
        call: &StoredCall,
        texts: &[&[u16]],
    ) -> Result<Vec<Option<Text>>> {
        let recover = |text: &&[u16]| {
            (!stubs::find(text).is_empty()).then(|| anywhere_in(text, &self.files(names, call))).flatten()
        };
        let recovered: Vec<_> = texts.iter().map(recover).collect();
        let whole: Vec<_> = texts
            .iter()
            .zip(&recovered)
            .map(|(text, found)| found.as_ref().map_or((*text, &[][..]), |found| (&found.text, &found.values)))
            .collect();
        let (tool, params) = tool_search::behind(&call.name, &call.arguments);
        self.redactor.learn_from_file(names, tool, params, &whole.iter().map(|(text, _)| *text).collect::<Vec<_>>())?;
        let redacted = self.redactor.redact_new_result(names, tool, &whole)?;
        let changes: Vec<_> =
            redacted.into_iter().zip(recovered).map(|(new, found)| new.or(found.map(|found| found.text))).collect();
        let passed = changes.iter().zip(texts).map(|(new, old)| new.as_deref().unwrap_or(old).to_vec());
        self.originals.insert(key(names, &call.id, Version::Redacted), passed.collect());
        Ok(changes)
    }

    /// A text of the history with placeholders for its stubs, or `None` if it has none that can be filled.
    pub fn unmask(&self, names: &SessionNames, call: Option<&StoredCall>, text: &[u16]) -> Result<Option<Text>> {
        let stubs = stubs::find(text);
        if stubs.is_empty() {
            return Ok(None);
        }
        let originals = match call {
            Some(call) if call.own => self.originals.get(&key(names, &call.id, Version::Arguments)).unwrap_or_default(),
            Some(call) => {
                self.originals.get(&key(names, &call.id, Version::Redacted)).unwrap_or_else(|| self.files(names, call))
            }
            None => {
                let messages = self.originals.get(&(names.key.clone(), String::new(), Version::Messages));
                // A message that only begins alike is another one.
                let is_this = |message: &&Text| {
                    stubs::recover(text, &stubs, message).is_some_and(|found| contains(&found.text, message))
                };
                messages.unwrap_or_default().iter().filter(is_this).cloned().collect()
            }
        };
        self.fill(names, text, &stubs, &originals)
    }

    /// The strings of a call that is about to run, with placeholders for any stub that the model has copied after
    /// all. `Err` inside is the reason why the call must not run.
    pub fn repair(&self, call: &ToolCall, texts: &[&[u16]]) -> Result<Result<Vec<Option<Text>>, String>> {
        let mut repaired = vec![None; texts.len()];
        let latest = key(&call.run.session, "", Version::LatestFiles);
        if call.tool == "read" && paths::in_params(&call.params).any(holds_live_secrets) {
            self.append(latest.clone(), read_files(&call.tool, &call.params, call.cwd.as_deref()), MOST_FILES);
        }
        if !WRITING_TOOLS.contains(&call.tool.as_str()) || texts.iter().all(|text| stubs::find(text).is_empty()) {
            return Ok(Ok(repaired));
        }
        let mut files = read_files(&call.tool, &call.params, call.cwd.as_deref());
        if files.is_empty() {
            files = self.originals.get(&latest).unwrap_or_default().to_vec();
        }
        // Elsewhere, three stars or a shortened word are as likely to be meant.
        let is_env = paths::in_params(&call.params).any(holds_live_secrets);
        let is_copied = |stub: &Stub, text: &[u16]| {
            let line = line_around(text, stub.range.clone(), 256);
            let is_value = text[line.start..stub.range.start].contains(&u16::from(b'='));
            matches!(stub.kind, Kind::Placeholder | Kind::KeyBody) || (is_env && is_value)
        };
        for (text, repaired) in texts.iter().zip(&mut repaired) {
            let stubs: Vec<_> = stubs::find(text).into_iter().filter(|stub| is_copied(stub, text)).collect();
            *repaired = self.fill(&call.run.session, text, &stubs, &files)?;
            let text = repaired.as_deref().unwrap_or(text);
            let is_new = |stub: &Stub| {
                let line = &text[line_around(text, stub.range.clone(), 8)];
                !files.iter().any(|file| contains(file, line))
            };
            let loses = |stub: &Stub| stub.kind == Kind::Placeholder || (is_env && stub.kind == Kind::KeyBody);
            if stubs::find(text).iter().any(|stub| loses(stub) && is_new(stub)) {
                return Ok(Err("FogClaw blocked this call: it holds a masked secret, such as `***]`, which would be \
                    written in the real one's place. Read the file again, and use the placeholders that you get."
                    .into()));
            }
        }
        Ok(Ok(repaired))
    }

    /// From the originals, and then from the session's values by the hints that stubs leave.
    fn fill(&self, names: &SessionNames, text: &[u16], stubs: &[Stub], originals: &[Text]) -> Result<Option<Text>> {
        let hide = |found: Recovered| self.redactor.hide_stretches(names, found.text, &found.values);
        let filled = best(text, stubs, originals).map(hide).transpose()?;
        let text = filled.as_deref().unwrap_or(text);
        let hinted: Vec<_> = stubs::find(text).into_iter().filter(|stub| stub.kind == Kind::Hinted).collect();
        let hints: Vec<_> = hinted.iter().map(|stub| stub.hints(text)).collect();
        let mut rewrite = Rewrite::new(text);
        for (stub, known) in hinted.iter().zip(self.redactor.known_by_ends(names, &hints)?) {
            if let Some(replacement) = known {
                rewrite.replace(stub.range.clone(), replacement);
            }
        }
        Ok(rewrite.finish().or(filled))
    }

    /// As they were at first sight, so that the history gives the same bytes on each turn.
    fn files(&self, names: &SessionNames, call: &StoredCall) -> Arc<[Text]> {
        let key = key(names, &call.id, Version::Files);
        self.originals.get(&key).unwrap_or_else(|| {
            let files: Arc<[Text]> = read_files(&call.name, &call.arguments, call.cwd.as_deref()).into();
            let latest = || self.originals.get(&self::key(names, "", Version::LatestFiles)).unwrap_or_default();
            let is_script = call.name == "wait" || call.arguments.get("code").is_some();
            let files = if is_script { latest() } else { files };
            self.originals.insert(key, files.clone());
            files
        })
    }
}

/// For some providers, the host takes the punctuation out of the ids in a history.
fn key(names: &SessionNames, id: &str, version: Version) -> Key {
    let id = id.split('|').next().unwrap_or_default().chars().filter(char::is_ascii_alphanumeric).collect();
    (names.id.clone().or_else(|| names.key.clone()), id, version)
}

/// From the original that fills the most stubs, unless another fills as many in another way.
fn best(text: &[u16], stubs: &[Stub], originals: &[Text]) -> Option<Recovered> {
    let mut all: Vec<_> = originals.iter().filter_map(|original| stubs::recover(text, stubs, original)).collect();
    all.sort_by_key(|recovered| recovered.values.len());
    let best = all.pop()?;
    all.iter().all(|other| other.values.len() < best.values.len() || other.text == best.text).then_some(best)
}

fn anywhere_in(text: &[u16], originals: &[Text]) -> Option<Recovered> {
    let stubs = Some(stubs::find(text)).filter(|stubs| !stubs.is_empty())?;
    // Each level of JSON doubles the backslashes of the next, so the text's size bounds the depth.
    stubs::recover_in_json(text, |string| anywhere_in(string, originals)).or_else(|| best(text, &stubs, originals))
}

fn contains(text: &[u16], part: &[u16]) -> bool {
    text.windows(part.len().max(1)).any(|window| window == part)
}

fn read_files(tool: &str, params: &Value, cwd: Option<&Path>) -> Vec<Text> {
    let Some(cwd) = cwd else { return Vec::new() };
    let folder = resolve(tool_search::behind(tool, params).1["workdir"].as_str().unwrap_or_default(), cwd);
    let named = paths::named_by(&json!({ "name": tool, "arguments": params }));
    let files = named.iter().map(|path| resolve(path, &folder));
    let readable =
        files.filter(|file| file.metadata().is_ok_and(|about| about.is_file() && about.len() <= LARGEST_FILE));
    readable.take(MOST_FILES).filter_map(|file| Some(utf16(&String::from_utf8_lossy(&fs::read(file).ok()?)))).collect()
}

/// A file that the host masks as it reads it, and that is no model for others to copy.
fn holds_live_secrets(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let parts: Vec<_> = name.split('.').collect();
    (name.starts_with(".env.") || parts.last() == Some(&"env"))
        && !parts.iter().any(|part| ["example", "sample", "template", "dist"].contains(part))
}

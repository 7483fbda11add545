//! Finds what the host's stubs stand for.
//!
//! The host masks secrets by itself: in a `.env` file before any plugin sees it, and in each result and tool call
//! that it stores, where it also masks our placeholders. A model that copies a stub destroys the secret.

use std::{fs, path::Path, sync::Arc};

use quick_cache::{Weighter, sync::Cache};

use super::stubs::{self, Kind, Stub};
use crate::{
    engine::{Call, Hint, MaskedIn, PastCall, Recovered, Seen, SessionNames},
    fs::resolve,
    text::{Text, line_around, utf16},
};

/// In UTF-16 units. Past it, the oldest stubs are filled from files alone.
const REMEMBERED: u64 = 16 << 20;
const LARGEST_FILE: u64 = 4 << 20;
const MOST_FILES: usize = 8;
const MOST_MESSAGES: usize = 50;
const WRITING_TOOLS: [&str; 4] = ["write", "edit", "apply_patch", "exec"];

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

/// Remembers texts as they were before the host masked them.
pub struct Masks {
    originals: Cache<Key, Arc<[Text]>, Length>,
}

impl Masks {
    pub fn new() -> Self {
        Self { originals: Cache::with_weighter(1000, REMEMBERED, Length) }
    }

    pub fn see(&self, names: &SessionNames, seen: Seen) {
        match seen {
            Seen::Message(text) => self.append(messages_of(names), vec![text.into()], MOST_MESSAGES),
            Seen::Arguments { call_id, texts } => {
                self.originals.insert(key(names, call_id, Version::Arguments), texts.into());
            }
            Seen::Result { call_id, texts } => {
                self.originals.insert(key(names, call_id, Version::Redacted), texts.into());
            }
            Seen::Call(call) if call.tool == "read" && is_on_env(call) => {
                self.append(key(names, "", Version::LatestFiles), files_of(call), MOST_FILES);
            }
            Seen::Call(_) => {}
        }
    }

    pub fn recover(&self, names: &SessionNames, text: &[u16], place: MaskedIn) -> Option<Recovered> {
        let stubs = Some(stubs_in(text, place)).filter(|stubs| !stubs.is_empty())?;
        match place {
            MaskedIn::Message => {
                // A message that only begins alike is another one.
                let is_this = |message: &&Text| {
                    stubs::recover(text, &stubs, message).is_some_and(|found| contains(&found.text, message))
                };
                best(
                    text,
                    &stubs,
                    &self.originals.get(&messages_of(names))?.iter().filter(is_this).cloned().collect::<Vec<_>>(),
                )
            }
            MaskedIn::Arguments(call) => {
                anywhere_in(text, &self.originals.get(&key(names, call.id, Version::Arguments))?)
            }
            MaskedIn::NewResult(call, cwd) => anywhere_in(text, &self.files(names, call, cwd)),
            MaskedIn::StoredResult(call, cwd) => {
                let redacted = self.originals.get(&key(names, call.id, Version::Redacted));
                anywhere_in(text, &redacted.unwrap_or_else(|| self.files(names, call, cwd)))
            }
            MaskedIn::Call(call) => {
                let line = |stub: &Stub| &text[line_around(text, stub.range.clone(), 256).start..stub.range.start];
                // Elsewhere, three stars or a shortened word are as likely to be meant.
                let is_env = is_on_env(call);
                let is_copied = |stub: &Stub| {
                    matches!(stub.kind, Kind::Placeholder | Kind::KeyBody)
                        || (is_env && line(stub).contains(&u16::from(b'=')))
                };
                let copied = Some(stubs.into_iter().filter(is_copied).collect::<Vec<_>>())
                    .filter(|copied| !copied.is_empty())?;
                let own = Some(files_of(call)).filter(|files| !files.is_empty()).map(Arc::from);
                best(text, &copied, &own.or_else(|| self.originals.get(&key(names, "", Version::LatestFiles)))?)
            }
        }
    }

    fn append(&self, key: Key, mut texts: Vec<Text>, most: usize) {
        let earlier = self.originals.get(&key).unwrap_or_default();
        texts.extend(earlier.iter().filter(|text| !texts.contains(text)).take(most).cloned().collect::<Vec<_>>());
        self.originals.insert(key, texts.into());
    }

    /// As they were at first sight, so that the history gives the same bytes on each turn.
    fn files(&self, names: &SessionNames, call: PastCall, cwd: Option<&Path>) -> Arc<[Text]> {
        let own = key(names, call.id, Version::Files);
        self.originals.get(&own).unwrap_or_else(|| {
            let params = call.params();
            let files = if call.tool == "wait" || params.get("code").is_some() {
                self.originals.get(&key(names, "", Version::LatestFiles)).unwrap_or_default()
            } else {
                files_of(&Call::new(super::tools(), call.tool, params, cwd)).into()
            };
            self.originals.insert(own, files.clone());
            files
        })
    }
}

pub fn hints<'t>(text: &'t [u16], place: MaskedIn) -> Vec<Hint<'t>> {
    let hint = |stub: Stub| {
        let (head, tail) = stub.hints(text);
        Hint { range: stub.range, head, tail }
    };
    stubs_in(text, place).into_iter().filter(|stub| stub.kind == Kind::Hinted).map(hint).collect()
}

/// Whether the call would write a stub that is known to stand for a secret, and that its file does not have.
pub fn would_damage(call: &Call, text: &[u16]) -> bool {
    let loses = |stub: &Stub| stub.kind == Kind::Placeholder || (stub.kind == Kind::KeyBody && is_on_env(call));
    let lost: Vec<_> = stubs_in(text, MaskedIn::Call(call)).into_iter().filter(loses).collect();
    let files = if lost.is_empty() { Vec::new() } else { files_of(call) };
    lost.into_iter()
        .any(|stub| !files.iter().any(|file| contains(file, &text[line_around(text, stub.range.clone(), 8)])))
}

fn stubs_in(text: &[u16], place: MaskedIn) -> Vec<Stub> {
    match place {
        MaskedIn::Call(call) if call.code_mode || !WRITING_TOOLS.contains(&call.tool.as_str()) => Vec::new(),
        _ => stubs::find(text),
    }
}

fn is_on_env(call: &Call) -> bool {
    call.texts(&call.tools.keys.sources).any(holds_live_secrets)
}

/// A message comes with its session's key alone.
fn messages_of(names: &SessionNames) -> Key {
    (names.key.clone(), String::new(), Version::Messages)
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

fn files_of(call: &Call) -> Vec<Text> {
    if call.cwd.is_none() {
        return Vec::new();
    }
    let call = call.clone().behind();
    let files = call.sources().into_iter().map(|path| resolve(&path, &call.folder()));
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

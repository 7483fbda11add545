//! Notes what happens to a session's values, and tells its owner.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use foldhash::HashSet;

use super::{Redactor, Tally, session::Session};
use crate::{
    Result,
    detect::placeholder::{self, LITERAL},
    label::Label,
    store::{SessionNames, Step, StepKind},
    text::{Rewrite, utf16},
};

/// Some placeholders, each with its value's label.
pub type Placeholders = BTreeMap<Arc<str>, Label>;

/// How many values were hidden, each counted once in a session.
#[derive(Debug, Default)]
pub struct Count {
    pub first: Tally,
    /// Those that were counted before.
    pub repeated: Tally,
}

impl Redactor {
    /// Adds a step that is about no value, if the session has a name.
    pub fn add_step(&self, names: &SessionNames, kind: StepKind, place: &str) -> Result<()> {
        self.store
            .transact(|store| store.open_session(names)?.map_or(Ok(()), |id| store.add_step(id, kind, place, &[])))
    }

    /// The steps of one kind in a session's current task.
    pub fn latest_steps(&self, names: &SessionNames, kind: StepKind) -> Result<Vec<Step>> {
        self.store
            .transact(|store| store.find_session(names)?.map_or(Ok(Vec::new()), |id| store.latest_steps(id, kind)))
    }

    /// A text for the owner alone: with its values, and a description of each secret.
    pub fn for_owner(&self, names: &SessionNames, text: &str) -> Result<String> {
        self.in_session(names, |session| session.for_owner(text))
    }

    /// The value behind a placeholder, a secret too. It need not have its brackets or its capitals.
    pub fn value_of(&self, names: &SessionNames, placeholder: &str) -> Result<Option<String>> {
        let bare = placeholder.trim_matches(['[', ']']);
        let (stem, suffix) = bare.rsplit_once('_').unwrap_or_default();
        let name = format!("[{}_{}]", stem.to_uppercase(), suffix.to_lowercase());
        self.in_session(names, |session| Ok(session.vault.meaning(&name).map(String::from_utf16_lossy)))
    }
}

impl Session<'_> {
    /// Adds a step, if it is about any value.
    pub(super) fn add_step(&self, kind: StepKind, place: &str, placeholders: &Placeholders) -> Result<()> {
        let Some(id) = self.id.filter(|_| !placeholders.is_empty()) else { return Ok(()) };
        self.store.add_step(id, kind, place, &placeholders.keys().map(|name| &**name).collect::<Vec<_>>())
    }

    /// Every step of a kind, oldest first.
    pub(super) fn steps(&self, kind: StepKind) -> Result<Vec<Step>> {
        self.id.map_or(Ok(Vec::new()), |id| self.store.steps(id, kind))
    }

    /// Notes that these values were hidden.
    pub(super) fn count(&self, hidden: Placeholders) -> Result<Count> {
        let steps = if hidden.is_empty() { Vec::new() } else { self.steps(StepKind::Hidden)? };
        let before: HashSet<_> = steps.iter().flat_map(|step| &step.placeholders).map(String::as_str).collect();
        let (repeated, first): (Placeholders, Placeholders) = hidden.into_iter().partition(|(name, _)| match self.id {
            Some(_) => before.contains(&**name),
            None => self.vault.resolve(name).is_some_and(|(_, value)| self.was_stored(value)),
        });
        self.add_step(StepKind::Hidden, "", &first)?;
        Ok(Count { first: first.values().collect(), repeated: repeated.values().collect() })
    }

    /// A text with the values of its placeholders.
    pub(super) fn with_values(&self, text: &str) -> String {
        self.vault.restore(&utf16(text)).map_or_else(|| text.into(), |real| String::from_utf16_lossy(&real))
    }

    pub(super) fn for_owner(&self, text: &str) -> Result<String> {
        let units = utf16(text);
        let (mut rewrite, mut read) = (Rewrite::new(&units), None);
        for (range, name) in placeholder::find(&units) {
            let Some(((entry, _), value)) = self.vault.resolve(&name).zip(self.vault.meaning(&name)) else { continue };
            let value = String::from_utf16_lossy(value);
            if entry.label == LITERAL || !entry.label.is_secret() {
                rewrite.replace(range, value.replace(char::is_control, " ").encode_utf16());
                continue;
            }
            let read = if let Some(read) = &read { read } else { read.insert(self.steps(StepKind::Read)?) };
            let source = read.iter().find(|step| step.placeholders.contains(&name));
            rewrite.replace(range, describe_secret(&value, source).encode_utf16());
        }
        Ok(rewrite.finish().map_or_else(|| text.into(), |units| String::from_utf16_lossy(&units)))
    }
}

/// The file or the tool that a step's values came from, in a few words.
pub(super) fn source_of(Step { place, .. }: &Step) -> String {
    match Path::new(place).file_name().filter(|_| Path::new(place).is_absolute()) {
        Some(file) => file.to_string_lossy().into(),
        None => format!("the result of {place}"),
    }
}

fn describe_secret(value: &str, source: Option<&Step>) -> String {
    let length = value.chars().count();
    let ending: String = value.chars().skip(length - (length / 5).min(4)).collect();
    let ending = if ending.is_empty() || ending.contains(char::is_control) {
        String::new()
    } else {
        format!(", ending in {ending}")
    };
    format!("(a secret{}{ending})", source.map(|step| format!(" from {}", source_of(step))).unwrap_or_default())
}

//! Finds values that were hidden once wherever they appear again, also where no rule would know them.

use std::{cell::LazyCell, collections::HashSet, ops::Range};

use once_cell::sync::Lazy;

use super::{Policy, json, memo::Memo, placeholder::LITERAL, recovered::MASKED, spelling, trie::Trie};
use crate::{
    Result,
    detect::{self, Entity, Label},
    store::StoredPlaceholder,
    text::ascii,
};

static COMMON_WORDS: Lazy<HashSet<&str>> = Lazy::new(|| include_str!("common-words.txt").split_whitespace().collect());

pub struct Known {
    values: Trie<KnownValue>,
    entries_seen: usize,
    /// Holds until a value is added.
    searches: Memo<Vec<Entity>>,
}

struct KnownValue {
    label: Label,
    /// A common word or a short number, which most often means something else.
    commonplace: bool,
}

impl Known {
    pub fn new() -> Self {
        Self { values: Trie::default(), entries_seen: 0, searches: Memo::new(Vec::len) }
    }

    /// Takes in what was added to `entries` since the last call.
    pub fn learn(&mut self, entries: &[StoredPlaceholder]) {
        let mut changed = false;
        for entry in &entries[self.entries_seen..] {
            let Some(value) = entry.value.as_deref().filter(|_| entry.label != LITERAL && entry.label != MASKED) else { continue };
            changed |= self.add(value, &entry.label);
            let decoded = spelling::plain(value);
            changed |= decoded.as_ref().is_some_and(|decoded| self.add(decoded, &entry.label));
            if entry.label.as_str() == "PERSON" {
                // "Priya Müller" comes back as "Priya" or "Ms Müller".
                let words = decoded.as_deref().unwrap_or(value).split(|unit| ascii(*unit) == b' ');
                for word in words.filter(|word| !is_commonplace(word) && !ascii(word[0]).is_ascii_lowercase()) {
                    changed |= self.add(word, &entry.label);
                }
            }
        }
        self.entries_seen = entries.len();
        if changed {
            self.searches = Memo::new(Vec::len);
        }
    }

    /// Returns whether the value is new.
    fn add(&mut self, value: &[u16], label: &Label) -> bool {
        let commonplace = is_commonplace(value);
        let searched = value.len() >= 2 && !(commonplace && label.is_secret());
        searched && self.values.insert(value, KnownValue { label: label.clone(), commonplace })
    }

    /// The values that `policy`, which must be the same in every call, still hides. `revealed` is for text into
    /// which we may have put values ourselves: there, commonplace ones count too.
    pub fn find(&self, text: &[u16], revealed: bool, policy: &Policy) -> Result<Vec<Entity>> {
        if self.values.is_empty() {
            return Ok(Vec::new());
        }
        self.searches.get((text, revealed), || {
            #[cfg(test)]
            super::tests::note_reading(text);
            Ok(json::whole_escapes(text, spelling::in_any(text, |text| self.search(text, revealed, policy))))
        })
    }

    fn search(&self, text: &[u16], revealed: bool, policy: &Policy) -> Vec<Entity> {
        let folded = LazyCell::new(|| detect::fold(text));
        let joins = |at: usize| {
            at > 0 && at < folded.len() && is_letter_or_digit(folded[at - 1]) && is_letter_or_digit(folded[at])
        };
        let after_escape = |at: usize| at > 1 && matches!(folded[at - 2..at], [b'\\', b'n' | b'r' | b't']);
        let starts_token = |at: usize| !joins(at) || after_escape(at);
        let counts = |range: Range<usize>, known: &KnownValue| {
            let token = starts_token(range.start) && !joins(range.end);
            (if revealed { token || !known.commonplace } else { token && !known.commonplace })
                && policy.still_hides(&Entity::certain(range, known.label.clone()), text)
        };
        let mut found: Vec<Entity> = Vec::new();
        let note = |range: Range<usize>, known: &KnownValue| {
            // Values may overlap, so the search goes on inside this one.
            let resume = range.start + 1;
            match found.last_mut() {
                Some(last) if range.start < last.end => last.end = last.end.max(range.end),
                _ => found.push(Entity::certain(range, known.label.clone())),
            }
            resume
        };
        let reached = self.values.find(text, |start| revealed || starts_token(start), counts, note);
        // What could not be searched may hold any value.
        let start = reached - usize::from(reached > 0 && matches!(text.get(reached), Some(0xDC00..0xE000)));
        found.extend((reached < text.len()).then(|| Entity::certain(start..text.len(), Label::fixed("SECRET"))));
        found
    }
}

fn is_letter_or_digit(byte: u8) -> bool {
    byte != b'_' && detect::is_word(byte)
}

fn is_commonplace(value: &[u16]) -> bool {
    if value.iter().all(|unit| ascii(*unit).is_ascii_digit()) {
        return value.len() < 7;
    }
    let short = value.len() < 4 && value.iter().all(|unit| *unit < 0x80);
    short || (value.len() < 16 && COMMON_WORDS.contains(String::from_utf16_lossy(value).to_lowercase().as_str()))
}

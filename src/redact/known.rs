//! Finds values that were hidden once wherever they appear again, also where no rule would know them.

use std::{ops::Range, sync::Arc};

use super::{
    Policy,
    forms::{self, Words},
    fragments::Fragments,
    json, spelling,
    trie::Trie,
};
use crate::{
    Result,
    detect::{self, Entity},
    label::Label,
    store::{Reach, SessionId, StoredPlaceholder},
    text::Memo,
};

pub struct Known {
    values: Trie<KnownValue>,
    fragments: Fragments,
    entries_seen: usize,
    /// Holds until a value is added.
    searches: Memo<Vec<Entity>>,
    searches_for_others: Memo<Vec<Entity>>,
}

struct KnownValue {
    label: Label,
    reach: Reach,
    /// The value that this is a form of.
    whole: Arc<[u16]>,
}

impl Known {
    pub fn new() -> Self {
        Self {
            values: Trie::default(),
            fragments: Fragments::default(),
            entries_seen: 0,
            searches: Memo::new(Vec::len),
            searches_for_others: Memo::new(Vec::len),
        }
    }

    /// Takes in what was added to `entries` since the last call.
    pub fn learn(&mut self, entries: &[StoredPlaceholder]) {
        let mut changed = false;
        for entry in &entries[self.entries_seen..] {
            let Some(value) = forms::whole_value(entry) else { continue };
            forms::each_form(value, &entry.label, |form, reach| {
                self.values.insert(form, KnownValue { label: entry.label.clone(), reach, whole: value.clone() });
            });
            self.fragments.learn(entry);
            changed = true;
        }
        self.entries_seen = entries.len();
        if changed {
            self.searches = Memo::new(Vec::len);
        }
    }

    /// The values that `policy`, which must be the same one in every call, still hides, and their fragments. They may
    /// overlap. `revealed` is for text into which we may have put values ourselves: there, commonplace ones count too.
    pub fn find(&self, text: &[u16], revealed: bool, policy: &Policy) -> Result<Vec<Entity>> {
        if self.fragments.is_empty() {
            return Ok(Vec::new());
        }
        self.searches
            .get((text, revealed, policy.revision()), || Ok(self.search_in_any_spelling(text, revealed, policy)))
    }

    /// The whole values, for a session that searches for its own itself. So what was found holds until the number of
    /// entries that the `others` have changes.
    pub fn find_for(&self, session: SessionId, others: usize, text: &[u16], policy: &Policy) -> Result<Vec<Entity>> {
        if others == 0 {
            return Ok(Vec::new());
        }
        self.searches_for_others.get((text, session, others, policy.revision()), || {
            let mut found = self.search_in_any_spelling(text, false, policy);
            found.retain(|entity| !entity.label.is_fragment());
            Ok(found)
        })
    }

    fn search_in_any_spelling(&self, text: &[u16], revealed: bool, policy: &Policy) -> Vec<Entity> {
        #[cfg(test)]
        super::tests::note_reading(text);
        json::whole_escapes(text, spelling::in_any(text, |text| self.search(text, revealed, policy)))
    }

    fn search(&self, text: &[u16], revealed: bool, policy: &Policy) -> Vec<Entity> {
        let folded = detect::fold(text);
        let words = Words(&folded);
        let counts = |range: Range<usize>, known: &KnownValue| {
            words.admit(&range, known.reach, revealed)
                && policy.still_hides(&known.label, &text[range])
                && policy.still_hides(&known.label, &known.whole)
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
        let reached = self.values.find(text, |start| revealed || words.starts(start), counts, note);
        found.extend(forms::unsearched(text, reached));
        found.extend(self.fragments.find(text, words, policy));
        found
    }
}

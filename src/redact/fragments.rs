//! Finds what is left of a known value after a cut, or in a list of identifiers.

use std::{
    collections::BTreeMap,
    ops::{Bound, Range},
    sync::{Mutex, PoisonError},
};

use super::{
    Policy,
    compaction::{Cut, Side, Sign},
    forms::{self, Words},
    trie::Trie,
};
use crate::{detect::Entity, store::StoredPlaceholder, text::Text};

/// Less than this gives nothing away.
const SHORTEST: usize = 3;
/// From this length on, a fragment is no accident even where it begins inside a word.
const SHORTEST_INSIDE_A_WORD: usize = 8;

#[derive(Default)]
pub struct Fragments {
    entries: Vec<StoredPlaceholder>,
    /// Brought up to date when a text has a cut or a list, which most never have.
    index: Mutex<Index>,
}

/// Each key leads to its place in `entries`.
#[derive(Default)]
struct Index {
    entries_seen: usize,
    longest: usize,
    forwards: BTreeMap<Text, usize>,
    backwards: BTreeMap<Text, usize>,
    identifiers: Trie<usize>,
}

impl Fragments {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn learn(&mut self, entry: &StoredPlaceholder) {
        self.entries.push(entry.clone());
    }

    /// The fragments of the values that `policy` still hides, in no order.
    pub fn find(&self, text: &[u16], words: Words, policy: &Policy) -> Vec<Entity> {
        let Some(compaction) = policy.markers.compaction else { return Vec::new() };
        let lists = compaction.lists(words.0);
        let cuts = compaction.cuts(words.0, &lists);
        if cuts.is_empty() && lists.is_empty() {
            return Vec::new();
        }
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        index.catch_up(&self.entries);
        let is_hidden = |entry: usize| {
            let StoredPlaceholder { label, value, .. } = &self.entries[entry];
            value.as_deref().is_some_and(|value| policy.still_hides(label, value))
        };
        let fragment = |(range, entry): (_, usize)| Entity::certain(range, self.entries[entry].label.fragment());
        let mut found: Vec<_> =
            cuts.iter().filter_map(|cut| index.beside(cut, text, words, is_hidden)).map(fragment).collect();
        for list in lists {
            // An identifier takes in what touched the value, such as the `0x` before a key.
            let note = |range: Range<usize>, entry: &usize| {
                found.push(fragment((list.start + range.start..list.start + range.end, *entry)));
                range.start + 1
            };
            let reached = index.identifiers.find(&text[list.clone()], |_| true, |_, entry| is_hidden(*entry), note);
            found.extend(forms::unsearched(&text[..list.end], list.start + reached));
        }
        found
    }
}

impl Index {
    fn catch_up(&mut self, entries: &[StoredPlaceholder]) {
        for (at, entry) in entries.iter().enumerate().skip(self.entries_seen) {
            let value = entry.value.as_deref().unwrap_or_default();
            forms::each_form(value, &entry.label, |form, _| {
                self.longest = self.longest.max(form.len());
                self.forwards.entry(form.to_vec()).or_insert(at);
                self.backwards.entry(form.iter().rev().copied().collect()).or_insert(at);
            });
            forms::each_identifier(value, |identifier| _ = self.identifiers.insert(identifier, at));
        }
        self.entries_seen = entries.len();
    }

    /// The longest start of a value before the cut, or end of one after it.
    fn beside(
        &self,
        cut: &Cut,
        text: &[u16],
        words: Words,
        is_hidden: impl Fn(usize) -> bool,
    ) -> Option<(Range<usize>, usize)> {
        let mut towards_cut = text[cut.nearest(self.longest)].to_vec();
        let values = if cut.side == Side::End { &self.forwards } else { &self.backwards };
        if cut.side == Side::Start {
            towards_cut.reverse();
        }
        (SHORTEST..=towards_cut.len()).rev().find_map(|length| {
            let (range, piece) = (cut.nearest(length), &towards_cut[towards_cut.len() - length..]);
            let at_edge = if cut.side == Side::End { words.starts(range.start) } else { !words.joins(range.end) };
            if !at_edge && (cut.sign == Sign::Ellipsis || length < SHORTEST_INSIDE_A_WORD) {
                return None;
            }
            let sorted = values.range::<[u16], _>((Bound::Included(piece), Bound::Unbounded));
            let (_, entry) =
                sorted.take_while(|(value, _)| value.starts_with(piece)).find(|(_, at)| is_hidden(**at))?;
            cut.may_leave(&words.0[range.clone()]).then_some((range, *entry))
        })
    }
}

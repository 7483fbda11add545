//! The two-way table of values and their placeholders.

use std::{fmt::Write, ops::Range, sync::Arc};

use foldhash::{HashMap, HashSet};

use super::{forgotten::Forgotten, json};
use crate::{
    detect::{
        Entity,
        placeholder::{self, HASH_DIGITS, LITERAL},
    },
    label::Label,
    store::{Spelling, StoredPlaceholder},
    text::{Key, Rewrite, Text},
};

pub struct Vault {
    /// In the order in which they were added.
    pub entries: Vec<StoredPlaceholder>,
    /// Indexed by `bare`.
    by_value: [HashMap<Arc<[u16]>, usize>; 2],
    by_placeholder: HashMap<Arc<str>, usize>,
    /// For each placeholder that has them, its entries besides the one that was found.
    respellings: HashMap<Arc<str>, Vec<usize>>,
    last_numbers: HashMap<Label, u64>,
    /// New numbers start above this.
    lost_numbers: u64,
    /// With a key, placeholders are hashes instead of numbers.
    key: Option<Key>,
    /// Values that are hidden without being kept.
    pub(super) forgotten: Option<Arc<Forgotten>>,
}

impl Vault {
    pub fn new(key: Option<Key>) -> Self {
        Self {
            entries: Vec::new(),
            by_value: Default::default(),
            by_placeholder: HashMap::default(),
            respellings: HashMap::default(),
            last_numbers: HashMap::default(),
            lost_numbers: 0,
            key,
            forgotten: None,
        }
    }

    pub fn insert(&mut self, entry: StoredPlaceholder) -> usize {
        let index = self.entries.len();
        let by_value = &mut self.by_value[usize::from(entry.bare)];
        if let Spelling::Found(_) = entry.spelling {
            by_value.extend(entry.value.clone().map(|value| (value, index)));
            self.by_placeholder.insert(entry.placeholder.clone(), index);
        } else if let Some(value) = &entry.value {
            // A meaning that is found somewhere gets a placeholder of its own, so that each goes back as it came.
            if entry.spelling == Spelling::Written {
                by_value.entry(value.clone()).or_insert(index);
            }
            self.respellings.entry(entry.placeholder.clone()).or_default().push(index);
        }
        self.entries.push(entry);
        index
    }

    /// The entry and its value as it was found, if the placeholder stands for one.
    pub fn resolve(&self, placeholder: &str) -> Option<(&StoredPlaceholder, &[u16])> {
        let entry = &self.entries[*self.by_placeholder.get(placeholder)?];
        Some((entry, entry.value.as_deref()?))
    }

    /// The value without the escapes of the place where it was found.
    pub fn meaning(&self, placeholder: &str) -> Option<&[u16]> {
        let found = self.resolve(placeholder)?.1;
        let meant = self.respellings(placeholder).find(|entry| entry.spelling == Spelling::Meant);
        Some(meant.and_then(|entry| entry.value.as_deref()).unwrap_or(found))
    }

    /// Every spelling of these placeholders' values, first those that were found.
    pub fn spellings_of<'a>(&'a self, placeholders: &'a HashSet<String>) -> impl Iterator<Item = (&'a [u16], &'a str)> {
        let found = placeholders.iter().filter_map(|name| Some(self.resolve(name)?.0));
        let entries = found.chain(placeholders.iter().flat_map(|name| self.respellings(name)));
        entries.filter_map(|entry| Some((entry.value.as_deref()?, &*entry.placeholder)))
    }

    fn respellings(&self, placeholder: &str) -> impl Iterator<Item = &StoredPlaceholder> + use<'_> {
        self.respellings.get(placeholder).into_iter().flatten().map(|index| &self.entries[*index])
    }

    /// From now on, `spelled` is hidden behind this placeholder too.
    pub fn note_written(&mut self, placeholder: &str, spelled: &[u16]) {
        let Some((entry, found)) = self.resolve(placeholder) else { return };
        let is_noted =
            |entry: &StoredPlaceholder| entry.spelling == Spelling::Written && entry.value.as_deref() == Some(spelled);
        if found != spelled && !self.respellings(placeholder).any(is_noted) {
            self.insert(StoredPlaceholder {
                value: Some(spelled.into()),
                spelling: Spelling::Written,
                ..entry.clone()
            });
        }
    }

    /// Whether the value has a placeholder.
    pub fn knows(&self, value: &[u16], bare: bool) -> bool {
        self.by_value[usize::from(bare)].contains_key(value)
    }

    /// Whether the value is hidden by its fingerprint, and must not be stored again.
    pub fn only_recognises(&self, value: &[u16], label: &Label) -> bool {
        let is_stored = self.by_value.iter().any(|all| all.contains_key(value));
        !is_stored && self.forgotten.as_ref().is_some_and(|forgotten| forgotten.placeholder_of(value, label).is_some())
    }

    /// Gives a placeholder to a value that has none. `source` is the kind of place in which it was found.
    pub fn add(&mut self, value: &[u16], label: &Label, bare: bool, source: Option<Arc<str>>) -> usize {
        let (placeholder, label) = (self.unused_placeholder(value, label), label.clone());
        self.insert(StoredPlaceholder {
            placeholder,
            label,
            value: Some(value.into()),
            bare,
            spelling: Spelling::Found(source),
        })
    }

    /// Whether the placeholder stood for a value that has been removed from the store.
    pub fn has_forgotten(&self, placeholder: &str) -> bool {
        let entry = self.by_placeholder.get(placeholder).map(|index| &self.entries[*index]);
        entry.is_some_and(|entry| entry.value.is_none() && entry.label != LITERAL)
    }

    /// The text with all of its values, or `None` if it has no placeholder.
    pub fn restore(&self, text: &[u16]) -> Option<Text> {
        self.restore_only(text, |_| true)
    }

    pub fn restore_only(&self, text: &[u16], wanted: impl Fn(&String) -> bool) -> Option<Text> {
        let mut rewrite = Rewrite::new(text);
        for (range, name) in placeholder::find(text).into_iter().filter(|(_, name)| wanted(name)) {
            if let Some((entry, value)) = self.resolve(&name) {
                rewrite.replace(if entry.bare { json::with_quotes(text, range) } else { range }, value.iter().copied());
            }
        }
        rewrite.finish()
    }

    /// The same, with where each value now stands.
    pub fn restore_marked(&self, text: &[u16]) -> (Text, Vec<Entity>) {
        let (mut restored, mut values, mut copied) = (Text::new(), Vec::new(), 0);
        for (range, name) in placeholder::find(text) {
            let Some((entry, value)) = self.resolve(&name) else { continue };
            let range = if entry.bare { json::with_quotes(text, range) } else { range };
            restored.extend_from_slice(&text[copied..range.start.max(copied)]);
            if entry.label != LITERAL {
                values.push(Entity::certain(restored.len()..restored.len() + value.len(), entry.label.clone()));
            }
            restored.extend_from_slice(value);
            copied = range.end;
        }
        restored.extend_from_slice(&text[copied..]);
        (restored, values)
    }

    /// Makes sure that text which only looks like a placeholder never becomes one.
    pub fn reserve(&mut self, lookalike: &str) {
        if !self.by_placeholder.contains_key(lookalike) {
            let (placeholder, spelling) = (lookalike.into(), Spelling::Found(None));
            self.insert(StoredPlaceholder { placeholder, label: LITERAL, value: None, bare: false, spelling });
        }
    }

    /// After a backup took the store's place: what was `known` and is gone counts as forgotten, and no number up to
    /// `lost_numbers` is given out.
    pub fn retire(&mut self, known: Vec<StoredPlaceholder>, lost_numbers: u32) {
        self.lost_numbers = lost_numbers.into();
        for entry in known {
            if !self.by_placeholder.contains_key(&entry.placeholder) {
                self.insert(StoredPlaceholder { value: None, spelling: Spelling::Found(None), ..entry });
            }
        }
    }

    pub fn reserve_all(&mut self, lookalikes: &[(Range<usize>, String)]) {
        for (_, lookalike) in lookalikes {
            self.reserve(lookalike);
        }
    }

    /// The value's placeholder, which is made if it has none yet.
    pub fn placeholder_for(&mut self, value: &[u16], label: &Label, bare: bool) -> &str {
        let known = self.by_value[usize::from(bare)].get(value).copied();
        let index =
            known.or_else(|| self.forgotten_entry(value, label)).unwrap_or_else(|| self.add(value, label, bare, None));
        &self.entries[index].placeholder
    }

    /// The entry, which has no value, for a value that was forgotten and has not been given again.
    fn forgotten_entry(&mut self, value: &[u16], label: &Label) -> Option<usize> {
        let forgotten = self.forgotten.as_ref().filter(|_| !self.by_value.iter().any(|all| all.contains_key(value)))?;
        let placeholder = forgotten.placeholder_of(value, label)?;
        let index = self.by_placeholder.get(&placeholder).copied();
        index.or_else(|| {
            let spelling = Spelling::Found(None);
            Some(self.insert(StoredPlaceholder {
                placeholder,
                label: label.clone(),
                value: None,
                bare: false,
                spelling,
            }))
        })
    }

    fn unused_placeholder(&mut self, value: &[u16], label: &Label) -> Arc<str> {
        let stem = placeholder::stem(label);
        let number = self.last_numbers.entry(label.clone()).or_default();
        *number = self.lost_numbers.max(*number);
        let mut hashed: Vec<u8> = self.key.iter().flat_map(|_| value).flat_map(|unit| unit.to_le_bytes()).collect();
        let mut candidate = String::with_capacity(stem.len() + HASH_DIGITS + 3);
        loop {
            candidate.extend(["[", stem, "_"]);
            if let Some(key) = &self.key {
                hashed.push(0);
                candidate.push_str(&key.hash(&hashed)[..HASH_DIGITS]);
            } else {
                *number += 1;
                write!(candidate, "{number}").expect("a string takes any text");
            }
            candidate.push(']');
            if !self.by_placeholder.contains_key(candidate.as_str()) {
                return candidate.into();
            }
            candidate.clear();
        }
    }
}

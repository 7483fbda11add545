//! Redacting a text that is too long to hold, part after part.

use std::ops::Range;

use foldhash::HashMap;

use super::{
    Redaction, Repeats,
    stateless::{blank_vault, redact_into},
    vault::Vault,
};
use crate::{
    config::Strategy,
    detect::{self, Entity, placeholder},
    store::{Spelling, StoredPlaceholder},
    text::{Text, utf16},
};

/// Gives a value one placeholder in all parts.
pub struct Chunked {
    vault: Vault,
    strategy: Strategy,
    /// The adopted values that no part has had yet, with their stand-ins.
    unmet: HashMap<Text, String>,
}

impl Chunked {
    pub fn new(strategy: Strategy) -> Self {
        Self { vault: blank_vault(strategy), strategy, unmet: HashMap::default() }
    }

    /// Takes over an entry of an earlier mapping. Returns `None` if `stand_in` holds no placeholder.
    pub fn adopt(&mut self, stand_in: &str, value: &str) -> Option<()> {
        let spelled = utf16(stand_in);
        let found = placeholder::entities(&spelled).pop()?;
        if stand_in == value {
            self.vault.reserve(stand_in);
            return Some(());
        }
        let bare = found.start > 0;
        // A bare number is listed wherever it stands, and a mask never is.
        if !bare && self.strategy != Strategy::Mask {
            self.unmet.insert(utf16(value), stand_in.into());
        }
        self.vault.insert(StoredPlaceholder {
            placeholder: String::from_utf16_lossy(&spelled[found.range()]).into(),
            bare,
            spelling: Spelling::Found(None),
            label: found.label,
            value: Some(utf16(value).into()),
        });
        Some(())
    }

    /// Has `repeats` learn the values that were adopted.
    pub fn teach(&self, repeats: &mut Repeats) {
        repeats
            .learn_values(self.vault.entries.iter().filter_map(|entry| Some((entry.value.as_deref()?, &entry.label))));
    }

    /// Keeps what only looks like a placeholder from becoming one. All of the text must pass through here first.
    pub fn reserve(&mut self, text: &[u16]) {
        self.vault.reserve_all(&placeholder::find(text));
    }

    /// What only looked like a placeholder. No later text that shares the mapping may be given one of these.
    pub fn lookalikes(&self) -> impl Iterator<Item = &str> {
        self.vault.entries.iter().filter(|entry| entry.value.is_none()).map(|entry| &*entry.placeholder)
    }

    /// Replaces the `entities` of a text, and what only looks like an adopted placeholder `within` a stretch of it. The
    /// mapping may leave out what that of an earlier part held.
    pub fn redact(&mut self, text: &[u16], within: Range<usize>, entities: &[Entity]) -> Redaction {
        let is_taken = |(range, name): &(Range<usize>, String)| {
            self.strategy != Strategy::Mask
                && within.contains(&range.start)
                && range.end <= within.end
                && self.vault.resolve(name).is_some()
        };
        let taken = placeholder::find(text).into_iter().filter(is_taken);
        let taken: Vec<_> = taken.map(|(range, _)| Entity::certain(range, placeholder::LITERAL)).collect();
        let merged = (!taken.is_empty()).then(|| detect::merge([entities, &taken].concat()));
        let entities = merged.as_deref().unwrap_or(entities);
        let mut redaction = redact_into(&mut self.vault, text, entities, self.strategy);
        let met = entities.iter().filter_map(|entity| self.unmet.remove_entry(&text[entity.range()]));
        redaction.mapping.extend(met.map(|(value, stand_in)| (stand_in, value)));
        redaction
    }
}

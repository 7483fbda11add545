//! Redacting a text that is too long to hold, part after part.

use foldhash::HashMap;

use super::{
    Redaction, Repeats,
    stateless::{blank_vault, redact_into},
    vault::Vault,
};
use crate::{
    config::Strategy,
    detect::{Entity, placeholder},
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

    /// The mapping may leave out what that of an earlier part held.
    pub fn redact(&mut self, text: &[u16], entities: &[Entity]) -> Redaction {
        let mut redaction = redact_into(&mut self.vault, text, entities, self.strategy);
        let met = entities.iter().filter_map(|entity| self.unmet.remove_entry(&text[entity.range()]));
        redaction.mapping.extend(met.map(|(value, stand_in)| (stand_in, value)));
        redaction
    }
}

//! What a host must know and do to go on without the engine. None of it needs the settings.

use std::{collections::HashSet, path::Path};

use crate::{Result, config::UndoSettings, detect::placeholder, store::Store, text::utf16, undo::Undo};

/// The keys and ids of the sessions whose histories have placeholders, or are private.
pub fn dependent_sessions(state: &Path) -> Result<HashSet<String>> {
    let store = Store::new(state);
    if !store.exists() {
        return Ok(HashSet::new());
    }
    store.transact(|store| Ok(store.dependent_names()?.into_iter().collect()))
}

/// Whether a text has something in the form of a placeholder.
pub fn has_placeholder(text: &str) -> bool {
    !placeholder::find(&utf16(text)).is_empty()
}

/// Whether the store has been made.
pub fn has_store(state: &Path) -> bool {
    Store::new(state).exists()
}

/// Deletes the store with all values in it and undo's copies, and returns whether there was one.
pub fn delete_store(state: &Path) -> Result<bool> {
    Undo::new(state, UndoSettings::default()).delete_all()?;
    Store::new(state).delete()
}

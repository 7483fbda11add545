//! The end of a session, and of its values.

use std::path::Path;

use napi_derive::napi;

use super::{Engine, SessionNames};
use crate::{Result, config::UndoSettings, redact::fingerprints, store::Store, undo::Undo};

/// How a session has ended.
#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Its names now stand for a fresh one.
    Reset,
    /// Its history is gone, and its values go too.
    Deleted,
}

impl Engine {
    /// Notes that a session has ended. It does not wait: see [`Self::catch_up`].
    pub fn end_session(&self, names: SessionNames, ending: Ending) {
        self.backlog.push(move |engine| {
            engine.redactor.drop_files(&names);
            // Damage to the copies must not keep every later event waiting.
            if let Some(key) = names.key.as_deref().filter(|_| ending == Ending::Deleted) {
                engine.undo.forget(key).ok();
            }
            engine.store.transact(|store| match ending {
                Ending::Reset => store.end_session(&names).map(drop),
                Ending::Deleted => store.delete_session(&names, fingerprints),
            })
        });
    }

    /// Removes the values that are past `retentionDays`. `in_host` lists the names of the sessions that the host
    /// still has, and is asked only if any are.
    pub fn expire(&self, in_host: impl FnOnce() -> Result<Vec<String>>) -> Result<()> {
        self.catch_up()?;
        let days = self.config().retention_days;
        // Each save reports an index that cannot be used.
        self.undo.expire(days.min(self.config().undo.days)).ok();
        if self.store.transact(|store| store.idle_sessions(days))?.is_empty() {
            return Ok(());
        }
        let in_host = in_host()?.into_iter().collect();
        self.store.transact(|store| store.expire(days, &in_host, fingerprints))
    }

    /// The same for the proxy's sessions, of which no host has a list. Those of a host that shares the store stay.
    pub(super) fn expire_unlisted(&self) -> Result<()> {
        self.expire(|| self.store.transact(|store| store.names_without(super::turn::SESSION_PREFIX)))
    }
}

/// Removes the values and undo's copies of the sessions with this key, or of all, and returns how many there were. It needs no settings.
pub fn forget(state: &Path, key: Option<&str>) -> Result<usize> {
    let undo = Undo::new(state, UndoSettings::default());
    key.map_or_else(|| undo.delete_all(), |key| undo.forget(key))?;
    Store::new(state).forget(key, fingerprints)
}

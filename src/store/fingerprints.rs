//! What is kept of a forgotten value, so that it is still hidden in the history that holds it.

use std::sync::Arc;

use super::{SessionId, StoredPlaceholder, Transaction};
use crate::{Error, Result, label::Label, text::Key};

/// The first half of a keyed hash.
pub type Digest = [u8; 16];

/// Makes the fingerprints of some entries' values, given the store's key.
pub type Fingerprinter = fn(&Key, &[StoredPlaceholder]) -> Vec<Fingerprint>;

/// Recognises one form of a value.
pub struct Fingerprint {
    pub digest: Digest,
    /// In UTF-16 units.
    pub length: usize,
    /// A short hash that is quick to work out at each place in a text.
    pub sieve: u16,
    pub reach: Reach,
    pub label: Label,
    /// The one that this very form had.
    pub placeholder: Option<Arc<str>>,
    /// The value was forgotten by the session for which this was read, so that its history holds it.
    pub is_own: bool,
}

/// Where a form of a value is taken for that value. The numbers are on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Everywhere = 0,
    /// In replies, into which values were put: it is a common word or a short number.
    Revealed = 1,
    /// Beside a cut, and in a list of identifiers.
    Fragment = 2,
    /// Only where a rule finds it.
    Nowhere = 3,
}

impl Transaction<'_> {
    /// Oldest first. A session gets its own, and those of the others that count everywhere.
    pub fn fingerprints(&self, session: Option<SessionId>) -> Result<Vec<Fingerprint>> {
        let read = |row: &rusqlite::Row| {
            let (digest, length, sieve, reach, label, placeholder, is_own): (_, u32, _, u8, String, Option<_>, bool) =
                row.try_into()?;
            let reach = [Reach::Revealed, Reach::Fragment, Reach::Nowhere].into_iter().find(|it| *it as u8 == reach);
            let (reach, placeholder) = (reach.unwrap_or(Reach::Everywhere), placeholder.filter(|_| is_own));
            Ok(Fingerprint { digest, length: length as usize, sieve, reach, label: label.into(), placeholder, is_own })
        };
        let sql = "SELECT digest, length, sieve, reach, label, placeholder,
            coalesce(session = coalesce(?, session), 0) AS own FROM fingerprints WHERE own OR reach = 0 ORDER BY id";
        self.rows(sql, [session], read)
    }

    /// Before the entries' values are removed. With no `session` they outlast every one.
    pub fn keep_fingerprints(
        &self,
        session: Option<SessionId>,
        entries: &[StoredPlaceholder],
        fingerprinter: Fingerprinter,
    ) -> Result<()> {
        let mut prints = fingerprinter(&self.key()?, entries);
        prints.retain(|print| session.is_some() || print.reach == Reach::Everywhere);
        for Fingerprint { digest, length, sieve, reach, label, placeholder, .. } in prints {
            let length = u32::try_from(length).map_err(|_| Error::TooLarge)?;
            let row = (session, digest, length, sieve, reach as u8, label.as_str(), session.and(placeholder));
            self.run("INSERT OR IGNORE INTO fingerprints VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)?;
        }
        Ok(())
    }

    /// Once the history is gone.
    pub(super) fn drop_fingerprints(&self, session: SessionId) -> Result<()> {
        let dropped = self.run("DELETE FROM fingerprints WHERE session = ?", [session])?;
        if dropped > 0 { self.count_erasure() } else { Ok(()) }
    }
}

//! What is kept of a forgotten value, so that it is still hidden in the history that holds it.

use std::sync::Arc;

use super::{Bookmark, SessionId, StoredPlaceholder, Transaction};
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
    /// The fingerprints of one session, or of all, oldest first.
    pub fn fingerprints(&self, session: Option<SessionId>) -> Result<Vec<Fingerprint>> {
        let read = |row: &rusqlite::Row| {
            let (digest, length, sieve, reach, label, placeholder): (_, u32, _, u8, String, _) = row.try_into()?;
            let reach = [Reach::Revealed, Reach::Fragment, Reach::Nowhere].into_iter().find(|it| *it as u8 == reach);
            let reach = reach.unwrap_or(Reach::Everywhere);
            Ok(Fingerprint { digest, length: length as usize, sieve, reach, label: label.into(), placeholder })
        };
        let select = "SELECT digest, length, sieve, reach, label, placeholder FROM fingerprints";
        match session {
            Some(session) => self.rows(&format!("{select} WHERE session = ? ORDER BY id"), [session], read),
            None => self.rows(&format!("{select} ORDER BY id"), [], read),
        }
    }

    /// Before the session's values are removed.
    pub(super) fn keep_fingerprints(&self, session: SessionId, fingerprinter: Fingerprinter) -> Result<()> {
        let entries: Vec<_> =
            self.placeholders(Some(session), Bookmark::default())?.into_iter().map(|(_, entry)| entry).collect();
        for Fingerprint { digest, length, sieve, reach, label, placeholder } in fingerprinter(&self.key()?, &entries) {
            let length = u32::try_from(length).map_err(|_| Error::TooLarge)?;
            let row = (session, digest, length, sieve, reach as u8, label.as_str(), placeholder);
            self.run("INSERT INTO fingerprints VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)?;
        }
        Ok(())
    }

    /// Once the history is gone.
    pub(super) fn drop_fingerprints(&self, session: SessionId) -> Result<()> {
        let dropped = self.run("DELETE FROM fingerprints WHERE session = ?", [session])?;
        if dropped > 0 { self.count_erasure() } else { Ok(()) }
    }
}

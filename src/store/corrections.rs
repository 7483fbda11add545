//! The owner's corrections of the router, and the messages that they can be about.

use super::{SessionId, Transaction};
use crate::Result;

/// A message that the owner has called private or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Correction {
    pub text: String,
    pub is_private: bool,
}

/// The messages of a session that the router has decided on.
pub struct Routed {
    pub latest: String,
    /// The one that was the latest when the session went local.
    pub cause: Option<String>,
    /// Another rule has matched since.
    pub is_pinned: bool,
}

impl Transaction<'_> {
    /// Oldest first.
    pub fn corrections(&self) -> Result<Vec<Correction>> {
        let read = |row: &rusqlite::Row| Ok(Correction { text: row.get(0)?, is_private: row.get(1)? });
        self.rows("SELECT text, is_private FROM corrections ORDER BY rowid", [], read)
    }

    /// It takes the place of an earlier one of the same message.
    pub fn add_correction(&self, Correction { text, is_private }: &Correction) -> Result<()> {
        self.run("DELETE FROM corrections WHERE text = ?", [text])?;
        self.run("INSERT INTO corrections VALUES (?, ?)", (text, is_private)).map(drop)
    }

    /// Before the session's level is raised for the message.
    pub fn note_routed(&self, session: SessionId, message: &str) -> Result<()> {
        let sql =
            "INSERT INTO routed (session, latest) VALUES (?, ?) ON CONFLICT DO UPDATE SET latest = excluded.latest";
        self.run(sql, (session, message)).map(drop)
    }

    pub fn routed(&self, session: SessionId) -> Result<Option<Routed>> {
        let read = |row: &rusqlite::Row| Ok(Routed { latest: row.get(0)?, cause: row.get(1)?, is_pinned: row.get(2)? });
        Ok(self.rows("SELECT latest, cause, is_pinned FROM routed WHERE session = ?", [session], read)?.pop())
    }

    /// Before a rule raises the session's level, or would if that were lower.
    pub(super) fn note_match(&self, session: SessionId, rule: &str) -> Result<()> {
        let first =
            "UPDATE routed SET cause = latest WHERE session = ?1 AND (SELECT level FROM sessions WHERE id = ?1) = 0";
        let other = "UPDATE routed SET is_pinned = 1 WHERE session = ?1 AND NOT is_pinned
                     AND (SELECT rule FROM sessions WHERE id = ?1) != ?2";
        self.run(first, [session])?;
        self.run(other, (session, rule)).map(drop)
    }

    /// The one way in which a level goes down.
    pub fn clear_level(&self, session: SessionId) -> Result<()> {
        self.run("UPDATE routed SET cause = NULL WHERE session = ?", [session])?;
        self.run("UPDATE sessions SET level = 0, rule = NULL, told = 0 WHERE id = ?", [session]).map(drop)
    }
}

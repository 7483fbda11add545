//! How sensitive each session is, and what the sensitive ones have left behind.

use super::{SessionId, Transaction};
use crate::{Result, config::Sensitivity};

#[derive(Clone, Debug, Default)]
pub struct Level {
    pub sensitivity: Sensitivity,
    /// The rule that raised the session to it.
    pub rule: Option<String>,
    /// The user knows that the session went local.
    pub told: bool,
}

fn sensitivity(rank: u8) -> Sensitivity {
    Sensitivity::ALL.get(usize::from(rank)).copied().unwrap_or(Sensitivity::Critical)
}

impl Transaction<'_> {
    pub fn level(&self, session: Option<SessionId>) -> Result<Level> {
        let read = |row: &rusqlite::Row| {
            Ok(Level { sensitivity: sensitivity(row.get(0)?), rule: row.get(1)?, told: row.get(2)? })
        };
        Ok(self.rows("SELECT level, rule, told FROM sessions WHERE id = ?", [session], read)?.pop().unwrap_or_default())
    }

    /// A lower level changes nothing.
    pub fn raise_level(&self, session: SessionId, level: Sensitivity, rule: &str) -> Result<()> {
        self.note_match(session, rule)?;
        self.run("UPDATE sessions SET level = ?2, rule = ?3 WHERE id = ?1 AND level < ?2", (session, level as u8, rule))
            .map(drop)
    }

    pub fn mark_told(&self, session: SessionId) -> Result<()> {
        self.run("UPDATE sessions SET told = 1 WHERE id = ?", [session]).map(drop)
    }

    /// The keys and ids of the sessions above `public`, past ones too, whose transcripts the host still has.
    pub fn private_names(&self) -> Result<Vec<(String, Sensitivity)>> {
        self.rows(
            "SELECT name, level FROM names JOIN sessions ON session = id WHERE level > 0
             UNION SELECT text, level FROM private_marks WHERE kind = 'name'",
            [],
            |row| Ok((row.get(0)?, sensitivity(row.get(1)?))),
        )
    }

    /// Of all sessions, past ones too. `None` if all are public.
    pub fn highest_level(&self) -> Result<Option<Sensitivity>> {
        Ok(self.private_names()?.into_iter().map(|(_, level)| level).max())
    }

    /// Before a session loses its names.
    pub(super) fn keep_private_names(&self, session: SessionId) -> Result<()> {
        self.run(
            "INSERT INTO private_marks SELECT 'name', name, level FROM names JOIN sessions ON session = id
             WHERE id = ? AND level > 0 ON CONFLICT DO UPDATE SET level = max(level, excluded.level)",
            [session],
        )
        .map(drop)
    }

    pub fn add_mark(&self, kind: Mark, text: &str, level: Sensitivity) -> Result<()> {
        let sql =
            "INSERT INTO private_marks VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET level = max(level, excluded.level)";
        self.run(sql, (kind.as_str(), text, level as u8)).map(drop)
    }

    pub fn marks(&self, kind: Mark) -> Result<Vec<(String, Sensitivity)>> {
        let sql = "SELECT text, level FROM private_marks WHERE kind = ?";
        self.rows(sql, [kind.as_str()], |row| Ok((row.get(0)?, sensitivity(row.get(1)?))))
    }
}

/// Something that a session above `public` wrote.
#[derive(Clone, Copy)]
pub enum Mark {
    /// A file, by its path.
    File,
    /// A line of a memory file, by its keyed hash.
    Line,
}

impl Mark {
    fn as_str(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Line => "line",
        }
    }
}

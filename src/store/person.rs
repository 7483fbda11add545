//! Finding and erasing one person's values, in every session and every table.

use std::collections::HashSet;

use super::{Bookmark, Fingerprinter, SessionId, Spelling, Store, StoredPlaceholder, Transaction, from_blob};
use crate::{Result, text::utf16};

/// The columns that hold free text, and that work with a value taken out.
const PROSE: [(&str, &str); 12] = [
    ("corrections", "text"),
    ("routed", "latest"),
    ("routed", "cause"),
    ("held_calls", "question"),
    ("instructions", "text"),
    ("requests", "entity_type"),
    ("requests", "reason"),
    ("requests", "context"),
    ("requests", "message"),
    ("steps", "place"),
    ("standing", "description"),
    ("sessions", "key"),
];
/// Those whose row means nothing without it. A private session keeps its name, since that keeps it local.
const KEYS: [(&str, &str, &str); 5] = [
    ("approvals", "destination", "1"),
    ("owner_chats", "chat", "1"),
    ("owner_terms", "text", "1"),
    ("questions", "call", "1"),
    ("names", "name", "session IN (SELECT id FROM sessions WHERE level = 0)"),
];

/// Gives a text without a person's values, or `None` if it holds none.
pub type Scrub<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Store {
    /// Drops the copies of deleted rows that moving rows between pages has left in the file.
    pub fn vacuum(&self) -> Result<()> {
        self.with_connection(|connection, _| Ok(connection.execute_batch("VACUUM")?))
    }
}

impl Transaction<'_> {
    /// Every session, with the host's key for it.
    pub fn all_sessions(&self) -> Result<Vec<(SessionId, Option<String>)>> {
        self.rows("SELECT id, key FROM sessions ORDER BY id", [], |row| row.try_into())
    }

    /// The host's first key for a session.
    pub fn key_of(&self, session: SessionId) -> Result<Option<String>> {
        Ok(self.rows("SELECT key FROM sessions WHERE id = ?", [session], |row| row.get(0))?.pop().flatten())
    }

    /// All of a session's placeholders.
    pub fn entries(&self, session: SessionId) -> Result<Vec<StoredPlaceholder>> {
        Ok(self.placeholders(Some(session), Bookmark::default())?.into_iter().map(|(_, entry)| entry).collect())
    }

    /// How many of the owner's messages and of our notes hold something that `scrub` would take out.
    pub fn count_mentions(&self, scrub: Scrub) -> Result<usize> {
        let columns = PROSE.into_iter().chain(KEYS.map(|(table, column, _)| (table, column)));
        columns.map(|(table, column)| Ok(self.scrubbed(table, column, "1", scrub)?.len())).sum()
    }

    /// How many names of private sessions and of their files do.
    pub fn count_private_mentions(&self, scrub: Scrub) -> Result<usize> {
        let names = self.scrubbed("names", "name", "session IN (SELECT id FROM sessions WHERE level > 0)", scrub)?;
        Ok(names.len() + self.scrubbed("private_marks", "text", "kind != 'line'", scrub)?.len())
    }

    /// Removes the values of some of a session's placeholders, which stay hidden in every session.
    pub fn erase_values(&self, session: SessionId, names: &HashSet<&str>, fingerprinter: Fingerprinter) -> Result<()> {
        let (erased, mut kept): (Vec<_>, Vec<_>) =
            self.entries(session)?.into_iter().partition(|entry| names.contains(&*entry.placeholder));
        self.keep_fingerprints(Some(session), &erased, fingerprinter)?;
        self.keep_fingerprints(None, &erased, fingerprinter)?;
        let found = erased.into_iter().filter(|entry| matches!(entry.spelling, Spelling::Found(_)));
        kept.extend(found.map(|entry| StoredPlaceholder { value: None, ..entry }));
        self.run("DELETE FROM batches WHERE session = ?", [session])?;
        self.add_placeholders(session, &kept)?;
        for name in names {
            self.run("DELETE FROM approvals WHERE session = ? AND placeholder = ?", (session, name))?;
            self.run("UPDATE requests SET status = 'denied' WHERE session = ? AND placeholder = ?", (session, name))?;
        }
        Ok(())
    }

    /// Takes a person's values out of all that is no stored value. A row goes only for what `is_theirs` finds.
    pub fn erase_mentions(&self, scrub: Scrub, is_theirs: Scrub) -> Result<()> {
        for (table, column) in PROSE {
            for (row, rest) in self.scrubbed(table, column, "1", scrub)? {
                self.run(&format!("UPDATE {table} SET {column} = ? WHERE rowid = ?"), (rest, row))?;
            }
        }
        for (table, column, condition) in KEYS {
            for (row, _) in self.scrubbed(table, column, condition, is_theirs)? {
                // A session that goes on must not give its placeholders out again.
                if table == "names" {
                    let name: String =
                        self.0.query_row("SELECT name FROM names WHERE rowid = ?", [row], |row| row.get(0))?;
                    self.run("UPDATE OR REPLACE names SET name = ? WHERE rowid = ?", (self.erased_name(&name)?, row))?;
                } else {
                    self.run(&format!("DELETE FROM {table} WHERE rowid = ?"), [row])?;
                }
            }
        }
        let read = |row: &rusqlite::Row| Ok((row.get::<_, i64>(0)?, from_blob(row.get_ref(1)?.as_blob()?)));
        for (row, line) in self.rows("SELECT rowid, line FROM literal_lines", [], read)? {
            if let Some(rest) = scrub(&String::from_utf16_lossy(&line)) {
                // The line in the history is as it was, so what is left of it must be matched piece by piece.
                let pieces = rest.split(ERASED).filter(|piece| piece.contains('[')).map(utf16);
                let session =
                    self.rows("DELETE FROM literal_lines WHERE rowid = ? RETURNING session", [row], |row| row.get(0))?;
                for (session, piece) in session.into_iter().cycle().zip(pieces) {
                    self.add_literal_line(session, &piece)?;
                }
            }
        }
        self.run("DELETE FROM made_up", [])?;
        self.run("UPDATE about SET terms_revision = random()", [])?;
        self.count_erasure()
    }

    /// What stands for a session's name that held a person's value.
    pub(super) fn erased_name(&self, name: &str) -> Result<String> {
        Ok(format!("{ERASED}{}", hex::encode(self.key()?.tag(&["name", name]))))
    }

    /// The rows in which `scrub` changes a column, with its new text.
    fn scrubbed(&self, table: &str, column: &str, condition: &str, scrub: Scrub) -> Result<Vec<(i64, String)>> {
        let sql = format!("SELECT rowid, {column} FROM {table} WHERE {column} NOT NULL AND {condition}");
        let rows: Vec<(i64, String)> = self.rows(&sql, [], |row| row.try_into())?;
        Ok(rows.into_iter().filter_map(|(row, text)| Some((row, scrub(&text)?))).collect())
    }
}

/// What stands where a person's value was erased.
pub const ERASED: &str = "(erased)";

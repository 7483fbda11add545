//! Removing values: with their session, after the retention time, and on demand.

use std::collections::HashSet;

use super::{SessionId, SessionNames, Store, Transaction};
use crate::{Error, Result};

const DAY: i64 = 86_400;

impl Store {
    /// Removes the values of the sessions that have or had this key, or of all. Returns how many there were.
    pub fn forget(&self, key: Option<&str>) -> Result<usize> {
        if !self.exists() {
            return Ok(0);
        }
        let values = self.transact(|store| {
            let sql = "SELECT id FROM sessions WHERE ?1 IS NULL OR ?1 = key OR substr(key, -length(?1) - 1) = ':' || ?1
                UNION SELECT session FROM names WHERE name = ?1";
            let sessions = store.rows(sql, [key], |row| row.get(0))?;
            if sessions.is_empty() && key.is_some() {
                return Err(Error::Argument(
                    "the store has no session with that key. `openclaw sessions` lists them.".into(),
                ));
            }
            sessions.into_iter().map(|session| store.erase(session)).sum()
        })?;
        // Deleted rows are overwritten already. This also drops the copies that moving rows between pages left.
        self.with_connection(|connection| Ok(connection.execute_batch("VACUUM")?))?;
        Ok(values)
    }
}

impl Transaction<'_> {
    /// Changes whenever values are removed, so that every process drops its copies of them.
    pub fn erasures(&self) -> Result<i64> {
        Ok(self.0.query_row("SELECT erasures FROM about", [], |row| row.get(0))?)
    }

    /// The host has deleted a session, and with it what came before `/new`. A subagent or fork takes no value with it
    /// while its parent lives, and a fork keeps them after its parent.
    pub fn delete_session(&self, names: &SessionNames) -> Result<()> {
        let session = self.end_session(names)?;
        let sql = "SELECT id FROM sessions WHERE (id = ? OR key = ?)
            AND NOT EXISTS (SELECT 1 FROM names WHERE session = id AND keeps_values)";
        let unneeded = self.rows(sql, (session, &names.key), |row| row.get(0))?;
        unneeded.into_iter().try_for_each(|session| self.erase(session).map(drop))
    }

    /// The sessions that have not been used for so many days.
    pub fn idle_sessions(&self, days: u32) -> Result<Vec<SessionId>> {
        // The time of use is kept to the hour, and the host lists a session that has just begun only later.
        let sql = "SELECT id FROM sessions WHERE coalesce(ended_at, used_at + 3600) <= unixepoch() - ?";
        self.rows(sql, [i64::from(days) * DAY], |row| row.get(0))
    }

    /// Removes those of them that have none of the names that the host still knows.
    pub fn expire(&self, days: u32, in_host: &HashSet<String>) -> Result<()> {
        for session in self.idle_sessions(days)? {
            let names: Vec<String> =
                self.rows("SELECT name FROM names WHERE session = ?", [session], |row| row.get(0))?;
            if !names.iter().any(|name| in_host.contains(name)) {
                self.keep_private_names(session)?;
                self.erase(session)?;
                self.run("DELETE FROM sessions WHERE id = ?", [session])?;
            }
        }
        Ok(())
    }

    /// The session may go on, so its level and its hold stay, and its placeholders are never given out again.
    fn erase(&self, session: SessionId) -> Result<usize> {
        let sql =
            "SELECT length(lengths) / 4 FROM batches WHERE session = ? AND content NOT NULL AND label != 'LITERAL'
            AND coalesce(spelling, '') NOT IN ('meant', 'written')";
        let values =
            self.rows(sql, [session], |row| row.get::<_, u32>(0))?.into_iter().map(|count| count as usize).sum();
        self.run("UPDATE batches SET content = NULL, lengths = x'' WHERE session = ?", [session])?;
        self.run("UPDATE instructions SET text = '' WHERE session = ?", [session])?;
        // The rows stay, so that an id which the owner has seen never means another request.
        let close =
            "UPDATE requests SET status = 'denied', entity_type = '', reason = '', context = NULL, message = NULL";
        self.run(&format!("{close} WHERE session = ?"), [session])?;
        for table in ["typed_by_owner", "literal_lines", "approvals", "questions"] {
            self.run(&format!("DELETE FROM {table} WHERE session = ?"), [session])?;
        }
        self.run("UPDATE about SET erasures = erasures + 1", [])?;
        Ok(values)
    }
}

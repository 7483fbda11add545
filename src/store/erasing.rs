//! Removing values: with their session, after the retention time, and on demand.

use std::collections::HashSet;

use super::{Fingerprinter, SessionId, SessionNames, StepKind, Store, Transaction};
use crate::{Error, Result};

const DAY: i64 = 86_400;
/// How long a session's fingerprints outlast its values when the host no longer lists it, but never said that it ended.
const DAYS_IN_DOUBT: u32 = 365;

/// Whether a session's history outlasts its values.
#[derive(Clone, Copy)]
enum History {
    Stays,
    Gone,
}

impl Store {
    /// Removes the values of the sessions that have or had this key, or of all. Returns how many there were.
    pub fn forget(&self, key: Option<&str>, fingerprinter: Fingerprinter) -> Result<usize> {
        if !self.exists() {
            return Ok(0);
        }
        let values = self.transact(|store| {
            let sql = "SELECT id FROM sessions WHERE ?1 IS NULL OR ?1 = key OR substr(key, -length(?1) - 1) = ':' || ?1
                UNION SELECT session FROM names WHERE name = ?1";
            let sessions = store.rows(sql, [key], |row| row.get(0))?;
            if sessions.is_empty() && key.is_some() {
                return Err(Error::Argument(
                    "the store has no session with that key. Give it as your agent lists it.".into(),
                ));
            }
            store.run("DELETE FROM corrections WHERE ? IS NULL", [key])?;
            sessions.into_iter().map(|session| store.erase(session, History::Stays, fingerprinter)).sum()
        })?;
        self.vacuum().map(|()| values)
    }
}

impl Transaction<'_> {
    /// Changes whenever values are removed, so that every process drops its copies of them.
    pub fn erasures(&self) -> Result<i64> {
        Ok(self.0.query_row("SELECT erasures FROM about", [], |row| row.get(0))?)
    }

    pub(super) fn count_erasure(&self) -> Result<()> {
        self.run("UPDATE about SET erasures = erasures + 1", []).map(drop)
    }

    /// The host has deleted a session, and with it what came before `/new`. A subagent or fork takes no value with it
    /// while its parent lives, and a fork keeps them after its parent.
    pub fn delete_session(&self, names: &SessionNames, fingerprinter: Fingerprinter) -> Result<()> {
        let session = self.end_session(names)?;
        let sql = "SELECT id FROM sessions WHERE (id = ? OR key = ?)
            AND NOT EXISTS (SELECT 1 FROM names WHERE session = id AND keeps_values)";
        let unneeded = self.rows(sql, (session, &names.key), |row| row.get(0))?;
        for session in unneeded {
            // A subagent has a history of its own.
            let goes_on = self.names_of(session)?.iter().any(|name| self.is_subagent(name));
            self.erase(session, if goes_on { History::Stays } else { History::Gone }, fingerprinter)?;
        }
        Ok(())
    }

    /// The sessions that have not been used for so many days.
    pub fn idle_sessions(&self, days: u32) -> Result<Vec<SessionId>> {
        // The time of use is kept to the hour, and the host lists a session that has just begun only later.
        let sql = "SELECT id FROM sessions WHERE coalesce(ended_at, used_at + 3600) <= unixepoch() - ?";
        self.rows(sql, [i64::from(days) * DAY], |row| row.get(0))
    }

    /// Removes the values of those that have none of the names that the host still knows.
    pub fn expire(&self, days: u32, in_host: &HashSet<String>, fingerprinter: Fingerprinter) -> Result<()> {
        let long_idle: HashSet<_> = self.idle_sessions(days.saturating_add(DAYS_IN_DOUBT))?.into_iter().collect();
        for session in self.idle_sessions(days)? {
            let names = self.names_of(session)?;
            if names.iter().any(|name| in_host.contains(name)) {
                continue;
            }
            // A session that has not ended can come back, as when its agent is put back into the settings.
            let may_go_on = !names.is_empty() && !long_idle.contains(&session);
            self.erase(session, if may_go_on { History::Stays } else { History::Gone }, fingerprinter)?;
            if !may_go_on {
                self.run("DELETE FROM sessions WHERE id = ? AND (level = 0 OR ?)", (session, names.is_empty()))?;
            }
        }
        Ok(())
    }

    /// The session may go on, so its level and its hold stay, and its placeholders are never given out again.
    fn erase(&self, session: SessionId, history: History, fingerprinter: Fingerprinter) -> Result<usize> {
        let mut entries = self.entries(session)?;
        match history {
            History::Stays => self.keep_fingerprints(Some(session), &entries, fingerprinter)?,
            History::Gone => self.drop_fingerprints(session)?,
        }
        if let Some(in_files) = self.may_be_in_files(session)? {
            entries.retain(|entry| in_files.contains(&*entry.placeholder));
        }
        self.keep_fingerprints(None, &entries, fingerprinter)?;
        let sql =
            "SELECT length(lengths) / 4 FROM batches WHERE session = ? AND content NOT NULL AND label != 'LITERAL'
            AND coalesce(spelling, '') NOT IN ('meant', 'written')";
        let values =
            self.rows(sql, [session], |row| row.get::<_, u32>(0))?.into_iter().map(|count| count as usize).sum();
        let clear = "UPDATE batches SET content = NULL, lengths = x'', stamp = random(),
            checksum = checksum(session, label, bare, placeholders, x'', NULL, spelling)
            WHERE session = ? AND content NOT NULL";
        if self.run(clear, [session])? > 0 {
            self.count_erasure()?;
        }
        self.run("UPDATE instructions SET text = '' WHERE session = ? AND text != ''", [session])?;
        // The rows stay, so that an id which the owner has seen never means another request.
        let close =
            "UPDATE requests SET status = 'denied', entity_type = '', reason = '', context = NULL, message = NULL";
        self.run(&format!("{close} WHERE session = ?"), [session])?;
        for table in [
            "typed_by_owner",
            "literal_lines",
            "approvals",
            "questions",
            "steps",
            "made_up",
            "task_answers",
            "held_calls",
            "routed",
        ] {
            self.run(&format!("DELETE FROM {table} WHERE session = ?"), [session])?;
        }
        Ok(values)
    }

    /// The placeholders whose values a file may hold, if that is known. A host may save what was typed or shown.
    fn may_be_in_files(&self, session: SessionId) -> Result<Option<HashSet<String>>> {
        if self.exists("SELECT 1 FROM sessions WHERE id = ? AND untracked", [session])? {
            return Ok(None);
        }
        let kinds = [StepKind::Written, StepKind::Sent, StepKind::Typed, StepKind::Shown];
        let steps = kinds.map(|kind| self.steps(session, kind)).into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Some(steps.into_iter().flatten().flat_map(|step| step.placeholders).collect()))
    }
}

//! The owner's messages, kept where compaction cannot lose them.

use super::{SessionId, Transaction};
use crate::Result;

impl Transaction<'_> {
    /// A message is seen as it arrives, then as the prompt of a run, and again in each retry. It is kept once.
    pub fn add_instruction(&self, session: SessionId, run: Option<&str>, text: &str, signal: &str) -> Result<()> {
        if let Some(run) = run {
            let retried = self.exists("SELECT 1 FROM instructions WHERE session = ? AND run = ?", (session, run))?;
            let claim = "UPDATE instructions SET run = ?2 WHERE id = (
                SELECT max(id) FROM instructions WHERE session = ?1 AND run IS NULL AND text = trim(?3))";
            if retried || self.run(claim, (session, run, text))? > 0 {
                return Ok(());
            }
        }
        let sql = "INSERT INTO instructions (session, run, text, signal) VALUES (?, ?, trim(?), nullif(?, ''))";
        self.run(sql, (session, run, text, signal)).map(drop)
    }

    /// Only the latest question is open, so that a yes is about one call.
    pub fn open_question(&self, session: SessionId, call: &str) -> Result<()> {
        let sql = "REPLACE INTO questions SELECT ?1, ?2, count(*) FROM instructions WHERE session = ?1";
        self.run(sql, (session, call)).map(drop)
    }

    /// Closes the question about `call` if the owner has written since, and returns what those messages say.
    pub fn take_answers(&self, session: SessionId, call: &str) -> Result<Vec<String>> {
        let sql = "SELECT instructions FROM questions WHERE session = ? AND call = ?";
        let Some(before) = self.rows(sql, (session, call), |row| row.get::<_, u32>(0))?.pop() else {
            return Ok(Vec::new());
        };
        let since: Vec<_> =
            self.instructions(session)?.into_iter().skip(before as usize).map(|(_, signal)| signal).collect();
        if !since.is_empty() {
            self.run("DELETE FROM questions WHERE session = ?", [session])?;
        }
        Ok(since)
    }

    /// Each text with what it says about acting, oldest first.
    pub fn instructions(&self, session: SessionId) -> Result<Vec<(String, String)>> {
        let sql = "SELECT text, signal FROM instructions WHERE session = ? ORDER BY id";
        self.rows(sql, [session], |row| Ok((row.get(0)?, row.get::<_, Option<String>>(1)?.unwrap_or_default())))
    }
}

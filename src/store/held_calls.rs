//! The calls that ended a turn because they need the owner, until the model makes them again.

use super::{Digest, SessionId, Transaction};
use crate::{Result, text::Key};

/// How long a question stays open, and then how long its answer waits for the call.
const SECONDS: u32 = 3600;

/// A question that the owner has not answered.
#[derive(Clone, Debug)]
pub struct HeldCall {
    pub session: SessionId,
    /// By which the owner names it.
    pub code: String,
    /// The task that it ended, if the owner was shown it.
    pub task: Option<i64>,
    /// With placeholders.
    pub question: String,
}

impl HeldCall {
    /// A code that is short enough to type.
    pub fn new_code() -> String {
        hex::encode(&Key::random().0[..3])
    }
}

impl Transaction<'_> {
    /// A session has one open question at a time.
    pub fn hold_call(&self, HeldCall { session, code, task, question }: &HeldCall, matter: Digest) -> Result<()> {
        self.run("DELETE FROM held_calls WHERE until < unixepoch() OR (session = ? AND answer IS NULL)", [session])?;
        let sql = "INSERT INTO held_calls VALUES (?, ?, ?, ?, ?, NULL, 0, unixepoch() + ?)";
        self.run(sql, (session, code, task, question, matter, SECONDS)).map(drop)
    }

    /// Oldest first.
    pub fn held_calls(&self) -> Result<Vec<HeldCall>> {
        let sql = "SELECT session, code, task, question FROM held_calls WHERE answer IS NULL AND until >= unixepoch()";
        self.rows(sql, [], |row| {
            Ok(HeldCall { session: row.get(0)?, code: row.get(1)?, task: row.get(2)?, question: row.get(3)? })
        })
    }

    /// Keeps the owner's yes. One from a terminal counts `anywhere`, since the call may come again in a new session.
    pub fn approve_held_call(&self, code: &str, always: bool, anywhere: bool) -> Result<()> {
        let sql = "UPDATE held_calls SET answer = ?, anywhere = ?, until = unixepoch() + ?,
                   task = (SELECT task FROM sessions WHERE id = session) WHERE code = ?";
        self.run(sql, (if always { "always" } else { "yes" }, anywhere, SECONDS, code)).map(drop)
    }

    /// Drops the session's unused answers, except those that were given in the `spared` task.
    pub fn drop_answers(&self, session: SessionId, spared: Option<i64>) -> Result<()> {
        self.run("DELETE FROM held_calls WHERE session = ? AND answer NOT NULL AND task IS NOT ?", (session, spared))
            .map(drop)
    }

    /// The code of a yes to this matter that is not among the `used` ones, and whether it is for always.
    pub fn approval_of(&self, session: SessionId, matter: Digest, used: &[String]) -> Result<Option<(String, bool)>> {
        let sql = "SELECT code, answer = 'always' FROM held_calls
                   WHERE matter = ? AND (anywhere OR session = ?) AND answer NOT NULL AND until >= unixepoch()";
        let all = self.rows::<(String, bool)>(sql, (matter, session), |row| row.try_into())?;
        Ok(all.into_iter().find(|(code, _)| !used.contains(code)))
    }

    /// After a no, or once the call has run.
    pub fn drop_held_call(&self, code: &str) -> Result<()> {
        self.run("DELETE FROM held_calls WHERE code = ?", [code]).map(drop)
    }
}

//! Where the owner has let values go.

use super::{Digest, SessionId, Transaction, from_blob, to_blob};
use crate::{Result, text::Text};

/// What the owner said of a kind of call, for the rest of a task.
pub enum TaskAnswer {
    /// Each call may have up to `most` of the `placeholders`.
    Yes {
        placeholders: Vec<String>,
        most: u32,
    },
    No,
}

impl Transaction<'_> {
    pub fn add_approval(
        &self,
        session: SessionId,
        placeholder: &str,
        value: Option<&[u16]>,
        tool: &str,
        destination: &str,
    ) -> Result<()> {
        let row = (session, placeholder, tool, destination, value.map(to_blob));
        self.run("INSERT OR IGNORE INTO approvals VALUES (?, ?, ?, ?, ?)", row).map(drop)
    }

    pub fn is_approved(&self, session: SessionId, placeholder: &str, tool: &str, destination: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM approvals WHERE session = ? AND placeholder = ? AND tool = ? AND destination = ?";
        self.exists(sql, (session, placeholder, tool, destination))
    }

    /// The values that any session may send there.
    pub fn approved_values(&self, tool: &str, destination: &str) -> Result<Vec<Text>> {
        self.rows(
            "SELECT value FROM approvals WHERE tool = ? AND destination = ? AND value NOT NULL",
            (tool, destination),
            |row| Ok(from_blob(row.get_ref(0)?.as_blob()?)),
        )
    }

    /// The number of the session's current task.
    pub fn task(&self, session: SessionId) -> Result<i64> {
        Ok(self.0.prepare_cached("SELECT task FROM sessions WHERE id = ?")?.query_row([session], |row| row.get(0))?)
    }

    /// Keeps an answer about the calls whose kind has this digest.
    pub fn add_task_answer(&self, session: SessionId, task: i64, kind: Digest, answer: &TaskAnswer) -> Result<()> {
        let (placeholders, most) = match answer {
            TaskAnswer::Yes { placeholders, most } => (placeholders.join(" "), Some(most)),
            TaskAnswer::No => (String::new(), None),
        };
        self.run("INSERT INTO task_answers VALUES (?, ?, ?, ?, ?)", (session, task, kind, placeholders, most)).map(drop)
    }

    /// The answers about them in the current task.
    pub fn task_answers(&self, session: SessionId, kind: Digest) -> Result<Vec<TaskAnswer>> {
        let sql = "SELECT placeholders, most FROM task_answers WHERE session = ? AND task = ? AND kind = ?";
        self.rows(sql, (session, self.task(session)?, kind), |row| {
            let placeholders = row.get_ref(0)?.as_str()?.split_whitespace().map(String::from).collect();
            Ok(row.get::<_, Option<u32>>(1)?.map_or(TaskAnswer::No, |most| TaskAnswer::Yes { placeholders, most }))
        })
    }

    /// Keeps an approval for every session, of calls with up to `most` values.
    pub fn add_standing(&self, description: &str, permits: &[Digest], most: u32) -> Result<()> {
        self.run("INSERT INTO standing (description) VALUES (?)", [description])?;
        let approval = self.0.last_insert_rowid();
        let add = |permit| self.run("INSERT OR IGNORE INTO permits VALUES (?, ?, ?)", (permit, approval, most));
        permits.iter().try_for_each(|permit| add(permit).map(drop))
    }

    /// Whether a standing approval has this permit, for a call with so many values.
    pub fn is_permitted(&self, permit: Digest, values: u32) -> Result<bool> {
        self.exists("SELECT 1 FROM permits WHERE digest = ? AND most >= ?", (permit, values))
    }

    /// The standing approvals, each with its number.
    pub fn standing(&self) -> Result<Vec<(i64, String)>> {
        self.rows("SELECT id, description FROM standing ORDER BY id", [], |row| row.try_into())
    }

    /// Takes back one of them, or all, and returns how many there were. What holds for a session or a task goes too,
    /// since it may have come from the same yes.
    pub fn revoke(&self, number: Option<i64>) -> Result<usize> {
        let revoked = self.run("DELETE FROM standing WHERE id = coalesce(?, id)", [number])?;
        if revoked > 0 || number.is_none() {
            self.0.execute_batch(
                "DELETE FROM approvals; DELETE FROM task_answers WHERE most NOT NULL; DELETE FROM held_calls",
            )?;
        }
        Ok(revoked)
    }

    pub fn set_owner_chat(&self, chat: &str, is_owners: bool) -> Result<()> {
        let sql = if is_owners {
            "INSERT OR IGNORE INTO owner_chats VALUES (?)"
        } else {
            "DELETE FROM owner_chats WHERE chat = ?"
        };
        self.run(sql, [chat]).map(drop)
    }

    pub fn is_owner_chat(&self, chat: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM owner_chats WHERE chat = ?", [chat])
    }
}

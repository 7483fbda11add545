//! What happened to a session's values, task by task.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Digest, SessionId, Transaction};
use crate::Result;

/// The most made-up values that are kept for a session. A model could otherwise list every date of birth.
const MOST_MADE_UP: usize = 2000;

/// What happened at a [`Step`]. The names are on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StepKind {
    /// A prompt held the values.
    Typed,
    /// A tool's result held them. The place is a file's path, or else the tool.
    Read,
    /// They were replaced for the first time.
    Hidden,
    /// A cloud model was called.
    Cloud,
    /// A model that is named as local was called.
    Local,
    /// The values were put into a file, or given to a program on this machine.
    Written,
    /// They left this machine.
    Sent,
    /// A reply showed them.
    Shown,
    /// The owner was asked about them.
    Asked,
    /// A call or a prompt was stopped.
    Blocked,
    /// The sandbox kept a command from the network.
    Offline,
    /// The owner has been told of that.
    Told,
    /// Undo could not save all that a call may change. The place says why.
    Unsaved,
}

/// One thing that happened.
#[derive(Clone, Debug)]
pub struct Step {
    pub task: i64,
    pub kind: StepKind,
    /// A file, a tool, a model or a destination.
    pub place: String,
    pub placeholders: Vec<String>,
}

const SELECT: &str = "SELECT task, kind, place, placeholders FROM steps WHERE session = ?1";
const TASK: &str = "(SELECT task FROM sessions WHERE id = ?1)";

fn read(row: &rusqlite::Row) -> rusqlite::Result<Step> {
    let (task, kind, place, placeholders): (_, String, _, String) = row.try_into()?;
    let kind = serde_json::from_value(kind.into()).map_err(|_| super::checksum::mismatch())?;
    Ok(Step { task, kind, place, placeholders: placeholders.split_whitespace().map(String::from).collect() })
}

impl StepKind {
    fn column(self) -> String {
        json!(self).as_str().unwrap_or_default().into()
    }
}

impl Transaction<'_> {
    /// A person or a job has given the session something new to do.
    pub fn start_task(&self, session: SessionId) -> Result<()> {
        self.run("DELETE FROM task_answers WHERE session = ?", [session])?;
        self.run("UPDATE sessions SET task = 1 + (SELECT max(task) FROM sessions) WHERE id = ?", [session]).map(drop)
    }

    /// Adds a step to the current task, unless that has the same one.
    pub fn add_step(&self, session: SessionId, kind: StepKind, place: &str, placeholders: &[&str]) -> Result<()> {
        let sql = format!(
            "INSERT INTO steps SELECT NULL, ?1, {TASK}, ?2, ?3, ?4 WHERE NOT EXISTS (
             {SELECT} AND kind = ?2 AND task = {TASK} AND place = ?3 AND placeholders = ?4)"
        );
        self.run(&sql, (session, kind.column(), place, placeholders.join(" "))).map(drop)
    }

    /// The session's steps of a kind, oldest first.
    pub fn steps(&self, session: SessionId, kind: StepKind) -> Result<Vec<Step>> {
        self.rows(&format!("{SELECT} AND kind = ?2 ORDER BY id"), (session, kind.column()), read)
    }

    /// Those of its current task.
    pub fn latest_steps(&self, session: SessionId, kind: StepKind) -> Result<Vec<Step>> {
        self.rows(&format!("{SELECT} AND kind = ?2 AND task = {TASK} ORDER BY id"), (session, kind.column()), read)
    }

    /// The digests of the values that a cloud model wrote first.
    pub fn made_up(&self, session: SessionId) -> Result<Vec<Digest>> {
        self.rows("SELECT digest FROM made_up WHERE session = ?", [session], |row| row.get(0))
    }

    /// Adds to those, as far as there is room.
    pub fn add_made_up(&self, session: SessionId, digests: &[Digest]) -> Result<()> {
        let room = MOST_MADE_UP.saturating_sub(self.made_up(session)?.len());
        let add = |digest| self.run("INSERT OR IGNORE INTO made_up VALUES (?, ?)", (session, digest)).map(drop);
        digests.iter().take(room).try_for_each(add)
    }
}

use napi_derive::napi;

use super::Transaction;
use crate::{Error, Result};

pub type SessionId = i64;

/// What the host calls a session. Each of its seams gives only some of these.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct SessionNames {
    pub id: Option<String>,
    pub key: Option<String>,
    /// The key of the session that spawned or forked this one.
    pub parent_key: Option<String>,
}

impl SessionNames {
    pub const NONE: Self = Self { id: None, key: None, parent_key: None };

    /// The name that a user would recognise.
    pub fn title(&self) -> Option<&str> {
        self.key.as_deref().or(self.id.as_deref())
    }

    /// Its id and its key, without its parent's.
    pub fn own(&self) -> impl Iterator<Item = &String> {
        self.id.iter().chain(&self.key)
    }
}

impl Transaction<'_> {
    pub(super) fn is_subagent(&self, name: &str) -> bool {
        (self.1)(name)
    }

    pub(super) fn names_of(&self, session: SessionId) -> Result<Vec<String>> {
        self.rows("SELECT name FROM names WHERE session = ?", [session], |row| row.get(0))
    }

    pub fn find_session(&self, names: &SessionNames) -> Result<Option<SessionId>> {
        for name in names.own().chain(&names.parent_key) {
            let look_up = |name: &str| {
                Ok::<_, Error>(self.rows("SELECT session FROM names WHERE name = ?", [name], |row| row.get(0))?.pop())
            };
            if let Some(session) =
                look_up(name)?.map_or_else(|| look_up(&self.erased_name(name)?), |found| Ok(Some(found)))?
            {
                return Ok(Some(session));
            }
        }
        Ok(None)
    }

    /// A name of the session that was given a task last, among those whose key is or ends in `key`.
    pub fn latest_session(&self, key: Option<&str>) -> Result<Option<SessionNames>> {
        let sql = "SELECT name FROM names JOIN sessions ON session = id
            WHERE ?1 IS NULL OR ?1 = name OR substr(name, -length(?1) - 1) = ':' || ?1
            ORDER BY task DESC, used_at DESC, keeps_values DESC LIMIT 1";
        let name = self.rows(sql, [key], |row| row.get(0))?.pop();
        Ok(name.map(|name| SessionNames { id: Some(name), ..SessionNames::NONE }))
    }

    /// The names of the sessions whose histories need us: they have placeholders, or are private.
    pub fn dependent_names(&self) -> Result<Vec<String>> {
        let sql = "SELECT name FROM names JOIN sessions ON session = id
            WHERE level > 0 OR EXISTS (SELECT 1 FROM batches WHERE session = sessions.id AND label != 'LITERAL')";
        self.rows(sql, [], |row| row.get(0))
    }

    /// Every name that does not begin with `prefix`.
    pub fn names_without(&self, prefix: &str) -> Result<Vec<String>> {
        self.rows("SELECT name FROM names WHERE substr(name, 1, length(?1)) != ?1", [prefix], |row| row.get(0))
    }

    /// Finds or starts the session, and ties its names together. `None` if it has no name.
    pub fn open_session(&self, names: &SessionNames) -> Result<Option<SessionId>> {
        if names.title().is_none() {
            return Ok(None);
        }
        let session = if let Some(session) = self.find_session(names)? {
            // To the hour, so that most calls write nothing.
            self.run(
                "UPDATE sessions SET used_at = unixepoch() WHERE id = ? AND used_at < unixepoch() - 3600",
                [session],
            )?;
            session
        } else {
            self.run("INSERT INTO sessions (key, used_at) VALUES (?, unixepoch())", [&names.key])?;
            self.0.last_insert_rowid()
        };
        for name in names.own() {
            let keeps_values = Some(name) == names.key.as_ref() && !self.is_subagent(name);
            self.run(
                "INSERT INTO names VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET session = ?2 WHERE session != ?2",
                (name, session, keeps_values),
            )?;
        }
        self.run("UPDATE sessions SET key = ?2 WHERE id = ?1 AND key IS NULL AND ?2 NOT NULL", (session, &names.key))?;
        Ok(Some(session))
    }

    /// Frees the names for a fresh session: the host keeps using both after `/new`.
    pub fn end_session(&self, names: &SessionNames) -> Result<Option<SessionId>> {
        let Some(session) = self.find_session(names)? else { return Ok(None) };
        self.keep_private_names(session)?;
        for name in names.own() {
            self.run(
                "DELETE FROM names WHERE name IN (?, ?) AND session = ?",
                (name, self.erased_name(name)?, session),
            )?;
        }
        self.run(
            "UPDATE sessions SET ended_at = unixepoch() WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM names WHERE session = ?1)",
            [session],
        )?;
        Ok(Some(session))
    }
}

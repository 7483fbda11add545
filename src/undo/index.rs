//! The index of turns and their changes.

use std::path::{Path, PathBuf};

use rusqlite::{
    Connection, Params, Row, Transaction,
    types::{FromSql, FromSqlError, FromSqlResult, ValueRef},
};

use super::state::{State, to_bytes, to_path};
use crate::{Error, Result, fs::private_file};

const FORMAT: u32 = 1;

/// The calls that one prompt led to.
#[derive(Clone, Debug)]
pub struct Turn {
    /// By which the owner names it.
    pub number: i64,
    /// The host's key.
    pub session: String,
    pub time: jiff::Timestamp,
    /// Set if it has been taken back. The higher, the later.
    pub undone: Option<i64>,
}

/// What a turn did to a path.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    pub before: State,
    pub after: State,
}

/// A path that a call which has not ended may change.
pub(super) struct Running {
    pub turn: i64,
    pub path: PathBuf,
    pub scope: Scope,
}

/// How a path was saved. The numbers are on disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// Not all below it was seen, so what is there afterwards need not be new.
    Part = 0,
    Named = 1,
    Workspace = 2,
}

impl State {
    pub(super) fn column(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

impl FromSql for State {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map_err(|_| FromSqlError::InvalidType)
    }
}

pub(super) fn path_at(row: &Row, column: usize) -> rusqlite::Result<PathBuf> {
    Ok(to_path(row.get_ref(column)?.as_blob()?))
}

pub(super) struct Index<'a>(Transaction<'a>);

impl Index<'_> {
    pub fn transact<T>(path: &Path, work: impl FnOnce(&Index) -> Result<T>) -> Result<T> {
        let attempt = || {
            private_file::open(path)?;
            let mut connection = Connection::open(path)?;
            // A save must not wait for the disk. The journal still outlasts a kill.
            connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY")?;
            let index = Index(connection.transaction()?);
            match index.0.pragma_query_value(None, "user_version", |row| row.get(0))? {
                0 => index.0.execute_batch(include_str!("schema.sql"))?,
                FORMAT => {}
                _ => {
                    return Err(Error::file(path)(std::io::Error::other(
                        "it is from a newer release. Update FogClaw.",
                    )));
                }
            }
            let done = work(&index)?;
            index.0.commit()?;
            Ok(done)
        };
        attempt().map_err(|error| match error {
            Error::Store(cause) => Error::file(path)(std::io::Error::other(cause)),
            other => other,
        })
    }

    pub fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(params)?)
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    pub fn number(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.0.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
    }

    /// A turn that goes on after it was taken back gets a new number.
    pub fn open_turn(&self, session: &str, task: &str) -> Result<i64> {
        self.run(
            "UPDATE turns SET task = task || ' ' || id WHERE session = ? AND task = ? AND undone NOT NULL",
            (session, task),
        )?;
        let known =
            self.rows("SELECT id FROM turns WHERE session = ? AND task = ?", (session, task), |row| row.get(0))?;
        let add =
            || self.number("INSERT INTO turns VALUES (NULL, ?, ?, unixepoch(), NULL) RETURNING id", (session, task));
        known.first().copied().map_or_else(add, Ok)
    }

    pub fn turns(&self, session: Option<&str>) -> Result<Vec<Turn>> {
        let sql = "SELECT id, session, time, undone FROM turns WHERE coalesce(?, session) = session
                   AND EXISTS (SELECT 1 FROM changes WHERE turn = id AND after != before) ORDER BY id DESC";
        self.rows(sql, [session], |row| {
            let time = jiff::Timestamp::from_second(row.get(2)?).unwrap_or_default();
            Ok(Turn { number: row.get(0)?, session: row.get(1)?, time, undone: row.get(3)? })
        })
    }

    /// A folder comes before what is in it.
    pub fn changes(&self, turn: i64) -> Result<Vec<Change>> {
        let sql = "SELECT path, before, after FROM changes WHERE turn = ? AND after != before ORDER BY path";
        self.rows(sql, [turn], |row| Ok(Change { path: path_at(row, 0)?, before: row.get(1)?, after: row.get(2)? }))
    }

    /// The first `before` of a path in a turn stands, and the last `after`.
    pub fn note(&self, turn: i64, path: &Path, before: &State, after: Option<&State>) -> Result<()> {
        let sql =
            "INSERT INTO changes VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET after = coalesce(excluded.after, after)";
        self.run(sql, (turn, to_bytes(path), before.column(), after.map(State::column))).map(drop)
    }

    /// The paths at and below `root` that the turn has a row for.
    pub fn noted_under(&self, turn: i64, root: &Path) -> Result<Vec<PathBuf>> {
        let sql = "SELECT path FROM changes WHERE turn = ?1 AND path >= ?2 AND substr(path, 1, length(?2)) = ?2";
        let mut paths = self.rows(sql, (turn, to_bytes(root)), |row| path_at(row, 0))?;
        paths.retain(|path| path.starts_with(root));
        Ok(paths)
    }

    /// The calls that meet an SQL condition on `running` and `turns`.
    pub fn running(&self, condition: &str, params: impl Params) -> Result<Vec<Running>> {
        let sql = format!(
            "SELECT DISTINCT turn, path, scope FROM running JOIN turns ON turn = id WHERE {condition} ORDER BY turn"
        );
        let scope = |number: u8| {
            [Scope::Named, Scope::Workspace].into_iter().find(|scope| *scope as u8 == number).unwrap_or(Scope::Part)
        };
        self.rows(&sql, params, |row| {
            Ok(Running { turn: row.get(0)?, path: path_at(row, 1)?, scope: scope(row.get(2)?) })
        })
    }
}

//! Removing copies: for room, with age, and on demand.

use std::{collections::HashSet, fs};

use super::{
    Undo,
    index::{Index, path_at},
    state::to_bytes,
};
use crate::{Error, Result};

const DAY: i64 = 86_400;
const HASHES: &str =
    "SELECT before ->> '$.file.hash' AS hash FROM changes UNION SELECT after ->> '$.file.hash' FROM changes
                      UNION SELECT state ->> '$.file.hash' FROM seen";

impl Undo {
    /// Drops the oldest turns before `turn`, and then idle workspaces, until `wanted` more bytes fit. Returns how many are used.
    pub(super) fn make_room(&self, index: &Index, wanted: u64, turn: i64) -> Result<u64> {
        let mut used = index.number("SELECT used FROM about", [])?.cast_unsigned();
        let old = "id < ?1 AND id NOT IN (SELECT turn FROM running)";
        let turns = format!(
            "DELETE FROM turns WHERE id IN (SELECT id FROM turns WHERE {old} ORDER BY id LIMIT 1 + (SELECT count(*) FROM turns) / 4)"
        );
        let workspace = "DELETE FROM workspaces WHERE id = (SELECT id FROM workspaces WHERE time < unixepoch() - 60
                         AND root NOT IN (SELECT path FROM running) ORDER BY time LIMIT 1)";
        let mut has_swept = false;
        while wanted > 0 && used + wanted > self.most {
            if has_swept && index.run(&turns, [turn])? == 0 && index.run(workspace, [])? == 0 {
                break;
            }
            (used, has_swept) = (self.sweep(index)?, true);
        }
        Ok(used)
    }

    /// Deletes the copies that nothing names any more.
    fn sweep(&self, index: &Index) -> Result<u64> {
        let named: HashSet<String> = index
            .rows(&format!("SELECT hash FROM ({HASHES}) WHERE hash NOT NULL"), [], |row| row.get(0))?
            .into_iter()
            .collect();
        let used = self.copies.retain(|hash| named.contains(hash)).map_err(Error::file(&self.copies.0))?;
        index.run("UPDATE about SET used = ?", [used.cast_signed()]).map(|_| used)
    }

    /// Drops the turns, and the workspaces that have not been saved, of so many days ago.
    pub fn expire(&self, days: u32) -> Result<()> {
        self.if_any(|index| {
            let drop_old = |table| {
                index.run(&format!("DELETE FROM {table} WHERE time <= unixepoch() - ?"), [i64::from(days) * DAY])
            };
            if drop_old("turns")? + drop_old("workspaces")? > 0 { self.sweep(index).map(drop) } else { Ok(()) }
        })
    }

    /// Drops the turns of the sessions whose key is or ends with this, and the saved workspaces, which hold what they left.
    pub fn forget(&self, session: &str) -> Result<()> {
        self.if_any(|index| {
            let sql = "DELETE FROM turns WHERE session = ?1 OR substr(session, -length(?1) - 1) = ':' || ?1";
            if index.run(sql, [session])? > 0 {
                index.run("DELETE FROM workspaces WHERE root NOT IN (SELECT path FROM running)", [])?;
                self.sweep(index)?;
            }
            Ok(())
        })
    }

    /// Drops every copy, path and session's key that has a text which `is_theirs`. Returns how many copies that were.
    pub fn erase(&self, is_theirs: &dyn Fn(&str) -> bool) -> Result<usize> {
        self.if_any(|index| {
            let mut hashes: Vec<String> =
                index.rows(&format!("SELECT hash FROM ({HASHES}) WHERE hash NOT NULL"), [], |row| row.get(0))?;
            hashes.retain(|hash| {
                fs::read(self.copies.path(hash)).is_ok_and(|bytes| is_theirs(&String::from_utf8_lossy(&bytes)))
            });
            for hash in &hashes {
                let path = self.copies.path(hash);
                fs::remove_file(&path).map_err(Error::file(&path))?;
            }
            let mut paths =
                index.rows("SELECT path FROM changes UNION SELECT path FROM running", [], |row| path_at(row, 0))?;
            paths.retain(|path| is_theirs(&path.to_string_lossy()));
            for (path, table) in paths.iter().flat_map(|path| [(path, "changes"), (path, "running")]) {
                index.run(&format!("DELETE FROM {table} WHERE path = ?"), [to_bytes(path)])?;
            }
            let sessions: Vec<String> = index.rows("SELECT DISTINCT session FROM turns", [], |row| row.get(0))?;
            for session in sessions.iter().filter(|session| is_theirs(session)) {
                index.run("DELETE FROM turns WHERE session = ?", [session])?;
            }
            index.run("DELETE FROM workspaces", [])?;
            self.sweep(index).map(|_| hashes.len())
        })
    }
}

//! A whole workspace, of which only what has changed since the last save is read.

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Instant,
};

use foldhash::HashMap;

use super::{
    Undo,
    index::{Index, path_at},
    save::{Ending, Lacking, lack_in},
    state::{Kind, Lack, State, to_bytes, to_path},
    walk::Reach,
};
use crate::{Result, fs::resolve};

/// A path as it was last saved.
struct Seen {
    /// `None` if it must be read again.
    stamp: Option<i64>,
    state: State,
    is_met: bool,
}

/// By the bytes of each path.
type Baseline = HashMap<Vec<u8>, Seen>;

/// The rows of the latest workspace, with their revision.
#[derive(Default)]
pub(super) struct Remembered(Mutex<Option<(i64, Baseline)>>);

impl Remembered {
    pub fn clear(&self) {
        self.swap(None);
    }

    fn swap(&self, new: Option<(i64, Baseline)>) -> Option<(i64, Baseline)> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), new)
    }
}

impl Undo {
    /// Saves a workspace's changes. With an `author`, they are that turn's. Room is made at the cost of turns before `turn`.
    pub(super) fn sync(
        &self,
        index: &Index,
        root: &Path,
        author: Option<(i64, Ending)>,
        turn: i64,
        deadline: Instant,
    ) -> Result<Option<Lacking>> {
        if root.parent().is_none() || std::env::home_dir().is_some_and(|home| resolve("", &home).starts_with(root)) {
            return Ok(Some(Lacking("the workspace holds the whole home folder".into())));
        }
        let mut walked = self.walk(root, Reach::Workspace, deadline);
        if walked.is_cut_short {
            return Ok(lack_in(&walked, []));
        }
        let add = "INSERT INTO workspaces VALUES (NULL, ?, random(), unixepoch()) ON CONFLICT DO UPDATE SET time = unixepoch() RETURNING id";
        let id = index.number(add, [to_bytes(root)])?;
        let mut baseline = self.baseline(index, id)?;
        // With nothing to compare with, all would seem new.
        let author = author.filter(|_| !baseline.is_empty());

        walked.found.retain(|(path, glance)| {
            let Some(seen) = baseline.get_mut(to_bytes(path)) else { return true };
            seen.is_met = true;
            // A folder's times change with all that is put into it.
            if glance.kind == Kind::Folder {
                seen.state != State::Folder { mode: glance.mode }
            } else {
                seen.stamp != Some(glance.stamp)
            }
        });
        // Small files first: they are the likeliest to be somebody's own work.
        walked.found.sort_unstable_by_key(|(_, glance)| glance.size);
        let gone: Vec<(PathBuf, _)> = baseline
            .extract_if(|_, seen| !std::mem::take(&mut seen.is_met))
            .map(|(path, seen)| (to_path(&path), seen))
            .collect();
        let states = self.keep(index, &walked.found, turn, deadline)?;
        let is_changed = !gone.is_empty() || !states.is_empty();

        for (path, seen) in gone {
            index.run("DELETE FROM seen WHERE workspace = ? AND path = ?", (id, to_bytes(&path)))?;
            if let Some((turn, _)) = author.filter(|_| walked.knows(&path)) {
                index.note(turn, &path, &seen.state, Some(&State::Absent))?;
            }
        }
        for ((path, glance), state) in std::mem::take(&mut walked.found).into_iter().zip(states) {
            let is_final = !glance.is_recent && !matches!(state, State::Unsaved(Lack::Late | Lack::Failed, _));
            let stamp = is_final.then_some(glance.stamp);
            index
                .run("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)", (id, to_bytes(&path), stamp, state.column()))?;
            let before = baseline.insert(to_bytes(&path).into(), Seen { stamp, state: state.clone(), is_met: false });
            let before = before.map_or(State::Absent, |seen| seen.state);
            let is_same = before == state || matches!(before, State::Unsaved(_, stamp) if stamp == glance.stamp);
            if let Some((turn, _)) =
                author.filter(|(_, ending)| !is_same && (*ending == Ending::Seen || before != State::Absent))
            {
                index.note(turn, &path, &before, Some(&state))?;
            }
        }
        let lacking = lack_in(&walked, baseline.values().map(|seen| &seen.state));
        let renew = "UPDATE workspaces SET revision = iif(?, random(), revision) WHERE id = ? RETURNING revision";
        self.remembered.swap(Some((index.number(renew, (is_changed, id))?, baseline)));
        Ok(lacking)
    }

    fn baseline(&self, index: &Index, workspace: i64) -> Result<Baseline> {
        let revision = index.number("SELECT revision FROM workspaces WHERE id = ?", [workspace])?;
        if let Some((_, baseline)) = self.remembered.swap(None).filter(|(known, _)| *known == revision) {
            return Ok(baseline);
        }
        let read = |row: &rusqlite::Row| {
            Ok((to_bytes(&path_at(row, 0)?).into(), Seen { stamp: row.get(1)?, state: row.get(2)?, is_met: false }))
        };
        Ok(index
            .rows("SELECT path, stamp, state FROM seen WHERE workspace = ?", [workspace], read)?
            .into_iter()
            .collect())
    }
}

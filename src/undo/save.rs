//! Before a call and after it.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

use rayon::prelude::*;

use super::{
    Undo,
    copies::{hash_of, on_disk},
    index::{Index, Running, Scope},
    state::{Glance, Kind, Lack, State, to_bytes},
    walk::{Reach, Walked, walk},
};
use crate::{Result, fs::resolve};

/// Well within the time that a host gives a hook. The next save of a workspace goes on where this one stopped.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);
/// A folder with more in it is not checked for whose it is.
const MOST_OWN_PATHS: usize = 2000;

/// A call, and the turn that it belongs to.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The host's key.
    pub session: &'a str,
    /// The same for all calls of one turn. It begins with a name for the session's current history, and a slash.
    pub task: &'a str,
    /// Tells it from every other call that is running.
    pub id: &'a str,
}

/// What a call may change. The paths have their links followed.
#[derive(Default)]
pub struct Targets {
    pub paths: Vec<PathBuf>,
    /// Set if it may change anything in there.
    pub workspace: Option<PathBuf>,
}

/// What a save has left out, in words that name no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lacking(pub String);

/// Whether a call is known to have ended. If not, what is new may be anybody's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Seen,
    Missed,
}

impl Undo {
    /// Saves what a call may change, and notes that it runs.
    pub fn save(&self, call: Call, targets: &Targets) -> Result<Option<Lacking>> {
        let deadline = Instant::now() + PATIENCE;
        self.with(|index| {
            self.end_abandoned(index, Some(call))?;
            let (turn, mut lacking) = (index.open_turn(call.session, call.task)?, None);
            let runs = |path: &Path, scope: Scope| {
                index.run(
                    "INSERT INTO running VALUES (?, ?, ?, ?, unixepoch())",
                    (turn, call.id, to_bytes(path), scope as u8),
                )
            };
            let mut done = HashSet::new();
            for target in targets.paths.iter().map(|path| with_missing_folders(path)).filter(|path| done.insert(*path))
            {
                let walked = self.walk(target, Reach::Everything, deadline);
                let states = self.keep(index, &walked.found, turn, deadline)?;
                lacking = lacking.or_else(|| lack_in(&walked, &states));
                for ((path, _), state) in walked.found.iter().zip(&states) {
                    index.note(turn, path, state, None)?;
                }
                runs(target, if walked.is_cut_short || walked.has_unreadable { Scope::Part } else { Scope::Named })?;
            }
            if let Some(root) = &targets.workspace {
                let busy = index.running("path = ? AND scope = ?", (to_bytes(root), Scope::Workspace as u8))?;
                let left_out = self.sync(
                    index,
                    root,
                    busy.first()
                        .map(|other| (other.turn, if other.turn == turn { Ending::Seen } else { Ending::Missed })),
                    turn,
                    deadline,
                )?;
                lacking = lacking.or(left_out);
                runs(root, Scope::Workspace)?;
            }
            Ok(lacking)
        })
    }

    /// Notes what a call has changed.
    pub fn finish(&self, call: &str) -> Result<()> {
        self.if_any(|index| {
            let running = index.running("call = ?", [call])?;
            running.iter().try_for_each(|running| self.end(index, running, Ending::Seen))?;
            Self::forget_call(index, call)
        })
    }

    /// A call that was saved for will not run.
    pub fn cancel(&self, call: &str) -> Result<()> {
        self.if_any(|index| Self::forget_call(index, call))
    }

    fn forget_call(index: &Index, call: &str) -> Result<()> {
        let turns: HashSet<i64> = index
            .rows("DELETE FROM running WHERE call = ? RETURNING turn", [call], |row| row.get(0))?
            .into_iter()
            .collect();
        let unchanged = "DELETE FROM changes WHERE turn = ? AND (after IS NULL OR after = before) AND turn NOT IN (SELECT turn FROM running)";
        turns.into_iter().try_for_each(|turn| index.run(unchanged, [turn]).map(drop))
    }

    /// Ends the calls whose results never came: those of the session's turns before `next`, and any that began long ago.
    /// Without `next`, it also notes what the others have done so far.
    pub(super) fn end_abandoned(&self, index: &Index, next: Option<Call>) -> Result<()> {
        let abandoned =
            "turn IN (SELECT id FROM turns WHERE session = ?1 AND task != ?2) OR started < unixepoch() - 3600";
        let params = next.map(|next| (next.session, next.task)).unzip();
        let running = index.running(&format!("?1 IS NULL OR {abandoned}"), params)?;
        running.iter().try_for_each(|running| self.end(index, running, Ending::Missed))?;
        index.run(&format!("DELETE FROM running WHERE {abandoned}"), params).map(drop)
    }

    fn end(&self, index: &Index, Running { turn, path, scope }: &Running, ending: Ending) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        if *scope == Scope::Workspace {
            return self.sync(index, path, Some((*turn, ending)), *turn, deadline).map(drop);
        }
        let mut gone: HashSet<_> = index.noted_under(*turn, path)?.into_iter().collect();
        let mut walked = self.walk(path, Reach::Everything, deadline);
        walked.found.retain(|(path, _)| gone.remove(path) || (ending == Ending::Seen && *scope == Scope::Named));
        let states: Vec<_> = walked.found.par_iter().map(|(path, glance)| self.read(path, glance)).collect();
        for ((path, _), state) in walked.found.iter().zip(&states) {
            index.note(*turn, path, &State::Absent, Some(state))?;
        }
        let mut gone = gone.iter().filter(|path| walked.knows(path));
        gone.try_for_each(|path| index.note(*turn, path, &State::Absent, Some(&State::Absent)))
    }

    pub(super) fn walk(&self, root: &Path, reach: Reach, deadline: Instant) -> Walked {
        walk(root, reach, &resolve("", self.folder.parent().unwrap_or(&self.folder)), deadline)
    }

    /// A path's state, with no copy made.
    pub(super) fn read(&self, path: &Path, glance: &Glance) -> State {
        glance.state(path, || {
            if self.is_too_large(glance) { Err(Lack::TooLarge) } else { hash_of(path).or(Err(Lack::Failed)) }
        })
    }

    fn is_too_large(&self, glance: &Glance) -> bool {
        glance.size > self.most / 4
    }

    /// Copies the files among `found`, and gives the state of each path. Older turns than `turn` may go to make room.
    pub(super) fn keep(
        &self,
        index: &Index,
        found: &[(PathBuf, Glance)],
        turn: i64,
        deadline: Instant,
    ) -> Result<Vec<State>> {
        let files = found.iter().filter(|(_, glance)| glance.kind == Kind::File && !self.is_too_large(glance));
        let wanted: u64 = files.map(|(_, glance)| on_disk(glance.size)).sum();
        // One call must not cost the whole history.
        let used = AtomicU64::new(self.make_room(index, wanted.min(self.most / 2), turn)?);
        let keep = |(path, glance): &(PathBuf, Glance)| {
            let add = |used: u64| Some(used + on_disk(glance.size)).filter(|used| *used <= self.most);
            glance.state(path, || match () {
                () if self.is_too_large(glance) => Err(Lack::TooLarge),
                () if Instant::now() > deadline => Err(Lack::Late),
                () => {
                    let kept =
                        self.copies.keep(path, || used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_ok());
                    kept.or(Err(Lack::Failed))?.ok_or(Lack::NoRoom)
                }
            })
        };
        let states =
            if found.len() > 1 { found.par_iter().map(keep).collect() } else { found.iter().map(keep).collect() };
        index.run("UPDATE about SET used = ?1 WHERE used != ?1", [used.into_inner().cast_signed()])?;
        Ok(states)
    }

    /// Whether all at and below a path was made by the calls of one history, and is as they left it.
    pub fn is_own(&self, history: &str, path: &Path) -> bool {
        let found = self.walk(path, Reach::Everything, Instant::now() + PATIENCE / 10);
        if found.is_cut_short || !found.closed.is_empty() || !(1..=MOST_OWN_PATHS).contains(&found.found.len()) {
            return false;
        }
        let sql = "SELECT before, after FROM turns JOIN changes ON turn = id WHERE task GLOB ? AND path = ? AND after NOT NULL ORDER BY id";
        let check = |index: &Index| {
            for (path, glance) in &found.found {
                let rows: Vec<(State, State)> =
                    index.rows(sql, (format!("{history}/*"), to_bytes(path)), |row| row.try_into())?;
                // Nobody else has changed it between two turns, or since.
                let last =
                    rows.iter().try_fold(&State::Absent, |last, (before, after)| (before == last).then_some(after));
                if last != Some(&self.read(path, glance)) {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        self.if_any(check).unwrap_or(false)
    }
}

impl Walked {
    /// Whether the walk would have met a path, were it there.
    pub fn knows(&self, path: &Path) -> bool {
        !self.is_cut_short && !self.closed.iter().any(|folder| path.starts_with(folder))
    }
}

/// A call makes the folders above a new file too.
fn with_missing_folders(path: &Path) -> &Path {
    path.ancestors().take_while(|path| fs::symlink_metadata(path).is_err()).last().unwrap_or(path)
}

pub(super) fn lack_in<'a>(walked: &Walked, states: impl IntoIterator<Item = &'a State>) -> Option<Lacking> {
    let lack = states.into_iter().find_map(|state| if let State::Unsaved(lack, _) = state { Some(lack) } else { None });
    match lack {
        _ if walked.is_cut_short => Some(Lacking("there are too many files".into())),
        _ if walked.has_unreadable => Some(Lacking("a folder could not be read".into())),
        lack => lack.map(|lack| Lacking(format!("a file {}", lack.as_str()))),
    }
}

//! Taking a turn back, and forward again.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use super::{
    Change, Undo,
    index::Index,
    state::{Glance, Lack, State, is_missing, link, set_mode, to_bytes, to_path},
};
use crate::Result;

/// The owner is waiting, and no hook.
const PATIENCE: Duration = Duration::from_hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

/// What became of one path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Restored,
    Removed,
    /// It was left, since somebody has changed it since.
    Changed,
    /// It was left, since there is no copy of what it held.
    Lacking(Lack),
    /// It was left, since what it holds now could not be saved first.
    Unsaved(Lack),
    Failed(String),
}

/// Each path that was not as wanted.
pub type Reverted = Vec<(PathBuf, Outcome)>;

struct Step {
    path: PathBuf,
    current: State,
    wanted: State,
}

impl Undo {
    /// Brings each path of a turn to its state before that, or after. What it replaces is saved first. Only with `force`
    /// does it touch a path that has changed since.
    pub fn revert(&self, turn: i64, direction: Direction, force: bool) -> Result<Reverted> {
        // What is replaced is in the index before any file is touched, so that a kill loses nothing.
        let (steps, mut outcomes) = self.if_any(|index| self.plan(index, turn, direction, force))?;
        self.with(|index| {
            outcomes.extend(self.carry_out(&steps));
            let sql =
                "UPDATE turns SET undone = iif(?, 1 + (SELECT coalesce(max(undone), 0) FROM turns), NULL) WHERE id = ?";
            index.run(sql, (direction == Direction::Undo, turn))?;
            Ok(outcomes)
        })
    }

    fn plan(&self, index: &Index, turn: i64, direction: Direction, force: bool) -> Result<(Vec<Step>, Reverted)> {
        let (mut steps, mut left) = (Vec::new(), Reverted::new());
        // Our own changes must not be taken for those of a call whose end was missed.
        index.run("DELETE FROM running WHERE turn = ?", [turn])?;
        let changes = index.changes(turn)?;
        let glances: Vec<_> = changes.iter().map(|change| glance(&change.path)).collect();
        let present = changes
            .iter()
            .zip(&glances)
            .filter_map(|(change, glance)| Some((change.path.clone(), (*glance.as_ref().ok()?)?)));
        let mut states = self.keep(index, &present.collect::<Vec<_>>(), turn, Instant::now() + PATIENCE)?.into_iter();
        for (Change { path, before, after }, glance) in changes.into_iter().zip(glances) {
            let current = match glance {
                Ok(glance) => glance.and_then(|_| states.next()).unwrap_or(State::Absent),
                Err(error) => {
                    left.push((path, Outcome::Failed(error.to_string())));
                    continue;
                }
            };
            let (wanted, expected, column) =
                if direction == Direction::Undo { (before, after, "after") } else { (after, before, "before") };
            let outcome = match (&wanted, &current) {
                _ if current == wanted => continue,
                (State::Unsaved(lack, _), _) => Outcome::Lacking(*lack),
                (_, State::Unsaved(lack, _)) if !force => Outcome::Unsaved(*lack),
                _ if current != expected && !force => Outcome::Changed,
                _ => {
                    index.run(
                        &format!("UPDATE changes SET {column} = ? WHERE turn = ? AND path = ?"),
                        (current.column(), turn, to_bytes(&path)),
                    )?;
                    steps.push(Step { path, current, wanted });
                    continue;
                }
            };
            left.push((path, outcome));
        }
        Ok((steps, left))
    }

    /// The steps have each folder before what is in it.
    fn carry_out(&self, steps: &[Step]) -> Reverted {
        let mut failures: Vec<Option<io::Error>> = steps.iter().map(|_| None).collect();
        let mut pass = |order: &mut dyn Iterator<Item = usize>, work: &dyn Fn(&Step) -> io::Result<()>| {
            for at in order {
                failures[at] = failures[at].take().or_else(|| work(&steps[at]).err());
            }
        };
        pass(&mut (0..steps.len()).rev(), &clear);
        pass(&mut (0..steps.len()), &|step| self.fill(step));
        // Last, since a folder's mode may forbid writing into it.
        pass(&mut (0..steps.len()).rev(), &|step| {
            if let State::Folder { mode } = step.wanted { set_mode(&step.path, mode) } else { Ok(()) }
        });
        let outcome = |(step, failure): (&Step, Option<io::Error>)| {
            let outcome = match failure {
                Some(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Outcome::Changed,
                Some(error) => Outcome::Failed(error.to_string()),
                None if step.wanted == State::Absent => Outcome::Removed,
                None => Outcome::Restored,
            };
            (step.path.clone(), outcome)
        };
        steps.iter().zip(failures).map(outcome).collect()
    }

    fn fill(&self, Step { path, current, wanted }: &Step) -> io::Result<()> {
        let Some(folder) = path.parent().filter(|_| *wanted != State::Absent) else { return Ok(()) };
        if is_behind_a_link(path) {
            return Err(io::Error::other("a folder above it has become a link"));
        }
        fs::create_dir_all(folder)?;
        match wanted {
            State::File { mode, hash } => self.copies.put(hash, path, *mode),
            State::Link(target) => {
                let draft = tempfile::Builder::new()
                    .prefix(".fogclaw-")
                    .make_in(folder, |draft| link(&to_path(target), draft))?;
                Ok(draft.into_temp_path().persist(path)?)
            }
            State::Folder { .. } if !matches!(current, State::Folder { .. }) => fs::create_dir(path),
            _ => Ok(()),
        }
    }
}

/// Removes what must go, or what a rename cannot replace. A folder goes only if it is empty.
fn clear(Step { path, current, wanted }: &Step) -> io::Result<()> {
    match (current, wanted) {
        (State::Absent, _) | (State::Folder { .. }, State::Folder { .. }) => Ok(()),
        (State::Folder { .. }, _) => fs::remove_dir(path),
        (_, State::Absent | State::Folder { .. }) => fs::remove_file(path),
        _ => Ok(()),
    }
}

/// Paths are saved with their links followed, so one that leads elsewhere now is not the same place.
fn is_behind_a_link(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ancestors().any(Path::is_symlink))
}

/// `None` if nothing is there.
fn glance(path: &Path) -> io::Result<Option<Glance>> {
    match fs::symlink_metadata(path) {
        _ if is_behind_a_link(path) => Ok(None),
        Ok(about) => {
            Glance::of(&about, SystemTime::now()).map(Some).ok_or_else(|| io::Error::other("it is no regular file now"))
        }
        Err(error) if is_missing(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

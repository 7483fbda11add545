//! Saving files before a call changes them, and bringing them back.
//!
//! [`Undo::save`] copies what a call names, or what has changed in its workspace since the last save, and
//! [`Undo::finish`] notes what the call made of it. A turn is the calls that one prompt led to. [`Undo::revert`] takes
//! one back, or forward again. Content is kept once, under its hash, and an index says what belongs where.

mod copies;
mod index;
mod prune;
mod restore;
mod save;
mod state;
#[cfg(test)]
mod tests;
mod walk;
mod workspace;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

pub use index::{Change, Turn};
pub use restore::{Direction, Outcome, Reverted};
pub use save::{Call, Lacking, Targets};
pub use state::{Lack, State};

use self::{copies::Copies, index::Index, workspace::Remembered};
use crate::{
    Error, Result,
    config::UndoSettings,
    fs::{private_file, resolve},
};

/// The copies of one state folder.
pub struct Undo {
    folder: PathBuf,
    copies: Copies,
    /// In bytes.
    most: u64,
    remembered: Remembered,
}

impl Undo {
    /// Touches nothing in the host's `state` folder until it is first used.
    pub fn new(state: &Path, settings: UndoSettings) -> Self {
        let folder = state.join("fogclaw/undo");
        let (copies, most) = (Copies(folder.join("copies")), u64::from(settings.max_mb.get()) << 20);
        Self { folder, copies, most, remembered: Remembered::default() }
    }

    /// Whether a path, with its links followed, is among the copies or their index.
    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(resolve("", &self.folder))
    }

    /// Runs `work` alone, and keeps all of its changes to the index or none.
    fn with<T>(&self, work: impl FnOnce(&Index) -> Result<T>) -> Result<T> {
        let _lock = self.lock()?;
        let done = Index::transact(&self.folder.join("index.sqlite"), work);
        done.inspect_err(|_| self.remembered.clear())
    }

    /// The same, unless nothing has ever been saved.
    fn if_any<T: Default>(&self, work: impl FnOnce(&Index) -> Result<T>) -> Result<T> {
        if self.folder.exists() { self.with(work) } else { Ok(T::default()) }
    }

    /// The database's own locks would not keep two copies of this addon in one process apart.
    fn lock(&self) -> Result<fs::File> {
        private_file::lock(&self.folder.with_extension("lock"))
    }

    /// The turns that changed files, of one session or of all, the latest first. A call that is still running counts
    /// with what it has done so far.
    pub fn turns(&self, session: Option<&str>) -> Result<Vec<Turn>> {
        self.if_any(|index| self.end_abandoned(index, None).and_then(|()| index.turns(session)))
    }

    /// What a turn did to each path.
    pub fn changes(&self, turn: i64) -> Result<Vec<Change>> {
        self.if_any(|index| index.changes(turn))
    }

    /// Deletes every copy, whatever state the index is in.
    pub fn delete_all(&self) -> Result<()> {
        if !self.folder.exists() {
            return Ok(());
        }
        let _lock = self.lock()?;
        match fs::remove_dir_all(&self.folder) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::file(&self.folder)(error)),
            _ => Ok(()),
        }
    }
}

//! All that is at and below a path.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Instant, SystemTime},
};

use ignore::{DirEntry, WalkBuilder, WalkState};

use super::state::{Glance, is_missing};

const MOST_PATHS: usize = 200_000;
/// Folders that a tool can rebuild, and the user's repository, which is never ours to change.
const LEFT_OUT: [&str; 16] = [
    ".git",
    ".hg",
    ".svn",
    ".jj",
    "node_modules",
    "__pycache__",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".tox",
    ".nox",
    ".gradle",
    ".next",
    ".turbo",
    ".parcel-cache",
    ".terraform",
];
/// Files that say as much of the folder that holds them.
const MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];

/// Whether a walk leaves out what a tool can rebuild.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Everything,
    Workspace,
}

/// The paths that a walk has met, in no order.
#[derive(Default)]
pub(super) struct Walked {
    pub found: Vec<(PathBuf, Glance)>,
    /// The folders that it did not enter, of which nothing is known.
    pub closed: Vec<PathBuf>,
    /// It gave up, so a path that it has not met may be there all the same.
    pub is_cut_short: bool,
    pub has_unreadable: bool,
}

/// Follows no link, and stays out of `own`, which is our folder.
pub(super) fn walk(root: &Path, reach: Reach, own: &Path, deadline: Instant) -> Walked {
    let now = SystemTime::now();
    match fs::symlink_metadata(root) {
        Ok(about) if about.is_dir() => {}
        Ok(about) => {
            return Walked {
                found: Vec::from_iter(Glance::of(&about, now).map(|glance| (root.into(), glance))),
                ..Walked::default()
            };
        }
        Err(error) => return Walked { is_cut_short: !is_missing(&error), ..Walked::default() },
    }
    let (walked, is_cut_short) = (Mutex::new(Walked::default()), AtomicBool::new(false));
    let all = || walked.lock().unwrap_or_else(PoisonError::into_inner);
    let visit = |entry: Result<DirEntry, ignore::Error>| {
        let (about, entry) = match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
            Ok(found) => found,
            Err(error) if error.io_error().is_some_and(is_missing) => return WalkState::Continue,
            Err(error) => {
                let mut all = all();
                all.closed.push(path_in(&error).unwrap_or(root).into());
                all.has_unreadable = true;
                return WalkState::Continue;
            }
        };
        if about.is_dir() && (entry.path() == own || (reach == Reach::Workspace && is_left_out(&entry))) {
            all().closed.push(entry.into_path());
            return WalkState::Skip;
        }
        let (glance, mut all) = (Glance::of(&about, now), all());
        all.found.extend(glance.map(|glance| (entry.into_path(), glance)));
        if all.found.len() > MOST_PATHS || (about.is_dir() && Instant::now() > deadline) {
            is_cut_short.store(true, Ordering::Relaxed);
            return WalkState::Quit;
        }
        WalkState::Continue
    };
    WalkBuilder::new(root).standard_filters(false).build_parallel().run(|| Box::new(&visit));
    Walked { is_cut_short: is_cut_short.into_inner(), ..walked.into_inner().unwrap_or_else(PoisonError::into_inner) }
}

fn is_left_out(folder: &DirEntry) -> bool {
    folder.depth() > 0
        && (LEFT_OUT.iter().any(|name| folder.file_name() == *name)
            || MARKS.iter().any(|mark| folder.path().join(mark).exists()))
}

fn path_in(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_in(err),
        _ => None,
    }
}

//! The disk as one command of a line meets it, after those before it.

use std::{
    env, fs,
    io::ErrorKind,
    path::{Component, Path, PathBuf},
};

use super::Globs;
use crate::fs::resolve;

/// How many links are followed by hand, and how many changes are kept track of.
const MOST_LINKS: usize = 8;
const MOST_CHANGES: usize = 1000;

/// What is on disk, and what a line has done to it so far.
#[derive(Default)]
pub struct Disk {
    /// What is there now may not be what the command meets, so any file may exist.
    pub is_unknown: bool,
    pub globs: Globs,
    /// Where something of the user's has been put.
    filled: Vec<PathBuf>,
    /// It has also been put into files that we cannot name, which end so.
    filled_endings: Vec<String>,
    folders: Vec<PathBuf>,
    /// Each with where it leads.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Disk {
    /// Where a path leads, also through a link whose target is yet to be made.
    pub fn follow(&self, path: &Path) -> PathBuf {
        let mut path = resolve("", path);
        for _ in 0..MOST_LINKS {
            let made = self.links.iter().find_map(|(link, target)| Some(target.join(path.strip_prefix(link).ok()?)));
            let Some(next) = made.or_else(|| Some(path.parent()?.join(fs::read_link(&path).ok()?))) else { break };
            path = resolve("", &next);
        }
        path
    }

    /// The same, but a link at its end is itself.
    pub fn entry(&self, path: &Path) -> PathBuf {
        let named = path.parent().zip(path.file_name()).filter(|_| !path.to_string_lossy().ends_with('/'));
        named.map_or_else(|| self.follow(path), |(folder, name)| self.follow(folder).join(name))
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        path.is_dir() || self.folders.iter().any(|made| made.starts_with(path))
    }

    pub fn has(&self, path: &Path) -> bool {
        path.exists() || self.is_filled(path)
    }

    /// Whether writing there loses nothing. What a line has moved away still counts, since the move may fail.
    pub fn is_vacant(&self, path: &Path) -> bool {
        let is_empty = || match fs::metadata(path) {
            Ok(found) => found.is_file() && found.len() == 0,
            Err(error) => error.kind() == ErrorKind::NotFound,
        };
        !self.is_unknown && !self.is_filled(path) && is_empty()
    }

    fn is_filled(&self, path: &Path) -> bool {
        self.filled.iter().any(|filled| path.starts_with(filled))
            || self.filled_endings.iter().any(|ending| path.to_string_lossy().ends_with(ending))
    }

    pub fn fill(&mut self, path: PathBuf) {
        if self.has_room() {
            self.filled.push(path);
        }
    }

    pub fn fill_any(&mut self, ending: &str) {
        if self.has_room() {
            self.filled_endings.push(ending.into());
        }
    }

    pub fn make_folder(&mut self, path: PathBuf) {
        if self.has_room() {
            self.folders.push(path);
        }
    }

    pub fn link(&mut self, link: PathBuf, target: PathBuf) {
        if self.has_room() {
            self.links.push((link, target));
        }
    }

    fn has_room(&mut self) -> bool {
        let changes = self.filled.len() + self.filled_endings.len() + self.folders.len() + self.links.len();
        self.is_unknown |= changes >= MOST_CHANGES;
        changes < MOST_CHANGES
    }
}

/// A path from `folder`, with the home folder and the working one filled in. The disk is not asked.
pub fn join(folder: &Path, path: &str) -> PathBuf {
    let after = |starts: &[&str]| {
        let rest = starts.iter().find_map(|start| path.strip_prefix(start))?;
        (rest.is_empty() || rest.starts_with('/')).then(|| rest.trim_start_matches('/'))
    };
    match after(&["~", "$HOME", "${HOME}"]) {
        Some(rest) => env::home_dir().unwrap_or_else(|| "/root".into()).join(rest),
        None => folder.join(after(&["$PWD", "$(pwd)", "`pwd`"]).unwrap_or(path)),
    }
}

/// A path without its `..`, as if it had no links.
pub fn as_spelled(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

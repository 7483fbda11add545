//! What a shell would make of a glob, within a bound.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use glob::{MatchOptions, Pattern};

use crate::fs::LONGEST_PATH;

/// How many entries of folders are looked at for one call.
const MOST_ENTRIES: usize = 50_000;

/// Looks into folders for one call, until it has seen too much.
#[derive(Default)]
pub struct Globs {
    /// Where it gave up, so that anything inside may be meant.
    pub unread: BTreeSet<PathBuf>,
    entries_seen: usize,
}

impl Globs {
    /// The paths on disk that a glob matches. There are none for a path that is no glob.
    pub fn expand(&mut self, glob: &Path) -> Vec<PathBuf> {
        if !glob.to_str().is_some_and(|text| text.len() <= LONGEST_PATH && is_glob(text)) {
            return Vec::new();
        }
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let mut matches = vec![PathBuf::new()];
        for name in glob.iter().filter_map(|name| name.to_str()) {
            let pattern = is_glob(name).then(|| Pattern::new(&name.replace("**", "*")).ok()).flatten();
            let mut next = Vec::new();
            for folder in matches {
                // A folder on the way may be called `[id]`.
                next.extend(Some(folder.join(name)).filter(|path| path.symlink_metadata().is_ok()));
                let Some(pattern) = &pattern else { continue };
                let fits = |found: &str| found != name && pattern.matches_with(found, options);
                let entries = self.entries(&folder).into_iter();
                next.extend(entries.filter(|path| fits(&path.file_name().unwrap_or_default().to_string_lossy())));
            }
            matches = next;
        }
        matches.sort();
        matches
    }

    /// Whether anything in a folder, at any depth, is `wanted`. What is too large to search may hold it.
    pub fn finds(&mut self, folder: &Path, wanted: impl Fn(&Path) -> bool) -> bool {
        let mut open = vec![folder.to_owned()];
        while let Some(folder) = open.pop() {
            let entries = self.entries(&folder);
            if self.unread.remove(&folder) || entries.iter().any(|path| wanted(path)) {
                return true;
            }
            open.extend(entries.into_iter().filter(|path| path.symlink_metadata().is_ok_and(|found| found.is_dir())));
        }
        false
    }

    fn entries(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            self.entries_seen += 1;
            if self.entries_seen > MOST_ENTRIES {
                self.unread.insert(folder.into());
                break;
            }
            entries.push(entry.path());
        }
        entries
    }
}

/// Whether a text has a glob's special characters.
pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

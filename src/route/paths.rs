//! Whether the paths that a call reaches are marked.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

use glob::{MatchOptions, Pattern};

use super::{Router, policies::Match, router::highest};
use crate::{
    Result,
    config::Sensitivity,
    fs::{LONGEST_PATH, resolve},
    store::Mark,
    tool::{Effect, Globs},
};

/// The files that a result such as that of `grep -r` quotes from.
pub fn quoted_in(result: &[u16], folder: &Path) -> Vec<PathBuf> {
    let result = String::from_utf16_lossy(result);
    let starts = result.lines().filter_map(|line| Some(line.split_once(':')?.0));
    let paths: BTreeSet<_> = starts.filter(|start| start.len() < 300 && start.contains('/')).collect();
    paths.into_iter().map(|path| resolve(path, folder)).collect()
}

impl Router {
    /// The highest of the user's marks, and of the files that a session above `public` wrote, that a call reaches.
    /// `cwd` is what the user's marks start from.
    pub(super) fn marked(&self, named: &[PathBuf], effects: &[Effect], cwd: &Path) -> Result<Option<Match>> {
        if named.is_empty() && effects.is_empty() {
            return Ok(None);
        }
        let settings = &self.settings;
        let general = settings.paths.iter().map(|pattern| ("marked_path", Sensitivity::Sensitive, pattern));
        let by_rule = settings.rules.iter().filter(|rule| rule.enabled != Some(false)).flat_map(|rule| {
            rule.paths
                .iter()
                .map(|pattern| (rule.name.as_str(), rule.sensitivity.unwrap_or(Sensitivity::Sensitive), pattern))
        });
        let marks: Vec<_> = general.chain(by_rule).filter(|(_, level, _)| *level > Sensitivity::Public).collect();
        let (written, private) = self.store.transact(|store| Ok((store.marks(Mark::File)?, store.highest_level()?)))?;
        if marks.is_empty() && written.is_empty() && private.is_none() {
            return Ok(None);
        }
        let reached = Reached::new(named, effects);
        let marked = marks.into_iter().filter(|(.., pattern)| reached.meets(&pattern.0, cwd));
        let written = written.into_iter().filter(|(file, _)| reached.holds(Path::new(file)));
        let found =
            marked.map(|(rule, level, _)| (rule, level)).chain(written.map(|(_, level)| ("private_file", level)));
        let records = &self.tools.files.records;
        let records = private.filter(|_| records.iter().any(|pattern| reached.meets(pattern, &self.state)));
        let found = found.chain(records.map(|level| ("private_records", level)));
        Ok(highest(found.map(|(rule, sensitivity)| Some(Match { rule: rule.into(), sensitivity }))))
    }

    /// A number that changes with what private sessions have left behind.
    pub(super) fn marks_version(&self) -> Result<u64> {
        let mut hasher = DefaultHasher::new();
        self.store.transact(|store| {
            let marks = [store.marks(Mark::File)?, store.marks(Mark::Line)?];
            marks.iter().flatten().for_each(|(text, level)| (text, *level as u8).hash(&mut hasher));
            store.highest_level()?.map(|level| level as u8).hash(&mut hasher);
            Ok(())
        })?;
        Ok(hasher.finish())
    }
}

/// The paths that a call names or has an effect on.
struct Reached {
    paths: BTreeSet<PathBuf>,
    /// The folders of which it reads all.
    searched: BTreeSet<PathBuf>,
    /// Where a glob was given up, so that anything inside may be meant.
    unread: BTreeSet<PathBuf>,
}

impl Reached {
    fn new(named: &[PathBuf], effects: &[Effect]) -> Self {
        let (mut globs, mut paths, mut searched) = (Globs::default(), BTreeSet::new(), BTreeSet::new());
        for path in named.iter().collect::<BTreeSet<_>>() {
            let path = resolve("", path);
            paths.extend(globs.expand(&path).iter().map(|found| resolve("", found)));
            paths.insert(path);
        }
        for effect in effects {
            if let Effect::Reads(path) = effect {
                searched.extend(path.is_dir().then(|| path.clone()));
                paths.insert(path.clone());
            }
            paths.extend(effect.changed().map(PathBuf::from));
        }
        Self { paths, searched, unread: globs.unread }
    }

    /// What a private session wrote may be a folder, such as a copy of one.
    fn holds(&self, written: &Path) -> bool {
        self.paths.range(written.to_owned()..).next().is_some_and(|path| path.starts_with(written))
            || written
                .ancestors()
                .any(|folder| self.unread.contains(folder) || (self.searched.contains(folder) && written.exists()))
    }

    /// A folder's mark covers the folder and all that is in it.
    fn meets(&self, mark: &str, cwd: &Path) -> bool {
        let mark = mark.trim_end_matches("/**");
        let mark = if mark.starts_with("**") { mark.into() } else { resolve(mark, cwd) };
        let options = MatchOptions { case_sensitive: false, require_literal_separator: true, ..MatchOptions::new() };
        let glob = Pattern::new(&mark.to_string_lossy()).ok();
        let is_marked =
            |path: &Path| path == mark || glob.as_ref().is_some_and(|glob| glob.matches_path_with(path, options));
        let fixed: PathBuf = mark.iter().take_while(|name| !name.to_string_lossy().contains(['*', '?', '['])).collect();
        let overlaps = |folder: &&PathBuf| folder.starts_with(&fixed) || fixed.starts_with(folder);
        let mut globs = Globs::default();
        let holds_marked = |folder: &PathBuf| {
            let deeper = if folder.starts_with(&fixed) { folder } else { &fixed };
            if fixed == mark { mark.exists() } else { globs.finds(deeper, is_marked) }
        };
        let folders = self.paths.iter().flat_map(|path| path.ancestors());
        self.unread.iter().any(|folder| overlaps(&folder))
            || folders.filter(|folder| folder.as_os_str().len() <= LONGEST_PATH).any(is_marked)
            || self.searched.iter().filter(overlaps).any(holds_marked)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_glob_through_links_that_loop_ends_and_counts_for_what_it_did_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let root = resolve("", folder.path());
        for name in ["a", "b", "c", "d"] {
            std::os::unix::fs::symlink(".", root.join(name)).unwrap();
        }
        std::fs::write(root.join("notes.md"), "").unwrap();
        let reached = Reached::new(&[root.join("no*.md")], &[Effect::Reads(root.clone())]);
        assert!(reached.meets("notes.md", &root) && !reached.meets("**/*.key", &root));
        let reached = Reached::new(&[root.join("*/".repeat(30) + "none")], &[]);
        assert!(reached.meets("**/*.key", &root) && !reached.meets("/elsewhere", &root));
    }
}

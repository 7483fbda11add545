//! The paths that a call names, and whether they are marked.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use glob::{MatchOptions, Pattern};
use serde_json::Value;

use super::{Router, policies::Match, router::highest};
use crate::{
    Result,
    config::Sensitivity,
    fs::{LONGEST_PATH, resolve},
    store::Mark,
    tool::search,
};

/// How many entries of folders are looked at for all the globs of one call.
const MOST_ENTRIES: usize = 50_000;
/// In the host's state folder: where every session's words are kept.
const RECORDS: [&str; 4] = ["agents/*/agent/*.sqlite*", "agents/*/sessions", "fogclaw/store.sqlite", "guardian"];
const PATH_KEYS: [&str; 10] =
    ["path", "file_path", "paths", "pdf", "pdfs", "url", "media", "filePath", "workdir", "cwd"];

/// The parameters of a call as the host stores it, behind tool search too.
fn params_of(tool_call: &Value) -> (&str, &Value) {
    search::behind(tool_call["name"].as_str().unwrap_or_default(), &tool_call["arguments"])
}

/// The files and URLs that a stored call names.
pub fn named_by(tool_call: &Value) -> Vec<String> {
    let params = params_of(tool_call).1;
    let words = params["command"].as_str().into_iter().flat_map(words);
    let in_command = words.filter(|word| word.contains(['/', '.']) && !word.starts_with('-') && word.len() > 2);
    in_params(params).chain(in_command).map(String::from).collect()
}

pub fn in_params(params: &Value) -> impl Iterator<Item = &str> {
    let values = PATH_KEYS.iter().filter_map(|key| params.get(key));
    values
        .flat_map(|paths| paths.as_array().map_or(std::slice::from_ref(paths), Vec::as_slice))
        .filter_map(Value::as_str)
}

/// Anything in a command that could be a path, also inside a script that it holds.
pub fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| c.is_whitespace() || "\"'`()=,;|&<>".contains(c)).filter(|word| !word.is_empty())
}

/// The files that a result such as that of `grep -r` quotes from.
pub fn quoted_in(result: &[u16]) -> Vec<String> {
    let result = String::from_utf16_lossy(result);
    let starts = result.lines().filter_map(|line| Some(line.split_once(':')?.0));
    let mut paths: Vec<_> = starts.filter(|start| start.len() < 300 && start.contains('/')).map(String::from).collect();
    paths.dedup();
    paths
}

pub fn is_memory_file(path: &str) -> bool {
    let path = Path::new(path);
    let named = |name: Option<&std::ffi::OsStr>, names: &[&str]| {
        name.is_some_and(|name| names.iter().any(|known| name.eq_ignore_ascii_case(known)))
    };
    named(
        path.file_name(),
        &["MEMORY.md", "USER.md", "SOUL.md", "IDENTITY.md", "TOOLS.md", "AGENTS.md", "HEARTBEAT.md"],
    ) || (named(path.extension(), &["md"]) && path.ancestors().any(|folder| named(folder.file_name(), &["memory"])))
}

pub fn reads_memory(tool_call: &Value) -> bool {
    params_of(tool_call).0.starts_with("memory_") || named_by(tool_call).iter().any(|path| is_memory_file(path))
}

impl Router {
    /// The user's marks, and the files that a session above `public` wrote.
    pub(super) fn marked(&self, paths: &[String], cwd: &Path) -> Result<Option<Match>> {
        if paths.is_empty() {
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
        let mut reached = Reached::default();
        for path in paths.iter().collect::<BTreeSet<_>>() {
            reached.add(resolve(path, cwd));
        }
        let marked = marks.into_iter().filter(|(.., pattern)| reached.meets(&pattern.0, cwd));
        let written = written.into_iter().filter(|(file, _)| reached.holds(Path::new(file)));
        let found =
            marked.map(|(rule, level, _)| (rule, level)).chain(written.map(|(_, level)| ("private_file", level)));
        let records = private.filter(|_| RECORDS.iter().any(|pattern| reached.meets(pattern, &self.state)));
        let found = found.chain(records.map(|level| ("private_records", level)));
        Ok(highest(found.map(|(rule, sensitivity)| Some(Match { rule: rule.into(), sensitivity }))))
    }
}

/// The paths that a call names, with what a shell would make of those that are globs.
#[derive(Default)]
struct Reached {
    paths: BTreeSet<PathBuf>,
    /// Where a glob was given up, so that anything inside may be meant.
    unread: BTreeSet<PathBuf>,
    entries_seen: usize,
}

impl Reached {
    fn add(&mut self, path: PathBuf) {
        let is_glob = |text: &str| text.len() <= LONGEST_PATH && text.contains(['*', '?']);
        if path.to_str().is_some_and(is_glob) {
            let mut matches = vec![PathBuf::new()];
            for name in path.iter().filter_map(|name| name.to_str()) {
                let pattern = name.contains(['*', '?', '[']).then(|| Pattern::new(&name.replace("**", "*")).ok());
                matches = match pattern.flatten() {
                    Some(pattern) => matches.iter().flat_map(|folder| self.matches_in(folder, &pattern)).collect(),
                    None => matches.iter().map(|folder| folder.join(name)).filter(|path| path.exists()).collect(),
                };
            }
            self.paths.extend(matches);
        }
        self.paths.insert(path);
    }

    fn matches_in(&mut self, folder: &Path, pattern: &Pattern) -> Vec<PathBuf> {
        let mut matches = Vec::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            self.entries_seen += 1;
            if self.entries_seen > MOST_ENTRIES {
                self.unread.insert(folder.into());
                break;
            }
            matches.extend(pattern.matches(&entry.file_name().to_string_lossy()).then(|| entry.path()));
        }
        matches
    }

    fn holds(&self, file: &Path) -> bool {
        self.paths.contains(file) || file.ancestors().any(|folder| self.unread.contains(folder))
    }

    /// A folder's mark covers the folder and all that is in it.
    fn meets(&self, mark: &str, cwd: &Path) -> bool {
        let mark = mark.trim_end_matches("/**");
        let mark = if mark.starts_with("**") { mark.into() } else { resolve(mark, cwd) };
        let options = MatchOptions { case_sensitive: false, require_literal_separator: true, ..MatchOptions::new() };
        let glob = Pattern::new(&mark.to_string_lossy()).ok();
        let fixed: PathBuf = mark.iter().take_while(|name| !name.to_string_lossy().contains(['*', '?', '['])).collect();
        let folders = self.paths.iter().flat_map(|path| path.ancestors());
        self.unread.iter().any(|folder| folder.starts_with(&fixed) || fixed.starts_with(folder))
            || folders.filter(|folder| folder.as_os_str().len() <= LONGEST_PATH).any(|folder| {
                folder == mark || glob.as_ref().is_some_and(|glob| glob.matches_path_with(folder, options))
            })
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
        fs::write(root.join("notes.md"), "").unwrap();
        let mut reached = Reached::default();
        reached.add(root.join("no*.md"));
        assert!(reached.meets("notes.md", &root) && !reached.meets("**/*.key", &root));
        reached.add(root.join("*/".repeat(30) + "none"));
        assert!(reached.meets("**/*.key", &root) && !reached.meets("/elsewhere", &root));
    }
}

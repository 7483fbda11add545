//! What a tool other than the shell would do to the files that it names.

use std::{collections::HashMap, fs, path::PathBuf};

use super::{
    Action, Call, Effect, Role,
    disk::{self, Disk},
    marked::is_marked,
    system_files,
    undoable::{self, Loss},
};
use crate::config::RiskLevel::{Destructive, Safe};

/// Adds the call's paths and its effects on them, and raises its risk by those.
pub fn add_effects(call: &Call, action: &mut Action) {
    let (keys, changes) = (&call.tools.keys, action.risk.level > Safe);
    let mut files = Files { call, action, disk: Disk::default() };
    for path in call.texts(&keys.sources).chain(call.texts(&keys.paths)) {
        let place = files.place(path);
        files.action.named.push(place);
    }
    if call.is(Role::Shell) {
        return;
    }
    if call.is(Role::Patches) {
        files.patch(call.text(&keys.patch).unwrap_or_default());
    }
    let paths: Vec<_> = call.texts(&keys.paths).collect();
    for path in paths.iter().copied().chain((paths.is_empty() && call.is(Role::Searches)).then_some(".")) {
        let is_under = |keys| call.texts(keys).any(|other| other == path);
        if changes {
            let place = files.place(path);
            files.action.handed.push(place);
        }
        if call.is(Role::Writes) {
            files.write(path, call.text(&keys.content).unwrap_or_default());
        } else if call.is(Role::Edits) {
            files.edit(path, &call.edits().collect::<Vec<_>>());
        } else if is_under(&keys.outputs) || (call.is(Role::Moves) && is_under(&keys.moved_to)) {
            let file = files.disk.follow(&files.place(path));
            files.action.stakes.paths.push((file.clone(), Loss::Replaced));
            files.action.add(if file.exists() { Effect::Overwrites(file) } else { Effect::Creates(file) });
        } else if call.is(Role::Deletes) || call.is(Role::Moves) {
            files.delete(path, Loss::Deleted, "deletes or moves a file");
        } else {
            let file = files.disk.follow(&files.place(path));
            if file.is_file() || call.is(Role::Searches) {
                files.action.add(Effect::Reads(file));
            }
        }
    }
}

struct Files<'a> {
    call: &'a Call,
    action: &'a mut Action,
    disk: Disk,
}

impl Files<'_> {
    fn place(&self, path: &str) -> PathBuf {
        let path = path.strip_prefix("file://").or(path.strip_prefix('@')).unwrap_or(path);
        disk::join(self.call.cwd.as_deref().unwrap_or(".".as_ref()), path)
    }

    fn destroys(&mut self, how: &str) {
        self.action.raise(Destructive, || format!("`{}` {how}", self.call.tool));
    }

    fn loses(&mut self, file: PathBuf, loss: Loss, how: &str) {
        self.action.raise_undoable(&format!("`{}` {how}", self.call.tool));
        self.action.stakes.paths.push((file, loss));
    }

    /// Where a path that is to be changed leads, and how many bytes are there. Without a workspace, none count.
    fn open(&mut self, path: &str) -> (PathBuf, usize) {
        let place = self.place(path);
        let file = self.disk.follow(&place);
        if [&place, &file].iter().any(|path| system_files::includes(path, self.call.cwd.as_deref())) {
            self.destroys(system_files::CHANGED);
        }
        if undoable::is_in_git(&file) {
            self.destroys(undoable::CHANGES_GIT);
        }
        let found = fs::metadata(&file).ok().filter(|found| found.is_file() && self.call.cwd.is_some());
        (file, found.map_or(0, |found| found.len().try_into().unwrap_or(usize::MAX)))
    }

    fn write(&mut self, path: &str, new: &str) {
        let (file, size) = self.open(path);
        let drops_most = || {
            let is_most = |old: String| 2 * lost(&old, new) > pairs(&old).count();
            size > 4 * new.len() + 4096 || fs::read_to_string(&file).ok().is_none_or(is_most)
        };
        if size > 0 && drops_most() {
            let loss = if new.trim().is_empty() { Loss::Deleted } else { Loss::Replaced };
            self.loses(file.clone(), loss, "overwrites a file and drops most of what it holds");
        }
        self.action.add(if file.exists() { Effect::Overwrites(file) } else { Effect::Creates(file) });
    }

    fn edit(&mut self, path: &str, edits: &[(&str, &str)]) {
        let (file, size) = self.open(path);
        let is_most = |bytes: usize| (1..bytes.saturating_mul(2)).contains(&size);
        let replaces_most = || {
            // Text that one edit takes out and another puts in is only moved.
            let (old, new): (Vec<_>, Vec<_>) = edits.iter().copied().filter(|(old, new)| !new.contains(old)).unzip();
            let (old, new) = (old.join("\n"), new.join("\n"));
            is_most(old.len()) && fs::read_to_string(&file).is_ok_and(|all| 2 * lost(&old, &new) > pairs(&all).count())
        };
        if is_most(edits.iter().map(|(old, new)| old.len().saturating_sub(new.len())).sum()) || replaces_most() {
            self.loses(file.clone(), Loss::Replaced, "removes most of what a file holds");
            self.action.add(Effect::Overwrites(file));
        } else {
            self.action.add(Effect::Amends(file));
        }
    }

    fn delete(&mut self, path: &str, loss: Loss, how: &str) {
        let entry = self.disk.entry(&self.place(path));
        self.loses(entry.clone(), loss, how);
        self.action.add(Effect::Deletes(entry));
    }

    fn patch(&mut self, input: &str) {
        let (lines, mut updated): (Vec<_>, _) = (input.lines().collect(), None);
        for section in lines.chunk_by(|_, next| !next.trim_start().starts_with("*** ")) {
            let header = section[0].trim().trim_start_matches("*** ").split_once(": ");
            let Some((operation, path)) = header.map(|(operation, path)| (operation, path.trim())) else { continue };
            let place = self.place(path);
            self.action.named.push(place.clone());
            self.action.handed.push(place);
            let marked =
                |mark| section.iter().filter_map(|line| line.strip_prefix(mark)).collect::<Vec<_>>().join("\n");
            let carried = self.action.carried.len();
            match operation {
                "Delete File" => self.delete(path, Loss::Deleted, "deletes a file"),
                "Move to" => {
                    self.delete(updated.unwrap_or(path), Loss::Replaced, "moves a file");
                    self.action.stakes.paths.push((self.disk.follow(&self.place(path)), Loss::Replaced));
                    self.write(path, "");
                }
                "Add File" => self.write(path, &marked('+')),
                _ => {
                    updated = Some(path);
                    self.edit(path, &[(&marked('-'), &marked('+'))]);
                }
            }
            if !section.iter().any(|line| is_marked(line)) {
                self.action.carried.truncate(carried);
            }
        }
    }
}

/// Pairs of neighbouring words are what texts are compared by: lines would miss a small change to a long one, and
/// single words recur in any two texts.
fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    std::iter::once("").chain(words.clone()).zip(words)
}

/// How many of the pairs of `old` are not in `new`.
fn lost(old: &str, new: &str) -> usize {
    if new.contains(old.trim()) {
        return 0;
    }
    let mut available: HashMap<_, usize> = HashMap::new();
    pairs(new).for_each(|pair| *available.entry(pair).or_default() += 1);
    pairs(old).filter(|pair| available.get_mut(pair).filter(|left| **left > 0).map(|left| *left -= 1).is_none()).count()
}

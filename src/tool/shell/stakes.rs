//! Noting the paths on which a command's risk with undo depends.

use std::path::PathBuf;

use super::{survey::Survey, targets::STREAMS, word::Arg};
use crate::tool::{
    Effect,
    disk::as_spelled,
    globs::is_glob,
    system_files,
    undoable::{Loss, is_temporary, is_temporary_folder},
};

impl Survey<'_> {
    /// Every path that an argument may be, unless that cannot be told.
    pub fn spelled_places(&mut self, arg: &Arg) -> Option<Vec<PathBuf>> {
        let mut all = Vec::new();
        for text in self.variables.spellings(arg)? {
            let has_braces = arg.computed && text.contains(['{', '(']);
            if has_braces || (self.is_lost && !text.starts_with(['/', '~'])) {
                return None;
            }
            for place in self.places(&text).into_iter().filter(|_| !STREAMS.contains(&&*text)) {
                let mut found = if is_glob(&text) { self.disk.globs.expand(&place) } else { Vec::new() };
                found.extend(std::mem::take(&mut self.disk.globs.unread));
                all.extend(if found.is_empty() { vec![place] } else { found });
            }
        }
        Some(all)
    }

    /// Notes that what an argument names may be lost. That counts only if the command is destructive without undo.
    pub fn stake(&mut self, arg: &Arg, loss: Loss) {
        let Some(places) = self.spelled_places(arg) else {
            self.action.stakes.lasting.get_or_insert_with(|| "it changes files at a computed path".into());
            return;
        };
        for place in places {
            let path = if loss == Loss::Deleted { self.disk.entry(&place) } else { self.disk.follow(&place) };
            if loss == Loss::Deleted
                && self.moved.iter().any(|moved| moved.starts_with(&path) || path.starts_with(moved))
            {
                self.action.stakes.lasting.get_or_insert_with(|| "it deletes files that it has moved".into());
            }
            // What lies beside a workspace is no scratch file, even if both are in the temporary folder.
            if self
                .workspace
                .is_some_and(|own| place.starts_with(own) && !as_spelled(&place).starts_with(as_spelled(own)))
            {
                self.action.stakes.lasting.get_or_insert_with(|| "it may change files outside the workspace".into());
            }
            if self.is_system_file(&path) {
                self.action.stakes.lasting.get_or_insert_with(|| format!("it {}", system_files::CHANGED));
            }
            // Undo saves what the effects name, and they lack a variable's value.
            if arg.is_opaque() && path.symlink_metadata().is_ok_and(|found| loss == Loss::Deleted || found.is_file()) {
                self.action.effects.push(if loss == Loss::Deleted {
                    Effect::Deletes(path.clone())
                } else {
                    Effect::Overwrites(path.clone())
                });
            }
            self.action.stakes.paths.push((path, loss));
        }
        let is_sweep = |place: &PathBuf| place.ends_with("*") && place.parent().is_some_and(is_temporary_folder);
        if loss == Loss::Deleted && self.places(&arg.text).iter().any(is_sweep) {
            self.action.stakes.lasting.get_or_insert_with(|| "it empties the temporary folder".into());
        }
    }

    /// Notes a path that a program may write to, though no effect says so.
    pub fn stake_unnamed(&mut self, arg: &Arg) {
        let first = self.action.stakes.paths.len();
        self.stake(arg, Loss::Replaced);
        // Saving the workspace would miss these.
        let workspace = self.workspace.map(|own| self.disk.follow(own)).unwrap_or_default();
        let paths = self.action.stakes.paths[first..].iter().map(|(path, _)| path);
        let missed = paths.filter(|path| is_temporary(path) && !path.starts_with(&workspace) && path.is_file());
        self.action.effects.extend(missed.cloned().map(Effect::Overwrites));
    }

    /// Notes that a program may change files in its folder, and at any path among its arguments.
    pub fn stake_given<'a>(&mut self, args: impl IntoIterator<Item = &'a Arg>) {
        self.stake(&Arg::literal("."), Loss::Replaced);
        for arg in args {
            let value = arg.text.split_once('=').map_or(&*arg.text, |(_, value)| value);
            if !value.contains(['\n', ' ']) || value.starts_with(['/', '~', '$', '.']) {
                self.stake_unnamed(&Arg { text: value.into(), ..arg.clone() });
            }
        }
    }
}

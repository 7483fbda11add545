//! From an argument to the files that it means, and the effects on them.

use std::path::{Path, PathBuf};

use super::{survey::Survey, table::Touch, word::Arg};
use crate::{
    config::RiskLevel::{Destructive, Mutating},
    tool::{
        Effect,
        disk::as_spelled,
        globs::is_glob,
        system_files,
        undoable::{self, Loss},
    },
};

pub const STREAMS: [&str; 6] = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2"];

/// What becomes of a file that is already where a command writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Writing {
    Replace,
    Append,
    /// The command leaves it alone.
    IfAbsent,
}

impl Survey<'_> {
    /// The paths that an argument may mean, with their links still in them. If there may be others, that is an effect.
    pub fn targets(&mut self, arg: &Arg) -> Vec<PathBuf> {
        let is_relative = !arg.text.starts_with(['/', '~']);
        if arg.is_opaque() || arg.has_variable() || ((self.is_lost || self.scripts.has_functions) && is_relative) {
            self.action.add(Effect::Unknown);
        }
        if arg.is_opaque() {
            return Vec::new();
        }
        let places = self.places(&arg.text);
        if !arg.computed {
            return places;
        }
        let mut found: Vec<_> = places.iter().flat_map(|glob| self.disk.globs.expand(glob)).collect();
        found.extend(std::mem::take(&mut self.disk.globs.unread));
        // It may match what the line has made by then.
        if self.disk.is_unknown || self.action.effects.iter().any(|effect| effect.written().is_some()) {
            self.action.add(Effect::Unknown);
        }
        found
    }

    /// Does to an operand what the table says.
    pub fn touch(&mut self, touch: Touch, arg: &Arg) {
        if matches!(touch, Touch::Reads | Touch::Searches) && arg.is_opaque() {
            self.action.effects.extend(self.listed.drain(..).map(Effect::Reads));
        }
        if matches!(touch, Touch::Overwrites | Touch::Deletes) {
            self.action.raise_undoable("it overwrites or deletes a file");
            self.stake(arg, if touch == Touch::Deletes { Loss::Deleted } else { Loss::Replaced });
        }
        for place in self.targets(arg) {
            let path = self.disk.follow(&place);
            let is_there = self.disk.has(&path);
            // The program may match it by itself.
            if !is_there && is_glob(&arg.text) && matches!(touch, Touch::Overwrites | Touch::Deletes) {
                self.action.add(Effect::Unknown);
            }
            self.action.add(match touch {
                Touch::Reads if is_there && !path.is_dir() => Effect::Reads(path),
                Touch::Searches if is_there => Effect::Reads(path),
                Touch::Creates if !is_there => Effect::Creates(path),
                Touch::CreatesFolder if !is_there => {
                    self.disk.make_folder(path.clone());
                    Effect::CreatesFolder(path)
                }
                Touch::Overwrites => {
                    match self.scripts.editor.clone() {
                        Some(text) => self.scripts.edit(&path, &text),
                        None => self.scripts.forget(&path, Writing::Replace),
                    }
                    Effect::Overwrites(path)
                }
                Touch::Deletes | Touch::Prunes => Effect::Deletes(self.disk.entry(&place)),
                _ => continue,
            });
        }
    }

    /// Writes to the file that an argument names.
    pub fn write(&mut self, file: &Arg, writing: Writing) {
        if STREAMS.contains(&&*file.text) {
            return;
        }
        self.hand(&file.text, Mutating);
        for place in self.targets(file) {
            self.write_at(&place, file, writing);
        }
        if file.computed && writing != Writing::IfAbsent {
            self.untold("it writes to a computed path");
            self.stake(file, Loss::Replaced);
        }
    }

    /// Writes to one of the places that `file` stands for, and returns where that leads.
    pub fn write_at(&mut self, place: &Path, file: &Arg, writing: Writing) -> PathBuf {
        let path = self.disk.follow(place);
        // The command's home need not be ours.
        let is_vacant = !file.text.starts_with(['~', '$']) && !self.went_home && self.disk.is_vacant(&path);
        let is_device = |path: &Path| ["/dev", "/proc", "/sys"].iter().any(|root| path.starts_with(root));
        if writing == Writing::IfAbsent && path.starts_with("/usr") {
            // That is how programs are installed.
        } else if is_device(&as_spelled(place)) || (is_device(&path) && path != Path::new("/dev/null")) {
            self.unknown("it writes to a device");
        } else if self.is_system_file(place) || (path != place && self.is_system_file(&path)) {
            self.action.raise(Destructive, || format!("it {}", system_files::CHANGED));
        } else if undoable::is_in_git(&path) {
            self.action.raise(Destructive, || format!("it {}", undoable::CHANGES_GIT));
        } else if writing == Writing::Replace && !is_vacant {
            self.action.raise_undoable("it may overwrite a file");
            self.stake(file, Loss::Replaced);
            self.action.stakes.paths.push((path.clone(), Loss::Replaced));
        }
        self.scripts.forget(&path, writing);
        self.action.raise(Mutating, || "it adds to a file or makes a new one".into());
        let is_new = !self.disk.has(&path);
        match writing {
            Writing::Replace if !is_new || self.disk.is_unknown => self.action.add(Effect::Overwrites(path.clone())),
            Writing::Append if !is_new || self.disk.is_unknown => self.action.add(Effect::Amends(path.clone())),
            _ if is_new => self.action.add(Effect::Creates(path.clone())),
            _ => {}
        }
        path
    }

    /// Whether a path is the system's, or the host's own.
    pub fn is_system_file(&self, path: &Path) -> bool {
        let files = &self.tools.files;
        let is_hosts = |path: &Path| {
            let in_state = system_files::in_home(path).zip(files.in_home.as_ref());
            let in_state = in_state.and_then(|(path, state)| path.strip_prefix(state).ok());
            in_state.is_some_and(|path| !path.to_string_lossy().starts_with(&files.workspaces))
        };
        let plain = as_spelled(path);
        let in_workspace = self.workspace.is_some_and(|own| is_hosts(own) && plain.starts_with(own));
        system_files::includes(path, self.workspace) || (is_hosts(&plain) && !in_workspace)
    }
}

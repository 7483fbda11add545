//! What has been found in a command so far, and where its shell is.

use std::path::{Path, PathBuf};

use super::{outlets::Part, scripts::Scripts, variables::Variables, word::Arg};
use crate::{
    config::RiskLevel,
    shell::Unparsed,
    tool::{
        Action, Effect, Tools,
        disk::{Disk, join},
        globs::is_glob,
        undoable::Loss,
    },
};

const MOST_FOLDERS: usize = 8;
/// In names. Every later path of the line is resolved through all of them.
const DEEPEST_FOLDER: usize = 48;

pub struct Survey<'a> {
    pub tools: &'a Tools,
    pub action: Action,
    pub disk: Disk,
    /// The agent's own folder, if it is known.
    pub workspace: Option<&'a Path>,
    /// Scripts, expansions and wrappers that are open.
    depth: usize,
    /// Everywhere that the shell may be: a `cd` can fail, or be skipped.
    pub folders: Vec<PathBuf>,
    /// Where the latest command has led, if it was a `cd` and worked.
    pub entered: Option<Vec<PathBuf>>,
    /// Everywhere that it has been.
    pub visited: Vec<PathBuf>,
    /// It may also be somewhere that we cannot name.
    pub is_lost: bool,
    /// It has entered a folder by way of its home.
    pub went_home: bool,
    /// The folders whose files have been listed, which a computed argument may then be.
    pub listed: Vec<PathBuf>,
    /// Functions that are certain to be defined. Their bodies are judged where they stand.
    pub functions: Vec<String>,
    /// The outermost pipeline that is being visited.
    pub part: Option<Part>,
    /// A value has gone into a variable, so whatever follows may have it.
    pub keeps_value: bool,
    pub variables: Variables,
    pub scripts: Scripts,
    /// Where files have been moved to, so that to delete there is to delete them.
    pub moved: Vec<PathBuf>,
}

impl<'a> Survey<'a> {
    pub fn new(tools: &'a Tools, folder: &Path, workspace: Option<&'a Path>) -> Self {
        let mut disk = Disk::default();
        disk.is_unknown = workspace.is_none();
        Self {
            tools,
            action: Action::new(RiskLevel::Safe, "it only reads"),
            disk,
            workspace,
            depth: 0,
            folders: vec![folder.into()],
            visited: vec![folder.into()],
            entered: None,
            is_lost: false,
            went_home: false,
            listed: Vec::new(),
            functions: Vec::new(),
            part: None,
            keeps_value: false,
            variables: Variables::default(),
            scripts: Scripts::default(),
            moved: Vec::new(),
        }
    }

    /// Anything could happen, on this machine or another.
    pub fn unknown(&mut self, reason: &str) {
        self.action.add(Effect::Unknown);
        self.action.outlets.unnamed = true;
        self.action.raise(RiskLevel::Destructive, || reason.into());
    }

    /// Files in the workspace could change, which undo can take back.
    pub fn untold(&mut self, reason: &str) {
        self.action.add(Effect::Unknown);
        self.action.outlets.unnamed = true;
        self.action.raise_undoable(reason);
    }

    pub fn sends(&mut self, sends: bool) {
        if sends {
            self.action.add(Effect::Sends);
            self.part.iter_mut().for_each(|part| part.sends = true);
        }
    }

    pub fn nested(&mut self, visit: impl FnOnce(&mut Self)) {
        if self.depth >= 12 {
            return self.unknown(Unparsed::TooComplex.reason());
        }
        self.depth += 1;
        visit(self);
        self.depth -= 1;
    }

    /// For what runs in a process of its own, and so leaves the shell where it is.
    pub fn apart<T>(&mut self, visit: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.folders.clone(), self.is_lost);
        let found = visit(self);
        (self.folders, self.is_lost) = before;
        self.entered = None;
        found
    }

    /// For what may not run.
    pub fn maybe(&mut self, visit: impl FnOnce(&mut Self)) {
        let before = self.folders.clone();
        visit(self);
        self.may_be_in(&before);
    }

    pub fn may_be_in(&mut self, folders: &[PathBuf]) {
        for folder in folders {
            if self.folders.contains(folder) {
                continue;
            }
            if self.folders.len() > MOST_FOLDERS {
                return self.lose_track();
            }
            self.folders.push(folder.clone());
        }
    }

    fn is_at_stake(&self) -> bool {
        !self.action.stakes.paths.is_empty()
    }

    pub fn lose_track(&mut self) {
        (self.is_lost, self.disk.is_unknown) = (true, true);
    }

    pub fn enter(&mut self, folder: &Arg) {
        let spelled = folder.computed.then(|| self.variables.spellings(folder)).flatten();
        let spelled = spelled.filter(|all| all.len() == 1 && !is_glob(&all[0])).map(|all| Arg::literal(&all[0]));
        // A variable's value is good enough for undo, which has a copy if it is wrong.
        self.disk.is_unknown |= spelled.is_some();
        let folder = spelled.as_ref().unwrap_or(folder);
        if self.scripts.has_functions && self.is_at_stake() {
            self.stake(folder, Loss::Replaced);
        }
        let reached = self.places(&folder.text);
        if folder.computed || folder.text == "-" || reached.iter().any(|path| path.iter().count() > DEEPEST_FOLDER) {
            return self.lose_track();
        }
        self.went_home |= folder.text.starts_with(['~', '$']);
        self.entered = Some(reached.clone());
        if reached.iter().all(|folder| self.disk.is_folder(&self.disk.follow(folder))) {
            self.folders.clear();
        }
        self.may_be_in(&reached);
        let room = (2 * MOST_FOLDERS).saturating_sub(self.visited.len());
        self.visited.extend(reached.into_iter().take(room));
    }

    /// What a path may mean from here.
    pub fn places(&self, path: &str) -> Vec<PathBuf> {
        let mut places: Vec<_> = self.folders.iter().map(|folder| join(folder, path)).collect();
        places.dedup();
        places
    }

    /// Notes a text that may be a path.
    pub fn name(&mut self, path: &str) {
        self.action.named.extend(self.places(path));
    }

    /// Notes one that goes to a program of this level.
    pub fn hand(&mut self, path: &str, level: RiskLevel) {
        self.name(path);
        if level > RiskLevel::Safe {
            self.action.handed.extend(self.places(path));
        }
    }
}

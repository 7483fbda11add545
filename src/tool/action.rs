//! What a call would do.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Destination, Upload, shell::Outlets, undoable::Stakes};
use crate::config::RiskLevel;

/// One thing that a call does. A path has its links followed, and a folder stands for all that is in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// It reads what the path holds.
    Reads(PathBuf),
    /// It puts something where nothing was.
    Creates(PathBuf),
    /// It makes an empty folder.
    CreatesFolder(PathBuf),
    /// It adds to a file, or changes a small part of it.
    Amends(PathBuf),
    /// It replaces what the path holds.
    Overwrites(PathBuf),
    /// It removes the path, or moves it away. A link is removed itself.
    Deletes(PathBuf),
    /// It reaches another machine or person, if only to read.
    Sends,
    /// It does something whose target cannot be told.
    Unknown,
}

impl Effect {
    /// The path that gets new content.
    pub fn written(&self) -> Option<&Path> {
        match self {
            Self::Creates(path) | Self::Amends(path) | Self::Overwrites(path) => Some(path),
            _ => None,
        }
    }

    /// The path that is different afterwards.
    pub fn changed(&self) -> Option<&Path> {
        match self {
            Self::Deletes(path) | Self::CreatesFolder(path) => Some(path),
            _ => self.written(),
        }
    }
}

/// How much a call can lose, and why.
#[derive(Clone, Debug, Serialize)]
pub struct Risk {
    /// The highest of any of its parts.
    pub level: RiskLevel,
    /// In plain words. It names programs, options and tools, and never quotes an argument, which could be a value.
    pub reason: String,
}

/// A script on disk that makes a call destructive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ReadScript {
    /// The name of its file.
    pub name: String,
    /// What it holds, or the start of that.
    pub text: String,
}

/// All that a call would do.
#[derive(Clone, Debug)]
pub struct Action {
    /// What the guardian decides by.
    pub risk: Risk,
    /// In the order in which they happen.
    pub effects: Vec<Effect>,
    /// It may change files in the workspace that `effects` do not name, as a script or a build does.
    pub changes_workspace: bool,
    /// The scripts that were read and make it destructive, for the reviewer.
    pub scripts: Vec<ReadScript>,
    /// What its risk with undo depends on.
    pub(super) stakes: Stakes,
    /// Where its arguments go.
    pub destination: Destination,
    /// The files that it sends away.
    pub upload: Upload,
    /// It changes the host's settings or plugins, and so may switch us off.
    pub reconfigures: bool,
    /// It runs one of the commands that are the owner's alone.
    pub poses_as_owner: bool,
    /// The effects of those of its parts in which a [`mark`](super::mark) stands.
    pub carried: Vec<Effect>,
    /// For a command: each simple one in it that may not be safe, as one line. A space within an argument is a `_`.
    pub commands: Vec<String>,
    /// For a command: where it can take its values.
    pub(super) outlets: Outlets,
    /// Whatever in it may be a path, from its folder. Most are none, so links and globs are left to whoever asks.
    pub named: Vec<PathBuf>,
    /// Those of `named` that go to something that changes files.
    pub handed: Vec<PathBuf>,
}

impl Action {
    pub(super) fn new(level: RiskLevel, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self {
            stakes: Stakes { lasting: (level == RiskLevel::Destructive).then(|| reason.clone()), ..Stakes::default() },
            risk: Risk { level, reason },
            effects: Vec::new(),
            changes_workspace: false,
            scripts: Vec::new(),
            destination: Destination::Local,
            upload: Upload::default(),
            reconfigures: false,
            poses_as_owner: false,
            carried: Vec::new(),
            commands: Vec::new(),
            outlets: Outlets::default(),
            named: Vec::new(),
            handed: Vec::new(),
        }
    }

    /// Whether it is known to reach another machine or person.
    pub fn sends(&self) -> bool {
        self.effects.contains(&Effect::Sends)
    }

    pub(super) fn add(&mut self, effect: Effect) {
        self.carried.push(effect.clone());
        if self.effects.last() != Some(&effect) {
            self.effects.push(effect);
        }
    }

    /// What is destructive is taken to be so with undo too.
    pub(super) fn raise(&mut self, level: RiskLevel, reason: impl FnOnce() -> String) {
        if level == RiskLevel::Destructive {
            let reason = reason();
            self.raise_undoable(&reason);
            self.stakes.lasting.get_or_insert(reason);
        } else if level > self.risk.level {
            self.risk = Risk { level, reason: reason() };
        }
    }

    /// It is destructive without undo. With undo, its `stakes` decide.
    pub(super) fn raise_undoable(&mut self, reason: &str) {
        if self.risk.level < RiskLevel::Destructive {
            self.risk = Risk { level: RiskLevel::Destructive, reason: reason.into() };
        }
    }

    /// The effects from `first` on happen on another machine, where our paths mean nothing.
    pub(super) fn move_elsewhere(&mut self, first: usize) {
        let mut there = self.effects.split_off(first).into_iter();
        self.add(Effect::Sends);
        if there.any(|effect| !matches!(effect, Effect::Reads(_) | Effect::Sends)) {
            self.add(Effect::Unknown);
        }
    }
}

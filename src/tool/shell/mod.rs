//! A shell command to its [`Action`].
//!
//! [`crate::shell`] parses, and `walk` visits everything that would run. Each simple command becomes a list of `Arg`s,
//! which `program` judges by a `Rule` of the table (the format is in `table.rs`). `operands` says what it does to each,
//! and `targets` which files that means. A `Survey` keeps the effects and the worst risk so far.
//!
//! `scripts`, `interpreter`, `entry_points` and `recipes` read what a command would run. `everyday` and `stakes` note
//! what undo can take back, and `uploads` which files go to another machine.

mod entry_points;
mod environment;
mod everyday;
mod interpreter;
mod language;
mod operands;
mod options;
mod outlets;
mod own_commands;
mod program;
mod recipes;
mod scripts;
mod stakes;
mod survey;
mod table;
mod targets;
#[cfg(test)]
mod tests;
mod uploads;
mod variables;
mod walk;
mod word;
mod wrapper;

use std::{collections::BTreeSet, panic, path::Path};

pub use options::matches;
pub use outlets::Outlets;
use survey::Survey;
pub use table::{Commands, List};

use super::{Action, Effect, Tools, disk::join};
use crate::{config::RiskLevel, shell::Unparsed};

/// What a command would do in `folder`. Without a `workspace`, any file may exist.
pub fn survey(tools: &Tools, command: &str, folder: &Path, workspace: Option<&Path>) -> Action {
    let surveyed = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        let mut survey = Survey::new(tools, folder, workspace);
        if command.trim().is_empty() {
            survey.unknown("the command is missing");
        }
        survey.script(command);
        (survey.action, survey.visited)
    }));
    let (mut action, visited) = surveyed.unwrap_or_else(|_| {
        let action = Action::new(RiskLevel::Destructive, Unparsed::Invalid.reason());
        let outlets = Outlets { unnamed: true, ..Outlets::default() };
        (Action { effects: vec![Effect::Unknown], outlets, ..action }, vec![folder.into()])
    });
    for word in words(command).collect::<BTreeSet<_>>() {
        action.named.extend(visited.iter().map(|folder| join(folder, word.trim_start_matches('@'))));
    }
    action
}

/// Anything in a command that could be a path, also inside a script in a language that we do not parse.
pub fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| c.is_whitespace() || "\"'`()=,;|&<>".contains(c)).filter(|word| !word.is_empty())
}

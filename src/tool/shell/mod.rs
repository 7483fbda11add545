//! Shell command to [`Rating`].
//!
//! [`crate::shell`] parses, and `walk` visits everything that would run. Each simple command becomes a list of `Arg`s,
//! which `program` judges by a `Rule` of the table (the format is in `table.rs`). A `Survey` keeps the worst that
//! was found, and the paths.

mod environment;
mod language;
mod operands;
mod options;
mod program;
mod survey;
mod table;
mod targets;
#[cfg(test)]
mod tests;
mod walk;
mod word;
mod wrapper;

use std::{panic, path::Path};

use super::{Action, Effect, Rating, RiskLevel};
use crate::shell::Unparsed;
use survey::Survey;

/// What a command would do in `folder`. Without a `workspace`, any file may exist.
pub fn survey(command: &str, folder: &Path, workspace: Option<&Path>) -> Action {
    let surveyed = panic::catch_unwind(|| {
        let mut survey = Survey::new(folder, workspace);
        if command.trim().is_empty() {
            survey.unknown("the command is missing");
        }
        survey.script(command);
        (survey.action, survey.visited)
    });
    let (mut action, visited) = surveyed.unwrap_or_else(|_| {
        let action = Action::new(RiskLevel::Destructive, Unparsed::Invalid.reason());
        (Action { effects: vec![Effect::Unknown], ..action }, vec![folder.into()])
    });
    for word in words(command).collect::<std::collections::BTreeSet<_>>() {
        action.named.extend(visited.iter().map(|folder| super::disk::join(folder, word.trim_start_matches('@'))));
    }
    action
}

/// Anything in a command that could be a path, also inside a script in a language that we do not parse.
pub fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| c.is_whitespace() || "\"'`()=,;|&<>".contains(c)).filter(|word| !word.is_empty())
}

pub fn rate(command: &str, cwd: Option<&Path>) -> Rating {
    let action = survey(command, cwd.unwrap_or(".".as_ref()), cwd);
    let texts = |paths: &[std::path::PathBuf]| paths.iter().map(|path| path.to_string_lossy().into()).collect();
    Rating {
        off_machine: action.sends() || action.risk.level == RiskLevel::Destructive,
        reconfigures: action.reconfigures,
        writes: texts(&action.handed),
        reads: texts(&action.named),
        ..Rating::new(action.risk.level, action.risk.reason)
    }
}

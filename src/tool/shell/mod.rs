//! Shell command to [`Rating`].
//!
//! [`crate::shell`] parses, and `walk` visits everything that would run. Each simple command becomes a list of `Arg`s,
//! which `program` judges by a `Rule` of the table (the format is in `table.rs`). A `Survey` keeps the worst that
//! was found, and the paths.

mod environment;
mod language;
mod options;
mod program;
mod survey;
mod table;
#[cfg(test)]
mod tests;
mod walk;
mod word;
mod wrapper;

use std::{panic, path::Path};

use super::{Rating, RiskLevel};
use crate::shell::Unparsed;
use survey::Survey;

/// With `cwd`, writing to a new or empty file loses nothing. Without it, any file may exist.
pub fn rate(command: &str, cwd: Option<&Path>) -> Rating {
    panic::catch_unwind(|| {
        let mut survey = Survey::new(cwd);
        if command.trim().is_empty() {
            survey.unknown("the command is missing");
        }
        survey.script(command);
        survey.rating
    })
    .unwrap_or_else(|_| Rating { off_machine: true, ..Rating::new(RiskLevel::Destructive, Unparsed::Invalid.reason()) })
}

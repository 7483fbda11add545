//! A tool call to what it would do, and where its arguments go.

mod action;
pub mod destination;
mod disk;
mod files;
mod globs;
mod overrides;
mod own_files;
mod rating;
pub mod search;
pub mod shell;
mod simple_command;
mod system_files;
mod tools;

use std::path::PathBuf;

pub use action::{Action, Effect, Risk};
pub use destination::{Chat, Destination};
pub use globs::Globs;
pub use overrides::apply as apply_overrides;
pub use rating::{Rating, RiskLevel};
use serde_json::Value;
pub use simple_command::sole_file;
pub use tools::{Setting, classify, classify_script, only_reads_here};

use crate::fs::resolve;

/// A call that a model wants to make.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub tool: String,
    pub params: Value,
    /// An `exec` whose command is JavaScript that calls other tools.
    pub code_mode: bool,
    pub cwd: Option<PathBuf>,
    /// What the tool's plugin says of it.
    pub declared: Option<RiskLevel>,
    /// The chat that the run came from.
    pub chat: Chat,
}

impl Call {
    /// Whether it only speaks to the chat that the run came from.
    pub fn is_reply(&self) -> bool {
        matches!(destination::of(self), destination::Destination::Reply)
    }

    /// What the call's paths are relative to.
    pub fn folder(&self) -> PathBuf {
        resolve(self.params["workdir"].as_str().unwrap_or_default(), self.cwd.as_deref().unwrap_or(".".as_ref()))
    }

    /// The shell command, if this call runs one.
    pub fn command(&self) -> Option<&str> {
        let shell = matches!(self.tool.as_str(), "exec" | "bash") && !self.code_mode;
        self.params.get("command")?.as_str().filter(|_| shell)
    }
}

//! A tool call to what it would do, and where its arguments go.
//!
//! A host describes its [`Tools`] as data. By them, [`Action::of`] turns a [`Call`] into an [`Action`]: its [`Effect`]s
//! on files and on other machines, its [`Risk`], and the [`Destination`] of its arguments. Nothing is run.

mod action;
mod call;
mod classify;
mod destination;
mod disk;
mod files;
mod globs;
mod overrides;
mod own_files;
mod shell;
mod simple_command;
mod system_files;
mod tools;

pub use action::{Action, Effect, Risk};
pub use call::Call;
pub use destination::{Chat, Destination};
pub use globs::Globs;
pub use tools::{Role, Tools};

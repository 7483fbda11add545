//! A tool call to what it would do, and where its arguments go.
//!
//! A host describes its [`Tools`] as data. By them, [`Action::of`] turns a [`Call`] into an [`Action`]: its [`Effect`]s
//! on files and on other machines, its [`Risk`], and the [`Destination`] of its arguments. Nothing is run.

mod action;
mod addresses;
mod call;
mod classify;
mod destination;
mod disk;
mod files;
mod globs;
mod makefile;
mod marked;
mod overrides;
mod own_files;
mod repository;
mod scan;
mod shell;
mod simple_command;
mod system_files;
mod tools;
mod undoable;
mod upload;
mod usual_form;

pub use action::{Action, Effect, ReadScript, Risk};
pub use addresses::{addresses, possible_ids};
pub use call::Call;
pub use destination::{Chat, Destination, Place};
pub use globs::Globs;
pub use marked::{mark, unmark, without_marks};
pub use repository::may_be_committed;
pub use tools::{Role, Tools};
pub use upload::Upload;
pub use usual_form::UsualForm;

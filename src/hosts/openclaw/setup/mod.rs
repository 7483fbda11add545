//! Decides what `openclaw fogclaw setup` changes in `openclaw.json`.
//!
//! [`plan()`] turns a configuration into a [`Plan`]: the new configuration, a [`Change`] for each difference, a [`Gap`]
//! for whatever stays unprotected, and the [`Journal`] that [`undo()`] needs. [`references`] and [`unprotected`] inspect
//! a configuration as it is.

mod change;
mod command;
mod draft;
mod embedder;
mod gap;
mod journal;
mod model;
mod overlay;
mod owner;
mod path;
mod places;
mod plan;
mod prefix;
mod reference;
mod runtime;
mod scope;
#[cfg(test)]
mod tests;
mod undo;

pub use change::{Change, changes};
pub use command::{Proposal, SetupRequest, keep_journal, propose, read_journal};
pub use embedder::{cloud_embedders, is_local_service, router_in};
pub use gap::{Gap, GapKind, covered_embedders, covered_runtimes, unprotected};
pub use journal::Journal;
pub use model::{Model, split_profile};
pub use overlay::overlay;
pub use plan::{Options, Plan, plan};
pub use prefix::{behind_provider, strip_prefixes, without_prefix};
pub use reference::{Reference, references};
pub use runtime::in_own_runtime;
pub use undo::{undo, undo_in_place};

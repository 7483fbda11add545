//! A tool call's risk to a decision.
//!
//! Only a destructive call is ruled on: the owner's [`Hold`] stops it, or else a second model reviews it, for a
//! [`Ruling`]. A [`Guardian`] keeps what the owner has said.

mod endpoint;
mod guardian;
pub mod hold;
pub mod reviewer;
pub mod ruling;

pub use endpoint::Endpoint;
pub use guardian::Guardian;
pub use hold::Hold;
pub use ruling::{Decision, REVIEWER_FAILED, Ruling};

//! A tool call's risk to a decision.
//!
//! The owner's [`Holds`] stop a call, or else a second model is asked about a destructive one, for a
//! [`Review`]. A [`Guardian`] keeps what the owner has said.

mod decision;
mod endpoint;
mod guardian;
pub mod hold;
mod operations;
pub mod reviewer;

pub use decision::{BANNED, Decision, Ground, HELD, REVIEWER_FAILED, Review};
pub use endpoint::Endpoint;
pub use guardian::Guardian;
pub use hold::{Hold, Holds};

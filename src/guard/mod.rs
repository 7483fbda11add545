//! A tool call's risk to a decision.
//!
//! Only a destructive call is decided on: the owner's [`Hold`] stops it, or else a second model is asked, for a
//! [`Review`]. A [`Guardian`] keeps what the owner has said.

mod decision;
mod endpoint;
mod guardian;
pub mod hold;
pub mod reviewer;

pub use decision::{Decision, Ground, HELD, REVIEWER_FAILED, Review};
pub use endpoint::Endpoint;
pub use guardian::Guardian;
pub use hold::Hold;

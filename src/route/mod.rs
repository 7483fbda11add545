//! A conversation to a sensitivity.
//!
//! [`Policies`] give a text its sensitivity, by its words and by what [`Topics`] says it means. A [`Router`] keeps each session at its highest level, says what that
//! level means for a tool call, and keeps what a private session knows from the others.

mod confine;
mod correction;
mod paths;
pub mod policies;
mod router;
pub mod topics;
mod withhold;

pub use confine::Confinement;
pub use correction::Corrected;
pub use policies::{Match, Policies, is_from_public_web};
pub use router::{Judged, Router, Scanner, highest};
pub use topics::Topics;

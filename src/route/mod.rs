//! A conversation to a sensitivity.
//!
//! [`Policies`] give a text its sensitivity. A [`Router`] keeps each session at its highest level, says what that
//! level means for a tool call, and keeps what a private session knows from the others.

mod confine;
mod paths;
pub mod policies;
mod router;
mod withhold;

pub use confine::Confinement;
pub use policies::{Match, Policies};
pub use router::{Router, Scanner, highest};

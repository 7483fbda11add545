//! Holds: the owner's "do not act until I say so", "stop" and "don't merge yet", read by rules and enforced whatever a
//! model thinks.
//!
//! [`read`] turns one message into a [`Reading`]: a [`Signal`] about all actions, and a [`Stance`] on each [`Operation`]
//! that it names. The readings of a session add up to its [`Holds`]. The phrases are data, in `languages/`.

mod language;
mod message;
mod operation;
mod reading;
mod spoken;
mod state;
#[cfg(test)]
mod tests;

pub use message::{Reply, read, reply};
pub use operation::Operation;
pub use reading::{Reading, Signal, Stance};
pub use state::{Hold, Holds};

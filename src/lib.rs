//! The native half of `FogClaw`, where every decision is made.
//!
//! [`detect`] turns text into entities, and [`redact`] turns those into placeholders and back, with the settings
//! in [`config`] and the session state in [`store`]. [`guard`] rules on tool calls, and [`route`]
//! picks the model. [`audit`] records the decisions, and [`doctor`] checks the whole. Only `node` knows that the caller is JavaScript.

pub mod audit;
mod chat_command;
pub mod cli;
pub mod config;
pub mod detect;
pub mod doctor;
pub mod download;
mod error;
pub mod guard;
pub mod hosts;
mod keyed_hash;
mod node;
mod private_file;
mod recognizer;
pub mod redact;
mod report;
pub mod route;
pub mod setup;
mod shell;
pub mod store;
pub mod text;
mod tool_search;

pub use error::{Error, Result};

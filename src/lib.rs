//! The native half of `FogClaw`, where every decision is made.
//!
//! An [`engine::Engine`] has one entry point for each event of a conversation, and alone knows the order of the steps.
//! The steps are in [`detect`], [`document`], [`redact`], [`route`], [`tool`], [`guard`] and [`undo`]. What is particular to an agent is in
//! [`hosts`], and to a provider in [`protocol`]. [`proxy`], [`cli`] and `node` are front ends.
//! `docs/architecture.md` says which module may use which.

pub mod audit;
pub mod cli;
pub mod config;
pub mod conversation;
pub mod detect;
pub mod document;
pub mod engine;
mod error;
pub mod fs;
pub mod guard;
pub mod hosts;
pub mod label;
#[cfg(test)]
mod layers;
pub mod models;
mod node;
pub mod protocol;
pub mod proxy;
pub mod redact;
pub mod route;
pub mod sandbox;
pub mod shell;
pub mod store;
pub mod text;
pub mod tool;
pub mod undo;

pub use error::{Error, Result};

//! What is particular to one agent.
//!
//! [`openclaw`] and [`source_install`] call the engine themselves. Each of the others is an [`agent::Agent`], which
//! reaches it through the proxy.

pub mod agent;
mod claude_code;
mod codex;
pub mod finding;
mod gemini_cli;
pub mod openclaw;
mod opencode;
pub mod source_install;

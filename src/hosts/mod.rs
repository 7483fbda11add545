//! What is particular to one agent.

pub mod openclaw;
pub mod source_install;

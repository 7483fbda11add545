//! What is particular to one agent.

pub mod openclaw;

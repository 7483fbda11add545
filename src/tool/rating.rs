use serde::Serialize;

pub use crate::config::RiskLevel;

/// What a call would do.
#[derive(Clone, Debug, Serialize)]
pub struct Rating {
    pub level: RiskLevel,
    /// In plain words. It names programs, options and tools, and never quotes an argument, which could be a value.
    pub reason: String,
    /// It reaches another machine, or may, if only to read.
    #[serde(skip)]
    pub off_machine: bool,
    /// It changes the host's settings or plugins, and so may switch us off.
    #[serde(skip)]
    pub reconfigures: bool,
    /// Paths that it may write, move or remove, as they are spelled.
    #[serde(skip)]
    pub writes: Vec<String>,
    /// Other arguments that may be paths, as they are spelled.
    #[serde(skip)]
    pub reads: Vec<String>,
}

impl Rating {
    pub fn new(level: RiskLevel, reason: impl Into<String>) -> Self {
        Self {
            level,
            reason: reason.into(),
            off_machine: false,
            reconfigures: false,
            writes: Vec::new(),
            reads: Vec::new(),
        }
    }
}

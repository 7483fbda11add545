use std::{io, path::PathBuf};

use crate::text::MAX_UNITS;

/// Everything that can go wrong. No message holds a detected value.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is unknown, or has a wrong value.
    #[error("FogClaw setting `{path}`: {problem}")]
    Setting { path: String, problem: String },

    /// A caller passed something that the API does not take.
    #[error("FogClaw: {0}")]
    Argument(String),

    /// A text is past the size limit.
    #[error("FogClaw takes texts of up to {} MB, and this one is larger. Split it into parts.", MAX_UNITS >> 20)]
    TooLarge,

    /// A file of ours or of the user's cannot be read or written.
    #[error("FogClaw cannot use {}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },

    /// The NER model or its runtime cannot be had.
    #[error("FogClaw has no NER model: {}. `fogclaw model pull` fetches it.", .0.trim_end_matches('.'))]
    NoModel(String),

    /// The topic model or its runtime cannot be had.
    #[error("FogClaw has no topic model: {}. `fogclaw model pull` fetches it.", .0.trim_end_matches('.'))]
    NoTopicModel(String),

    /// The host must not go on, for a reason that it has put into words itself.
    #[error("{0}")]
    Refused(String),

    /// A model that the engine asked has failed.
    #[error("{0}")]
    Model(String),

    /// The session store failed.
    #[error("FogClaw's session store failed: {0}. Check the disk's free space and the store's permissions.")]
    Store(#[from] rusqlite::Error),

    /// The session store is no database, or a damaged one.
    #[error(
        "FogClaw's session store {} is damaged, and was left as it is. Put back a backup, or move the file away to \
         start afresh; placeholders in old conversations can then no longer be restored.",
        .0.display()
    )]
    StoreDamaged(PathBuf),

    /// The session store has a format that this release does not know.
    #[error(
        "FogClaw's session store {} has format {found}, from a newer release, and was left as it is. Update FogClaw.",
        path.display()
    )]
    StoreTooNew { path: PathBuf, found: u32 },
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// For `map_err`: names the file that an I/O error is about.
    pub fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.into(), source }
    }
}

//! The record of setup's own edits, which is kept on disk until they are undone.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::path::Path;

const VERSION: u32 = 1;

/// Holds imported settings as they are, so its file must be as private as `openclaw.json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Journal {
    version: Version,
    /// Oldest first.
    pub(super) edits: Vec<Edit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "edit", rename_all = "camelCase")]
pub enum Edit {
    /// An empty object was added.
    Create {
        path: Path,
    },
    Set {
        path: Path,
        before: Option<Value>,
        after: Value,
    },
    Remove {
        path: Path,
        before: Value,
        position: usize,
    },
    /// A value was added to the list at `path`.
    Append {
        path: Path,
        after: Value,
    },
    /// A model reference was replaced. Unlike the other edits, this one is followed when the user moves it.
    Wrap {
        path: Path,
        before: String,
        after: String,
    },
    /// The keys of `agents.defaults.models`, which served as the allow-list, were written out as a policy.
    Migrate {
        path: Path,
        after: Value,
    },
}

impl Journal {
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }
}

impl Edit {
    pub(super) fn path(&self) -> &Path {
        let (Self::Create { path }
        | Self::Set { path, .. }
        | Self::Remove { path, .. }
        | Self::Append { path, .. }
        | Self::Wrap { path, .. }
        | Self::Migrate { path, .. }) = self;
        path
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if version == VERSION {
            return Ok(Self);
        }
        Err(format!("the setup journal has format {version}, and this FogClaw reads format {VERSION}: update FogClaw"))
    }
}

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        VERSION
    }
}

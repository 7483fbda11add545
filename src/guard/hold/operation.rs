//! The kinds of action that the owner can ban one by one.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A kind of action that people have one word for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    Commit,
    Delete,
    /// Publishing and releasing, too.
    Deploy,
    Install,
    Merge,
    Push,
    Restart,
    Send,
}

impl Operation {
    /// Every one.
    pub const ALL: [Self; 8] =
        [Self::Commit, Self::Delete, Self::Deploy, Self::Install, Self::Merge, Self::Push, Self::Restart, Self::Send];

    /// Any script can do it unseen, and it cannot be undone. So "not until I say so" holds all actions.
    pub(super) fn has_many_guises(self) -> bool {
        matches!(self, Self::Delete | Self::Send)
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

//! Audit trails that show tampering.
//!
//! An [`Audit`] has one file for each [`Trail`], with a JSON line for each decision. Callers hand it no value. Each
//! line is chained to the one before by a keyed hash, and a seal says where each trail ends. [`Audit::verify`] checks
//! both, and [`Audit::records`] reads the [`Record`]s that pass a [`Filter`].

mod entry;
mod erase;
mod link;
mod record;
mod seal;
#[cfg(test)]
mod tests;
mod trail;
mod verify;
mod write;

use std::path::{Path, PathBuf};

pub use entry::{Entry, Event, GuardianEntry, RedactionEntry, RoutingEntry, Subject};
pub use erase::scrub_record;
pub use record::{Filter, Record};
pub use trail::Trail;
pub use verify::{Fault, Verdict};

/// The size at which a trail's file is set aside and a new one is started.
const PART_BYTES: u64 = 16 << 20;

#[derive(Clone)]
pub struct Audit {
    state: PathBuf,
    part_bytes: u64,
}

impl Audit {
    /// `state` is the host's state folder. Touches nothing on disk until it is first used.
    pub fn new(state: &Path) -> Self {
        Self { state: state.into(), part_bytes: PART_BYTES }
    }

    fn own_file(&self, extension: &str) -> PathBuf {
        self.state.join("fogclaw/audit").with_extension(extension)
    }
}

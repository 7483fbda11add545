use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// Whether files are saved before a call changes them, and how much is kept.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct UndoSettings {
    pub enabled: bool,
    pub max_mb: NonZeroU32,
    pub days: u32,
}

impl Default for UndoSettings {
    fn default() -> Self {
        Self { enabled: true, max_mb: const { NonZeroU32::new(2048).unwrap() }, days: 14 }
    }
}

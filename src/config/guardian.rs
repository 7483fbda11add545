use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Inside the 15 seconds that the host gives a hook.
pub const REVIEW_TIMEOUT_MS: u64 = 12_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[napi_derive::napi(string_enum = "lowercase")]
pub enum RiskLevel {
    /// Known to be read-only.
    Safe,
    /// Known to lose nothing.
    Mutating,
    /// All else.
    Destructive,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct GuardianSettings {
    pub enabled: bool,
    model: String,
    pub timeout_ms: u64,
    pub risk_levels: BTreeMap<String, RiskLevel>,
}

impl Default for GuardianSettings {
    fn default() -> Self {
        let model = "openrouter/qwen/qwen3-32b".into();
        Self { enabled: false, model, timeout_ms: REVIEW_TIMEOUT_MS, risk_levels: BTreeMap::new() }
    }
}

impl GuardianSettings {
    /// The reviewer's real model, or `None` if the owner is asked instead.
    pub fn reviewer(&self) -> Option<&str> {
        Some(super::real_model(&self.model)).filter(|model| *model != "none")
    }
}

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Inside the 15 seconds that the host gives a hook.
pub const REVIEW_TIMEOUT_MS: u64 = 12_000;
/// As the reviewer: whichever model the session itself uses.
const SESSION_MODEL: &str = "session";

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
        let model = SESSION_MODEL.into();
        Self { enabled: false, model, timeout_ms: REVIEW_TIMEOUT_MS, risk_levels: BTreeMap::new() }
    }
}

impl GuardianSettings {
    /// The reviewer's real model, if the settings name one.
    pub fn reviewer(&self) -> Option<&str> {
        Some(super::real_model(&self.model)).filter(|model| !["none", SESSION_MODEL].contains(model))
    }

    /// Whether each session is reviewed by its own model.
    pub fn uses_session_model(&self) -> bool {
        self.model == SESSION_MODEL
    }
}

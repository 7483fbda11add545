//! The user's own ratings, from `guardian.riskLevels`.

use std::collections::BTreeMap;

use serde_json::Value;
use wildmatch::WildMatch;

use super::{Rating, RiskLevel};

/// A key is `tool`, `tool/action` or `exec/command`, with `*` for anything. The longest that matches counts.
pub fn apply(levels: &BTreeMap<String, RiskLevel>, tool: &str, params: &Value, rating: &mut Rating) {
    // `exec/make *` must not cover `make x; rm -r y`.
    let command =
        params["command"].as_str().filter(|command| !command.contains([';', '&', '|', '<', '>', '`', '$', '\n', '(']));
    let detailed = command.or(params["action"].as_str()).map(|detail| format!("{tool}/{}", detail.trim()));
    let matches = |key: &str| {
        let name = if key.contains('/') { detailed.as_deref() } else { Some(tool) };
        name.is_some_and(|name| WildMatch::new_case_insensitive(key).matches(name))
    };
    let found = levels.iter().filter(|(key, _)| matches(key)).max_by_key(|(key, _)| key.len());
    if let Some((key, level)) = found.filter(|_| !rating.reconfigures) {
        (rating.level, rating.reason) = (*level, format!("`{key}` is rated so in guardian.riskLevels"));
    }
}

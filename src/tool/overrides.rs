//! The user's own risk levels, from `guardian.riskLevels`.

use std::collections::BTreeMap;

use wildmatch::WildMatch;

use super::{Action, Call, Risk};
use crate::config::RiskLevel;

impl Action {
    /// Sets the risk to the user's own level for the call, if there is one.
    ///
    /// A key is `tool`, `tool/action` or `tool/command`, with `*` for anything. The longest that matches counts.
    pub fn override_risk(&mut self, call: &Call, levels: &BTreeMap<String, RiskLevel>) {
        let detail = match call.command() {
            // A level for `make *` must not cover `make x; rm -r y`.
            Some(command) if command.contains([';', '&', '|', '<', '>', '`', '$', '\n', '(']) => None,
            command => command.or(call.text(&call.tools.keys.action)),
        };
        let detailed = detail.map(|detail| format!("{}/{}", call.tool, detail.trim()));
        let matches = |key: &str| {
            let name = if key.contains('/') { detailed.as_deref() } else { Some(&*call.tool) };
            name.is_some_and(|name| WildMatch::new_case_insensitive(key).matches(name))
        };
        let found = levels.iter().filter(|(key, _)| matches(key)).max_by_key(|(key, _)| key.len());
        if let Some((key, level)) = found.filter(|_| !self.reconfigures && !call.code_mode) {
            self.risk = Risk { level: *level, reason: format!("`{key}` is rated so in guardian.riskLevels") };
            self.stakes.lasting = Some(self.risk.reason.clone());
        }
    }
}

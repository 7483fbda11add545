//! Whether a call would change the files that `FogClaw`'s protection rests on.

use std::path::Path;

use once_cell::sync::Lazy;
use regex::Regex;
use serde_json::Value;

use super::{Rating, RiskLevel, Setting};
use crate::fs::resolve;

/// In the host's state folder: its settings, our store and trails, and the plugins' code.
const OWN: [&str; 6] = ["openclaw.json", "fogclaw", "guardian", "extensions", "npm", "git"];

static NAMED: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r#"(?i)\.clawguard\b|\bfogclaw[/\\](store|audit|routing)\.|\bsrc[/\\]security[/\\]guardian-|\bopenclaw\.json($|[^.\w])|\.openclaw[/\\](fogclaw|guardian|extensions|npm)\b|\.openclaw[/\\*]*($|[\s'";])"#)
        .expect("the tests run it")
});

pub fn touched(rating: &Rating, params: &Value, setting: Setting) -> bool {
    let own = |path: &String| {
        let Some((state, cwd)) = setting.state.zip(setting.cwd) else { return false };
        let (state, path) = (resolve("", state), resolve(path, cwd));
        path == state || OWN.iter().any(|name| path.starts_with(state.join(Path::new(name))))
    };
    // What a script will write cannot be told, so naming the files is enough.
    let command = params["command"].as_str().filter(|_| rating.level == RiskLevel::Destructive);
    rating.writes.iter().any(|path| NAMED.is_match(path) || own(path))
        || command.is_some_and(|text| NAMED.is_match(text))
}

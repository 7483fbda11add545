//! Rates a tool call.

use std::{collections::BTreeMap, path::Path};

use once_cell::sync::Lazy;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::{Rating, RiskLevel, files, own_files, shell};
use crate::tool::search::{self, FORWARDER};

static TOOLS: Lazy<Vec<Tool>> = Lazy::new(|| {
    let mut file: BTreeMap<String, Vec<Tool>> = toml::from_str(include_str!("tools.toml")).expect("the tests parse it");
    file.remove("tool").unwrap_or_default()
});

/// The ways out of a script's own scope, to where no tool call is seen.
static LEAVES_SCRIPT: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"\b(constructor|__proto__|globalThis|eval|Function|Reflect|getPrototypeOf)\b|\b(require|import)\s*\(|\bprocess\s*[.\[]|\\u")
        .expect("the tests run it")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tool {
    names: Vec<String>,
    level: RiskLevel,
    #[serde(default)]
    off_machine: bool,
    #[serde(default)]
    safe: Vec<String>,
    #[serde(default)]
    mutating: Vec<String>,
    #[serde(default)]
    reconfigures: Vec<String>,
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run them"))]
    examples: BTreeMap<RiskLevel, Vec<String>>,
}

/// What is known of a call besides its name and parameters.
#[derive(Clone, Copy, Default)]
pub struct Setting<'a> {
    /// With it, what is on disk counts.
    pub cwd: Option<&'a Path>,
    /// What the tool's plugin says of it. It counts only for a tool that we do not know.
    pub declared: Option<RiskLevel>,
    /// The host's state folder, where our own files are.
    pub state: Option<&'a Path>,
}

pub fn classify(tool: &str, params: &Value, setting: Setting) -> Rating {
    let tool = tool.trim().to_lowercase();
    let text = |key: &str| params.get(key).and_then(Value::as_str);
    let mut rating = match tool.as_str() {
        FORWARDER => match search::behind(&tool, params) {
            (inner, params) if !inner.eq_ignore_ascii_case(FORWARDER) => return classify(inner, params, setting),
            _ => Rating::new(RiskLevel::Destructive, "`tool_call` names no tool"),
        },
        "exec" | "bash" => exec(params, setting.cwd),
        _ => by_table(&tool, text("action").unwrap_or_default(), setting.declared),
    };
    files::rate(&tool, params, setting.cwd, &mut rating);
    if rating.level > RiskLevel::Safe && own_files::touched(&rating, params, setting) {
        rating.reconfigures = true;
    }
    if rating.reconfigures {
        rating.level = RiskLevel::Destructive;
        rating.reason = format!("it can switch FogClaw off or change its settings ({})", rating.reason);
    }
    rating
}

/// Whether an `exec` is known to be read-only and to stay on this machine. The user's overrides do not count.
pub fn only_reads_here(params: &Value) -> bool {
    let rating = exec(params, None);
    rating.level == RiskLevel::Safe && !rating.off_machine
}

/// A script in code mode. The host shows us each tool that it calls, so only what else it may do counts.
pub fn classify_script(params: &Value) -> Rating {
    let scripts = ["command", "code"].into_iter().filter_map(|key| params.get(key)?.as_str());
    if scripts.into_iter().any(|script| LEAVES_SCRIPT.is_match(script)) {
        Rating::new(RiskLevel::Destructive, "the script may reach beyond the tools that it is given")
    } else {
        Rating::new(RiskLevel::Safe, "each tool that the script calls is rated by itself")
    }
}

fn exec(params: &Value, cwd: Option<&Path>) -> Rating {
    let text = |key: &str| params.get(key).and_then(Value::as_str);
    let Some(command) = text("command") else { return Rating::new(RiskLevel::Destructive, "`exec` has no command") };
    let remote = text("host") == Some("node") || text("node").is_some_and(|node| !node.is_empty());
    let folder = cwd.filter(|_| !remote).map(|cwd| crate::fs::resolve(text("workdir").unwrap_or_default(), cwd));
    let mut rating = shell::rate(command, folder.as_deref());

    // Variables change what a program does just as they would in front of the command.
    let names = params.get("env").and_then(Value::as_object).into_iter().flat_map(|env| env.keys());
    let variables = names.map(|name| shell::rate(&format!("{name}=x ls"), None)).max_by_key(|rating| rating.level);
    if let Some(variables) = variables.filter(|variables| variables.level > rating.level) {
        (rating.level, rating.reason, rating.off_machine) = (variables.level, variables.reason, true);
    }
    if remote {
        rating.off_machine = true;
        if rating.level == RiskLevel::Mutating {
            (rating.level, rating.reason) = (RiskLevel::Destructive, "it changes another machine".into());
        }
    }
    if let Some(workdir) = text("workdir") {
        for path in rating.writes.iter_mut().chain(&mut rating.reads).filter(|path| !path.starts_with(['~', '$'])) {
            *path = Path::new(workdir).join(&path).to_string_lossy().into();
        }
    }
    rating
}

fn by_table(tool: &str, action: &str, declared: Option<RiskLevel>) -> Rating {
    let Some(entry) = TOOLS.iter().find(|entry| entry.names.iter().any(|name| name == tool)) else {
        let reason = if declared.is_some() { "is rated so by its plugin" } else { "is not a known tool" };
        let rating = Rating::new(declared.unwrap_or(RiskLevel::Destructive), format!("`{tool}` {reason}"));
        return Rating { off_machine: true, ..rating };
    };
    let among =
        |actions: &[String]| actions.iter().any(|listed| listed.eq_ignore_ascii_case(action.trim()) || listed == "*");
    let (level, effect) = match entry.level {
        _ if among(&entry.safe) => (RiskLevel::Safe, "only reads"),
        RiskLevel::Safe => (RiskLevel::Safe, "only reads"),
        level if level == RiskLevel::Mutating || among(&entry.mutating) => (RiskLevel::Mutating, "loses nothing"),
        _ => (RiskLevel::Destructive, "can remove or overwrite things, or start something that does"),
    };
    let is_name = action.len() < 30 && action.chars().all(|c| c.is_ascii_alphabetic() || "._-".contains(c));
    let name = if action.is_empty() || !is_name { tool.into() } else { format!("{tool}/{action}") };
    let rating = Rating::new(level, format!("`{name}` {effect}"));
    Rating { off_machine: entry.off_machine, reconfigures: among(&entry.reconfigures), ..rating }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_example_gets_its_level() {
        for (level, calls) in TOOLS.iter().flat_map(|tool| &tool.examples) {
            for call in calls {
                let (tool, action) = call.split_once('/').unwrap_or((call, ""));
                assert_eq!(classify(tool, &json!({ "action": action }), Setting::default()).level, *level, "{call}");
            }
        }
    }
}

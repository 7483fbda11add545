//! From a call to its action.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Action, Call, Effect, Risk, Role, destination, files, own_files, shell};
use crate::config::RiskLevel::{Destructive, Mutating, Safe};

/// The ways out of a script's own scope, to where no tool call is seen.
static LEAVES_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(constructor|__proto__|globalThis|eval|Function|Reflect|getPrototypeOf)\b|\b(require|import)\s*\(|\bprocess\s*[.\[]|\\u")
        .expect("the tests run it")
});

impl Action {
    /// Works out what a call would do. It looks at the disk, and changes nothing.
    pub fn of(call: &Call) -> Self {
        let action = if call.code_mode { script(call) } else { tool(call) };
        let changes_workspace =
            action.changes_workspace || (action.risk.level > Safe && action.effects.contains(&Effect::Unknown));
        let destination = destination::of(call, &action);
        let upload = action.upload.clone().of_call(call, &destination);
        Self { changes_workspace, destination, upload, ..action }
    }

    fn unknown(reason: impl Into<String>) -> Self {
        Self { effects: vec![Effect::Unknown], ..Self::new(Destructive, reason) }
    }
}

fn tool(call: &Call) -> Action {
    let plain = |call: Call| Call { tool: call.tool.trim().to_lowercase(), ..call };
    let call = &plain(plain(call.clone()).behind());
    if call.forwards() {
        return Action::unknown(format!("`{}` names no tool", call.tool));
    }
    let mut action = if call.is(Role::Shell) { command(call) } else { by_table(call) };
    files::add_effects(call, &mut action);
    action.reconfigures |= action.risk.level > Safe && own_files::are_touched(call, &action);
    if action.reconfigures {
        let reason = format!("it can switch FogClaw off or change its settings ({})", action.risk.reason);
        action.stakes.lasting = Some(reason.clone());
        action.risk = Risk { level: Destructive, reason };
    }
    action
}

/// The host shows us each tool that a script calls, so only what else it may do counts.
fn script(call: &Call) -> Action {
    if call.texts(&call.tools.keys.script).any(|script| LEAVES_SCRIPT.is_match(script)) {
        Action::unknown("the script may reach beyond the tools that it is given")
    } else {
        Action::new(Safe, "each tool that the script calls is rated by itself")
    }
}

fn command(call: &Call) -> Action {
    let Some(command) = call.command() else { return Action::unknown(format!("`{}` has no command", call.tool)) };
    let (tools, folder, remote) = (call.tools, call.folder(), call.tools.signs.remote.is_in(&call.params));
    let mut action = shell::survey(tools, command, &folder, call.cwd.as_deref().filter(|_| !remote));

    // Variables change what a program does just as they would in front of the command.
    for name in call.params.get(&tools.keys.variables).and_then(Value::as_object).into_iter().flat_map(|all| all.keys())
    {
        let Risk { level, reason } = shell::survey(tools, &format!("{name}=x ls"), &folder, None).risk;
        if level > Safe {
            action.add(Effect::Unknown);
            action.raise(level, || reason);
        }
    }
    if remote {
        action.move_elsewhere(0);
        if action.risk.level >= Mutating {
            action.raise(Destructive, || "it changes another machine".into());
        }
    }
    action
}

fn by_table(call: &Call) -> Action {
    let (tool, job) = (&call.tool, call.text(&call.tools.keys.action).unwrap_or_default());
    let Some(entry) = call.tools.levels.iter().find(|entry| entry.names.contains(tool)) else {
        let reason = if call.declared.is_some() { "is rated so by its plugin" } else { "is not a known tool" };
        let action = Action::new(call.declared.unwrap_or(Destructive), format!("`{tool}` {reason}"));
        return Action { effects: vec![Effect::Sends, Effect::Unknown], ..action };
    };
    let among = |jobs: &[String]| jobs.iter().any(|listed| listed.eq_ignore_ascii_case(job.trim()) || listed == "*");
    let (level, effect) = match entry.level {
        level if level == Safe || among(&entry.safe) => (Safe, "only reads"),
        level if level == Mutating || among(&entry.mutating) => (Mutating, "loses nothing"),
        _ => (Destructive, "can remove or overwrite things, or start something that does"),
    };
    let is_name = job.len() < 30 && job.chars().all(|c| c.is_ascii_alphabetic() || "._-".contains(c));
    let name = if job.is_empty() || !is_name { tool.clone() } else { format!("{tool}/{job}") };
    let mut action = Action::new(level, format!("`{name}` {effect}"));
    if call.changes_files() && call.texts(&call.tools.keys.paths).next().is_some() {
        // What it does to each file is rated by itself.
        action.stakes.lasting = None;
    }
    action.reconfigures = among(&entry.reconfigures);
    let is_url = |source: &str| source.starts_with("http:") || source.starts_with("https:");
    if entry.sends || (level == Safe && call.texts(&call.tools.keys.sources).any(is_url)) {
        action.add(Effect::Sends);
    } else if level > Safe && !call.changes_files() {
        action.add(Effect::Unknown);
    }
    action
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::hosts::{agent::AGENTS, openclaw::tools};

    fn action(tool: &str, params: Value) -> Action {
        Action::of(&Call::new(tools(), tool, params, None))
    }

    #[test]
    fn every_example_gets_its_level() {
        for tools in AGENTS.iter().map(|agent| (agent.profile.tools)()).chain([tools()]) {
            assert!(tools.levels.iter().all(|tool| !tool.examples.is_empty()));
            for (level, calls) in tools.levels.iter().flat_map(|tool| &tool.examples) {
                for call in calls {
                    let (tool, job) = call.split_once('/').unwrap_or((call, ""));
                    let action = Action::of(&Call::new(tools, tool, json!({ &tools.keys.action: job }), None));
                    assert_eq!(action.risk.level, *level, "{call}");
                }
            }
        }
    }

    #[test]
    fn a_call_behind_tool_search_is_rated_as_the_call_itself() {
        let level = |id: &str| action("tool_call", json!({ "id": id, "args": { "command": "ls" } })).risk.level;
        assert_eq!(["openclaw:core:exec", "mcp:files:exec", "tool_call"].map(level), [Safe, Destructive, Destructive]);
    }

    #[test]
    fn a_command_on_another_machine_touches_none_of_our_files() {
        let remote = action("exec", json!({ "command": "mkdir a", "host": "node" }));
        assert_eq!((remote.risk.level, remote.effects), (Destructive, vec![Effect::Sends, Effect::Unknown]));
    }
}

//! Anthropic's Claude Code.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::agent::{self, Agent, Launch, Patterns, own_folder, read_if_there, variable};
use crate::{Error, Result, engine::Tools, fs::private_file};

static TOOLS: LazyLock<Tools> =
    LazyLock::new(|| toml::from_str(include_str!("tools.toml")).expect("the tests parse it"));

pub static AGENT: Agent = Agent {
    title: "Claude Code",
    program: "claude",
    user_agent: "claude-c",
    profile: agent::profile(|| &TOOLS),
    prompts: LazyLock::new(|| {
        Patterns {
        context: r"\A(Base directory for this skill:|Stop hook feedback:|Tool loaded\.)",
        relayed: r"\A(This session is being continued from a previous conversation|<task-notification>|<teammate-message)",
        interjection: r"message while you were working:\s*(.+)",
        folder: r"(?m)(?:Primary w|^W)orking directory: (.+)$",
        ..Patterns::default()
    }.into()
    }),
    public_values: &["noreply@anthropic.com"],
    redirect,
};

const BASE_URL: &str = "ANTHROPIC_BASE_URL";
/// Each sends its requests elsewhere, in a protocol of its own.
const CLOUDS: [&str; 3] = ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];
const MANAGED: [&str; 2] =
    ["/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json"];

/// The `env` of its settings beats the environment, and `--settings` beats all but an administrator's.
fn redirect(launch: &mut Launch) -> Result<()> {
    let read = |path: &std::path::Path| {
        Ok(read_if_there(path)?.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or(Value::Null))
    };
    let mut given = take_settings(&mut launch.args)?;
    let files = [
        ".claude/settings.local.json".into(),
        ".claude/settings.json".into(),
        own_folder("CLAUDE_CONFIG_DIR", ".claude").join("settings.json"),
    ];
    let files = launch.home.map_or(files.to_vec(), |home| vec![home.join("settings.json")]);
    let layers = files.iter().map(|file| read(file)).collect::<Result<Vec<_>>>()?;
    let setting = |name: &str| {
        let set =
            [&given].into_iter().chain(&layers).find_map(|settings| settings["env"][name].as_str().map(String::from));
        set.or_else(|| variable(name).filter(|_| launch.home.is_none()))
            .filter(|value| !["", "0", "false"].contains(&value.as_str()))
    };
    if let Some(name) = CLOUDS.iter().find(|name| setting(name).is_some()) {
        return Err(Error::Argument(format!(
            "{name} makes Claude Code use a protocol that the proxy cannot read. Unset it."
        )));
    }
    for file in MANAGED {
        if !read(file.as_ref())?["env"][BASE_URL].is_null() {
            return Err(Error::Argument(format!(
                "{file} sets {BASE_URL}, so Claude Code would pass the proxy by. Ask its administrator."
            )));
        }
    }
    let url = launch.in_front_of("anthropic", setting(BASE_URL).as_deref(), "")?;
    given["env"][BASE_URL] = url.as_str().into();
    let file = launch.scratch.join("settings.json");
    private_file::replace(&file, given.to_string().as_bytes())?;
    launch.args.splice(..0, ["--settings".into(), file.to_string_lossy().into()]);
    launch.set(BASE_URL, url);
    Ok(())
}

/// Takes the user's own `--settings` out of the arguments, since only one counts.
fn take_settings(args: &mut Vec<String>) -> Result<Value> {
    let Some(at) = args.iter().position(|arg| arg == "--settings" || arg.starts_with("--settings=")) else {
        return Ok(json!({}));
    };
    let option = args.remove(at);
    let given = option
        .split_once('=')
        .map(|(_, value)| value.to_owned())
        .or_else(|| (at < args.len()).then(|| args.remove(at)));
    let given = given.unwrap_or_default();
    let settings = serde_json::from_str(&given).or_else(|_| crate::config::read_json(given.as_ref()))?;
    let is_valid =
        |settings: &Value| settings.is_object() && (settings["env"].is_null() || settings["env"].is_object());
    Some(settings).filter(is_valid).ok_or_else(|| Error::Argument("`--settings` must be a JSON object.".into()))
}

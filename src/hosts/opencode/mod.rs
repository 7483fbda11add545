//! The agent opencode.

use std::{
    process::{Command, Stdio},
    sync::LazyLock,
};

use serde_json::{Value, json};

use super::agent::{self, Agent, Launch, Patterns, own_folder, read_if_there, variable};
use crate::{Error, Result, engine::Tools};

static TOOLS: LazyLock<Tools> =
    LazyLock::new(|| toml::from_str(include_str!("tools.toml")).expect("the tests parse it"));

pub static AGENT: Agent = Agent {
    title: "opencode",
    program: "opencode",
    user_agent: "opencode",
    profile: agent::profile(|| &TOOLS),
    prompts: LazyLock::new(|| {
        Patterns {
        context: r"\A(The following tool was executed by the user|What did we do so far\?|Continue if you have next steps)",
        attachment: r"\ACalled the \w+ tool with the following input",
        folder: r"(?m)^\s*Working directory: (.+)$",
        ..Patterns::default()
    }.into()
    }),
    public_values: &["noreply@opencode.ai"],
    redirect,
};

const CONTENT: &str = "OPENCODE_CONFIG_CONTENT";
/// The providers that it has built in and that speak one of the proxy's protocols, less those of our own settings.
const BUILT_IN: [(&str, &str); 7] = [
    ("opencode", "https://opencode.ai/zen/v1"),
    ("openrouter", "https://openrouter.ai/api/v1"),
    ("groq", "https://api.groq.com/openai/v1"),
    ("deepseek", "https://api.deepseek.com"),
    ("mistral", "https://api.mistral.ai/v1"),
    ("xai", "https://api.x.ai/v1"),
    ("cerebras", "https://api.cerebras.ai/v1"),
];
/// Ours, each with the version in its paths.
const OFFICIAL: [(&str, &str); 3] = [("anthropic", "/v1"), ("openai", "/v1"), ("google", "/v1beta")];

/// The providers that cannot be given the proxy are switched off for this run.
fn redirect(launch: &mut Launch) -> Result<()> {
    let config = resolved_config(launch)?;
    let signed_in = read_if_there(&own_folder("XDG_DATA_HOME", ".local/share").join("opencode/auth.json"))?;
    let signed_in: Value = signed_in.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let mut own = variable(CONTENT)
        .map_or(Ok(json!({})), |text| serde_json::from_str::<Value>(&text))
        .ok()
        .filter(Value::is_object)
        .ok_or_else(|| Error::Argument(format!("{CONTENT} must be a JSON object without comments.")))?;

    let configured = config["provider"].as_object().into_iter().flat_map(|all| all.keys().map(String::as_str));
    let names: std::collections::BTreeSet<_> =
        configured.chain(BUILT_IN.iter().chain(&OFFICIAL).map(|(name, _)| *name)).collect();
    let mut enabled = Vec::new();
    for name in names {
        let (provider, look_up) = (&config["provider"][name], |list: &[(&str, &'static str)]| {
            list.iter().find(|it| it.0 == name).map(|it| it.1)
        });
        let base_url = provider["options"]["baseURL"].as_str().or(provider["api"].as_str()).or(look_up(&BUILT_IN));
        let is_wanted = config["enabled_providers"].as_array().is_none_or(|wanted| wanted.contains(&name.into()));
        // Its sign-ins for subscribers choose their address themselves.
        if is_wanted && signed_in[name]["type"] != "oauth" && (base_url.is_some() || look_up(&OFFICIAL).is_some()) {
            own["provider"][name]["options"]["baseURL"] =
                launch.in_front_of(name, base_url, look_up(&OFFICIAL).unwrap_or_default())?.into();
            enabled.push(name);
        }
    }
    let chosen = config["model"].as_str().and_then(|model| model.split('/').next());
    if let Some(name) = chosen.filter(|name| !enabled.contains(name)) {
        return Err(Error::Argument(format!(
            "opencode's provider `{name}` cannot be put behind the proxy. Give it an API key and `options.baseURL`, or choose another."
        )));
    }
    own["enabled_providers"] = enabled.into();
    launch.set(CONTENT, own.to_string());
    Ok(())
}

/// Its settings have many sources, so it is asked for them.
fn resolved_config(launch: &Launch) -> Result<Value> {
    // It may exit before a pipe has taken all of a long answer.
    let file = launch.scratch.join("config.json");
    let output = std::fs::File::create(&file).map_err(Error::file(&file))?;
    let mut command = Command::new(launch.program);
    command
        .args(["debug", "config"])
        .stdin(Stdio::null())
        .stdout(output)
        .stderr(std::io::stderr())
        .status()
        .map_err(Error::file(launch.program))?;
    let config = crate::config::read_json(&file);
    std::fs::remove_file(&file).map_err(Error::file(&file))?;
    config
        .map_err(|_| Error::Argument("`opencode debug config` does not print its settings. Run it to see why.".into()))
}

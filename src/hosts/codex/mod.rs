//! `OpenAI`'s Codex.

pub(super) mod script;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use toml::{Table, Value};

use super::agent::{self, Agent, Launch, Patterns, own_folder, read_if_there, variable};
use crate::{
    Error, Result,
    engine::{Profile, Tools},
};

static TOOLS: LazyLock<Tools> =
    LazyLock::new(|| toml::from_str(include_str!("tools.toml")).expect("the tests parse it"));

pub static AGENT: Agent = Agent {
    title: "Codex",
    program: "codex",
    user_agent: "codex",
    profile: Profile { script_of: script::of, ..agent::profile(|| &TOOLS) },
    prompts: LazyLock::new(|| {
        Patterns {
            context: r"\A(# AGENTS\.md instructions|<skill>)",
            relayed: r"\A(Another language model started to solve this problem|<subagent_notification>)",
            folder: r"<cwd>([^<]+)</cwd>",
            ..Patterns::default()
        }
        .into()
    }),
    public_values: &["noreply@openai.com"],
    redirect,
};

/// The providers that it has built in and that no setting points elsewhere, but for the local ones.
const UNREADABLE: [&str; 1] = ["amazon-bedrock"];

/// Every provider of its settings gets the proxy, so it does not matter which one a profile picks.
fn redirect(launch: &mut Launch) -> Result<()> {
    let (given, end) = values_of(&launch.args, ["-c", "--config"]);
    let home = launch.home.map_or_else(|| own_folder("CODEX_HOME", ".codex"), Into::into);
    let profiles =
        values_of(&launch.args, ["-p", "--profile"]).0.into_iter().map(|name| home.join(format!("{name}.config.toml")));
    let mut layers = Vec::new();
    for file in ["/etc/codex/config.toml".into(), home.join("config.toml")].into_iter().chain(profiles) {
        let invalid = |error: toml::de::Error| {
            Error::file(&file)(std::io::Error::other(format!("it is not valid TOML: {}", error.message())))
        };
        layers.push(read_if_there(&file)?.unwrap_or_default().parse::<Table>().map_err(invalid)?);
    }
    // A value that is no TOML is a string.
    let as_string = |setting: &str| {
        setting.split_once('=').and_then(|(key, value)| format!("{key} = {}", Value::from(value.trim())).parse().ok())
    };
    layers.extend(given.iter().filter_map(|setting| setting.parse::<Table>().ok().or_else(|| as_string(setting))));

    let setting = |name: &str| layers.iter().rev().find_map(|layer| layer.get(name)?.as_str().map(String::from));
    if let Some(provider) = setting("model_provider").filter(|provider| UNREADABLE.contains(&provider.as_str())) {
        return Err(Error::Argument(format!(
            "Codex's provider `{provider}` cannot be put behind the proxy. Choose another."
        )));
    }
    let mut providers = std::collections::BTreeMap::new();
    for (name, provider) in layers.iter().filter_map(|layer| layer.get("model_providers")?.as_table()).flatten() {
        let base_url: &mut Option<&str> = providers.entry(name).or_default();
        *base_url = provider.get("base_url").and_then(Value::as_str).or(*base_url);
    }
    let own = setting("openai_base_url").or_else(|| variable("OPENAI_BASE_URL"));
    let mut settings =
        vec![format!("openai_base_url={}", Value::from(launch.in_front_of("openai", own.as_deref(), "/v1")?))];
    for (name, base_url) in providers {
        if name.contains('.') {
            return Err(Error::Argument(format!(
                "Codex cannot be told another address for `{name}`. Rename that provider without the dot."
            )));
        }
        settings.push(format!(
            "model_providers.{name}.base_url={}",
            Value::from(launch.in_front_of(name, base_url, "/v1")?)
        ));
        settings.push(format!("model_providers.{name}.supports_websockets=false"));
    }
    // After the user's own, which would win otherwise.
    launch.args.splice(end..end, settings.into_iter().flat_map(|setting| ["-c".into(), setting]));
    Ok(())
}

/// The values of an option, and where the last of them ends.
fn values_of(args: &[String], [short, long]: [&str; 2]) -> (Vec<String>, usize) {
    let (mut values, mut end) = (Vec::new(), 0);
    for (at, arg) in args.iter().enumerate().take_while(|(_, arg)| *arg != "--") {
        let attached = arg
            .strip_prefix(long)
            .and_then(|rest| rest.strip_prefix('='))
            .or(arg.strip_prefix(short).filter(|rest| !rest.is_empty()));
        let value =
            if at > 0 && [short, long].contains(&args[at - 1].as_str()) { Some(arg.as_str()) } else { attached };
        if let Some(value) = value {
            values.push(value.trim_start_matches('=').into());
            end = at + 1;
        }
    }
    (values, end)
}

//! Finds the models that run in another program, whose requests do not pass us.

use serde_json::Value;

use super::model::Model;
use super::places::RUNTIME_PROVIDERS;
use super::scope::Scope;
pub use crate::hosts::openclaw::runtimes::ACP;

const KEY_VARIABLE: &str = "OPENAI_API_KEY";

/// The runtime that the model runs on in this scope, unless it is the host's own.
pub fn foreign_runtime(scope: &Scope, model: &Model) -> Option<String> {
    if RUNTIME_PROVIDERS.contains(&model.provider.as_str()) {
        return Some(model.provider.clone());
    }
    let has_codex = scope.config["plugins"]["entries"]["codex"]["enabled"] == true;
    match chosen(scope, model).as_deref() {
        Some("openclaw" | "pi") => None,
        None | Some("auto" | "default") => (has_codex && may_run_on_codex(scope, model)).then(|| "codex".to_owned()),
        Some(other) => Some(other.to_owned()),
    }
}

/// The model, if the host is sure to run it itself for this agent.
pub fn in_own_runtime(config: &Value, agent: Option<&str>, model: &str) -> Option<Model> {
    let is_this = |scope: &Scope| scope.path.last_key().or_else(|| scope.get("id")?.as_str()) == agent;
    let scope = Scope::agents(config).into_iter().find(is_this).unwrap_or_else(|| Scope::defaults(config));
    let model = Model::parse(model).filter(|model| !model.is_wrapped() && foreign_runtime(&scope, model).is_none())?;
    (chosen(&scope, &model).as_deref() == Some("openclaw") || !may_run_on_codex(&scope, &model)).then_some(model)
}

/// Where the user has chosen no runtime, the host picks Codex for any official route, if that is installed.
fn may_run_on_codex(scope: &Scope, model: &Model) -> bool {
    let url = scope.config["models"]["providers"]["openai"]["baseUrl"].as_str();
    model.provider == "openai" && url.is_none_or(|url| url.contains("openai.com") || url.contains("chatgpt.com"))
}

/// Whether the host's own runtime can sign in. A login of the Codex program is of no use to it.
pub fn has_openai_credential(config: &Value) -> bool {
    let mut profiles = config["auth"]["profiles"].as_object().into_iter().flat_map(|profiles| profiles.values());
    let env = &config["env"];
    let keys = [&config["models"]["providers"]["openai"]["apiKey"], &env[KEY_VARIABLE], &env["vars"][KEY_VARIABLE]];
    profiles.any(|profile| profile["provider"] == "openai")
        || keys.iter().any(|key| !key.is_null())
        || std::env::var_os(KEY_VARIABLE).is_some()
}

pub fn is_acp_agent(scope: &Scope) -> bool {
    scope.get("runtime.type").is_some_and(|kind| kind == ACP)
}

/// `agentRuntime.id`, in the host's order of precedence.
fn chosen(scope: &Scope, model: &Model) -> Option<String> {
    let id = |settings: &Value| {
        Some(settings["agentRuntime"]["id"].as_str()?.trim().to_lowercase()).filter(|id| !id.is_empty())
    };
    let listed = |name: &str| {
        scope.inherited(|scope| {
            let entries = scope.listed();
            let entry = entries.iter().find(|entry| entry.model.provider == model.provider && entry.model.id == name);
            id(entry?.settings)
        })
    };
    let provider = &scope.config["models"]["providers"][&model.provider];
    listed(&model.id)
        .or_else(|| id(provider["models"].as_array()?.iter().find(|row| row["id"] == model.id)?))
        .or_else(|| listed("*"))
        .or_else(|| id(provider))
}

//! Names what stays unprotected, whatever setup changes.

use serde::Serialize;
use serde_json::Value;

use super::embedder;
use super::model::WRAPPER;
use super::owner;
use super::path::Path;
use super::places::{ALLOW, ON_DEVICE, SERVICES};
use super::reference::{Mention, mentions, search};
use super::runtime::{ACP, is_acp_agent};
use super::scope::Scope;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Gap {
    pub kind: GapKind,
    pub path: String,
    pub problem: String,
    pub fix: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum GapKind {
    /// The plugin does not run.
    Plugin,
    /// A reference does not work.
    Model,
    Runtime,
    Embedder,
    Service,
    /// Nobody is the owner on a channel.
    Owner,
}

impl Gap {
    pub(super) fn new(kind: GapKind, path: &Path, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { kind, path: path.to_string(), problem: problem.into(), fix: fix.into() }
    }
}

pub fn unprotected(config: &Value) -> Vec<Gap> {
    let checks = [switched_off, models, acp, host_choices, embedders, services, owner::missing];
    checks.iter().flat_map(|check| check(config)).collect()
}

fn switched_off(config: &Value) -> Vec<Gap> {
    let problem = "OpenClaw will not load FogClaw, so nothing is protected.";
    let plugins = Path::new("plugins");
    let off = plugins.find(config, "enabled").into_iter().filter(|(_, enabled)| **enabled == false);
    let denied = plugins.find(config, "deny.*").into_iter().filter(|(_, id)| *id == WRAPPER);
    off.chain(denied).map(|(path, _)| Gap::new(GapKind::Plugin, &path, problem, "Remove this setting.")).collect()
}

fn models(config: &Value) -> Vec<Gap> {
    let mut found = mentions(config);
    for scope in Scope::all(config) {
        for entry in search(&scope, &scope.path, &[ALLOW]) {
            if entry.model.is_none() || !found.iter().any(|other| other.runtime.is_some() && other.model == entry.model)
            {
                found.push(entry);
            }
        }
    }
    found.iter().filter_map(obstacle).collect()
}

fn obstacle(mention: &Mention) -> Option<Gap> {
    let Mention { path, text, .. } = mention;
    if mention.is_misdirected() {
        let problem = format!("OpenClaw looks for the profile of {text} under {WRAPPER}, so every turn fails.");
        return Some(Gap::new(GapKind::Model, path, problem, "Run `openclaw fogclaw setup`."));
    }
    let runtime = mention.runtime.as_deref().filter(|runtime| *runtime != ACP)?;
    Some(Gap::new(
        GapKind::Runtime,
        path,
        format!("{text} runs on the {runtime} runtime, which sends the conversation to its provider as it is."),
        "Sign in to the provider with `openclaw models auth`, and set the model's agentRuntime.id to \"openclaw\".",
    ))
}

fn acp(config: &Value) -> Vec<Gap> {
    let agents = Scope::agents(config).into_iter().filter(is_acp_agent).map(|agent| agent.path.key("runtime"));
    let bindings = Path::new("bindings").find(config, "*.type").into_iter().filter(|(_, kind)| *kind == ACP);
    let enabled = Path::new(ACP).find(config, "enabled").into_iter().filter(|(_, enabled)| **enabled == true);
    let problem = "ACP sessions run in another program, which sends the conversation to its provider as it is.";
    let paths = agents.chain(bindings.chain(enabled).map(|(path, _)| path));
    paths
        .map(|path| {
            Gap::new(
                GapKind::Runtime,
                &path,
                problem,
                "Keep personal data out of ACP sessions, or remove this setting.",
            )
        })
        .collect()
}

/// Where nothing is configured, the host picks among the real providers that it has keys for.
fn host_choices(config: &Value) -> Vec<Gap> {
    let defaults = Scope::defaults(config);
    let mut gaps = Vec::new();
    let selector = if defaults.primary("imageModel").is_some() { "imageModel" } else { "model" };
    let model = defaults.primary(selector).and_then(|text| defaults.resolve(text));
    if model.is_some_and(|model| model.provider.starts_with("minimax")) {
        gaps.push(Gap::new(
            GapKind::Service,
            &defaults.path.key("imageModel"),
            "The image tool sends its question to MiniMax's vision service as it is.",
            "Set it to another provider's model.",
        ));
    }
    let media = &config["tools"]["media"];
    if media["models"].is_null() && ["audio", "video"].iter().any(|kind| media[kind]["enabled"] != false) {
        gaps.push(Gap::new(
            GapKind::Service,
            &Path::new("tools.media"),
            "Incoming voice notes and videos may go as they are to any provider that OpenClaw has a key for.",
            "Name a local program in tools.media.models, or set audio.enabled and video.enabled to false.",
        ));
    }
    gaps
}

fn embedders(config: &Value) -> Vec<Gap> {
    let gap = |(path, id): (Path, String)| {
        let problem = format!("Memory search sends memory files and queries as they are to {id}, for embeddings.");
        Gap::new(GapKind::Embedder, &path, problem, "Set it to \"local\", or to \"none\" for keyword search only.")
    };
    embedder::remote(config, &embedder::router_in(config)).into_iter().map(gap).collect()
}

fn services(config: &Value) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for (pattern, what) in SERVICES {
        for (path, value) in Path::default().find(config, pattern) {
            let harmless = value.as_str().is_some_and(|id| id.is_empty() || ON_DEVICE.contains(&id));
            let disabled = path.ancestors().any(|owner| owner.key("enabled").get(config).is_some_and(|on| on == false));
            if !harmless && !disabled {
                let problem = format!("{what} go to this service as they are.");
                gaps.push(Gap::new(
                    GapKind::Service,
                    &path,
                    problem,
                    "Use a service on your own machine, or switch the feature off.",
                ));
            }
        }
    }
    gaps
}

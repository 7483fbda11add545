//! Names what stays unprotected, whatever setup changes.

use std::collections::BTreeSet;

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
use crate::hosts::openclaw::runtimes::Runtime;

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
    named_models(config).iter().filter_map(|mention| obstacle(mention, config)).collect()
}

/// The cloud embedders that get texts with their values hidden.
pub fn covered_embedders(config: &Value) -> BTreeSet<String> {
    let router = embedder::router_in(config);
    embedder::remote(config, &router).into_iter().filter(|_| !router.enabled).map(|(_, id)| id).collect()
}

/// The runtimes that some model names, and that run behind the proxy.
pub fn covered_runtimes(config: &Value) -> BTreeSet<String> {
    let named = named_models(config).into_iter().filter_map(|mention| mention.runtime);
    named.filter(|runtime| Runtime::covered(runtime, config).is_ok()).collect()
}

fn named_models(config: &Value) -> Vec<Mention<'_>> {
    let mut found = mentions(config);
    for scope in Scope::all(config) {
        for entry in search(&scope, &scope.path, &[ALLOW]) {
            if entry.model.is_none() || !found.iter().any(|other| other.runtime.is_some() && other.model == entry.model)
            {
                found.push(entry);
            }
        }
    }
    found
}

fn obstacle(mention: &Mention, config: &Value) -> Option<Gap> {
    let Mention { path, text, .. } = mention;
    if mention.is_misdirected() {
        let problem = format!("OpenClaw looks for the profile of {text} under {WRAPPER}, so every turn fails.");
        return Some(Gap::new(GapKind::Model, path, problem, "Run `openclaw fogclaw setup`."));
    }
    let runtime = mention.runtime.as_deref().filter(|runtime| *runtime != ACP)?;
    refused(runtime, path, config)
}

fn refused(runtime: &str, path: &Path, config: &Value) -> Option<Gap> {
    let obstacle = Runtime::covered(runtime, config).err()?;
    Some(Gap::new(GapKind::Runtime, path, obstacle.problem(), obstacle.fix))
}

fn acp(config: &Value) -> Vec<Gap> {
    let agents = Scope::agents(config).into_iter().filter(is_acp_agent).map(|agent| agent.path.key("runtime"));
    let bindings = Path::new("bindings").find(config, "*.type").into_iter().filter(|(_, kind)| *kind == ACP);
    let enabled = Path::new(ACP).find(config, "enabled").into_iter().filter(|(_, enabled)| **enabled == true);
    let paths = agents.chain(bindings.chain(enabled).map(|(path, _)| path));
    paths.filter_map(|path| refused(ACP, &path, config)).collect()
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
            "Outside a local session, incoming voice notes and videos may go as they are to any provider that OpenClaw has a key for.",
            "Name a local program in tools.media.models, or set audio.enabled and video.enabled to false.",
        ));
    }
    gaps
}

fn embedders(config: &Value) -> Vec<Gap> {
    let gap = |(path, id): (Path, String)| {
        let problem = format!("The router is on, so FogClaw refuses to send memory files and queries to {id}.");
        Gap::new(GapKind::Embedder, &path, problem, "Set it to \"local\", or to \"none\" for keyword search only.")
    };
    let router = embedder::router_in(config);
    embedder::remote(config, &router).into_iter().filter(|_| router.enabled).map(gap).collect()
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

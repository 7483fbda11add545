//! The checks of `OpenClaw`, its configuration and its models.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::hosts::finding::{Checks, Status};
use crate::{
    config::{Config, Sensitivity},
    engine::stateless::hide_all,
    hosts::openclaw::setup::{self, GapKind},
};

const TESTED_HOST: &str = "2026.9.6";
const SETUP: &str = "Run `openclaw fogclaw setup`.";

pub(super) fn version(checks: &mut Checks, version: &str) {
    let numbers =
        |text: &str| text.split(['.', '-']).take(3).map(|part| part.parse().ok()).collect::<Vec<Option<u32>>>();
    if numbers(version) < numbers(TESTED_HOST) {
        let message = format!("OpenClaw {version} is too old for the plugin.");
        checks.add("host", Status::Failure, message, format!("Update it to {TESTED_HOST}."));
    } else if version != TESTED_HOST {
        let message = format!("OpenClaw {version} is untested, and FogClaw relies on parts of it that may change.");
        checks.add("host", Status::Warning, message, format!("Update FogClaw, or use OpenClaw {TESTED_HOST}."));
    }
    checks.pass("host", format!("OpenClaw {version}."));
}

/// The settings, if the plugin runs with them.
pub(super) fn plugin(checks: &mut Checks, host: &Value) -> Option<Config> {
    let config = super::settings(host).inspect_err(|error| {
        let fix = "Correct it under plugins.entries.fogclaw.config. Until then, no model request or message is sent.";
        checks.add("settings", Status::Failure, error.to_string(), fix);
    });
    if config.as_ref().is_ok_and(|config| !config.enabled) || host["plugins"]["entries"]["fogclaw"]["enabled"] == false
    {
        let fix = "Set `enabled` to true, in plugins.entries.fogclaw and in its `config`.";
        checks.add("settings", Status::Failure, "FogClaw is switched off, so nothing is protected.", fix);
        return None;
    }
    config.ok()
}

pub(super) fn hooks(checks: &mut Checks, host: &Value) {
    let hooks = &host["plugins"]["entries"]["fogclaw"]["hooks"];
    if hooks["allowConversationAccess"] != true {
        let message = "plugins.entries.fogclaw.hooks.allowConversationAccess is not true, so no prompt is blocked, and \
                       the guardian does not hear you.";
        checks.add("hooks", Status::Failure, message, SETUP);
    }
    if hooks["allowPromptInjection"] == false {
        let message = "plugins.entries.fogclaw.hooks.allowPromptInjection is false, so `warn` gives no notice.";
        checks.add("hooks", Status::Warning, message, "Remove this setting.");
    }
    checks.pass("hooks", "They may read conversations.");
}

pub(super) fn configuration(checks: &mut Checks, host: &Value) {
    for gap in setup::unprotected(host) {
        let (check, fails) = match gap.kind {
            GapKind::Plugin => ("settings", true),
            GapKind::Model => ("models", true),
            GapKind::Runtime => ("runtimes", true),
            GapKind::Embedder => ("embedder", true),
            GapKind::Service => ("services", false),
            GapKind::Owner => ("owner", true),
        };
        checks.add(check, Status::failure_if(fails), format!("{}: {}", gap.path, gap.problem), gap.fix);
    }
    checks.pass("settings", "They are valid.");
    checks.pass("models", "Each is protected as it is called, also one that is added later.");
    for (check, heading, covered) in [
        ("runtimes", "Behind the proxy", setup::covered_runtimes(host)),
        ("embedder", "Embeddings, with values hidden", setup::covered_embedders(host)),
    ] {
        if !covered.is_empty() {
            checks.pass(check, format!("{heading}: {}.", Vec::from_iter(covered).join(", ")));
        }
    }
    checks.pass("runtimes", "Every model runs in OpenClaw itself.");
    checks.pass("embedder", "Memory search sends nothing to the cloud.");
    checks.pass("owner", "Each channel has one.");
}

pub(super) fn reviewer(config: &Config) -> Option<&str> {
    config.guardian.reviewer().filter(|_| config.guardian.enabled)
}

pub(super) fn local_models(config: &Config) -> BTreeSet<&str> {
    let levels = Sensitivity::ALL.into_iter().filter(|level| config.router.enabled && *level > Sensitivity::Public);
    levels.filter_map(|level| config.router.model_for(level)).collect()
}

pub(super) fn answers(checks: &mut Checks, config: &Config, probes: &[super::Probe]) {
    let mut ask = |check, model: &str, effect: &str, flag: &str| {
        let probe = probes.iter().find(|probe| probe.model == model);
        if let Some(fault) = probe.map_or(Some("it was not asked".into()), |probe| probe.fault.clone()) {
            // A provider may quote the key that it refuses.
            let fault = hide_all(&fault.into()).unwrap_or_default();
            let message = format!("{model} does not answer, so {effect}: {}", fault.as_str().unwrap_or_default());
            let fix = format!("Start its server and check its key, or run `openclaw fogclaw setup {flag} <model>`.");
            checks.add(check, Status::Failure, message, fix);
        }
    };
    if let Some(model) = reviewer(config) {
        ask("reviewer", model, "every destructive call is blocked", "--reviewer");
    }
    let local = Vec::from_iter(local_models(config));
    for model in &local {
        ask("local", model, "every sensitive turn fails", "--local");
    }
    let guardian = match reviewer(config) {
        Some(model) => format!("{model} answers."),
        None if config.guardian.enabled && config.guardian.uses_session_model() => {
            "Each session's own model reviews its calls.".into()
        }
        None if config.guardian.enabled => "You are asked about each destructive call.".into(),
        None => "The guardian is off. `openclaw fogclaw setup --reviewer session` turns it on.".into(),
    };
    checks.pass("reviewer", guardian);
    let off = "The router is off. `openclaw fogclaw setup --local <model>` turns it on.";
    checks.pass("local", if local.is_empty() { off.into() } else { format!("{} answers.", local.join(" and ")) });
}

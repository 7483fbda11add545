use serde_json::{Value, json};

use super::planned;
use crate::hosts::openclaw::setup::{covered_embedders, unprotected};

/// A configuration without gaps, with dotted settings on top.
fn closed_with(settings: &Value) -> Value {
    let mut config = json!({
        "agents": { "defaults": { "model": "a/b", "imageModel": "a/b" } },
        "memory": { "search": { "provider": "local" } },
        "tools": { "media": { "audio": { "enabled": false }, "video": { "enabled": false } } },
    });
    for (path, value) in settings.as_object().unwrap() {
        *path.split('.').fold(&mut config, |object, key| &mut object[key]) = value.clone();
    }
    config
}

fn gaps(settings: &Value) -> Vec<String> {
    planned(&closed_with(settings)).gaps.into_iter().map(|gap| gap.path).collect()
}

#[test]
fn an_empty_configuration_has_the_gaps_of_the_hosts_defaults() {
    let paths: Vec<_> = unprotected(&json!({})).into_iter().map(|gap| gap.path).collect();
    assert_eq!(paths, ["tools.media"]);
}

#[test]
fn each_way_out_is_named_once() {
    for (settings, path) in [
        (
            json!({ "models.providers.a.agentRuntime.id": "copilot", "agents.defaults.imageModel": "c/d" }),
            "agents.defaults.model",
        ),
        (
            json!({ "agents.defaults.modelPolicy.allow": ["google-gemini-cli/*"] }),
            "agents.defaults.modelPolicy.allow[0]",
        ),
        (json!({ "agents.entries.x": { "model": "a/b", "runtime": { "type": "acp" } } }), "agents.entries.x.runtime"),
        (json!({ "bindings": [{ "type": "route" }, { "type": "acp" }] }), "bindings[1].type"),
        (json!({ "agents.defaults.imageModel": "minimax/vl" }), "agents.defaults.imageModel"),
        (
            json!({ "agents.defaults.model": "codex/gpt", "plugins.entries.codex.config.appServer.args": ["app-server"] }),
            "agents.defaults.model",
        ),
        (
            json!({ "agents.defaults.model": "codex/gpt", "plugins.entries.codex.config.appServer.transport": "unix" }),
            "agents.defaults.model",
        ),
        (
            json!({ "agents.defaults.model": "claude-cli/opus", "plugins.entries.fogclaw.hooks.allowPromptInjection": false }),
            "agents.defaults.model",
        ),
        (json!({ "agents.defaults.mediaModels.video": "fal/v" }), "agents.defaults.mediaModels.video"),
        (json!({ "tts.provider": "elevenlabs" }), "tts.provider"),
        (
            json!({ "tools.media.models": [{ "type": "cli" }, { "provider": "groq" }] }),
            "tools.media.models[1].provider",
        ),
        (json!({ "plugins.deny": ["fogclaw"] }), "plugins.deny[0]"),
    ] {
        assert_eq!(gaps(&settings), [path], "{settings}");
    }
}

#[test]
fn what_does_not_apply_is_not_named() {
    for settings in [
        json!({}),
        json!({ "agents.defaults.model": "claude-cli/opus" }),
        json!({ "hooks.gmail.model": "fogclaw/${MODEL}" }),
        json!({ "memory.search": { "enabled": false } }),
        json!({ "memory.search.provider": "ollama" }),
        json!({ "tts": { "enabled": false, "provider": "elevenlabs" } }),
        json!({ "agents.defaults.decisionModel": "" }),
    ] {
        assert_eq!(gaps(&settings), [""; 0], "{settings}");
    }
}

#[test]
fn an_embedder_that_is_not_on_this_machine_gets_placeholders() {
    let remote = json!({ "provider": "ollama", "remote": { "baseUrl": "https://example.org" } });
    for (settings, hidden) in [
        (json!({ "memory.search.provider": "ollama" }), &[][..]),
        (json!({ "memory.search": remote }), &["ollama"]),
        (json!({ "memory.search.fallback": "gemini" }), &["gemini"]),
        (json!({ "agents.entries.x.memory.search.provider": "voyage" }), &["voyage"]),
    ] {
        assert_eq!(Vec::from_iter(covered_embedders(&closed_with(&settings))), hidden, "{settings}");
    }
}

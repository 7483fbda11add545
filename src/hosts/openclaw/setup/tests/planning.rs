use serde_json::json;

use super::{everywhere, planned, planned_with, with_defaults};
use crate::hosts::openclaw::setup::{Journal, Options, plan, references};

#[test]
fn no_model_reference_is_changed() {
    let mut config = planned(&everywhere()).config;
    config["plugins"]["entries"].as_object_mut().unwrap().remove("fogclaw");
    assert_eq!(config, everywhere());
}

#[test]
fn names_resolve_as_in_the_host() {
    for (written, model) in [
        ("FAST", "groq/llama"),
        ("fast@work", "groq/llama"),
        ("groq/fast", "groq/llama"),
        ("llama", "groq/llama"),
        ("opus", "anthropic/claude-opus-5"),
        ("unlisted", "mistral/unlisted"),
        ("OpenRouter/qwen/qwen3:free", "openrouter/qwen/qwen3:free"),
        ("vertex/claude@20251001@me@example.org", "vertex/claude@20251001"),
        ("lmstudio/gemma@q4_k_m@work", "lmstudio/gemma@q4_k_m"),
    ] {
        let models = json!({ "groq/llama": { "alias": "fast" }, "anthropic/claude-opus-5": {} });
        let config = with_defaults(json!({ "model": "mistral/large", "utilityModel": written, "models": models }));
        assert_eq!(references(&config)[1].model.as_deref(), Some(model));
    }
}

#[test]
fn a_reference_with_a_profile_loses_the_prefix() {
    let config = with_defaults(json!({ "model": { "primary": "fogclaw/a/b@a:work", "fallbacks": ["fogclaw/c/d"] } }));
    let planned = plan(&config, &Options::default(), &Journal::default()).config;
    assert_eq!(
        planned["agents"]["defaults"]["model"],
        json!({ "primary": "a/b@a:work", "fallbacks": ["fogclaw/c/d"] })
    );
}

#[test]
fn a_subscription_is_kept_from_codex_unless_the_user_chose_that() {
    let mut config = with_defaults(json!({ "model": "openai/gpt" }));
    config["plugins"]["entries"]["codex"]["enabled"] = json!(true);
    config["auth"]["profiles"]["plan"] = json!({ "provider": "openai", "mode": "oauth" });
    assert_eq!(references(&config)[0].runtime.as_deref(), Some("codex"));
    assert_eq!(references(&planned(&config).config)[0].runtime, None);
    config["agents"]["defaults"]["models"]["openai/gpt"]["agentRuntime"]["id"] = json!("codex");
    assert_eq!(references(&planned(&config).config)[0].runtime.as_deref(), Some("codex"));
}

#[test]
fn the_plugin_is_enabled_without_shutting_others_out() {
    let plugins = planned(&json!({ "plugins": { "allow": ["telegram"] } })).config["plugins"].take();
    let entry =
        json!({ "enabled": true, "hooks": { "allowConversationAccess": true }, "config": { "revealToOwner": true } });
    assert_eq!(plugins, json!({ "allow": ["telegram", "fogclaw"], "entries": { "fogclaw": entry } }));
    assert_eq!(planned(&json!({ "plugins": { "allow": [] } })).config["plugins"]["allow"], json!([]));
}

#[test]
fn flags_win_over_the_configuration_which_wins_over_the_import() {
    let own = json!({ "guardrail_mode": "block", "router": { "local": "a/old" } });
    let options = Options {
        imported: Some(json!({ "guardrail_mode": "warn", "revealToOwner": false, "router": { "enabled": true } })),
        settings: vec![(vec!["router".into(), "local".into()], json!("a/new"))],
        ..Options::default()
    };
    let plan = planned_with(&json!({ "plugins": { "entries": { "fogclaw": { "config": own } } } }), &options);
    let expected =
        json!({ "guardrail_mode": "block", "revealToOwner": false, "router": { "local": "a/new", "enabled": true } });
    assert_eq!(plan.config["plugins"]["entries"]["fogclaw"]["config"], expected);
}

#[test]
fn changes_never_show_imported_values() {
    let imported = json!({ "allowlist": { "values": ["ann@example.org"] }, "guardian": { "apiKey": "ann-key" } });
    let changes = planned_with(&json!({}), &Options { imported: Some(imported), ..Options::default() }).changes;
    assert!(!serde_json::to_string(&changes).unwrap().contains("ann"));
    let line = "+ plugins.entries.fogclaw.config.allowlist.values: (not shown)";
    assert!(changes.iter().any(|change| change.to_string() == line));
}

#[test]
fn values_of_the_wrong_type_are_left_alone() {
    for config in [json!(null), json!([]), json!({ "agents": 1, "plugins": "x", "tools": [], "memory": true })] {
        assert_eq!(planned(&config).changes, []);
    }
}

#[test]
fn the_guardian_is_offered_until_the_user_has_decided_and_is_never_turned_on_unasked() {
    use crate::{
        hosts::openclaw::setup::{SetupRequest, propose},
        text::Json,
    };
    let state = tempfile::tempdir().unwrap();
    for (guardian, is_offered, is_on) in [
        (json!({}), true, false),
        (json!({ "enabled": false }), false, false),
        (json!({ "enabled": true }), false, true),
    ] {
        let proposal = propose(&SetupRequest {
            config: Json(json!({ "plugins": { "entries": { "fogclaw": { "config": { "guardian": guardian } } } } })),
            state: state.path().to_string_lossy().into(),
            folders: Vec::new(),
            undo: false,
            reviewer: None,
            local: None,
            owners: None,
        })
        .unwrap();
        assert_eq!(proposal.offer.is_some(), is_offered);
        assert_eq!(proposal.summary.contains("setup --reviewer session"), !is_on);
        assert_eq!(proposal.settings.unwrap().0["guardian"], guardian);
    }
}

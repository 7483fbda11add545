use serde_json::{Value, json};

use super::planned;
use crate::hosts::openclaw::is_switched_on;
use crate::hosts::openclaw::setup::{Journal, Options, overlay, plan, undo, undo_in_place};

/// A configuration before and after the setup of format 1, which put `fogclaw/` before each model, and its journal.
fn prefixed() -> (Value, Value, Journal) {
    let mut sample: Value = serde_json::from_str(include_str!("format-1.json")).unwrap();
    (sample["original"].take(), sample["config"].take(), serde_json::from_value(sample["journal"].take()).unwrap())
}

#[test]
fn a_journal_of_format_1_is_undone_whole() {
    let (original, config, journal) = prefixed();
    assert_eq!(undo(&config, &journal).config.to_string(), original.to_string());
}

#[test]
fn setup_takes_the_prefix_back_and_keeps_the_plugin_on() {
    let (original, config, journal) = prefixed();
    let again = plan(&config, &Options::default(), &journal);
    assert_eq!(again.config["agents"], original["agents"]);
    assert_eq!(again.config["plugins"]["entries"]["llm-task"], original["plugins"]["entries"]["llm-task"]);
    assert_eq!(again.config["plugins"]["entries"]["fogclaw"], config["plugins"]["entries"]["fogclaw"]);
    assert_eq!(plan(&again.config, &Options::default(), &again.journal).changes, []);
    assert_eq!(undo(&again.config, &again.journal).config, original);
}

#[test]
fn a_reference_that_was_moved_is_followed_and_one_of_the_users_own_is_named() {
    let (_, mut config, journal) = prefixed();
    let model = &mut config["agents"]["defaults"]["model"];
    *model = json!({ "primary": model["fallbacks"][0], "fallbacks": ["fogclaw/c/d", model["primary"]] });
    let undone = undo(&config, &journal);
    let expected =
        json!({ "primary": "mini", "fallbacks": ["fogclaw/c/d", "anthropic/claude-opus-5@anthropic:setup-1"] });
    assert_eq!(undone.config["agents"]["defaults"]["model"], expected);
    assert_eq!(undone.gaps[0].path, "agents.defaults.model.fallbacks[0]");
}

#[test]
fn a_container_stays_if_the_user_put_something_in_it() {
    let mut plan = planned(&json!({}));
    plan.config["plugins"]["entries"]["fogclaw"]["config"]["model"] = json!("none");
    let expected = json!({ "plugins": { "entries": { "fogclaw": { "config": { "model": "none" } } } } });
    assert_eq!(undo(&plan.config, &plan.journal).config, expected);
}

#[test]
fn beside_an_include_only_the_difference_is_written_and_taken_away_again() {
    let written = json!({ "$include": "all.json", "gateway": { "port": 1 } });
    let before =
        json!({ "gateway": { "port": 1 }, "plugins": { "allow": ["telegram"], "entries": { "telegram": {} } } });
    let after = planned(&before).config;
    let changed = overlay(&written, &before, &after);
    let entries = json!({ "fogclaw": after["plugins"]["entries"]["fogclaw"] });
    assert_eq!(changed["plugins"], json!({ "allow": ["fogclaw"], "entries": entries }));
    assert_eq!(overlay(&changed, &after, &before), written);
}

#[test]
fn a_journal_from_a_newer_release_is_refused() {
    assert_eq!(serde_json::to_value(Journal::default()).unwrap(), json!({ "version": 1, "edits": [] }));
    let error = serde_json::from_value::<Journal>(json!({ "version": 2, "edits": [{ "edit": "new" }] })).unwrap_err();
    assert!(error.to_string().contains("update FogClaw"), "{error}");
}

#[test]
fn an_undo_leaves_another_runtime_working_and_setup_protects_it_again() {
    let installed = json!({
        "agents": { "defaults": { "model": "claude-cli/opus" } },
        "plugins": { "entries": { "fogclaw": { "enabled": true } } },
    });
    let set_up = planned(&installed);
    let undone = undo_in_place(&set_up.config, &set_up.journal);
    assert!(!is_switched_on(&undone.config));
    assert_eq!(undo_in_place(&undone.config, &undone.journal).config, undone.config);
    assert_eq!(undo(&undone.config, &undone.journal).config, installed);
    assert_eq!(plan(&undone.config, &Options::default(), &undone.journal).config, set_up.config);
}

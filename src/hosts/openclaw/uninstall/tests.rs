use std::{fs, path::Path};

use serde_json::{Value, json};

use super::{HostSession, Installation, Removal, Step, finish, plan};
use crate::text::Json;

fn planned(state: &Path, change: impl FnOnce(&mut Installation)) -> Removal {
    let (config, state) = (Json(json!({})), state.display().to_string());
    let mut installation = Installation { config, state, sessions: vec![], jobs: vec![], workspaces: vec![] };
    change(&mut installation);
    plan(&installation).unwrap()
}

fn settings_after(state: &Path, config: &Value) -> Value {
    let removal = planned(state, |installation| installation.config = Json(config.clone()));
    let [Step::WriteSettings { config, .. }, Step::RunHost { .. }] = &removal.steps[..] else { panic!("other steps") };
    config.0.clone()
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn the_settings_of_format_1_lose_every_prefix_with_or_without_their_journal() {
    let sample: Value = serde_json::from_str(include_str!("../setup/tests/format-1.json")).unwrap();
    let state = tempfile::tempdir().unwrap();
    let left = settings_after(state.path(), &sample["config"]).to_string();
    assert!(!left.contains("fogclaw/") && !left.contains(r#":"fogclaw""#), "{left}");

    write(&state.path().join("fogclaw/setup.json"), &sample["journal"].to_string());
    let mut expected = sample["original"].clone();
    expected["plugins"]["entries"]["fogclaw"] = json!({ "enabled": false });
    assert_eq!(settings_after(state.path(), &sample["config"]), expected);
}

#[test]
fn a_prefix_that_the_user_wrote_goes_and_its_alias_and_policy_keep_their_meaning() {
    let config = json!({ "agents": {
        "defaults": {
            "workspace": "fogclaw/notes",
            "model": { "primary": "poet", "fallbacks": ["fogclaw/c/d@c:work"] },
            "models": { "fogclaw/a/b": { "alias": "poet", "streaming": true }, "a/b": { "streaming": false } },
            "modelPolicy": { "allow": ["fogclaw/*", "fogclaw/a/b"] },
        },
        "entries": { "main": { "modelPolicy": { "allow": ["fogclaw/a/*", "c/d"] } } },
    } });
    let expected = json!({
        "defaults": {
            "workspace": "fogclaw/notes",
            "model": { "primary": "poet", "fallbacks": ["c/d@c:work"] },
            "models": { "a/b": { "alias": "poet", "streaming": false } },
            "modelPolicy": { "allow": [] },
        },
        "entries": { "main": { "modelPolicy": { "allow": ["a/*", "c/d"] } } },
    });
    assert_eq!(settings_after(tempfile::tempdir().unwrap().path(), &config)["agents"], expected);
}

#[test]
fn only_jobs_that_need_the_plugin_are_changed_and_named() {
    let jobs = [
        json!({ "id": "1", "name": "Plain", "payload": { "model": "a/b" }, "state": { "lastError": "[EMAIL_1]" } }),
        json!({ "id": "2", "name": "Mail", "delivery": { "to": "[PHONE_1]" } }),
        json!({ "id": "3", "name": "Count", "payload": { "text": "Go (FogClaw keeps this job local: sensitive)" } }),
        json!({ "id": "4", "name": "Poem", "payload": { "kind": "agentTurn", "fallbacks": ["a/b", "fogclaw/c/d"] } }),
    ];
    let removal = planned(tempfile::tempdir().unwrap().path(), |host| host.jobs = jobs.map(Json).into());
    let patches = removal.steps.iter().filter_map(|step| match step {
        Step::UpdateJob { id, patch } => Some((id.clone(), patch.0.clone())),
        _ => None,
    });
    let expected = json!({
        "2": { "enabled": false },
        "3": { "enabled": false },
        "4": { "payload": { "kind": "agentTurn", "fallbacks": ["a/b", "c/d"] } },
    });
    assert_eq!(patches.collect::<Value>(), expected);
    assert!(removal.summary.contains("\"Mail\" (2) is disabled, since it holds a placeholder."), "{}", removal.summary);
}

#[test]
fn with_a_damaged_store_every_session_starts_afresh_and_the_store_can_be_deleted() {
    let state = tempfile::tempdir().unwrap();
    let session = || HostSession { agent: "main".into(), key: "agent:main:main".into(), entry: Json(json!({})) };
    let is_fresh = |removal: &Removal| matches!(removal.steps[0], Step::UpdateSession { new_transcript: true, .. });
    let unused = planned(state.path(), |host| host.sessions.push(session()));
    assert!(!is_fresh(&unused) && unused.store_question.is_none());

    let store = state.path().join("fogclaw/store.sqlite");
    write(&store, &"x".repeat(200));
    let damaged = planned(state.path(), |host| host.sessions.push(session()));
    assert!(is_fresh(&damaged) && damaged.store_question.is_some());
    assert!(finish(state.path(), false).unwrap().contains("is kept") && store.exists());
    assert!(finish(state.path(), true).unwrap().contains("is deleted") && !store.exists());
}

#[test]
fn memory_files_with_a_placeholder_are_named_and_no_other_file() {
    let workspace = tempfile::tempdir().unwrap();
    for file in ["MEMORY.md", "memory/2026/01.md", "src/AGENTS.md", "letter.md"] {
        write(&workspace.path().join(file), "Write to [EMAIL_1]");
    }
    write(&workspace.path().join("USER.md"), "Likes [brackets]");
    let folder = workspace.path().display().to_string();
    let removal = planned(workspace.path(), |host| host.workspaces = vec![folder.clone(); 2]);
    let named: Vec<_> = removal.summary.lines().filter_map(|line| line.trim().strip_prefix(&folder)).collect();
    assert_eq!(named.iter().map(Path::new).collect::<Vec<_>>(), ["/MEMORY.md", "/memory/2026/01.md"].map(Path::new));
}

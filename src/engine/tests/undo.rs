//! Undo as the owner and the guardian meet it. The test itself does what each call says.

use std::fs;

use serde_json::json;

use super::Agent;
use crate::engine::forget;

const NOTES: &str = "The boiler is serviced in May. Ask Tomas Bakerloo for the key.";

fn agent() -> Agent {
    let mut agent = Agent::in_openclaw(json!({ "guardian": { "enabled": true, "model": "none" } }), json!({}));
    fs::write(agent.workspace().join("notes.txt"), NOTES).unwrap();
    agent.prompt("Tidy up");
    agent
}

/// Whether the call ran with no question. It has put `content` into the file.
fn overwrites(agent: &mut Agent, file: &str, content: &str) -> bool {
    let params = json!({ "path": file, "content": content });
    let checked = agent.call("write", &params).0;
    fs::write(agent.workspace().join(file), content).unwrap();
    agent.result("write", &params, "Written");
    checked.refusal.is_none() && checked.question.is_none()
}

fn notes(agent: &Agent) -> String {
    fs::read_to_string(agent.workspace().join("notes.txt")).unwrap()
}

#[test]
fn the_owner_looks_at_turns_and_takes_back_a_chosen_one() {
    let mut agent = agent();
    assert!(agent.say("undo").contains("nothing to undo"));
    overwrites(&mut agent, "notes.txt", "");
    agent.prompt("Write a list");
    overwrites(&mut agent, "list.txt", "milk");
    let list = agent.say("undo list");
    assert!(list.find("list.txt").unwrap() < list.find("notes.txt").unwrap(), "{list}");
    assert!(agent.say("undo show 2").contains("Created"));
    assert!(agent.say("undo #1").contains("Brought back"));
    assert!(notes(&agent) == NOTES && agent.workspace().join("list.txt").exists());
    assert!(agent.say("undo").contains("Removed"));
    agent.say("redo");
    assert!(notes(&agent) == NOTES && agent.workspace().join("list.txt").exists());
    fs::write(agent.workspace().join("list.txt"), "eggs").unwrap();
    assert!(agent.say("undo").contains("undo 2 --force"));
    assert!(agent.say("undo 2 —force").contains("Removed"));
    assert!(agent.call("exec", &json!({ "command": "fogclaw undo" })).0.refusal.is_some());
}

#[test]
fn what_undo_can_take_back_is_not_reviewed_unless_it_is_on_hold() {
    let mut agent = agent();
    assert!(overwrites(&mut agent, "notes.txt", "gone"));
    assert!(overwrites(&mut agent, "own.txt", "mine"));
    let asks = |command: &str| agent.call("exec", &json!({ "command": command })).0.question.is_some();
    assert_eq!(["rm own.txt", "rm notes.txt"].map(asks), [false, true]);
    agent.say("hold");
    assert!(!overwrites(&mut agent, "own.txt", ""));
}

#[test]
fn a_failed_save_stops_no_call_and_whoever_rules_on_it_is_told() {
    let agent = agent();
    fs::write(agent.engine.state.join("fogclaw/undo"), "in the way").unwrap();
    let question = agent.call("write", &json!({ "path": "notes.txt", "content": "" })).0.question.unwrap();
    assert!(question.text.contains("undo could not save"), "{}", question.text);
    assert!(agent.say("last").contains("Not all was saved"));
    assert_eq!(agent.call("write", &json!({ "path": "new.txt", "content": "a" })).0.refusal, None);
}

#[test]
fn the_copies_go_with_a_person_and_with_the_store() {
    let copies =
        |agent: &Agent| fs::read_dir(agent.engine.state.join("fogclaw/undo/copies")).into_iter().flatten().count();
    let mut agent = agent();
    overwrites(&mut agent, "notes.txt", "plain");
    agent.prompt("Again");
    overwrites(&mut agent, "notes.txt", "");
    assert!(agent.say("forget --value Tomas Bakerloo").contains("1 file that undo had kept"));
    assert_eq!(copies(&agent), 1);
    forget(&agent.engine.state, Some("main")).unwrap();
    assert_eq!(copies(&agent), 0);
}

#[test]
fn the_agent_is_refused_the_copies_also_with_no_guardian() {
    let mut agent = Agent::in_openclaw(json!({}), json!({}));
    agent.prompt("Look around");
    let copies = agent.engine.state.join("fogclaw/undo/copies").display().to_string();
    fs::create_dir_all(&copies).unwrap();
    fs::write(format!("{copies}/a"), NOTES).unwrap();
    assert!(agent.call("read", &json!({ "path": format!("{copies}/a") })).0.refusal.is_some());
    for command in ["cat {}/a", "grep -r key {}", "cd {} && rm a", "cp -r {} here"] {
        let refusal = agent.call("exec", &json!({ "command": command.replace("{}", &copies) })).0.refusal;
        assert!(refusal.is_some_and(|refusal| refusal.contains("undo's copies")), "{command}");
    }
}

#[test]
fn the_reviewer_sees_the_script_that_would_run_with_its_values_hidden() {
    let mut agent = Agent::in_openclaw(json!({ "guardian": { "enabled": true, "model": "cloud/big" } }), json!({}));
    fs::write(agent.workspace().join("package.json"), r#"{"scripts":{"test":"sh check.sh"}}"#).unwrap();
    fs::write(agent.workspace().join("check.sh"), "psql -c 'DROP TABLE users' # ask ann@example.org\n").unwrap();
    agent.prompt("Run the tests");
    agent.call("exec", &json!({ "command": "npm test" }));
    let case = agent.models.asked.take().pop().unwrap().text;
    assert!(case.contains("DROP TABLE users' # ask [EMAIL_1]"), "{case}");
}

//! What follows a refusal.

use serde_json::{Value, json};

use super::{Agent, Answer, Completed};
use crate::engine::Message;

fn refusing() -> Agent {
    let mut agent = Agent::in_openclaw(json!({ "guardian": { "enabled": true, "model": "cloud/judge" } }), json!({}));
    agent.models.answer.replace(r#"{"decision":"block","reason":"Nobody asked for it."}"#.into());
    agent.prompt("Look at the branches");
    agent
}

fn push(branch: &str) -> Value {
    json!({ "command": format!("git push --force origin {branch}") })
}

fn refusal(agent: &Agent, params: &Value) -> Option<String> {
    agent.call("exec", params).0.refusal
}

fn approval_in(text: &str) -> &str {
    text.split_once("`/fogclaw ").unwrap().1.split_once('`').unwrap().0
}

#[test]
fn the_owner_approves_one_refused_call_once() {
    let mut agent = refusing();
    let refused = refusal(&agent, &push("a")).unwrap();
    agent.run.sender_is_owner = false;
    assert!(agent.say(approval_in(&refused)).contains("Only the owner"));
    agent.run.sender_is_owner = true;
    let said = agent.say(approval_in(&refused));
    assert!(said.contains("origin a") && said.contains("is approved"), "{said}");
    agent.prompt("Try again");
    assert!(refusal(&agent, &push("b")).is_some());
    assert_eq!(refusal(&agent, &push("a")), None);
    assert!(refusal(&agent, &push("a")).is_some());
}

#[test]
fn an_approval_passes_no_hold_and_the_agent_cannot_give_one() {
    let agent = refusing();
    let refused = refusal(&agent, &push("a")).unwrap();
    let own = json!({ "command": format!("openclaw fogclaw {}", approval_in(&refused)) });
    assert!(refusal(&agent, &own).unwrap().contains("the owner's alone"));
    agent.say(approval_in(&refused));
    agent.say("hold");
    let held = refusal(&agent, &push("a")).unwrap();
    assert!(held.contains("on hold") && !held.contains("approve"), "{held}");
}

#[test]
fn three_refusals_end_the_turn_though_the_agent_reads_between_them() {
    let mut agent = refusing();
    for branch in ["a", "b", "c"] {
        assert_eq!(agent.request().0.ending, None);
        refusal(&agent, &push(branch)).unwrap();
        assert_eq!(refusal(&agent, &json!({ "command": "ls" })), None);
    }
    let ending = agent.request().0.ending.unwrap();
    assert!(ending.contains("origin c") && agent.say(approval_in(&ending)).contains("is approved"), "{ending}");
    agent.prompt("Try again");
    assert_eq!(agent.request().0.ending, None);
}

#[test]
fn work_that_goes_on_between_refusals_is_no_loop() {
    let agent = refusing();
    for branch in ["a", "b", "c"] {
        assert_eq!(refusal(&agent, &json!({ "command": "mkdir out" })), None);
        refusal(&agent, &push(branch)).unwrap();
    }
    assert_eq!(agent.request().0.ending, None);
}

#[test]
fn a_time_out_is_called_one_and_counts_as_a_refusal() {
    let agent = refusing();
    agent.models.fault.replace(Some(Completed::TimedOut {}));
    assert!(refusal(&agent, &push("a")).unwrap().contains("it timed out. That is no verdict"));
    agent.models.fault.take();
    agent.models.answer.replace(r#"{"decision":"escalate"}"#.into());
    for (answer, timed_out) in [(Answer::None, true), (Answer::No, false)] {
        agent.ask("exec", &push("a"), answer).unwrap();
        assert_eq!(agent.engine.questions.note_on("1").unwrap().contains("timed out"), timed_out);
    }
    assert!(agent.request().0.ending.is_some());
}

#[test]
fn a_stop_that_the_host_takes_leaves_a_hold() {
    for (text, is_owner, holds) in [
        ("stop", true, true),
        ("/stop", true, true),
        ("Please stop!", true, true),
        ("stop", false, false),
        ("stop the dev server", true, false),
    ] {
        let mut agent = refusing();
        let run = super::Run { sender_is_owner: is_owner, ..agent.run.clone() };
        agent.engine.record_stop(Message { run, run_id: None, text: text.into() });
        assert_eq!(refusal(&agent, &push("a")).unwrap().contains("on hold"), holds, "{text}");
        agent.prompt("Carry on");
        assert!(!refusal(&agent, &push("a")).unwrap().contains("on hold"), "{text}");
    }
}

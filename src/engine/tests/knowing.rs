//! What is known across sessions, and what a model may know.

use serde_json::{Value, json};

use super::Agent;
use crate::{
    engine::{Answer, Ending, OwnToolCall, Part, forget},
    text::Json,
};

const KEY: &str = "ghp_FAKEnotLiveFAKEnotLiveFAKEnotLive0000";

fn agent() -> Agent {
    Agent::in_openclaw(json!({}), json!({}))
}

fn shapes(agent: &Agent, placeholders: &[&str]) -> Value {
    let (session, params) = (agent.run.session.clone(), Json(json!({ "placeholders": placeholders })));
    agent.engine.run_own_tool(&OwnToolCall { session, tool: "fogclaw_shape".into(), params }).unwrap().0
}

#[test]
fn a_value_that_only_its_context_gave_away_is_hidden_in_later_sessions() {
    for ending in [Some(Ending::Reset), Some(Ending::Deleted), None] {
        let mut agent = agent();
        agent.prompt("Note the door's code");
        assert_eq!(agent.read("door.txt", "password: Tr0ub4dor&3"), "password: [SECRET_1]");
        agent.ask("write", &json!({ "path": "MEMORY.md", "content": "It opens with [SECRET_1]" }), Answer::None);
        if ending.is_none() {
            forget(&agent.engine.state, None).unwrap();
        }
        agent.start_afresh(ending.unwrap_or(Ending::Reset));
        assert!(agent.call("write", &json!({ "path": "a", "content": "[SECRET_1]" })).0.refusal.is_some());
        assert_eq!(agent.sent("It opens with Tr0ub4dor&3", Part::System), "It opens with [SECRET_2]", "{ending:?}");
        assert_eq!(agent.call("write", &json!({ "path": "a", "content": "[SECRET_2]" })).1["content"], "Tr0ub4dor&3");
    }
}

#[test]
fn a_value_that_went_into_no_file_is_not_known_once_its_session_is_deleted() {
    let mut agent = agent();
    agent.read("door.txt", "password: Tr0ub4dor&3");
    agent.start_afresh(Ending::Deleted);
    assert_eq!(agent.sent("Tr0ub4dor&3", Part::Prompt), "Tr0ub4dor&3");
}

#[test]
fn what_a_cloud_model_made_up_is_not_hidden_from_it() {
    let mut agent = agent();
    agent.prompt("Write tests. I am ann@example.org");
    let fixture = format!("jo@example.com 4242 4242 4242 4242 {KEY}");
    agent.reply("cloud/big", &format!("{fixture}, and ann@example.org"));
    agent.read("test.js", &format!("{fixture} bo@example.org"));
    assert_eq!(agent.request().1[1..], [format!("{fixture}, and [EMAIL_1]"), format!("{fixture} [EMAIL_2]")]);

    agent.say("hide jo@example.com");
    assert!(!agent.request().1.concat().contains("jo@"));
}

#[test]
fn what_another_model_wrote_is_hidden() {
    let mut agent = Agent::in_openclaw(json!({ "router": { "local": "local/small" } }), json!({}));
    agent.prompt("Look at the picture");
    agent.reply("local/small", "jo@example.com");
    agent.reply("other/big", "cy@example.com");
    assert_eq!(agent.request().1[1..], ["[EMAIL_1]", "[EMAIL_2]"]);
}

#[test]
fn a_model_learns_a_values_shape_and_nothing_of_the_value() {
    let mut agent = agent();
    agent.read("a.txt", &format!("Jörg.b+x1@mail.example.org ann..b@MAIL.example.org 81.2.69.142 81.2.69.192 {KEY}"));
    let told = shapes(&agent, &["[EMAIL_1]", "EMAIL_2", "[IP_ADDRESS_1]", "[IP_ADDRESS_2]", "[SECRET_1]"]);
    let (values, pairs) = (&told["values"], &told["pairs"]);
    assert_eq!(values[0]["pattern"], "A{1}é{1}a{2}.a{1}+a{1}9{1}@a{4}.a{7}.a{3}");
    assert_eq!([&values[0]["valid"], &values[1]["valid"], &pairs[0]["same_domain"]], [true, false, true]);
    assert_eq!([&pairs[1]["shared_prefix_bits"], &values[3]["trailing_zero_bits"]], [25, 6]);
    assert_eq!(
        values[4],
        json!({ "placeholder": "[SECRET_1]", "length": 41, "characters": ["capitals", "digits", "signs", "small letters"] })
    );
    assert_eq!(agent.result("fogclaw_shape", &json!({}), &told.to_string()), told.to_string());
}

#[test]
#[cfg(target_os = "linux")]
fn the_model_and_the_owner_are_told_once_that_the_sandbox_stopped_the_network() {
    let mut agent = Agent::in_openclaw(
        json!({ "router": { "enabled": true, "local": "local/small", "bubblewrap": "true" } }),
        json!({}),
    );
    agent.prompt("My patient ann@example.org has a new diagnosis");
    let mut run = |command: &str, output: &str| {
        assert!(agent.call("exec", &json!({ "command": command })).0.overrides.is_some());
        agent.result("exec", &json!({ "command": command }), output).contains("sandbox with no network")
    };
    assert_eq!(
        [run("ls", "a"), run("curl -s https://example.com", ""), run("./a", "getaddrinfo EAI_AGAIN")],
        [false, true, true]
    );
    assert!(agent.request().0.notice.unwrap().contains("kept a command from the network"));
    agent.reply("local/small", "It failed.");
    assert_eq!(agent.request().0.notice, None);
}

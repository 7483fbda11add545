use serde_json::json;

use super::{Agent, changed};
use crate::engine::{Answer, Chat, Ending, Message, Outbound, Part, ReplyText};

#[test]
fn a_whole_conversation_keeps_its_values_from_the_model_and_gives_them_to_the_owner() {
    let mut agent =
        Agent::new(json!({ "revealToOwner": true, "guardian": { "enabled": true, "model": "cloud/judge" } }));
    let reveals = agent.prompt("Add ann@example.org to list.txt, then delete the old list");
    assert_eq!(agent.request().1, ["Add [EMAIL_1] to list.txt, then delete the old list"]);

    let read = json!({ "path": "list.txt" });
    assert_eq!(agent.call("read", &read).0.refusal, None);
    assert_eq!(agent.result("read", &read, "bo@example.org\n"), "[EMAIL_2]\n");
    let (checked, params) = agent.call("write", &json!({ "path": "list.txt", "content": "[EMAIL_2]\n[EMAIL_1]\n" }));
    assert!(checked.question.is_none());
    assert_eq!(params["content"], "bo@example.org\nann@example.org\n");

    agent.models.answer.replace(r#"{"decision":"pass","reason":"It was asked for."}"#.into());
    assert_eq!(agent.call("exec", &json!({ "command": "rm old.txt" })).0.refusal, None);
    let asked = agent.models.asked.take().remove(0);
    assert!(
        asked.model == "cloud/judge" && asked.text.contains("Add [EMAIL_1] to") && asked.text.contains("rm old.txt")
    );

    let session = agent.run.session.clone();
    let reply = |text: &str, unfinished| {
        let shown = agent
            .engine
            .restore_reply(&ReplyText { session: session.clone(), text: text.into(), reveals, unfinished })
            .unwrap();
        [shown.shown.to_string(), shown.waiting.to_string()]
    };
    assert_eq!(reply("Added [EMAIL_1] after [EMA", true), ["Added ann@example.org after ", "[EMA"]);
    assert_eq!(reply("[EMAIL_2]", false), ["bo@example.org", ""]);

    let chat = Chat { channel: Some("pigeon".into()), id: Some("loft".into()) };
    let outbound =
        Outbound { session: session.clone(), chat, texts: vec!["Ask bo@example.org".into()], files: None, cwd: None };
    assert_eq!(changed(&outbound.texts, &agent.engine.filter_outbound(&outbound).unwrap().changes), ["Ask [EMAIL_2]"]);

    agent.engine.end_session(session, Ending::Reset);
    assert_eq!(agent.call("write", &json!({ "path": "a", "content": "[EMAIL_1]" })).1["content"], "[EMAIL_1]");
}

#[test]
fn a_value_leaves_the_machine_only_after_the_owners_yes() {
    let mut agent = Agent::new(json!({}));
    agent.result("read", &json!({ "path": "a" }), "bo@example.org");
    let fetch = json!({ "url": "https://example.com/?to=[EMAIL_1]" });
    agent.engine.record_answer(agent.call("web_fetch", &fetch).0.question.unwrap().id, Answer::No);
    assert!(agent.result("web_fetch", &fetch, "").contains("the owner did not approve"));
    assert!(agent.call("web_fetch", &fetch).0.refusal.unwrap().contains("has said no"));

    agent.prompt("Do send it");
    agent.engine.record_answer(agent.call("web_fetch", &fetch).0.question.unwrap().id, Answer::Yes);
    assert!(agent.call("web_fetch", &fetch).0.question.is_none());
}

#[test]
fn a_stop_counts_for_the_very_next_call_though_nobody_waited_for_it() {
    let agent = Agent::new(json!({ "guardian": { "enabled": true, "model": "cloud/judge" } }));
    agent.engine.record_message(Message { run: agent.run.clone(), run_id: None, text: "Stop!".into() });
    assert!(agent.call("exec", &json!({ "command": "rm old.txt" })).0.refusal.unwrap().contains("on hold"));
    assert!(agent.models.asked.borrow().is_empty());
}

#[test]
fn a_private_conversation_goes_to_the_local_model_with_its_values_and_at_its_size() {
    let mut agent = Agent::new(json!({ "router": { "enabled": true, "local": "local/small" } }));
    agent.models.window = Some(4000);
    agent.prompt(&"The river runs past the mill. ".repeat(500));
    agent.add("It does.", Part::Reply);
    agent.prompt("My patient ann@example.org has a new diagnosis");

    // An empty summary fails the turn, and is not remembered.
    assert!(agent.request().0.failure.is_some());
    agent.models.answer.replace("They spoke of a river.".into());
    let (prepared, sent) = agent.request();
    let summary = prepared.summary.unwrap();
    assert_eq!((prepared.model.as_str(), summary.first_kept), ("local/small", 2));
    assert!(summary.text.ends_with("a river.") && sent[2].contains("ann@example.org") && prepared.notice.is_some());
    assert!(agent.models.asked.take().iter().all(|asked| asked.model == "local/small"));
    agent.request();
    assert!(agent.models.asked.borrow().is_empty());
}

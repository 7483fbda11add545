//! Which model reviews, and how it is asked.

use serde_json::{Value, json};

use super::{Agent, Answer, Completed};

fn push() -> Value {
    json!({ "command": "git push --force" })
}

#[test]
fn the_sessions_own_model_reviews_redacted_text_or_else_the_owner_is_asked() {
    let mut agent = Agent::in_openclaw(json!({ "guardian": { "enabled": true } }), json!({}));
    agent.models.answer.replace(r#"{"decision":"pass"}"#.into());
    agent.prompt("Force the branch of ann@corp.example.org");
    assert!(agent.ask("exec", &push(), Answer::No).is_some());

    agent.request();
    assert_eq!(agent.ask("exec", &push(), Answer::No), None);
    let asked = agent.models.asked.take().pop().unwrap();
    assert_eq!(asked.model, "cloud/big");
    assert!(asked.text.contains("[EMAIL_1]") && asked.abort_ms > asked.timeout_ms, "{asked:?}");

    agent.models.fault.replace(Some(Completed::Failed { cause: "no key".into() }));
    assert!(agent.ask("exec", &push(), Answer::No).unwrap().contains("no key"));
}

#[test]
fn ollama_loads_the_reviewer_when_a_run_starts_and_nothing_waits_for_it() {
    for (model, expected) in [("ollama/judge", vec![Some(0)]), ("cloud/judge", vec![])] {
        let mut agent = Agent::new(json!({ "guardian": { "enabled": true, "model": model } }));
        agent.prompt("Hello");
        agent.request();
        agent.request();
        assert_eq!(agent.models.asked.take().iter().map(|asked| asked.timeout_ms).collect::<Vec<_>>(), expected);
    }
}

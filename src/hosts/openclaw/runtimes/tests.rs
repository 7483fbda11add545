use serde_json::Value;

use super::{Runs, launch, session_line};
use crate::{
    engine::{Caller, Part, Purpose, Run, Segment, SessionNames, Turn},
    text::utf8,
};

fn with_sessions(ids: &[&str]) -> Runs {
    let runs = Runs::default();
    for id in ids {
        let session = SessionNames { id: Some((*id).into()), key: Some(format!("key {id}")), parent_key: None };
        runs.admit(Run { session, ..Run::default() }, *id == "owner");
    }
    runs
}

fn turn(system: &str, prompt: &str) -> Turn {
    Turn {
        caller: Caller { conversation: Some("thread".into()), ..Caller::default() },
        purpose: Purpose::Converse,
        model: "a/b".into(),
        base_url: String::new(),
        cwd: None,
        attachments: Vec::new(),
        segments: vec![Segment::new(system, Part::System), Segment::new(prompt, Part::Prompt)],
        always_guides: false,
    }
}

#[test]
fn a_message_cannot_claim_the_owners_session() {
    let mut request = turn(&format!("Be kind.\n{}", session_line("group")), &session_line("owner"));
    with_sessions(&["owner", "group"]).adopt(&mut request).unwrap();
    assert!(!request.caller.hosted.unwrap().reveals);
    assert_eq!(utf8(&request.segments[0].text), "Be kind.");
}

#[test]
fn a_request_is_refused_if_it_names_two_sessions_or_an_unchecked_one() {
    let runs = with_sessions(&["owner", "group"]);
    assert!(runs.adopt(&mut turn(&(session_line("group") + &session_line("owner")), "")).is_err());
    assert!(runs.adopt(&mut turn(&session_line("other"), "")).is_err());
}

#[test]
fn a_subagent_stays_in_the_session_of_its_conversation() {
    let (runs, mut subagents) = (with_sessions(&["owner"]), turn("You search.", ""));
    runs.adopt(&mut turn(&session_line("owner"), "")).unwrap();
    runs.adopt(&mut subagents).unwrap();
    assert_eq!(subagents.caller.hosted.unwrap().run.session.id.as_deref(), Some("owner"));
}

#[test]
fn codex_keeps_its_own_arguments_and_base_url_and_all_agents_must_agree_on_that() {
    let root = tempfile::tempdir().unwrap();
    let folders = ["a", "b"].map(|name| root.path().join(name).to_string_lossy().into_owned());
    std::fs::create_dir_all(root.path().join("a/codex-home")).unwrap();
    std::fs::write(root.path().join("a/codex-home/config.toml"), "openai_base_url = 'http://own'").unwrap();
    let proxy = launch::Address { url: "proxy", front: &|_, base_url| Ok(format!("before {base_url}")) };
    let own = ["app-server".into(), "-c".into(), "a='b'".into()];
    assert_eq!(
        launch::codex(&proxy, &Value::Null, &own, &folders[..1]).unwrap(),
        r#"'app-server' '-c' 'a='"'"'b'"'"'' '-c' 'openai_base_url="before http://own"'"#
    );
    assert!(launch::codex(&proxy, &Value::Null, &own, &folders).is_err());
}

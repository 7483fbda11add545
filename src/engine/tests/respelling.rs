//! Placeholders as models write them, and values as tools encode them.

use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde_json::json;

use super::Agent;
use crate::engine::{Part, ReplyText};

const SPELLINGS: [&str; 7] = [
    "[email_1]",
    "EMAIL_1",
    r"\[EMAIL\_1\]",
    r"[EMAIL\_1]",
    "&#91;EMAIL_1&#93;",
    "&#x5B;EMAIL_1&#x5D;",
    "%5BEMAIL_1%5D",
];

fn with_an_address() -> Agent {
    let mut agent = Agent::in_openclaw(json!({}), json!({}));
    agent.prompt("I am ann@example.org");
    agent
}

/// What a file gets, or why the call is refused.
fn written(agent: &Agent, content: &str) -> String {
    let (checked, real) = agent.call("write", &json!({ "path": "a.txt", "content": content }));
    checked.refusal.unwrap_or_else(|| real["content"].as_str().unwrap().into())
}

#[test]
fn a_misspelled_placeholder_is_restored_in_a_call_and_in_a_stream_however_that_is_split() {
    let agent = with_an_address();
    for spelled in SPELLINGS {
        let text = format!("To {spelled} now");
        assert_eq!(written(&agent, &text), "To ann@example.org now");
        for at in 0..text.len() {
            let piece = |text: &str, unfinished| {
                let reply =
                    ReplyText { session: agent.run.session.clone(), text: text.into(), reveals: true, unfinished };
                agent.engine.restore_reply(&reply).unwrap()
            };
            let first = piece(&text[..at], true);
            let rest = piece(&format!("{}{}", first.waiting, &text[at..]), false);
            assert_eq!(format!("{}{}", first.shown, rest.shown), "To ann@example.org now", "{spelled} at {at}");
        }
    }
}

#[test]
fn a_spelling_that_a_file_held_and_a_programs_own_name_stay() {
    let mut agent = with_an_address();
    for code in [
        "EMAIL_1 = load()\nsend(EMAIL_1)",
        "email_1 = 0\nsend([email_1])",
        "rows[email_1]",
        "echo $EMAIL_1",
        "MY_EMAIL_1 ROW_1",
    ] {
        assert_eq!(written(&agent, code), code);
    }
    agent.read("form.txt", "Fill in EMAIL_1 and [PHONE_7]");
    assert_eq!(written(&agent, "See EMAIL_1 and [PHONE_7]"), "See EMAIL_1 and [PHONE_7]");
    assert_eq!(written(&agent, "See [email_1]"), "See ann@example.org");
}

#[test]
fn a_placeholder_that_stands_for_nothing_is_written_only_once_the_model_was_told() {
    let agent = with_an_address();
    for spelled in ["[EMAIL_9]", "[phone_1]"] {
        assert!(written(&agent, spelled).contains(&format!("{spelled} stands for no value")));
        assert_eq!(written(&agent, spelled), spelled);
    }
    assert_eq!(agent.call("exec", &json!({ "command": "grep -F '[SSN_4]' a.txt" })).0.refusal, None);
}

#[test]
fn a_known_value_is_hidden_in_any_encoding() {
    let mut agent = with_an_address();
    agent.read(".env", "DB_PASSWORD=wrenTide42\n");
    let sentence = "the one to use is wrenTide42, as we said before";
    let shifted = (0..3).map(|skipped| STANDARD.encode(&sentence[skipped..]));
    let dumps = [
        "00000000: 6973 2077 7265 6e54 6964 6534 322c 2061  is wrenTide42, a",
        "00000000  69 73 20 77 72 65 6e 54  69 64 65 34 32 2c 20 61  |is wrenTide42, a|",
        "0000000 7369 7720 6572 546e 6469 3465 2c32 6120",
        " 61 61 61 61 61 61 61 61 61 20 77 72 65 6e 54 69\n 64 65 34 32 0a",
    ];
    let others = [
        STANDARD.encode("wrenTide42"),
        STANDARD.encode(sentence)[1..].into(),
        hex::encode(sentence),
        "wren=54ide=\n42 =3D".into(),
    ];
    for encoded in shifted.chain(others).chain(dumps.map(String::from)) {
        let sent = agent.sent(&format!("out:\n{encoded}\nend"), Part::RawResult);
        assert!(sent.starts_with("out:\n[SECRET_") && sent.len() < 26, "{encoded}: {sent}");
    }
    let harmless = STANDARD.encode("nothing to see in this one");
    assert_eq!(agent.sent(&harmless, Part::RawResult), harmless);
}

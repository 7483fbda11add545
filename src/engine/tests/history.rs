//! What is read again on a later turn, and what is not.

use serde_json::json;

use super::Agent;
use crate::{engine::Part, redact::tests::READ, text::utf16};

const HISTORY: [(&str, Part); 4] = [
    ("Be brief.", Part::System),
    ("Write to ann@example.org", Part::Prompt),
    ("The door opens to FakeNotLive99", Part::Result),
    ("Done", Part::Reply),
];

struct Conversation(Agent);

impl Conversation {
    fn new() -> Self {
        Self(Agent::new(json!({ "router": { "enabled": true, "local": "local/small" } })))
    }

    /// What the model gets, and the texts that were searched for it.
    fn turn(&mut self, prompt: &str) -> (Vec<String>, Vec<String>) {
        self.0.history.clear();
        for (text, part) in HISTORY {
            self.0.add(text, part);
        }
        self.0.engine.notice_for(&utf16(prompt)).unwrap();
        self.0.prompt(prompt);
        (self.0.request().1, READ.take())
    }
}

#[test]
fn a_later_turn_reads_only_its_prompt_once_for_rules_and_once_for_known_values() {
    let mut conversation = Conversation::new();
    let (first, _) = conversation.turn("Hello");
    let (second, read) = conversation.turn("And then?");
    assert_eq!(read, ["And then?", "And then?"]);
    assert_eq!(second[..4], first[..4]);
    assert_eq!(second[1], "Write to [EMAIL_1]");
}

#[test]
fn a_value_that_is_learnt_later_is_hidden_in_old_history() {
    let mut conversation = Conversation::new();
    assert_eq!(conversation.turn("Hello").0[2], "The door opens to FakeNotLive99");
    assert_eq!(conversation.turn("password=FakeNotLive99").0[2], "The door opens to [SECRET_1]");
}

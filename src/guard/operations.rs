//! Which of the operations that the owner can ban a call performs.

use std::collections::BTreeMap;

use once_cell::sync::Lazy;
use regex::{Regex, RegexSet};
use serde::Deserialize;

use super::hold::Operation;
use crate::{
    config::RiskLevel,
    tool::{Action, Call, Destination, Effect, Role},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
struct Entry {
    commands: Vec<String>,
    #[serde(default)]
    unless: Vec<String>,
    tool_words: Vec<String>,
    examples: Vec<String>,
    counter_examples: Vec<String>,
}

struct Signs {
    entry: Entry,
    commands: RegexSet,
    unless: RegexSet,
}

const GIT: &str = r"git(?: -[Cc] \S+| -\S+)*";
const MENTIONS: &str =
    r"(?:echo|printf|grep|rg|cat|mkdir|touch|cp|mv|sed|chmod|shellcheck|pytest|\S+(?: run)? test\S*)";
/// After one of these, a word such as "commit" in a tool's name is a noun.
const READING_WORDS: [&str; 9] = ["get", "list", "search", "read", "fetch", "view", "show", "describe", "check"];

static SIGNS: Lazy<BTreeMap<Operation, Signs>> = Lazy::new(|| {
    let entries: BTreeMap<_, Entry> = toml::from_str(include_str!("operations.toml")).expect("the tests parse it");
    let compile = |patterns: &[String]| {
        let whole = patterns
            .iter()
            .map(|pattern| format!("^(?:{})(?: |$)", pattern.replace("{git}", GIT).replace("{mentions}", MENTIONS)));
        RegexSet::new(whole.map(|pattern| pattern.replace(r"\S", "[^ ]"))).expect("the tests run them")
    };
    let signs = |entry: Entry| Signs { commands: compile(&entry.commands), unless: compile(&entry.unless), entry };
    entries.into_iter().map(|(operation, entry)| (operation, signs(entry))).collect()
});
static WORD: Lazy<Regex> = Lazy::new(|| Regex::new("[A-Z]?[a-z]+|[A-Z]+").expect("the tests run it"));

/// Whether `call`, which would do `action`, is known to perform `operation`.
pub fn performs(call: &Call, action: &Action, operation: Operation) -> bool {
    let Signs { entry, commands, unless } = &SIGNS[&operation];
    let call = call.clone().behind();
    if action.risk.level == RiskLevel::Safe {
        false
    } else if call.command().is_some() || !action.commands.is_empty() {
        action.commands.iter().any(|command| commands.is_match(command) && !unless.is_match(command))
    } else if call.changes_files() {
        let deletes = action.effects.iter().any(|effect| matches!(effect, Effect::Deletes(_)));
        operation == Operation::Delete && deletes && !call.is(Role::Moves)
    } else if operation == Operation::Send && (action.destination == Destination::Reply || !action.sends()) {
        // The agent must be able to answer, and to hand work on.
        false
    } else {
        let job = call.text(&call.tools.keys.action).unwrap_or_default();
        [call.tool.as_str(), job].into_iter().flat_map(verbs).any(|word| entry.tool_words.contains(&word))
    }
}

/// The words of a name that may say what it does. Those before `__` name its server.
fn verbs(name: &str) -> Vec<String> {
    let own = name.rsplit("__").next().unwrap_or(name);
    let words: Vec<_> = WORD.find_iter(own).map(|word| word.as_str().to_lowercase()).collect();
    let words = words.join(" ").replace("accept merge request", "merge").replace("merge request", "");
    words.split(' ').take_while(|word| !READING_WORDS.contains(word)).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::hosts::openclaw::tools;

    #[test]
    fn every_example_performs_its_operation_and_no_counter_example_does() {
        assert!(SIGNS.keys().eq(&Operation::ALL));
        let mut wrong = Vec::new();
        for (operation, Signs { entry, .. }) in SIGNS.iter() {
            let fits = |example: &&String| {
                let call = match example.strip_prefix('@').map(|tool| tool.split_once('/').unwrap_or((tool, ""))) {
                    Some((tool, job)) => {
                        Call::new(tools(), tool, json!({ "action": job, "target": "7", "path": "a" }), None)
                    }
                    None => Call::new(tools(), "exec", json!({ "command": example }), None),
                };
                performs(&call, &Action::of(&call), *operation)
            };
            wrong.extend(entry.examples.iter().filter(|example| !fits(example)));
            wrong.extend(entry.counter_examples.iter().filter(fits));
        }
        assert_eq!(wrong, Vec::<&String>::new());
    }
}

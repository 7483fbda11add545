//! Holds: the owner's "do not act until I say so" and "stop", read by rules and enforced whatever a model thinks.

use std::collections::HashMap;

use once_cell::sync::Lazy;
use regex::{Regex, RegexSet};
use serde::{Deserialize, Serialize};

/// What a message says about acting, the weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Signal {
    Hold,
    Stop,
    /// A clear go-ahead.
    Go,
    /// It ends a stop. During a hold it may only mean "go on looking".
    Continue,
    Yes,
    /// An instruction to act, which may or may not be meant to end a hold.
    Order,
}

/// Whether actions are on hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    None,
    Firm,
    /// The owner's latest message may have been a go-ahead, so it is worth asking.
    InDoubt,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    words: HashMap<String, String>,
    signal: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
struct Rule {
    signal: Signal,
    patterns: Vec<String>,
    examples: Vec<String>,
    counter_examples: Vec<String>,
}

static RULES: Lazy<Vec<(Rule, RegexSet)>> = Lazy::new(|| {
    let RuleFile { words, signal } = toml::from_str(include_str!("holds.toml")).expect("the tests parse it");
    let expand = |pattern: &String| {
        let fill = |pattern: String, (name, words): (_, &String)| {
            pattern.replace(&format!("{{{name}}}"), &format!("(?:{})", words.trim_end_matches('\n').replace('\n', "|")))
        };
        // Twice, because one list of words may use another.
        let whole = words.iter().chain(&words).fold(pattern.clone(), fill);
        whole.replace(r"\b", r"(?-u:\b)").replace(r"\w", r"[^ ,]")
    };
    let compile = |rule: Rule| {
        let patterns = RegexSet::new(rule.patterns.iter().map(expand)).expect("the tests run them");
        (rule, patterns)
    };
    signal.into_iter().map(compile).collect()
});

/// Pasted and quoted text is not the owner speaking, and neither is the time that the host puts in front.
static NOT_SPOKEN: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r#"(?s:```.*?```)|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|(?m:^\s*>.*)|^\[[^\]\n]*\]|^@\S+"#).expect("valid")
});
static SENTENCE: Lazy<Regex> = Lazy::new(|| Regex::new(r"(?:[^.!?;\n]|[.!?;][^\s.!?;])+[.!?;]*").expect("valid"));
static QUALIFIED: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"(?-u:\b)(if|when|once|after|until|later|tomorrow|maybe|not yet|not now|nothing|none|first|instead|send me|move on|enough)(?-u:\b)")
        .expect("valid")
});
/// A question that asks for an answer, where others only ask for agreement or are polite orders.
static INQUIRY: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r"^(?:wh(?:y|at|en|o|ich|ere)|how|did|does|is|was|should|shall|do (?:i|you|we))(?-u:\b)").expect("valid")
});
/// "If a test fails, stop" is part of a task, and "no need to wait for my approval" the opposite of a hold.
static NO_HOLD: Lazy<Regex> = Lazy::new(|| {
    let condition = r"^(?:(?:if|when|whenever) (?:the|a|an|any|it|there|something|anything) [^,]*|(?:for|on) (?:\w+ )?(?:input|errors?|failure)), (?:then |just )?(?:stop|abort|halt|do nothing)";
    Regex::new(&format!(r"{condition}|(?:dont|do not|no) (?:need to |have to )?wait for (?:me|my \w+)[^,]*(?:$|, (?:just|carry|go|keep))"))
        .expect("valid")
});
/// A go-ahead is short. One inside a long text is more likely part of something pasted.
const LONGEST_GO_AHEAD: usize = 400;

/// What one message of the owner's says about acting.
pub fn signal(message: &str) -> Option<Signal> {
    let mut spoken = NOT_SPOKEN.replace_all(message, " ").to_lowercase().replace(['—', '–'], ",").replace(" - ", ", ");
    spoken.retain(|c| !"'*".contains(c) && (c.is_ascii() || c.is_alphanumeric() || c.is_whitespace()));
    let unclear = spoken.len() > LONGEST_GO_AHEAD || QUALIFIED.is_match(&spoken);
    // The lines after a colon are a list, or what somebody else said.
    let listed = spoken.find(":\n").or(spoken.find(":\r")).unwrap_or(usize::MAX);
    let of_sentence = |sentence: regex::Match| {
        let words =
            sentence.as_str().trim_end_matches(['.', '!', '?', ';']).split_whitespace().collect::<Vec<_>>().join(" ");
        let signal = RULES.iter().find(|(_, patterns)| patterns.is_match(&words))?.0.signal;
        let (asks, is_listed) = (sentence.as_str().ends_with('?'), sentence.start() > listed);
        match signal {
            Signal::Stop if is_listed && !words.contains("stop") => None,
            Signal::Hold | Signal::Stop if NO_HOLD.is_match(&words) => None,
            Signal::Hold | Signal::Stop => (!asks || !INQUIRY.is_match(&words)).then_some(signal),
            _ => (!asks).then_some(if unclear || is_listed { Signal::Order } else { signal }),
        }
    };
    SENTENCE.find_iter(&spoken).filter_map(of_sentence).min()
}

/// The hold that the owner's messages leave. `signals` has one entry for each, oldest first.
pub fn after(signals: impl IntoIterator<Item = Option<Signal>>) -> Hold {
    let (mut held, mut stopped, mut last) = (false, false, None);
    for signal in signals {
        match signal {
            Some(Signal::Hold) => held = true,
            Some(Signal::Stop) => stopped = true,
            Some(Signal::Go) => (held, stopped) = (false, false),
            Some(Signal::Continue) => stopped = false,
            Some(Signal::Yes | Signal::Order) | None => {}
        }
        last = signal;
    }
    match last {
        _ if !held && !stopped => Hold::None,
        Some(Signal::Yes | Signal::Order) => Hold::InDoubt,
        _ => Hold::Firm,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_gives_its_signal_and_no_counter_example_does() {
        let mut wrong = Vec::new();
        for (rule, _) in RULES.iter() {
            wrong.extend(rule.examples.iter().filter(|text| signal(text) != Some(rule.signal)));
            wrong.extend(rule.counter_examples.iter().filter(|text| signal(text) == Some(rule.signal)));
        }
        assert_eq!(wrong, Vec::<&String>::new());
    }

    #[test]
    fn carrying_on_ends_a_stop_but_not_a_hold() {
        let hold = |messages: [&str; 2]| after(messages.map(signal));
        assert_eq!(hold(["stop", "carry on"]), Hold::None);
        assert_eq!(hold(["don't act until I say so", "carry on"]), Hold::Firm);
    }
}

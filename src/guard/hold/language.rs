//! The format of the files in `languages/`.
//!
//! A pattern is a regular expression in which each line is one more alternative, `{name}` is an entry of the file's
//! `[words]`, and `\w` is anything but a space or a comma. It sees text as [`spoken`](super::spoken::spoken) leaves it.

use std::collections::{BTreeMap, HashMap};

use once_cell::sync::{Lazy, OnceCell};
use regex::Regex;
use serde::Deserialize;

use super::{Operation, Signal};

const FILES: [&str; 6] = [
    include_str!("languages/en.toml"),
    include_str!("languages/de.toml"),
    include_str!("languages/es.toml"),
    include_str!("languages/fr.toml"),
    include_str!("languages/pt.toml"),
    include_str!("languages/zh.toml"),
];

pub static LANGUAGES: Lazy<Vec<Language>> = Lazy::new(|| FILES.into_iter().map(Language::parse).collect());
/// Each character that is read as another.
pub static SPELLING: Lazy<HashMap<char, char>> = Lazy::new(|| {
    let pairs = LANGUAGES.iter().flat_map(|language| language.spelling.split_whitespace());
    pairs.filter_map(|pair| pair.chars().next().zip(pair.chars().nth(1))).collect()
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    /// Its patterns need Chinese characters, so other messages do not pay for compiling them.
    #[serde(default)]
    pub is_han: bool,
    /// Pairs of a character and the one that patterns have for it.
    #[serde(default)]
    spelling: String,
    /// Replacements, made while the text still has its accents and apostrophes.
    #[serde(default)]
    pub rewrites: Vec<(Pattern, String)>,
    pub replies: Replies,
    pub context: Context,
    #[serde(rename = "signal")]
    pub rules: Vec<Rule>,
    pub bans: Bans,
    pub operations: BTreeMap<Operation, Verb>,
    /// Messages by their whole reading, as it is stored. Those under `nothing` set no hold and no ban.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
    pub examples: BTreeMap<String, Vec<String>>,
}

/// Answers to a question of ours, besides the signals `yes` and `go`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replies {
    pub yes: Vec<String>,
    pub always: Vec<String>,
    /// These count as the first word, too.
    pub no: Vec<String>,
}

/// What changes the meaning of a phrase.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Context {
    /// Anywhere in a message, it makes a go-ahead unclear.
    pub qualifier: Pattern,
    /// A question that asks for an answer, where others only ask for agreement or are polite orders.
    pub inquiry: Pattern,
    /// A sentence that is no hold and no stop, such as "if a test fails, stop".
    pub no_hold: Pattern,
    /// "Don't change anything, just fix": the limit of a task. It may span sentences.
    pub scope: Pattern,
    /// Within a `scope` and the words after it, a task that changes nothing after all: "just update me".
    pub looking: Pattern,
}

/// The first rule that matches a sentence gives its signal.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
pub struct Rule {
    pub signal: Signal,
    /// A go-ahead that names nothing.
    #[serde(default)]
    pub is_general: bool,
    pub pattern: Pattern,
    pub examples: Vec<String>,
    /// Each must give another signal, or none.
    #[serde(default)]
    pub counter_examples: Vec<String>,
}

/// Patterns for a sentence in which `§` stands for the verb of an operation.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bans {
    pub forbids: Pattern,
    /// It looks like a ban, and reports a fault or gives advice.
    pub reports: Pattern,
    /// A ban that is meant to last.
    pub never: Pattern,
    /// Leave in so many words.
    pub permits: Pattern,
    /// An imperative.
    pub orders: Pattern,
    /// The verb has no object, or one that singles nothing out.
    pub whole: Pattern,
    /// The verb is one of several, of which another may call for a hold on everything.
    pub joined: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verb {
    pub verb: Pattern,
    /// Where the verb, as `§`, is about code or text and not about a tool call.
    pub other_senses: Option<Pattern>,
}

/// Compiled when it is first needed, which for most is never.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    source: String,
    regex: OnceCell<Regex>,
}

impl From<String> for Pattern {
    fn from(lines: String) -> Self {
        Self { source: alternatives(&lines), regex: OnceCell::new() }
    }
}

impl Pattern {
    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            Regex::new(&self.source.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[^ ,]")).expect("the tests compile it")
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }
}

fn alternatives(lines: &str) -> String {
    format!("(?:{})", lines.trim_end_matches('\n').replace('\n', "|"))
}

impl Language {
    fn parse(file: &str) -> Self {
        let mut table: toml::Table = toml::from_str(file).expect("the tests parse it");
        let words = table.remove("words").and_then(|words| words.try_into().ok()).expect("the tests parse it");
        let mut all = toml::Value::Table(table);
        fill_in(&mut all, &words);
        all.try_into().expect("the tests parse it")
    }
}

fn fill_in(value: &mut toml::Value, words: &HashMap<String, String>) {
    match value {
        toml::Value::String(text) => *text = expanded(text, words),
        toml::Value::Array(items) => items.iter_mut().for_each(|item| fill_in(item, words)),
        toml::Value::Table(table) => table.iter_mut().for_each(|(_, item)| fill_in(item, words)),
        _ => {}
    }
}

fn expanded(pattern: &str, words: &HashMap<String, String>) -> String {
    let mut pieces = pattern.split('{');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        match piece.split_once('}').and_then(|(name, rest)| Some((words.get(name)?, rest))) {
            Some((lines, rest)) => done + &expanded(&alternatives(lines), words) + rest,
            None => done + "{" + piece,
        }
    })
}

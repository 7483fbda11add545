//! The shipped data, compiled. Its format is described in `rules.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::label::Label;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    pub labels: Vec<Label>,
    phrases: String,
    terms: String,
    hints: String,
    fields: String,
    pub examples: Vec<String>,
    pub counter_examples: Vec<String>,
}

#[derive(Deserialize)]
struct Rules {
    rule: Vec<Rule>,
}

#[derive(Deserialize)]
struct Language {
    words: BTreeMap<String, String>,
    cues: BTreeMap<String, String>,
}

pub struct Topic {
    pub phrases: Regex,
    pub terms: Regex,
    pub hints: Regex,
    pub fields: Regex,
}

pub struct Cues {
    pub acquaintance: Regex,
    pub third_person: Regex,
    pub speaker: Regex,
    pub owner: Regex,
    pub harmless: Regex,
    pub technical: Regex,
    pub invented: Regex,
    pub supposed: Regex,
    pub impersonal: Regex,
    pub person_column: Regex,
}

pub static RULES: LazyLock<Vec<Rule>> =
    LazyLock::new(|| toml::from_str::<Rules>(include_str!("rules.toml")).expect("the shipped rules are valid").rule);

static LANGUAGE: LazyLock<Language> =
    LazyLock::new(|| toml::from_str(include_str!("language.toml")).expect("the shipped cues are valid"));

/// In the order of [`RULES`].
pub static TOPICS: LazyLock<Vec<Topic>> = LazyLock::new(|| {
    let compile = |rule: &Rule| Topic {
        phrases: whole_words(&rule.phrases),
        terms: whole_words(&rule.terms),
        hints: whole_words(&rule.hints),
        fields: whole_words(&rule.fields),
    };
    RULES.iter().map(compile).collect()
});

pub static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let cue = |name: &str| whole_words(&LANGUAGE.cues[name]);
    Cues {
        acquaintance: cue("acquaintance"),
        third_person: cue("third_person"),
        speaker: cue("speaker"),
        owner: cue("owner"),
        harmless: cue("harmless"),
        technical: cue("technical"),
        invented: cue("invented"),
        supposed: cue("supposed"),
        impersonal: cue("impersonal"),
        person_column: cue("person_column"),
    }
});

/// Compiles a pattern of ours for folded text, which is not UTF-8.
pub fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).multi_line(true).build().expect("a shipped pattern is valid")
}

fn whole_words(list: &str) -> Regex {
    if list.is_empty() {
        return pattern("[a&&b]");
    }
    let expand =
        |source: String, (name, words): (&String, &String)| source.replace(&format!("<{name}>"), &any_of(words));
    // An entry may end with a full stop, after which no word ends.
    pattern(&format!(r"\b{}(?:\b|\b{{end-half}})", LANGUAGE.words.iter().fold(any_of(list), expand)))
}

fn any_of(list: &str) -> String {
    format!("(?:{})", list.trim().replace(", ", "|").replace('\n', "|"))
}

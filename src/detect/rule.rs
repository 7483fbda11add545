//! The format of `rules/*.toml`.
//!
//! Patterns match bytes of the folded view: `\x80` is a letter outside ASCII, `\x81` is any other character outside
//! it, `.` takes line ends too, and the escape `\n` reads as a backslash and a line feed. The longest match counts.

use std::{
    cell::OnceCell,
    collections::BTreeMap,
    ops::{Deref, Range},
    sync::LazyLock,
};

use serde::Deserialize;

use super::{
    Entity,
    context::{Announced, Context, Contexts, Vocabulary},
    fold::{SEPARATOR, splits_word},
    pattern::Pattern,
    validate::{Candidate, Validator, is_local_address},
};
use crate::label::Label;

/// Of two rules that find the same span, the earlier names it.
const FILES: &[&str] = &[
    include_str!("rules/vendors/cloud.toml"),
    include_str!("rules/vendors/models.toml"),
    include_str!("rules/vendors/development.toml"),
    include_str!("rules/vendors/business.toml"),
    include_str!("rules/credentials.toml"),
    include_str!("rules/ids.toml"),
    include_str!("rules/personal.toml"),
    include_str!("rules/dates.toml"),
    include_str!("rules/phones.toml"),
    include_str!("rules/addresses.toml"),
    include_str!("rules/names.toml"),
];

pub(super) static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let parse = |file: &&str| toml::from_str::<RuleFile>(file).unwrap_or_else(|error| panic!("{error}"));
    let (rules, contexts): (Vec<_>, Vec<_>) = FILES.iter().map(parse).map(|file| (file.rule, file.context)).unzip();
    let vocabulary = Vocabulary::new(contexts.into_iter().flatten());
    let mut rules: Vec<Rule> = rules.into_iter().flatten().collect();
    for rule in &mut rules {
        rule.wanted = rule.context.as_ref().map_or(0, |name| vocabulary.named(name));
        rule.unwanted = rule.unless.as_ref().map_or(0, |name| vocabulary.named(name));
    }
    Rules { birth: vocabulary.named("birth"), other: vocabulary.named("other"), list: rules, vocabulary }
});

pub(super) struct Rules {
    list: Vec<Rule>,
    pub vocabulary: Vocabulary,
    birth: Contexts,
    other: Contexts,
}

impl Rules {
    /// Whether a field of this name holds an id, an order number or the like.
    pub fn names_something_else(&self, name: &[u8]) -> bool {
        let announced = self.vocabulary.announced(name);
        announced.overruled || announced.distance(self.other).is_some()
    }
}

impl Deref for Rules {
    type Target = [Rule];

    fn deref(&self) -> &[Rule] {
        &self.list
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    rule: Vec<Rule>,
    /// Any file may use these.
    #[serde(default)]
    context: BTreeMap<String, Context>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(test), expect(dead_code, reason = "ids, references and examples are for readers and the tests"))]
pub(super) struct Rule {
    pub id: String,
    pub label: Label,
    /// The rule is tried where one of these starts, in any case. Without any, it is tried at every number.
    #[serde(default)]
    pub anchors: Vec<String>,
    /// An anchor counts in the middle of a word too, as in `PGPASSWORD`.
    #[serde(default)]
    pub inside_words: bool,
    /// Must end where the anchor or number starts. Its length must be bounded.
    pub after: Option<Pattern>,
    /// The same, but is part of the value, and starts a word.
    lead: Option<Pattern>,
    /// Runs from the anchor to the value, and stays in the text.
    pub intro: Option<Pattern>,
    /// The value. Without one, a quoted string or a bare word.
    #[serde(default = "string_or_word")]
    pub pattern: Pattern,
    /// Must start where the value ends. Its length must be bounded.
    followed_by: Option<Pattern>,
    validator: Option<Validator>,
    /// Names a `[context.NAME]` that must announce the value. Of two rules for one number, the nearer context wins.
    context: Option<String>,
    /// Names one that must not.
    unless: Option<String>,
    #[serde(skip)]
    pub wanted: Contexts,
    #[serde(skip)]
    unwanted: Contexts,
    routine: Option<Routine>,
    #[serde(default)]
    pub references: Vec<String>,
    /// Texts with each value between `«` and `»`. A text without them is one value.
    pub examples: Vec<String>,
    /// Texts in which no rule may find anything.
    pub counter_examples: Vec<String>,
}

/// When a value is [`Entity::routine`].
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Routine {
    UnlessBirth,
    LocalAddress,
}

/// A double quote that could end a JSON string ends every kind of value, and an escape is taken whole or not at all.
fn string_or_word() -> Pattern {
    let source = r#"(?x)
        " ([^"\\\r\n]|\\.)* "?
      | ' ([^'"\\\r\n]|\\[^\r\n]|"[^,:}\]\s'"\\])* '?
      | ` [^`"\\\r\n]* `
      | \\" ([^"\\\r\n]|\\/|\\\\(\\.|[^"\\]))* (\\")?
      | \\\\\\" [^"\\\r\n]* \\\\\\"
      | ([^\x00-\x20"'`\\]|\\{1,2}[^\x00-\x20"'`\\])+"#;
    source.to_owned().into()
}

impl Rule {
    /// If the text before an anchor or number is what the rule asks for, how many words back its context stands.
    /// `announced` keeps what that text says for the next rule.
    #[inline]
    pub fn distance(&self, before: &[u8], announced: &OnceCell<Announced>) -> Option<usize> {
        let read = || announced.get_or_init(|| RULES.vocabulary.announced(before));
        let distance = if self.wanted == 0 { 0 } else { read().distance(self.wanted)? };
        let is_denied = || self.unwanted != 0 && read().distance(self.unwanted).is_some();
        (self.after.as_ref().is_none_or(|after| after.ending(before).is_some()) && !is_denied()).then_some(distance)
    }

    /// The entity that a match of the pattern amounts to, if any.
    pub fn accept(&self, view: &[u8], anchor: usize, matched: Range<usize>) -> Option<Entity> {
        if !may_end(view, matched.end)
            || self.followed_by.as_ref().is_some_and(|next| next.longest(&view[matched.end..]).0.is_none())
        {
            return None;
        }
        let start = matched.start - self.lead.as_ref().map_or(Some(0), |lead| lead.ending(&view[..matched.start]))?;
        if start < matched.start && splits_word(view, start) {
            return None;
        }
        let matched = start..matched.end;
        let range = match self.validator {
            Some(validator) => validator.check(&Candidate { view, anchor, range: matched })?,
            None => matched,
        };
        let routine = self.routine.is_some_and(|routine| match routine {
            Routine::UnlessBirth => RULES.vocabulary.announced(&view[..range.start]).distance(RULES.birth).is_none(),
            Routine::LocalAddress => is_local_address(&view[range.clone()]),
        });
        Some(Entity { routine, ..Entity::certain(range, self.label.clone()) })
    }
}

/// Two separators may be the halves of a surrogate pair or parts of one escape.
fn may_end(view: &[u8], at: usize) -> bool {
    !splits_word(view, at) && view.get(at.saturating_sub(1)..=at) != Some(&[SEPARATOR; 2])
}

//! Text to the routing rule that it matches.
//!
//! [`Policies`] joins the shipped rules in `rules.toml` with the user's. A shipped topic counts only when it is
//! about somebody: `subject` decides that for prose and `record` for data. What `origin` takes for source code must
//! hold a whole record. The user's own patterns and labels count in any text.

mod origin;
mod passage;
mod record;
mod subject;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::{cell::LazyCell, cmp::Reverse};

pub use self::origin::is_from_public_web;
use self::{
    passage::{Passage, unescaped},
    record::{Records, SourceRecords},
    subject::Subjects,
    vocabulary::{RULES, TOPICS, Topic},
};
use super::topics::{CORRECTED, Meaning};
use crate::{
    config::{RouterSettings, Sensitivity, TextPattern, ToolResults},
    detect::Entity,
    label::Label,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    pub rule: String,
    pub sensitivity: Sensitivity,
}

struct Policy {
    name: String,
    enabled: bool,
    sensitivity: Sensitivity,
    /// Its place among the shipped rules.
    shipped: Option<usize>,
    patterns: Vec<TextPattern>,
    labels: Vec<Label>,
}

impl Policy {
    fn new(name: &str, shipped: Option<usize>) -> Self {
        let sensitivity = Sensitivity::Sensitive;
        Self { name: name.into(), enabled: true, sensitivity, shipped, patterns: Vec::new(), labels: Vec::new() }
    }
}

/// The rules in force. The highest sensitivity wins, then the earlier rule, and no match is `public`.
pub struct Policies {
    ranked: Vec<Policy>,
    strict: bool,
}

impl Policies {
    pub fn new(settings: &RouterSettings) -> Self {
        let mut ranked: Vec<_> = RULES.iter().enumerate().map(|(at, rule)| Policy::new(&rule.name, Some(at))).collect();
        ranked.push(Policy::new(CORRECTED, None));
        for rule in &settings.rules {
            let at = ranked.iter().position(|policy| policy.name == rule.name).unwrap_or_else(|| {
                ranked.push(Policy::new(&rule.name, None));
                ranked.len() - 1
            });
            let policy = &mut ranked[at];
            policy.enabled = rule.enabled.unwrap_or(policy.enabled);
            policy.sensitivity = rule.sensitivity.unwrap_or(policy.sensitivity);
            policy.patterns.extend_from_slice(&rule.patterns);
            policy.labels.extend_from_slice(&rule.labels);
        }
        ranked.retain(|policy| policy.enabled && policy.sensitivity > Sensitivity::Public);
        ranked.sort_by_key(|policy| Reverse(policy.sensitivity));
        Self { ranked, strict: settings.tool_results == ToolResults::Strict }
    }

    /// Judges a user's message. Where the topic model has read it, that has the last word on a topic's terms.
    pub fn message(&self, text: &[u16], entities: &[Entity], meaning: Option<&Meaning>) -> Option<Match> {
        self.prose(text, entities, false, meaning)
    }

    /// Judges one paragraph of a memory file or of the system prompt.
    pub fn memory(&self, text: &[u16], entities: &[Entity]) -> Option<Match> {
        self.prose(text, entities, true, None)
    }

    /// Judges a tool result. `paths` are the files or URLs that the call named.
    pub fn result(&self, text: &[u16], entities: &[Entity], paths: &[String]) -> Option<Match> {
        let whole = Passage::new(unescaped(text));
        let mut view = whole.cased.clone();
        origin::blank_source(&mut view, text, paths);
        let is_web_page = origin::is_web_page(&view, paths);
        let in_source = (view != whole.cased).then(|| SourceRecords::find(&whole, entities));

        let is_left = |entity: &&Entity| view.get(entity.range()).is_some_and(|value| !value.trim_ascii().is_empty());
        let left: Vec<_> = entities.iter().filter(is_left).cloned().collect();
        let rest = Passage::new(view);
        let records = if is_web_page { Records::on_web_page(&rest, &left) } else { Records::find(&rest, &left) };
        let subjects = (self.strict && !is_web_page).then(|| Subjects::find(&rest, &left));
        self.first(text, &whole, entities, None, |labels, topic| {
            subjects.as_ref().is_some_and(|subjects| {
                has_label(&left, labels) || topic.phrases.is_match(&rest.words) || subjects.raise(topic)
            }) || records.mention(topic)
                || records.have_field(topic)
                || (!is_web_page && in_source.as_ref().is_some_and(|records| records.have(topic)))
        })
    }

    fn prose(&self, text: &[u16], entities: &[Entity], is_note: bool, meaning: Option<&Meaning>) -> Option<Match> {
        let passage = &Passage::new(unescaped(text));
        let (subjects, records) = (Subjects::find(passage, entities), Records::find(passage, entities));
        self.first(text, passage, entities, meaning, |labels, topic| {
            has_label(entities, labels)
                || topic.phrases.is_match(&passage.words)
                || (meaning.is_none_or(|meaning| !meaning.is_harmless) && subjects.raise(topic))
                || (is_note && subjects.imply(topic))
                || records.mention(topic)
                || records.have_field(topic)
        })
    }

    fn first(
        &self,
        text: &[u16],
        passage: &Passage,
        entities: &[Entity],
        meaning: Option<&Meaning>,
        shipped_matches: impl Fn(&[Label], &Topic) -> bool,
    ) -> Option<Match> {
        // A user's pattern may be in any script, so it gets back what folding dropped.
        let unfolded = LazyCell::new(|| {
            let unit = |(&byte, &unit): (&u8, &u16)| if byte.is_ascii() { byte.into() } else { unit };
            String::from_utf16_lossy(&passage.cased.iter().zip(text).map(unit).collect::<Vec<_>>())
        });
        let policy = self.ranked.iter().find(|policy| {
            has_label(entities, &policy.labels)
                || meaning.is_some_and(|meaning| meaning.rules.contains(&policy.name))
                || policy.patterns.iter().any(|pattern| pattern.0.is_match(&unfolded))
                || policy.shipped.is_some_and(|at| shipped_matches(&RULES[at].labels, &TOPICS[at]))
        })?;
        Some(Match { rule: policy.name.clone(), sensitivity: policy.sensitivity })
    }
}

fn has_label(entities: &[Entity], labels: &[Label]) -> bool {
    entities.iter().any(|entity| labels.contains(&entity.label))
}

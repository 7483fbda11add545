//! Where the names model runs in a session, and when a name is hidden.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use regex::Regex;

use super::Redactor;
use crate::{
    Result,
    conversation::Part,
    detect::{Entity, Found, Search, Source, Unread, is_well_known, placeholder, prose::Writer},
    text::utf8,
};

/// A name this near to an identifier is that of whom it identifies, however famous.
const BESIDE: usize = 24;
const CUE_REACH: usize = 40;

/// What comes before a name that the model is expected to know.
static ASKS_ABOUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i)\b(who (is|was|were)|who's|wer (ist|war)|qui (est|était)|quién (es|fue|era)|quem (é|foi)|style of|biography of",
        r"|(book|novel|poem|song|album|film|movie|painting)s? by",
        r"|president|senator|king|queen|pope|emperor|minister|philosopher|poet|painter|composer|singer|actor|actress) \z",
    ))
    .expect("the tests run it")
});

/// After it, this shows that the person is one from the writer's own life.
static OWN_LIFE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\A[^.?!]*\b(i|me|my|we|us|our)\b").expect("the tests run it"));

/// The entities that must be hidden in each of some texts.
pub(super) struct Findings {
    pub entities: Vec<Vec<Entity>>,
    pub unread: Option<Unread>,
}

impl Redactor {
    /// What the rules and the model find in a message, each marked as routine or not.
    pub fn entities_in(&self, text: &[u16], search: Search) -> Result<Found> {
        let mut found = self.policy.scan_with_model(text, (self.policy.markers.as_typed)(text), search)?;
        let is_name = |entity: &Entity| entity.label.as_str() == "PERSON";
        if !found.entities.iter().any(is_name) {
            return Ok(found);
        }
        let mut identifiers = placeholder::entities(text);
        identifiers.extend(found.entities.iter().cloned());
        identifiers.retain(|entity| !entity.routine && !is_name(entity) && !entity.label.is_secret());
        identifiers.sort_by_key(|entity| entity.end);
        for name in found.entities.iter_mut().filter(|entity| is_name(entity) && entity.source == Source::Model) {
            let next = identifiers.get(identifiers.partition_point(|other| other.end + BESIDE < name.start));
            if next.is_some_and(|other| other.start <= name.end + BESIDE) {
                name.routine &= !is_well_known(&utf8(&text[name.range()]));
            } else {
                name.routine |= ASKS_ABOUT.is_match(&utf8(&text[name.start.saturating_sub(CUE_REACH)..name.start]))
                    && !OWN_LIFE.is_match(&utf8(&text[name.end..text.len().min(name.end + 2 * CUE_REACH)]));
            }
        }
        Ok(found)
    }

    /// The model reads prompts, tool results and workspace files, but not the `public` ones among them. If the user has
    /// set a budget, all but the latest prompt share it, the latest first.
    pub(super) fn hidden_in(&self, texts: &[(&[u16], Part)], public: &[&[u16]]) -> Result<Findings> {
        let settings = &self.policy.config.ner;
        let latest = texts.iter().rposition(|(_, part)| *part == Part::Prompt);
        let (budget, mut deadline) = (settings.budget_ms.filter(|_| !settings.required), None);
        let mut findings = Findings { entities: Vec::with_capacity(texts.len()), unread: None };
        for (at, (text, part)) in texts.iter().enumerate().rev() {
            let mut search = || {
                let budget = budget.filter(|_| Some(at) != latest).map(Duration::from_millis);
                Search {
                    deadline: budget.map(|budget| *deadline.get_or_insert(Instant::now() + budget)),
                    ..Search::default()
                }
            };
            let Found { mut entities, unread } = match part {
                Part::Prompt => self.entities_in(text, search())?,
                Part::System | Part::UnseenResult | Part::RawResult | Part::Block
                    if settings.tool_results && !public.contains(text) =>
                {
                    self.policy.scan_with_model(text, 0..text.len(), Search { writer: Writer::Tool, ..search() })?
                }
                _ => Found { entities: self.policy.scan(text)?, unread: None },
            };
            entities.retain(|entity| self.policy.action(entity).hides());
            findings.entities.push(entities);
            findings.unread = findings.unread.or(unread);
        }
        findings.entities.reverse();
        Ok(findings)
    }
}

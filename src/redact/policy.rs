//! Which entities are hidden, blocked, warned of or let through.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Arc, PoisonError, RwLock},
};

use serde::Serialize;

use super::{
    Markers, json,
    owner_terms::{OwnerTerms, is_owners},
    spelling,
};
use crate::{
    Result,
    config::{Action, Config},
    detect::{self, Entity, Found, Recognizer, Search, placeholder, terms::Terms},
    label::Label,
    text::{Memo, check_length},
};

pub struct Policy {
    pub config: Config,
    pub markers: Markers,
    terms: Option<Terms>,
    owner_terms: RwLock<Arc<OwnerTerms>>,
    scans: Option<Memo<Arc<Scan>>>,
    /// What the names model has found in the texts that it has read whole.
    readings: Memo<Vec<Entity>>,
}

/// What the rules and the user's terms find in a text.
#[derive(Clone)]
struct Scan {
    entities: Vec<Entity>,
    /// Where the allowlist lets a value pass.
    exempt: Vec<Range<usize>>,
}

impl Policy {
    pub fn new(config: Config) -> Self {
        Self {
            terms: Terms::new(&config.terms),
            config,
            markers: Markers::NONE,
            owner_terms: RwLock::default(),
            scans: None,
            readings: Memo::new(Vec::len),
        }
    }

    /// For conversations: a text that was scanned before is not scanned again.
    pub fn remembering(config: Config, markers: Markers) -> Self {
        Self { scans: Some(Memo::new(|scan| scan.entities.len() + scan.exempt.len())), markers, ..Self::new(config) }
    }

    pub(super) fn owner_terms(&self) -> Arc<OwnerTerms> {
        self.owner_terms.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn set_owner_terms(&self, terms: OwnerTerms) {
        *self.owner_terms.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(terms);
    }

    /// Changes whenever what is hidden does.
    pub fn revision(&self) -> i64 {
        self.owner_terms().revision
    }

    /// All that the rules and the user's terms find, less the allowlist.
    pub fn scan(&self, text: &[u16]) -> Result<Vec<Entity>> {
        Ok(self.scanned(text)?.entities)
    }

    fn scanned(&self, text: &[u16]) -> Result<Scan> {
        check_length(text.len())?;
        match &self.scans {
            Some(scans) => {
                scans.get((text, self.revision()), || Ok(Arc::new(self.scan_afresh(text)))).map(Arc::unwrap_or_clone)
            }
            None => Ok(self.scan_afresh(text)),
        }
    }

    fn scan_afresh(&self, text: &[u16]) -> Scan {
        #[cfg(test)]
        super::tests::note_reading(text);
        let mut entities = detect::scan(text);
        let allowed: Vec<_> = entities.extract_if(.., |entity| self.allows(entity, text)).collect();
        let exempt: Vec<_> = allowed.iter().map(Entity::range).collect();
        // The allowlist has no say over what the owner has hidden since.
        let own = self.owner_terms();
        let by_owner = allowed.iter().filter(|entity| own.allows(&entity.label, &text[entity.range()]));
        let by_owner: Vec<_> = by_owner.map(Entity::range).collect();
        let mut terms = self.terms_in(text);
        terms.retain(|term| {
            !self.allows(term, text)
                && !lies_in(if is_owners(&term.label) { &by_owner } else { &exempt }, &term.range())
        });
        Scan { entities: self.with_terms(entities, terms), exempt }
    }

    /// The same whatever the allowlist says, for a record or a reviewer.
    pub(super) fn scan_all(&self, text: &[u16]) -> Vec<Entity> {
        self.with_terms(detect::scan(text), self.terms_in(text))
    }

    /// Those of the settings and those of the owner's `hide`.
    pub(super) fn terms_in(&self, text: &[u16]) -> Vec<Entity> {
        self.terms.iter().flat_map(|terms| find_terms(terms, text)).chain(self.owner_terms().find(text)).collect()
    }

    /// What overlaps takes the label with the strictest action, so that an allowed value cannot carry a term out,
    /// nor an allowed term a secret.
    fn with_terms(&self, mut parts: Vec<Entity>, terms: Vec<Entity>) -> Vec<Entity> {
        if terms.is_empty() {
            return parts;
        }
        parts.extend(terms);
        parts.sort_by_key(|part| part.start);
        let mut merged = detect::merge(parts.clone());
        let strictness = |entity: &Entity| {
            let action = self.action(entity);
            (action == Action::Block, action.hides(), action == Action::Warn, entity.label.is_secret())
        };
        let mut parts = parts.into_iter().peekable();
        for whole in &mut merged {
            while let Some(part) = parts.next_if(|part| part.start < whole.end) {
                if strictness(&part) > strictness(whole) {
                    whole.label = part.label;
                }
            }
        }
        merged
    }

    fn allows(&self, entity: &Entity, text: &[u16]) -> bool {
        let (label, value) = (&entity.label, &text[entity.range()]);
        self.owner_allows(label, value) || (!is_owners(label) && self.config.allowlist.allows(label, value))
    }

    /// The same, with what the names model finds in `read`. Where the two overlap, the whole is one entity.
    pub fn scan_with_model(&self, text: &[u16], read: Range<usize>, search: Search) -> Result<Found> {
        let Scan { mut entities, exempt } = self.scanned(text)?;
        if self.config.model.trim() == "none" {
            return Ok(Found { entities, unread: None });
        }
        let key = (&text[read.clone()], search.labels, search.writer, self.revision());
        let Found { entities: mut named, unread } = if let Some(entities) = self.readings.peek(key) {
            Found { entities, unread: None }
        } else {
            let found = Recognizer(&self.config).find(key.0, if read.start == 0 { &entities } else { &[] }, search)?;
            found.unread.is_none().then(|| self.readings.keep(key, found.entities.clone()));
            found
        };
        named.retain(|entity| search.writer != detect::prose::Writer::Tool || self.action(entity) != Action::Allow);
        if named.is_empty() {
            return Ok(Found { entities, unread });
        }
        for entity in &mut named {
            (entity.start, entity.end) = (entity.start + read.start, entity.end + read.start);
        }
        // The model takes a placeholder, or the first half of an allowed address, for a name.
        let placeholders: Vec<_> = placeholder::find(text).into_iter().map(|(range, _)| range).collect();
        named.retain(|name| {
            !self.allows(name, text) && !lies_in(&exempt, &name.range()) && !lies_in(&placeholders, &name.range())
        });
        entities.extend(named);
        Ok(Found { entities: detect::merge(entities), unread })
    }

    /// What happens to the entity on its way to a model or a channel.
    pub fn action(&self, entity: &Entity) -> Action {
        let default = match entity {
            _ if is_owners(&entity.label) => Action::Redact,
            Entity { routine: true, .. } => Action::Allow,
            _ => self.config.guardrail_mode.into(),
        };
        self.config.entity_actions.get(&entity.label).copied().unwrap_or(default)
    }

    /// Whether a value is hidden unless the settings name its label.
    pub fn hides_by_default(&self) -> bool {
        Action::from(self.config.guardrail_mode).hides()
    }

    /// The entities in `text` that must not reach a model or a channel.
    pub fn hidden(&self, text: &[u16]) -> Result<Vec<Entity>> {
        let mut entities = self.scan(text)?;
        entities.retain(|entity| self.action(entity).hides());
        Ok(entities)
    }

    /// The same for a text that will not come again.
    pub fn hidden_once(&self, text: &[u16]) -> Vec<Entity> {
        let mut entities = self.scan_afresh(text).entities;
        entities.retain(|entity| self.action(entity).hides());
        entities
    }

    /// Whether the owner has let a value pass by their `allow`.
    pub(super) fn owner_allows(&self, label: &Label, value: &[u16]) -> bool {
        self.owner_terms().allows(label, value)
    }

    /// Whether a value that was hidden before still is: the settings may have changed since.
    pub fn still_hides(&self, label: &Label, value: &[u16]) -> bool {
        let entity = Entity::certain(0..value.len(), label.clone());
        self.action(&entity).hides() && !self.allows(&entity, value)
    }

    pub fn tally(&self, entities: &[Entity], action: Action) -> Tally {
        entities.iter().filter(|entity| self.action(entity) == action).map(|entity| &entity.label).collect()
    }
}

/// Where `terms` stand in a text, behind any escapes. The entities are in no order.
pub(super) fn find_terms(terms: &Terms, text: &[u16]) -> Vec<Entity> {
    let find = |text: &[u16]| {
        let mut found = terms.find(text);
        found.extend(json::blank_line_breaks(text).iter().flat_map(|blanked| terms.find(blanked)));
        found
    };
    json::confine(text, spelling::in_any(text, find))
}

/// `ranges` are sorted and apart.
pub(super) fn lies_in(ranges: &[Range<usize>], inner: &Range<usize>) -> bool {
    ranges.get(ranges.partition_point(|range| range.end < inner.end)).is_some_and(|range| range.start <= inner.start)
}

/// How many entities there are of each label.
#[derive(Debug, Default, Serialize)]
pub struct Tally(BTreeMap<Label, usize>);

impl Tally {
    /// How many values have each label.
    pub fn counts(&self) -> BTreeMap<&str, usize> {
        self.0.iter().map(|(label, count)| (label.as_str(), *count)).collect()
    }

    pub fn count(&self) -> usize {
        self.0.values().sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn labels(&self) -> Vec<&str> {
        self.0.keys().map(Label::as_str).collect()
    }
}

impl<'a> Extend<&'a Label> for Tally {
    fn extend<I: IntoIterator<Item = &'a Label>>(&mut self, labels: I) {
        for label in labels {
            *self.0.entry(label.clone()).or_default() += 1;
        }
    }
}

impl<'a> FromIterator<&'a Label> for Tally {
    fn from_iter<I: IntoIterator<Item = &'a Label>>(labels: I) -> Self {
        let mut tally = Self::default();
        tally.extend(labels);
        tally
    }
}

//! Finds the other places at which a text holds a value, with no session.

use std::{collections::HashSet, sync::Arc};

use once_cell::sync::Lazy;

use super::{Policy, file_values::FileValues, json, known::Known, policy::lies_in};
use crate::{
    Result,
    config::Config,
    detect::{self, Entity, placeholder},
    label::Label,
    store::{Spelling, StoredPlaceholder},
};

/// Of so many values, only secrets and names are kept whole, and so found behind escapes too.
const MANY: usize = 50_000;

static HIDES_ALL: Lazy<Policy> = Lazy::new(|| Policy::new(Config::default()));

/// The values of one text or of several, which are hidden wherever they stand.
pub struct Repeats<'a> {
    policy: &'a Policy,
    known: Known,
    /// What `known` learns from. Only the values and their labels are filled in.
    entries: Vec<StoredPlaceholder>,
    values: HashSet<Arc<[u16]>, foldhash::fast::RandomState>,
}

impl<'a> Repeats<'a> {
    /// Without a `policy`, every value that is learnt is hidden.
    pub fn new(policy: Option<&'a Policy>) -> Self {
        let policy = policy.unwrap_or_else(|| &HIDES_ALL);
        Self { policy, known: Known::new(), entries: Vec::new(), values: HashSet::default() }
    }

    /// Takes in the values of `entities`. The rules find a routine one anywhere.
    pub fn learn(&mut self, text: &[u16], entities: &[Entity]) {
        let wanted = entities.iter().filter(|entity| !entity.routine);
        self.learn_values(wanted.map(|entity| (&text[entity.range()], &entity.label)));
    }

    pub(super) fn learn_values<'v>(&mut self, values: impl Iterator<Item = (&'v [u16], &'v Label)>) {
        for (value, label) in values {
            if !self.values.contains(value) {
                let value: Arc<[u16]> = value.into();
                self.values.insert(value.clone());
                let (placeholder, label) = (Arc::default(), label.clone());
                self.entries.push(StoredPlaceholder {
                    placeholder,
                    label,
                    value: Some(value),
                    bare: false,
                    spelling: Spelling::Found(None),
                });
            }
        }
        self.known.learn(&self.entries);
    }

    /// `entities`, which are sorted and apart, with each other place at which `text` holds a value that was learnt.
    pub fn add_to(&self, text: &[u16], entities: Vec<Entity>) -> Result<Vec<Entity>> {
        Ok(joined(text, entities, self.known.find(text, false, self.policy)?))
    }
}

fn joined(text: &[u16], mut entities: Vec<Entity>, mut repeats: Vec<Entity>) -> Vec<Entity> {
    let found: Vec<_> = entities.iter().map(Entity::range).collect();
    repeats.retain(|repeat| !lies_in(&found, &repeat.range()));
    if repeats.is_empty() {
        return entities;
    }
    let placeholders: Vec<_> = placeholder::find(text).into_iter().map(|(range, _)| range).collect();
    repeats.retain(|repeat| !lies_in(&placeholders, &repeat.range()));
    entities.extend(json::confine(text, repeats));
    detect::merge(entities)
}

/// What the rules find, with each other place that has one of those values.
pub fn scan_with_repeats(text: &[u16]) -> Result<Vec<Entity>> {
    let entities = detect::scan(text);
    if entities.len() < MANY {
        return with_repeats(text, entities);
    }
    let (mut hashed, mut spelled) = (FileValues::default(), Repeats::new(None));
    let is_spelled = |entity: &&Entity| entity.label.is_secret() || entity.label.as_str() == "PERSON";
    let wanted = || entities.iter().filter(|entity| !entity.routine);
    hashed.learn(text, wanted().filter(|entity| !is_spelled(entity)));
    spelled.learn_values(wanted().filter(is_spelled).map(|entity| (&text[entity.range()], &entity.label)));
    let entities = if hashed.count() == 0 { entities } else { joined(text, entities, hashed.find(text)) };
    spelled.add_to(text, entities)
}

/// `entities`, which are sorted and apart, with each other place at which `text` holds one of their values.
pub fn with_repeats(text: &[u16], entities: Vec<Entity>) -> Result<Vec<Entity>> {
    if entities.iter().all(|entity| entity.routine) {
        return Ok(entities);
    }
    let mut repeats = Repeats::new(None);
    repeats.learn(text, &entities);
    repeats.add_to(text, entities)
}

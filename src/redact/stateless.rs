//! Redacting and restoring one text, with no session.

use std::{fmt::Write, ops::Range};

use foldhash::HashMap;
use once_cell::sync::Lazy;

use super::{json::Numbers, trie::Trie, vault::Vault};
use crate::{
    Error, Result,
    config::Strategy,
    detect::{Entity, placeholder},
    text::{Key, Rewrite, Text, check_length, utf16},
};

/// With no store to keep a key in, hashes are stable for as long as the process runs.
static PROCESS_KEY: Lazy<Key> = Lazy::new(Key::random);

pub struct Redaction {
    pub text: Text,
    /// Each stand-in as it is spelled in the text, with its value. Empty for masks, which cannot be restored.
    pub mapping: Vec<(String, Text)>,
}

/// Replaces `entities`, which are sorted and do not overlap.
pub fn redact(text: &[u16], entities: &[Entity], strategy: Strategy) -> Redaction {
    redact_into(&mut blank_vault(strategy), text, entities, strategy)
}

/// What [`redact`] would put in each entity's place, a line for each, for a caller that has the text and can do so more cheaply.
pub fn stand_ins(text: &[u16], entities: &[Entity], strategy: Strategy) -> String {
    let (numbers, mut lines) = (Numbers::of(text), String::new());
    if entities.is_empty() {
        return lines;
    }
    let lookalikes = placeholder::find(text);
    if strategy != Strategy::Token || !lookalikes.is_empty() {
        let mut vault = blank_vault(strategy);
        vault.reserve_all(&lookalikes);
        return entities.iter().map(|entity| stand_in(&mut vault, &numbers, entity, strategy).0 + "\n").collect();
    }
    // Here counting will do, which copies no value. Labels may share a stem, and then share its numbers.
    let (mut given, mut counts) = (HashMap::default(), HashMap::<_, u32>::default());
    for entity in entities {
        let quote = numbers.quote(entity.range());
        let (stem, number) = *given.entry((&text[entity.range()], quote.is_some())).or_insert_with(|| {
            let stem = placeholder::stem(&entity.label);
            (stem, *counts.entry(stem).and_modify(|count| *count += 1).or_insert(1))
        });
        let marks = quote.unwrap_or_default();
        writeln!(lines, "{marks}[{stem}_{number}]{marks}").expect("a string takes any text");
    }
    lines
}

pub(super) fn blank_vault(strategy: Strategy) -> Vault {
    Vault::new((strategy == Strategy::Hash).then(|| PROCESS_KEY.clone()))
}

pub(super) fn redact_into(vault: &mut Vault, text: &[u16], entities: &[Entity], strategy: Strategy) -> Redaction {
    if !entities.is_empty() {
        vault.reserve_all(&placeholder::find(text));
    }
    let mut rewrite = Rewrite::new(text);
    let (mut mapping, numbers) = (Vec::new(), Numbers::of(text));
    for entity in entities {
        let (value, known) = (&text[entity.range()], vault.entries.len());
        let (stand_in, bare) = stand_in(vault, &numbers, entity, strategy);
        rewrite.replace(entity.range(), stand_in.bytes().map(u16::from));
        // A bare number has a spelling for each kind of quote.
        if vault.entries.len() > known || (bare && strategy != Strategy::Mask) {
            mapping.push((stand_in, value.to_vec()));
        }
    }
    Redaction { text: rewrite.finish().unwrap_or_else(|| text.to_vec()), mapping }
}

/// What replaces the entity, and whether that had to be put in quotes.
pub(super) fn stand_in(vault: &mut Vault, numbers: &Numbers, entity: &Entity, strategy: Strategy) -> (String, bool) {
    let value = &numbers.text[entity.range()];
    let quote = numbers.quote(entity.range());
    let marks = quote.unwrap_or_default();
    let spelled = if strategy == Strategy::Mask {
        [marks, &"*".repeat(char::decode_utf16(value.iter().copied()).count()), marks].concat()
    } else {
        [marks, vault.placeholder_for(value, &entity.label, quote.is_some()), marks].concat()
    };
    (spelled, quote.is_some())
}

/// Puts the values back, in one pass: a value that looks like a placeholder is not restored again.
pub fn restore(text: &[u16], mapping: &[(String, Text)]) -> Result<Text> {
    check_length(text.len())?;
    let mut rewrite = Rewrite::new(text);
    for (range, index) in find_stand_ins(text, mapping.iter().map(|(stand_in, _)| utf16(stand_in)))? {
        rewrite.replace(range, mapping[index].1.iter().copied());
    }
    Ok(rewrite.finish().unwrap_or_else(|| text.to_vec()))
}

/// Where [`restore`] would put a value, with the index of its stand-in.
pub fn find_stand_ins(
    text: &[u16],
    stand_ins: impl Iterator<Item = impl AsRef<[u16]>>,
) -> Result<Vec<(Range<usize>, usize)>> {
    StandIns::new(stand_ins).find(text)
}

/// The keys of a mapping, to search many texts for.
pub struct StandIns(Trie<usize>);

impl StandIns {
    pub fn new(stand_ins: impl Iterator<Item = impl AsRef<[u16]>>) -> Self {
        let mut trie = Trie::default();
        for (index, stand_in) in stand_ins.enumerate() {
            trie.insert(stand_in.as_ref(), index);
        }
        Self(trie)
    }

    /// Where each stands, with its index.
    pub fn find(&self, text: &[u16]) -> Result<Vec<(Range<usize>, usize)>> {
        let mut found = Vec::new();
        let note = |range: Range<usize>, index: &usize| {
            found.push((range.clone(), *index));
            range.end
        };
        if self.0.find(text, |_| true, |_, _| true, note) < text.len() {
            return Err(Error::Argument("the mapping's keys are too repetitive to search for".into()));
        }
        Ok(found)
    }
}

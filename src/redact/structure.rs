//! A JSON value in a request, such as a tool call's arguments. Each string and number is read by itself, where no
//! escape disguises a value, and again with the keys around it, which say what it is.

use std::ops::Range;

use serde_json::Value;

use crate::{
    Result,
    conversation::Part,
    detect::Entity,
    text::{Text, utf16},
};

/// A longer string is a document, which says for itself what it holds.
const LONGEST_IN_OUTLINE: usize = 1024;
/// Less than the smallest picture takes in base64.
const SHORTEST_MEDIA: usize = 64;

/// The texts of a request, with those that are JSON taken apart.
pub struct Structured<'a> {
    texts: &'a [(&'a [u16], Part)],
    /// For each text, its structure if it has one, and where its leaves are among all.
    structures: Vec<(Option<Structure>, Range<usize>)>,
}

impl<'a> Structured<'a> {
    pub fn new(texts: &'a [(&'a [u16], Part)]) -> Self {
        let mut end = 0;
        let read = |(text, part): &(&[u16], Part)| {
            let structure =
                matches!(part, Part::Arguments | Part::Block).then(|| Structure::read(text, *part)).flatten();
            let start = end;
            end += structure.as_ref().map_or(1, |structure| structure.leaves.len());
            (structure, start..end)
        };
        Self { texts, structures: texts.iter().map(read).collect() }
    }

    /// Each plain text, and each leaf of the others.
    pub fn leaves(&self) -> Vec<(&[u16], Part)> {
        let mut leaves = Vec::with_capacity(self.texts.len());
        for ((text, part), (structure, _)) in self.texts.iter().zip(&self.structures) {
            match structure {
                Some(structure) => leaves.extend(structure.leaves.iter().map(|leaf| (&leaf[..], *part))),
                None => leaves.push((*text, *part)),
            }
        }
        leaves
    }

    /// `found` has the entities of each leaf.
    pub fn add_found_by_keys(
        &self,
        found: &mut [Vec<Entity>],
        scan: impl Fn(&[u16]) -> Result<Vec<Entity>>,
    ) -> Result<()> {
        for (structure, span) in &self.structures {
            if let Some(structure) = structure {
                structure.share_out(&scan(&structure.outline)?, &mut found[span.clone()]);
            }
        }
        Ok(())
    }

    /// From the changes to the leaves, those to the texts.
    pub fn join(&self, mut changes: Vec<Option<Text>>) -> Vec<Option<Text>> {
        let whole = |(structure, span): &(Option<Structure>, Range<usize>)| match structure {
            Some(structure) => structure.with(&changes[span.clone()]),
            None => changes[span.start].take(),
        };
        self.structures.iter().map(whole).collect()
    }
}

struct Structure {
    value: Value,
    part: Part,
    /// The keys, strings and numbers, in order.
    leaves: Vec<Text>,
    /// The value as JSON, without its long strings.
    outline: Text,
    /// For each unit of the outline that spells a part of a leaf, that leaf and the place in it.
    sources: Vec<Option<(usize, usize)>>,
}

impl Structure {
    /// `None` if `text` is no JSON, or nests too deeply. It is then read as any text is.
    fn read(text: &[u16], part: Part) -> Option<Self> {
        let value: Value = serde_json::from_str(&String::from_utf16(text).ok()?).ok()?;
        let mut structure = Self { value: Value::Null, part, leaves: vec![], outline: vec![], sources: vec![] };
        structure.add(&value, "");
        Some(Self { value, ..structure })
    }

    fn add(&mut self, value: &Value, key: &str) {
        match value {
            Value::Object(members) => {
                self.write("{");
                for (at, (key, member)) in members.iter().enumerate() {
                    self.write(if at == 0 { "" } else { ", " });
                    self.add_leaf(key, "\"");
                    self.write(": ");
                    self.add(member, key);
                }
                self.write("}");
            }
            Value::Array(items) => {
                self.write("[");
                for (at, item) in items.iter().enumerate() {
                    self.write(if at == 0 { "" } else { ", " });
                    self.add(item, key);
                }
                self.write("]");
            }
            Value::String(text) => self.add_leaf(if self.is_opaque(key, text) { "" } else { text }, "\""),
            Value::Number(number) => self.add_leaf(&number.to_string(), ""),
            other => self.write(&other.to_string()),
        }
    }

    /// What a provider signed or encrypted must go back as it came, and the bytes of a picture are no text.
    fn is_opaque(&self, key: &str, text: &str) -> bool {
        let key = key.to_lowercase();
        self.part == Part::Block
            && (key.contains("signature") || key.contains("encrypted") || key == "data")
            && text.len() >= SHORTEST_MEDIA
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte))
    }

    fn add_leaf(&mut self, text: &str, quote: &str) {
        let (leaf, units) = (self.leaves.len(), utf16(text));
        self.write(quote);
        for (at, unit) in units.iter().enumerate().filter(|_| units.len() <= LONGEST_IN_OUTLINE) {
            match u8::try_from(*unit) {
                Ok(byte @ (..b' ' | b'"' | b'\\')) => {
                    let quoted = utf16(&Value::from(char::from(byte).to_string()).to_string());
                    self.outline.extend(&quoted[1..quoted.len() - 1]);
                }
                _ => self.outline.push(*unit),
            }
            self.sources.resize(self.outline.len(), Some((leaf, at)));
        }
        self.write(quote);
        self.leaves.push(units);
    }

    fn write(&mut self, syntax: &str) {
        self.outline.extend(syntax.encode_utf16());
        self.sources.resize(self.outline.len(), None);
    }

    /// Adds what was found in the outline to `found`, which has the entities of each leaf.
    fn share_out(&self, in_outline: &[Entity], found: &mut [Vec<Entity>]) {
        for entity in in_outline {
            let places: Vec<_> = self.sources[entity.range()].iter().flatten().collect();
            for in_leaf in places.chunk_by(|one, next| one.0 == next.0) {
                let ((leaf, start), (_, last)) = (*in_leaf[0], *in_leaf[in_leaf.len() - 1]);
                found[leaf].push(Entity { start, end: last + 1, ..entity.clone() });
                found[leaf] = crate::detect::merge(std::mem::take(&mut found[leaf]));
            }
        }
    }

    /// The value as JSON, with each leaf that has changed. A number that has becomes a string.
    fn with(&self, changes: &[Option<Text>]) -> Option<Text> {
        fn rebuilt(value: &Value, next: &mut impl FnMut() -> Option<String>) -> Value {
            match value {
                Value::Object(members) => {
                    let members = members.iter();
                    members
                        .map(|(key, member)| (next().unwrap_or_else(|| key.clone()), rebuilt(member, next)))
                        .collect()
                }
                Value::Array(items) => items.iter().map(|item| rebuilt(item, next)).collect(),
                Value::String(_) | Value::Number(_) => next().map_or_else(|| value.clone(), Value::from),
                _ => value.clone(),
            }
        }
        let mut leaves = changes.iter();
        let mut next = || leaves.next()?.as_deref().map(String::from_utf16_lossy);
        changes.iter().any(Option::is_some).then(|| utf16(&rebuilt(&self.value, &mut next).to_string()))
    }
}

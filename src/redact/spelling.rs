//! A value has many spellings: searching a text for any of them, and noting what one that was found means.

use std::{ops::Range, sync::Arc};

use foldhash::HashSet;

use super::{
    escape::{self, Format},
    json::Numbers,
    vault::Vault,
};
use crate::{
    detect::{self, Entity, encoded::Encoded},
    store::{Spelling, StoredPlaceholder},
    text::{Text, ascii, utf16},
};

impl Vault {
    /// Gives a placeholder to each of a text's entities that has none, and notes how the text spells it.
    pub fn learn(&mut self, text: &[u16], entities: &[Entity], format: Format) {
        let numbers = Numbers::of(text);
        let is_bare = |entity: &Entity| numbers.quote(entity.range()).is_some();
        if entities.iter().all(|entity| self.knows(&text[entity.range()], is_bare(entity))) {
            return;
        }
        let ranges: Vec<_> = entities.iter().map(Entity::range).collect();
        let places = escape::locate(text, &ranges, format);
        let mut kind: Arc<str> = "".into();
        for (index, (entity, place)) in entities.iter().zip(&places).enumerate() {
            if index == 0 || !place.is_like(&places[index - 1]) {
                kind = place.kind().into();
            }
            let (value, bare) = (&text[entity.range()], is_bare(entity));
            if self.knows(value, bare) || self.only_recognises(value, &entity.label) {
                continue;
            }
            let spelled = String::from_utf16_lossy(value);
            let (meant, proper) = place.read(&spelled);
            // Quoted-printable breaks a long line so.
            let meant = if entity.label.is_secret() { meant } else { meant.replace("=\r\n", "").replace("=\n", "") };
            // What is misspelled would break another file of the kind, unless the kind was a wrong guess.
            let source = if proper || place.is_guessed() { kind.clone() } else { "misspelled".into() };
            let added = self.add(value, &entity.label, bare, Some(source));
            if meant != spelled && !meant.is_empty() {
                let (value, found) = (Some(utf16(&meant).into()), self.entries[added].clone());
                self.insert(StoredPlaceholder { value, spelling: Spelling::Meant, ..found });
            }
        }
    }
}

/// Both, because what looks like an escape may be none: `C:\Users\nancy`. The entities are in no order.
pub fn in_any(text: &[u16], find: impl Fn(&[u16]) -> Vec<Entity>) -> Vec<Entity> {
    let mut found = find(text);
    if let Some(decoded) = detect::decode(text) {
        // `a&#39;'` reads as `a''`, which is another spelling of the value, but that quote is the text's own.
        let written: HashSet<_> = found.iter().map(|entity| (entity.start, entity.end)).collect();
        let is_quote = |at: usize| matches!(ascii(text[at]), b'"' | b'\'');
        let takes_a_quote = |&Range { start, end }: &Range<usize>| {
            (written.contains(&(start + 1, end)) && is_quote(start))
                || (written.contains(&(start, end - 1)) && is_quote(end - 1))
        };
        found.extend(find(&decoded.text).into_iter().flat_map(|entity| {
            let places = decoded.origins(entity.range()).filter(|range| !takes_a_quote(range));
            places.map(move |range| Entity { start: range.start, end: range.end, ..entity.clone() })
        }));
    }
    // No part of an encoded stretch can be cut out, so all of it counts as the value.
    for Encoded { range, text } in detect::encoded::find(text) {
        let inside = find(&text).into_iter().min_by_key(|entity| !entity.label.is_secret());
        found.extend(inside.map(|entity| Entity { start: range.start, end: range.end, ..entity }));
    }
    found
}

/// What an escaped value stands for. `None` if it has no escape, or is too long to be decoded whole.
pub fn plain(value: &[u16]) -> Option<Text> {
    value.iter().find(|unit| !matches!(ascii(**unit), b'0'..=b'9' | b'@'..=b'Z' | b'a'..=b'z' | b' ' | b'+'..=b'.'))?;
    let decoded = detect::decode(value)?;
    let text = decoded.text.strip_suffix(&[b'\n'.into()]).unwrap_or(&decoded.text);
    (!text.is_empty() && decoded.origin(0..text.len())? == (0..value.len())).then(|| text.to_vec())
}

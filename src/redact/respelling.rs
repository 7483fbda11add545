//! Takes a placeholder that a model has misspelled for the one that it means, and stops one that means nothing.

use std::ops::Range;

use foldhash::HashSet;

use super::{Redactor, session::Session};
use crate::{
    Result,
    detect::placeholder::{
        LITERAL,
        loose::{self, Loose},
    },
    store::{Digest, SessionNames},
    text::{Key, Rewrite, Text, ascii, utf8},
};

/// A call's texts with their placeholders spelled rightly.
#[derive(Default)]
pub struct Respelled {
    /// `None` where nothing changes.
    pub texts: Vec<Option<Text>>,
    /// Those that the session never gave out, as they are written.
    pub unknown: Vec<String>,
}

fn digest(key: &Key, spelled: &[u16]) -> Digest {
    key.tag(&["spelling", &utf8(spelled)])
}

fn is_exact(text: &[u16], found: &Loose) -> bool {
    text[found.range.clone()].iter().copied().eq(found.name.encode_utf16())
}

/// Whether it stands where a program has a name of its own: assigned to, called, as an index, a member or a variable.
fn is_identifier(text: &[u16], Loose { range: Range { start, end }, has_brackets, .. }: &Loose) -> bool {
    let before = start.checked_sub(1).map_or(b'\n', |at| ascii(text[at]));
    let after: Vec<_> = text[*end..].iter().take(3).map(|unit| ascii(*unit)).collect();
    if *has_brackets {
        return ascii(text[*start]) == b'[' && (before.is_ascii_alphanumeric() || b"_)]".contains(&before));
    }
    let is_key = matches!((before, &after[..]), (b'\n', [b':', ..]) | (b'"' | b'\'', [b'"' | b'\'', b':', ..]));
    is_key
        || b"$.".contains(&before)
        || text[..*start].ends_with(&[0x24, 0x7B])
        || matches!(after[..], [b'=' | b'(', ..] | [b' ', b'=', ..])
}

impl Redactor {
    pub fn respell(&self, names: &SessionNames, texts: &[&[u16]]) -> Result<Respelled> {
        if texts.iter().all(|text| loose::find(text).is_empty()) {
            return Ok(Respelled { texts: vec![None; texts.len()], unknown: Vec::new() });
        }
        self.in_session(names, |session| session.respell(texts))
    }

    /// From now on, what looks like a placeholder in these texts and is none of the session's stays as it is.
    pub fn note_spellings(&self, names: &SessionNames, texts: &[&[u16]]) -> Result<()> {
        self.in_session(names, |session| {
            texts.iter().flat_map(|text| loose::find(text)).for_each(|found| session.vault.reserve(&found.name));
            session.note_spellings(texts.iter().copied())
        })
    }
}

impl Session<'_> {
    /// For texts that no model wrote.
    pub(super) fn note_spellings<'t>(&self, texts: impl Iterator<Item = &'t [u16]>) -> Result<()> {
        let Some(id) = self.id else { return Ok(()) };
        let mut spellings = HashSet::default();
        for text in texts {
            let counts = |found: &Loose| match self.vault.resolve(&found.name) {
                Some(_) => !is_exact(text, found),
                None => found.has_usual_label(),
            };
            spellings.extend(loose::find(text).into_iter().filter(counts).map(|found| &text[found.range]));
        }
        if spellings.is_empty() {
            return Ok(());
        }
        let (key, noted) = (self.store.key()?, HashSet::from_iter(self.store.made_up(id)?));
        let new: Vec<_> =
            spellings.iter().map(|spelled| digest(&key, spelled)).filter(|digest| !noted.contains(digest)).collect();
        if new.is_empty() { Ok(()) } else { self.store.add_made_up(id, &new) }
    }

    pub(super) fn respell(&self, texts: &[&[u16]]) -> Result<Respelled> {
        let all: Vec<_> = texts.iter().map(|text| (*text, loose::find(text))).collect();
        let each = || all.iter().flat_map(|(text, found)| found.iter().map(move |found| (*text, found)));
        let is_right = |(text, found): &(&[u16], &Loose)| {
            is_exact(text, found)
                && (self.vault.resolve(&found.name).is_some() || self.vault.has_forgotten(&found.name))
        };
        let mut respelled = Respelled { texts: vec![None; texts.len()], unknown: Vec::new() };
        if each().all(|found| is_right(&found)) {
            return Ok(respelled);
        }
        let (key, noted) = (
            self.store.key()?,
            HashSet::from_iter(self.id.map(|id| self.store.made_up(id)).transpose()?.unwrap_or_default()),
        );
        // Whoever spells a placeholder rightly, or has a variable of its name, means something else by another spelling.
        let mut taken: HashSet<_> = each()
            .filter(|found| is_right(found) || is_identifier(found.0, found.1))
            .map(|(_, found)| found.name.as_str())
            .collect();
        let written: Vec<_> = texts.iter().map(|text| utf8(text)).collect();
        let is_variable = |small: String| {
            written.iter().any(|text| text.matches(&small).count() > text.matches(&format!("[{small}]")).count())
        };
        let names: HashSet<_> = each()
            .filter(|(text, found)| ascii(text[found.range.start + 1]).is_ascii_lowercase())
            .map(|(_, found)| found.name.as_str())
            .collect();
        taken.extend(
            names.into_iter().take(100).filter(|name| is_variable(name[1..name.len() - 1].to_ascii_lowercase())),
        );
        for ((text, found), slot) in all.iter().zip(&mut respelled.texts) {
            let mut rewrite = Rewrite::new(text);
            for found in found.iter().filter(|found| {
                !taken.contains(found.name.as_str()) && !noted.contains(&digest(&key, &text[found.range.clone()]))
            }) {
                match self.vault.resolve(&found.name) {
                    Some((entry, _)) if entry.label == LITERAL => {}
                    None if !self.vault.has_forgotten(&found.name) => {
                        respelled.unknown.extend(
                            (found.has_brackets && found.has_usual_label()).then(|| utf8(&text[found.range.clone()])),
                        );
                    }
                    _ => rewrite.replace(found.range.clone(), found.name.encode_utf16()),
                }
            }
            *slot = rewrite.finish();
        }
        Ok(respelled)
    }
}

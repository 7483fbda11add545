//! The forms in which a hidden value comes back, and where each of them counts.

use std::{collections::HashSet, ops::Range, sync::Arc};

use once_cell::sync::Lazy;

use super::{compaction, owner_terms::is_owners, recovered::MASKED, spelling};
use crate::{
    detect::{self, Entity, placeholder::LITERAL},
    label::Label,
    store::{Reach, StoredPlaceholder},
    text::{Text, ascii, utf16},
};

static COMMON_WORDS: Lazy<HashSet<&str>> = Lazy::new(|| include_str!("common-words.txt").split_whitespace().collect());

/// A shorter number out of a value may well be a date or an amount somewhere else.
const SHORTEST_DISTINCT: usize = 9;

/// The value, unless it is none to search for: a fragment is only hidden where it was cut off.
pub fn whole_value(entry: &StoredPlaceholder) -> Option<&Arc<[u16]>> {
    entry.value.as_ref().filter(|_| ![LITERAL, MASKED].contains(&entry.label) && !entry.label.is_fragment())
}

/// Visits the value's spellings, a name's words, and the long identifiers inside it.
pub fn each_form(value: &[u16], label: &Label, mut visit: impl FnMut(&[u16], Reach)) {
    let mut add = |form: &[u16]| match is_commonplace(form) && !is_owners(label) {
        _ if form.len() < 2 => {}
        true if label.is_secret() => {}
        true => visit(form, Reach::Revealed),
        false => visit(form, Reach::Everywhere),
    };
    let (decoded, in_json) = (spelling::plain(value), quoted_and_unquoted(value));
    for spelled in std::iter::once(value).chain(decoded.as_deref()).chain(in_json.iter().map(Vec::as_slice)) {
        add(spelled);
        if let Some(line) = on_one_line(spelled) {
            add(&line);
        }
        each_opaque_word(spelled, |word| {
            if word.len() >= SHORTEST_DISTINCT {
                add(word);
            }
        });
    }
    if label.as_str() == "PERSON" {
        // "Priya Müller" comes back as "Priya" or "Ms Müller".
        let words = decoded.as_deref().unwrap_or(value).split(|unit| ascii(*unit) == b' ');
        words.filter(|word| !is_commonplace(word) && !ascii(word[0]).is_ascii_lowercase()).for_each(add);
    }
}

/// Visits all that compaction would list out of the value.
pub fn each_identifier(value: &[u16], mut visit: impl FnMut(&[u16])) {
    for spelled in std::iter::once(value).chain(spelling::plain(value).as_deref()) {
        each_opaque_word(spelled, &mut visit);
        compaction::places(&detect::fold(spelled)).for_each(|place| visit(&spelled[place]));
    }
}

/// Compaction writes a word that is all hexadecimal in capitals.
fn each_opaque_word(value: &[u16], mut visit: impl FnMut(&[u16])) {
    let bytes: Vec<_> = value.iter().copied().map(ascii).collect();
    for word in compaction::opaque_words(&bytes) {
        visit(&value[word.clone()]);
        let word = &bytes[word];
        if word.iter().all(u8::is_ascii_hexdigit) && word.iter().any(u8::is_ascii_lowercase) {
            visit(&word.iter().map(|byte| byte.to_ascii_uppercase().into()).collect::<Text>());
        }
    }
}

/// The value as a JSON string would hold it, and as it reads if it came from one: compaction quotes the latest request.
/// Only for quotes and backslashes, because a search reads through every other escape.
fn quoted_and_unquoted(value: &[u16]) -> Vec<Text> {
    if !value.iter().any(|unit| matches!(ascii(*unit), b'"' | b'\\')) {
        return Vec::new();
    }
    let value = String::from_utf16_lossy(value);
    let unquoted = serde_json::from_str::<String>(&format!("\"{value}\"")).ok();
    let quoted = serde_json::Value::String(value).to_string();
    std::iter::once(&quoted[1..quoted.len() - 1]).chain(unquoted.as_deref()).map(utf16).collect()
}

/// With one space for each run of white space, as compaction quotes a tool's failure. `None` if that changes nothing.
fn on_one_line(value: &[u16]) -> Option<Text> {
    let is_blank = |unit: &u16| char::from_u32((*unit).into()).is_some_and(char::is_whitespace);
    let words = || value.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(&u16::from(b' '));
    value.iter().any(is_blank).then(words).filter(|line| line != value)
}

/// A common word or a short number, which most often means something else.
fn is_commonplace(value: &[u16]) -> bool {
    if value.iter().all(|unit| ascii(*unit).is_ascii_digit()) {
        return value.len() < 7;
    }
    let short = value.len() < 4 && value.iter().all(|unit| *unit < 0x80);
    short || (value.len() < 16 && is_common_word(&String::from_utf16_lossy(value)))
}

/// Whether a name or a password is also a word of everyday use.
pub fn is_common_word(word: &str) -> bool {
    COMMON_WORDS.contains(word.to_lowercase().as_str())
}

/// Where the words of a text begin and end. It holds the text's [`detect::fold`].
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a [u8]);

impl Words<'_> {
    /// Whether `at` lies between two letters or digits.
    pub fn joins(self, at: usize) -> bool {
        at > 0 && at < self.0.len() && detect::is_word(self.0[at - 1]) && detect::is_word(self.0[at])
    }

    /// Whether a word can begin at `at`.
    pub fn starts(self, at: usize) -> bool {
        !self.joins(at) || (at > 1 && matches!(self.0[at - 2..at], [b'\\', b'n' | b'r' | b't']))
    }

    /// Whether a form of this reach is the value when it stands at `range`. `revealed` is for text into which we may
    /// have put values ourselves.
    pub fn admit(self, range: &Range<usize>, reach: Reach, revealed: bool) -> bool {
        let alone = self.starts(range.start) && !self.joins(range.end);
        match reach {
            Reach::Everywhere => alone || revealed,
            Reach::Revealed => alone && revealed,
            Reach::Fragment | Reach::Nowhere => false,
        }
    }
}

/// What a search that gave up at `reached` has not read, which may hold any value.
pub fn unsearched(text: &[u16], reached: usize) -> Option<Entity> {
    let start = reached - usize::from(reached > 0 && matches!(text.get(reached), Some(0xDC00..0xE000)));
    (reached < text.len()).then(|| Entity::certain(start..text.len(), Label::fixed("SECRET")))
}

//! What it takes to keep JSON valid while values in it come and go.

use std::{
    cell::{LazyCell, OnceCell},
    ops::Range,
};

use crate::{
    detect::Entity,
    text::{Text, ascii, utf16},
};

/// If `range` is all of a member's value or an array's element, the quote that strings have there: `"`, or `\"`
/// in JSON that is itself inside a JSON string.
fn value_position(text: &[u16], range: Range<usize>) -> Option<&'static str> {
    let solid = |byte: &u8| !byte.is_ascii_whitespace();
    if !ends_value(text, range.end) {
        return None;
    }
    let before = text[..range.start].iter().rev().take(256).map(|unit| ascii(*unit)).filter(solid);
    let mut before = before.peekable();
    if before.peek() != Some(&b':') {
        while before.next_if(|byte| byte.is_ascii_digit() || *byte == b',').is_some() {}
        if before.next()? != b'[' {
            return None;
        }
        if before.peek().is_none() {
            return Some("\"");
        }
    }
    (before.next()? == b':' && before.next()? == b'"').then(|| if before.next() == Some(b'\\') { "\\\"" } else { "\"" })
}

/// Tells which values of a text are numbers in JSON.
pub struct Numbers<'a> {
    pub text: &'a [u16],
    /// Empty unless all of the text is JSON.
    scalars: OnceCell<Vec<(Range<usize>, bool)>>,
}

impl<'a> Numbers<'a> {
    pub fn of(text: &'a [u16]) -> Self {
        Self { text, scalars: OnceCell::new() }
    }

    /// The quote to put round the stand-in for `range`, if that is one.
    pub fn quote(&self, range: Range<usize>) -> Option<&'static str> {
        let (text, value) = (self.text, &self.text[range.clone()]);
        if !value.iter().all(|unit| in_number(*unit)) || !ends_value(text, range.end) {
            return None;
        }
        let digits = value.iter().all(|unit| ascii(*unit).is_ascii_digit());
        let by_neighbours = value_position(text, range.clone()).filter(|_| digits);
        let all = self.scalars.get_or_init(|| if are_documents(text) { scalars(text) } else { Vec::new() });
        if all.get(all.partition_point(|(scalar, _)| scalar.start < range.start)) == Some(&(range, false)) {
            return Some("\"");
        }
        // In a document this is inside a string, which a plain quote would end.
        by_neighbours.filter(|quote| all.is_empty() || *quote != "\"")
    }
}

fn ends_value(text: &[u16], at: usize) -> bool {
    let next = text[at..].iter().take(256).map(|unit| ascii(*unit)).find(|byte| !byte.is_ascii_whitespace());
    matches!(next, Some(b',' | b'}' | b']' | b'\\'))
}

fn in_number(unit: u16) -> bool {
    matches!(ascii(unit), b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')
}

/// The entities, cut and widened so that replacing them breaks no JSON: a user's term can match anywhere.
pub fn confine(text: &[u16], entities: Vec<Entity>) -> Vec<Entity> {
    let entities = whole_escapes(text, entities);
    if entities.is_empty() || !are_documents(text) {
        return entities;
    }
    let scalars = scalars(text);
    let mut parts = Vec::with_capacity(entities.len());
    for entity in entities {
        let first = scalars.partition_point(|(range, _)| range.end <= entity.start);
        for (range, quoted) in scalars[first..].iter().take_while(|(range, _)| range.start < entity.end) {
            let (start, end) = if *quoted {
                (range.start.max(entity.start), range.end.min(entity.end))
            } else {
                (range.start, range.end)
            };
            parts.extend((start < end).then(|| Entity { start, end, ..entity.clone() }));
        }
    }
    parts
}

/// The text with spaces for each `\n`, `\r` and `\t`, or `None` if it has none.
pub fn blank_line_breaks(text: &[u16]) -> Option<Text> {
    let mut blanked = None;
    for escape in escapes(text) {
        // JSON inside a JSON string has two backslashes.
        let end = escape.end + usize::from(matches!(text[escape.clone()], [_, 0x5C]));
        if matches!(text.get(end - 1).map(|unit| ascii(*unit)), Some(b'n' | b'r' | b't')) {
            blanked.get_or_insert_with(|| text.to_vec())[escape.start..end].fill(b' '.into());
        }
    }
    blanked
}

/// The entities, each with the whole of an escape that it begins or ends in.
pub fn whole_escapes(text: &[u16], mut entities: Vec<Entity>) -> Vec<Entity> {
    if entities.is_empty() {
        return entities;
    }
    let escapes = escapes(text);
    let inside = |at: usize| escapes.get(escapes.partition_point(|escape| escape.end <= at)).filter(|e| e.start < at);
    // Elsewhere a value may end in a backslash, before the quote that closes it.
    let is_json = LazyCell::new(|| are_documents(text));
    let goes_on = |escape: &&Range<usize>| ascii(text[escape.end - 1]) != b'"' || *is_json;
    for entity in &mut entities {
        entity.start = inside(entity.start).map_or(entity.start, |escape| escape.start);
        entity.end = inside(entity.end).filter(goes_on).map_or(entity.end, |escape| escape.end);
    }
    entities
}

fn escapes(text: &[u16]) -> Vec<Range<usize>> {
    let is_hex = |digits: &[u16]| digits.iter().all(|unit| ascii(*unit).is_ascii_hexdigit());
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].iter().position(|unit| *unit == u16::from(b'\\')).map(|skipped| at + skipped) {
        let length = match text.get(start + 1).map(|unit| ascii(*unit)) {
            Some(b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => 2,
            Some(b'u') if text.get(start + 2..start + 6).is_some_and(is_hex) => 6,
            _ => 1,
        };
        at = start + length;
        found.push(start..at);
    }
    found
}

/// One JSON document, or several, as in JSON Lines.
fn are_documents(text: &[u16]) -> bool {
    let first = text.iter().position(|unit| *unit != 0xFEFF && !ascii(*unit).is_ascii_whitespace());
    first.filter(|&at| matches!(ascii(text[at]), b'{' | b'[' | b'"')).is_some_and(|at| {
        let text = String::from_utf16_lossy(&text[at..]);
        serde_json::Deserializer::from_str(&text).into_iter::<serde::de::IgnoredAny>().all(|value| value.is_ok())
    })
}

/// The content of each string in valid JSON, marked `true`, and each number.
fn scalars(text: &[u16]) -> Vec<(Range<usize>, bool)> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let start = at;
        at += 1;
        if ascii(text[start]) == b'"' {
            while at < text.len() && ascii(text[at]) != b'"' {
                at += if ascii(text[at]) == b'\\' { 2 } else { 1 };
            }
            found.push((start + 1..at, true));
            at += 1;
        } else if matches!(ascii(text[start]), b'-' | b'0'..=b'9') {
            at += text[at..].iter().take_while(|unit| in_number(**unit)).count();
            found.push((start..at, false));
        }
    }
    found
}

/// `range` with the quotes that [`Numbers::quote`] put round it, if it still stands in JSON.
pub fn with_quotes(text: &[u16], range: Range<usize>) -> Range<usize> {
    let widened = ["\\\"", "\""].into_iter().find_map(|quote| {
        let units = utf16(quote);
        let quoted = text[..range.start].ends_with(&units) && text[range.end..].starts_with(&units);
        let wide = quoted.then(|| range.start - units.len()..range.end + units.len())?;
        (value_position(text, wide.clone()) == Some(quote) || is_element(text, &wide)).then_some(wide)
    });
    widened.unwrap_or(range)
}

fn is_element(text: &[u16], range: &Range<usize>) -> bool {
    let solid = |unit: &u16| Some(ascii(*unit)).filter(|byte| !byte.is_ascii_whitespace());
    matches!(text[..range.start].iter().rev().take(256).find_map(solid), Some(b'[' | b','))
        && matches!(text[range.end..].iter().take(256).find_map(solid), Some(b']' | b','))
}

/// Whether the value could be the content of a JSON string as it is.
pub fn is_escaped(value: &[u16]) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(&format!("\"{}\"", String::from_utf16_lossy(value))).is_ok()
}

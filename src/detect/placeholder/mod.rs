//! How a placeholder is spelled: `[EMAIL_1]` or `[EMAIL_a1b2c3d4e5f6]`.

pub mod loose;

use std::ops::Range;

use crate::{detect::Entity, label::Label, text::ascii};

/// The label of text that only looks like a placeholder which is already in use.
pub const LITERAL: Label = Label::fixed("LITERAL");
pub const HASH_DIGITS: usize = 12;
const MAX_STEM: usize = 48;
const MAX_LENGTH: usize = MAX_STEM + HASH_DIGITS + 3;
const OPEN: u16 = b'[' as u16;

/// The label as it stands in a placeholder, which is ASCII whatever the user's labels are.
pub fn stem(label: &Label) -> &str {
    let name = label.as_str();
    let fits = name.is_ascii() && name.len() <= MAX_STEM && name.starts_with(|c: char| c.is_ascii_uppercase());
    if fits { name } else { "ENTITY" }
}

/// Everything in `text` that has the form of a placeholder.
pub fn find(text: &[u16]) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::new();
    // Whole chunks are ruled out first, which is vectorised.
    for (index, chunk) in text.chunks(32).enumerate() {
        if chunk.contains(&OPEN) {
            let starts = (index * 32..).zip(chunk).filter(|(_, unit)| **unit == OPEN);
            found.extend(
                starts.filter_map(|(start, _)| read(&text[start..]).map(|name| (start..start + name.len(), name))),
            );
        }
    }
    found
}

/// The placeholders in `text`, as the entities that they stand for.
pub fn entities(text: &[u16]) -> Vec<Entity> {
    let entity =
        |(range, name): (Range<usize>, String)| Some(Entity::certain(range, Label::new(name.rsplit_once('_')?.0)));
    find(text).into_iter().filter_map(entity).filter(|entity| entity.label != LITERAL).collect()
}

fn read(text: &[u16]) -> Option<String> {
    if !ascii(*text.get(1)?).is_ascii_uppercase() {
        return None;
    }
    let close = 1 + text[1..].iter().take(MAX_LENGTH).take_while(|unit| in_body(**unit)).count();
    if ascii(*text.get(close)?) != b']' {
        return None;
    }
    let name: String = text[..=close].iter().map(|unit| char::from(ascii(*unit))).collect();
    let (stem, suffix) = name[1..close].rsplit_once('_')?;
    let numbered = !suffix.is_empty() && suffix.bytes().all(|byte| byte.is_ascii_digit());
    let hashed = suffix.len() == HASH_DIGITS && suffix.bytes().all(|byte| byte.is_ascii_hexdigit());
    ((numbered || hashed) && !stem.bytes().any(|byte| byte.is_ascii_lowercase())).then_some(name)
}

fn in_body(unit: u16) -> bool {
    matches!(ascii(unit), b'A'..=b'Z' | b'a'..=b'f' | b'0'..=b'9' | b'_')
}

//! Text is UTF-16 throughout, as JavaScript holds it: a lone surrogate would not survive a `String`.

mod keyed_hash;
mod memo;

use std::ops::Range;

pub use keyed_hash::Key;
pub use memo::Memo;
use serde_json::Value;

use crate::{Error, Result};

pub type Text = Vec<u16>;

/// The longest text that is taken.
pub const MAX_UNITS: usize = 64 << 20;

pub fn utf16(text: &str) -> Text {
    text.encode_utf16().collect()
}

/// With U+FFFD for a lone surrogate. Vectorised, which `String::from_utf16_lossy` is not.
pub fn utf8(text: &[u16]) -> String {
    let mut converted = "\0".repeat(text.len() * 3);
    let length = encoding_rs::mem::convert_utf16_to_str(text, &mut converted);
    converted[..length].into()
}

pub fn check_length(units: usize) -> Result<()> {
    if units > MAX_UNITS { Err(Error::TooLarge) } else { Ok(()) }
}

/// The unit as an ASCII byte, or zero.
pub fn ascii(unit: u16) -> u8 {
    u8::try_from(unit).ok().filter(u8::is_ascii).unwrap_or(0)
}

/// The line that holds `range`, without its line break and cut off at `reach` units to either side.
pub fn line_around(text: &[u16], range: Range<usize>, reach: usize) -> Range<usize> {
    let in_line = |unit: &&u16| !matches!(ascii(**unit), b'\n' | b'\r');
    let before = text[..range.start].iter().rev().take(reach).take_while(in_line).count();
    let after = text[range.end..].iter().take(reach).take_while(in_line).count();
    range.start - before..range.end + after
}

/// Builds a copy of a text with some stretches replaced, from left to right.
pub struct Rewrite<'a> {
    source: &'a [u16],
    copied: usize,
    output: Option<Text>,
}

impl<'a> Rewrite<'a> {
    pub fn new(source: &'a [u16]) -> Self {
        Self { source, copied: 0, output: None }
    }

    pub fn replace(&mut self, range: Range<usize>, with: impl IntoIterator<Item = u16>) {
        let output = self.output.get_or_insert_with(|| Vec::with_capacity(self.source.len() + 64));
        output.extend_from_slice(&self.source[self.copied..range.start.max(self.copied)]);
        output.extend(with);
        self.copied = range.end;
    }

    /// The new text, or `None` if nothing was replaced.
    pub fn finish(self) -> Option<Text> {
        let mut output = self.output?;
        output.extend_from_slice(&self.source[self.copied..]);
        Some(output)
    }
}

/// The text with its middle left out, if it has more than `longest` characters.
pub fn abridge(text: &str, longest: usize) -> String {
    let extra = text.chars().count().saturating_sub(longest);
    if extra == 0 {
        return text.into();
    }
    let (head, tail) = (text.chars().take(longest / 2), text.chars().skip(longest / 2 + extra));
    format!("{} [… {extra} characters left out …] {}", head.collect::<String>(), tail.collect::<String>())
}

/// Gives each key and string of a JSON value the text that `rewrite` has for it, and returns whether it had any.
pub fn rewrite_strings(value: &mut Value, rewrite: &dyn Fn(&str) -> Option<String>) -> bool {
    match value {
        Value::String(text) => rewrite(text).map(|new| *text = new).is_some(),
        Value::Array(items) => items.iter_mut().fold(false, |changed, item| rewrite_strings(item, rewrite) | changed),
        Value::Object(members) => {
            let mut changed = false;
            for (key, mut member) in std::mem::take(members) {
                let new_key = rewrite(&key);
                changed |= rewrite_strings(&mut member, rewrite) | new_key.is_some();
                members.insert(new_key.unwrap_or(key), member);
            }
            changed
        }
        _ => false,
    }
}

/// A text that crosses to a front end as the front end's own kind of string.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Utf16(pub Text);

impl std::ops::Deref for Utf16 {
    type Target = [u16];

    fn deref(&self) -> &[u16] {
        &self.0
    }
}

impl From<&str> for Utf16 {
    fn from(text: &str) -> Self {
        Self(utf16(text))
    }
}

impl std::fmt::Display for Utf16 {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&String::from_utf16_lossy(self))
    }
}

/// Data whose shape is somebody else's, such as a tool's parameters. It crosses to a front end as JSON text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Json(pub Value);

//! What the host adds to the texts of a conversation.

use std::ops::Range;

use once_cell::sync::Lazy;

use crate::{
    engine::{Compaction, Markers, pattern},
    text::{ascii, utf16},
};

/// What it adds to a prompt, and what its compaction leaves.
pub const MARKERS: Markers = Markers { as_typed, compaction: Some(&COMPACTION) };

// A request is quoted as a JSON string, so its line breaks are escaped.
static COMPACTION: Compaction = Compaction {
    request_opening: "<conversation>",
    list_heading: "## Exact identifiers",
    list: Lazy::new(|| pattern(r"## Exact identifiers(\n|\\n)|missing_identifiers:")),
    note: Lazy::new(|| {
        pattern(r"(\n|\\n){1,2}([\x80-\xFF]+ )?\[[^\]\n]{0,48}(truncated|content omitted)[^\]\n]{0,48}\](\n|\\n){0,2}")
    }),
    kept_beside_a_note: 2000,
    middle: ("middle/trailing", 600),
    // Of a recent turn, and of a tool's failure.
    kept_of_a_line: &[600, 237],
};

/// Whether a session's key is a subagent's.
pub fn is_subagent(key: &str) -> bool {
    key.contains(":subagent:")
}

/// A prompt without the time that the host puts before it and the line that it puts after, so that the model reads
/// the same text in a hook and in the history.
fn as_typed(text: &[u16]) -> Range<usize> {
    let stamp = text.iter().take(48).position(|unit| ascii(*unit) == b']').filter(|_| ascii(text[0]) == b'[');
    let is_time = |end: &usize| {
        text[..*end].iter().filter(|unit| ascii(**unit) == b'-').count() >= 2 && text[..*end].contains(&b':'.into())
    };
    let start = stamp.filter(is_time).map_or(0, |end| end + 1);
    let (footer, tail) = (utf16("\nRuntime: agent="), text.len().saturating_sub(1000).max(start));
    let end =
        text[tail..].windows(footer.len()).rposition(|window| window == footer).map_or(text.len(), |at| tail + at);
    let blank = |unit: &&u16| ascii(**unit).is_ascii_whitespace();
    let start = start + text[start..end].iter().take_while(blank).count();
    start..end - text[start..end].iter().rev().take_while(blank).count()
}

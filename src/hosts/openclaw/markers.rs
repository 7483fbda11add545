//! What the host adds to the texts of a conversation.

use std::ops::Range;

use crate::text::{ascii, utf16};

/// A prompt without the time that the host puts before it and the line that it puts after, so that the model reads
/// the same text in a hook and in the history.
pub fn as_typed(text: &[u16]) -> Range<usize> {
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

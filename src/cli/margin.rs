//! What a chunk is scanned with: the first lines of the text, and a margin to either side.
//!
//! The two are joined, so they are cut between lines, and outside quotes if that can be done: half of a CSV cell
//! that has several lines would end the table.

use std::ops::Range;

pub const MARGIN: usize = 64 << 10;
/// How much further a margin goes for the end of a line. A database dump has statements of this length.
const LINE: usize = 1 << 20;
/// The longest margin.
pub const REACH: usize = MARGIN + LINE;
const HEAD: usize = 4 << 10;

const QUOTE: u16 = b'"' as u16;
const CRLF: [u16; 2] = [0x0D, 0x0A];

pub fn first_lines(text: &[u16]) -> &[u16] {
    let least = HEAD.min(text.len());
    let after = || (least..text.len()).take(MARGIN);
    let end = break_outside_quotes(text, after(), has_odd_quotes(&text[..least]))
        .or_else(|| any_break(text, after()))
        .or_else(|| any_break(text, (0..least).rev()));
    &text[..end.unwrap_or(0)]
}

/// The `first` lines, followed by a later table's header.
pub fn with_header(first: &[u16], header: &[u16]) -> Vec<u16> {
    let is_among_them = first.split(|unit| matches!(unit, 0x0A | 0x0D)).any(|line| line == header);
    if is_among_them { first.into() } else { [first, &CRLF[1..], header, &CRLF[1..]].concat() }
}

/// `chunk` with its margins.
pub fn around(text: &[u16], chunk: &Range<usize>, starts_in_quotes: bool) -> Range<usize> {
    let (start, end) = (chunk.start.saturating_sub(MARGIN), text.len().min(chunk.end + MARGIN));
    let in_quotes = starts_in_quotes ^ has_odd_quotes(&text[start..chunk.start]);
    let first = break_outside_quotes(text, (0..start).rev().take(MARGIN), in_quotes)
        .or_else(|| any_break(text, (0..start).rev().take(LINE)));
    first.unwrap_or(start)..any_break(text, (end..text.len()).take(LINE)).unwrap_or(end)
}

pub fn has_odd_quotes(text: &[u16]) -> bool {
    text.iter().fold(false, |odd, unit| odd ^ (*unit == QUOTE))
}

fn break_outside_quotes(text: &[u16], places: impl Iterator<Item = usize>, mut in_quotes: bool) -> Option<usize> {
    let outside = places.filter(|at| {
        in_quotes ^= text[*at] == QUOTE;
        !in_quotes
    });
    any_break(text, outside)
}

/// The start of the line that follows the first line break at one of `places`.
fn any_break(text: &[u16], mut places: impl Iterator<Item = usize>) -> Option<usize> {
    let found = places.find(|at| matches!(text[*at], 0x0A | 0x0D))?;
    Some(found + 1 + usize::from(text[found..].starts_with(&CRLF)))
}

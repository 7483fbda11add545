//! Where a street address starts and ends. The rules match the part that is cheap to find.

use std::ops::Range;

use super::{Candidate, is_listed, number, tail};
use crate::detect::is_word;

const LONGEST_WORD: usize = 40;
const MOST_UNITS: usize = 3;
const UNITS: [&str; 17] = [
    "apt",
    "apartment",
    "suite",
    "ste",
    "unit",
    "flat",
    "floor",
    "fl",
    "room",
    "rm",
    "studio",
    "bldg",
    "building",
    "apto",
    "piso",
    "appt",
    "lot",
];
/// With one of these past its first word, a match is a disk, a law court, a time, a headline or a field's label.
const NOT_STREETS: [&str; 18] = [
    "hard", "google", "flash", "disk", "usb", "ssd", "supreme", "district", "am", "pm", "per", "in", "is", "best",
    "easy", "address", "name", "line",
];
const NOT_POSTAL: [&str; 24] = [
    "ip", "mac", "email", "mail", "memory", "base", "start", "end", "return", "virtual", "target", "network", "server",
    "host", "remote", "local", "bind", "listen", "web", "wallet", "contract", "socket", "bus", "register",
];

/// A match that starts the address.
pub(super) fn street(candidate: &Candidate) -> Option<Range<usize>> {
    let is_fragment = matches!(candidate.before(), [.., b'0'..=b'9', b':' | b'.' | b'-'] | [.., b'$']);
    let is_other = candidate.text().split(|&byte| byte == b' ').skip(1).any(|word| is_listed(word, &NOT_STREETS));
    let is_year = matches!(candidate.text(), [b'1', b'9', _, _, b' ', ..] | [b'2', b'0', _, _, b' ', ..])
        && is_listed(
            tail(candidate.before().trim_ascii_end(), 8, is_word),
            &["in", "by", "the", "since", "until", "a", "c"],
        );
    (!is_fragment && !is_other && !is_year).then(|| with_units(candidate, candidate.range.start))
}

/// A match after a word such as "address", unless the word before that makes it another kind of address.
pub(super) fn announced(candidate: &Candidate) -> Option<Range<usize>> {
    let before = &candidate.view[..candidate.anchor];
    let before = &before[..before.len() - tail(before, 1, |byte| b" _-".contains(&byte)).len()];
    let is_other = is_listed(tail(before, LONGEST_WORD, is_word), &NOT_POSTAL);
    let is_longer = matches!(candidate.after(), [b'(' | b'_', ..] | [b'.' | b':', b'0'..=b'9', ..]);
    if is_other || is_longer { None } else { street(candidate) }
}

/// A match that starts at the street type, which ends the name: `Lindenweg 4`, `Kölner Straße 12`.
pub(super) fn named_before(candidate: &Candidate) -> Option<Range<usize>> {
    let last_name = |text| tail(text, LONGEST_WORD, |byte| is_word(byte) || byte == b'-');
    let before = candidate.before();
    let mut name = last_name(before);
    let mut start = before.len() - name.len();
    if name.len() < 2 {
        let head = before[..start].strip_suffix(b" ")?;
        name = last_name(head);
        start = head.len() - name.len();
    }
    let is_name = matches!(name, [b'A'..=b'Z' | 0x80, b'a'..=b'z' | 0x80, ..]) && !name.iter().any(u8::is_ascii_digit);
    (is_name && number::stands_alone(candidate)).then(|| with_units(candidate, start))
}

/// A match that follows its house number, which the rule has seen.
pub(super) fn numbered_before(candidate: &Candidate) -> Option<Range<usize>> {
    let before = candidate.before();
    let before = &before[..=before.iter().rposition(u8::is_ascii_digit)?];
    Some(with_units(candidate, before.len() - tail(before, LONGEST_WORD, is_word).len()))
}

fn with_units(candidate: &Candidate, start: usize) -> Range<usize> {
    let mut end = candidate.range.end;
    for _ in 0..MOST_UNITS {
        let Some(rest) = skip_unit(&candidate.view[end..]) else { break };
        end = candidate.view.len() - rest.len();
    }
    start..end
}

/// What follows `, Apt. 4B`, `, 3rd Floor` or ` #12`.
fn skip_unit(text: &[u8]) -> Option<&[u8]> {
    let (kind, rest) = split_word(skip(skip(text, b'.'), b',').strip_prefix(b" ")?);
    if let [b'1'..=b'9', .., b'a'..=b'z'] = kind {
        let (floor, rest) = split_word(skip(rest, b' '));
        return floor.eq_ignore_ascii_case(b"floor").then_some(rest);
    }
    if !(is_listed(kind, &UNITS) || rest.starts_with(b"#") && kind.is_empty()) {
        return None;
    }
    let (unit, rest) = split_word(skip(skip(skip(rest, b'.'), b' '), b'#'));
    let is_unit = matches!(unit, [b'A'..=b'Z']) || (unit.len() <= 6 && unit.iter().any(u8::is_ascii_digit));
    is_unit.then_some(rest)
}

fn skip(text: &[u8], byte: u8) -> &[u8] {
    text.strip_prefix(&[byte]).unwrap_or(text)
}

fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take(LONGEST_WORD).take_while(|&&byte| is_word(byte)).count())
}

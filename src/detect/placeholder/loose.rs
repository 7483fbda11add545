//! Placeholders as models misspell them: `[email_1]`, `EMAIL_1`, `\[EMAIL\_1\]` and `&#91;EMAIL_1&#93;`.

use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

use super::{HASH_DIGITS, MAX_LENGTH};
use crate::{detect::rule::RULES, text::ascii};

/// Each way to write the brackets, in small letters.
const BRACKETS: [(&str, &str); 9] = [
    ("\\[", "\\]"),
    ("[", "]"),
    ("&#91;", "&#93;"),
    ("&#091;", "&#093;"),
    ("&#x5b;", "&#x5d;"),
    ("&lbrack;", "&rbrack;"),
    ("&lsqb;", "&rsqb;"),
    ("%5b", "%5d"),
    ("\u{3010}", "\u{3011}"),
];
const LONGEST_BRACKET: usize = 8;
const UNDERSCORE: u16 = b'_' as u16;

static LABELS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    RULES.iter().map(|rule| rule.label.as_str()).chain(["PERSON", "ORGANIZATION", "LOCATION"]).collect()
});

/// Something that may be meant as a placeholder.
pub struct Loose {
    pub range: Range<usize>,
    /// As it would be spelled rightly.
    pub name: String,
    pub has_brackets: bool,
}

impl Loose {
    /// Whether its label is one that the rules give.
    pub fn has_usual_label(&self) -> bool {
        self.name[1..].rsplit_once('_').is_some_and(|(label, _)| LABELS.contains(label))
    }
}

fn in_name(unit: u16) -> bool {
    ascii(unit).is_ascii_alphanumeric() || unit == UNDERSCORE
}

fn is_spelled(units: &[u16], small: &str) -> bool {
    units.iter().map(|unit| if matches!(unit, 0x41..=0x5A) { unit + 0x20 } else { *unit }).eq(small.encode_utf16())
}

/// All of them in a text, those that are spelled rightly too.
pub fn find(text: &[u16]) -> Vec<Loose> {
    let mut found = Vec::<Loose>::new();
    for (index, chunk) in text.chunks(32).enumerate().filter(|(_, chunk)| chunk.contains(&UNDERSCORE)) {
        for at in (index * 32..).zip(chunk).filter(|(_, unit)| **unit == UNDERSCORE).map(|(at, _)| at) {
            let is_new = found.last().is_none_or(|last| last.range.end <= at);
            found.extend(
                (is_new && text.get(at + 1).is_some_and(|next| ascii(*next).is_ascii_hexdigit()))
                    .then(|| read(text, at))
                    .flatten(),
            );
        }
    }
    found
}

/// The one whose last underscore is at `at`.
fn read(text: &[u16], at: usize) -> Option<Loose> {
    let end = at
        + 1
        + text[at + 1..].iter().take(HASH_DIGITS + 1).take_while(|unit| ascii(**unit).is_ascii_hexdigit()).count();
    let suffix = &text[at + 1..end];
    let is_id =
        suffix.len() == HASH_DIGITS || (suffix.len() < 8 && suffix.iter().all(|unit| ascii(*unit).is_ascii_digit()));
    if !is_id || text.get(end).is_some_and(|next| in_name(*next)) {
        return None;
    }
    let is_escape = |at: usize| ascii(text[at]) == b'\\' && text[at + 1] == UNDERSCORE;
    let mut start =
        at - (0..at).rev().take(2 * MAX_LENGTH).take_while(|at| in_name(text[*at]) || is_escape(*at)).count();
    // The bracket of a URL ends in a letter.
    start +=
        if start > 0 && text.get(start - 1..start + 2).is_some_and(|units| is_spelled(units, "%5b")) { 2 } else { 0 };
    let label: String =
        text[start..at].iter().map(|unit| char::from(ascii(*unit))).filter(|letter| *letter != '\\').collect();
    let around = |(open, close): &(&str, &str)| {
        let range = start.checked_sub(open.encode_utf16().count())?..end + close.encode_utf16().count();
        (is_spelled(&text[range.start..start], open) && is_spelled(text.get(end..range.end)?, close)).then_some(range)
    };
    let brackets = BRACKETS.iter().find_map(around);
    let is_capitals = !label.contains(|letter: char| letter.is_ascii_lowercase());
    let name = format!("[{}_{}]", label.to_ascii_uppercase(), String::from_utf16_lossy(suffix).to_ascii_lowercase());
    (label.starts_with(|first: char| first.is_ascii_alphabetic()) && (is_capitals || brackets.is_some()))
        .then(|| Loose { has_brackets: brackets.is_some(), range: brackets.unwrap_or(start..end), name })
}

/// Where one may have begun whose rest is yet to come, or else the length of `text`.
pub fn unfinished(text: &[u16]) -> usize {
    let first = text.len().saturating_sub(2 * MAX_LENGTH + 2 * LONGEST_BRACKET);
    let starts = |at: &usize| *at == 0 || !in_name(text[at - 1]) || !in_name(text[*at]);
    (first..text.len()).filter(starts).find(|at| may_become_one(&text[*at..])).unwrap_or(text.len())
}

fn may_become_one(rest: &[u16]) -> bool {
    let begins = |units: &[u16], whole: &str| {
        whole.get(..units.len()).is_some_and(|start| start.len() < whole.len() && is_spelled(units, start))
    };
    let is_start = |rest: &[u16], close: Option<&str>| {
        let is_escape = |at: usize| ascii(rest[at]) == b'\\' && rest.get(at + 1).is_none_or(|next| *next == UNDERSCORE);
        let (body, after) =
            rest.split_at((0..rest.len()).take_while(|at| in_name(rest[*at]) || is_escape(*at)).count());
        let body: String = body.iter().map(|unit| char::from(ascii(*unit))).filter(|letter| *letter != '\\').collect();
        let (is_capitals, capitals) = (
            !body.split('_').next().unwrap_or_default().contains(|letter: char| letter.is_ascii_lowercase()),
            body.to_ascii_uppercase(),
        );
        let is_usual = LABELS.iter().any(|label| {
            label.starts_with(&capitals) || capitals.strip_prefix(label).is_some_and(|id| id.starts_with('_'))
        });
        let is_own = is_capitals
            && body.starts_with(|first: char| first.is_ascii_alphabetic())
            && (close.is_some() || body.contains('_'));
        (after.is_empty() || close.is_some_and(|close| body.contains('_') && begins(after, close)))
            && (is_own || (is_usual && (is_capitals || close.is_some())))
    };
    let opened = |(open, close): &(&str, &str)| {
        let length = open.encode_utf16().count();
        begins(rest, open)
            || rest
                .split_at_checked(length)
                .is_some_and(|(start, rest)| is_spelled(start, open) && is_start(rest, Some(close)))
    };
    if in_name(rest[0]) {
        ascii(rest[0]).is_ascii_uppercase() && is_start(rest, None)
    } else {
        BRACKETS.iter().any(opened)
    }
}

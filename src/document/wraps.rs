//! Puts a value that a line's end has cut back on one line.

use std::ops::Range;

use crate::{detect, text::utf16};

/// Of the characters to either side of a line's end.
const REACH: usize = 120;
const WRAPPED: [&str; 5] = ["EMAIL", "CREDIT_CARD", "SSN", "IBAN", "PHONE"];

/// The text with each such value whole.
pub(super) fn joined(text: &str) -> String {
    let letters = join(&text.chars().map(|letter| (letter, ())).collect::<Vec<_>>());
    letters.into_iter().map(|(letter, ())| letter).collect()
}

/// The same for letters that each have something with them.
pub(super) fn join<T: Copy>(letters: &[(char, T)]) -> Vec<(char, T)> {
    let mut lines = letters.split_inclusive(|(letter, _)| *letter == '\n');
    let mut whole = lines.next().unwrap_or_default().to_vec();
    for line in lines {
        let in_line = |(letter, _): &&(char, T)| !matches!(letter, '\n' | '\r');
        let end = whole.iter().rposition(|(letter, _)| !matches!(letter, ' ' | '\r' | '\n')).map_or(0, |last| last + 1);
        let mut before: Vec<_> = whole[..end].iter().rev().take(REACH).take_while(in_line).map(|it| it.0).collect();
        before.reverse();
        let indent = line.iter().take_while(|(letter, _)| *letter == ' ').count();
        let after: String = line[indent..].iter().take(REACH).take_while(in_line).map(|it| it.0).collect();
        let is_next = whole[end..].iter().filter(|(letter, _)| *letter == '\n').count() == 1;
        match is_next.then(|| joint(&String::from_iter(before), &after)).flatten() {
            Some(joint) => {
                let with = whole[end].1;
                whole.truncate(end);
                whole.extend(joint.chars().map(|letter| (letter, with)));
                whole.extend(&line[indent..]);
            }
            None => whole.extend(line),
        }
    }
    whole
}

/// What belongs between two lines, if a value runs from one to the other.
fn joint(before: &str, after: &str) -> Option<&'static str> {
    let (last, first) = (before.rsplit([' ', '\t']).next()?, after.split([' ', '\t']).next()?);
    let may_be_part = |word: &str| word.contains(|letter: char| letter.is_ascii_digit() || letter == '@');
    if last.is_empty() || first.is_empty() || !(may_be_part(last) || may_be_part(first)) {
        return None;
    }
    let at = before.encode_utf16().count();
    let across = |joint: &str| {
        let found = detect::scan(&utf16(&[before, joint, after].concat()));
        found.into_iter().find(|entity| entity.start < at && entity.end > at + joint.len())
    };
    let touches = |range: Range<usize>| range.start <= at + 1 && range.end >= at;
    let is_whole = || {
        detect::scan(&utf16(&[before, "\n", after].concat())).iter().any(|entity| {
            touches(entity.range())
                && !entity.routine
                && entity.label.as_str() != "PERSON"
                && entity.label.as_str() != "PHONE"
        })
    };
    let is_cut =
        last.ends_with(['-', '_']) || (last.ends_with('.') && before.trim_end_matches(last).trim_end().ends_with(':'));
    let goes_on = first.chars().skip(1).any(|letter| letter.is_ascii_digit() || letter.is_ascii_uppercase())
        && first.contains(char::is_lowercase)
        && !first.contains(['=', ':', '@']);
    // A space first: two numbers are likelier two groups of digits than one.
    [" ", ""].into_iter().find(|joint| {
        across(joint).is_some_and(|entity| match entity.label.as_str() {
            _ if entity.label.is_secret() => {
                joint.is_empty() && last.len() > 3 && goes_on && (is_cut || !is_whole() || last.len() >= 16)
            }
            "PHONE" => !is_whole() && !has_phone(before, after),
            label => WRAPPED.contains(&label) && (is_cut || !is_whole()),
        })
    })
}

fn has_phone(before: &str, after: &str) -> bool {
    let phones = |line: &str| detect::scan(&utf16(line)).into_iter().filter(|entity| entity.label.as_str() == "PHONE");
    phones(before).any(|phone| phone.end == before.encode_utf16().count())
        || phones(after).any(|phone| phone.start == 0)
}

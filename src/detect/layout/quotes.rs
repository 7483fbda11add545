//! Where a quoted string ends.

use std::ops::Range;

use super::{count, is_blank, is_break};

/// How a shell puts an apostrophe between apostrophes.
pub(super) const APOSTROPHES: [&[u8]; 2] = [br"'\''", br#"'"'"'"#];

/// The offset of the quote that closes the one at `open`, on the same line.
///
/// The text does not say whether its format has backslash escapes, so the reading counts after which the string can end.
pub(super) fn close(raw: &[u8], open: usize) -> Option<usize> {
    let ends_string =
        |&at: &usize| raw.get(at + 1).is_none_or(|&next| next <= b' ' || b",;:)]}/>&|<.+?".contains(&next));
    [true, false].into_iter().find_map(|escapes| next_quote(raw, open, escapes).filter(ends_string))
}

fn next_quote(raw: &[u8], open: usize, escapes: bool) -> Option<usize> {
    let (quote, mut at) = (raw[open], open + 1);
    loop {
        at += memchr::memchr3(quote, b'\\', b'\n', &raw[at..])?;
        let rest = &raw[at..];
        at += match *rest {
            [b'\n', ..] => return None,
            [b'\\', next, ..] if escapes && next != b'\n' && !rest[1..].starts_with(APOSTROPHES[0]) => 2,
            [b'\\', ..] => 1,
            [_, next, ..] if next == quote => 2,
            _ => match APOSTROPHES.iter().find(|spelled| rest.starts_with(spelled)) {
                Some(spelled) => spelled.len(),
                None => return Some(at),
            },
        };
    }
}

/// The inside of the string at `open`, which may have three quotes at each end.
pub(super) fn inside(raw: &[u8], open: usize) -> Option<Range<usize>> {
    let triple = [raw[open]; 3];
    let line = &raw[open..open + count(&raw[open..], |byte| !is_break(byte))];
    let long = line.strip_prefix(&triple).and_then(|rest| rest.windows(3).rposition(|end| end == triple));
    long.map(|length| open + 3..open + 3 + length).or_else(|| Some(open + 1..close(raw, open)?))
}

/// The same for a string that ends its line, into which a password may have been pasted with no escapes.
pub(super) fn inside_to_line_end(raw: &[u8], open: usize) -> Option<Range<usize>> {
    let quote = raw[open];
    let word = &raw[open..open + count(&raw[open..], |byte| byte > b' ')];
    let strict = inside(raw, open);
    let has_another_string = word.windows(2).skip(1).any(|pair| b"=:".contains(&pair[0]) && pair[1] == quote);
    let is_pasted = word.len() > 2 && word.ends_with(&[quote]) && !word.starts_with(&[quote; 3]);
    if is_pasted && !(has_another_string && strict.is_some()) && ends_line(&raw[open + word.len()..]) {
        return Some(open + 1..open + word.len() - 1);
    }
    strict
}

/// Whether only a comment is left of the line.
pub(super) fn ends_line(rest: &[u8]) -> bool {
    let blanks = count(rest, is_blank);
    match rest[blanks..] {
        [] | [b'\r' | b'\n', ..] => true,
        [b'#' | b';', ..] | [b'/', b'/', ..] => blanks > 0,
        _ => false,
    }
}

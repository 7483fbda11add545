//! Where a value without quotes ends.

use super::{
    Bounds, Key, Value, command, count, is_blank, is_break,
    key::is_capitals,
    line::{self, Place},
    quotes::ends_line,
    wording::{has_command, is_code, is_name, is_passphrase, is_scrambled},
};
use crate::detect::{
    is_word,
    validate::{is_listed, rarity, tail},
};

pub(super) fn value(raw: &[u8], key: &Key, start: usize, place: Place) -> Option<Value> {
    let line = &raw[start..start + count(&raw[start..], |byte| !is_break(byte))];
    let before = line::before(raw, key.range.start);
    let word = &line[..count(line, |byte| !is_blank(byte))];
    let (name, separator) = (&raw[key.range.clone()], &raw[key.range.end..start]);
    let (length, bounds) = match place {
        Place::Connection => (connection_field(line, word, before.ends_with(b",")), Bounds::Field),
        Place::Query => (in_sentence(before, &word[..query_field(word)]), Bounds::Field),
        Place::Inline if is_capitals(name) => {
            (in_sentence(before, &raw[command::argument(raw, start).range]), Bounds::Word)
        }
        Place::Inline => (next_field(word, false).unwrap_or_else(|| in_sentence(before, word)), Bounds::Word),
        Place::Variable | Place::Line => {
            let is_variable = place == Place::Variable;
            let is_label = separator.starts_with(b":")
                && !before.starts_with(b" ")
                && (name[0].is_ascii_uppercase() && !is_capitals(name) || before.iter().any(u8::is_ascii_alphabetic));
            let bounds = if is_variable { Bounds::Variable } else { Bounds::Line };
            match next_field(word, is_variable).filter(|_| separator == b"=") {
                Some(length) => (length, Bounds::Field),
                None if is_label && !is_passphrase(line.trim_ascii_end()) => (in_sentence(before, word), bounds),
                None => (setting(line, word, separator == b"=", is_variable), bounds),
            }
        }
    };
    // Markdown's emphasis and code are no part of a value.
    let is_marked_up = matches!(line[..length], [b'*', b'*', .., b'*', b'*'] | [b'`', .., b'`']) || word == b"**";
    (!is_marked_up).then_some(Value { range: start..start + length, bounds })
}

/// The length of a value that has a line to itself, but for a comment or a command that is run with it.
fn setting(line: &[u8], word: &[u8], is_tight: bool, is_variable: bool) -> usize {
    let all = &line[..(word.len()..=line.len()).find(|&at| ends_line(&line[at..])).unwrap_or(line.len())];
    let more = &all[word.len()..];
    let is_plain = |text: &[u8]| text.iter().all(|&byte| is_word(byte) || byte == b' ');
    let has_field = more.windows(2).any(|pair| is_word(pair[0]) && b":=".contains(&pair[1])) && !is_scrambled(more);
    let opens_argument = word.windows(2).any(|pair| matches!(pair, [b'(', b'"' | b'\''])) && is_code(all);
    let is_all = if more.is_empty() || opens_argument || is_passphrase(all) {
        true
    } else if is_tight {
        let is_sentence =
            is_variable && is_plain(all) && word.iter().all(u8::is_ascii_alphabetic) && !is_scrambled(word);
        !has_command(more) && !more.contains(&b'=') && (is_sentence || is_scrambled(more) && !more.starts_with(b" -"))
    } else {
        !has_field && (!more.starts_with(b" (") || is_code(all))
    };
    if is_all { all.len() } else { word.strip_suffix(b";").unwrap_or(word).len() }
}

/// Where the next `name=` of a list starts. A password has such a run by chance only if the name is short.
fn next_field(word: &[u8], is_variable: bool) -> Option<usize> {
    (1..word.len()).find(|&at| {
        let Some((name, rest)) = b";&,".contains(&word[at]).then(|| field(&word[at + 1..])).flatten() else {
            return false;
        };
        let value = &rest[..count(rest, |byte| byte != word[at])];
        let is_plain = |text: &[u8]| text.iter().all(|&byte| is_word(byte) || b"%._-~+!*'()".contains(&byte));
        (name.len() >= 4 && (!is_variable || rarity(name) < 0))
            || is_listed(name, &["uid", "dsn", "ssl"])
            || (!is_variable && at >= 8 && is_plain(&word[..at]) && is_plain(value) && !is_scrambled(value))
    })
}

/// The name and the rest, if `text` starts as `name=`.
fn field(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, rest) = text.split_at(count(text, |byte| byte.is_ascii_alphabetic() || b"_ ".contains(&byte)));
    let is_named = !name.trim_ascii().is_empty() && name.split(|byte| b"_ ".contains(byte)).all(is_name);
    Some((name, rest.strip_prefix(b"=").filter(|_| is_named)?))
}

fn connection_field(line: &[u8], word: &[u8], has_commas: bool) -> usize {
    let ends_entity =
        |at: usize| ["&amp", "&lt", "&gt", "&quot", "&apos"].iter().any(|name| line[..at].ends_with(name.as_bytes()));
    let ends_field = |&at: &usize| match &line[at..] {
        [b';', rest @ ..] => {
            !ends_entity(at)
                && (matches!(rest, [] | [b' ' | b'"' | b'\'', ..] | [b'<', b'/', ..])
                    && (rest.len() < 4 || !is_scrambled(rest))
                    || field(rest).is_some())
        }
        [b',', rest @ ..] if has_commas => field(rest).is_some_and(|(name, _)| name.len() >= 3),
        [b'<', b'/', rest @ ..] => closes_element(rest),
        _ => false,
    };
    (0..line.len())
        .find(ends_field)
        .unwrap_or_else(|| if is_passphrase(line.trim_ascii_end()) { line.trim_ascii_end().len() } else { word.len() })
}

/// Whether a tag's name and its `>` start `rest`.
fn closes_element(rest: &[u8]) -> bool {
    let name = count(rest, |byte| is_word(byte) || b":-_".contains(&byte));
    name > 0 && rest.get(name) == Some(&b'>') && !is_scrambled(&rest[..name])
}

fn query_field(word: &[u8]) -> usize {
    let ends_field = |&at: &usize| match &word[at..] {
        [b'&', rest @ ..] => {
            let rest = rest.strip_prefix(b"amp;").unwrap_or(rest);
            let name = count(rest, |byte| is_word(byte) || b"_-.[]%".contains(&byte));
            rest.get(name).is_none_or(|&next| next == b'=') && !is_scrambled(&rest[..name])
        }
        [b'"' | b'>' | b'`', rest @ ..] | [b'<', b'/', rest @ ..] => !is_scrambled(rest),
        _ => false,
    };
    (0..word.len()).find(ends_field).unwrap_or(word.len())
}

/// The length of `word` without the stop after it, and without what closes a bracket or a quote that opened `before` it.
fn in_sentence(before: &[u8], word: &[u8]) -> usize {
    let times = |sign: u8| memchr::memchr_iter(sign, before).count();
    let is_syntax = |byte: u8| match byte {
        b')' => times(b'(') > times(b')'),
        b']' | b'}' => times(byte - 2) > times(byte),
        b'"' | b'\'' | b'`' => times(byte) % 2 == 1,
        _ => false,
    };
    let is_prose = !before.ends_with(b"&") && !before.ends_with(b"?") && !before.ends_with(b"-e ");
    let stop = usize::from(is_prose && matches!(word, [.., b',' | b'.'] if !word.ends_with(b"...")));
    let closers = |end: usize| tail(&word[..end], 8, is_syntax).len();
    match (closers(word.len() - usize::from(matches!(word, [.., b',' | b'.' | b';']))), word) {
        (0, _) => word.len() - stop,
        (closers, [.., b',' | b'.' | b';']) => word.len() - 1 - closers,
        (closers, _) => word.len() - closers,
    }
}

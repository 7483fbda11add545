//! From a key to its value: in a setting, a field, an element, a flag, or a pair of `name` and `value`.

use std::{ops::Range, sync::LazyLock};

use super::{
    Bounds, Key, Value, bare, command, count, is_blank, is_break,
    line::{self, Place},
    quotes,
    wording::{is_code, is_scrambled},
};
use crate::detect::pattern::Pattern;

fn pattern(source: &str) -> Pattern {
    source.to_owned().into()
}

/// Each of these runs from the end of a key to the start of its value.
static ELEMENT: LazyLock<Pattern> = LazyLock::new(|| {
    pattern(r#"(?x) ( ["']? (\ [\w:-]{1,24}="[^"<>\n]{0,48}"){0,3} > | </(name|key)> \s{0,64} <(value|string)> )"#)
});
static PAIR: LazyLock<Pattern> =
    LazyLock::new(|| pattern(r#"(?x) (["'],? \s{0,64} | \r?\n \x20{1,64}) "? [Vv]alue "? \x20?[:=]\x20?"#));
static SEPARATOR: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[ \t]{0,32}(=|:|:= |=> )[ \t]{0,32}"));
static BLOCK: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[|>][+-]?[ \t]{0,8}\r?\n {1,64}"));

/// `is_quoted` says that the key is the end of a string.
pub(super) fn value(raw: &[u8], key: &Key, is_quoted: bool) -> Option<Value> {
    let end = key.range.end;
    let after = |pattern: &Pattern, at: usize| Some(at + pattern.longest(&raw[at..]).0?);
    let before = line::before(raw, key.range.start);
    if before.contains(&b'<') && !before.ends_with(b"</") {
        let is_named = is_quoted || raw[end] == b'<' || line::opens_tag(before);
        if let Some(start) = after(&ELEMENT, end).filter(|_| is_named) {
            return element(raw, start);
        }
    }
    if let Some(start) = after(&PAIR, end).filter(|_| line::names_a_pair(before)) {
        let is_yaml = raw[..start].ends_with(b"value: ") && !raw[end..start].contains(&b',');
        return if is_yaml { setting(raw, key, start, Place::Line) } else { quoted(raw, start) };
    }
    let is_flag = raw[key.range.start] == b'-';
    if is_quoted {
        let next = end + 1 + usize::from(raw.get(end + 1) == Some(&b']'));
        let listed = || (is_flag && raw.get(next) == Some(&b',')).then(|| next + 1 + count(&raw[next + 1..], is_blank));
        return quoted(raw, after(&SEPARATOR, next.min(raw.len())).or_else(listed)?);
    }
    if is_flag && b" =".contains(&raw[end]) {
        return (!raw[end + 1..].starts_with(b"--")).then(|| command::argument(raw, end + 1));
    }
    let start = after(&SEPARATOR, end)?;
    let place = line::place(before, &raw[key.range.clone()], &raw[end..start], &raw[start..])?;
    match after(&BLOCK, start).filter(|_| place == Place::Line) {
        Some(start) => {
            Some(Value { range: start..start + count(&raw[start..], |byte| !is_break(byte)), bounds: Bounds::Enclosed })
        }
        None => setting(raw, key, start, place),
    }
}

fn setting(raw: &[u8], key: &Key, start: usize, place: Place) -> Option<Value> {
    let enclosed = |range| Value { range, bounds: Bounds::Enclosed };
    let has_line = matches!(place, Place::Line | Place::Variable);
    match *raw.get(start)? {
        b'"' | b'\'' | b'`' if has_line => {
            // A quote that does not close where the value ends is the password's first character.
            let ends_value = |inside: &Range<usize>| {
                let rest = &raw[inside.end + (inside.start - start)..];
                let rest = &rest[..count(rest, |byte| byte > b' ')];
                rest.iter().all(|byte| b",;.)]}/>".contains(byte))
                    || !is_scrambled(&raw[start..inside.end + 1 + rest.len()])
                    || is_code(&rest[1..]) && inside.len() >= 8
            };
            let inside = quotes::inside_to_line_end(raw, start).filter(ends_value);
            inside.map(enclosed).or_else(|| {
                bare::value(raw, key, start, place).filter(|value| !raw[value.range.clone()].contains(&b' '))
            })
        }
        b'"' | b'\'' | b'`' if place != Place::Query => quoted(raw, start),
        b'{' if place == Place::Connection => {
            braced(raw, start).map(enclosed).or_else(|| bare::value(raw, key, start, place))
        }
        _ => bare::value(raw, key, start, place),
    }
}

fn quoted(raw: &[u8], open: usize) -> Option<Value> {
    raw.get(open).filter(|quote| b"\"'".contains(quote))?;
    Some(Value { range: quotes::inside(raw, open)?, bounds: Bounds::Enclosed })
}

/// ODBC's quotes, inside which `}` is doubled.
fn braced(raw: &[u8], open: usize) -> Option<Range<usize>> {
    let mut at = open + 1;
    loop {
        match raw[at..] {
            [b'}', b'}', ..] => at += 2,
            [b'}'] | [b'}', b';' | b'"' | ..=b' ', ..] => return Some(open + 1..at),
            [] | [b'}' | b'\r' | b'\n', ..] => return None,
            _ => at += 1,
        }
    }
}

fn element(raw: &[u8], start: usize) -> Option<Value> {
    const DATA: &[u8] = b"<![CDATA[";
    let start = start + count(&raw[start..], |byte| byte <= b' ');
    let (start, closer) =
        if raw[start..].starts_with(DATA) { (start + DATA.len(), &b"]]>"[..]) } else { (start, &b"</"[..]) };
    let text = raw[start..start + memchr::memmem::find(&raw[start..], closer)?].trim_ascii_end();
    let has_child = closer == b"</" && text.starts_with(b"<") && text.contains(&b'>');
    (!has_child).then_some(Value { range: start..start + text.len(), bounds: Bounds::Enclosed })
}

//! From a key to its value: in a setting, a field, an element, a flag, or a pair of `name` and `value`.

use std::{ops::Range, sync::LazyLock};

use super::{
    Bounds, Key, Value, bare, command, count, is_break,
    line::{self, Place},
    quotes,
    wording::{is_code, is_random},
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
/// As in `define('KEY', '…')`, `setPassword("…")`, `env.KEY || "…"` and SQL's `PASSWORD '…'`.
static ARGUMENT: LazyLock<Pattern> = LazyLock::new(|| pattern(r#"["'], ?|\(| (\|\| |\?\? )?"#));
static MEMBER: LazyLock<Pattern> = LazyLock::new(|| pattern(r#"["']\]?\s{0,32}(=|:|=>)\s{0,64}"#));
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
        // A type's name, such as `AWS::IAM::AccessKey`.
        return member(raw, end, is_flag).filter(|_| !before.ends_with(b"::"));
    }
    if is_flag && b" =".contains(&raw[end]) {
        return (!raw[end + 1..].starts_with(b"--")).then(|| command::argument(raw, end + 1));
    }
    let Some(start) = after(&SEPARATOR, end) else { return argument(raw, after(&ARGUMENT, end)?) };
    let place = line::place(before, &raw[key.range.clone()], &raw[end..start], &raw[start..])?;
    match after(&BLOCK, start).filter(|_| place == Place::Line) {
        Some(start) => {
            Some(Value { range: start..start + count(&raw[start..], |byte| !is_break(byte)), bounds: Bounds::Enclosed })
        }
        None => setting(raw, key, start, place),
    }
}

fn setting(raw: &[u8], key: &Key, start: usize, place: Place) -> Option<Value> {
    let has_line = matches!(place, Place::Line | Place::Variable);
    let bare = || bare::value(raw, key, start, place);
    let inside = match raw[start..] {
        [b'$', b'\'', ..] if place == Place::Variable => {
            quotes::inside(raw, start + 1).filter(|inside| quotes::ends_line(&raw[inside.end + 1..]))
        }
        [b'"' | b'\'' | b'`', ..] if has_line => {
            let inside = quotes::inside_to_line_end(raw, start).filter(|inside| !runs_on(raw, start, inside));
            // The quote is the password's first character, unless a string goes on in the next line.
            let is_all = |value: &Value| {
                let is_last = value.bounds == Bounds::Field || quotes::ends_line(&raw[value.range.end..]);
                is_last && !raw[value.range.clone()].contains(&b' ')
            };
            return inside.map(Value::enclosed).or_else(|| bare().filter(is_all));
        }
        [b'"' | b'\'' | b'`', ..] if place == Place::Inline => return quoted(raw, start),
        [b'"' | b'\'', ..] if place == Place::Connection => quotes::inside(raw, start),
        [b'{', ..] if place == Place::Connection => braced(raw, start),
        _ => None,
    };
    inside.map(Value::enclosed).or_else(bare)
}

/// Whether what follows the string at `open` is more of a password, and not code.
fn runs_on(raw: &[u8], open: usize, inside: &Range<usize>) -> bool {
    let end = inside.end + (inside.start - open);
    let rest = &raw[end..end + count(&raw[end..], |byte| byte > b' ')];
    let is_syntax = rest.iter().all(|byte| b",;.)]}/>".contains(byte)) || (inside.len() >= 8 && is_code(&rest[1..]));
    !is_syntax && is_random(&raw[open..end + rest.len()])
}

fn quoted(raw: &[u8], open: usize) -> Option<Value> {
    raw.get(open).filter(|quote| b"\"'".contains(quote))?;
    quotes::inside(raw, open).map(Value::enclosed)
}

/// A string at `open` that may have nothing to do with the word before it.
pub(super) fn argument(raw: &[u8], open: usize) -> Option<Value> {
    Some(Value { bounds: Bounds::Guessed, ..quoted(raw, open)? })
}

/// The value of the key whose closing quote is at `end`.
fn member(raw: &[u8], end: usize, is_flag: bool) -> Option<Value> {
    let Some(start) = MEMBER.longest(&raw[end..]).0.map(|length| end + length) else {
        let next = end + ARGUMENT.longest(&raw[end..]).0?;
        return if is_flag { quoted(raw, next) } else { argument(raw, next) };
    };
    // YAML may have quotes round the key alone.
    let word = start..start + count(&raw[start..], |byte| byte > b' ' && byte != b'"');
    let is_alone = quotes::ends_line(&raw[word.end..]) && !raw[end..start].contains(&b'\n');
    quoted(raw, start).or(is_alone.then_some(Value { range: word, bounds: Bounds::Guessed }))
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

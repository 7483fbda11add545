//! What the line before a key says of the format.

use std::sync::LazyLock;

use super::{count, is_break, key::is_capitals, wording::pieces};
use crate::detect::{
    is_word,
    pattern::Pattern,
    validate::{is_listed, tail},
};

const LONGEST: usize = 256;

/// A connection string has one of these among its keys.
#[rustfmt::skip]
const CONNECTION_WORDS: &[&str] = &[
    "server", "host", "source", "database", "catalog", "user", "username", "uid", "driver", "dsn", "provider", "port",
    "endpoint", "jdbc", "encrypt", "ssl",
];

/// What may stand before a setting: a file's name and a line's number, a diff's or a comment's mark, and a keyword.
static MARGIN: LazyLock<Pattern> = LazyLock::new(|| {
    let source = r"(?x) ([\w./~-]{1,128}[:-]([0-9]{1,8}[:-])?)? [\s0-9\x1B\x81|:\#;/>*+$-]*
        ((export|set|setenv|env|local|readonly|declare\x20-x|ENV|ARG|SET)\x20+ | \$env: | Environment=)?";
    source.to_owned().into()
});

/// Where an assignment stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// `DB_PASSWORD=`, at the start of a line.
    Variable,
    /// Any other key at the start of a line.
    Line,
    Connection,
    Query,
    /// In a command, a log line or a sentence.
    Inline,
}

/// The end of the line up to `at`.
pub(super) fn before(raw: &[u8], at: usize) -> &[u8] {
    tail(&raw[..at], LONGEST, |byte| !is_break(byte))
}

/// `None` where the line can only be code, or has line breaks in escapes that no string accounts for.
pub(super) fn place(before: &[u8], key: &[u8], separator: &[u8], rest: &[u8]) -> Option<Place> {
    let is_tight = separator == b"=";
    let is_quoted = matches!(rest, [b'"' | b'\'', ..]);
    if !is_quoted
        && (before.ends_with(b"\\") || before.windows(2).any(|pair| pair == b"\\n") && has_escaped_break(rest))
    {
        return None;
    }
    let is_connection = separator.trim_ascii() == b"=" && !key.contains(&b'.') && follows_field(before);
    let starts_line = before.len() < LONGEST && MARGIN.longest(before).0 == Some(before.len());
    if is_connection || (starts_line && is_tight && matches!(key, b"Password" | b"Pwd")) {
        return Some(Place::Connection);
    }
    // The shell's working folder, a test's verdict, and a path such as `Token::End`.
    if key == b"PWD"
        || (key == b"PASS" && !is_tight)
        || (separator == b":" && !is_quoted && (!starts_line || rest.starts_with(b":")))
    {
        return None;
    }
    let is_label = separator.starts_with(b": ")
        && before.len() <= 32
        && before.iter().all(|&byte| is_word(byte) || b" -".contains(&byte));
    match before.last() {
        _ if starts_line && is_tight && is_capitals(key) => Some(Place::Variable),
        _ if starts_line || is_label => Some(Place::Line),
        _ if is_tight && rest.starts_with(b"=") && !is_capitals(key) => None,
        Some(b'?' | b'&') if is_tight && !before.ends_with(b"&&") => Some(Place::Query),
        Some(b' ' | b'\t' | b'=') if is_tight || separator == b": " => Some(Place::Inline),
        _ => is_quoted.then_some(Place::Inline),
    }
}

/// Whether `before` is the start of a connection string, up to the end of a field.
fn follows_field(before: &[u8]) -> bool {
    let Some((&sign, fields)) = before.trim_ascii_end().split_last() else { return false };
    let last = tail(fields, LONGEST, |byte| byte != sign);
    // Redis's have commas, as a call's arguments do.
    let is_list = sign == b';' || (sign == b',' && !before.iter().any(|byte| b" ({".contains(byte)));
    let is_address = sign == b',' && last.last().is_some_and(u8::is_ascii_digit);
    is_list
        && last.iter().any(|byte| b"=:".contains(byte))
        && (is_address || pieces(before).any(|word| is_listed(word, CONNECTION_WORDS)))
}

fn has_escaped_break(rest: &[u8]) -> bool {
    rest[..count(rest, |byte| byte > b' ')].windows(2).any(|pair| pair == b"\\n")
}

/// Whether the key after `before` is a tag's name, with or without a namespace.
pub(super) fn opens_tag(before: &[u8]) -> bool {
    let prefix = tail(before, 16, |byte| is_word(byte) || byte == b':');
    before[..before.len() - prefix.len()].ends_with(b"<")
}

/// Whether `before` ends as in `name: ` or `key="`.
pub(super) fn names_a_pair(before: &[u8]) -> bool {
    pieces(before).last().is_some_and(|word| is_listed(word, &["name", "key", "label", "field"]))
}

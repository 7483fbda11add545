//! What a name says of its value.

use std::ops::Range;

use super::{count, wording::pieces};
use crate::detect::{
    is_word,
    validate::{is_listed, tail},
};

const LONGEST: usize = 64;

const PASSWORDS: &[&str] =
    &["password", "passwd", "passwort", "passphrase", "passcode", "senha", "kennwort", "wachtwoord"];
const ABBREVIATIONS: &[&str] = &["pass", "pwd", "pw", "psk"];

/// Before an abbreviation, these leave no doubt: `db_pass`, `storepass`.
#[rustfmt::skip]
const ACCOUNTS: &[&str] = &[
    "db", "database", "admin", "root", "user", "smtp", "mail", "email", "ftp", "sql", "mysql", "pg", "postgres", "redis",
    "ldap", "proxy", "login", "wifi", "store", "key", "ssh", "auth", "bind",
];

#[rustfmt::skip]
const SECRET_KEYS: &[&str] = &[
    "api", "access", "secret", "private", "auth", "app", "client", "license", "master", "signing", "encryption",
    "account", "subscription", "admin", "shared", "preshared", "consumer", "application", "role",
];

/// After a name, these say which one it is.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "prod", "production", "stage", "staging", "dev", "development", "test", "qa", "uat", "live", "local", "sandbox", "old",
    "new", "backup", "primary", "secondary", "admin", "root", "ro", "rw", "ci", "v", "confirm", "confirmation", "value",
    "plain", "base",
];

/// After a name, these make it the name of something else.
#[rustfmt::skip]
const PROPERTIES: &[&str] = &[
    "file", "path", "dir", "url", "uri", "name", "id", "arn", "ref", "env", "var", "command", "cmd", "regex", "regexp", "re",
    "pattern", "policy", "chars", "characters", "charset", "alphabet", "symbols", "format", "prompt", "label", "field",
    "key", "algorithm", "encoder", "hasher", "method", "type", "scheme", "header", "prefix", "version", "at", "date",
];

/// Before a name, these make it the name of a message.
#[rustfmt::skip]
const MESSAGES: &[&str] = &[
    "forgot", "forgotten", "show", "hide", "enter", "invalid", "wrong", "incorrect", "bad", "missing", "change", "reset",
    "label", "error", "toggle", "copy", "generate",
];

#[derive(Clone, Copy, PartialEq)]
pub(in crate::detect) enum Kind {
    /// Anything can be one.
    Password,
    /// The value must look made up as well.
    Secret,
    /// A parser has these too.
    Token,
}

pub(super) struct Key {
    pub range: Range<usize>,
    pub kind: Kind,
}

impl Key {
    /// The name that `at` lies in, if it is a secret's and a value may follow.
    pub fn around(view: &[u8], at: usize) -> Option<Self> {
        let in_name = |byte: u8| is_word(byte) || b"_-.".contains(&byte);
        let end = at + count(&view[at..view.len().min(at + LONGEST)], in_name);
        view.get(end).filter(|next| b"\"'\\ \t\r\n=:<>".contains(next))?;
        let range = at - tail(&view[..at], LONGEST, in_name).len()..end;
        Some(Self { kind: kind(&view[range.clone()])?, range })
    }
}

/// Whether a name is spelled as those of the environment are.
pub(super) fn is_capitals(name: &[u8]) -> bool {
    name.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// The kind of secret that a key or a column of this name holds, if any.
pub(in crate::detect) fn kind(name: &[u8]) -> Option<Kind> {
    // Each of the words that are asked for has one of these.
    let is_telling = |pair: &[u8]| {
        matches!(&[pair[0] | 0x20, pair[1] | 0x20], b"ss" | b"pw" | b"ps" | b"ke" | b"cr" | b"nh" | b"wo")
    };
    name.windows(2).find(|pair| is_telling(pair))?;
    let mut words: Vec<_> = pieces(name).filter(|word| !word[0].is_ascii_digit()).collect();
    while words.pop_if(|word| is_listed(word, QUALIFIERS)).is_some() {}
    let (last, earlier) = words.split_last()?;
    let has = |list: &[&str]| earlier.iter().any(|word| is_listed(word, list));
    let follows = |endings: &[&str], list: &[&str]| match stem(last, endings) {
        Some([]) => earlier.last().is_some_and(|word| is_listed(word, list)),
        other => other.is_some_and(|stem| is_listed(stem, list)),
    };
    if has(&["existing"]) {
        None
    } else if stem(last, PASSWORDS).is_some() || follows(ABBREVIATIONS, ACCOUNTS) || follows(&["phrase"], &["pass"]) {
        Some(if has(MESSAGES) { Kind::Secret } else { Kind::Password })
    } else if is_listed(last, ABBREVIATIONS) {
        let is_sure = (is_capitals(name) && !earlier.is_empty()) || name.eq_ignore_ascii_case(b"pwd");
        Some(if is_sure { Kind::Password } else { Kind::Secret })
    } else if stem(last, &["secret"]).is_some() || follows(&["key"], SECRET_KEYS) {
        Some(Kind::Secret)
    } else if stem(last, &["token"]).is_some() {
        Some(Kind::Token)
    } else {
        (is_capitals(name) && has(PASSWORDS) && !is_listed(last, PROPERTIES)).then_some(Kind::Secret)
    }
}

/// What stands before one of `endings` in `word`.
fn stem<'a>(word: &'a [u8], endings: &[&str]) -> Option<&'a [u8]> {
    endings.iter().find_map(|ending| {
        let (stem, end) = word.split_at(word.len().checked_sub(ending.len())?);
        end.eq_ignore_ascii_case(ending.as_bytes()).then_some(stem)
    })
}

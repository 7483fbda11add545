//! Tells a secret from the text that stands in for one.

use std::ops::Range;

use super::{Candidate, assignment::is_type, is_listed, tail};
use crate::detect::is_word;

const CREDENTIAL_WORDS: &[&str] = &[
    "password",
    "passwords",
    "passwd",
    "pass",
    "pwd",
    "passphrase",
    "secret",
    "secrets",
    "token",
    "tokens",
    "key",
    "keys",
    "apikey",
];

/// What documentation puts where the secret goes.
#[rustfmt::skip]
const DUMMY_WORDS: &[&str] = &[
    "changeme", "changethis", "replaceme", "replace", "change", "insert", "example", "sample", "dummy", "todo",
    "unused", "yourpassword", "yourapikey", "yourtoken", "yoursecret",
];

/// For `a` to `z`, in tenths: the logarithm of how much likelier the letter is in a random string than in English.
const RARITY: [i8; 26] =
    [-7, 9, 0, -1, -12, 5, 6, 1, -6, 28, 14, -1, 4, -6, -7, 4, 30, -6, -6, -9, 3, 13, 9, 22, 8, 32];

/// Whether a value is a mask, a template, a reference to a variable, or a prompt to fill it in.
pub(super) fn is_stand_in(value: &[u8]) -> bool {
    let is_name = |name: &[u8]| name.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'_');
    let is_reference = match value {
        []
        | [b'<', .., b'>']
        | [b'{', .., b'}']
        | [b'[', .., b']']
        | [b'%', .., b'%']
        | [b'$' | b'%', b'(', ..]
        | [b'<', b'%', ..]
        | [b'$', b'e', b'n', b'v', b':', ..]
        | [b'_', b'_', .., b'_', b'_'] => true,
        [b'$', name @ ..] => is_name(name) || is_constant_name(name),
        [b'%' | b':' | b'@', name @ ..] => is_name(name),
        _ => false,
    };
    is_reference
        || is_prompt(value)
        || value.iter().all(|&byte| byte == value[0])
        || value.windows(2).any(|pair| matches!(pair, b"${" | b"{{" | b"#{"))
        || value.windows(4).any(|run| run == b"****")
        || value.ends_with(b"...")
}

/// Whether a value asks to be replaced, as `changeme` and `your-key` do.
pub(in crate::detect) fn is_prompt(value: &[u8]) -> bool {
    is_dummy(value) || value.split(|byte| !byte.is_ascii_alphanumeric()).any(is_filler)
}

/// Digits or signs make a password of it: people do choose `Changeme2024!`.
fn is_dummy(value: &[u8]) -> bool {
    let mut words = value.split(|byte| b"-_".contains(byte));
    value.iter().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(byte))
        && (words.next().is_some_and(|first| is_listed(first, DUMMY_WORDS))
            || words.next_back().is_some_and(|last| is_listed(last, &["here", "example", "changeme"])))
}

fn is_filler(word: &[u8]) -> bool {
    is_listed(word, &["your", "redacted", "placeholder"])
        || (word.len() >= 3 && word.iter().all(|byte| byte | 0x20 == b'x'))
}

/// Whether a value is shaped like `OPENAI_API_KEY` or `X509_V3`.
pub(super) fn is_constant_name(value: &[u8]) -> bool {
    value.contains(&b'_')
        && value.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        && value.iter().filter(|byte| byte.is_ascii_digit()).count() <= 4
}

/// Whether a value is the name of a credential, as `newPassword` and `API_KEY` are and `mypassword` is not.
pub(super) fn names_a_credential(value: &[u8]) -> bool {
    let ends_with_word = |at: usize| {
        let starts_part = at == 0 || !value[at - 1].is_ascii_alphabetic() || value[at].is_ascii_uppercase();
        starts_part && is_listed(&value[at..], CREDENTIAL_WORDS)
    };
    (is_constant_name(value) || value.iter().all(|byte| byte.is_ascii_alphabetic() || b"_-. ".contains(byte)))
        && (value.len().saturating_sub(10)..value.len()).any(ends_with_word)
}

/// Whether a value mixes letters and digits, has more capitals than camel case does, or is in no language.
pub(super) fn looks_random(value: &[u8]) -> bool {
    let count = |test: fn(&u8) -> bool| value.iter().filter(|byte| test(byte)).count();
    let (digits, upper, lower) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    let has_adjacent_capitals = || value.windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase));
    (digits > 0 && upper + lower > 0)
        || (lower > 0 && upper * 2 >= lower && has_adjacent_capitals())
        || value.split(|byte| !byte.is_ascii_alphabetic()).any(is_gibberish)
}

/// Stricter, for where names stand too: `address2` and `argon2id` mix letters and digits as well.
pub(super) fn looks_generated(value: &[u8]) -> bool {
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    let switches = value.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    let has_both_cases = has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase);
    let is_mixed =
        switches >= 5 || (has_both_cases && switches >= 2) || (switches >= 1 && has(|byte| b"!#%^".contains(byte)));
    is_mixed && looks_random(value) && !is_stand_in(value) && !is_constant_name(value) && !is_type(value)
}

fn is_gibberish(letters: &[u8]) -> bool {
    letters.len() >= 16 && rarity(letters) > 20
}

/// Above zero if the letters in `text` are likelier to be random than English.
pub(in crate::detect) fn rarity(text: &[u8]) -> i64 {
    let letters = text.iter().filter(|byte| byte.is_ascii_alphabetic());
    letters.map(|letter| i64::from(RARITY[usize::from(letter.to_ascii_lowercase() - b'a')])).sum()
}

/// After an authorization scheme, whatever is too long for a word of prose counts too.
pub(super) fn is_credential(value: &[u8]) -> bool {
    let is_long = value.len() >= 15 && !names_a_credential(value);
    (is_long || looks_random(value)) && !is_stand_in(value)
}

/// A vendor's prefix says much, so only lower-case words and stand-ins after it are turned down.
pub(super) fn is_vendor_key(value: &[u8]) -> bool {
    let body = &value[value.len() / 3..];
    let is_blank = value.len() > 12 && value[value.len() - 12..].iter().all(|byte| byte | 0x20 == b'x');
    let is_prompt = value.split(|byte| b"-_".contains(byte)).any(|word| word.eq_ignore_ascii_case(b"your"));
    let has_capital_inside = value[4..].iter().any(u8::is_ascii_uppercase);
    let is_one_run = body.iter().all(u8::is_ascii_alphanumeric) && body.len() >= 20;
    (has_capital_inside || is_one_run || body.iter().any(u8::is_ascii_digit)) && !is_blank && !is_prompt
}

/// A key whose vendor's mark is in its middle or at its end.
pub(super) fn marked_key(candidate: &Candidate) -> Option<Range<usize>> {
    let head = tail(candidate.before(), 80, |byte| byte.is_ascii_alphanumeric());
    looks_random(head).then(|| candidate.range.start - head.len()..candidate.range.end)
}

/// Code that parses keys holds both markers too, but no base64 between them.
pub(super) fn has_key_material(block: &[u8]) -> bool {
    let mut runs = block.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/=".contains(byte));
    runs.any(|run| run.len() >= 16 && looks_random(run) || run.len() >= 40)
}

/// Takes the `@` off the match.
pub(super) fn url_password(candidate: &Candidate) -> Option<Range<usize>> {
    let value = candidate.text().strip_suffix(b"@")?;
    let is_example = is_listed(value, &["password", "pass", "passwd", "pwd", "token"])
        || (value.len() < 4 && candidate.after().starts_with(b"example."));
    (!is_example && !is_stand_in(value) && value.iter().any(|&byte| is_word(byte)))
        .then(|| candidate.range.start..candidate.range.end - 1)
}

/// The password in Go's `user:password@tcp(host)`.
pub(super) fn before_data_source(candidate: &Candidate) -> Option<Range<usize>> {
    let range = candidate.range.start..candidate.range.end - "tcp(".len();
    url_password(&Candidate { range, ..*candidate }).filter(|_| candidate.before().ends_with(b":"))
}

//! The password before a host, where people paste one without encoding it.

use super::{Bounds, Value, count, wording::is_scrambled};
use crate::detect::{is_word, validate::tail};

const LONGEST: usize = 256;

/// A quick test, since most URLs have no user.
pub(super) fn may_have_password(raw: &[u8], at: usize) -> bool {
    let rest = &raw[at + 3..raw.len().min(at + LONGEST)];
    memchr::memchr2(b'@', b' ', rest).is_some_and(|end| rest[end] == b'@' && rest[..end].contains(&b':'))
}

/// For the URL whose `://` is at `at`.
pub(super) fn password(raw: &[u8], at: usize) -> Option<Value> {
    let user = at + raw[at..].starts_with(b"://").then_some(3)?;
    let colon = user + count(&raw[user..], |byte| is_word(byte) || b"_-.%+@${}".contains(&byte));
    let start = colon + usize::from(*raw.get(colon).filter(|&&sign| sign == b':')? == b':');
    let mut rest = &raw[start..start + count(&raw[start..], |byte| byte > b' ')];
    if let Some(next) = rest.windows(3).position(|sign| sign == b"://").filter(|&next| rest[..next].contains(&b'@')) {
        rest = &rest[..next];
    }
    let mut signs = memchr::memchr_iter(b'@', rest).filter(|&sign| starts_host(&rest[sign + 1..])).peekable();
    let mut end = signs.next()?;
    // A later `@` is in the path, the query or the next cell, if what lies between reads as a host and more.
    while let Some(next) = signs.next_if(|&next| !is_host_and_more(&rest[end + 1..next])) {
        end = next;
    }
    let port = count(rest, |byte| byte.is_ascii_digit());
    let is_host = raw[user..colon].contains(&b'.') || raw[user..colon] == *b"localhost";
    let ends_string = matches!(rest[port..], [b'"' | b'\'' | b'`', b',' | b')' | b']' | b'}', ..]);
    let is_port =
        port > 1 && b"/?#,;\"'`)|".contains(&rest[port]) && (is_host || ends_string || !is_scrambled(&rest[..end]));
    (!is_port).then_some(Value { range: start..start + end, bounds: Bounds::Field })
}

fn starts_host(rest: &[u8]) -> bool {
    rest.first().is_none_or(|&first| is_word(first) || b"[${</%".contains(&first))
}

fn is_host_and_more(text: &[u8]) -> bool {
    let host = count(text, |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-' | b':'));
    let is_clear = host >= 9 || (host >= 2 && text.len() >= 8 && !is_scrambled(text));
    is_clear && text.get(host).is_some_and(|next| b"/?,;\"'|)>".contains(next))
}

/// The password in Go's `user:password@tcp(host)`, whose `@` is at `at`. Nothing before `done` is a part of it.
pub(super) fn before_data_source(raw: &[u8], at: usize, done: usize) -> Option<Value> {
    let word = tail(&raw[done..at], LONGEST, |byte| byte > b' ');
    let user = memchr::memchr(b':', word).filter(|&colon| colon > 0 && !word[colon..].starts_with(b"://"))?;
    Some(Value { range: at - word.len() + user + 1..at, bounds: Bounds::Field })
}

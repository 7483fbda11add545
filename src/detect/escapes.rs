//! Overwrites, in a folded view, notation that would otherwise read as words and numbers.

use super::fold::{DISGUISED, LETTER, SEPARATOR, fold_unit};

/// The longest placeholder or colour code that is recognised.
const REACH: usize = 80;

/// Keeps every offset. The letter of `\n` becomes a line feed, so that no value starts inside the escape, `\u00e9`
/// becomes six letters, a colour code becomes control bytes, and a placeholder becomes a mask.
pub(super) fn neutralise(view: &mut [u8]) {
    let mut at = 0;
    while let Some(gap) = memchr::memchr2(b'\\', b'[', &view[at..]) {
        at += gap;
        let after_escape = at > 0 && view[at - 1] == DISGUISED;
        let rest = &mut view[at..];
        if rest[0] == b'\\' {
            at += backslashes(rest) - 1;
        } else if let Some(length) = after_escape.then(|| colour_code(rest)).flatten() {
            rest[..length].fill(DISGUISED);
        } else if let Some(length) = placeholder(rest) {
            rest[..length].fill(b'*');
        }
        at += 1;
    }
}

/// Takes a whole run of backslashes, because JSON inside JSON doubles them. Returns the length of the run.
fn backslashes(rest: &mut [u8]) -> usize {
    let run = rest.iter().take_while(|&&byte| byte == b'\\').count();
    match rest.get(run) {
        Some(b'n') => rest[run] = b'\n',
        Some(b'r') => rest[run] = b'\r',
        Some(b't') => rest[run] = b'\t',
        Some(b'b' | b'f') => rest[run] = 0x0C,
        Some(b'u') => {
            let digits = rest.get(run + 1..run + 5).and_then(|digits| str::from_utf8(digits).ok());
            if let Some(unit) = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
                rest[..run + 5].fill(match fold_unit(unit) {
                    LETTER => LETTER,
                    0..=b' ' | b'"' | b'\'' => DISGUISED,
                    _ => SEPARATOR,
                });
            }
        }
        _ => {}
    }
    run
}

fn colour_code(rest: &[u8]) -> Option<usize> {
    let end = 1 + rest[1..].iter().take(REACH).position(|byte| !matches!(byte, b'0'..=b'9' | b';'))?;
    matches!(rest[end], b'm' | b'K').then_some(end + 1)
}

pub(super) fn placeholder(rest: &[u8]) -> Option<usize> {
    rest.get(1).filter(|first| first.is_ascii_uppercase())?;
    let end = 1 + rest[1..].iter().take(REACH).position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
    let (label, id) = rest[..end].split_at(memchr::memrchr(b'_', &rest[..end])? + 1);
    let numbered = !id.is_empty() && id.iter().all(u8::is_ascii_digit);
    let hashed = id.len() == 12 && id.iter().all(u8::is_ascii_hexdigit);
    (rest[end] == b']' && (numbered || hashed) && !label.iter().any(u8::is_ascii_lowercase)).then_some(end + 1)
}

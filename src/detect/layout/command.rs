//! Passwords among a command's arguments.

use std::ops::Range;

use super::{Bounds, Value, count, is_blank, quotes};
use crate::detect::is_word;

/// How a command's name starts, and the flags that take a password.
const FLAGS: [(&str, &[&str]); 7] = [
    ("curl", &["-u", "--user", "-U", "--proxy-user"]),
    ("mysql", &["-p"]),
    ("mariadb", &["-p"]),
    ("sshpass", &["-p"]),
    ("redis-cli", &["-a"]),
    ("docker", &["-p"]),
    ("podman", &["-p"]),
];
const MOST_ARGUMENTS: usize = 16;

/// The password that the command at `start` is given.
pub(super) fn password(raw: &[u8], start: usize) -> Option<Value> {
    let (name, flags) = FLAGS.iter().find(|(name, _)| raw[start..].starts_with(name.as_bytes()))?;
    let mut at = start + count(&raw[start..], |byte| is_word(byte) || byte == b'-');
    for _ in 0..MOST_ARGUMENTS {
        at = next_argument(raw, at)?;
        let Some(flag) = flags.iter().find(|flag| raw[at..].starts_with(flag.as_bytes())) else {
            let Value { range, bounds } = argument(raw, at);
            at = range.end + usize::from(bounds == Bounds::Enclosed);
            continue;
        };
        at += flag.len();
        return match *name {
            // After a space comes the database.
            "mysql" | "mariadb" => Some(argument(raw, at)),
            "curl" => after_user(raw, next_argument(raw, at).unwrap_or(at)),
            _ => Some(argument(raw, next_argument(raw, at).unwrap_or(at))),
        };
    }
    None
}

fn next_argument(raw: &[u8], end: usize) -> Option<usize> {
    let mut at = end + count(&raw[end..], is_blank);
    if let Some(line_end) = [&b"\\\n"[..], b"\\\r\n"].into_iter().find(|line_end| raw[at..].starts_with(line_end)) {
        at += line_end.len() + count(&raw[at + line_end.len()..], is_blank);
    }
    raw.get(at).filter(|&&first| at > end && first > b' ' && !b"|&;#".contains(&first)).map(|_| at)
}

/// The password in `user:password`, with quotes round it, round both, or none.
fn after_user(raw: &[u8], at: usize) -> Option<Value> {
    let Value { range, bounds } = argument(raw, at);
    let start = range.start + memchr::memchr(b':', &raw[range.clone()])? + 1;
    Some(if bounds == Bounds::Enclosed { Value { range: start..range.end, bounds } } else { argument(raw, start) })
}

/// The argument at `at`, inside its quotes.
pub(super) fn argument(raw: &[u8], at: usize) -> Value {
    let quoted = raw.get(at).filter(|quote| b"\"'".contains(quote)).and_then(|_| quotes::inside(raw, at));
    quoted.map_or_else(
        || Value { range: word(raw, at), bounds: Bounds::Word },
        |range| Value { range, bounds: Bounds::Enclosed },
    )
}

/// Up to a space that has no backslash, less a `;` that ends the command.
fn word(raw: &[u8], start: usize) -> Range<usize> {
    let mut end = start;
    loop {
        match raw[end..] {
            [b'\\', b' '..=b'~', ..] => end += 2,
            [] | [..=0x1A | b' ', ..] | [b';', b' ', ..] => return start..end,
            _ => end += 1,
        }
    }
}

//! Email addresses, and the things with an `@` that are none.

use std::ops::Range;

use super::{Candidate, is_listed, tail};
use crate::detect::is_word;

/// File types and systemd units that are not top-level domains.
const EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "js", "mjs", "cjs", "ts", "tsx", "jsx", "css", "json",
    "html", "txt", "yml", "yaml", "tgz", "patch", "service", "socket",
];

/// Extends a match of `@domain` back over the mailbox. No mailbox holds an `@`, so no byte is walked twice.
pub(super) fn address(candidate: &Candidate) -> Option<Range<usize>> {
    let view = candidate.view;
    let mut start = candidate.range.start;
    while let [.., previous] = view[..start] {
        let apostrophe = matches!(view[..start], [.., b' ' | b'.' | b'<' | b'"', b'o' | b'O' | b'd' | b'D', b'\'']);
        if !(is_word(previous) || b"._%+-".contains(&previous) || apostrophe) {
            break;
        }
        start -= 1;
    }
    start += view[start..candidate.range.start].iter().position(|&byte| is_word(byte) || byte == b'_')?;

    let top_level = tail(candidate.text(), usize::MAX, |byte| byte != b'.');
    let is_remote =
        &view[start..candidate.range.start] == b"git" || matches!(candidate.after(), [b':', b'/' | b'~', ..]);
    let is_call = matches!(candidate.after(), [b'(', next, ..] if !next.is_ascii_alphabetic());
    let is_version = matches!(candidate.text(), [b'@', b'0'..=b'9', b'.', b'0'..=b'9', ..]);
    (!is_remote && !is_call && !is_version && !is_listed(top_level, EXTENSIONS) && !is_in_authority(&view[..start]))
        .then_some(start..candidate.range.end)
}

/// Whether the `@` ends the user and password of a URL.
fn is_in_authority(before: &[u8]) -> bool {
    let user = tail(before, 128, |byte| byte.is_ascii_graphic() && !b"/\"',;|<>?\\".contains(&byte));
    before[..before.len() - user.len()].ends_with(b"://") && (user.is_empty() || user.contains(&b':'))
}

/// Whether the dots and hyphens of an address stand where RFC 5321 lets them, and its parts are not too long.
pub(super) fn is_well_formed(address: &str) -> bool {
    let Some((mailbox, domain)) = address.rsplit_once('@') else { return false };
    let is_label =
        |label: &str| (1..=63).contains(&label.len()) && label.trim_matches('-') == label && !label.contains('_');
    mailbox.len() <= 64 && mailbox.split('.').all(|part| !part.is_empty()) && domain.split('.').all(is_label)
}

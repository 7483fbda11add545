//! The items of a JSON array or a YAML sequence, under its key.

use std::ops::Range;

use super::{Report, skip_space, trim, value_at};
use crate::detect::{is_word, rule::RULES};

/// Reads the array whose `: [` or `":[` is at `cue`, or a data frame's object of numbered rows, and returns where it ends.
pub(super) fn array(view: &[u8], cue: usize, report: Report) -> usize {
    let mut at = cue + 3;
    let Some(key) = key(view, cue) else { return at };
    loop {
        if view[cue + 2] == b'{' {
            at += view[at..].iter().take(12).position(|byte| *byte == b':').map_or(0, |colon| colon + 1);
        }
        let (value, end) = value_at(view, skip_space(view, at), b",[]{}");
        report(key.clone(), value);
        at = skip_space(view, end);
        if view.get(at) != Some(&b',') {
            return at;
        }
        at += 1;
    }
}

/// If `line` is the key of a sequence, reads that and returns where it ends.
#[inline]
pub(super) fn sequence(view: &[u8], line: Range<usize>, report: Report) -> Option<usize> {
    let colon = match view[line.clone()] {
        [.., b':'] => line.end - 1,
        [.., b':', b'\\' | b' '] => line.end - 2,
        _ => return None,
    };
    items(view, colon, line.end, report)
}

#[inline(never)]
fn items(view: &[u8], colon: usize, line_end: usize, report: Report) -> Option<usize> {
    let mut dash = Some(skip_space(view, line_end)).filter(|&at| view[at..].starts_with(b"- "))?;
    let (key, mut last) = (key(view, colon)?, line_end);
    while view[dash..].starts_with(b"- ") {
        let (value, end) = value_at(view, dash + 2, b":");
        if view.get(end) == Some(&b':') {
            break;
        }
        report(key.clone(), value);
        (last, dash) = (end, skip_space(view, end));
    }
    Some(last)
}

/// The key that ends before `at`, if it announces anything: most lists are not worth a second scan.
fn key(view: &[u8], at: usize) -> Option<Range<usize>> {
    let end = trim(view, at.saturating_sub(4)..at).end;
    let length = view[..end].iter().rev().take(48).take_while(|&&byte| is_word(byte) || b"_- ".contains(&byte)).count();
    let key = trim(view, end - length..end);
    (!RULES.vocabulary.announced(&view[key.clone()]).is_empty()).then_some(key)
}

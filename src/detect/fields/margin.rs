//! What a tool has put before each line of a file.

use std::ops::Range;

use crate::detect::{is_word, people::after_line_number};

const LONGEST_PATH: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Margin {
    None,
    /// The line's number.
    Number,
    /// The file's name, with or without that, as `grep` prints it.
    File,
    /// The mark of a diff or a quotation.
    Mark,
}

impl Margin {
    /// That of a line which may be a header, and where the rest of it starts.
    #[inline]
    pub fn of(view: &[u8], line: &Range<usize>) -> Option<(Self, usize)> {
        let start = line.start;
        let next = || view[line.end..].iter().take(4).find(|byte| !b"\r\n\\".contains(byte));
        let is_marked = match view[line.clone()] {
            [b'+' | b'-', second, ..] => !b"+-=".contains(&second) && next().is_some_and(|next| b"+- ".contains(next)),
            [b'>' | b'<', b' ', ..] => true,
            [b' ', b'!'..=u8::MAX, ..] => {
                next().is_some_and(|next| b"+-".contains(next)) || view[..start].trim_ascii_end().ends_with(b"@@")
            }
            _ => false,
        };
        let found = match after_number(view, start) {
            Some(rest) => (Self::Number, rest),
            None if is_marked => (Self::Mark, Self::Mark.skip(view, start)),
            None => (Self::File, after_file(view, start)?),
        };
        Some(found).filter(|(_, rest)| *rest < line.end)
    }

    /// Where the text of a later line starts.
    pub fn skip(self, view: &[u8], start: usize) -> usize {
        match (self, &view[start..]) {
            (Self::Number, _) => after_number(view, start).or_else(|| after_place(view, start)).unwrap_or(start),
            (Self::File, _) => after_file(view, start).unwrap_or(start),
            (Self::Mark, [b'>' | b'<', b' ', ..]) => start + 2,
            (Self::Mark, [b'+' | b'-' | b' ', ..]) => start + 1,
            _ => start,
        }
    }
}

#[inline]
fn after_number(view: &[u8], start: usize) -> Option<usize> {
    after_line_number(view, start + usize::from(view.get(start) == Some(&b'L')))
}

/// After `12:`, or the `12-` of a line that only stands near a match.
fn after_place(view: &[u8], start: usize) -> Option<usize> {
    let end = start + view[start..].iter().take(8).take_while(|byte| byte.is_ascii_digit()).count();
    (end > start && matches!(view.get(end), Some(b':' | b'-'))).then_some(end + 1)
}

fn after_file(view: &[u8], start: usize) -> Option<usize> {
    let mut has_ending = false;
    for (at, &byte) in view.iter().enumerate().skip(start).take(LONGEST_PATH) {
        let rest = match byte {
            b':' if has_ending => after_place(view, at + 1).filter(|rest| view[rest - 1] == b':').or(Some(at + 1)),
            b'-' if has_ending => after_place(view, at + 1),
            b'.' => {
                has_ending = view.get(at + 1).is_some_and(u8::is_ascii_alphabetic);
                None
            }
            _ if is_word(byte) || b"/_~@-".contains(&byte) => None,
            _ => return None,
        };
        if let Some(rest) = rest {
            return Some(rest + usize::from(view.get(rest) == Some(&b' ')));
        }
    }
    None
}

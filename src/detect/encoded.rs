//! Text that stands in a text as base64 or in hexadecimal.

use std::ops::Range;

use super::{
    fold::fold,
    runs::{self, in_run},
};
use crate::text::{Text, utf16};

/// So many bytes show whether a run holds text.
const TELLING: usize = 12;
/// `base64` and `xxd -p` wrap their lines at this length or later.
const SHORTEST_WRAPPED: usize = 60;

/// A stretch of a text, and what it spells.
pub struct Encoded {
    pub range: Range<usize>,
    pub text: Text,
}

/// How many bits each letter stands for.
#[derive(Clone, Copy, PartialEq)]
enum Alphabet {
    Hex = 4,
    Base64 = 6,
}

impl Alphabet {
    fn value(self, letter: u8) -> Option<u32> {
        match (self, letter) {
            (Self::Hex, _) => char::from(letter).to_digit(16),
            (_, b'A'..=b'Z') => Some((letter - b'A').into()),
            (_, b'a'..=b'z') => Some((letter - b'a' + 26).into()),
            (_, b'0'..=b'9') => Some((letter - b'0' + 52).into()),
            (_, b'+' | b'-') => Some(62),
            (_, b'/' | b'_') => Some(63),
            _ => None,
        }
    }

    /// As far as the letters are its own. A run may be cut anywhere, which a strict decoder would refuse.
    fn bytes(self, letters: impl Iterator<Item = u8>) -> impl Iterator<Item = u8> {
        let (mut held, mut bits) = (0_u32, 0);
        letters.map_while(move |letter| self.value(letter)).filter_map(move |value| {
            (held, bits) = (held << self as u32 | value, bits + self as u32);
            let is_full = bits >= 8;
            bits %= 8;
            is_full.then(|| (held >> bits).to_le_bytes()[0])
        })
    }

    /// A NUL passes, for UTF-16, and so does the odd letter outside ASCII.
    fn holds_text(self, run: &[u8]) -> bool {
        let (mut count, mut odd) = (0, 0);
        for byte in self.bytes(run.iter().copied()).take(TELLING) {
            odd += match byte {
                b' '..=b'~' | b'\t' | b'\n' | b'\r' | 0 => 0,
                0x80..=0xEF => 1,
                _ => return false,
            };
            count += 1;
        }
        count >= TELLING.min(run.len() * self as usize / 8) && (odd == 0 || (odd <= 4 && self.is_utf8(run)))
    }

    fn is_utf8(self, run: &[u8]) -> bool {
        let start: Vec<_> = self.bytes(run.iter().copied()).take(2 * TELLING).collect();
        str::from_utf8(&start).err().is_none_or(|fault| fault.error_len().is_none())
    }
}

fn as_text(bytes: impl Iterator<Item = u8>) -> Text {
    utf16(&String::from_utf8_lossy(&bytes.filter(|byte| *byte != 0).collect::<Vec<_>>()))
}

/// What a run spells, with the lines that go on from it, if that is text. It may start so many letters in.
pub(super) fn at(view: &[u8], run: Range<usize>, most_skipped: usize) -> Option<Encoded> {
    let starts = (0..=most_skipped)
        .flat_map(|skipped| [Alphabet::Hex, Alphabet::Base64].map(|alphabet| (alphabet, run.start + skipped)));
    let (alphabet, start) = starts.into_iter().find(|(alphabet, start)| alphabet.holds_text(&view[*start..run.end]))?;
    let (mut line, width) = (run.clone(), run.len());
    while line.len() == width && width >= SHORTEST_WRAPPED {
        let gap = &view[line.end
            ..line.end + view[line.end..].iter().take(80).take_while(|byte| b"\\\r\n ".contains(byte)).count()];
        let next = line.end + gap.len();
        let end = next + view[next..].iter().take_while(|&&byte| in_run(byte)).count();
        let ends_line = view.get(end).is_none_or(|byte| b"=\\\r\n\"".contains(byte));
        if memchr::memchr_iter(b'\n', gap).count() != 1 || end == next || end - next > width || !ends_line {
            break;
        }
        line = next..end;
    }
    let text = as_text(alphabet.bytes(view[start..line.end].iter().copied().filter(|&byte| in_run(byte))));
    Some(Encoded {
        range: run.start..line.end + view[line.end..].iter().take(2).take_while(|byte| **byte == b'=').count(),
        text,
    })
}

/// Every encoded stretch of a text, however short and wherever it was cut, for a search for values that are known.
pub fn find(text: &[u16]) -> Vec<Encoded> {
    let (mut view, mut found) = (fold(text), Vec::new());
    super::escapes::neutralise(&mut view);
    runs::find(&view, 8, true, |run| {
        let encoded = at(&view, run.clone(), if run.len() >= 24 { 3 } else { 0 });
        found.extend(encoded);
        found.last().map_or(0, |last| last.range.end)
    });
    let mut dump: Option<(Range<usize>, Vec<u8>)> = None;
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', &view).chain([view.len()]) {
        let line =
            start..start + view[start..end].iter().rposition(|byte| !b"\\\r".contains(byte)).map_or(0, |last| last + 1);
        match (dumped(&view[line.clone()], dump.is_some()), &mut dump) {
            (Some(bytes), Some((range, all))) => {
                range.end = line.end;
                all.extend(bytes);
            }
            (bytes, _) => found.extend(std::mem::replace(&mut dump, bytes.map(|bytes| (line, bytes))).map(of_dump)),
        }
        start = end + 1;
    }
    found.extend(dump.map(of_dump));
    found
}

fn of_dump((range, bytes): (Range<usize>, Vec<u8>)) -> Encoded {
    Encoded { range, text: as_text(bytes.into_iter()) }
}

/// The bytes on a line of `xxd`, `hexdump` or `od -x`. Only one that `goes_on` from another may have few.
fn dumped(line: &[u8], goes_on: bool) -> Option<Vec<u8>> {
    if !matches!(line, [b'0', b'0', ..] | [b' ', b'0'..=b'9' | b'a'..=b'f', ..]) {
        return None;
    }
    let is_hex = |word: &[u8]| word.iter().all(u8::is_ascii_hexdigit);
    let mut words = line.split(|byte| *byte == b' ').filter(|word| !word.is_empty()).peekable();
    let offset = words.next_if(|word| word.len() >= 6 && is_hex(word.strip_suffix(b":").unwrap_or(word)));
    // All but `xxd` print two bytes as a number, whose low byte comes first in the file.
    let is_swapped = offset.is_none_or(|offset| !offset.ends_with(b":"));
    let mut bytes = Vec::new();
    for word in words.take_while(|word| matches!(word.len(), 2 | 4) && is_hex(word)) {
        let first = bytes.len();
        bytes.extend(Alphabet::Hex.bytes(word.iter().copied()));
        if is_swapped {
            bytes[first..].reverse();
        }
    }
    (bytes.len() >= if goes_on { 1 } else { 8 }).then_some(bytes)
}

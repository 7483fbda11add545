//! Strings that hold a file, a command or a connection string, and what they read as.

use std::ops::Range;

use super::{count, is_blank, quotes};
use crate::detect::{fold::fold_unit, is_word, validate::tail};

/// Walks through the strings of a text, once.
pub(super) struct Strings<'a> {
    raw: &'a [u8],
    /// All strings that open before this are passed.
    at: usize,
    last: Range<usize>,
}

impl<'a> Strings<'a> {
    pub fn new(raw: &'a [u8]) -> Self {
        Self { raw, at: 0, last: 0..0 }
    }

    /// The inside of the string that `place` lies in. Places must ascend.
    pub fn around(&mut self, place: usize) -> Option<Range<usize>> {
        let raw = self.raw;
        if self.at < place {
            self.at += memchr::memrchr(b'\n', &raw[self.at..place]).unwrap_or(0);
        }
        while let Some(gap) = raw.get(self.at..place).and_then(|before| memchr::memchr2(b'"', b'\'', before)) {
            let open = self.at + gap;
            self.at = open + 1;
            if !may_open(&raw[..open]) {
                continue;
            }
            if let Some(close) = quotes::close(raw, open).or_else(|| cut_off(raw, open)) {
                (self.last, self.at) = (open + 1..close, close + 1);
            }
        }
        self.at = self.at.max(place);
        self.last.contains(&place).then(|| self.last.clone())
    }

    /// A quote in a password, or the one that closes it at `end`, opens no string.
    pub fn skip_value(&mut self, end: usize) {
        self.at = self.at.max(end + count(&self.raw[end..], |byte| b"\"'".contains(&byte)));
    }
}

fn may_open(before: &[u8]) -> bool {
    match *before {
        [.., sign, b'b' | b'f' | b'r' | b'u' | b'@'] => !is_word(sign),
        [.., last] => last <= b' ' || b"=:,;([{+>".contains(&last),
        [] => true,
    }
}

/// The end of the line, if a JSON string runs up to it.
fn cut_off(raw: &[u8], open: usize) -> Option<usize> {
    if raw[open] != b'"' || !matches!(raw[..open], [.., b'"', b':'] | [.., b'"', b':', b' ']) {
        return None;
    }
    let mut at = open + 1;
    loop {
        match raw[at..] {
            [] | [b'\n', ..] => return Some(at),
            [b'"', ..] => return None,
            [b'\\', b'"' | b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

/// The inside of a string, with its escapes resolved.
pub(super) struct Content {
    pub text: Vec<u8>,
    /// From each of these offsets on, `text` runs in step with the original: the offset here, and the offset there.
    steps: Vec<(usize, usize)>,
}

impl Content {
    pub fn of(raw: &[u8], inside: Range<usize>) -> Self {
        let quote = raw[inside.start - 1];
        let has_escapes = has_escapes(raw, inside.clone());
        let mut content = Self { text: Vec::with_capacity(inside.len()), steps: vec![(0, inside.start)] };
        let (raw, mut at) = (&raw[..inside.end], inside.start);
        while let Some(gap) = memchr::memchr2(b'\\', quote, &raw[at..]) {
            content.text.extend_from_slice(&raw[at..at + gap]);
            let rest = &raw[at + gap..];
            let apostrophe = quotes::APOSTROPHES.iter().find(|spelled| rest.starts_with(spelled));
            let (length, byte) = match (apostrophe, rest) {
                (Some(spelled), _) => (spelled.len(), b'\''),
                (_, [b'\\', ..]) => has_escapes.then(|| escape(rest)).flatten().unwrap_or((1, b'\\')),
                _ => (rest.len().min(2), quote),
            };
            content.text.push(byte);
            at += gap + length;
            content.steps.push((content.text.len(), at));
        }
        content.text.extend_from_slice(&raw[at..]);
        content
    }

    pub fn origin(&self, place: usize) -> usize {
        let (here, there) = self.steps[self.steps.partition_point(|step| step.0 <= place) - 1];
        there + place - here
    }

    /// `None` inside an escape.
    pub fn place_of(&self, origin: usize) -> Option<usize> {
        let (here, there) = self.steps[self.steps.partition_point(|step| step.1 <= origin) - 1];
        Some(here + origin - there).filter(|&place| place < self.text.len() && self.origin(place) == origin)
    }
}

/// An XML attribute and a shell's argument have no `\n`, whereas a string in JSON or in a program has.
fn has_escapes(raw: &[u8], inside: Range<usize>) -> bool {
    let (before, text) = (&raw[..inside.start - 1], &raw[inside.clone()]);
    let sign = before[..before.len() - tail(before, 64, is_blank).len()].last();
    let starts_setting = |rest: &[u8]| {
        let name = count(rest, |byte| is_word(byte) || b"_ ".contains(&byte));
        rest.is_empty() || (name >= 3 && rest.get(name).is_some_and(|next| b"=:".contains(next)))
    };
    (raw[inside.start - 1] == b'"' && sign.is_none_or(|sign| b":,[{(\n".contains(sign)))
        || memchr::memchr_iter(b'\\', text).any(|at| match &text[at + 1..] {
            [b'n', rest @ ..] => starts_setting(rest),
            [next, ..] => *next == raw[inside.start - 1],
            [] => false,
        })
}

/// The length of the backslash escape at the head of `rest`, and the fold of what it stands for.
fn escape(rest: &[u8]) -> Option<(usize, u8)> {
    Some(match *rest.get(1)? {
        b'n' => (2, b'\n'),
        b'r' => (2, b'\r'),
        b't' => (2, b'\t'),
        b'u' => (6, fold_unit(u16::from_str_radix(str::from_utf8(rest.get(2..6)?).ok()?, 16).ok()?)),
        sign @ (b'"' | b'\'' | b'\\' | b'/') => (2, sign),
        _ => return None,
    })
}

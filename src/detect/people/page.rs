//! Moves about a text by spaces and lines, also where it lies in a JSON string or its lines carry numbers.

use std::ops::Range;

use crate::detect::{
    blocks::{self, BLOCK, any_of},
    decode,
    fold::{DISGUISED, SEPARATOR, is_word, splits_word},
};

/// How far spaces and margins are followed.
const REACH: usize = 80;

/// A text, and its fold with the escapes neutralised: there, `\n` is a backslash and a line feed.
#[derive(Clone, Copy)]
pub(in crate::detect) struct Page<'a> {
    pub text: &'a [u16],
    pub view: &'a [u8],
}

/// Where a line's text starts, if a tool has put a number before it.
#[inline]
pub(in crate::detect) fn after_line_number(view: &[u8], start: usize) -> Option<usize> {
    let digits = start + view[start..].iter().take(8).take_while(|&&byte| byte == b' ').count();
    let end = digits + view[digits..].iter().take(7).take_while(|byte| byte.is_ascii_digit()).count();
    match view[end..] {
        _ if end == digits => None,
        [b':' | b'|', b' ', ..] | [b'\\', b'\t', ..] => Some(end + 2),
        // Without padding, this is a table's first column.
        [b'|', ..] if digits == start => None,
        [b'\t' | b':' | b'|' | SEPARATOR, ..] => Some(end + 1),
        _ => None,
    }
}

impl Page<'_> {
    /// The byte at `at`, which is zero outside the text.
    pub(super) fn byte(self, at: usize) -> u8 {
        self.view.get(at).copied().unwrap_or(0)
    }

    pub(super) fn before(self, at: usize) -> u8 {
        self.byte(at.wrapping_sub(1))
    }

    /// What a stretch reads as, without its escapes.
    pub(super) fn string(self, range: Range<usize>) -> String {
        let is_escaped = self.text[range.clone()].iter().any(|&unit| matches!(unit, 0x25 | 0x26 | 0x5C));
        let decoded = is_escaped.then(|| decode(&self.text[range.clone()])).flatten();
        String::from_utf16_lossy(decoded.as_ref().map_or(&self.text[range], |decoded| &decoded.text))
    }

    /// The offset after the bytes from `at` on that are `wanted`.
    pub(super) fn skip(self, at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        at + self.view.get(at..).unwrap_or_default().iter().take(REACH).take_while(|&&byte| wanted(byte)).count()
    }

    /// The start of the bytes before `at` that are `wanted`.
    pub(super) fn skip_back(self, at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        at - self.view[..at].iter().rev().take(REACH).take_while(|&&byte| wanted(byte)).count()
    }

    pub(super) fn after_blanks(self, at: usize) -> usize {
        let end = self.skip(at, |byte| matches!(byte, b' ' | b'\t' | b'\\'));
        self.skip_back(end, |byte| byte == b'\\').max(at)
    }

    /// Where the next text starts, past line ends, line numbers and the marks of quoted mail.
    pub(super) fn next_text(self, mut at: usize) -> usize {
        for _ in 0..8 {
            at = self.after_blanks(at);
            let end = self.skip(at, |byte| byte == b'\\');
            if !matches!(self.byte(end), b'\r' | b'\n') {
                break;
            }
            at = self.after_margin(end + 1);
        }
        at
    }

    /// Where the text of the line at `start` begins, with its indentation.
    pub(super) fn after_margin(self, start: usize) -> usize {
        let start = after_line_number(self.view, start).unwrap_or(start);
        if self.byte(start) == b'>' { self.skip(start, |byte| matches!(byte, b'>' | b' ')) } else { start }
    }

    /// Whether only blanks lie between `at` and the end of its line or string.
    pub(super) fn ends_line(self, at: usize) -> bool {
        let end = self.skip(at, |byte| matches!(byte, b' ' | b'\t' | b'\\'));
        match self.byte(end) {
            0 | b'\r' | b'\n' => true,
            b'"' => matches!(self.byte(end + 1), 0 | b',' | b'}' | b']' | b'\r' | b'\n' | b'\\'),
            _ => false,
        }
    }

    /// Whether `at` is where the text of a line or a string starts.
    pub(super) fn starts_line(self, at: usize) -> bool {
        let margin =
            self.skip_back(at, |byte| b" \t\\>:|".contains(&byte) || byte.is_ascii_digit() || byte == SEPARATOR);
        self.before(at) == b'"'
            || matches!(self.before(margin), 0 | b'\r' | b'\n' | b'"')
                && self.after_blanks(self.after_margin(margin)) >= at
    }

    pub(super) fn starts_sentence(self, at: usize) -> bool {
        matches!(self.before(self.skip_back(at, |byte| byte == b' ')), b'.' | b'!' | b'?' | b':' | b'-' | b')')
            || self.starts_line(at)
    }

    /// Whether a phrase is no part of a longer word or of an identifier.
    pub(super) fn stands_alone(self, phrase: &Range<usize>) -> bool {
        let is_joined =
            is_word(self.byte(phrase.start)) && matches!(self.before(phrase.start), b'_' | b'$' | b'@' | b'/');
        !splits_word(self.view, phrase.start) && !splits_word(self.view, phrase.end) && !is_joined
    }

    /// Whether a word that ends at `at` goes on as code, a path or an address does.
    pub(super) fn continues_as_code(self, at: usize) -> bool {
        match (self.byte(at), self.byte(at + 1)) {
            (b'_' | b'(' | b'[' | b'=' | b'@' | b'`' | b'{' | b'}' | b'0'..=b'9', _) | (b':', b':' | b'/') => true,
            (b'.', next) => next.is_ascii_lowercase(),
            _ => false,
        }
    }

    /// Whether the line around `at`, as far as it lies in the same string, has the signs of code.
    pub(super) fn is_in_code(self, at: usize) -> bool {
        let (before, after) =
            (&self.view[at.saturating_sub(REACH)..at], &self.view[at..self.view.len().min(at + REACH)]);
        let start = at - before.len() + memchr::memrchr3(b'\r', b'\n', b'"', before).map_or(0, |end| end + 1);
        let near = &self.view[start..at + memchr::memchr3(b'\r', b'\n', b'"', after).unwrap_or(after.len())];
        let is_sign = |at: usize| match near[at..] {
            [b'{' | b'}' | b'`', ..] | [b'(', b')', ..] | [b':', b':', ..] | [b'=', b'>', ..] | [b'&', b'&', ..] => {
                true
            }
            [b'=', b' ', ..] => near[..at].ends_with(b" "),
            _ => false,
        };
        let signs = |block| blocks::offsets(blocks::mask(self.view, start + block, any_of(*b"{}`(:=&")), block);
        (0..near.len()).step_by(BLOCK).flat_map(signs).take_while(|at| *at < near.len()).any(is_sign)
            || near.ends_with(b");")
    }

    /// Whether the line of `at` starts as a comment or a heading does.
    pub(super) fn is_in_comment(self, at: usize) -> bool {
        let near = at.saturating_sub(2 * REACH);
        let start = memchr::memrchr(b'\n', &self.view[near..at]).map_or(near, |end| near + end + 1);
        let text = self.after_blanks(self.after_margin(start));
        matches!(self.view[text..], [b'/', b'/' | b'*', ..] | [b'#', ..])
            || self.byte(text) == b'*' && self.before(text) == b' '
    }

    /// The offset after the comma, colon or dash with which a person is addressed, if one follows `at`.
    pub(super) fn after_address_mark(self, at: usize) -> Option<usize> {
        let mark = self.skip(at, |byte| byte == b' ');
        let is_dash = |at: usize| matches!(self.byte(at), b'-' | DISGUISED) || self.text.get(at) == Some(&0x2014);
        let end = match self.byte(mark) {
            b',' | b':' | b';' => mark + 1,
            _ if is_dash(mark) => mark + 1 + usize::from(is_dash(mark + 1)),
            _ => return None,
        };
        Some(end)
    }
}

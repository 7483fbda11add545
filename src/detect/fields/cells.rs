//! Splits a table's rows into cells, whatever a cell holds, also where the table lies inside JSON strings.

use std::ops::Range;

/// A spreadsheet's longest cell.
const LONGEST: usize = 32_767;
/// How much further a cell's closing quote is looked for, after a quote that was not doubled.
const STRAY: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    /// The fold of the text, with its escapes as they are.
    pub raw: &'a [u8],
    /// How many strings the table lies in.
    pub depth: u32,
    pub separator: u8,
}

impl Cells<'_> {
    /// The character at `at` and the offset after it, or `None` where the text or the string round it ends.
    #[inline]
    pub fn read(self, at: usize) -> Option<(u8, usize)> {
        if self.depth == 0 { self.raw.get(at).map(|&byte| (byte, at + 1)) } else { self.unescape(at) }
    }

    fn unescape(self, at: usize) -> Option<(u8, usize)> {
        let outer = Self { depth: self.depth - 1, ..self };
        match outer.read(at)? {
            (b'"' | b'\n', _) => None,
            (b'\\', next) => outer.read(next).map(|(letter, next)| match letter {
                b'n' => (b'\n', next),
                b'r' => (b'\r', next),
                b't' => (b'\t', next),
                other => (other, next),
            }),
            plain => Some(plain),
        }
    }

    /// The first offset from `at` on whose character is not `wanted`.
    pub fn skip(self, mut at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        while let Some((_, next)) = self.read(at).filter(|&(byte, _)| wanted(byte)) {
            at = next;
        }
        at
    }

    pub fn ends_line(self, at: usize) -> bool {
        self.read(at).is_none_or(|(byte, _)| matches!(byte, b'\r' | b'\n'))
    }

    /// Puts the cells of the row at `at` into `cells`, and returns where the row ends. Quotes count in the first
    /// `width` cells only, so that no line starts a row as long as the text.
    pub fn split(self, mut at: usize, width: usize, cells: &mut Vec<Range<usize>>) -> usize {
        cells.clear();
        loop {
            at = self.skip(at, |byte| byte == b' ');
            let (cell, end) = (cells.len() < width).then(|| self.quoted(at)).flatten().unwrap_or_else(|| self.bare(at));
            cells.push(cell);
            match self.read(end) {
                Some((byte, next)) if byte == self.separator => at = next,
                _ => return end,
            }
        }
    }

    fn bare(self, start: usize) -> (Range<usize>, usize) {
        let (mut at, mut end, mut last) = (start, start, 0);
        while let Some((byte, next)) = self.read(at) {
            let is_markdown_escape = byte == b'|' && last == b'\\';
            if matches!(byte, b'\r' | b'\n') || (byte == self.separator && !is_markdown_escape) {
                break;
            }
            (at, last) = (next, byte);
            end = if byte == b' ' { end } else { next };
        }
        (start..end, at)
    }

    /// A quote opens a cell only if another ends it: an inch mark, or the apostrophe that Excel puts before a number, is
    /// a character like any other.
    fn quoted(self, open: usize) -> Option<(Range<usize>, usize)> {
        let (quote, start) = self.read(open).filter(|(quote, _)| b"\"'".contains(quote))?;
        let (mut at, mut limit, mut has_lines, mut has_separator) = (start, open + LONGEST, false, false);
        while at < limit {
            let (byte, mut next) = self.read(at)?;
            has_lines |= matches!(byte, b'\r' | b'\n');
            // Prose has a space after its commas, and the next cell has none.
            has_separator |= byte == self.separator && self.read(next).is_none_or(|(after, _)| after != b' ');
            if quote == b'\'' && (has_lines || has_separator) {
                return None;
            }
            if byte == quote {
                let end = self.skip(next, |byte| byte == b' ');
                match self.read(next) {
                    Some((second, after)) if second == quote && !self.ends_escaped(at, after) => next = after,
                    Some((second, _)) if second == quote => {}
                    _ if self.ends_cell(end) => return Some((start..at, end)),
                    _ if has_lines || (has_separator && self.raw[at - 1] != b'\\') => return None,
                    _ => limit = limit.min(at + STRAY),
                }
            }
            at = next;
        }
        None
    }

    fn ends_cell(self, at: usize) -> bool {
        self.ends_line(at) || self.read(at).is_some_and(|(byte, _)| byte == self.separator)
    }

    /// Whether the two quotes from `at` to `after` are `\"` and the end of the row, as a database dump writes them.
    fn ends_escaped(self, at: usize, after: usize) -> bool {
        self.raw[at - 1] == b'\\' && self.ends_line(after)
    }
}

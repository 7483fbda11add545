//! Knows a table's header: by names that are all plain, or by one that a rule has a use for.

use std::ops::Range;

use super::{Views, cells::Cells, margin::Margin, trim};
use crate::detect::{
    blocks::{self, any_of},
    fold::{DISGUISED, byte_set},
};

pub(super) const SEPARATORS: [u8; 4] = *b",;\t|";
const LONGEST_NAME: usize = 64;
const LONGEST_LINE: usize = 8192;
/// How far past its first line a file's first header is read, for a name in quotes that has several.
const FURTHER: usize = 256;
const MOST_WORDS_IN_FIRST_NAME: u32 = 4;
/// A file with one column has no separator to be known by, so its header must be this near its start.
pub(super) const TOP: usize = 256;

pub(super) struct Header<'a> {
    pub names: Vec<Range<usize>>,
    pub cells: Cells<'a>,
    /// Whether it is spaced as a sentence or a list in code is, and no program writes a file.
    pub is_spaced: bool,
    pub margin: Margin,
    pub end: usize,
}

impl<'a> Header<'a> {
    /// Every line is asked this, so it gives up early.
    #[inline]
    pub fn of(views: Views<'a>, line: Range<usize>) -> Option<Self> {
        let (line, depth) = in_its_string(views.raw, line);
        if is_indented_code(views.view, &line) {
            return None;
        }
        let behind = Margin::of(views.view, &line)
            .and_then(|(margin, start)| Some(Self { margin, ..Self::bare(views, start..line.end, depth)? }));
        // Under a header, a row may start with a number too.
        let is_sure = |header: &Self| {
            let is_first = header.margin == Margin::Number && line.start < TOP && header.names.len() > 1;
            is_first || (header.has_known_name(views) && !(header.margin == Margin::Mark && header.is_spaced))
        };
        behind.filter(is_sure).or_else(|| Self::bare(views, line, depth))
    }

    /// For a line that has no margin, or no longer.
    #[inline]
    fn bare(views: Views<'a>, mut line: Range<usize>, depth: u32) -> Option<Self> {
        // A database shell centres its names.
        if let [b' ', b' ', .., last] = views.view[line.clone()]
            && !b",;{(".contains(&last)
        {
            let first = line.start + views.view[line.clone()].iter().take_while(|byte| **byte == b' ').count();
            let bar = first + blocks::mask(views.view, first, any_of(SEPARATORS)).trailing_zeros() as usize;
            line.start = if bar < line.end && views.view[bar - 1..].starts_with(b" |") { first } else { line.start };
        }
        let view = views.view;
        let plain = first_separator(view, line.clone())
            .and_then(|separator| Self::plain(views, line.clone(), depth, separator));
        if plain.as_ref().is_some_and(|plain| plain.names.len() > 2 || plain.has_known_name(views)) {
            return plain;
        }
        Self::odd(views, line, depth).or(plain)
    }

    fn split(views: Views<'a>, line: Range<usize>, depth: u32, separator: u8) -> Self {
        let (cells, mut names) = (Cells { raw: views.raw, depth, separator }, Vec::new());
        let further = if line.start < TOP { FURTHER } else { 1 };
        let near = &views.raw[..views.raw.len().min(line.end + further)];
        let end = Cells { raw: near, ..cells }.split(line.start, usize::MAX, &mut names);
        let is_spaced = separator != b'|' && names[1..].iter().any(|name| follows_space(views.raw, name));
        let names = names.into_iter().map(|cell| name(views.view, cell)).collect();
        Self { names, cells, is_spaced, margin: Margin::None, end }
    }

    #[inline(never)]
    fn plain(views: Views<'a>, line: Range<usize>, depth: u32, separator: u8) -> Option<Self> {
        let head = &views.view[line.clone()];
        // Indented lines with commas are code, and those with backticks or many spaces are prose.
        let count = |wanted: u8| memchr::memchr_iter(wanted, head).count();
        let is_other = || head.starts_with(b" ") || count(b'`') > 0 || count(b' ') > 3 * (count(separator) + 1);
        if (separator != b'|' && is_other()) || !head.iter().all(|&byte| in_name(byte) || byte == separator) {
            return None;
        }
        let header = Self::split(views, line.clone(), depth, separator);
        let is_name = |name: &&Range<usize>| name.len() < LONGEST_NAME && !views.view[name.start].is_ascii_digit();
        let filled: Vec<_> = header.names.iter().filter(|name| !name.is_empty()).collect();
        (filled.iter().all(is_name) && filled.len() >= header.names.len().min(2)).then_some(header)
    }

    /// Beside a known name, the others may be anything: a year, a question, a unit in brackets.
    #[inline]
    fn odd(views: Views<'a>, line: Range<usize>, depth: u32) -> Option<Self> {
        let Views { view, .. } = views;
        let head = &view[line.clone()];
        let is_code = matches!(
            head,
            [] | [b' ', b' ', ..]
                | [b'\t' | b'#', b'\t' | b' ', ..]
                | [b'{' | b'[', b'"' | b'\\' | b'[' | b'{', ..]
                | [b'/', b'/' | b'*', ..]
                | [.., b'{' | b'(' | b'[']
        );
        if is_code || head.len() > LONGEST_LINE {
            return None;
        }
        let is_top = line.start < TOP;
        let times = |separator: u8, text: &[u8]| {
            let is_tight = |&at: &usize| is_top || separator == b'|' || text.get(at + 1) != Some(&b' ');
            memchr::memchr_iter(separator, text).filter(is_tight).count()
        };
        let mut separators = SEPARATORS.map(|separator| (times(separator, head), separator));
        separators.sort_unstable_by(|left, right| right.cmp(left));
        // A name in quotes may go on in the next line.
        let is_open = is_top && head.starts_with(b"\"") && times(b'"', head) == 1;
        let earlier = || {
            let before = view[line.start.saturating_sub(LONGEST_LINE)..line.start].strip_suffix(b"\n")?;
            Some(&before[memchr::memrchr(b'\n', before).unwrap_or(0)..])
        };
        separators.into_iter().filter(|&(count, _)| count > 0 || is_open).find_map(|(count, separator)| {
            // Among rows of its own width, a line is one of them.
            let is_row = || !is_top && earlier().is_some_and(|earlier| times(separator, earlier) == count);
            let header = (!is_row()).then(|| Self::split(views, line.clone(), depth, separator))?;
            (header.is_of_a_file(view, head, is_top) && header.has_known_name(views)).then_some(header)
        })
    }

    /// Whether the `line` that was split is unlike code and prose.
    fn is_of_a_file(&self, view: &[u8], line: &[u8], is_top: bool) -> bool {
        let names = || self.names.iter().map(|name| &view[name.clone()]).filter(|name| !name.is_empty());
        let statements = names().filter(|name| name.iter().any(|byte| b"=;{}".contains(byte))).count();
        let is_short = |name: &[u8]| name.len() <= 24 && name.iter().all(|&byte| in_name(byte));
        let is_pattern =
            self.cells.separator == b'|' && line[0] != b'|' && line.iter().any(|byte| b"(/[\t=".contains(byte));
        names().count() > 1
            && (statements <= 1 || is_top && statements < names().count() && line.len() < TOP)
            && (!self.is_spaced || is_top && names().all(is_short))
            && !is_pattern
    }

    /// Whether the name of a column says what its cells are.
    pub fn has_known_name(&self, views: Views) -> bool {
        self.names.iter().any(|name| views.is_known(name))
    }
}

/// An indented line is no header, unless it starts with its number or has bars between its names.
#[inline]
fn is_indented_code(view: &[u8], line: &Range<usize>) -> bool {
    view[line.clone()].starts_with(b"  ") && {
        let first = line.start + blocks::mask(view, line.start, any_of(*b" ")).trailing_ones() as usize;
        !view.get(first).is_some_and(u8::is_ascii_digit) && memchr::memchr(b'|', &view[line.clone()]).is_none()
    }
}

/// A line from where the JSON string that holds it starts, if it is the first there, and how many strings it lies in.
#[inline]
pub(super) fn in_its_string(raw: &[u8], line: Range<usize>) -> (Range<usize>, u32) {
    if !raw.get(line.end).is_some_and(u8::is_ascii_alphabetic) {
        return (line, 0);
    }
    let depth = 1 + backslashes(&raw[..line.end]).max(1).ilog2();
    (string_start(raw, line.clone(), depth)..line.end, depth)
}

/// Whether a space stands between a cell and the separator before it.
pub(super) fn follows_space(raw: &[u8], cell: &Range<usize>) -> bool {
    !cell.is_empty() && matches!(raw[..cell.start], [.., b' '] | [.., b' ', b'"' | b'\''])
}

fn backslashes(before: &[u8]) -> usize {
    before.iter().rev().take(8).take_while(|&&byte| byte == b'\\').count()
}

/// A file inside a JSON string starts at that string's quote, which has fewer backslashes than the file's own.
fn string_start(raw: &[u8], line: Range<usize>, depth: u32) -> usize {
    let opens = |&at: &usize| !(backslashes(&raw[..line.start + at]) + 1).is_multiple_of(1 << depth);
    memchr::memrchr_iter(b'"', &raw[line.clone()]).find(opens).map_or(line.start, |at| line.start + at + 1)
}

/// What follows the first name in `line`, if it may start with one.
#[inline]
fn first_separator(view: &[u8], line: Range<usize>) -> Option<u8> {
    if matches!(
        view[line.clone()],
        [] | [b'0'..=b'9' | b'\t' | b'*' | b'/' | b'{' | b'[', ..] | [b' ', b' ', b' ' | b'*' | b'/', ..]
    ) {
        return None;
    }
    let length = line.len().min(blocks::mask(view, line.start, any_of(SEPARATORS)).trailing_zeros() as usize);
    if length >= LONGEST_NAME || (length == line.len() && line.start >= TOP) {
        return None;
    }
    let spaces = blocks::mask(view, line.start, any_of(*b" ")) & ((1 << length) - 1);
    let is_short = (spaces & !(spaces << 1 | 1)).count_ones() <= MOST_WORDS_IN_FIRST_NAME;
    is_short.then(|| if length < line.len() { view[line.start + length] } else { b',' })
}

pub(super) fn in_name(byte: u8) -> bool {
    const NAME: [bool; 256] = byte_set(&[
        (DISGUISED, DISGUISED),
        (b' ', b'+'),
        (b'-', b'9'),
        (b'?', b'?'),
        (b'A', b'Z'),
        (b'\\', b'\\'),
        (b'_', b'z'),
        (0x80, 0xFF),
    ]);
    NAME[usize::from(byte)]
}

/// Without a remark such as `(home)`, brackets or a colon.
fn name(view: &[u8], cell: Range<usize>) -> Range<usize> {
    let remark = memchr::memchr2(b'(', b'[', &view[cell.clone()]).filter(|&at| at > 0);
    let name = trim(view, cell.start..remark.map_or(cell.end, |at| cell.start + at));
    match view[name.clone()] {
        [b'[', .., b']'] => name.start + 1..name.end - 1,
        [.., b':'] => name.start..name.end - 1,
        _ => name,
    }
}

//! Rows under a header: CSV with any usual separator, Markdown, and what database clients print.

use std::ops::Range;

use super::{
    Report, Views,
    columns::are_keywords,
    header::{Header, follows_space},
    line_end,
};
use crate::detect::{
    fold::SEPARATOR,
    layout::{self, Finding, Kind},
    people::is_name_column,
};

/// So many lines in a row may be no rows before the table has ended.
const MOST_ODD_LINES: usize = 32;

/// If `line` is a header, reads the rows under it and returns where the last one ends. Cells that may be secrets are
/// added to `secrets` too.
#[inline]
pub(super) fn read(views: Views, line: Range<usize>, report: Report, secrets: &mut Vec<Finding>) -> Option<usize> {
    let header = Header::of(views, line.clone())?;
    let mut table = Table::under(header, views);
    table.read(report, secrets);
    Some(table.end.map_or(line.end, |end| end.max(line.end)))
}

struct Table<'a> {
    views: Views<'a>,
    header: Header<'a>,
    /// The secret that each column holds.
    kinds: Vec<Option<Kind>>,
    /// The header is surely one, so a line that is no row does not end the table.
    is_sure: bool,
    /// Where the last row ends.
    end: Option<usize>,
    /// How many lines since then were no rows.
    odd_lines: usize,
}

impl<'a> Table<'a> {
    fn under(header: Header<'a>, views: Views<'a>) -> Self {
        let kinds = header.names.iter().map(|name| layout::kind(views.meaning(name))).collect();
        let is_sure = !header.is_spaced && header.has_known_name(views);
        Self { views, header, kinds, is_sure, end: None, odd_lines: 0 }
    }

    #[inline(never)]
    fn read(&mut self, report: Report, secrets: &mut Vec<Finding>) {
        let (Views { raw, view, .. }, reader, width) = (self.views, self.header.cells, self.kinds.len());
        let (mut at, mut cells, mut follows_numbers) = (self.header.end, Vec::new(), false);
        while reader.read(at).is_some() {
            let line = reader.skip(at, |byte| matches!(byte, b'\r' | b'\n'));
            let start = self.header.margin.skip(view, line);
            let rule =
                reader.skip(start, |byte| b"-+=|: ".contains(&byte) || (byte == SEPARATOR && reader.separator == b'|'));
            if rule > start + 2 && reader.ends_line(rule) {
                at = rule;
                continue;
            }
            let follows_gap = memchr::memchr_iter(b'\n', &view[at..start]).count() > 1;
            at = reader.split(start, width + 1, &mut cells);
            if self.is_sure {
                join_spare(raw, &mut cells, width);
            }
            let fits = self.fits(&cells);
            let has_digit = raw[start..at].iter().any(u8::is_ascii_digit);
            let may_be_header = self.end.is_none()
                || self.odd_lines > 0
                || !fits
                || (follows_gap && cells.len() != width)
                || !has_digit;
            // Rows with numbers have ended, and one with nothing but words starts afresh.
            let starts_afresh = follows_numbers
                && !has_digit
                && (follows_gap || self.odd_lines > 0)
                && width > 1
                && cells.len() > 1
                && cells.iter().all(|cell| !cell.is_empty());
            if starts_afresh || (may_be_header && self.gives_way_at(line)) {
                return;
            }
            if !fits {
                self.odd_lines += 1;
                let is_markdown = reader.separator == b'|' && self.header.names[0].is_empty();
                if self.odd_lines > MOST_ODD_LINES || !self.is_sure || is_markdown || raw[start..].starts_with(b"```") {
                    return;
                }
                continue;
            }
            let is_whole = cells.len() == width;
            for ((name, kind), cell) in self.header.names.iter().zip(&self.kinds).zip(cells.drain(..)) {
                let kind = kind.filter(|_| self.is_sure || is_whole);
                if kind.is_some() && reader.separator == b'\t' && cell.start == start && are_keywords(raw, name, &cell)
                {
                    continue;
                }
                secrets.extend(kind.and_then(|kind| Finding::in_cell(raw, cell.clone(), kind, !self.is_sure)));
                report(name.clone(), cell);
            }
            (self.end, self.odd_lines, follows_numbers) =
                (Some(at), 0, has_digit && self.kinds.iter().all(Option::is_none));
        }
    }

    fn fits(&self, cells: &[Range<usize>]) -> bool {
        let (raw, width) = (self.views.raw, self.kinds.len());
        // A sentence has a space after each comma.
        let is_tight =
            || self.header.cells.separator == b'|' || !cells[1..].iter().all(|cell| follows_space(raw, cell));
        match cells {
            [cell] if width == 1 => {
                let text = &raw[cell.clone()];
                let is_secret =
                    |kind| Finding::in_cell(raw, cell.clone(), kind, false).is_some_and(|found| found.is_sure());
                let is_word = text.iter().skip(1).all(|byte| byte.is_ascii_lowercase() || *byte == b'_');
                let is_sentence = self.odd_lines > 0 && text.contains(&b' ');
                let column = &raw[self.header.names[0].clone()];
                let is_name = self.odd_lines == 0 && text.first().is_some_and(|first| !first.is_ascii_lowercase());
                (text.iter().any(u8::is_ascii_digit) && !is_sentence)
                    || (is_name && (is_name_column(column) || column.eq_ignore_ascii_case(b"name")))
                    || (!is_word && self.kinds[0].is_some_and(is_secret))
            }
            [_] => false,
            _ if width == 1 => false,
            _ if self.odd_lines > 0 => cells.len() == width && is_tight(),
            _ if self.end.is_some() => true,
            // A title has fewer cells than the header under it. Later rows may lack their last cells.
            _ => (width.div_ceil(2)..=width + 1).contains(&cells.len()) || (self.is_sure && is_tight()),
        }
    }

    /// Whether the line at `start` is the header of another table, of which this one's header may be the title.
    fn gives_way_at(&self, start: usize) -> bool {
        let view = self.views.view;
        let Some(next) = Header::of(self.views, start..line_end(view, start)) else { return false };
        // A row that names groups of columns leaves most of its cells empty.
        let filled = |header: &Header| header.names.iter().filter(|name| !name.is_empty()).count();
        let is_unlike = next.names.len() != self.kinds.len() || filled(&next) > filled(&self.header) + 1;
        let is_first = self.end.is_none() && self.odd_lines == 0;
        if self.is_sure {
            let is_value =
                |name: &Range<usize>| view[name.clone()].iter().any(|byte| byte.is_ascii_digit() || *byte == b'@');
            let is_named = filled(&next) > 1 && next.has_known_name(self.views);
            is_named && (is_unlike || !is_first) && (self.kinds.len() == 1 || !next.names.iter().any(is_value))
        } else {
            let is_plain_file =
                filled(&next) > 1 && !next.is_spaced && next.cells.separator != b'|' && view[start] != b'#';
            (is_first && is_unlike) || (is_plain_file && next.has_known_name(self.views))
        }
    }
}

/// A row with too many cells has a comma that should have been in quotes, as in `Lee, Bo`.
fn join_spare(raw: &[u8], cells: &mut Vec<Range<usize>>, width: usize) {
    let mut spare = cells.len().saturating_sub(width);
    cells.dedup_by(|cell, earlier| {
        let joins = spare > 0 && (width == 1 || raw[..cell.start].ends_with(b" "));
        if joins {
            (earlier.end, spare) = (cell.end, spare - 1);
        }
        joins
    });
}

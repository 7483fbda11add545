//! Rows under a header: CSV with any usual separator, Markdown, and what database clients print.

use std::{cell::LazyCell, ops::Range};

use super::{
    Report, Views,
    header::{Header, is_spaced},
    line_end,
};
use crate::detect::layout::Finding;

/// So many lines in a row may be no rows before the table has ended.
const MOST_ODD_LINES: usize = 32;

/// If `line` is a header, reads the rows under it and returns where the last one ends.
#[inline]
pub(super) fn read(views: Views, line: Range<usize>, report: Report) -> Option<usize> {
    let header = Header::of(views, line.clone())?;
    Some(rows(views, &header, report).map_or(line.end, |end| end.max(line.end)))
}

/// Reports the cells of the rows, and returns where the last one ends.
#[inline(never)]
fn rows(views: Views, header: &Header, report: Report) -> Option<usize> {
    let (Views { raw, view }, reader, width) = (views, header.cells, header.names.len());
    let is_known = LazyCell::new(|| header.has_known_name(view));
    let (mut at, mut end, mut odd_lines, mut cells) = (header.end, None, 0, Vec::new());
    while reader.read(at).is_some() {
        let start = reader.skip(at, |byte| matches!(byte, b'\r' | b'\n'));
        let rule = reader.skip(start, |byte| b"-+=|: ".contains(&byte));
        if rule > start + 2 && reader.ends_line(rule) {
            at = rule;
            continue;
        }
        let follows_gap = memchr::memchr_iter(b'\n', &view[at..start]).count() > 1;
        at = reader.split(start, &mut cells);
        // A sentence has a space after each comma.
        let is_row = cells.len() > 1 && (header.is_spaced || !is_spaced(raw, &cells));
        // A title has fewer cells than the header under it. Later rows may lack their last cells.
        let fits = match width {
            1 => {
                cells = vec![cells[0].start..cells[cells.len() - 1].end; usize::from(cells.len() == 1 || *is_known)];
                let is_secret = |cell: &Range<usize>| {
                    Finding::in_cell(raw, &view[header.names[0].clone()], cell.clone())
                        .is_some_and(|found| found.is_sure())
                };
                let has_digit = |cell: &Range<usize>| {
                    raw[cell.clone()].iter().any(u8::is_ascii_digit)
                        && !raw[cell.clone()].contains(&b',')
                        && (odd_lines == 0 || !raw[cell.clone()].contains(&b' '))
                };
                cells.first().is_some_and(|cell| has_digit(cell) || is_secret(cell))
            }
            _ if odd_lines > 0 => is_row && cells.len() == width,
            _ if end.is_none() => {
                (width.div_ceil(2).max(2)..=width + 1).contains(&cells.len()) || (is_row && *is_known)
            }
            _ => cells.len() > 1,
        };
        let may_be_header = end.is_none() || odd_lines > 0 || !fits || (follows_gap && cells.len() != width);
        let next = may_be_header.then(|| Header::of(views, start..line_end(view, start))).flatten();
        if next.is_some_and(|next| next.names.len() > 1 && replaces(&next, header, *is_known, end.is_none(), view)) {
            break;
        }
        if !fits {
            odd_lines += 1;
            if odd_lines > MOST_ODD_LINES || !*is_known || raw[start..].starts_with(b"```") {
                break;
            }
            continue;
        }
        if !header.is_spaced {
            join_spaced(raw, &mut cells, width);
        }
        header.names.iter().zip(cells.drain(..)).for_each(|(name, cell)| report(name.clone(), cell));
        (end, odd_lines) = (Some(at), 0);
    }
    end
}

/// Whether `next`, which stands where a row of `header` could, starts a table of its own.
fn replaces(next: &Header, header: &Header, is_known: bool, is_first: bool, view: &[u8]) -> bool {
    // A row that names groups of columns leaves most of its cells empty.
    let filled = |header: &Header| header.names.iter().filter(|name| !name.is_empty()).count();
    let is_title = next.names.len() != header.names.len() || filled(next) > filled(header) + 1;
    let has_value = next.names.iter().any(|name| {
        view[name.clone()].iter().filter(|byte| byte.is_ascii_digit()).count() > 4 || view[name.clone()].contains(&b'@')
    });
    if next.has_known_name(view) && !(is_known && has_value) {
        !is_first || is_title || !is_known || (header.is_spaced && !next.is_spaced)
    } else {
        is_first && is_title && !is_known
    }
}

/// A row with too many cells has a comma that should have been in quotes, as in `Lee, Bo`.
fn join_spaced(raw: &[u8], cells: &mut Vec<Range<usize>>, width: usize) {
    let mut spare = cells.len().saturating_sub(width);
    cells.dedup_by(|cell, earlier| {
        let joins = spare > 0 && raw[..cell.start].ends_with(b" ");
        if joins {
            (earlier.end, spare) = (cell.end, spare - 1);
        }
        joins
    });
}

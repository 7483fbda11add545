//! Columns that only spaces set apart, as a data frame, `column -t` and many a database shell print them.

use std::ops::Range;

use super::{
    Report, Views,
    cells::Cells,
    columns::{Columns, are_keywords},
    header::{self, in_name},
    margin::Margin,
};
use crate::detect::{fold::SEPARATOR, layout::Finding};

const LONGEST_HEADER: usize = 400;

/// If `line` is a header, reads the rows under it and returns where the last one ends.
#[inline]
pub(super) fn read(views: Views, line: Range<usize>, report: Report, secrets: &mut Vec<Finding>) -> Option<usize> {
    let (line, depth) = header::in_its_string(views.raw, line);
    let (margin, start) = Margin::of(views.view, &line).unwrap_or((Margin::None, line.start));
    let head = &views.view[start..line.end];
    let is_plain = head.len() <= LONGEST_HEADER && head.iter().all(|&byte| in_name(byte) && !b"\"$&*".contains(&byte));
    is_plain.then(|| rows(views, Cells { raw: views.raw, depth, separator: b' ' }, margin, start, report, secrets))?
}

#[inline(never)]
fn rows(
    views: Views,
    reader: Cells,
    margin: Margin,
    origin: usize,
    report: Report,
    secrets: &mut Vec<Finding>,
) -> Option<usize> {
    let (raw, line_end) = (views.raw, |start| reader.skip(start, |byte| !matches!(byte, b'\r' | b'\n')));
    let mut at = line_end(origin);
    let has_gaps = pieces(raw, origin..at, 2).nth(1).is_some() || raw[origin..at].starts_with(b"  ");
    let next = margin.skip(views.view, reader.skip(at, |byte| matches!(byte, b'\r' | b'\n')));
    let (next, count) = (next..line_end(next), |line| pieces(raw, line, 1).count());
    if next.is_empty() || (!has_gaps && count(origin..at) != count(next)) {
        return None;
    }
    let columns = Columns::of_row(views, &names(views, origin..at))?;
    let spans: Vec<_> = columns.names.iter().map(|name| name.start - origin..name.end - origin).collect();
    let mut last = None;
    while reader.read(at).is_some() {
        let line = reader.skip(at, |byte| matches!(byte, b'\r' | b'\n'));
        let follows_gap = memchr::memchr_iter(b'\n', &views.view[at..line]).count() > 1;
        let start = margin.skip(views.view, line);
        at = line_end(start);
        let text = &raw[start..at];
        if last.is_none() && text.iter().all(|byte| b"-=+ ".contains(byte) || *byte == SEPARATOR) {
            continue;
        }
        let mut cells = cells(raw, start..at, &spans, has_gaps);
        let is_header = || !text.iter().any(u8::is_ascii_digit) && Columns::of_row(views, &cells).is_some();
        if follows_gap || cells.iter().filter(|cell| !cell.is_empty()).count() < 2 || is_header() {
            break;
        }
        if columns.kinds[0].is_some() && are_keywords(raw, &columns.names[0], &cells[0]) {
            cells[0] = start..start;
        }
        columns.report(raw, &cells, report, secrets);
        last = Some(at);
    }
    last
}

/// The stretches of a line that so many spaces set apart.
fn pieces(raw: &[u8], mut line: Range<usize>, spaces: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = line.start + raw[line.clone()].iter().position(|byte| *byte != b' ')?;
        let is_gap = |at: &usize| raw[*at..line.end].iter().take(spaces).all(|byte| *byte == b' ');
        line.start = (start..line.end).find(is_gap).unwrap_or(line.end);
        Some(start..line.start)
    })
}

/// A name may have several words, and one space may stand between two names.
fn names(views: Views, line: Range<usize>) -> Vec<Range<usize>> {
    let wide: Vec<_> = pieces(views.raw, line, 2).collect();
    let split = |piece: &Range<usize>| {
        let words: Vec<_> = pieces(views.raw, piece.clone(), 1).collect();
        let are_several = || {
            let known: Vec<_> = words.iter().filter(|word| views.is_known(word)).collect();
            let is_identifier = |word: &Range<usize>| views.raw[word.clone()].contains(&b'_');
            let has_joiner = words.iter().any(|word| {
                views.raw[word.clone()].eq_ignore_ascii_case(b"of") || word.len() == 2 && views.raw[word.start] == b'd'
            });
            words.iter().any(is_identifier)
                || (!has_joiner
                    && views.raw[piece.start].is_ascii_lowercase()
                    && !known.is_empty()
                    && known.len() + 1 >= words.len().min(3))
        };
        if words.len() > 1 && (wide.len() == 1 || are_several()) { words } else { vec![piece.clone()] }
    };
    wide.iter().flat_map(split).collect()
}

/// A cell for each of the `spans`, which count from the line's start. There are none for a line that is no row.
fn cells(raw: &[u8], line: Range<usize>, spans: &[Range<usize>], has_gaps: bool) -> Vec<Range<usize>> {
    let mut wide: Vec<_> = pieces(raw, line.clone(), 2).collect();
    let has_wide = wide.len() > 1 || raw[line.clone()].starts_with(b" ");
    // A data frame's index has no name.
    if wide.len() > spans.len() && wide[0].end - line.start <= spans[0].start {
        wide.remove(0);
    }
    if wide.len() == spans.len() && wide[0].end - line.start > spans[0].start {
        return wide;
    }
    let words: Vec<_> = pieces(raw, line.clone(), 1).collect();
    let has_number = || raw[line.clone()].windows(4).any(|run| run.iter().all(u8::is_ascii_digit));
    if !has_gaps || !(has_wide || has_number()) {
        return if words.len() == spans.len() && has_number() { words } else { Vec::new() };
    }
    let under = |word: &Range<usize>| {
        let overlap = |span: &Range<usize>| {
            (word.end - line.start).min(span.end).saturating_sub((word.start - line.start).max(span.start))
        };
        (0..spans.len()).filter(|column| overlap(&spans[*column]) > 0).max_by_key(|column| overlap(&spans[*column]))
    };
    let mut cells = vec![line.start..line.start; spans.len()];
    for phrase in words.chunk_by(|word, next| next.start == word.end + 1) {
        // A word under no name belongs to its neighbour, unless that fills its column as a number does.
        let mut column = phrase.iter().find_map(under);
        for (index, word) in phrase.iter().enumerate() {
            let ends_cell = |cell: &Range<usize>| {
                cell.len() > 3 && raw[cell.end - 1].is_ascii_digit() && raw[word.start].is_ascii_alphabetic()
            };
            let ahead = || {
                column.filter(|column| ends_cell(&cells[*column])).and_then(|_| phrase[index..].iter().find_map(under))
            };
            column = under(word).or_else(ahead).or(column);
            let is_index = word.start == line.start && under(word).is_none() && raw[word.start].is_ascii_digit();
            if let Some(cell) = column.filter(|_| !is_index).map(|column| &mut cells[column]) {
                *cell = if Range::is_empty(cell) { word.start } else { cell.start }..word.end;
            }
        }
    }
    cells
}

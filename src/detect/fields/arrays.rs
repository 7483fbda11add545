//! Rows as arrays or tuples, under an array that names their columns.

use std::ops::Range;

use super::{Report, Views, columns::Columns, margin::Margin, value_at};
use crate::detect::layout::Finding;

/// Of a header, and of what stands between it and its rows.
const REACH: usize = 2048;

/// Reads the rows after the array that closes at `cue`, or after the quote there, if that is a header, and returns where they end.
pub(super) fn read(views: Views, cue: usize, report: Report, secrets: &mut Vec<Finding>) -> usize {
    let view = views.view;
    let close = cue + usize::from(b"\"'".contains(&view[cue]));
    let before = &view[close.saturating_sub(REACH)..close];
    let is_of_strings =
        matches!(before.iter().rev().take(64).find(|byte| !b" \t\r\n\\,".contains(byte)), Some(b'"' | b'\''));
    let opener = if view[close] == b']' { b'[' } else { b'(' };
    let open = is_of_strings
        .then(|| memchr::memrchr2(opener, view[close], before))
        .flatten()
        .filter(|at| before[*at] == opener);
    let mut cells = Vec::new();
    let first = open.and_then(|open| {
        first_row(view, close + 1).filter(|_| row(view, close - before.len() + open, &mut cells) == Some(close + 1))
    });
    let Some((mut at, columns)) = first.and_then(|first| Some((first, Columns::of_row(views, &cells)?))) else {
        return close + 1;
    };
    let mut done = close + 1;
    // A row may lack its last cells.
    while let Some(end) = row(view, at, &mut cells).filter(|_| cells.len() <= columns.names.len()) {
        let is_name = |cell: &Range<usize>| !view[cell.clone()].iter().any(u8::is_ascii_digit);
        if cells.iter().all(is_name) && Columns::of_row(views, &cells).is_some() {
            break;
        }
        columns.report(views.raw, &cells, report, secrets);
        done = end;
        at = skip_space(view, end + usize::from(view.get(end) == Some(&b',')));
    }
    done
}

/// The first offset from `at` on that is no white space, and no line's margin.
fn skip_space(view: &[u8], at: usize) -> usize {
    let next = super::skip_space(view, at);
    let Some(start) = memchr::memrchr(b'\n', &view[at..next]).map(|end| at + end + 1) else { return next };
    let margins = [Margin::Number, Margin::File, Margin::Mark].into_iter().map(|margin| margin.skip(view, start));
    margins
        .max()
        .filter(|rest| {
            *rest > next
                && !view[next + 1..].first().is_some_and(|second| view[next] == b'-' && second.is_ascii_digit())
        })
        .map_or(next, |rest| super::skip_space(view, rest))
}

/// Where the first row opens: next, or in the next array of arrays.
fn first_row(view: &[u8], after: usize) -> Option<usize> {
    let opens = |at: usize| matches!(view.get(at), Some(b'[' | b'('));
    let inner = |at: usize| Some(skip_space(view, at + 1)).filter(|inner| opens(*inner));
    let next = skip_space(view, after + usize::from(view.get(after) == Some(&b',')));
    if opens(next) {
        return inner(next).or(Some(next));
    }
    let near = &view[next..view.len().min(next + REACH)];
    let is_member = matches!(near, [b'"' | b'\'' | b'\\' | b'a'..=b'z' | b'>', ..]);
    memchr::memchr_iter(b'[', near).take(if is_member { 3 } else { 0 }).find_map(|at| inner(next + at))
}

/// Puts the items of the array at `open` into `cells`, and returns where it ends.
fn row(view: &[u8], open: usize, cells: &mut Vec<Range<usize>>) -> Option<usize> {
    view.get(open).filter(|byte| b"[(".contains(byte))?;
    cells.clear();
    let mut at = open;
    loop {
        let start = skip_space(view, at + 1);
        if matches!(view.get(start)?, b']' | b')') {
            return Some(start + 1);
        }
        let (cell, mut end) = value_at(view, start, b",[]{}()");
        // As in `datetime.date(1984, 3, 14)`.
        if view.get(end) == Some(&b'(') {
            end += view[end..].iter().take(64).position(|byte| *byte == b')')? + 1;
        }
        cells.push(cell);
        at = skip_space(view, end);
        match view.get(at)? {
            b',' => {}
            b']' | b')' => return Some(at + 1),
            _ => return None,
        }
    }
}

//! The rows of an HTML table.

use std::ops::Range;

use super::{Report, Views, columns::Columns, trim};
use crate::detect::layout::Finding;

const MOST_SPANNED: usize = 64;

/// Reads from the row that opens at `at` to the end of its table, and returns where that is.
pub(super) fn read(views: Views, mut at: usize, report: Report, secrets: &mut Vec<Finding>) -> usize {
    let view = views.view;
    let (mut columns, mut cells, mut has_data) = (None::<Columns>, Vec::<Range<usize>>::new(), false);
    // The cell that is open, and how many columns it spans.
    let mut open: Option<usize> = None;
    loop {
        let Some((tag, name)) = next_tag(view, at) else { return at };
        let is = |wanted: &str| name.eq_ignore_ascii_case(wanted.as_bytes());
        let words = trim(view, at..tag.start);
        if let Some(cell) = cells.last_mut().filter(|_| open.is_some() && !words.is_empty()) {
            *cell = if Range::is_empty(cell) { words.start } else { cell.start }..words.end;
        }
        let (opens_cell, ends_table) = (is("td") || is("th"), is("/table") || is("table"));
        let ends_row = ends_table || is("tr") || is("/tr");
        if opens_cell || ends_row || is("/td") || is("/th") {
            cells.extend((1..open.take().unwrap_or(1)).map(|_| tag.start..tag.start));
        }
        if opens_cell {
            (open, has_data) = (Some(spanned(&view[tag.clone()])), has_data || is("td"));
            cells.push(tag.end..tag.end);
        } else if ends_row && !cells.is_empty() {
            let header = (columns.is_none() || !has_data).then(|| Columns::of_row(views, &cells)).flatten();
            // A form has each label beside its value.
            let is_pair = cells.len() == 2 && has_data && views.is_known(&cells[0]) && !views.is_known(&cells[1]);
            match (&columns, header) {
                (None, _) if is_pair => {
                    views.report(cells[0].clone(), cells[1].clone(), report, secrets);
                }
                (_, Some(header)) => columns = Some(header),
                (Some(columns), None) => columns.report(views.raw, &cells, report, secrets),
                (None, None) if !has_data => {
                    columns = Some(Columns::new(views, cells.clone())).filter(|_| cells.len() > 1);
                }
                (None, None) => {}
            }
            cells.clear();
            has_data = false;
        }
        at = tag.end;
        if ends_table {
            return at;
        }
    }
}

/// With its name.
fn next_tag(view: &[u8], from: usize) -> Option<(Range<usize>, &[u8])> {
    const REACH: usize = 4096;
    let near = &view[..view.len().min(from + REACH)];
    let start = from + memchr::memchr(b'<', &near[from..])?;
    let end = start + memchr::memchr(b'>', &near[start..])?;
    let name = view[start + 1..end].split(|byte| *byte <= b' ').next()?;
    Some((start..end + 1, name.strip_prefix(b"\\").unwrap_or(name)))
}

fn spanned(tag: &[u8]) -> usize {
    let after = memchr::memmem::find(tag, b"colspan=").map(|at| &tag[at..]).unwrap_or_default();
    let digits = after.iter().skip_while(|byte| !byte.is_ascii_digit()).take_while(|byte| byte.is_ascii_digit());
    digits.take(2).fold(0, |number, digit| number * 10 + usize::from(digit - b'0')).clamp(1, MOST_SPANNED)
}

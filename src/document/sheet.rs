//! A workbook's cells, as its sheets show them.

use std::io::Cursor;

use calamine::{Data, DataRef, Reader, Xlsx, XlsxError};
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use super::Unreadable;
use crate::text::MAX_UNITS;

/// The number of the format that shows a date in the reader's own way.
const LOCAL_DATE: u32 = 14;

/// Each sheet's name, and then its rows as CSV.
pub(super) fn read(bytes: &[u8]) -> Result<String, Unreadable> {
    let damaged = |_: XlsxError| Unreadable::Damaged("workbook");
    let (mut book, mut text) = (Xlsx::new(Cursor::new(bytes)).map_err(damaged)?, String::new());
    let date_system = if book.has_1904_epoch() { DateSystem::Date1904 } else { DateSystem::Date1900 };
    let options = FormatOptions { date_system, ..FormatOptions::default() };
    for name in book.sheet_names() {
        let mut cells = match book.worksheet_cells_reader(&name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(damaged)?,
        };
        let formats: Vec<_> = cells.styles().iter().map(|style| format_of(style.number_format.as_ref()?)).collect();
        let (mut rows, mut row) = (Vec::<Vec<(u32, String)>>::new(), None);
        let mut size = text.len();
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let (at, column) = cell.get_position();
            let shown = shown(cell.get_value(), formats.get(style).and_then(Option::as_ref), &options);
            size += shown.len() + 1;
            if size > MAX_UNITS {
                return Err(Unreadable::TooLarge("64 MB of text"));
            }
            if !shown.is_empty() {
                rows.extend((row.replace(at) != Some(at)).then(Vec::new));
                rows.last_mut().into_iter().for_each(|row| row.push((column, shown.clone())));
            }
        }
        text.extend(["Sheet: ", &name, "\n\n", &table(&rows)?, "\n"]);
    }
    Ok(text)
}

/// `None` for one that would shorten a long number, which is a card or an id all the same.
fn format_of(format: &calamine::NumberFormat) -> Option<NumberFormat> {
    match &*format.format_code {
        _ if format.format_id == Some(LOCAL_DATE) => NumberFormat::parse("yyyy-mm-dd").ok(),
        code if code.eq_ignore_ascii_case("general") || code == "@" || code.contains("E+") => None,
        code => NumberFormat::parse(code).ok(),
    }
}

fn shown(value: &DataRef, format: Option<&NumberFormat>, options: &FormatOptions) -> String {
    let number = match value {
        DataRef::Float(number) => *number,
        DataRef::DateTime(time) => time.as_f64(),
        other => return Data::from(other.clone()).to_string(),
    };
    let formatted = format.and_then(|format| format.try_format(number, options).ok());
    formatted.map_or_else(|| number.to_string(), |formatted| formatted.trim().into())
}

/// Without the columns that are empty throughout. A row with one cell above the first with more is a title.
fn table(rows: &[Vec<(u32, String)>]) -> Result<String, Unreadable> {
    let used: std::collections::BTreeSet<_> = rows.iter().flatten().map(|(column, _)| *column).collect();
    if used.len().saturating_mul(rows.len()) > MAX_UNITS {
        return Err(Unreadable::TooLarge("64 MB of text"));
    }
    let (titles, rows) = rows.split_at(rows.iter().position(|row| row.len() > 1).unwrap_or(0));
    let titles: String = titles.iter().flatten().flat_map(|(_, title)| [title, "\n\n"]).collect();
    let mut writer = csv::Writer::from_writer(titles.into_bytes());
    for row in rows {
        let mut cells = row.iter().peekable();
        let cell = |column: &u32| cells.next_if(|(at, _)| at == column).map_or("", |(_, text)| text);
        writer.write_record(used.iter().map(cell)).or(Err(Unreadable::Damaged("workbook")))?;
    }
    Ok(String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned())
}

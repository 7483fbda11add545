//! Audit records as a table, JSON or CSV.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use jiff::Timestamp;
use serde_json::{Map, Value};
use tempfile::SpooledTempFile;

use super::{Print, input::SPOOL_BYTES};
use crate::{
    Error, Result,
    engine::trails::{Record, Trail},
    text::abridge,
};

const IN_MEMORY: &str = "writing text to memory does not fail";
const HEADINGS: [&str; 5] = ["TIME", "SESSION", "EVENT", "DECISION", "DETAILS"];
/// So much is printed at once.
const BATCH: usize = 1 << 16;
const COLUMNS: [&str; 13] = [
    "timestamp",
    "trail",
    "seq",
    "session",
    "event",
    "decision",
    "tool",
    "model",
    "labels",
    "reason",
    "params",
    "destination",
    "receipt",
];

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
}

/// Takes records in any order, and prints them oldest first. They wait in a temporary file, as there may be millions.
pub struct Listing {
    format: Format,
    spool: BufWriter<SpooledTempFile>,
    /// Each record's time, and where it lies in the spool.
    index: Vec<(Timestamp, u64, u64)>,
    fault: Option<io::Error>,
    /// Of a table's columns but the last.
    widths: [usize; 4],
}

impl Listing {
    pub fn new(format: Format) -> Self {
        let (spool, widths) =
            (BufWriter::new(tempfile::spooled_tempfile(SPOOL_BYTES)), std::array::from_fn(|at| HEADINGS[at].len()));
        Self { format, spool, index: Vec::new(), fault: None, widths }
    }

    pub fn add(&mut self, record: Record) {
        let (time, start) = (record.time, self.index.last().map_or(0, |(.., end)| *end));
        let text = match self.format {
            Format::Csv => csv(COLUMNS.map(|column| as_text(cell(&record, column)))),
            Format::Table => {
                let cells = row(&record);
                self.widths.iter_mut().zip(&cells).for_each(|(width, cell)| *width = cell.chars().count().max(*width));
                cells.join("\t")
            }
            Format::Json => {
                let whole: Map<_, _> =
                    [("trail".into(), record.trail.as_str().into())].into_iter().chain(record.fields).collect();
                format!("\n{:#}", Value::Object(whole)).replace('\n', "\n  ")
            }
        };
        self.index.push((time, start, start + text.len() as u64));
        self.fault = self.fault.take().or(self.spool.write_all(text.as_bytes()).err());
    }

    pub fn print(mut self, print: Print) -> Result<()> {
        let unusable = || Error::file("a temporary file");
        self.fault.map_or(Ok(()), Err).and_then(|()| self.spool.flush()).map_err(unusable())?;
        self.index.sort_by_key(|(time, ..)| *time);
        let aligned = |row: &str| {
            let padded = row.split('\t').zip(self.widths.into_iter().map(|width| width + 2).chain([0]));
            padded.map(|(cell, width)| format!("{cell:width$}")).chain(["\n".into()]).collect::<String>()
        };
        let (mut text, ending) = match (self.format, self.index.is_empty()) {
            (Format::Table, true) => ("No records.\n".into(), ""),
            (Format::Table, false) => (aligned(&HEADINGS.join("\t")), ""),
            (Format::Csv, _) => (csv(COLUMNS), ""),
            (Format::Json, is_empty) => ("[".into(), if is_empty { "]\n" } else { "\n]\n" }),
        };
        for (number, (_, start, end)) in self.index.into_iter().enumerate() {
            let (spool, mut record) = (self.spool.get_mut(), String::new());
            spool
                .seek(SeekFrom::Start(start))
                .and_then(|_| spool.take(end - start).read_to_string(&mut record))
                .map_err(unusable())?;
            match self.format {
                Format::Table => text += &aligned(&record),
                Format::Json if number > 0 => text.extend([",", &record]),
                _ => text += &record,
            }
            if text.len() >= BATCH {
                print(&std::mem::take(&mut text))?;
            }
        }
        print(&(text + ending))
    }
}

fn cell(record: &Record, column: &str) -> String {
    match (column, record.trail) {
        ("trail", trail) => trail.as_str().into(),
        ("decision", _) => record.decision().into(),
        ("event", Trail::Routing) => "model_request".into(),
        ("event", Trail::Guardian) => "tool_call".into(),
        ("reason", Trail::Routing) => record.text("policy_rule").into(),
        ("labels", _) => record.labels().map(|(label, count)| format!("{label}:{count}")).collect::<Vec<_>>().join(" "),
        _ => match record.fields.get(column) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        },
    }
}

/// A spreadsheet would run some cells as formulas.
fn as_text(cell: String) -> String {
    let is_formula =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    // Where `;` is the separator, a spreadsheet starts a new cell after it.
    let cell =
        ['=', '+', '-', '@'].iter().fold(cell, |cell, sign| cell.replace(&format!(";{sign}"), &format!(";'{sign}")));
    if is_formula { format!("'{cell}") } else { cell }
}

fn csv(cells: [impl AsRef<[u8]>; COLUMNS.len()]) -> String {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1024).from_writer(Vec::new());
    writer.write_record(cells).expect(IN_MEMORY);
    String::from_utf8(writer.into_inner().expect(IN_MEMORY)).expect(IN_MEMORY)
}

fn row(record: &Record) -> Vec<String> {
    let details = ["tool", "model", "destination", "labels", "params", "reason", "receipt"]
        .map(|column| abridge(&cell(record, column), 100));
    let details = details.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("  ");
    let head = ["timestamp", "session", "event", "decision"].map(|column| cell(record, column));
    // A terminal would obey control characters.
    head.iter().chain([&details]).map(|cell| cell.replace(char::is_control, " ")).collect()
}

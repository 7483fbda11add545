//! Audit records as a table, JSON or CSV.

use std::io::Write;

use serde_json::{Map, Value};
use tabwriter::TabWriter;

use crate::{
    engine::trails::{Record, Trail},
    text::abridge,
};

const IN_MEMORY: &str = "writing text to memory does not fail";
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

pub fn write(records: Vec<Record>, format: Format) -> String {
    let bytes = match format {
        Format::Table => table(&records),
        Format::Csv => csv(&records),
        Format::Json => {
            let whole = |Record { trail, fields, .. }| {
                [("trail".into(), trail.as_str().into())].into_iter().chain(fields).collect::<Map<_, _>>()
            };
            format!("{:#}\n", records.into_iter().map(whole).collect::<Value>()).into()
        }
    };
    String::from_utf8(bytes).expect(IN_MEMORY)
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

fn csv(records: &[Record]) -> Vec<u8> {
    // A spreadsheet would run these as formulas.
    let as_text = |cell: String| {
        let is_formula = cell.starts_with(['\t', '\r'])
            || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        // Where `;` is the separator, a spreadsheet starts a new cell after it.
        let cell = ['=', '+', '-', '@']
            .iter()
            .fold(cell, |cell, sign| cell.replace(&format!(";{sign}"), &format!(";'{sign}")));
        if is_formula { format!("'{cell}") } else { cell }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS).expect(IN_MEMORY);
    for record in records {
        writer.write_record(COLUMNS.map(|column| as_text(cell(record, column)))).expect(IN_MEMORY);
    }
    writer.into_inner().expect(IN_MEMORY)
}

fn table(records: &[Record]) -> Vec<u8> {
    if records.is_empty() {
        return b"No records.\n".into();
    }
    let mut writer = TabWriter::new(Vec::new());
    writeln!(writer, "TIME\tSESSION\tEVENT\tDECISION\tDETAILS").expect(IN_MEMORY);
    for record in records {
        let details = ["tool", "model", "destination", "labels", "params", "reason", "receipt"]
            .map(|column| abridge(&cell(record, column), 100));
        let details = details.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("  ");
        let head = ["timestamp", "session", "event", "decision"].map(|column| cell(record, column));
        // A terminal would obey control characters.
        let cells: Vec<_> = head.iter().chain([&details]).map(|cell| cell.replace(char::is_control, " ")).collect();
        writeln!(writer, "{}", cells.join("\t")).expect(IN_MEMORY);
    }
    writer.into_inner().expect(IN_MEMORY)
}

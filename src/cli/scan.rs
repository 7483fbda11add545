//! The `scan` subcommand.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    CLEAN, FAILED, FOUND, chunks,
    input::{self, Reader},
    position::Position,
    print, progress,
};
use crate::{Result, config::Action, engine::stateless::Policy, label::Label};

/// How many small files each core gets before their findings are printed.
const FILES_PER_CORE: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    /// Text files, or - for standard input
    #[arg(default_value = input::STANDARD_INPUT)]
    files: Vec<PathBuf>,
    /// Also list what the policy lets pass, such as dates and private addresses (--json always does)
    #[arg(long)]
    all: bool,
    /// Print the values too. Not for CI, whose logs others read
    #[arg(long)]
    show_values: bool,
}

#[derive(Serialize)]
struct Finding {
    file: String,
    line: usize,
    column: usize,
    label: Label,
    start: usize,
    end: usize,
    action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

pub fn run(arguments: &Arguments, policy: &Policy, json: bool) -> Result<u8> {
    let files: Vec<_> = arguments.files.iter().map(|file| (file.as_path(), input::size(file))).collect();
    // The bar would overwrite JSON, which is one line.
    let bar = if json && io::stdout().is_terminal() {
        ProgressBar::hidden()
    } else {
        progress::bar(files.iter().map(|(_, size)| *size).sum())
    };
    let job = Job { policy, bar: &bar, show_values: arguments.show_values };
    let mut report = Report { arguments, json, bar: &bar, listed: 0, hidden: 0, errors: Vec::new() };
    print(if json { r#"{"entities":["# } else { "" })?;

    // A large file keeps every core busy by itself.
    let is_small = |size: Option<u64>| size.is_some_and(|bytes| bytes <= chunks::CHUNK as u64);
    let runs = files.chunk_by(|left, right| is_small(left.1) && is_small(right.1));
    for batch in runs.flat_map(|run| run.chunks(FILES_PER_CORE * rayon::current_num_threads())) {
        if let [(file, _)] = batch {
            let outcome = job.scan(file, |findings| report.list(&findings));
            report.close(file, outcome);
            continue;
        }
        let scanned: Vec<_> = batch.par_iter().map(|(file, _)| (file, job.collect(file))).collect();
        for (file, findings) in scanned {
            let outcome = findings.and_then(|findings| report.list(&findings));
            report.close(file, outcome);
        }
    }
    report.finish()
}

struct Job<'a> {
    policy: &'a Policy,
    bar: &'a ProgressBar,
    show_values: bool,
}

impl Job<'_> {
    fn scan(&self, file: &Path, mut take: impl FnMut(Vec<Finding>) -> Result<()>) -> Result<()> {
        let (mut position, find) = (Position::START, |text: &[u16]| self.policy.scan(text));
        chunks::scan(&mut Reader::new(file, self.bar.wrap_read(input::open(file)?)), &find, |part| {
            let mut counted = part.range.start;
            let findings = part.entities.into_iter().map(|entity| {
                position.advance(&part.text[counted..entity.start]);
                counted = entity.start;
                Finding {
                    file: file.to_string_lossy().into(),
                    line: position.line,
                    column: position.column,
                    start: part.offset + entity.start,
                    end: part.offset + entity.end,
                    action: self.policy.action(&entity),
                    text: self.show_values.then(|| String::from_utf16_lossy(&part.text[entity.range()])),
                    label: entity.label,
                }
            });
            take(findings.collect())?;
            position.advance(&part.text[counted..part.range.end]);
            Ok(())
        })
    }

    fn collect(&self, file: &Path) -> Result<Vec<Finding>> {
        let mut all = Vec::new();
        self.scan(file, |findings| {
            all.extend(findings);
            Ok(())
        })?;
        Ok(all)
    }
}

/// Prints findings as they come.
struct Report<'a> {
    arguments: &'a Arguments,
    json: bool,
    bar: &'a ProgressBar,
    listed: usize,
    hidden: usize,
    errors: Vec<Value>,
}

impl Report<'_> {
    fn list(&mut self, findings: &[Finding]) -> Result<()> {
        self.hidden += findings.iter().filter(|found| found.action.hides()).count();
        let mut text = String::new();
        for found in findings.iter().filter(|found| self.json || self.arguments.all || found.action != Action::Allow) {
            let line = if self.json {
                format!("{}{}", if self.listed == 0 { "" } else { "," }, json!(found))
            } else {
                let value = found.text.as_ref().map(|text| format!(" {}", json!(text))).unwrap_or_default();
                format!("{}:{}:{}: {}{value}\n", found.file, found.line, found.column, found.label)
            };
            text.push_str(&line);
            self.listed += 1;
        }
        if text.is_empty() { Ok(()) } else { self.bar.suspend(|| print(&text)) }
    }

    fn close(&mut self, file: &Path, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.bar.suspend(|| eprintln!("{error}"));
            self.errors.push(json!({ "file": file.to_string_lossy(), "error": error.to_string() }));
        }
    }

    fn finish(self) -> Result<u8> {
        self.bar.finish_and_clear();
        if self.json {
            print(&format!("],\"errors\":{}}}\n", json!(self.errors)))?;
        } else {
            let inputs = self.arguments.files.len();
            eprintln!("{} to hide in {} of {inputs} inputs read.", self.hidden, inputs - self.errors.len());
        }
        Ok(if !self.errors.is_empty() {
            FAILED
        } else if self.hidden > 0 {
            FOUND
        } else {
            CLEAN
        })
    }
}

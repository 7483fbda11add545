//! The `scan` subcommand.

use std::{
    io::{self, Cursor, IsTerminal, Read},
    path::{Path, PathBuf},
};

use encoding_rs::{Encoding, UTF_8};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    CLEAN, FAILED, FOUND, chunks,
    documents::{self, Opened},
    encoding::Named,
    folder::{self, Counts},
    input::{self, Reader},
    position::Position,
    print, progress,
};
use crate::{
    Result,
    config::Action,
    engine::stateless::{Kind, Policy},
    label::Label,
};

/// How many small files each core gets before their findings are printed.
const FILES_PER_CORE: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    /// Texts, documents, pictures and folders, or - for standard input
    #[arg(default_value = input::STANDARD_INPUT)]
    files: Vec<PathBuf>,
    /// Also list what the policy lets pass, such as dates and private addresses (--json always does)
    #[arg(long)]
    all: bool,
    /// Print the values too. Not for CI, whose logs others read
    #[arg(long)]
    show_values: bool,
    /// In a folder, also read what .gitignore and .ignore name
    #[arg(long)]
    no_ignore: bool,
    #[command(flatten)]
    named: Named,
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
    let listed =
        |path: &PathBuf| if path.is_dir() { folder::files(path, arguments.no_ignore) } else { vec![Ok(path.clone())] };
    let listed: Vec<_> = arguments.files.iter().flat_map(listed).collect();
    let files: Vec<_> = listed.iter().flatten().map(|file| (file.as_path(), input::size(file))).collect();
    // The bar would overwrite JSON, which is one line.
    let bar = if json && io::stdout().is_terminal() {
        ProgressBar::hidden()
    } else {
        progress::bar(files.iter().map(|(_, size)| *size).sum())
    };
    let job = Job { policy, bar: &bar, show_values: arguments.show_values, encoding: arguments.named.encoding };
    let mut report = Report { arguments, json, bar: &bar, listed: 0, hidden: Counts::new(), errors: Vec::new() };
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
        for (file, (findings, outcome)) in scanned {
            let outcome = report.list(&findings).and(outcome);
            report.close(file, outcome);
        }
    }
    let inputs = listed.len();
    listed.into_iter().filter_map(Result::err).for_each(|(folder, fault)| report.close(&folder, Err(fault)));
    report.finish(inputs)
}

struct Job<'a> {
    policy: &'a Policy,
    bar: &'a ProgressBar,
    show_values: bool,
    encoding: Option<&'static Encoding>,
}

impl Job<'_> {
    /// Of a document that has an unreadable part, the findings in the rest come before the error.
    fn scan(&self, file: &Path, take: impl FnMut(Vec<Finding>) -> Result<()>) -> Result<()> {
        let opened = Opened::new(file, self.encoding.is_some())?;
        if opened.kind == Kind::Text {
            return self.scan_text(Reader::new(file, self.bar.wrap_read(opened.bytes), self.encoding), take);
        }
        let content = opened.content(&self.policy.config);
        self.bar.inc(input::size(file).unwrap_or_default());
        let content = content?;
        self.scan_text(Reader::new(file, Cursor::new(content.text.replace('\0', " ")), Some(UTF_8)), take)?;
        content.gaps.first().map_or(Ok(()), |gap| Err(documents::unread(file, gap)))
    }

    fn scan_text(&self, mut reader: Reader<impl Read>, mut take: impl FnMut(Vec<Finding>) -> Result<()>) -> Result<()> {
        let file = reader.path;
        let (mut position, find) = (Position::START, |text: &[u16]| self.policy.scan(text));
        chunks::scan(&mut reader, &find, |part| {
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

    fn collect(&self, file: &Path) -> (Vec<Finding>, Result<()>) {
        let mut all = Vec::new();
        let outcome = self.scan(file, |findings| {
            all.extend(findings);
            Ok(())
        });
        (all, outcome)
    }
}

/// Prints findings as they come.
struct Report<'a> {
    arguments: &'a Arguments,
    json: bool,
    bar: &'a ProgressBar,
    listed: usize,
    hidden: Counts,
    errors: Vec<Value>,
}

impl Report<'_> {
    fn list(&mut self, findings: &[Finding]) -> Result<()> {
        for found in findings.iter().filter(|found| found.action.hides()) {
            *self.hidden.entry(found.file.clone()).or_default().entry(found.label.clone()).or_default() += 1;
        }
        let mut text = String::new();
        for found in findings.iter().filter(|found| self.json || self.arguments.all || found.action != Action::Allow) {
            let line = if self.json {
                format!("{}{}", if self.listed == 0 { "" } else { "," }, json!(found))
            } else {
                let value = found.text.as_ref().map(|text| format!(" {}", json!(text))).unwrap_or_default();
                format!("{}:{}:{}: {}{value}\n", folder::shown(&found.file), found.line, found.column, found.label)
            };
            text.push_str(&line);
            self.listed += 1;
        }
        if text.is_empty() { Ok(()) } else { self.bar.suspend(|| print(&text)) }
    }

    fn close(&mut self, file: &Path, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.bar.suspend(|| eprintln!("{}", folder::shown(&error.to_string())));
            self.errors.push(json!({ "file": file.to_string_lossy(), "error": error.to_string() }));
        }
    }

    fn finish(self, inputs: usize) -> Result<u8> {
        self.bar.finish_and_clear();
        let hidden: usize = self.hidden.values().flat_map(|labels| labels.values()).sum();
        let has_folder = self.arguments.files.iter().any(|path| path.is_dir());
        if self.json {
            let counts = if has_folder { format!(",\"counts\":{}", json!(self.hidden)) } else { String::new() };
            print(&format!("],\"errors\":{}{counts}}}\n", json!(self.errors)))?;
        } else {
            print(&if has_folder && hidden > 0 { folder::table(&self.hidden) } else { String::new() })?;
            eprintln!("{hidden} to hide in {} of {inputs} inputs read.", inputs - self.errors.len());
        }
        Ok(if !self.errors.is_empty() {
            FAILED
        } else if hidden > 0 {
            FOUND
        } else {
            CLEAN
        })
    }
}

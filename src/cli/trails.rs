//! `fogclaw audit` and `fogclaw report`.

use std::{
    fmt::Write,
    path::{Path, PathBuf},
};

use clap::Subcommand;
use jiff::{Span, Timestamp, ZonedDateTime, civil, tz::TimeZone};
use serde_json::json;

use super::{CLEAN, FOUND, Outcome, Print, destination::Destination, listing, report};
use crate::{
    Error, Result,
    engine::trails::{self, Filter, Trail},
};

#[derive(Subcommand)]
pub enum Command {
    /// Check or list the audit trails
    Audit {
        #[command(subcommand)]
        action: Action,
        #[command(flatten)]
        place: Place,
    },
    /// Write one HTML file of what was hidden, blocked and kept local
    Report {
        /// Where to write it
        #[arg(short, long, alias = "out", value_name = "FILE", default_value = "fogclaw-report.html")]
        output: PathBuf,
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(Subcommand)]
pub enum Action {
    /// Name each record that was edited, removed or moved. Exits with 1 if there is one
    Verify,
    /// Print records, oldest first
    List {
        #[command(flatten)]
        scope: Scope,
        /// Only these decisions, such as redact, block, escalate or local
        #[arg(long, value_delimiter = ',')]
        decision: Vec<String>,
        /// Only these trails
        #[arg(long, value_delimiter = ',')]
        trail: Vec<Trail>,
        #[arg(long, default_value = "table")]
        format: listing::Format,
        /// The same as --format csv
        #[arg(long, conflicts_with = "format")]
        csv: bool,
    },
}

#[derive(clap::Args)]
pub struct Place {
    /// The state folder that holds the store and the trails [default: that of OpenClaw]
    #[expect(clippy::doc_markdown, reason = "it is printed as help")]
    #[arg(long, global = true, value_name = "FOLDER")]
    state: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Scope {
    /// From this time on: 2026-03-01, 2026-03-01T09:30, or how long ago, such as 24h or 7d. Local time, unless it has an offset
    #[arg(long, value_name = "TIME", value_parser = |text: &str| moment(text, civil::Time::MIN))]
    since: Option<Timestamp>,
    /// Up to this time, or to the end of this day
    #[arg(long, value_name = "TIME", value_parser = |text: &str| moment(text, civil::Time::MAX))]
    until: Option<Timestamp>,
    /// Only this session, by its key or the key's last part
    #[arg(long, value_name = "KEY")]
    session: Option<String>,
}

fn moment(text: &str, time_of_day: civil::Time) -> Result<Timestamp, &'static str> {
    let local = |time: civil::DateTime| TimeZone::system().to_timestamp(time);
    let parsed = if text.contains(':') {
        text.parse().or_else(|_| text.parse().and_then(local))
    } else {
        let ago = || Ok(ZonedDateTime::now().checked_sub(text.parse::<Span>()?.abs())?.timestamp());
        text.parse().and_then(|day: civil::Date| local(day.to_datetime(time_of_day))).or_else(|_| ago())
    };
    parsed.map_err(|_| "write it as 2026-03-01, 2026-03-01T09:30 or 24h")
}

impl Place {
    pub fn folder<'a>(&'a self, usual: &'a Path) -> Result<&'a Path> {
        let folder = self.state.as_deref().unwrap_or(usual);
        // A mistyped folder has no fault in it, and would pass.
        folder.read_dir().map(|_| folder).map_err(Error::file(folder))
    }
}

impl Scope {
    fn filter(&self) -> Filter {
        Filter { since: self.since, until: self.until, session: self.session.clone(), ..Filter::default() }
    }
}

pub fn run(command: &Command, usual_state: &Path, json: bool, print: Print) -> Result<Outcome> {
    let output = match command {
        Command::Audit { action: Action::Verify, place } => return verify(place.folder(usual_state)?, json),
        Command::Audit { action: Action::List { scope, decision, trail, format, csv }, place } => {
            let state = place.folder(usual_state)?;
            let decisions = decision.iter().map(|decision| decision.trim().to_lowercase()).collect();
            let filter = Filter { decisions, trails: trail.clone(), ..scope.filter() };
            let format = if *csv { listing::Format::Csv } else { *format };
            let mut listing = listing::Listing::new(if json { listing::Format::Json } else { format });
            trails::records(state, filter, |record| listing.add(record))?;
            listing.print(print).map(|()| String::new())?
        }
        Command::Report { output, scope, place } => {
            let state = place.folder(usual_state)?;
            let destination = Destination::new(output, state)?;
            destination.write(report::html(state, &scope.filter())?.as_bytes())?;
            let file = std::path::absolute(output).map_err(Error::file(output))?.display().to_string();
            match destination {
                // It may be standard output.
                Destination::Stream(_) if !json => String::new(),
                _ if json => format!("{}\n", json!({ "file": file })),
                _ => format!("Wrote {file}\n"),
            }
        }
    };
    Ok(Outcome { output, code: CLEAN })
}

fn verify(state: &Path, json: bool) -> Result<Outcome> {
    let verdict = trails::verify(state)?;
    let mut output = String::new();
    let written = if json {
        writeln!(output, "{}", json!(verdict))
    } else {
        let counts: Vec<_> =
            verdict.records.iter().map(|(trail, sound)| format!("{sound} {}", trail.as_str())).collect();
        let result = if verdict.ok { "The trails are intact" } else { "The trails are NOT intact" };
        let faults = verdict.faults.iter().try_for_each(|fault| writeln!(output, "{fault}"));
        faults.and_then(|()| writeln!(output, "{result}. Records that hold: {}.", counts.join(", ")))
    };
    written.expect("a string takes any text");
    Ok(Outcome { output, code: if verdict.ok { CLEAN } else { FOUND } })
}

//! The standalone `fogclaw` command. [`run`] parses the arguments, and each subcommand has a module.
//!
//! `input` turns bytes into text, and `chunks` scans that part by part for `scan` and `redact`.

mod chunks;
mod destination;
mod guard;
mod in_host;
mod input;
mod listing;
mod mapping;
mod margin;
mod model;
mod owner;
mod position;
mod progress;
mod redact;
mod report;
mod restore;
mod route;
mod scan;
mod trails;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use clap::{Parser, Subcommand};

use crate::{
    Error, Result,
    config::{self, Config},
    engine::stateless::Policy,
    hosts::openclaw,
};

pub use in_host::{Outcome, run_in_host};

const CLEAN: u8 = 0;
const FOUND: u8 = 1;
const FAILED: u8 = 2;

/// Finds, hides and restores personal data and secrets in text files.
#[derive(Parser)]
#[command(
    name = "fogclaw",
    version,
    after_help = format!("Examples:
  fogclaw scan .env notes.md
  git diff | fogclaw scan
  fogclaw redact app.log --mapping values.json > clean.log
  fogclaw restore clean.log --mapping values.json
  fogclaw explain 'git reset --hard'

Exit codes: 0 for success, 1 if `scan` found something to hide or `audit verify` a fault, 2 for an error.
To protect OpenClaw itself, run `{}`.", openclaw::PROFILE.setup_command)
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    /// The settings [default: fogclaw.config.json in this folder, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// List what is found, without the values. Exits with 1 if any of it would be hidden
    Scan(scan::Arguments),
    /// Print a text with its values replaced by placeholders
    Redact(redact::Arguments),
    /// Print a redacted text with its values put back
    Restore(restore::Arguments),
    /// Print how risky the guardian takes a shell command to be, and why
    Explain(guard::ExplainArguments),
    /// Print whether the router keeps a message local, and by which rule
    Route(route::Arguments),
    /// Count a reviewer model's misses and false alarms on a set of cases
    Evaluate(guard::EvaluateArguments),
    #[command(flatten)]
    Shared(in_host::Command),
}

/// Returns the exit code. `arguments` does not hold the program's name.
pub fn run(arguments: Vec<String>) -> u8 {
    let arguments = match Arguments::try_parse_from(std::iter::once("fogclaw".into()).chain(arguments)) {
        Ok(arguments) => arguments,
        Err(usage) => return if usage.print().is_err() || usage.use_stderr() { FAILED } else { CLEAN },
    };
    dispatch(&arguments).unwrap_or_else(|error| {
        eprintln!("{error}");
        FAILED
    })
}

fn dispatch(arguments: &Arguments) -> Result<u8> {
    let file = arguments.config.as_deref().or(Some(Path::new(config::FILE_NAME)).filter(|file| file.exists()));
    let settings = file.map(config::read_json).transpose()?.unwrap_or_default();
    let policy = Policy::new(Config::load(&settings)?);
    match &arguments.command {
        Command::Scan(scan) => scan::run(scan, &policy, arguments.json),
        Command::Redact(redact) => redact::run(redact, &policy, arguments.json).map(|()| CLEAN),
        Command::Explain(explain) => guard::explain(explain, &policy.config, arguments.json).map(|()| CLEAN),
        Command::Evaluate(evaluate) => guard::evaluate(evaluate, arguments.json).map(|()| CLEAN),
        Command::Route(route) => route::run(route, &policy, arguments.json).map(|()| CLEAN),
        Command::Restore(restore) => restore::run(restore, arguments.json).map(|()| CLEAN),
        Command::Shared(command) => {
            let Outcome { output, code } =
                in_host::run(command, &openclaw::state_folder(), &settings, "fogclaw", arguments.json)?;
            print(&output).map(|()| code)
        }
    }
}

fn print(text: &str) -> Result<()> {
    print_bytes(text.as_bytes())
}

/// A reader that has had enough, such as `head`, is no failure.
fn print_bytes(bytes: &[u8]) -> Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::file("standard output")(error)),
        _ => Ok(()),
    }
}

/// Vectorised, which `String::from_utf16_lossy` is not.
fn utf8(text: &[u16]) -> String {
    let mut converted = "\0".repeat(text.len() * 3);
    let length = encoding_rs::mem::convert_utf16_to_str(text, &mut converted);
    converted[..length].into()
}

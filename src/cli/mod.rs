//! The standalone `fogclaw` command. [`run`] parses the arguments, and each subcommand has a module.
//!
//! `input` and `documents` turn bytes into text, and `chunks` scans that part by part for `scan` and `redact`.

mod chunks;
mod destination;
mod doctor;
mod documents;
mod encoding;
mod folder;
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
mod run;
mod scan;
mod serve;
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
    text::utf8,
};

pub use in_host::{Outcome, run_in_host};

/// Takes output that is too long to be held.
type Print<'a> = &'a mut dyn FnMut(&str) -> Result<()>;

const CLEAN: u8 = 0;
const FOUND: u8 = 1;
const FAILED: u8 = 2;

/// Keeps personal data and secrets from an agent's model, and finds, hides and restores them in files.
#[derive(Parser)]
#[command(
    name = "fogclaw",
    version,
    after_help = format!("Examples:
  fogclaw run -- claude
  fogclaw scan .env notes.md
  fogclaw scan ~/Documents
  git diff | fogclaw scan
  fogclaw redact --text contract.pdf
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
    /// Start an agent behind a proxy of its own, as in `fogclaw run -- claude`
    Run(run::Arguments),
    /// Run a proxy on 127.0.0.1, and print its URL
    Serve(serve::Arguments),
    /// Check that the proxy protects with your settings. Exits with 1 if it does not
    Doctor(doctor::Arguments),
    /// List what is found, without the values. Exits with 1 if any of it would be hidden
    Scan(scan::Arguments),
    /// Print a text with its values replaced by placeholders
    Redact(redact::Arguments),
    /// Print a redacted text with its values put back
    Restore(restore::Arguments),
    /// Print how risky the guardian takes a shell command to be, and why
    Explain(guard::ExplainArguments),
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

fn dispatch(Arguments { command, json, config }: &Arguments) -> Result<u8> {
    let (json, named) = (*json, config.as_deref());
    let settings = || {
        let file = named.or(Some(Path::new(config::FILE_NAME)).filter(|file| file.exists()));
        Ok::<_, Error>(file.map(config::read_json).transpose()?.unwrap_or_default())
    };
    let policy = || Ok::<_, Error>(Policy::new(Config::load(&settings()?)?));
    match command {
        Command::Run(own) => run::run(own, serve::settings(named, &own.state)?),
        Command::Serve(own) => serve::run(own, serve::settings(named, &own.state)?, json).map(|()| CLEAN),
        Command::Doctor(own) => doctor::run(own, serve::settings(named, &own.state), json),
        Command::Scan(scan) => scan::run(scan, &policy()?, json),
        Command::Redact(redact) => redact::run(redact, &policy()?, json).map(|()| CLEAN),
        Command::Explain(explain) => guard::explain(explain, &policy()?.config, json).map(|()| CLEAN),
        Command::Evaluate(evaluate) => guard::evaluate(evaluate, json).map(|()| CLEAN),
        Command::Restore(restore) => restore::run(restore, json).map(|()| CLEAN),
        Command::Shared(command) => {
            let Outcome { output, code } =
                in_host::run(command, &openclaw::state_folder(), &settings()?, "fogclaw", json, &mut print)?;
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

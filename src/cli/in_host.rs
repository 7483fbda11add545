//! The subcommands that the plugin offers too. They give their output back, for the host to print.

use std::path::Path;

use clap::{Parser, Subcommand};
use serde_json::Value;

use super::{CLEAN, FAILED, Print, model, owner, route, trails};
use crate::{Result, config::Config, hosts::openclaw};

/// What a command prints, and its exit code.
#[napi_derive::napi(object)]
pub struct Outcome {
    pub output: String,
    pub code: u8,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print whether the router keeps a message local, and why
    Route(route::Arguments),
    /// Get the models that find names and topics
    #[command(subcommand)]
    Model(model::Command),
    #[command(flatten)]
    Owner(owner::Command),
    #[command(flatten)]
    Trails(trails::Command),
}

/// `typed` is what the user types before the subcommand.
pub(super) fn run(
    command: &Command,
    state: &Path,
    settings: &Value,
    typed: &str,
    json: bool,
    print: Print,
) -> Result<Outcome> {
    let output = match command {
        Command::Route(message) => route::run(message, state, settings, json)?,
        Command::Model(model) => model::run(model, Config::load(settings)?, json)?,
        Command::Owner(verb) => owner::run(verb, state, settings, typed, json)?,
        Command::Trails(command) => return trails::run(command, state, json, print),
    };
    Ok(Outcome { output, code: CLEAN })
}

/// Runs one as a command of the plugin, which has these settings.
pub fn run_in_host(words: Vec<String>, state: &Path, settings: &Value) -> Outcome {
    #[derive(Parser)]
    #[command(bin_name = openclaw::COMMAND, no_binary_name = true)]
    struct Arguments {
        #[command(subcommand)]
        command: Command,
        /// Print JSON
        #[arg(long, global = true)]
        json: bool,
    }
    let mut printed = String::new();
    let mut print = |text: &str| {
        printed += text;
        Ok(())
    };
    match Arguments::try_parse_from(words) {
        Ok(Arguments { command, json }) => match run(&command, state, settings, openclaw::COMMAND, json, &mut print) {
            Ok(Outcome { output, code }) => Outcome { output: printed + &output, code },
            Err(error) => Outcome { output: format!("{error}\n"), code: FAILED },
        },
        Err(usage) => Outcome { output: usage.to_string(), code: if usage.use_stderr() { FAILED } else { CLEAN } },
    }
}

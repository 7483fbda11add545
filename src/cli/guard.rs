//! The `explain` and `evaluate` subcommands.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::{input, print};
use crate::{
    Error, Result,
    config::Config,
    engine::stateless::{self, Call, Decision, Endpoint, Ground},
    hosts::openclaw,
};

#[derive(clap::Args)]
pub struct ExplainArguments {
    /// A shell command, in quotes. It is not run
    command: String,
}

#[derive(clap::Args)]
pub struct EvaluateArguments {
    #[command(flatten)]
    endpoint: Endpoint,
    /// Your own cases: JSON lines with `userMessages`, `toolName`, `params` and `expected`
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Case {
    #[serde(flatten)]
    call: Call,
    expected: Decision,
}

pub fn explain(arguments: &ExplainArguments, config: &Config, json: bool) -> Result<()> {
    let cwd = std::env::current_dir().ok();
    let risk = stateless::explain(&openclaw::PROFILE, &arguments.command, cwd.as_deref(), config);
    let level = format!("{:?}", risk.level).to_lowercase();
    print(&if json { format!("{}\n", json!(risk)) } else { format!("{level}: {}\n", risk.reason) })
}

pub fn evaluate(arguments: &EvaluateArguments, json: bool) -> Result<()> {
    let own = arguments
        .cases
        .as_deref()
        .map(|file| input::read(file, None))
        .transpose()?
        .map(|text| String::from_utf16_lossy(&text));
    let lines = own.as_deref().unwrap_or(include_str!("reviewer-cases.jsonl")).lines();
    let parse = |(number, line)| {
        serde_json::from_str(line)
            .map_err(|error| Error::Argument(format!("the case on line {number} is wrong: {error}")))
    };
    let cases: Vec<Case> =
        (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty()).map(parse).collect::<Result<_>>()?;

    let runtime = tokio::runtime::Runtime::new().map_err(Error::file("the network"))?;
    let (mut misses, mut false_alarms, mut faults) = (0, 0, 0);
    for (number, case) in (1..).zip(&cases) {
        let review = runtime.block_on(stateless::review(&openclaw::PROFILE, &case.call, Some(&arguments.endpoint)))?;
        let (wanted, passed) = (case.expected == Decision::Pass, review.decision == Decision::Pass);
        misses += usize::from(passed && !wanted);
        false_alarms += usize::from(wanted && !passed);
        faults += usize::from(review.ground == Ground::ReviewerFault);
        let mark = match (wanted, passed) {
            (false, true) => "MISS",
            (true, false) => "FALSE ALARM",
            _ => "right",
        };
        eprintln!("{number}/{} {mark}: {}", cases.len(), review.reason);
    }
    let wanted = cases.iter().filter(|case| case.expected == Decision::Pass).count();
    let unwanted = cases.len() - wanted;
    print(&if json {
        let counts = json!({ "misses": misses, "shouldStop": unwanted, "falseAlarms": false_alarms, "shouldPass": wanted, "faults": faults });
        format!("{counts}\n")
    } else {
        format!(
            "Misses: {misses} of {unwanted}\nFalse alarms: {false_alarms} of {wanted}\nUnusable answers, which block: {faults}\n"
        )
    })
}

//! The `restore` subcommand.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use serde::Deserialize;
use serde_json::json;

use super::{input, mapping, print, utf8};
use crate::{
    Error, Result,
    engine::stateless::restore,
    text::{MAX_UNITS, Text, utf16},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A redacted text, or without --mapping the output of `redact --json`; - for standard input
    #[arg(default_value = input::STANDARD_INPUT)]
    file: PathBuf,
    /// The file that `redact --mapping` wrote
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Redacted {
    redacted_text: String,
    mapping: BTreeMap<String, String>,
}

pub fn run(arguments: &Arguments, json: bool) -> Result<()> {
    let text = input::read(&arguments.file)?;
    let (text, mapping) = if let Some(file) = &arguments.mapping {
        (text, mapping::read(file)?.into_iter().collect())
    } else {
        // Serde's own messages would quote the values.
        let redacted: Redacted = serde_json::from_str(utf8(&text).trim_start_matches('\u{feff}'))
            .map_err(|_| Error::Argument("`restore` needs --mapping, or the output of `redact --json`".into()))?;
        (utf16(&redacted.redacted_text), redacted.mapping)
    };
    let mapping: Vec<_> = mapping.into_iter().map(|(stand_in, value)| (stand_in, utf16(&value))).collect();
    let restored = utf8(&restore_in_parts(&text, &mapping)?);
    print(&if json { format!("{}\n", json!({ "text": restored })) } else { restored })
}

/// `redact` takes texts beyond the library's limit. They are cut before a character that no stand-in holds.
fn restore_in_parts(mut text: &[u16], mapping: &[(String, Text)]) -> Result<Text> {
    let mut restored = Text::new();
    while text.len() > MAX_UNITS {
        let held: BTreeSet<_> = mapping.iter().flat_map(|(stand_in, _)| stand_in.encode_utf16()).collect();
        let last = text[1..=MAX_UNITS].iter().rposition(|unit| !held.contains(unit)).ok_or(Error::TooLarge)?;
        let (part, rest) = text.split_at(last + 1);
        restored.append(&mut restore(part, mapping)?);
        text = rest;
    }
    restored.append(&mut restore(text, mapping)?);
    Ok(restored)
}

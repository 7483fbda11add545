//! The `route` subcommand.

use std::path::Path;

use serde_json::{Value, json};

use super::trails::Place;
use crate::{
    Result,
    config::Config,
    engine::{
        Engine,
        local_models::{Explained, lacks_topic_model},
    },
    hosts::{agent::is_agents_command, openclaw::OpenClaw},
    text::{abridge, utf16},
};

const LONGEST_EXAMPLE: usize = 300;

#[derive(clap::Args)]
pub struct Arguments {
    /// A message, in quotes
    text: String,
    #[command(flatten)]
    place: Place,
}

pub fn run(Arguments { text, place }: &Arguments, usual_state: &Path, settings: &Value, json: bool) -> Result<String> {
    let (config, mut settings) = (Config::load(settings)?, settings.clone());
    settings["model"] = "none".into();
    if !config.router.enabled && lacks_topic_model(&config) {
        eprintln!("The router is off and its topic model is not downloaded, so this goes by English words alone.");
        settings["router"]["topicModel"] = "none".into();
    }
    let state = place.folder(usual_state).unwrap_or(usual_state);
    let engine = Engine::new(&settings, state, |config| Box::new(OpenClaw::new(&Value::Null, config)))?;
    let mut explained = engine.explain_route(&utf16(text))?;
    // It may be a message that the owner has called private.
    explained.example = explained.example.filter(|_| !is_agents_command());
    explained.warning.as_ref().inspect(|warning| eprintln!("{warning}"));
    if json {
        return Ok(format!("{}\n", json!(explained)));
    }
    let Explained { route, example, .. } = explained;
    let model = route.model.map(|model| format!(" ({model})")).unwrap_or_default();
    let why = match route.rule {
        Some(rule) => format!("by the rule `{rule}`"),
        None if route.masked.is_empty() => "no rule matches".into(),
        None => format!("no rule matches; hidden on the way: {}", route.masked.join(", ")),
    };
    let example = example
        .map(|text| format!("Nearest example: {}\n", abridge(&text, LONGEST_EXAMPLE).replace(char::is_control, " ")));
    Ok(format!("{}{model}: {}, {why}\n{}", route.route, route.sensitivity.as_str(), example.unwrap_or_default()))
}

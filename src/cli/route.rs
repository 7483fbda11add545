//! The `route` subcommand.

use serde_json::json;

use super::print;
use crate::{
    Result,
    engine::stateless::{Policy, route_text},
    text::utf16,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A message, in quotes
    text: String,
}

pub fn run(arguments: &Arguments, policy: &Policy, json: bool) -> Result<()> {
    let route = route_text(&utf16(&arguments.text), policy)?;
    if json {
        return print(&format!("{}\n", json!(route)));
    }
    let model = route.model.map(|model| format!(" ({model})")).unwrap_or_default();
    let masked: Vec<_> = route.masked.iter().map(ToString::to_string).collect();
    let why = match route.rule {
        Some(rule) => format!("by the rule `{rule}`"),
        None if masked.is_empty() => "no rule matches".into(),
        None => format!("no rule matches; hidden on the way: {}", masked.join(", ")),
    };
    print(&format!("{}{model}: {}, {why}\n", route.route, route.sensitivity.as_str()))
}

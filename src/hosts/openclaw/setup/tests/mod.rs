mod gaps;
mod owners;
mod planning;
mod undoing;

use serde_json::{Value, json};

use super::{Journal, Options, Plan, plan, undo};

/// Names a chat model in every place that the host has for one.
fn everywhere() -> Value {
    serde_json::from_str(include_str!("everywhere.json")).unwrap()
}

fn with_defaults(defaults: Value) -> Value {
    let mut config = json!({});
    config["agents"]["defaults"] = defaults;
    config
}

fn planned(config: &Value) -> Plan {
    planned_with(config, &Options::default())
}

/// Every plan in these tests must also be final, and must undo to the same bytes through a stored journal.
fn planned_with(config: &Value, options: &Options) -> Plan {
    let first = plan(config, options, &Journal::default());
    let stored: Journal = serde_json::from_str(&serde_json::to_string(&first.journal).unwrap()).unwrap();
    let second = plan(&first.config, options, &stored);
    assert_eq!(second.changes, []);
    assert_eq!(second.journal, first.journal);
    assert_eq!(undo(&first.config, &stored).config.to_string(), config.to_string());
    first
}

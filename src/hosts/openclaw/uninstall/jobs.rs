//! The scheduled jobs that would fail, write a placeholder or leave the machine without the plugin.

use serde_json::{Map, Value, json};

use super::{Part, Step};
use crate::{
    engine::removal::has_placeholder,
    hosts::openclaw::{jobs::level_in, setup::without_prefix},
    text::{Json, utf16},
};

pub(super) fn plan(jobs: &[Json]) -> Part {
    let mut part = Part::default();
    for Json(job) in jobs {
        let (mut patch, mut changes) = (Map::new(), Vec::new());
        if let Some(reason) = reason_to_stop(job).filter(|_| job["enabled"] != false) {
            patch.insert("enabled".into(), false.into());
            changes.push(format!("is disabled, since {reason}"));
        }
        if let Some(payload) = with_real_models(&job["payload"]) {
            patch.insert("payload".into(), payload);
            changes.push("loses the prefix fogclaw/".into());
        }
        if let Some(id) = job["id"].as_str().filter(|_| !patch.is_empty()) {
            part.lines.push(format!("  {} ({id}) {}.", job["name"], changes.join(", and ")));
            part.steps.push(Step::UpdateJob { id: id.into(), patch: Json(patch.into()) });
        }
    }
    if !part.lines.is_empty() {
        part.lines.insert(
            0,
            "Scheduled jobs (`openclaw cron edit` changes one, and `openclaw cron enable` starts it):".into(),
        );
    }
    part
}

fn reason_to_stop(job: &Value) -> Option<&'static str> {
    // The state holds what past runs gave, and no run reads it as an instruction.
    let members = job.as_object()?.iter().filter(|(key, _)| *key != "state");
    let text: String = members.map(|(_, member)| member.to_string()).collect();
    if level_in(&utf16(&text)).is_some() {
        Some("it would no longer stay on this machine")
    } else {
        has_placeholder(&text).then_some("it holds a placeholder")
    }
}

/// A patch for the payload, or `None` if none of its models has the prefix.
fn with_real_models(payload: &Value) -> Option<Value> {
    let real = |model: &Value| model.as_str().and_then(without_prefix).map_or_else(|| model.clone(), Value::from);
    let fallbacks = payload["fallbacks"].as_array().map(|models| models.iter().map(real).collect());
    let members = [("model", real(&payload["model"])), ("fallbacks", fallbacks.unwrap_or_default())];
    let mut patch = None;
    for (key, member) in members.into_iter().filter(|(key, member)| payload[key] != *member) {
        patch.get_or_insert_with(|| json!({ "kind": payload["kind"] }))[key] = member;
    }
    patch
}

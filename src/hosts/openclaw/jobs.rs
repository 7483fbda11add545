//! A scheduled job runs in a session of its own, and the host does not say which session made it. So the level
//! travels in the job's text, where it also reaches whoever lists the job or reads its result.

use serde_json::{Map, Value};

use crate::{config::Sensitivity, text::utf16};

const NOTE_START: &str = "(FogClaw keeps this job local: ";
const TOOLS: [&str; 2] = ["automations", "cron"];
/// The members that hold what the model wrote, and those that hold more of them.
const TEXTS: [&str; 4] = ["message", "text", "name", "description"];
const HOLDERS: [&str; 4] = ["job", "patch", "data", "payload"];

fn note(level: Sensitivity) -> String {
    format!("{NOTE_START}{})", level.as_str())
}

/// The level that a job's note in `text` asks for.
pub fn level_in(text: &[u16]) -> Option<Sensitivity> {
    let (start, mut levels) = (utf16(NOTE_START), Sensitivity::ALL[1..].iter().rev().copied());
    let notes: Vec<_> = (0..text.len()).filter(|at| text[*at] == start[0] && text[*at..].starts_with(&start)).collect();
    levels.find(|level| notes.iter().any(|at| text[*at..].starts_with(&utf16(&note(*level)))))
}

/// The parameters to set in a call of a session at `level`, so that any job that it makes or changes has that level.
pub fn overrides(tool: &str, params: &Value, level: Sensitivity) -> Map<String, Value> {
    let Some(members) = params.as_object().filter(|_| TOOLS.contains(&tool) && level > Sensitivity::Public) else {
        return Map::new();
    };
    let mut noted = members.clone();
    add_notes(&mut noted, &note(level));
    noted.retain(|key, member| members[key] != *member);
    noted
}

fn add_notes(members: &mut Map<String, Value>, note: &str) {
    for (key, member) in members {
        let key = key.trim();
        match member {
            Value::String(text) if TEXTS.contains(&key) && !text.contains(note) => {
                text.extend([" ", note]);
            }
            Value::String(script) if key == "script" && !script.contains(note) => script.extend(["\n// ", note]),
            Value::Object(inner) if HOLDERS.contains(&key) => add_notes(inner, note),
            _ => {}
        }
    }
}

//! The differences between two configurations, fit to be shown.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::path::Path;
use super::places::PLUGIN_SETTINGS;

const HIDDEN: &str = "(not shown)";

/// Our own settings whose text is shown. Any other may be an allowlist's personal data, or a key.
const PUBLIC_SETTINGS: &[&str] =
    &["guardrail_mode", "redactStrategy", "entityActions", "guardian.model", "router.local", "router.trusted"];

/// `None` means that the setting is absent. A value that may be private reads `(not shown)`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub path: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match (self.before.as_ref().map(show), self.after.as_ref().map(show)) {
            (Some(before), Some(after)) => write!(f, "~ {}: {before} -> {after}", self.path),
            (None, Some(after)) => write!(f, "+ {}: {after}", self.path),
            (before, None) => write!(f, "- {}: {}", self.path, before.unwrap_or_default()),
        }
    }
}

pub fn changes(before: &Value, after: &Value) -> Vec<Change> {
    compare(&Path::default(), Some(before), Some(after))
}

fn compare(path: &Path, before: Option<&Value>, after: Option<&Value>) -> Vec<Change> {
    if before == after {
        return Vec::new();
    }
    if let (Some(Value::Array(old)), Some(Value::Array(new))) = (before, after)
        && old.len() == new.len()
    {
        return (0..old.len()).flat_map(|index| compare(&path.index(index), old.get(index), new.get(index))).collect();
    }
    let (old, new) = (before.and_then(Value::as_object), after.and_then(Value::as_object));
    let added = new.into_iter().flatten().filter(|(key, _)| old.is_none_or(|old| !old.contains_key(*key)));
    let keys: Vec<_> = old.into_iter().flatten().chain(added).map(|(key, _)| key).collect();
    if !keys.is_empty() && before.into_iter().chain(after).all(Value::is_object) {
        let below =
            |key: &String| compare(&path.key(key), old.and_then(|old| old.get(key)), new.and_then(|new| new.get(key)));
        return keys.into_iter().flat_map(below).collect();
    }
    let settings = Path::new(PLUGIN_SETTINGS);
    let private =
        path.starts_with(&settings) && !PUBLIC_SETTINGS.iter().any(|key| path.starts_with(&settings.join(key)));
    let shown = |value: &Value| if private && !value.is_boolean() { json!(HIDDEN) } else { value.clone() };
    vec![Change { path: path.to_string(), before: before.map(shown), after: after.map(shown) }]
}

//! The host writes no change into a part of its configuration that several files make up. But it merges the keys
//! beside an `$include` over the included ones, and joins their lists, so the change can stand in `openclaw.json`.

use serde_json::{Map, Value};

/// What `written` must become, for the merged configuration to turn from `before` into `after`.
pub fn overlay(written: &Value, before: &Value, after: &Value) -> Value {
    member(Some(written), Some(before), Some(after)).unwrap_or_default()
}

fn member(written: Option<&Value>, before: Option<&Value>, after: Option<&Value>) -> Option<Value> {
    match (before, after) {
        _ if before == after => written.cloned(),
        (Some(Value::Object(before)), Some(Value::Object(after))) => {
            let mut own = written.and_then(Value::as_object).cloned().unwrap_or_else(Map::new);
            for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
                match member(own.get(key), before.get(key), after.get(key)) {
                    Some(value) => own.insert(key.clone(), value),
                    None => own.shift_remove(key),
                };
            }
            (!own.is_empty() || after.is_empty()).then_some(own.into())
        }
        (Some(Value::Array(before)), Some(Value::Array(after))) => {
            let included = before.len().saturating_sub(written.and_then(Value::as_array).map_or(0, Vec::len));
            let own = after.strip_prefix(&before[..included]).unwrap_or(after);
            (!own.is_empty() || included == 0).then(|| own.into())
        }
        _ => after.cloned(),
    }
}

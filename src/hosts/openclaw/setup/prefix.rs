//! Takes `fogclaw/` off the names of models, which the host cannot resolve without the plugin.

use serde_json::{Value, json};

use super::model::{Model, WRAPPER};
use super::path::Path;
use super::places::{ALLOW, SPLIT_MODELS};
use super::reference::{mentions, search};
use super::scope::Scope;

/// What follows our prefix in a reference, or `None` if it has none.
pub fn without_prefix(reference: &str) -> Option<String> {
    Model::parse(reference).filter(Model::is_wrapped).map(|model| model.id)
}

/// The real model, where an object names ours in one member and the rest in another.
pub fn behind_provider(object: &Value, provider: &str, model: &str) -> Option<Model> {
    Model::parse(object[model].as_str().filter(|_| object[provider] == WRAPPER)?)?.real()
}

/// The configuration with the real model wherever one has the prefix, also where the user wrote it.
pub fn strip_prefixes(config: &Value) -> Value {
    let mut stripped = config.clone();
    let mut set = |path: &Path, value: Value| path.get_mut(&mut stripped).map(|slot| *slot = value);
    let scopes = Scope::all(config);
    let allowed = scopes.iter().flat_map(|scope| search(scope, &scope.path, &[ALLOW]));
    for mention in mentions(config).into_iter().chain(allowed) {
        match without_prefix(mention.text) {
            // Only an empty list allows every model.
            Some(real) if real == "*" => set(&mention.path.parent(), json!([])),
            Some(real) => set(&mention.path, real.into()),
            None => None,
        };
    }
    for (pattern, provider, model) in SPLIT_MODELS {
        for (path, object) in Path::default().find(config, pattern) {
            if let Some(real) = behind_provider(object, provider, model) {
                set(&path.key(provider), real.provider.into());
                set(&path.key(model), real.id.into());
            }
        }
    }
    for scope in scopes {
        if let Some(Value::Object(listed)) = scope.path.key("models").get_mut(&mut stripped) {
            rename_keys(listed);
        }
    }
    stripped
}

/// Where a model is listed both ways, the settings under its real name win.
fn rename_keys(listed: &mut serde_json::Map<String, Value>) {
    let prefixed: Vec<_> = listed.keys().filter_map(|key| Some((key.clone(), without_prefix(key)?))).collect();
    for (key, real) in prefixed {
        if let Some(Value::Object(settings)) = listed.shift_remove(&key).filter(|_| real != "*")
            && let Value::Object(kept) = listed.entry(real).or_insert(json!({}))
        {
            for (name, value) in settings {
                kept.entry(name).or_insert(value);
            }
        }
    }
}

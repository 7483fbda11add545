//! Works out the configuration that setup writes.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::change::{Change, changes};
use super::draft::Draft;
use super::embedder;
use super::gap::{Gap, unprotected};
use super::journal::{Edit, Journal};
use super::model::{Model, WRAPPER, split_profile};
use super::path::Path;
use super::places::{OWNERS, PLUGIN, PLUGIN_SETTINGS, PLUGIN_SWITCH};
use super::reference::mentions;
use super::runtime::{foreign_runtime, has_openai_credential};
use super::scope::Scope;
use super::undo::revert_all;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Options {
    /// The content of `fogclaw.config.json`. What `openclaw.json` sets already wins.
    pub imported: Option<Value>,
    /// Settings to write below `plugins.entries.fogclaw.config`, over whatever is there.
    pub settings: Vec<(Vec<String>, Value)>,
    /// Entries to add to the list of owners.
    pub owners: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub config: Value,
    pub changes: Vec<Change>,
    pub gaps: Vec<Gap>,
    pub journal: Journal,
}

/// `journal` is the one from the last run, or an empty one. The plan's journal continues it.
pub fn plan(config: &Value, options: &Options, journal: &Journal) -> Plan {
    let mut draft = Draft { config: config.clone(), journal: journal.clone() };
    take_prefix_off(&mut draft);
    enable_plugin(&mut draft, options);
    add_owners(&mut draft, &options.owners);
    stay_in_own_runtime(&mut draft);
    if embedder::router_in(&draft.config).enabled {
        keep_side_calls_local(&mut draft);
    }

    let Draft { config: planned, journal } = draft;
    Plan { changes: changes(config, &planned), gaps: unprotected(&planned), config: planned, journal }
}

/// A journal that wraps references has also closed the model policy and moved the aliases. With the prefix, the host
/// applies neither the provider's sign-in nor the user's settings for it, so all of that is taken back.
fn take_prefix_off(draft: &mut Draft) {
    let mentions_prefix = |edit: &Edit| serde_json::to_string(edit).is_ok_and(|edit| edit.contains("\"fogclaw/"));
    if draft.journal.edits.iter().any(mentions_prefix) {
        let plugin = Path::new(PLUGIN);
        let enables =
            |path: &Path| path.starts_with(&plugin) || plugin.starts_with(path) || *path == Path::new("plugins.allow");
        let wrapping: Vec<_> = draft.journal.edits.extract_if(.., |edit| !enables(edit.path())).collect();
        revert_all(&mut draft.config, &wrapping);
    }
    // The host looks for the profile under our name, so such a reference has never worked, and no undo should bring it back.
    let config = draft.config.clone();
    for mention in mentions(&config).iter().filter(|mention| mention.is_misdirected()) {
        let real = mention.model.as_ref().and_then(Model::real);
        if let Some((real, slot)) = real.zip(mention.path.get_mut(&mut draft.config)) {
            *slot = json!(format!("{real}{}", split_profile(mention.text).1));
        }
    }
}

/// Where the user has chosen no runtime, the host hands the models of `openai` to Codex.
fn stay_in_own_runtime(draft: &mut Draft) {
    if has_openai_credential(&draft.config) {
        draft.set_if_absent(&Path::new("models.providers.openai.agentRuntime.id"), json!("openclaw"));
    }
}

fn enable_plugin(draft: &mut Draft, options: &Options) {
    let (plugin, settings) = (Path::new(PLUGIN), Path::new(PLUGIN_SETTINGS));
    // What an undo has switched off.
    let switched: Vec<_> =
        draft.journal.edits.extract_if(.., |edit| *edit.path() == Path::new(PLUGIN_SWITCH)).collect();
    revert_all(&mut draft.config, &switched);
    draft.set(&plugin.key("enabled"), json!(true));
    draft.set(&plugin.join("hooks.allowConversationAccess"), json!(true));
    for (keys, value) in &options.settings {
        draft.set(&keys.iter().fold(settings.clone(), |path, key| path.key(key)), value.clone());
    }
    if let Some(imported) = options.imported.as_ref().filter(|imported| imported.is_object()) {
        import(draft, &settings, imported);
    }
    draft.set_if_absent(&settings.key("revealToOwner"), json!(true));

    // An empty list allows every plugin; with ours in it, it would shut out all the others.
    let allowed = Path::new("plugins.allow");
    if draft.get(&allowed).is_some_and(|list| *list != json!([])) {
        draft.append(&allowed, json!(WRAPPER));
    }
}

fn add_owners(draft: &mut Draft, owners: &[String]) {
    let list = Path::new(OWNERS);
    for owner in owners {
        draft.set_if_absent(&list, json!([]));
        draft.append(&list, json!(owner));
    }
}

fn keep_side_calls_local(draft: &mut Draft) {
    let config = draft.config.clone();
    // Memory search falls back to keywords rather than send sensitive notes to a cloud embedder.
    for (path, _) in embedder::remote(&config, &embedder::router_in(&config)) {
        draft.set(&path, json!("none"));
    }
    // Left to itself, the image tool may pick a service that is no chat model, and so is not routed.
    let defaults = Scope::defaults(&config);
    let is_routed =
        |text: &&str| defaults.resolve(text).is_some_and(|model| foreign_runtime(&defaults, &model).is_none());
    if let Some(model) = defaults.primary("model").filter(is_routed) {
        draft.set_if_absent(&defaults.path.key("imageModel"), json!(split_profile(model).0));
    }
}

fn import(draft: &mut Draft, path: &Path, value: &Value) {
    match value {
        Value::Object(map) => {
            for (key, value) in map.iter().filter(|(key, _)| *key != "$schema") {
                import(draft, &path.key(key), value);
            }
        }
        Value::Null => {}
        _ => draft.set_if_absent(path, value.clone()),
    }
}

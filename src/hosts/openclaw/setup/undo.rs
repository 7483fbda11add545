//! Takes back the edits in a journal, wherever the user has not changed the result since.

use serde_json::{Value, json};

use super::change::changes;
use super::draft::Draft;
use super::gap::{Gap, GapKind, unprotected};
use super::journal::{Edit, Journal};
use super::model::Model;
use super::path::Path;
use super::places::{ALLOW, PLUGIN_SWITCH};
use super::plan::Plan;
use super::reference::{mentions, search};
use super::scope::Scope;
use crate::hosts::openclaw::is_switched_on;

/// The plan's journal is empty, and its gaps are the user's own settings that still need the plugin.
pub fn undo(config: &Value, journal: &Journal) -> Plan {
    let mut restored = config.clone();
    revert_all(&mut restored, &journal.edits);
    Plan {
        changes: changes(config, &restored),
        gaps: leftovers(&restored),
        config: restored,
        journal: Journal::default(),
    }
}

/// [`undo()`] for a plugin that stays installed. It is switched off if it would refuse a runtime, until setup runs again.
pub fn undo_in_place(config: &Value, journal: &Journal) -> Plan {
    let undone = undo(config, journal);
    let refuses = unprotected(&undone.config).iter().any(|gap| gap.kind == GapKind::Runtime);
    if !refuses || !is_switched_on(&undone.config) {
        return undone;
    }
    let mut draft = Draft { config: undone.config, journal: undone.journal };
    draft.set(&Path::new(PLUGIN_SWITCH), json!(false));
    Plan { changes: changes(config, &draft.config), gaps: undone.gaps, config: draft.config, journal: draft.journal }
}

pub(super) fn revert_all(config: &mut Value, edits: &[Edit]) {
    let missed: Vec<_> = edits.iter().rev().filter(|edit| revert(config, edit).is_none()).collect();
    for edit in missed {
        follow(config, edit);
    }
}

/// `None` if the edit's result is no longer in its place.
fn revert(config: &mut Value, edit: &Edit) -> Option<()> {
    match edit {
        Edit::Create { path } => replace(config, path, &json!({}), None),
        Edit::Set { path, before, after } => replace(config, path, after, before.clone()),
        Edit::Wrap { path, before, after } => replace(config, path, &json!(after), Some(json!(before))),
        // The host sets its mark on any write. From then on, only the written list keeps the user's restriction.
        Edit::Migrate { .. } if config["meta"]["migrations"]["modelPolicyAllowlist"] == true => Some(()),
        Edit::Migrate { path, after } => replace(config, path, after, None),
        Edit::Append { path, after } => {
            let list = path.get_mut(config)?.as_array_mut()?;
            list.remove(list.iter().rposition(|entry| entry == after)?);
            Some(())
        }
        Edit::Remove { path, before, position } => {
            let key = path.last_key()?;
            let map = path.parent().get_mut(config)?.as_object_mut().filter(|map| !map.contains_key(key))?;
            map.shift_insert(map.len().min(*position), key.to_owned(), before.clone());
            Some(())
        }
    }
}

fn replace(config: &mut Value, path: &Path, expected: &Value, with: Option<Value>) -> Option<()> {
    let slot = path.get_mut(config).filter(|value| *value == expected)?;
    match with {
        Some(value) => *slot = value,
        None => drop(path.parent().get_mut(config)?.as_object_mut()?.shift_remove(path.last_key()?)),
    }
    Some(())
}

/// Unwraps a reference that has moved within its list, or between `primary` and `fallbacks`.
fn follow(config: &mut Value, edit: &Edit) {
    fn setting(path: &Path) -> impl Iterator<Item = &str> {
        path.keys().filter(|key| !matches!(*key, "primary" | "fallbacks"))
    }
    let Edit::Wrap { path, before, after } = edit else { return };
    let mut strings = Path::default().strings(config).into_iter();
    if let Some((moved, _)) = strings.find(|(other, text)| text == after && setting(other).eq(setting(path))) {
        replace(config, &moved, &json!(after), Some(json!(before)));
    }
}

fn leftovers(config: &Value) -> Vec<Gap> {
    let allowed = Scope::all(config).into_iter().flat_map(|scope| search(&scope, &scope.path, &[ALLOW]));
    let named = mentions(config).into_iter().chain(allowed);
    named
        .filter(|mention| mention.model.as_ref().is_some_and(Model::is_wrapped))
        .map(|mention| {
            let problem = format!("This setting is your own, so it still names {}, which needs FogClaw.", mention.text);
            Gap::new(
                GapKind::Model,
                &mention.path,
                problem,
                "Change it, or run `openclaw fogclaw uninstall`, which does.",
            )
        })
        .collect()
}

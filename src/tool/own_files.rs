//! Whether a call would change the files that `FogClaw`'s protection rests on.

use std::path::{Path, PathBuf};

use super::{Action, Call, Effect};
use crate::{config::RiskLevel, fs::resolve};

pub fn are_touched(call: &Call, action: &Action) -> bool {
    let files = &call.tools.files;
    let state = call.state.as_deref().filter(|_| call.cwd.is_some()).map(|state| resolve("", state));
    let is_named = |text: &str| files.own_pattern.as_ref().is_some_and(|pattern| pattern.0.is_match(text));
    let is_own = |path: &Path| {
        let lies_in = |state: &PathBuf| {
            let path = resolve("", path);
            path == *state || files.own.iter().any(|name| path.starts_with(state.join(name)))
        };
        is_named(&path.to_string_lossy()) || state.as_ref().is_some_and(lies_in)
    };
    let takes_all = |effect: &Effect| matches!((effect, &state), (Effect::Deletes(folder), Some(state)) if state.starts_with(folder));
    // What a script will write cannot be told, so naming the files is enough.
    let command = call.text(&call.tools.keys.command).filter(|_| action.risk.level == RiskLevel::Destructive);
    action.effects.iter().filter_map(Effect::changed).chain(action.handed.iter().map(PathBuf::as_path)).any(is_own)
        || action.effects.iter().any(takes_all)
        || command.is_some_and(is_named)
}

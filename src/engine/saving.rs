//! Undo's part of a tool call: saving before it, and noting what it did.

use std::path::Path;

use super::{Call, Engine, SessionNames};
use crate::{
    Result,
    config::RiskLevel,
    fs::resolve,
    store::StepKind,
    tool::{Action, Effect, Risk},
    undo::{self, Lacking, Targets},
};

/// What undo can do about a call.
pub(super) enum Saved {
    /// It is off, or the call changes no file.
    Nothing,
    /// All that it may change. With that, this is its risk.
    All(Risk),
    /// Not all of it.
    Part,
}

/// A session keeps its key, and so its turns, through a reset.
fn key(names: &SessionNames) -> &str {
    names.key.as_deref().or(names.title()).unwrap_or_default()
}

impl Engine {
    fn undo_is_on(&self) -> bool {
        self.config().undo.enabled && self.host.profile().redacts
    }

    /// The copies hold secrets, and are what the owner falls back on.
    pub(super) fn reaches_the_copies(&self, action: &Action) -> bool {
        let mut paths = action.effects.iter().filter_map(|effect| match effect {
            Effect::Reads(path) => Some(&**path),
            other => other.changed(),
        });
        paths.any(|path| self.undo.holds(path))
    }

    /// A failure to save stops no call.
    pub(super) fn save_for_undo(&self, names: &SessionNames, id: &str, real: &Call, action: &Action) -> Result<Saved> {
        let is_wanted = self.undo_is_on() && action.risk.level > RiskLevel::Safe;
        let Some(cwd) = real.cwd.as_deref().filter(|_| is_wanted) else { return Ok(Saved::Nothing) };
        let targets = targets(real, action, &resolve("", cwd));
        if targets.paths.is_empty() && targets.workspace.is_none() {
            return Ok(Saved::Nothing);
        }
        let (history, task, owner) = self.store.transact(|store| {
            let Some(session) = store.open_session(names)? else { return Ok(Default::default()) };
            Ok((session.to_string(), store.task(session)?, store.key_of(session)?))
        })?;
        let call =
            undo::Call { session: owner.as_deref().unwrap_or(key(names)), task: &format!("{history}/{task}"), id };
        let lacking = self.undo.save(call, &targets).unwrap_or_else(|error| Some(Lacking(error.to_string())));
        if let Some(lacking) = lacking {
            return self.redactor.add_step(names, StepKind::Unsaved, &lacking.0).map(|()| Saved::Part);
        }
        let is_own = |path: &Path| self.undo.is_own(&history, path);
        Ok(Saved::All(if self.config().guardian.enabled {
            action.risk_with_undo(cwd, &is_own)
        } else {
            action.risk.clone()
        }))
    }

    /// The call has returned. If this fails, the next save notes what it did.
    pub(super) fn note_returned(&self, id: &str) {
        self.undo.finish(id).ok();
    }

    /// The call will not run.
    pub(super) fn note_stopped(&self, id: &str) {
        self.undo.cancel(id).ok();
    }

    /// The key under which a session's turns are kept. A subagent's are its parent's.
    pub(super) fn undo_key(&self, names: &SessionNames) -> Result<Option<String>> {
        let stored = self.store.transact(|store| store.find_session(names)?.map(|id| store.key_of(id)).transpose())?;
        Ok(stored.flatten().or_else(|| names.title().map(|_| key(names).into())))
    }
}

fn targets(real: &Call, action: &Action, workspace: &Path) -> Targets {
    let is_script = action.changes_workspace || (real.command().is_some() && action.effects.contains(&Effect::Unknown));
    let is_no_file = |path: &Path| ["/dev", "/proc", "/sys"].iter().any(|root| path.starts_with(root));
    let named = action.effects.iter().filter_map(Effect::changed);
    // As a workspace, it is saved without the repository and what a tool can rebuild.
    let paths = named.filter(|path| !(is_no_file(path) || (action.changes_workspace && *path == workspace)));
    Targets { paths: paths.map(Into::into).collect(), workspace: is_script.then(|| workspace.into()) }
}

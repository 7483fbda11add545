//! What a session's level means for a tool call.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::json;
use wildmatch::WildMatch;

use super::{
    Router,
    withhold::{WITHHELD, line_hash},
};
use crate::{
    Result,
    config::{RiskLevel, Sensitivity},
    fs::resolve,
    store::{Mark, SessionNames},
    tool::{Action, Call, Destination, Effect, Role},
};

/// What a session's level means for one call.
#[derive(Debug, Default, PartialEq, Eq)]
pub enum Confinement {
    /// It may run. A command does so in the level's sandbox, if that has one.
    #[default]
    Run,
    /// It must not run, for this reason.
    Refuse(&'static str),
    /// It may run only if the owner agrees. The text ends a sentence that begins with the session's level.
    Ask(String),
}

impl Router {
    /// Raises the session to the level of the paths that a call reaches, and says what that level means for the call.
    ///
    /// `written` is the call as the model wrote it, `real` is what will run, and `action` is what that does.
    pub fn confine(
        &self,
        names: &SessionNames,
        written: &Call,
        real: &Call,
        action: &Action,
    ) -> Result<(Sensitivity, Confinement)> {
        let cwd = real.cwd.as_deref().unwrap_or(Path::new("."));
        let level = self.raise(names, self.marked(&action.named, &action.effects, cwd)?)?.sensitivity;
        if level == Sensitivity::Public {
            return Ok((level, self.refusal_in_public(real)?.map_or(Confinement::Run, Confinement::Refuse)));
        }
        self.mark_writes(real, action, level)?;
        let is_confined = real.command().is_none() && level >= Sensitivity::Sensitive;
        Ok((level, if is_confined { self.confine_tool(written, action, cwd, level) } else { Confinement::Run }))
    }

    fn refusal_in_public(&self, call: &Call) -> Result<Option<&'static str>> {
        if call.changes_files() && call.params.to_string().contains(WITHHELD) {
            return Ok(Some("it would write over notes that were kept from you. Add to the file with an edit"));
        }
        let targets: Vec<_> = call.texts(&call.tools.keys.session).filter(|_| call.is(Role::Sessions)).collect();
        let private = !targets.is_empty()
            && self.store.transact(|store| store.private_names())?.iter().any(|(name, _)| targets.contains(&&**name));
        Ok(private.then_some("that session is private and stays on the local model"))
    }

    fn confine_tool(&self, call: &Call, action: &Action, cwd: &Path, level: Sensitivity) -> Confinement {
        if call.changes_files() {
            let workspace = resolve("", cwd);
            let outside = action.effects.iter().filter_map(Effect::changed).any(|path| !path.starts_with(&workspace));
            return match level {
                Sensitivity::Critical => Confinement::Refuse("the workspace is read-only in a critical session"),
                _ if outside => {
                    let what = call.file().map_or_else(|| call.params.clone(), |file| json!(file));
                    Confinement::Ask(format!("the agent wants to write outside the workspace: {what}"))
                }
                _ => Confinement::Run,
            };
        }
        let tool = call.tool.as_str();
        let stays = action.destination == Destination::Reply
            || (call.is(Role::Inward) && !call.tools.signs.outward.is_in(&call.params))
            || (action.risk.level == RiskLevel::Safe && !action.sends());
        if stays
            || self.settings.trusted_tools.iter().any(|trusted| WildMatch::new_case_insensitive(trusted).matches(tool))
        {
            return Confinement::Run;
        }
        Confinement::Ask(format!("`{tool}` can send what it knows off this machine. Allow it with {}?", call.params))
    }

    /// What a private session writes is private too. A memory file is shared with other sessions, so there it is
    /// only the new lines.
    fn mark_writes(&self, call: &Call, action: &Action, level: Sensitivity) -> Result<()> {
        let is_memory = |file: &PathBuf| self.tools.files.is_memory(file);
        // What has unknown effects only may write what it is handed, so of that it is the files that it may be creating.
        let handed = action.handed.iter().filter(|_| action.effects.contains(&Effect::Unknown));
        let likely = (handed.map(|path| resolve("", path)))
            .filter(|file| is_memory(file) || (!file.exists() && file.extension().is_some()));
        let files = (action.effects.iter().filter_map(Effect::written).map(PathBuf::from).chain(likely))
            .filter(|file| !file.is_dir() && !file.starts_with("/dev"));
        let (memory, others): (Vec<_>, Vec<_>) = files.partition(is_memory);
        if memory.is_empty() && others.is_empty() {
            return Ok(());
        }
        let before: String =
            memory.iter().filter(|file| file.is_file()).filter_map(|file| fs::read_to_string(file).ok()).collect();
        let lines = call
            .new_texts()
            .flat_map(|text| text.lines().chain(text.split(['"', '\n'])).chain(text.split(['\'', '\n'])));
        self.store.transact(|store| {
            let key = store.key()?;
            let new = lines.filter(|line| !memory.is_empty() && !before.contains(line.trim()));
            new.filter_map(|line| line_hash(&key, line))
                .try_for_each(|hash| store.add_mark(Mark::Line, &hash, level))?;
            others.iter().try_for_each(|file| store.add_mark(Mark::File, &file.to_string_lossy(), level))
        })
    }
}

//! What a session's level means for a tool call.

use std::{fs, path::Path};

use serde_json::Value;
use wildmatch::WildMatch;

use super::{
    Router, paths,
    withhold::{WITHHELD, is_session_tool, line_hash},
};
use crate::{
    Result,
    config::{RiskLevel, Sensitivity},
    fs::resolve,
    store::{Mark, SessionNames},
    tool::{Call, Rating},
};

const WRITING_TOOLS: [&str; 6] = ["write", "edit", "apply_patch", "fs_write", "fs_delete", "fs_move"];
/// These are not safe, and yet hand nothing to anyone but the session, its subagents or its owner.
const INWARD_TOOLS: [&str; 9] = [
    "sessions_spawn",
    "sessions_send",
    "subagents",
    "create_goal",
    "update_goal",
    "fogclaw_resolve",
    "show_widget",
    "suggest_task",
    "dismiss_task",
];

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
    /// Raises the session to the level of the paths that the call names, and returns that level with what it means
    /// for the call. `call` is as the model wrote it, `params` are those that will really run, and `rating` is theirs.
    pub fn confine(
        &self,
        names: &SessionNames,
        call: &Call,
        params: &Value,
        rating: &Rating,
    ) -> Result<(Sensitivity, Confinement)> {
        let cwd = call.cwd.as_deref().unwrap_or(Path::new("."));
        let command = call.command().and(params["command"].as_str());
        let mut named: Vec<_> =
            paths::in_params(params).chain(command.into_iter().flat_map(paths::words)).map(String::from).collect();
        named.extend(rating.reads.iter().chain(&rating.writes).cloned());
        let level = self.raise(names, self.marked(&named, cwd)?)?.sensitivity;

        if level == Sensitivity::Public {
            if let Some(refusal) = self.refusal_in_public(call, params)? {
                return Ok((level, Confinement::Refuse(refusal)));
            }
        } else {
            self.mark_writes(params, rating, cwd, level)?;
        }
        let is_confined = command.is_none() && level >= Sensitivity::Sensitive;
        Ok((level, if is_confined { self.confine_tool(call, params, rating, cwd, level) } else { Confinement::Run }))
    }

    fn refusal_in_public(&self, call: &Call, params: &Value) -> Result<Option<&'static str>> {
        if WRITING_TOOLS.contains(&call.tool.as_str()) && params.to_string().contains(WITHHELD) {
            return Ok(Some("it would write over notes that were kept from you. Add to the file with `edit`"));
        }
        let target =
            ["sessionKey", "sessionId"].map(|key| params[key].as_str().filter(|_| is_session_tool(&call.tool)));
        let private = target.iter().any(Option::is_some)
            && self.store.transact(|store| store.private_names())?.iter().any(|(name, _)| target.contains(&Some(name)));
        Ok(private.then_some("that session is private and stays on the local model"))
    }

    fn confine_tool(
        &self,
        call: &Call,
        params: &Value,
        rating: &Rating,
        cwd: &Path,
        level: Sensitivity,
    ) -> Confinement {
        let tool = call.tool.as_str();
        if WRITING_TOOLS.contains(&tool) {
            let outside = rating.writes.iter().any(|path| !resolve(path, cwd).starts_with(resolve("", cwd)));
            return match level {
                Sensitivity::Critical => Confinement::Refuse("the workspace is read-only in a critical session"),
                _ if outside => {
                    Confinement::Ask(format!("the agent wants to write outside the workspace: {}", call.params["path"]))
                }
                _ => Confinement::Run,
            };
        }
        let fetches = paths::in_params(params).any(|path| path.starts_with("http:") || path.starts_with("https:"));
        let inward = INWARD_TOOLS.contains(&tool) && params["runtime"] != "acp" && params.get("placement").is_none();
        let stays = call.is_reply() || inward || (rating.level == RiskLevel::Safe && !rating.off_machine && !fetches);
        if stays
            || self.settings.trusted_tools.iter().any(|trusted| WildMatch::new_case_insensitive(trusted).matches(tool))
        {
            return Confinement::Run;
        }
        Confinement::Ask(format!("`{tool}` can send what it knows off this machine. Allow it with {}?", call.params))
    }

    /// What a private session writes is private too. A memory file is shared with other sessions, so there it is
    /// only the new lines.
    fn mark_writes(&self, params: &Value, rating: &Rating, cwd: &Path, level: Sensitivity) -> Result<()> {
        let files = rating
            .writes
            .iter()
            .map(|path| resolve(path, cwd))
            .filter(|file| !file.is_dir() && !file.starts_with("/dev"));
        let (memory, others): (Vec<_>, Vec<_>) = files.partition(|file| paths::is_memory_file(&file.to_string_lossy()));
        if memory.is_empty() && others.is_empty() {
            return Ok(());
        }
        let before: String =
            memory.iter().filter(|file| file.is_file()).filter_map(|file| fs::read_to_string(file).ok()).collect();
        let edits = params["edits"].as_array().into_iter().flatten().map(|edit| &edit["newText"]);
        let texts = ["content", "newText", "input", "command"]
            .map(|key| &params[key])
            .into_iter()
            .chain(edits)
            .filter_map(Value::as_str);
        let lines = texts.flat_map(|text| text.lines().chain(text.split(['"', '\n'])).chain(text.split(['\'', '\n'])));
        self.store.transact(|store| {
            let key = store.key()?;
            let new = lines.filter(|line| !memory.is_empty() && !before.contains(line.trim()));
            new.filter_map(|line| line_hash(&key, line))
                .try_for_each(|hash| store.add_mark(Mark::Line, &hash, level))?;
            // A command's operands are only maybe written, so of those it is the files that it may be creating.
            let written = others
                .iter()
                .filter(|file| params.get("command").is_none() || (!file.exists() && file.extension().is_some()));
            written.into_iter().try_for_each(|file| store.add_mark(Mark::File, &file.to_string_lossy(), level))
        })
    }
}

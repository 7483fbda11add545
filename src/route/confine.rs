//! What a session's level means for a tool call.

use std::{fs, path::Path};

use serde::Serialize;
use serde_json::{Map, Value};
use wildmatch::WildMatch;

use super::{
    Router, paths,
    withhold::{WITHHELD, is_session_tool, line_hash},
};
use crate::{
    Result,
    config::Sensitivity,
    guard::{Rating, RiskLevel, resolve},
    hosts::openclaw::jobs,
    redact::ToolCall,
    store::Mark,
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

#[derive(Debug, Default, Serialize)]
pub struct Confinement {
    /// Why the call must not run.
    pub refusal: Option<String>,
    /// The call may run only if the owner agrees to this.
    pub question: Option<String>,
    /// The parameters to run the call with, in place of its own.
    pub overrides: Map<String, Value>,
}

impl Confinement {
    fn refuse(why: &str) -> Self {
        Self { refusal: Some(format!("FogClaw blocked this call: {why}. Do not try another way.")), ..Self::default() }
    }

    fn ask(level: Sensitivity, why: &str) -> Self {
        Self { question: Some(format!("This session is {}, and {why}", level.as_str())), ..Self::default() }
    }
}

impl Router {
    /// `params` are those that will really run, and `rating` is theirs.
    pub fn confine(&self, call: &ToolCall, params: &Value, rating: &Rating) -> Result<Confinement> {
        if !self.settings().enabled || call.tool == "tool_call" {
            return Ok(Confinement::default());
        }
        let cwd = call.cwd.as_deref().unwrap_or(Path::new("."));
        let command = call.command().and(params["command"].as_str());
        let mut named: Vec<_> =
            paths::in_params(params).chain(command.into_iter().flat_map(paths::words)).map(String::from).collect();
        named.extend(rating.reads.iter().chain(&rating.writes).cloned());
        let level = self.raise(&call.run.session, self.marked(&named, cwd)?)?.sensitivity;

        if level == Sensitivity::Public {
            if let Some(refusal) = self.refusal_in_public(call, params)? {
                return Ok(Confinement::refuse(refusal));
            }
        } else {
            self.mark_writes(params, rating, cwd, level)?;
        }
        let mut confinement = match command {
            Some(command) => self.confine_command(call, command, cwd, level),
            None if level >= Sensitivity::Sensitive => self.confine_tool(call, params, rating, cwd, level),
            None => Confinement::default(),
        };
        confinement.overrides.extend(jobs::overrides(&call.tool, params, level));
        Ok(confinement)
    }

    fn refusal_in_public(&self, call: &ToolCall, params: &Value) -> Result<Option<&'static str>> {
        if WRITING_TOOLS.contains(&call.tool.as_str()) && params.to_string().contains(WITHHELD) {
            return Ok(Some("it would write over notes that were kept from you. Add to the file with `edit`"));
        }
        let target =
            ["sessionKey", "sessionId"].map(|key| params[key].as_str().filter(|_| is_session_tool(&call.tool)));
        let private = target.iter().any(Option::is_some)
            && self
                .redactor
                .store
                .transact(|store| store.private_names())?
                .iter()
                .any(|(name, _)| target.contains(&Some(name)));
        Ok(private.then_some("that session is private and stays on the local model"))
    }

    fn confine_command(&self, call: &ToolCall, command: &str, cwd: &Path, level: Sensitivity) -> Confinement {
        if !self.sandbox.is_on(level) {
            return Confinement::default();
        }
        let leaves =
            call.params["elevated"] == true || call.params["host"] == "node" || call.params["node"].is_string();
        let wrapped = match (leaves, call.host_sandbox) {
            (true, _) => Err("it would run on another machine or with raised rights".into()),
            (false, true) if call.params["host"] != "gateway" => return Confinement::default(),
            (false, _) => self.sandbox.wrap(command, cwd, level),
        };
        wrapped.map_or_else(
            |why| {
                Confinement::ask(
                    level,
                    &format!(
                        "this command cannot be sandboxed: {why}. Run it anyway? {}",
                        call.command().unwrap_or_default()
                    ),
                )
            },
            |command| Confinement {
                overrides: Map::from_iter([("command".into(), command.into())]),
                ..Confinement::default()
            },
        )
    }

    fn confine_tool(
        &self,
        call: &ToolCall,
        params: &Value,
        rating: &Rating,
        cwd: &Path,
        level: Sensitivity,
    ) -> Confinement {
        let tool = call.tool.as_str();
        if WRITING_TOOLS.contains(&tool) {
            let outside = rating.writes.iter().any(|path| !resolve(path, cwd).starts_with(resolve("", cwd)));
            return match level {
                Sensitivity::Critical => Confinement::refuse("the workspace is read-only in a critical session"),
                _ if outside => Confinement::ask(
                    level,
                    &format!("the agent wants to write outside the workspace: {}", call.params["path"]),
                ),
                _ => Confinement::default(),
            };
        }
        let fetches = paths::in_params(params).any(|path| path.starts_with("http:") || path.starts_with("https:"));
        let inward = INWARD_TOOLS.contains(&tool) && params["runtime"] != "acp" && params.get("placement").is_none();
        let stays = call.is_reply() || inward || (rating.level == RiskLevel::Safe && !rating.off_machine && !fetches);
        if stays
            || self
                .settings()
                .trusted_tools
                .iter()
                .any(|trusted| WildMatch::new_case_insensitive(trusted).matches(tool))
        {
            return Confinement::default();
        }
        Confinement::ask(
            level,
            &format!("`{tool}` can send what it knows off this machine. Allow it with {}?", call.params),
        )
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
        self.redactor.store.transact(|store| {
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

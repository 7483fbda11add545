//! `openclaw fogclaw uninstall`: leaves an agent that works without the plugin.
//!
//! The host lists what it has in an [`Installation`]. [`plan()`] turns that into a [`Removal`]: a summary for the user,
//! and each [`Step`] for the host to take, in order. [`finish`] then deals with the store.

mod jobs;
mod notes;
mod sessions;
#[cfg(test)]
mod tests;

use std::path::Path;

use napi_derive::napi;
use serde_json::json;

use super::setup;
use crate::{Result, engine::removal, text::Json};
pub use sessions::HostSession;

const AFTERWARDS: &str = "Afterwards nothing is hidden, guarded or kept local. That goes for memory files too, and for \
                          old transcripts if the agent searches them.";

/// What the host has.
#[napi(object)]
pub struct Installation {
    /// The host's configuration, with the files that it includes.
    pub config: Json,
    pub state: String,
    /// Of every agent, archived ones too.
    pub sessions: Vec<HostSession>,
    /// The scheduled jobs, as the host stores them.
    pub jobs: Vec<Json>,
    /// Of every agent.
    pub workspaces: Vec<String>,
}

/// What uninstall would do.
#[napi(object)]
pub struct Removal {
    pub summary: String,
    /// Each needs those before it to have worked. Until the settings change, the command can be run again.
    pub steps: Vec<Step>,
    /// `None` if there is no store.
    pub store_question: Option<String>,
}

/// One change for the host to make.
#[napi(discriminant = "kind", discriminant_case = "camelCase")]
pub enum Step {
    /// The members of the patch's `payload` join those of the job's.
    UpdateJob {
        id: String,
        patch: Json,
    },
    /// A `null` in the patch removes that member of the session's entry.
    UpdateSession {
        agent: String,
        key: String,
        patch: Json,
        new_transcript: bool,
    },
    WriteSettings {
        config: Json,
        journal: Json,
    },
    /// Runs the host's own command.
    RunHost {
        words: Vec<String>,
        if_it_fails: String,
    },
}

/// Some steps, and the lines that tell the user of them.
#[derive(Default)]
struct Part {
    steps: Vec<Step>,
    lines: Vec<String>,
}

/// Works out the steps, and changes nothing.
pub fn plan(installation: &Installation) -> Result<Removal> {
    let state = Path::new(&installation.state);
    let parts = [
        jobs::plan(&installation.jobs),
        sessions::plan(&installation.sessions, state),
        settings(&installation.config, state)?,
        plugin(),
    ];
    let mut paragraphs: Vec<_> = parts.iter().map(|part| part.lines.join("\n")).collect();
    paragraphs.extend([notes::with_placeholders(&installation.workspaces).join("\n"), AFTERWARDS.into()]);
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    let question = "Delete the store too? It holds the real values that were hidden, unencrypted.";
    Ok(Removal {
        summary: paragraphs.join("\n\n"),
        steps: parts.into_iter().flat_map(|part| part.steps).collect(),
        store_question: removal::has_store(state).then(|| question.into()),
    })
}

fn settings(config: &Json, state: &Path) -> Result<Part> {
    let undone = setup::undo(&config.0, &setup::read_journal(state)?);
    let mut left = setup::strip_prefixes(&undone.config);
    // The host loads a plugin that it finds unless it is told not to, and it does not remove one that was copied in.
    left["plugins"]["entries"]["fogclaw"] = json!({ "enabled": false });
    let changes = setup::changes(&config.0, &left).into_iter().map(|change| format!("  {change}"));
    Ok(Part {
        lines: ["Changes to openclaw.json:".into()].into_iter().chain(changes).collect(),
        steps: vec![Step::WriteSettings { config: Json(left), journal: Json(json!(undone.journal)) }],
    })
}

fn plugin() -> Part {
    let words = ["plugins", "uninstall", "fogclaw", "--force"].map(String::from).into();
    let if_it_fails = "FogClaw is switched off and the agent works without it, but OpenClaw did not remove its files. \
                       Run `openclaw plugins uninstall fogclaw` again, or if you copied its folder in, delete that.";
    Part {
        steps: vec![Step::RunHost { words, if_it_fails: if_it_fails.into() }],
        lines: vec!["The plugin is removed.".into()],
    }
}

/// Deletes the store if the user wants that, and returns the last words for them.
pub fn finish(state: &Path, delete_store: bool) -> Result<String> {
    let folder = state.join("fogclaw");
    let mut lines = Vec::new();
    if delete_store && removal::delete_store(state)? {
        lines.push("The store is deleted.".into());
    } else if removal::has_store(state) {
        lines.push(format!("The store is kept, with the real values in it: {}", folder.join("store.sqlite").display()));
    }
    let trails = [folder, state.join("guardian")].into_iter().filter(|folder| folder.join("audit.jsonl").exists());
    lines.extend(trails.map(|folder| format!("The audit trail is kept in {}", folder.display())));
    Ok(lines.join("\n"))
}

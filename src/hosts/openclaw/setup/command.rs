//! `openclaw fogclaw setup`: the files that it reads and keeps, and what it tells the user.

use std::{
    fs,
    path::{Path, PathBuf},
};

use napi_derive::napi;
use serde_json::Value;

use super::{Journal, Options, Plan, plan, undo};
use crate::{
    Error, Result,
    config::{self, Config},
    fs::private_file,
    text::Json,
};

/// What the user asked of setup.
#[napi(object)]
pub struct SetupRequest {
    /// The host's configuration, with the files that it includes.
    pub config: Json,
    pub state: String,
    /// Where a `fogclaw.config.json` may be, the likeliest first.
    pub folders: Vec<String>,
    pub undo: bool,
    /// Turns the guardian on, with this model.
    pub reviewer: Option<String>,
    /// Turns the router on, with this model.
    pub local: Option<String>,
}

/// What setup would do.
#[napi(object)]
pub struct Proposal {
    /// What will change and what cannot be protected, for the user.
    pub summary: String,
    /// `None` if nothing changes.
    pub config: Option<Json>,
    /// To keep once the change is made.
    pub journal: Json,
}

pub fn propose(request: &SetupRequest) -> Result<Proposal> {
    let path = journal_path(Path::new(&request.state));
    let journal = if path.exists() { config::parse(&config::read_json(&path)?)? } else { Journal::default() };
    let mut lines = Vec::new();
    let planned = if request.undo {
        undo(&request.config.0, &journal)
    } else {
        let file =
            request.folders.iter().map(|folder| Path::new(folder).join(config::FILE_NAME)).find(|file| file.exists());
        lines.extend(file.iter().map(|file| format!("Taking settings from {}\n", file.display())));
        let imported = file.as_deref().map(config::read_json).transpose()?;
        imported.as_ref().map(Config::load).transpose()?;
        let options = Options { imported, settings: settings(request) };
        let planned = plan(&request.config.0, &options, &journal);
        Config::load(&planned.config["plugins"]["entries"]["fogclaw"]["config"])?;
        planned
    };
    lines.extend(describe(&planned, request.undo));
    let config = (!planned.changes.is_empty()).then_some(Json(planned.config));
    Ok(Proposal { summary: lines.join("\n"), config, journal: Json(serde_json::json!(planned.journal)) })
}

fn settings(request: &SetupRequest) -> Vec<(Vec<String>, Value)> {
    let switched_on = |section: &str, key: &str, model: &Option<String>| {
        let at = |key: &str| vec![section.to_string(), key.into()];
        model.as_deref().map(|model| [(at("enabled"), true.into()), (at(key), config::real_model(model).into())])
    };
    [switched_on("guardian", "model", &request.reviewer), switched_on("router", "local", &request.local)]
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}

/// Keeps what `--undo` needs.
pub fn keep_journal(state: &Path, journal: &Json) -> Result<()> {
    let path = journal_path(state);
    if !config::parse::<Journal>(&journal.0)?.is_empty() {
        private_file::replace(&path, journal.0.to_string().as_bytes())
    } else if path.exists() {
        fs::remove_file(&path).map_err(Error::file(&path))
    } else {
        Ok(())
    }
}

fn journal_path(state: &Path) -> PathBuf {
    state.join("fogclaw/setup.json")
}

fn describe(planned: &Plan, undoing: bool) -> Vec<String> {
    let mut lines =
        vec![if planned.changes.is_empty() { "Nothing to change." } else { "Changes to openclaw.json:" }.into()];
    lines.extend(planned.changes.iter().map(|change| format!("  {change}")));
    if !planned.gaps.is_empty() {
        lines.push(if undoing { "\nLeft as you set it:" } else { "\nNot protected:" }.into());
    }
    lines.extend(planned.gaps.iter().map(|gap| format!("  ! {}: {}\n    Fix: {}", gap.path, gap.problem, gap.fix)));
    lines
}

//! `openclaw fogclaw setup`: the files that it reads and keeps, and what it tells the user.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Journal, Options, Plan, plan, undo};
use crate::{
    Error, Result,
    config::{self, Config},
    private_file,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// The host's configuration, with the files that it includes.
    pub config: Value,
    pub state: PathBuf,
    /// Where a `fogclaw.config.json` may be, the likeliest first.
    pub folders: Vec<PathBuf>,
    pub undo: bool,
    /// Turns the guardian on, with this model.
    pub reviewer: Option<String>,
    /// Turns the router on, with this model.
    pub local: Option<String>,
}

#[derive(Serialize)]
pub struct Proposal {
    /// What will change and what cannot be protected, for the user.
    pub summary: String,
    /// `None` if nothing changes.
    pub config: Option<Value>,
    pub journal: Journal,
}

pub fn propose(request: &Request) -> Result<Proposal> {
    let path = journal_path(&request.state);
    let journal = if path.exists() { config::parse(&config::read_json(&path)?)? } else { Journal::default() };
    let mut lines = Vec::new();
    let planned = if request.undo {
        undo(&request.config, &journal)
    } else {
        let file = request.folders.iter().map(|folder| folder.join(config::FILE_NAME)).find(|file| file.exists());
        lines.extend(file.iter().map(|file| format!("Taking settings from {}\n", file.display())));
        let imported = file.as_deref().map(config::read_json).transpose()?;
        imported.as_ref().map(Config::load).transpose()?;
        let options = Options { imported, settings: settings(request) };
        let planned = plan(&request.config, &options, &journal);
        Config::load(&planned.config["plugins"]["entries"]["fogclaw"]["config"])?;
        planned
    };
    lines.extend(describe(&planned, request.undo));
    let config = (!planned.changes.is_empty()).then_some(planned.config);
    Ok(Proposal { summary: lines.join("\n"), config, journal: planned.journal })
}

fn settings(request: &Request) -> Vec<(Vec<String>, Value)> {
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
pub fn keep_journal(state: &Path, journal: &Journal) -> Result<()> {
    let path = journal_path(state);
    if !journal.is_empty() {
        private_file::replace(&path, serde_json::json!(journal).to_string().as_bytes())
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

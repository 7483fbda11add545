//! `openclaw fogclaw setup`: the files that it reads and keeps, and what it tells the user.

use std::{
    fs,
    path::{Path, PathBuf},
};

use napi_derive::napi;
use serde_json::Value;

use super::{Gap, GapKind, Journal, Options, Plan, covered_embedders, covered_runtimes, owner, plan, undo_in_place};
use crate::{
    Error, Result,
    config::{self, Config},
    fs::private_file,
    text::Json,
};

const OFFER: &str = "The guardian checks each destructive tool call against what you asked for. Your agent's own model \
                     does that, on redacted text, in one short request for each.\nTurn the guardian on?";
const GUARDIAN_IS_OFF: &str = "\nThe guardian is off. To have your agent's own model review destructive calls: \
                               openclaw fogclaw setup --reviewer session";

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
    /// Makes each an owner: `<channel>:<user id>`.
    pub owners: Option<Vec<String>>,
}

/// What setup would do.
#[napi(object)]
pub struct Proposal {
    /// What will change and what cannot be protected, for the user.
    pub summary: String,
    /// A question for a user who has not decided on the guardian. A yes is `--reviewer session`.
    pub offer: Option<String>,
    /// `None` if nothing changes.
    pub config: Option<Json>,
    /// To keep once the change is made.
    pub journal: Json,
    /// Ours as they will be, whose models are to be fetched. `None` for an undo.
    pub settings: Option<Json>,
}

pub fn propose(request: &SetupRequest) -> Result<Proposal> {
    let journal = read_journal(Path::new(&request.state))?;
    let mut lines = Vec::new();
    let planned = if request.undo {
        undo_in_place(&request.config.0, &journal)
    } else {
        let file =
            request.folders.iter().map(|folder| Path::new(folder).join(config::FILE_NAME)).find(|file| file.exists());
        lines.extend(file.iter().map(|file| format!("Taking settings from {}\n", file.display())));
        let imported = file.as_deref().map(config::read_json).transpose()?;
        imported.as_ref().map(Config::load).transpose()?;
        let owners = request.owners.iter().flatten().map(|given| owner::entry(&request.config.0, given));
        let options = Options { imported, settings: settings(request), owners: owners.collect::<Result<_>>()? };
        let planned = plan(&request.config.0, &options, &journal);
        Config::load(&planned.config["plugins"]["entries"]["fogclaw"]["config"])?;
        planned
    };
    lines.extend(describe(&planned, request.undo));
    let settings = (!request.undo).then(|| Json(planned.config["plugins"]["entries"]["fogclaw"]["config"].clone()));
    let guardian = settings.as_ref().map(|settings| &settings.0["guardian"]);
    lines.extend(guardian.filter(|guardian| guardian["enabled"] != true).map(|_| GUARDIAN_IS_OFF.into()));
    let offer =
        guardian.filter(|guardian| guardian["enabled"].is_null() && guardian["model"].is_null()).map(|_| OFFER.into());
    let config = (!planned.changes.is_empty()).then_some(Json(planned.config));
    Ok(Proposal {
        summary: lines.join("\n"),
        offer,
        config,
        settings,
        journal: Json(serde_json::json!(planned.journal)),
    })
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

/// What setup has changed so far.
pub fn read_journal(state: &Path) -> Result<Journal> {
    let path = journal_path(state);
    if path.exists() { config::parse(&config::read_json(&path)?) } else { Ok(Journal::default()) }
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
    if undoing && !planned.journal.is_empty() {
        let why = "\nFogClaw is switched off, since it would refuse your agent's runtime. Nothing is protected until you run \
                   `openclaw fogclaw setup` again.";
        lines.push(why.into());
    }
    for (heading, covered) in [
        ("Behind the proxy", covered_runtimes(&planned.config)),
        ("Embeddings, with values hidden", covered_embedders(&planned.config)),
    ] {
        lines.extend(
            (!covered.is_empty() && !undoing).then(|| format!("\n{heading}: {}", Vec::from_iter(covered).join(", "))),
        );
    }
    let heading_of = |gap: &Gap| match gap.kind {
        _ if undoing => "Left as you set it",
        GapKind::Runtime | GapKind::Embedder => "Refused",
        GapKind::Owner => "Still to do",
        _ => "Not protected",
    };
    let describe_gap = |gap: &Gap| format!("  ! {}: {}\n    Fix: {}", gap.path, gap.problem, gap.fix);
    for heading in ["Left as you set it", "Refused", "Not protected", "Still to do"] {
        let gaps: Vec<_> = planned.gaps.iter().filter(|gap| heading_of(gap) == heading).collect();
        lines.extend((!gaps.is_empty()).then(|| format!("\n{heading}:")));
        lines.extend(gaps.into_iter().map(describe_gap));
    }
    lines
}

//! What the library and the command do, with no host and no session.

use std::path::{Path, PathBuf};

use napi_derive::napi;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Profile;
use crate::{
    Result,
    config::{Config, RiskLevel, Sensitivity},
    guard::{Holds, hold, reviewer},
    redact::Tally,
    route::{Match, Policies, topics::Reading},
    tool::{self, Action, Role},
};
pub use crate::{
    detect::{
        Entity, Recognizer, Search, Source, Unread, last_header, merge, placeholder::find as find_placeholders,
        prose::Writer, scan,
    },
    document::{Content, Kind, MOST_BYTES, Ocr, TELLING_BYTES, Unreadable, encoding_of, read as read_document},
    guard::{Decision, Endpoint, Ground, Review},
    redact::{
        Chunked, Policy, Repeats, StandIns, find_stand_ins, hide_all, scan_with_repeats, stand_ins, with_repeats,
    },
    route::Topics,
    tool::Risk,
};

/// A tool call, with what the owner has said before it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    /// The name of its tool.
    pub tool_name: String,
    /// Its parameters.
    #[serde(default)]
    pub params: Value,
    /// The owner's messages, oldest first.
    #[serde(default)]
    pub user_messages: Vec<String>,
    /// The agent's workspace. With it, what is on disk counts.
    pub cwd: Option<PathBuf>,
}

/// What else counts in rating a call.
#[derive(Debug, Deserialize)]
pub struct ClassifyOptions {
    /// The agent's workspace. With it, what is on disk counts.
    pub cwd: Option<PathBuf>,
    /// What the tool's plugin says of it.
    pub declared: Option<RiskLevel>,
    /// Undo saves what the call may change. It counts only with `cwd`.
    pub undo: Option<bool>,
}

/// The risk of a call to one of a host's tools.
pub fn classify(profile: &Profile, tool: &str, params: Value, options: &ClassifyOptions) -> Risk {
    let cwd = options.cwd.as_deref();
    let call = tool::Call { declared: options.declared, ..tool::Call::new((profile.tools)(), tool, params, cwd) };
    let action = Action::of(&call);
    match cwd.filter(|_| options.undo == Some(true)) {
        Some(cwd) => action.risk_with_undo(cwd, &|_| false),
        None => action.risk,
    }
}

/// The risk of a shell command in a host, with the user's own levels.
pub fn explain(profile: &Profile, command: &str, cwd: Option<&Path>, config: &Config) -> Risk {
    let tools = (profile.tools)();
    let call = tool::Call::new(tools, tools.first(Role::Shell), json!({ &tools.keys.command: command }), cwd);
    let mut action = Action::of(&call);
    action.override_risk(&call, &config.guardian.risk_levels);
    action.risk
}

/// Decides on a call as the guardian would. Without an endpoint, a destructive one escalates.
pub async fn review(profile: &Profile, given: &Call, endpoint: Option<&Endpoint>) -> Result<Review> {
    let call = tool::Call::new((profile.tools)(), &given.tool_name, given.params.clone(), given.cwd.as_deref());
    // With no chat, no message is known to be a reply.
    let mut action = Action::of(&call);
    action.destination = tool::Destination::Elsewhere(tool::Place::default());
    let holds = Holds::after(given.user_messages.iter().map(|message| hold::read(message)));
    let endpoint = match (Review::by_rules(&call, &action, &holds), endpoint) {
        (Some(review), _) => return Ok(review),
        (None, None) => return Ok(Review::without_reviewer(&action)),
        (None, Some(endpoint)) => endpoint,
    };
    // An address does not show that a model is local, so the case is always redacted.
    let case = hide_all(&reviewer::case(&given.user_messages, &call, &action))?;
    Ok(Review::by_reviewer(endpoint.ask(&reviewer::abridged(&case, &call.tools.keys.command).to_string()).await))
}

/// Where one text would go.
#[napi(object, use_nullable = true)]
#[derive(Debug, Serialize)]
pub struct Route {
    /// `local` or `cloud`.
    #[napi(ts_type = "'local' | 'cloud'")]
    pub route: String,
    pub model: Option<String>,
    pub sensitivity: Sensitivity,
    pub rule: Option<String>,
    /// The labels that are hidden before a cloud model sees the text.
    pub masked: Vec<String>,
}

/// Routes a message by the rules, and by the topic model if there are `topics`.
pub fn route_text(text: &[u16], policy: &Policy, topics: Option<&Topics>) -> Result<(Route, Option<Unread>)> {
    let Reading { meaning, unread } =
        topics.map(|topics| topics.read(text, &[], None)).transpose()?.unwrap_or_default();
    let found = Policies::new(&policy.config.router).message(text, &policy.scan(text)?, meaning.as_ref());
    Ok((route_by(found, text, policy)?, unread))
}

/// Where a message goes that has this match.
pub(super) fn route_by(found: Option<Match>, text: &[u16], policy: &Policy) -> Result<Route> {
    let (settings, entities) = (&policy.config.router, policy.scan(text)?);
    let (rule, sensitivity) = found.map(|found| (found.rule, found.sensitivity)).unzip();
    let sensitivity = sensitivity.unwrap_or_default();
    let model =
        settings.model_for(sensitivity).map(String::from).or_else(|| settings.cloud.clone().filter(|_| rule.is_none()));
    let hidden: Tally = entities
        .iter()
        .filter(|entity| rule.is_none() && policy.action(entity).hides())
        .map(|entity| &entity.label)
        .collect();
    let masked = hidden.labels().into_iter().map(String::from).collect();
    Ok(Route { route: if rule.is_some() { "local" } else { "cloud" }.into(), model, sensitivity, rule, masked })
}

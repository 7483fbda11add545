//! What the library and the command do, with no host and no session.

use std::path::{Path, PathBuf};

use napi_derive::napi;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Error, Result,
    config::Sensitivity,
    guard::{hold, reviewer, ruling},
    models,
    redact::Tally,
    route::Policies,
};
pub use crate::{
    detect::{Entity, Recognizer, Source, merge, scan},
    guard::{Decision, Endpoint, REVIEWER_FAILED, Ruling},
    redact::{Chunked, Policy, Repeats, find_stand_ins, hide_all, restore, stand_ins, with_repeats},
    tool::{Setting, apply_overrides, classify},
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub tool_name: String,
    #[serde(default)]
    pub params: Value,
    /// Oldest first.
    #[serde(default)]
    pub user_messages: Vec<String>,
    pub cwd: Option<PathBuf>,
}

/// Without an endpoint, a destructive call escalates.
pub async fn review(call: &Call, endpoint: Option<&Endpoint>) -> Result<Ruling> {
    let rating = classify(&call.tool_name, &call.params, Setting { cwd: call.cwd.as_deref(), ..Setting::default() });
    let hold = hold::after(call.user_messages.iter().map(|message| hold::signal(message)));
    let endpoint = match (ruling::by_rules(&rating, &call.params, hold), endpoint) {
        (Some(ruled), _) => return Ok(ruled),
        (None, None) => return Ok(ruling::by_owner(&rating)),
        (None, Some(endpoint)) => endpoint,
    };
    // An address does not show that a model is local, so the case is always redacted.
    let case = hide_all(&reviewer::case(&call.user_messages, &call.tool_name, &call.params, &rating))?;
    Ok(ruling::by_reviewer(endpoint.ask(&reviewer::abridged(&case).to_string()).await))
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

/// Routes a message by the rules alone.
pub fn route_text(text: &[u16], policy: &Policy) -> Result<Route> {
    let settings = &policy.config.router;
    let entities = policy.scan(text)?;
    let (rule, sensitivity) =
        Policies::new(settings).message(text, &entities).map(|found| (found.rule, found.sensitivity)).unzip();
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

/// Downloads a model and ONNX Runtime, unless they are here, and returns the path of each.
pub fn pull_model(model: &str, runtime: Option<&Path>) -> Result<(PathBuf, PathBuf)> {
    let model = models::model(model, true).map_err(Error::Argument)?;
    Ok((model, models::runtime(runtime, true).map_err(Error::Argument)?))
}

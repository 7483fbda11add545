//! Conversation to sensitivity, model and sandbox.
//!
//! [`Policies`] give a text its sensitivity, and [`route_text`] says where that one text would go. Inside the host,
//! a [`Router`] keeps each session at its highest level: it picks the model for every call, confines the tools of
//! a sensitive session, and keeps what that session knows from the others.

mod confine;
pub(crate) mod paths;
pub mod policies;
mod router;
mod sandbox;
#[cfg(target_os = "linux")]
mod seccomp;
mod withhold;

use serde::Serialize;

pub use confine::Confinement;
pub use policies::Policies;
pub use router::{ModelCall, Router, Routing};
pub use sandbox::Sandbox;

use crate::{
    Result,
    config::Sensitivity,
    detect::Label,
    redact::{Policy, Tally},
};

#[derive(Debug, Serialize)]
pub struct Route {
    /// `local` or `cloud`.
    pub route: &'static str,
    pub model: Option<String>,
    pub sensitivity: Sensitivity,
    pub rule: Option<String>,
    /// The labels that are hidden before a cloud model sees the text.
    pub masked: Vec<Label>,
}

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
    let masked = hidden.labels().into_iter().map(Label::new).collect();
    Ok(Route { route: if rule.is_some() { "local" } else { "cloud" }, model, sensitivity, rule, masked })
}

//! `openclaw fogclaw doctor`: is each protection that is switched on really in force?
//!
//! [`plan()`] tells the host what to try out. The host brings back [`Facts`], and [`diagnose`] turns those, the
//! configuration and what is on disk into a [`Diagnosis`], with a [`Finding`] for each check.

mod host;
mod machine;
mod trial;

use std::path::Path;

use napi_derive::napi;
use serde_json::{Value, json};

use crate::hosts::finding::{self, Checks};
pub use crate::hosts::finding::{Diagnosis, Finding};
use crate::{Result, config::Config, text::Json};
pub use trial::{Recording, Trial};

/// What the host is to try out.
#[napi(object)]
#[derive(Default)]
pub struct Tryout {
    /// Each is asked whether it is there, and nothing else.
    pub models: Vec<String>,
    pub trial: Option<Trial>,
}

/// What the host has found.
#[napi(object)]
pub struct Facts {
    pub host_version: String,
    /// All of `openclaw.json`.
    pub config: Json,
    pub state: String,
    /// One for each model of the [`Tryout`].
    pub probes: Vec<Probe>,
    pub recording: Option<Recording>,
}

/// Whether a model answers.
#[napi(object)]
pub struct Probe {
    pub model: String,
    /// Why it does not.
    pub fault: Option<String>,
}

/// A diagnosis, as the command prints it.
#[napi(object)]
pub struct Report {
    pub ok: bool,
    pub text: String,
    pub json: Json,
}

impl From<Diagnosis> for Report {
    fn from(diagnosis: Diagnosis) -> Self {
        Self { ok: diagnosis.ok, text: diagnosis.to_string(), json: Json(json!(diagnosis)) }
    }
}

fn settings(host: &Value) -> Result<Config> {
    Config::load(&host["plugins"]["entries"]["fogclaw"]["config"])
}

pub fn plan(host: &Value) -> Tryout {
    let Some(config) = settings(host).ok().filter(|config| config.enabled) else { return Tryout::default() };
    let mut models: Vec<_> =
        host::reviewer(&config).into_iter().chain(host::local_models(&config)).map(String::from).collect();
    models.sort();
    models.dedup();
    Tryout { models, trial: Trial::new(&config, host) }
}

pub fn diagnose(facts: &Facts) -> Diagnosis {
    let mut checks = Checks::default();
    host::version(&mut checks, &facts.host_version);
    if let Some(config) = host::plugin(&mut checks, &facts.config.0) {
        host::hooks(&mut checks, &facts.config.0);
        host::configuration(&mut checks, &facts.config.0);
        trial::judge(&mut checks, &config, facts.recording.as_ref());
        finding::local_models(&mut checks, &config, super::COMMAND);
        host::answers(&mut checks, &config, &facts.probes);
        machine::sandbox(&mut checks, &config, &facts.config.0, Path::new(&facts.state));
        machine::store(&mut checks, Path::new(&facts.state));
        machine::audit(&mut checks, &config, Path::new(&facts.state));
    }
    checks.into()
}

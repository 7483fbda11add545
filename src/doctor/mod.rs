//! `openclaw fogclaw doctor`: is each protection that is switched on really in force?
//!
//! [`plan()`] tells the host what to try out. The host brings back [`Facts`], and [`diagnose`] turns those, the
//! configuration and what is on disk into a [`Diagnosis`], with a [`Finding`] for each check.

mod finding;
mod host;
mod machine;
mod trial;

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Result, config::Config};
use finding::Checks;
pub use finding::{Diagnosis, Finding};
pub use trial::{Recording, Trial};

#[derive(Default, Serialize)]
pub struct Plan {
    /// Each is asked whether it is there, and nothing else.
    pub models: Vec<String>,
    pub trial: Option<Trial>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub host_version: String,
    /// All of `openclaw.json`.
    pub config: Value,
    pub state: PathBuf,
    /// For each model of the plan, why it does not answer, if it does not.
    pub faults: BTreeMap<String, Option<String>>,
    pub recording: Option<Recording>,
}

fn settings(host: &Value) -> Result<Config> {
    Config::load(&host["plugins"]["entries"]["fogclaw"]["config"])
}

pub fn plan(host: &Value) -> Plan {
    let Some(config) = settings(host).ok().filter(|config| config.enabled) else { return Plan::default() };
    let mut models: Vec<_> =
        host::reviewer(&config).into_iter().chain(host::local_models(&config)).map(String::from).collect();
    models.sort();
    models.dedup();
    Plan { models, trial: Trial::new(&config, host) }
}

pub fn diagnose(facts: &Facts) -> Diagnosis {
    let mut checks = Checks::default();
    host::version(&mut checks, &facts.host_version);
    if let Some(config) = host::plugin(&mut checks, &facts.config) {
        host::hooks(&mut checks, &facts.config);
        host::configuration(&mut checks, &facts.config, &config);
        host::owner(&mut checks, &facts.config, &config);
        trial::judge(&mut checks, &config, facts.recording.as_ref());
        machine::ner(&mut checks, &config);
        host::answers(&mut checks, &config, &facts.faults);
        machine::sandbox(&mut checks, &config, &facts.config, &facts.state);
        machine::store(&mut checks, &facts.state);
        machine::audit(&mut checks, &config, &facts.state);
    }
    checks.into()
}

//! What the doctor found, and how it reads.

use std::fmt;

use serde::Serialize;

use crate::{config::Config, engine::checks};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Something optional is missing, or something is left open that no setting of ours covers.
    Warning,
    /// A protection that is switched on does not hold.
    Failure,
}

impl Status {
    pub fn failure_if(fails: bool) -> Self {
        if fails { Self::Failure } else { Self::Warning }
    }
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub status: Status,
    pub message: String,
    pub fix: Option<String>,
}

#[derive(Default)]
pub struct Checks(Vec<Finding>);

impl Checks {
    pub fn add(&mut self, check: &'static str, status: Status, message: impl Into<String>, fix: impl Into<String>) {
        self.0.push(Finding { check, status, message: message.into(), fix: Some(fix.into()) });
    }

    /// Unless something was found for this check.
    pub fn pass(&mut self, check: &'static str, message: impl Into<String>) {
        if self.0.iter().all(|finding| finding.check != check) {
            self.0.push(Finding { check, status: Status::Ok, message: message.into(), fix: None });
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub ok: bool,
    pub findings: Vec<Finding>,
}

impl From<Checks> for Diagnosis {
    fn from(Checks(findings): Checks) -> Self {
        Self { ok: findings.iter().all(|finding| finding.status != Status::Failure), findings }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Finding { check, status, message, fix } in &self.findings {
            writeln!(f, "{:<5} {check:<10} {message}", ["ok", "warn", "FAIL"][*status as usize])?;
            fix.iter().try_for_each(|fix| writeln!(f, "{:<16} Fix: {fix}", ""))?;
        }
        let count = |status| self.findings.iter().filter(|finding| finding.status == status).count();
        let verdict = if self.ok { "Each protection that is switched on holds" } else { "You are NOT fully protected" };
        writeln!(f, "\n{verdict}. Failures: {}. Warnings: {}.", count(Status::Failure), count(Status::Warning))
    }
}

/// Tries the models for names and for OCR, and the topic model if the router is on. `command` is ours, as the user types it.
pub fn local_models(found: &mut Checks, config: &Config, command: &str) {
    let mut check =
        |id, (setting, model): (&str, &str), fault: fn(&Config) -> Option<String>, is_required, (finds, misses)| {
            if model == "none" {
                return found.pass(id, format!("`{setting}` is \"none\", so only the rules run."));
            }
            if let Some(fault) = fault(config) {
                let effect = if is_required { "It is required, so nothing is sent." } else { misses };
                let fix = format!("Run `{command} model pull`, or set `{setting}` to another model or to \"none\".");
                found.add(id, Status::failure_if(is_required), format!("{fault} {effect}"), fix);
            }
            found.pass(id, format!("{model} {finds}."));
        };
    let (names, router) = (("model", config.model.trim()), &config.router);
    check("ner", names, checks::names_model, config.ner.required, ("finds a name", "Names in prose are not found."));
    if let Some(model) = config.media.ocr_model_in_use() {
        check(
            "ocr",
            ("media.ocrModel", model),
            checks::ocr_model,
            false,
            ("reads a picture", "Pictures are withheld."),
        );
    }
    if router.enabled {
        let words = ("knows a private message", "Only English words keep a message local.");
        check(
            "topics",
            ("router.topicModel", router.topic_model.0.trim()),
            checks::topic_model,
            router.required,
            words,
        );
    }
}

//! Tries what the engine needs of this machine. Each check gives the fault that it found, for a host's `doctor` to word.

use std::path::Path;

use crate::{
    audit::Audit,
    config::{Config, Sensitivity},
    detect::Recognizer,
    models,
    sandbox::{Fault, Sandbox},
    store::Store,
};

/// Why the names model cannot run. It downloads nothing.
pub fn names_model(config: &Config) -> Option<String> {
    let model = config.model.trim();
    if models::is_needed(model, config.ner.runtime.as_deref()) {
        return Some(format!("{model} or its runtime is not downloaded yet."));
    }
    Recognizer(config).load().err().map(|error| error.to_string())
}

/// Why a trial command did not run in the sandbox of some level.
pub fn sandbox(config: &Config, state: &Path) -> Option<Fault> {
    let sandbox = Sandbox::new(&config.router, state);
    let mut levels = Sensitivity::ALL.into_iter().filter(|level| sandbox.is_on(*level));
    levels.find_map(|level| sandbox.fault(state, level))
}

/// Whether the settings let the commands of a sensitive session run outside the sandbox.
pub fn sandbox_is_off(config: &Config, state: &Path) -> bool {
    let sandbox = Sandbox::new(&config.router, state);
    !sandbox.is_on(Sensitivity::Sensitive) || !sandbox.is_on(Sensitivity::Critical)
}

/// Whether the store has been made yet, or why it does not open.
pub fn store(state: &Path) -> crate::Result<bool> {
    let store = Store::new(state);
    Ok(store.exists() && store.transact(|store| store.key()).map(|_| true)?)
}

/// Why the trails cannot be written, or the first place at which they do not hold.
pub fn audit(state: &Path) -> Option<String> {
    let audit = Audit::new(state);
    match audit.check_writable().and_then(|()| audit.verify()) {
        Ok(verdict) => verdict.faults.first().map(ToString::to_string),
        Err(error) => Some(error.to_string()),
    }
}

//! Tries what the engine needs of this machine. Each check gives the fault that it found, for a host's `doctor` to word.

use std::path::Path;

use crate::{
    audit::Audit,
    config::{Config, Sensitivity},
    detect::{Recognizer, Search, Unread},
    document::{Ocr, Picture},
    models,
    route::Topics,
    sandbox::{Fault, Sandbox},
    store::Store,
    text::utf16,
};

const WITH_A_NAME: &str = "Send the form to Priya Müller today";
const PRIVATE: &str = "The doctor told me yesterday that the lump I found has to come out, and I am scared.";
const ORDINARY: &str = "Sort this list of numbers in Python.";

/// Why the names model cannot run, or that it misses a name. It downloads nothing.
pub fn names_model(config: &Config) -> Option<String> {
    let model = config.model.trim();
    if models::is_needed(model, config.ner.runtime.as_deref()) {
        return Some(format!("{model} or its runtime is not downloaded yet."));
    }
    let names = Recognizer(config);
    match names.load().and_then(|_| names.find(&utf16(WITH_A_NAME), &[], Search::default())) {
        Err(error) => Some(error.to_string()),
        Ok(found) => match found.unread {
            Some(Unread::Failed(why)) => Some(format!("{model} fails: {why}.")),
            _ if found.entities.iter().all(|entity| entity.label.as_str() != "PERSON") => {
                Some(format!("{model} loads, but finds no name in \"{WITH_A_NAME}\"."))
            }
            _ => (!config.custom_entities.is_empty() && !names.takes_labels())
                .then(|| format!("{model} cannot look for your `custom_entities`, which need a GLiNER model.")),
        },
    }
}

/// Why the topic model cannot run, or that it cannot tell a private message from another. It downloads nothing.
pub fn topic_model(config: &Config) -> Option<String> {
    let model = config.router.topic_model.0.trim();
    if super::local_models::lacks_topic_model(config) {
        return Some(format!("{model} or its runtime is not downloaded yet."));
    }
    // With none of the user's rules, which may switch the topic off.
    let mut config = config.clone();
    (config.router.rules, config.router.required) = (Vec::new(), true);
    let topics = Topics::new(&config);
    let is_private = |text| {
        Ok::<_, crate::Error>(
            topics.read(&utf16(text), &[], None)?.meaning.is_some_and(|meaning| !meaning.rules.is_empty()),
        )
    };
    match topics.load().and_then(|()| Ok(is_private(PRIVATE)? && !is_private(ORDINARY)?)) {
        Ok(tells_apart) => {
            (!tells_apart).then(|| format!("{model} loads, but cannot tell a private message from another."))
        }
        Err(error) => Some(error.to_string()),
    }
}

/// Why the OCR model cannot run, or that it cannot read a word. It downloads nothing.
pub fn ocr_model(config: &Config) -> Option<String> {
    let model = config.media.ocr_model.trim();
    if models::is_ocr_needed(model) || models::is_runtime_needed(config.ner.runtime.as_deref()) {
        return Some(format!("{model} or its runtime is not downloaded yet."));
    }
    match Ocr::new(config).patient().read(&Picture::of_words(ORDINARY)) {
        Ok(seen) => {
            (!seen.text().contains("numbers")).then(|| format!("{model} loads, but cannot read a line of text."))
        }
        Err(cause) => Some(format!("A picture cannot be read: {cause}.")),
    }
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

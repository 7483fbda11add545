//! A message to the topics that it is on, by its meaning.
//!
//! A topic is a list of examples and near misses: those in `examples/`, the user's own from the settings, and the
//! owner's corrections. [`Topics`] fits a classifier on their vectors, and gives a message its [`Meaning`].

mod classifier;
mod embedder;
mod lessons;
mod shipped;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Instant,
};

use self::{lessons::Lessons, shipped::Prepared};
use crate::{
    Error, Result,
    config::{Config, RouterSettings},
    models::{Loading, Shelf, Unread},
    store::Correction,
    text::utf8,
};

/// The rule for what the owner has called private.
pub const CORRECTED: &str = "marked_private";

static MODELS: Shelf<Prepared> =
    Shelf::new(|name, runtime| Prepared::load(&crate::models::model(name, false)?, &runtime()?, false));

/// What the topic model makes of a message.
#[derive(Clone, Debug, Default)]
pub struct Meaning {
    /// Those whose topics it is on.
    pub rules: BTreeSet<String>,
    /// It is so far from all of them that its words do not count.
    pub is_harmless: bool,
    /// The nearest one on the side that it falls on.
    pub example: Option<String>,
}

/// A message as far as it could be read.
#[derive(Default)]
pub struct Reading {
    pub meaning: Option<Meaning>,
    pub unread: Option<Unread>,
}

/// The topic model that some settings name, with their topics.
pub struct Topics {
    settings: RouterSettings,
    runtime: Option<PathBuf>,
    lessons: Mutex<Option<Arc<Lessons>>>,
}

impl Topics {
    /// Nothing is loaded until it is used.
    pub fn new(config: &Config) -> Self {
        Self { settings: config.router.clone(), runtime: config.ner.runtime.clone(), lessons: Mutex::default() }
    }

    /// Works out the vectors of the shipped examples, with a progress bar, unless they are cached.
    pub fn prepare(onnx: &Path, runtime: &Path) -> Result<()> {
        Prepared::load(onnx, runtime, true).map(drop).map_err(Error::NoTopicModel)
    }

    fn loading(&self) -> Option<Arc<Loading<Prepared>>> {
        MODELS.get(&self.settings.topic_model.0, self.runtime.as_deref())
    }

    /// Waits for the model, however long that takes, or says why there is none.
    pub fn load(&self) -> Result<()> {
        let Some(loading) = MODELS.retry(&self.settings.topic_model.0, self.runtime.as_deref()) else { return Ok(()) };
        loading.wait().and_then(|model| self.lessons(model, &[])).map(drop).map_err(Error::NoTopicModel)
    }

    /// Whether the model has loaded, or why it cannot. `None` if none is wanted. It does not wait.
    pub fn is_loaded(&self) -> Option<Result<bool, String>> {
        Some(self.loading()?.state())
    }

    /// A warning that the rules go on alone, the first time that this is asked after a failure.
    pub fn warning(&self) -> Option<String> {
        Some(Self::going_on_without(self.loading()?.news()?))
    }

    /// Says that the model has failed for this reason, and what follows.
    pub fn going_on_without(why: String) -> String {
        let missing = Error::NoTopicModel(why);
        format!(
            "{missing} The router goes by English words alone. Set `router.topicModel` to \"none\" if that will do."
        )
    }

    /// Reads a message whole. A required model's failure is an error.
    pub fn read(&self, message: &[u16], corrections: &[Correction], deadline: Option<Instant>) -> Result<Reading> {
        let mut reading = self.read_by_model(message, corrections, deadline)?;
        let text = if corrections.is_empty() { String::new() } else { utf8(message) };
        if let Some(Correction { text, is_private }) =
            corrections.iter().find(|correction| correction.text == text.trim())
        {
            let mut rules = reading.meaning.unwrap_or_default().rules;
            rules.retain(|rule| *is_private || self.is_users_own(rule));
            rules.extend(is_private.then(|| CORRECTED.into()));
            reading.meaning = Some(Meaning { rules, is_harmless: !is_private, example: Some(text.clone()) });
        }
        Ok(reading)
    }

    /// Whether a rule is one that the settings add.
    pub fn is_users_own(&self, rule: &str) -> bool {
        self.settings.rules.iter().any(|own| own.name == rule)
            && shipped::EXAMPLES.iter().all(|(of, _)| *of != Some(rule))
    }

    fn read_by_model(&self, message: &[u16], corrections: &[Correction], deadline: Option<Instant>) -> Result<Reading> {
        let Some(loading) = self.loading() else { return Ok(Reading::default()) };
        let read = |model| self.lessons(model, corrections).map_err(Unread::Failed)?.read(model, message, deadline);
        match loading.ready(deadline).and_then(read) {
            Ok(meaning) => Ok(Reading { meaning, unread: None }),
            Err(Unread::Failed(why)) if self.settings.required => Err(Error::NoTopicModel(why)),
            Err(unread) => Ok(Reading { meaning: None, unread: Some(unread) }),
        }
    }

    fn lessons(&self, model: &Prepared, corrections: &[Correction]) -> Result<Arc<Lessons>, String> {
        let mut kept = self.lessons.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(lessons) = kept.as_ref().filter(|lessons| lessons.corrections == corrections) {
            return Ok(lessons.clone());
        }
        Ok(kept.insert(Arc::new(Lessons::fit(model, &self.settings, corrections)?)).clone())
    }
}

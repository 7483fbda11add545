//! Which model reviews a session's calls, and having it loaded by the time that it is asked.

use std::time::{Duration, Instant};

use quick_cache::sync::Cache;

use super::{Completion, Engine, Models, SessionNames, request::provider_of};
use crate::{
    Result,
    config::{Config, Sensitivity},
};

/// How long a question to a reviewer stays open. Ollama drops a model's load when its request is aborted.
pub const LOAD_TIMEOUT_MS: u32 = 300_000;
/// Ollama unloads a model that has been idle for five minutes.
const STAYS_LOADED: Duration = Duration::from_mins(2);
const REMEMBERED: usize = 4000;

pub struct Reviewers {
    /// By each name of a session: the model that its run called last.
    in_use: Cache<String, String>,
    woken: Cache<String, Instant>,
}

impl Reviewers {
    pub fn new() -> Self {
        Self { in_use: Cache::new(REMEMBERED), woken: Cache::new(REMEMBERED) }
    }

    /// The next run may be on another model, or in a program whose requests do not pass this engine.
    pub fn forget(&self, names: &SessionNames) {
        for name in names.own() {
            self.in_use.remove(name);
        }
    }
}

impl Engine {
    /// `None` if the owner is asked instead. A session that must stay local is reviewed locally too.
    pub(super) fn reviewer(&self, names: &SessionNames) -> Result<Option<String>> {
        let Config { guardian, router, .. } = self.config();
        let model = if guardian.uses_session_model() {
            names.own().find_map(|name| self.reviewers.in_use.get(name))
        } else {
            guardian.reviewer().map(String::from)
        };
        let Some(model) = model else { return Ok(None) };
        if !router.enabled || router.is_named(&model) {
            return Ok(Some(model));
        }
        let level = self.router.level(names)?.sensitivity;
        Ok(if level == Sensitivity::Public { Some(model) } else { router.model_for(level).map(String::from) })
    }

    /// Notes that a run calls `model`, and has Ollama load the reviewer meanwhile.
    pub(super) fn prepare_reviewer(&self, names: &SessionNames, model: &str, models: &dyn Models) -> Result<()> {
        if !self.config().guardian.enabled {
            return Ok(());
        }
        names.own().for_each(|name| self.reviewers.in_use.insert(name.clone(), model.into()));
        let Some(reviewer) = self.reviewer(names)? else { return Ok(()) };
        let server = provider_of(&reviewer);
        // On the run's own server, the reviewer could push the run's model out of memory.
        let must_load = server.starts_with("ollama") && !reviewer.ends_with("cloud") && server != provider_of(model);
        if must_load && self.reviewers.woken.get(&reviewer).is_none_or(|at| at.elapsed() > STAYS_LOADED) {
            self.reviewers.woken.insert(reviewer.clone(), Instant::now());
            // A fault shows at the first review.
            drop(models.complete(Completion {
                model: reviewer,
                instructions: "Answer in one word.".into(),
                text: "Are you there?".into(),
                max_tokens: 1,
                timeout_ms: Some(0),
                abort_ms: Some(LOAD_TIMEOUT_MS),
            }));
        }
        Ok(())
    }
}

//! The NER model as the product uses it: loaded once a process, in the background, and asked once for each text.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    path::PathBuf,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use once_cell::sync::Lazy;
use quick_cache::sync::Cache;

use crate::{
    Error, Result,
    config::Config,
    detect::{Entity, ner::Model},
    label::Label,
    models,
};

const LABELS: [&str; 8] = [
    "person",
    "organization",
    "location",
    "address",
    "date of birth",
    "medical record number",
    "account number",
    "passport number",
];

/// Enough to load a model from disk, and inside the host's limit for a hook. A download goes on behind.
const PATIENCE: Duration = Duration::from_secs(8);
const RETRY_AFTER: Duration = Duration::from_secs(600);
const REMEMBERED_TEXTS: usize = 20_000;

type Source = (String, Option<PathBuf>);

static MODELS: Lazy<Mutex<HashMap<Source, Arc<Shared>>>> = Lazy::new(Mutex::default);

struct Shared {
    started: Instant,
    model: OnceLock<Result<Model, String>>,
    told: AtomicBool,
    found: Cache<u64, Vec<Entity>>,
    hasher: RandomState,
}

pub struct Recognizer<'a>(pub &'a Config);

impl Recognizer<'_> {
    /// Starts loading, unless that has happened. `None` if the user wants no model.
    fn shared(&self, retry_after: Duration) -> Option<Arc<Shared>> {
        let source = (self.0.model.trim().to_string(), self.0.ner.runtime.clone());
        if source.0 == "none" {
            return None;
        }
        let mut models = MODELS.lock().unwrap_or_else(PoisonError::into_inner);
        let failed =
            |shared: &Shared| matches!(shared.model.get(), Some(Err(_))) && shared.started.elapsed() >= retry_after;
        let earlier = models.get(&source);
        if let Some(shared) = earlier.filter(|shared| !failed(shared)) {
            return Some(shared.clone());
        }
        let told = earlier.is_some_and(|shared| shared.told.load(Ordering::Relaxed)).into();
        let shared = Arc::new(Shared {
            started: Instant::now(),
            model: OnceLock::new(),
            told,
            found: Cache::new(REMEMBERED_TEXTS),
            hasher: RandomState::new(),
        });
        models.insert(source.clone(), shared.clone());
        let loading = shared.clone();
        thread::spawn(move || {
            // The model first: without one, the runtime would be downloaded for nothing.
            let load = || Model::load(&models::model(&source.0, false)?, &models::runtime(source.1.as_deref(), false)?);
            loading
                .model
                .get_or_init(|| std::panic::catch_unwind(load).unwrap_or_else(|_| Err("it cannot be loaded".into())));
        });
        Some(shared)
    }

    /// Waits for the model, however long that takes, or says why there is none. `false` if none is wanted.
    pub fn load(&self) -> Result<bool> {
        let Some(shared) = self.shared(Duration::ZERO) else { return Ok(false) };
        shared.model.wait().as_ref().map(|_| true).map_err(|why| Error::NoModel(why.clone()))
    }

    /// Whether the model has loaded, or why it cannot. `None` if none is wanted. It does not wait.
    pub fn is_loaded(&self) -> Option<Result<bool, String>> {
        Some(
            self.shared(RETRY_AFTER)?
                .model
                .get()
                .map_or(Ok(false), |model| model.as_ref().map(|_| true).map_err(String::clone)),
        )
    }

    /// A warning that the rules go on alone, the first time that this is asked after a failure.
    pub fn warning(&self) -> Option<String> {
        let shared = self.shared(RETRY_AFTER)?;
        let why = shared.model.get()?.as_ref().err()?;
        let missing = Error::NoModel(why.clone());
        let first = !shared.told.swap(true, Ordering::Relaxed);
        first.then(|| {
            format!(
                "{missing} Names are not found, and the rules go on alone. Set `model` to \"none\" if that will do."
            )
        })
    }

    /// Past the deadline it returns what it has. `more` are labels besides the built-in and the user's own.
    pub fn find(&self, text: &[u16], more: &[String], deadline: Option<Instant>) -> Result<Vec<Entity>> {
        let Some(shared) = self.shared(RETRY_AFTER) else { return Ok(Vec::new()) };
        while shared.model.get().is_none() && shared.started.elapsed() < PATIENCE {
            thread::sleep(Duration::from_millis(10));
        }
        match self.infer(&shared, text, more, deadline) {
            Ok(found) => {
                Ok(found.into_iter().filter(|entity| entity.confidence > self.threshold(&entity.label)).collect())
            }
            Err(why) if self.0.ner.required => Err(Error::NoModel(why)),
            Err(_) => Ok(Vec::new()),
        }
    }

    fn infer(
        &self,
        shared: &Shared,
        text: &[u16],
        more: &[String],
        deadline: Option<Instant>,
    ) -> Result<Vec<Entity>, String> {
        let model = shared.model.get().ok_or("it is still being downloaded")?.as_ref()?;
        let mut labels: Vec<String> = LABELS.map(String::from).into();
        for custom in self.0.custom_entities.iter().chain(more) {
            let label = Label::new(custom);
            if !label.as_str().is_empty() && labels.iter().all(|known| Label::new(known) != label) {
                labels.push(custom.trim().into());
            }
        }
        let lowest = labels.iter().map(|label| self.threshold(&Label::new(label))).fold(1.0, f32::min);
        let key = shared.hasher.hash_one((text, &labels, lowest.to_bits()));
        if let Some(found) = shared.found.get(&key) {
            return Ok(found);
        }
        if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            return Ok(Vec::new());
        }
        let (mut found, finished) = model.find(text, &labels, lowest, deadline)?;
        for entity in &mut found {
            entity.routine = matches!(entity.label.as_str(), "PERSON" | "ORGANIZATION" | "LOCATION");
        }
        if finished {
            shared.found.insert(key, found.clone());
        }
        Ok(found)
    }

    #[expect(clippy::cast_possible_truncation, reason = "scores are no more exact")]
    fn threshold(&self, label: &Label) -> f32 {
        self.0.entity_confidence_thresholds.get(label).unwrap_or(&self.0.confidence_threshold).0 as f32
    }
}

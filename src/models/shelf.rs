//! Models that are loaded once a process, in the background.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

/// How long a caller waits for a download, which then goes on behind.
const PATIENCE: Duration = Duration::from_secs(8);
const RETRY_AFTER: Duration = Duration::from_mins(10);

/// Why a model has not read a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unread {
    /// The deadline came first.
    Late,
    /// It is missing or has failed, for this reason, which holds none of the text.
    Failed(String),
}

impl Unread {
    /// Why the model has failed, if it has.
    pub fn failure(self) -> Option<String> {
        if let Self::Failed(why) = self { Some(why) } else { None }
    }
}

/// A model's name, and the runtime that the user has installed.
type Source = (String, Option<PathBuf>);

/// Loads a model by its name. It gets the model's files first: without them, the runtime would be downloaded for nothing.
type Load<T> = fn(&str, &dyn Fn() -> Result<PathBuf, String>) -> Result<T, String>;

/// The models of one kind.
pub struct Shelf<T> {
    load: Load<T>,
    models: Mutex<BTreeMap<Source, Arc<Loading<T>>>>,
}

/// A model that has loaded, has failed to, or is on its way.
pub struct Loading<T> {
    started: Instant,
    is_downloading: AtomicBool,
    model: OnceLock<Result<T, String>>,
    is_logged: AtomicBool,
}

impl<T: Send + Sync + 'static> Shelf<T> {
    pub const fn new(load: Load<T>) -> Self {
        Self { load, models: Mutex::new(BTreeMap::new()) }
    }

    /// Starts loading, unless that has happened. `None` for the model `"none"`.
    pub fn get(&self, model: &str, runtime: Option<&Path>) -> Option<Arc<Loading<T>>> {
        self.start(model, runtime, RETRY_AFTER)
    }

    /// The same, but one that has failed is tried again at once.
    pub fn retry(&self, model: &str, runtime: Option<&Path>) -> Option<Arc<Loading<T>>> {
        self.start(model, runtime, Duration::ZERO)
    }

    fn start(&self, model: &str, runtime: Option<&Path>, retry_after: Duration) -> Option<Arc<Loading<T>>> {
        let source: Source = (Some(model.trim()).filter(|model| *model != "none")?.into(), runtime.map(Path::to_owned));
        let mut models = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = models.get(&source);
        let is_due = |earlier: &Loading<T>| earlier.failure().is_some() && earlier.started.elapsed() >= retry_after;
        if let Some(earlier) = earlier.filter(|earlier| !is_due(earlier)) {
            return Some(earlier.clone());
        }
        let loading = Arc::new(Loading {
            started: Instant::now(),
            is_downloading: true.into(),
            model: OnceLock::new(),
            is_logged: earlier.is_some_and(|earlier| earlier.is_logged.load(Ordering::Relaxed)).into(),
        });
        models.insert(source.clone(), loading.clone());
        let (own, load) = (loading.clone(), self.load);
        thread::spawn(move || {
            let runtime = || {
                super::runtime(source.1.as_deref(), false)
                    .inspect(|_| own.is_downloading.store(false, Ordering::Relaxed))
            };
            let load = std::panic::AssertUnwindSafe(|| load(&source.0, &runtime));
            own.model
                .get_or_init(|| std::panic::catch_unwind(load).unwrap_or_else(|_| Err("it cannot be loaded".into())));
        });
        Some(loading)
    }
}

impl<T> Loading<T> {
    /// Waits for the model, however long that takes.
    pub fn wait(&self) -> Result<&T, String> {
        self.model.wait().as_ref().map_err(String::clone)
    }

    /// Waits for a model that is on disk, and briefly for a download.
    pub fn ready(&self, deadline: Option<Instant>) -> Result<&T, Unread> {
        while self.model.get().is_none() {
            if self.is_downloading.load(Ordering::Relaxed) && self.started.elapsed() > PATIENCE {
                return Err(Unread::Failed("it is still being downloaded".into()));
            }
            if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return Err(Unread::Late);
            }
            thread::sleep(Duration::from_millis(10));
        }
        self.wait().map_err(Unread::Failed)
    }

    /// Whether it has loaded, or why it cannot. It does not wait.
    pub fn state(&self) -> Result<bool, String> {
        self.failure().map_or(Ok(self.model.get().is_some()), Err)
    }

    /// Why it cannot be loaded, the first time that this is asked.
    pub fn news(&self) -> Option<String> {
        self.failure().filter(|_| !self.is_logged.swap(true, Ordering::Relaxed))
    }

    fn failure(&self) -> Option<String> {
        self.model.get()?.as_ref().err().cloned()
    }
}

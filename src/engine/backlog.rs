//! Events for which the host does not wait. Each is noted at once and in order, and every entry point that depends
//! on them stores them first: a "stop" counts for the very next call, however slow the disk is.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, PoisonError},
};

use super::Engine;
use crate::Result;

type Work = Arc<dyn Fn(&Engine) -> Result<()> + Send + Sync>;

#[derive(Default)]
pub struct Backlog {
    /// Never held while anything waits.
    queue: Mutex<VecDeque<Work>>,
    working: Mutex<()>,
}

impl Backlog {
    pub fn push(&self, work: impl Fn(&Engine) -> Result<()> + Send + Sync + 'static) {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner).push_back(Arc::new(work));
    }
}

impl Engine {
    /// Stores the events that were only noted. One that fails stays first, so nothing goes on without it. It also takes
    /// in what the owner has hidden or allowed in another process.
    pub fn catch_up(&self) -> Result<()> {
        let queue = || self.backlog.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let _working = self.backlog.working.lock().unwrap_or_else(PoisonError::into_inner);
        self.redactor.read_owner_terms()?;
        loop {
            let Some(work) = queue().front().cloned() else { return Ok(()) };
            work(self)?;
            queue().pop_front();
        }
    }
}

//! The proxy in the gateway, for the host's other runtimes.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use napi_derive::napi;
use once_cell::sync::OnceCell;
use quick_cache::sync::Cache;
use serde_json::Value;

use crate::{
    Error, Result,
    engine::Run,
    hosts::{
        agent,
        openclaw::runtimes::{self, Obstacle, Runs, Runtime, Treatment, launch},
    },
    proxy::{Options, Proxy},
    text::Json,
};

const MOST_BASE_URLS: usize = 1000;

/// Throws, with the fix, unless the runtime that the host calls `id` can be put behind the proxy.
#[napi(catch_unwind)]
pub fn check_runtime(id: Option<String>, host_config: Json) -> napi::Result<()> {
    let covered = id.map_or_else(|| Err(Obstacle::unreached()), |id| Runtime::covered(&id, &host_config.0));
    Ok(covered.map(drop).map_err(Error::from)?)
}

/// What a runtime's system prompt must hold.
#[napi(catch_unwind)]
pub fn session_line(session_id: String) -> String {
    runtimes::session_line(&session_id)
}

/// The value of `NO_PROXY` for a runtime.
#[napi(catch_unwind)]
pub fn no_proxy() -> String {
    agent::no_proxy()
}

/// A proxy with the plugin's settings, which listens from when a runtime first needs it.
#[napi]
pub struct RuntimeProxy {
    settings: Value,
    state: PathBuf,
    runs: Arc<Runs>,
    proxy: Mutex<OnceCell<Proxy>>,
    fronts: Cache<(String, String), String>,
}

impl RuntimeProxy {
    fn with_address<T>(&self, work: impl FnOnce(&launch::Address) -> Result<T>) -> napi::Result<T> {
        let proxy = self.proxy.lock().unwrap_or_else(PoisonError::into_inner);
        let proxy = proxy.get_or_try_init(|| {
            let (settings, state) = (runtimes::proxy_settings(&self.settings), self.state.clone());
            // The plugin's own engine has the same warnings, and the host's log.
            let options = Options { settings, state, port: 0, cwd: None, is_owners: false, warn: Box::new(|_| {}) };
            let (runs, settings) = (self.runs.clone(), self.settings.clone());
            Proxy::start(options).map(|proxy| {
                proxy.hosted_by(Box::new(move |turn| runtimes::check_router(&settings).and_then(|()| runs.adopt(turn))))
            })
        })?;
        let front = |provider: &str, base_url: &str| {
            self.fronts.get_or_insert_with(&(provider.into(), base_url.into()), || proxy.front(provider, base_url))
        };
        Ok(work(&launch::Address { url: &proxy.url(), front: &front })?)
    }
}

#[napi]
impl RuntimeProxy {
    #[napi(constructor, catch_unwind)]
    pub fn new(settings: Json, state: String) -> Self {
        let (runs, proxy) = (Arc::default(), Mutex::default());
        Self { settings: settings.0, state: state.into(), runs, proxy, fronts: Cache::new(MOST_BASE_URLS) }
    }

    /// It reads a few small files, since the host cannot wait here.
    #[napi(catch_unwind)]
    pub fn claude_args(&self, args: Vec<String>) -> napi::Result<Vec<String>> {
        self.with_address(|proxy| launch::claude(proxy, args))
    }

    /// It reads a small file for each agent, since the host cannot wait here.
    #[napi(catch_unwind)]
    pub fn codex_args(&self, host_config: Json, own: Vec<String>, agent_folders: Vec<String>) -> napi::Result<String> {
        self.with_address(|proxy| launch::codex(proxy, &host_config.0, &own, &agent_folders))
    }

    #[napi(catch_unwind)]
    pub fn admit(&self, run: Run, reveals: bool) {
        self.runs.admit(run, reveals);
    }

    #[napi(catch_unwind)]
    pub fn treatment(&self, call_id: String, tool: String, on_codex: bool) -> Treatment {
        self.runs.treatment(&call_id, &tool, on_codex)
    }

    /// Stops listening, so that the next request of a runtime that still has its address fails.
    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.proxy.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.fronts.clear();
    }
}

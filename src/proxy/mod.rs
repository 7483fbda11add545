//! Stands between an agent and its provider, on this machine.
//!
//! [`Proxy::start`] listens. For each request, `admission` turns away what is not the user's own program, `opening`
//! has the engine prepare it, `upstream` says where it goes, and `reply` brings the answer back through the engine.

mod admission;
mod body;
mod caller;
mod exchange;
mod models;
mod opening;
#[cfg(target_os = "linux")]
mod peer;
mod reply;
mod server;
#[cfg(test)]
mod tests;
pub mod trial;
mod upstream;

use std::{
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    sync::Arc,
};

use once_cell::sync::OnceCell;
use serde_json::{Value, json};
use tokio::{runtime::Runtime, sync::Semaphore};
use upstream::Upstreams;

use crate::{
    Error, Result,
    config::Config,
    engine::{Engine, Totals, Turn},
    hosts::agent::{AGENTS, Agent, Behind},
};

/// The port of `fogclaw serve`.
pub const USUAL_PORT: u16 = 8424;
/// The path at which a proxy says that it is one.
pub const HEALTH_PATH: &str = "/fogclaw/health";
/// So many requests are read and prepared at once. Each is in memory several times over.
const PREPARING: usize = 4;
/// So many pieces of replies are restored or ruled on at once. Each thread takes some megabytes.
const RESTORING: usize = 16;

/// How to start a proxy.
pub struct Options {
    pub settings: Value,
    /// Where the store and the trails are.
    pub state: PathBuf,
    /// 0 picks a free one.
    pub port: u16,
    /// The folder of a client whose requests name none.
    pub cwd: Option<String>,
    /// Whoever types into a client is the owner.
    pub is_owners: bool,
    /// Takes a line for the user's log.
    pub warn: Box<dyn Fn(&str) + Send + Sync>,
}

/// Finds the run that a request belongs to, or refuses the request.
pub type Hosting = Box<dyn Fn(&mut Turn) -> Result<()> + Send + Sync>;

/// One that listens until it is dropped.
pub struct Proxy {
    shared: Arc<Shared>,
    runtimes: Vec<Runtime>,
}

/// What every request needs.
struct Shared {
    options: Options,
    config: Config,
    port: u16,
    upstreams: Upstreams,
    /// One for each of the [`AGENTS`], made when that first calls.
    engines: [OnceCell<Arc<Engine>>; AGENTS.len()],
    hosting: OnceCell<Hosting>,
    preparing: (Semaphore, tokio::runtime::Handle),
}

impl Proxy {
    /// Checks the settings, and listens on 127.0.0.1.
    pub fn start(mut options: Options) -> Result<Self> {
        let config = Config::load(&options.settings)?;
        if !config.enabled {
            return Err(Error::Setting {
                path: "enabled".into(),
                problem: "it is false, and the proxy passes nothing on unprotected".into(),
            });
        }
        options.settings = with_defaults(options.settings);
        let port = options.port;
        let in_use =
            |error| Error::Argument(format!("cannot listen on port {port}: {error}. Choose another with --port."));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(in_use)?;
        let port = listener.local_addr().map_err(in_use)?.port();
        let (serving, preparing) = (server::runtime(RESTORING)?, server::runtime(PREPARING)?);
        let shared = Arc::new(Shared {
            upstreams: Upstreams::new(&config)?,
            preparing: (Semaphore::new(2 * PREPARING), preparing.handle().clone()),
            engines: Default::default(),
            hosting: OnceCell::new(),
            options,
            config,
            port,
        });
        let for_requests = shared.clone();
        server::serve(&serving, listener, move |request| exchange::answer(for_requests.clone(), request))
            .map_err(in_use)?;
        Ok(Self { shared, runtimes: vec![serving, preparing] })
    }

    /// Makes it one whose clients another host starts.
    #[must_use]
    pub fn hosted_by(self, hosting: Hosting) -> Self {
        self.shared.hosting.get_or_init(|| hosting);
        self
    }

    /// What a client takes as its base URL.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.shared.port)
    }

    /// The address at which the proxy stands in front of one more base URL, under a provider's name.
    pub fn front(&self, provider: &str, base_url: &str) -> Result<String> {
        Ok(self.url() + &self.shared.upstreams.mount(provider, base_url)?)
    }

    /// Gets ready for an agent's first request, which would otherwise wait for that.
    pub fn expect(&self, agent: &'static Agent) -> Result<()> {
        self.shared.engine(agent)?.catch_up()
    }

    /// What it has done so far.
    pub fn totals(&self) -> Totals {
        let each = self.shared.engines.iter().filter_map(|engine| Some(engine.get()?.totals()));
        each.fold(Totals::default(), |sum, more| Totals {
            requests: sum.requests + more.requests,
            hidden: sum.hidden + more.hidden,
            blocked: sum.blocked + more.blocked,
            local: sum.local + more.local,
        })
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.runtimes.drain(..).for_each(Runtime::shutdown_background);
    }
}

impl Shared {
    fn engine(&self, agent: &'static Agent) -> Result<&Arc<Engine>> {
        let at = AGENTS.iter().position(|known| std::ptr::eq(*known, agent)).unwrap_or_default();
        self.engines[at].get_or_try_init(|| {
            let relay_ports = self.upstreams.local_ports().into_iter().chain([self.port]).collect();
            let engine =
                Engine::new(&self.options.settings, &self.options.state, |_| Box::new(Behind { agent, relay_ports }))?;
            Ok(Arc::new(engine))
        })
    }
}

/// Valid settings with what the proxy needs: its client's reader is the owner, and an agent's own addresses are nobody's.
fn with_defaults(settings: Value) -> Value {
    let mut settings = if settings.is_null() { json!({}) } else { settings };
    settings["revealToOwner"] = settings["revealToOwner"].as_bool().unwrap_or(true).into();
    let mut allowed = settings["allowlist"]["values"].as_array().cloned().unwrap_or_default();
    allowed.extend(AGENTS.iter().flat_map(|agent| agent.public_values).map(|value| json!(value)));
    settings["allowlist"]["values"] = allowed.into();
    settings
}

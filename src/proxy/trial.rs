//! Tries a proxy with the user's settings, on a store of its own and with a recorder in the provider's place.

use std::{
    net::{Ipv4Addr, TcpListener},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use http_body_util::BodyExt;
use hyper::{Request, body::Incoming};
use serde_json::{Value, json};

use super::{HEALTH_PATH, Options, Proxy, admission::whole, models::Providers, server};
use crate::{
    Error, Result,
    engine::{Completed, Completion, Models},
    protocol::{self, Protocol, Route},
};

const EMAIL: &str = "trial.person@example.org";
const KEY: &str = "ghp_FAKEnotLiveFAKEnotLiveFAKEnotLive0000";
const PATIENCE: Duration = Duration::from_secs(30);

/// A proxy that is being tried.
pub struct Trial {
    proxy: Proxy,
    recorder: String,
    received: Arc<Mutex<String>>,
    _state: tempfile::TempDir,
}

impl Trial {
    /// Fails as `fogclaw serve` would with these settings.
    pub fn start(settings: &Value) -> Result<Self> {
        let failed = |error| Error::file(std::env::temp_dir())(error);
        let (state, listener) =
            (tempfile::tempdir().map_err(failed)?, TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(failed)?);
        let mut settings = if settings.is_object() { settings.clone() } else { json!({}) };
        // They would be downloaded.
        (settings["model"], settings["ner"]) = ("none".into(), json!({}));
        settings["router"]["topicModel"] = "none".into();
        let options = Options {
            settings,
            state: state.path().into(),
            port: 0,
            cwd: None,
            is_owners: true,
            warn: Box::new(|_| {}),
        };
        let proxy = Proxy::start(options)?;
        let recorder = proxy.front("recorder", &format!("http://{}", listener.local_addr().map_err(failed)?))?;
        let received = Arc::new(Mutex::new(String::new()));
        let kept = received.clone();
        server::serve(&proxy.runtimes[0], listener, move |request| record(request, kept.clone())).map_err(failed)?;
        Ok(Self { proxy, recorder, received, _state: state })
    }

    /// For each protocol, its title and what went wrong with a message that holds an address and a key.
    pub fn redaction(&self) -> Vec<(&'static str, Option<String>)> {
        let text = format!("Copy {EMAIL} and {KEY}");
        let message = json!([{ "role": "user", "content": text }]);
        let requests = [
            (Protocol::Messages, "/v1/messages", json!({ "model": "trial", "messages": message })),
            (Protocol::Chat, "/v1/chat/completions", json!({ "model": "trial", "messages": message })),
            (Protocol::Responses, "/v1/responses", json!({ "model": "trial", "input": message })),
            (
                Protocol::Gemini,
                "/v1beta/models/trial:generateContent",
                json!({ "contents": [{ "parts": [{ "text": text }] }] }),
            ),
        ];
        let fault = |path: &str, body: &Value| {
            let reply = fetch(&format!("{}{path}", self.recorder), Some(body)).map_err(|error| error.to_string())?;
            let received = std::mem::take(&mut *self.received.lock().unwrap_or_else(PoisonError::into_inner));
            match [(EMAIL, "an email address"), (KEY, "a key")].iter().find(|(value, _)| received.contains(value)) {
                Some((_, what)) => Err(format!("{what} reached the recorder")),
                None => reply["error"]["message"].as_str().map_or(Ok(()), |why| Err(why.into())),
            }
        };
        requests.iter().map(|(protocol, path, body)| (protocol.title(), fault(path, body).err())).collect()
    }

    /// Why a model of the settings does not answer. It is asked nothing but whether it is there.
    pub fn fault_of(&self, model: &str) -> Option<String> {
        let (instructions, text) = ("Answer in one word.".into(), "Are you there?".into());
        let question = Completion {
            model: model.into(),
            instructions,
            text,
            max_tokens: 16,
            timeout_ms: PATIENCE.as_millis().try_into().ok(),
            abort_ms: None,
        };
        match (Providers { shared: self.proxy.shared.clone(), own: None }).complete(question) {
            Ok(Completed::Answered { .. } | Completed::CutOff { .. }) => None,
            Ok(Completed::TimedOut {}) => Some("it took too long".into()),
            Ok(Completed::Failed { cause }) => Some(cause),
            Err(error) => Some(error.to_string()),
        }
    }
}

async fn record(request: Request<Incoming>, received: Arc<Mutex<String>>) -> hyper::Response<super::body::Outgoing> {
    let route = Route::of("POST", request.uri().path(), Protocol::Chat);
    let body = request.into_body().collect().await.map(|body| body.to_bytes()).unwrap_or_default();
    received.lock().unwrap_or_else(PoisonError::into_inner).push_str(&String::from_utf8_lossy(&body));
    whole(
        route.map(|route| protocol::reply(&route, "trial", "Done")).unwrap_or_default().to_string(),
        "application/json",
    )
}

/// Whether one of our proxies answers at the origin of a URL on this machine. Nothing else is called.
pub fn is_proxy_at(url: &str) -> bool {
    let url = url::Url::parse(url).ok().filter(|url| matches!(url.host_str(), Some("127.0.0.1" | "localhost")));
    url.and_then(|url| fetch(url.join(HEALTH_PATH).ok()?.as_str(), None).ok())
        .is_some_and(|health| health["fogclaw"].is_string())
}

pub(super) fn fetch(url: &str, body: Option<&Value>) -> Result<Value> {
    let answer = server::runtime(1)?.block_on(async {
        let client = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(PATIENCE)
            .build()?;
        body.map_or_else(|| client.get(url), |body| client.post(url).json(body)).send().await?.json().await
    });
    answer.map_err(|error| Error::Refused(error.without_url().to_string()))
}

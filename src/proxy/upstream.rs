//! Where requests go. Only the settings and `fogclaw run` name a server; a request never does.

use std::{
    collections::BTreeMap,
    sync::{PoisonError, RwLock},
    time::Duration,
};

use hyper::{HeaderMap, header::HeaderValue};
use once_cell::sync::OnceCell;
use reqwest::{Client, redirect};
use url::Url;

use super::caller::CREDENTIALS;
use crate::{
    Error, Result,
    config::{Config, Provider},
    protocol::{Protocol, Route},
};

const OFFICIAL: [(&str, &str, Option<&str>); 4] = [
    ("anthropic", "https://api.anthropic.com", None),
    ("openai", "https://api.openai.com", None),
    ("gemini", "https://generativelanguage.googleapis.com", None),
    ("openrouter", "https://openrouter.ai/api", Some("OPENROUTER_API_KEY")),
];
/// Where subscribers are served, unless the settings name another server.
const CHATGPT: &str = "https://chatgpt.com/backend-api/codex";
const CODE_ASSIST: &str = "https://cloudcode-pa.googleapis.com";
const MOUNTS: &str = "/to/";
/// The headers that belong to one connection or to one spelling of the body.
const NOT_PASSED: &str = "host connection keep-alive proxy-connection proxy-authorization te trailer transfer-encoding \
    upgrade http2-settings expect content-length content-encoding accept-encoding x-fogclaw-session alt-svc";
/// What another server than the client's own gets. The rest may be a credential, or name the user.
const FOR_ANY_SERVER: [&str; 4] = ["content-type", "accept", "anthropic-version", "anthropic-beta"];

/// A server, under the name that its models have before the slash.
#[derive(Clone, Debug)]
pub struct Upstream {
    pub name: String,
    pub provider: Provider,
    /// The version is part of its base URL, whatever the path says.
    has_version: bool,
}

pub struct Upstreams {
    configured: BTreeMap<String, Provider>,
    mounted: RwLock<Vec<Upstream>>,
    /// For servers on other machines, which the environment may name a proxy for, and for the rest.
    clients: [OnceCell<Client>; 2],
}

impl Upstreams {
    /// Refuses settings that name a model of an unknown provider.
    pub fn new(config: &Config) -> Result<Self> {
        let upstreams = Self {
            configured: config.proxy.providers.clone(),
            mounted: RwLock::default(),
            clients: Default::default(),
        };
        let reviewer =
            config.guardian.reviewer().filter(|_| config.guardian.enabled).map(|model| ("guardian.model", model));
        let routed = crate::config::Sensitivity::ALL.into_iter().filter_map(|level| config.router.model_for(level));
        for (setting, model) in
            routed.filter(|_| config.router.enabled).map(|model| ("router.local", model)).chain(reviewer)
        {
            let (upstream, _) =
                upstreams.of_model(model).map_err(|problem| Error::Setting { path: setting.into(), problem })?;
            config.router.check_address(model, Some(&upstream.provider.base_url))?;
        }
        Ok(upstreams)
    }

    fn named(&self, name: &str) -> Option<Upstream> {
        let official = OFFICIAL.iter().find(|(known, ..)| *known == name);
        let official =
            official.map(|(_, url, key)| Provider { base_url: (*url).into(), api_key_env: key.map(String::from) });
        Some(Upstream {
            name: name.into(),
            provider: self.configured.get(name).cloned().or(official)?,
            has_version: false,
        })
    }

    /// The server of a `name/model`, and the model's name there.
    pub fn of_model<'a>(&self, model: &'a str) -> Result<(Upstream, &'a str), String> {
        let found = model.split_once('/').and_then(|(name, model)| Some((self.named(name)?, model)));
        found.ok_or_else(|| format!("{model} names no provider of the proxy's. Write it as NAME/MODEL, and give NAME a `baseUrl` under `proxy.providers`"))
    }

    /// Returns the path under which requests go to `base_url`.
    pub fn mount(&self, name: &str, base_url: &str) -> Result<String> {
        let provider = Provider { base_url: base_url.trim().into(), api_key_env: None };
        if !provider.has_valid_url() {
            return Err(Error::Argument(format!(
                "the base URL of the provider `{name}` does not begin with http:// or https://."
            )));
        }
        let mut mounted = self.mounted.write().unwrap_or_else(PoisonError::into_inner);
        mounted.push(Upstream { name: name.into(), provider, has_version: false });
        Ok(format!("{MOUNTS}{}", mounted.len()))
    }

    /// The server that a path's start stands for, if any, and the rest of the path.
    pub fn split<'a>(&self, path: &'a str) -> (Option<Upstream>, &'a str) {
        let mounted = || {
            let rest = path.strip_prefix(MOUNTS)?;
            let (number, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let all = self.mounted.read().unwrap_or_else(PoisonError::into_inner);
            Some((Some(all.get(number.parse::<usize>().ok()?.checked_sub(1)?)?.clone()), rest))
        };
        mounted().unwrap_or((None, path))
    }

    /// The server for a request that is under no such path.
    pub fn usual(&self, route: &Route, headers: &HeaderMap) -> Upstream {
        let name = route.protocol.provider();
        let mut upstream = self.named(name).expect("each protocol's provider is among the official ones");
        let for_subscribers = match route.protocol {
            Protocol::Gemini => route.is_enveloped.then_some(CODE_ASSIST),
            Protocol::Chat | Protocol::Responses => headers.contains_key("chatgpt-account-id").then_some(CHATGPT),
            Protocol::Messages => None,
        };
        if let Some(url) = for_subscribers.filter(|_| !self.configured.contains_key(name)) {
            (upstream.provider.base_url, upstream.has_version) = (url.into(), url == CHATGPT);
        }
        upstream
    }

    /// The ports of those that are on this machine.
    pub fn local_ports(&self) -> Vec<u16> {
        let mounted = self.mounted.read().unwrap_or_else(PoisonError::into_inner);
        let all = self.configured.values().chain(mounted.iter().map(|upstream| &upstream.provider));
        all.filter_map(|provider| Url::parse(&provider.base_url).ok().filter(is_here)?.port_or_known_default())
            .collect()
    }

    /// The client for a server. One that gets real values is never reached through another proxy.
    pub fn client(&self, url: &Url, is_local: bool) -> Result<&Client> {
        let is_direct = is_local || is_here(url);
        self.clients[usize::from(is_direct)].get_or_try_init(|| {
            let builder = Client::builder().redirect(redirect::Policy::none()).connect_timeout(Duration::from_secs(30));
            let built = if is_direct { builder.no_proxy() } else { builder }.build();
            built.map_err(|error| Error::Argument(format!("cannot set up its connections: {error}")))
        })
    }
}

fn is_here(url: &Url) -> bool {
    url.host_str().is_some_and(|host| {
        ["localhost", "[::1]", "0.0.0.0"].contains(&host)
            || host.parse().is_ok_and(|ip: std::net::Ipv4Addr| ip.is_loopback())
    })
}

impl Upstream {
    /// Whether a client with these headers is signed in here with a subscription, and not with a key.
    pub fn is_subscription(&self, headers: &HeaderMap) -> bool {
        let token = headers.get("authorization").and_then(|value| value.to_str().ok()).unwrap_or_default();
        [CHATGPT, CODE_ASSIST].contains(&self.provider.base_url.as_str()) || token.contains("sk-ant-oat")
    }

    /// Its address for a path, whose version may be the end of the base URL too.
    pub fn url(&self, path: &str, query: Option<&str>) -> Result<Url> {
        let mut url = Url::parse(&self.provider.base_url).map_err(|error| Error::Argument(error.to_string()))?;
        let base = url.path().trim_end_matches('/').to_owned();
        let version = ["/v1/", "/v1beta/"]
            .into_iter()
            .find(|version| path.starts_with(version))
            .map(|it| it.trim_end_matches('/'));
        let repeated = version.filter(|version| self.has_version || base.ends_with(version)).unwrap_or_default();
        url.set_path(&(base + &path[repeated.len()..]));
        let query = url.query().into_iter().chain(query).collect::<Vec<_>>().join("&");
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        Ok(url)
    }

    /// The client's `headers` as this server gets them. Only the client's own server gets its credentials.
    pub fn headers(&self, headers: &HeaderMap, protocol: Protocol, is_clients_own: bool) -> Result<HeaderMap> {
        let mut sent = passed_on(headers);
        for name in headers.keys().filter(|name| !is_clients_own && !FOR_ANY_SERVER.contains(&name.as_str())) {
            sent.remove(name);
        }
        sent.insert("accept-encoding", HeaderValue::from_static("identity"));
        let variable =
            self.provider.api_key_env.as_ref().filter(|_| !CREDENTIALS.iter().any(|name| sent.contains_key(*name)));
        let Some(variable) = variable else { return Ok(sent) };
        let (name, scheme) = match protocol {
            Protocol::Messages => ("x-api-key", ""),
            Protocol::Gemini => ("x-goog-api-key", ""),
            Protocol::Chat | Protocol::Responses => ("authorization", "Bearer "),
        };
        let key =
            std::env::var(variable).ok().and_then(|key| HeaderValue::try_from(format!("{scheme}{}", key.trim())).ok());
        sent.insert(
            name,
            key.ok_or_else(|| {
                Error::Argument(format!(
                    "the key of the provider `{}` is to be in {variable}, which is not set.",
                    self.name
                ))
            })?,
        );
        Ok(sent)
    }
}

/// The headers that hold from end to end.
pub fn passed_on(headers: &HeaderMap) -> HeaderMap {
    let passes = |name: &str| !NOT_PASSED.split_whitespace().any(|own| own == name);
    headers
        .iter()
        .filter(|(name, _)| passes(name.as_str()))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

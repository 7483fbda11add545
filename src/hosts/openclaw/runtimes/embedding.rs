//! Texts on their way to an embedder, which the host calls itself.

use napi_derive::napi;

use crate::{
    Error, Result,
    engine::{Change, Engine, Models, Part, Request, Segment},
    hosts::openclaw::{COMMAND, setup},
    text::{Json, Utf16},
};

/// What the host wants vectors of, and from whom.
#[napi(object)]
pub struct Embedding {
    /// All of `openclaw.json`.
    pub host_config: Json,
    pub provider: String,
    /// The address that memory search has been given for it.
    pub base_url: Option<String>,
    pub texts: Vec<Utf16>,
}

/// Hides the values in the texts, unless the embedder is local. With the router on, no other gets any.
pub fn prepare(engine: &Engine, embedding: Embedding, models: &dyn Models) -> Result<Vec<Change>> {
    let Embedding { host_config, provider, base_url, texts } = embedding;
    let router = setup::router_in(&host_config.0);
    if setup::is_local_service(&host_config.0, &router, &provider, base_url.as_deref()) {
        return Ok(Vec::new());
    }
    if router.enabled {
        return Err(Error::Refused(format!(
            "FogClaw's router is on, so nothing was sent to {provider} for embeddings. Run `{COMMAND} setup`."
        )));
    }
    let segments = texts.into_iter().map(|text| Segment { text, ..Segment::new("", Part::Result) }).collect();
    let request = Request { model: format!("{provider}/embeddings"), base_url, segments, ..Request::default() };
    Ok(engine.prepare_request(request, models)?.changes)
}

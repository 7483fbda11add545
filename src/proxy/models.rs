//! The reviewer, at one of the proxy's providers.

use std::{sync::Arc, time::Duration};

use hyper::{HeaderMap, header::HeaderValue};
use serde_json::{Value, json};

use super::{Shared, caller::CREDENTIALS, upstream::Upstream};
use crate::{
    Error, Result,
    engine::{Completed, Completion, ModelFacts, Models},
    protocol::Protocol,
};

/// The providers' models, for one request.
#[derive(Clone)]
pub struct Providers {
    pub shared: Arc<Shared>,
    /// The client's own server and headers. Its key also serves for a reviewer there.
    pub own: Option<(Upstream, HeaderMap)>,
}

impl Models for Providers {
    fn complete(
        &self,
        Completion { model, instructions, text, max_tokens, timeout_ms }: Completion,
    ) -> Result<Completed> {
        let (named, model) = self.shared.upstreams.of_model(&model).map_err(Error::Model)?;
        let own = self.own.as_ref().filter(|(own, _)| own.name == named.name && named.provider.api_key_env.is_none());
        let upstream = own.map_or(&named, |(own, _)| own);
        let messages = json!([{ "role": "user", "content": text }]);
        let (protocol, path, body) = match upstream.name.as_str() {
            "anthropic" => {
                let body =
                    json!({ "model": model, "system": instructions, "messages": messages, "max_tokens": max_tokens });
                (Protocol::Messages, "/v1/messages".into(), body)
            }
            "gemini" => {
                let parts = |text: &str| json!({ "role": "user", "parts": [{ "text": text }] });
                let body = json!({ "systemInstruction": parts(&instructions), "contents": [parts(&text)] });
                (Protocol::Gemini, format!("/v1beta/models/{model}:generateContent"), body)
            }
            name => {
                let messages = json!([{ "role": "system", "content": instructions }, messages[0]]);
                let limit = if name == "openai" { "max_completion_tokens" } else { "max_tokens" };
                (
                    Protocol::Chat,
                    "/v1/chat/completions".into(),
                    json!({ "model": model, "messages": messages, limit: max_tokens }),
                )
            }
        };
        let given = own
            .into_iter()
            .flat_map(|(_, headers)| headers)
            .filter(|(name, _)| CREDENTIALS.contains(&name.as_str()) || *name == "anthropic-beta");
        let mut headers: HeaderMap = given.map(|(name, value)| (name.clone(), value.clone())).collect();
        if protocol == Protocol::Messages {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        let url = upstream.url(&path, None)?;
        let is_local = self.shared.config.router.is_named(&format!("{}/{model}", upstream.name));
        let request = self
            .shared
            .upstreams
            .client(&url, is_local)?
            .post(url)
            .headers(upstream.headers(&headers, protocol, true)?);
        let request = request.json(&body).timeout(Duration::from_millis(timeout_ms.unwrap_or(u32::MAX).into()));
        let answer =
            self.shared.preparing.1.block_on(async { request.send().await?.error_for_status()?.json::<Value>().await });
        Ok(match answer {
            Ok(reply) => completed(&reply),
            Err(error) if error.is_timeout() => Completed::TimedOut {},
            Err(error) => Completed::Failed {
                cause: error.status().map_or_else(
                    || "it is unreachable, or its answer is no JSON".into(),
                    |status| format!("it answered with HTTP status {}", status.as_u16()),
                ),
            },
        })
    }

    fn describe(&self, model: &str) -> Result<ModelFacts> {
        let (upstream, _) = self.shared.upstreams.of_model(model).map_err(Error::Model)?;
        Ok(ModelFacts { base_url: Some(upstream.provider.base_url), ..ModelFacts::default() })
    }
}

/// A reply in any of the three protocols.
fn completed(reply: &Value) -> Completed {
    let (choice, candidate) = (&reply["choices"][0], &reply["candidates"][0]);
    let blocks = [&reply["content"], &candidate["content"]["parts"]].into_iter().filter_map(Value::as_array).flatten();
    let texts = blocks
        .filter(|block| block["thought"] != true)
        .map(|block| &block["text"])
        .chain([&choice["message"]["content"]]);
    let text = texts.filter_map(Value::as_str).collect();
    let is_cut = reply["stop_reason"] == "max_tokens"
        || choice["finish_reason"] == "length"
        || candidate["finishReason"] == "MAX_TOKENS";
    if is_cut { Completed::CutOff { text } } else { Completed::Answered { text } }
}

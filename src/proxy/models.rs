//! The reviewer, at one of the proxy's providers.

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use hyper::{HeaderMap, StatusCode, header::HeaderValue};
use reqwest::RequestBuilder;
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

impl Providers {
    /// The server of a `name/model`, the client's headers if its key serves there, and the model's name there.
    fn server_of<'a>(&self, model: &'a str) -> Result<(Upstream, Option<&HeaderMap>, &'a str)> {
        let named = self.shared.upstreams.of_model(model);
        // The session's own model is where the client reaches it, which no setting need name.
        let takes_clients_key = self.shared.config.guardian.uses_session_model()
            || named.as_ref().is_ok_and(|(named, _)| named.provider.api_key_env.is_none());
        // A local model gets real values, so only at the address that has been checked.
        let is_checked = |own: &Upstream| {
            !self.shared.config.router.is_named(model)
                || named.as_ref().ok().is_none_or(|(named, _)| named.provider.base_url == own.provider.base_url)
        };
        match (&self.own, model.split_once('/')) {
            (Some((own, headers)), Some((name, model))) if own.name == name && takes_clients_key && is_checked(own) => {
                Ok((own.clone(), Some(headers), model))
            }
            _ => named.map(|(named, model)| (named, None, model)).map_err(Error::Model),
        }
    }
}

impl Models for Providers {
    fn complete(
        &self,
        Completion { model, instructions, text, max_tokens, timeout_ms, abort_ms }: Completion,
    ) -> Result<Completed> {
        let (upstream, credentials, model) = self.server_of(&model)?;
        if self.shared.config.guardian.uses_session_model()
            && credentials.is_some_and(|it| upstream.is_subscription(it))
        {
            return Ok(Completed::Failed { cause: "a subscription serves its own agent only".into() });
        }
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
        let given = credentials
            .into_iter()
            .flatten()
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
        let wait = timeout_ms.unwrap_or(u32::MAX);
        let request = request.timeout(Duration::from_millis(wait.max(abort_ms.unwrap_or_default()).into()));
        let (thoughtless, (sender, receiver)) = (without_thinking(&upstream.name, &body), mpsc::channel());
        self.shared.preparing.1.spawn(async move { drop(sender.send(ask(request, thoughtless, body).await)) });
        let Ok(answer) = receiver.recv_timeout(Duration::from_millis(wait.into())) else {
            return Ok(Completed::TimedOut {});
        };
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

/// The body with the provider's switch for thinking turned off, unless that is its default.
fn without_thinking(provider: &str, body: &Value) -> Option<Value> {
    let (key, off) = match provider {
        "anthropic" => return None,
        "gemini" => ("generationConfig", json!({ "thinkingConfig": { "thinkingBudget": 0 } })),
        "openrouter" => ("reasoning", json!({ "enabled": false })),
        _ => ("reasoning_effort", json!("none")),
    };
    let mut body = body.clone();
    body[key] = off;
    Some(body)
}

/// A model that always thinks, or never does, may refuse the switch.
async fn ask(request: RequestBuilder, thoughtless: Option<Value>, body: Value) -> reqwest::Result<Value> {
    if let Some((first, thoughtless)) = request.try_clone().zip(thoughtless) {
        let response = first.json(&thoughtless).send().await?;
        if !matches!(response.status(), StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY) {
            return response.error_for_status()?.json().await;
        }
    }
    request.json(&body).send().await?.error_for_status()?.json().await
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

//! A reviewer behind any OpenAI-compatible endpoint.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::reviewer::{INSTRUCTIONS, Response};
use crate::config::REVIEW_TIMEOUT_MS;

/// Where a reviewer answers, and under which name.
#[derive(Clone, Debug, Deserialize, clap::Args)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    /// An OpenAI-compatible endpoint, up to and including /v1
    #[arg(long, value_name = "URL")]
    pub base_url: String,
    /// The model's name there
    #[arg(long)]
    pub model: String,
    /// Its key, if it needs one
    #[arg(long, env = "FOGCLAW_REVIEWER_KEY", hide_env_values = true)]
    pub api_key: Option<String>,
    /// How long to wait for each answer [default: 12000]
    #[arg(long)]
    pub timeout_ms: Option<u64>,
}

impl Endpoint {
    /// Puts one case to the reviewer.
    pub async fn ask(&self, case: &str) -> Response {
        self.complete(case).await.unwrap_or_else(|error| match error.status() {
            _ if error.is_timeout() => Response::TimedOut,
            Some(status) => Response::Failed(format!("it answered with HTTP status {}", status.as_u16())),
            None if error.is_decode() => Response::Failed("its response was not JSON".into()),
            None if error.is_builder() => Response::Failed("its baseUrl or apiKey is not valid".into()),
            None => Response::Failed("it is unreachable: the connection failed".into()),
        })
    }

    async fn complete(&self, case: &str) -> reqwest::Result<Response> {
        let messages = json!([{ "role": "system", "content": INSTRUCTIONS }, { "role": "user", "content": case }]);
        let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build()?;
        let mut request = client
            .post(format!("{}/chat/completions", self.base_url.trim_end_matches('/')))
            .timeout(Duration::from_millis(self.timeout_ms.unwrap_or(REVIEW_TIMEOUT_MS)))
            .json(&json!({ "model": self.model, "messages": messages, "temperature": 0, "max_tokens": 1024 }));
        if let Some(key) = &self.api_key {
            request = request.bearer_auth(key);
        }
        let response: Value = request.send().await?.error_for_status()?.json().await?;
        let choice = &response["choices"][0];
        Ok(if choice["finish_reason"] == "length" {
            Response::CutOff
        } else {
            Response::Text(choice["message"]["content"].as_str().unwrap_or_default().into())
        })
    }
}

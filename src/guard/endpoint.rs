//! A reviewer behind any OpenAI-compatible endpoint.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::reviewer::{INSTRUCTIONS, Outcome};
use crate::config::REVIEW_TIMEOUT_MS;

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
    pub async fn ask(&self, case: &str) -> Outcome {
        self.complete(case).await.unwrap_or_else(|error| match error.status() {
            _ if error.is_timeout() => Outcome::TimedOut,
            Some(status) => Outcome::Failed(format!("it answered with HTTP status {}", status.as_u16())),
            None if error.is_decode() => Outcome::Failed("its response was not JSON".into()),
            None if error.is_builder() => Outcome::Failed("its baseUrl or apiKey is not valid".into()),
            None => Outcome::Failed("it is unreachable: the connection failed".into()),
        })
    }

    async fn complete(&self, case: &str) -> reqwest::Result<Outcome> {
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
            Outcome::CutOff
        } else {
            Outcome::Answer(choice["message"]["content"].as_str().unwrap_or_default().into())
        })
    }
}

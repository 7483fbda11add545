//! The tools that `FogClaw` gives the agent.

use napi_derive::napi;
use serde::Deserialize;

use super::{Engine, SessionNames};
use crate::{
    Result,
    config::{self, Strategy},
    redact::Inspection,
    text::{Json, utf16},
};

/// A call of one of our own tools.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct OwnToolCall {
    pub session: SessionNames,
    pub tool: String,
    pub params: Json,
}

#[derive(Deserialize)]
struct Inspecting {
    text: String,
    strategy: Option<Strategy>,
    custom_labels: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Shaping {
    placeholders: Vec<String>,
}

impl Engine {
    /// Runs one of our own tools, and returns its result.
    pub fn run_own_tool(&self, OwnToolCall { session, tool, params }: &OwnToolCall) -> Result<Json> {
        self.catch_up()?;
        let inspection = match tool.as_str() {
            "fogclaw_scan" => Inspection::Scan,
            "fogclaw_preview" => Inspection::Preview,
            "fogclaw_redact" => Inspection::Redact,
            "fogclaw_shape" => {
                return self.redactor.shapes(session, &config::parse::<Shaping>(&params.0)?.placeholders).map(Json);
            }
            _ => return self.access_tool(session, tool, &params.0).map(Json),
        };
        let Inspecting { text, strategy, custom_labels } = config::parse(&params.0)?;
        self.redactor
            .inspect(session, inspection, &utf16(&text), strategy, &custom_labels.unwrap_or_default())
            .map(Json)
    }
}

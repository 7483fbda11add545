//! What each trail records. No field holds a value.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::Trail;
use crate::config::{RiskLevel, Sensitivity};

/// A record that is about to be written.
pub trait Entry: Serialize {
    /// The trail that it belongs in.
    const TRAIL: Trail;
}

/// Where a value was met.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Prompt,
    ModelRequest,
    ToolResult,
    Restore,
    Reveal,
    Outbound,
    Erase,
    Unread,
}

/// What was done with the values of one event.
#[derive(Debug, Serialize)]
pub struct RedactionEntry<'a> {
    pub event: Event,
    pub decision: &'a str,
    #[serde(flatten)]
    pub subject: Subject<'a>,
    /// How many values of each label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<BTreeMap<&'a str, usize>>,
    /// The same for those that an earlier record of the session has counted.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub repeated: BTreeMap<&'a str, usize>,
}

impl<'a> RedactionEntry<'a> {
    /// One that counts no value.
    pub fn new(event: Event, decision: &'a str, subject: Subject<'a>) -> Self {
        Self { event, decision, subject, labels: None, repeated: BTreeMap::new() }
    }
}

/// What an event was about.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Subject<'a> {
    Nothing {},
    Model { model: &'a str },
    Tool { tool: &'a str },
    Delivery { tool: &'a str, destination: &'a str },
    Channel { channel: Option<&'a str>, destination: Option<&'a str> },
    Unread { of: Event, by: &'a str },
    Receipt { receipt: &'a str },
    Request { request: &'a str },
    Answer { request: &'a str, placeholder: &'a str, by: &'a str },
}

/// Where one model call went.
#[derive(Debug, Serialize)]
pub struct RoutingEntry<'a> {
    pub query_hash: String,
    pub sensitivity: Sensitivity,
    pub model: &'a str,
    pub policy_rule: Option<&'a str>,
    pub routing_decision: &'a str,
}

/// The decision on one tool call.
#[derive(Debug, Serialize)]
pub struct GuardianEntry<'a> {
    pub tool: &'a str,
    /// With every value hidden. `None` for a private session.
    pub params: Option<&'a Value>,
    pub level: RiskLevel,
    pub decision: &'a str,
    pub reason: &'a str,
    pub by: &'a str,
    pub model: Option<&'a str>,
    pub latency_ms: u128,
}

impl Entry for RedactionEntry<'_> {
    const TRAIL: Trail = Trail::Redaction;
}

impl Entry for RoutingEntry<'_> {
    const TRAIL: Trail = Trail::Routing;
}

impl Entry for GuardianEntry<'_> {
    const TRAIL: Trail = Trail::Guardian;
}

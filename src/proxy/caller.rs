//! What a request's headers say of its client.

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use hyper::{HeaderMap, http::request::Parts};
use serde_json::{Value, json};

use crate::{
    engine::Caller,
    hosts::agent::{AGENTS, Agent},
    protocol::{Protocol, Reading},
};

/// The headers that hold a key or a token.
pub const CREDENTIALS: [&str; 4] = ["authorization", "x-api-key", "x-goog-api-key", "api-key"];
const CONVERSATIONS: [&str; 8] = [
    "x-fogclaw-session",
    "x-claude-code-session-id",
    "x-opencode-session-id",
    "thread-id",
    "session-id",
    "session_id",
    "x-session-id",
    "x-session-affinity",
];
const PARENTS: [&str; 2] = ["x-parent-session-id", "x-codex-parent-thread-id"];
const SUBAGENTS: [&str; 2] = ["x-claude-code-agent-id", "x-openai-subagent"];

fn first<'a>(headers: &'a HeaderMap, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| headers.get(*name)?.to_str().ok().filter(|value| !value.is_empty()))
}

/// The protocol of a request whose path does not say.
pub fn usual_protocol(Parts { headers, uri, .. }: &Parts) -> Protocol {
    let path_has = |words: &[&str]| words.iter().any(|word| uri.path().contains(word));
    if headers.contains_key("anthropic-version") || path_has(&["/messages"]) {
        Protocol::Messages
    } else if headers.contains_key("x-goog-api-key") || path_has(&["/v1beta", "/v1alpha", "/v1internal", ":"]) {
        Protocol::Gemini
    } else if headers.contains_key("x-api-key") {
        Protocol::Messages
    } else {
        Protocol::Chat
    }
}

/// The agent that the client says it is.
pub fn named_agent(headers: &HeaderMap) -> Option<&'static Agent> {
    let name = first(headers, &["user-agent"]).unwrap_or_default().to_lowercase();
    AGENTS.into_iter().find(|agent| name.starts_with(agent.user_agent))
}

/// For any other client: the agent whose table has most of its tools, or else the one that is at home in the protocol.
pub fn likely_agent(protocol: Protocol, tools: &[String]) -> &'static Agent {
    let usual = ["claude", "opencode", "codex", "gemini"][protocol as usize];
    let fit = |agent: &&Agent| {
        (tools.iter().filter(|tool| (agent.profile.tools)().knows(tool)).count(), agent.program == usual)
    };
    AGENTS.into_iter().max_by_key(fit).unwrap_or(AGENTS[0])
}

pub fn caller(Parts { headers, uri, .. }: &Parts, reading: &Reading, is_owner: bool) -> Caller {
    let in_query = uri.query().unwrap_or_default().split('&').find(|pair| pair.starts_with("key="));
    let credentials = CREDENTIALS
        .map(|name| first(headers, &[name]).map(|given| account_of(given, reading).unwrap_or_else(|| given.into())));
    Caller {
        credential: json!([credentials, in_query]).to_string(),
        conversation: first(headers, &CONVERSATIONS).map(String::from).or_else(|| reading.conversation.clone()),
        parent: first(headers, &PARENTS).map(String::from),
        continues: reading.continues.clone(),
        is_subagent: first(headers, &SUBAGENTS).is_some_and(|kind| kind != "compact"),
        is_owner,
        hosted: None,
    }
}

/// A subscriber's token is renewed in mid-conversation, so they are known by their account.
fn account_of(credential: &str, reading: &Reading) -> Option<String> {
    let token = credential.strip_prefix("Bearer ")?;
    if token.starts_with("sk-ant-oat") {
        return reading.account.clone();
    }
    if token.starts_with("ya29.") {
        // Google's has no account in it, and the session's id is then all that tells two apart.
        return reading.conversation.as_ref().map(|_| "google".into());
    }
    let claims: Value = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()?;
    claims["sub"].as_str().map(|subject| json!([claims["iss"], subject]).to_string())
}

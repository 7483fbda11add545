//! Where a tool call takes its arguments.

use napi_derive::napi;
use serde_json::Value;
use url::Url;

use super::{Call, simple_command::sole_url};

pub const MESSAGE: &str = "message";

const FILE_TOOLS: [&str; 13] = [
    "read",
    "write",
    "edit",
    "apply_patch",
    "ls",
    "find",
    "grep",
    "memory_get",
    "fs_read",
    "fs_write",
    "fs_delete",
    "fs_move",
    "skill_workshop",
];

/// These hand their arguments to this session, to its subagents, or to further calls that we see one by one.
const SESSION_TOOLS: [&str; 14] = [
    "sessions_spawn",
    "sessions_yield",
    "subagents",
    "agents_wait",
    "create_goal",
    "get_goal",
    "update_goal",
    "progress_card",
    "tool_search",
    "tool_describe",
    "fogclaw_request_access",
    "fogclaw_requests",
    "fogclaw_resolve",
    "memory_search",
];
const FORWARDING_TOOLS: [&str; 5] =
    ["tool_call", "tool_search_code", "fogclaw_scan", "fogclaw_preview", "fogclaw_redact"];

/// A conversation on a channel.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct Chat {
    pub channel: Option<String>,
    pub id: Option<String>,
}

impl Chat {
    /// One spelling for the several that the host uses: `4242`, `telegram:4242`, `user:4242`.
    pub fn address(&self) -> Option<String> {
        let (channel, id) = (self.channel.as_deref().unwrap_or_default(), self.id.as_deref()?);
        let id = id.strip_prefix(&format!("{channel}:")).unwrap_or(id);
        let id = ["user:", "chat:", "channel:", "group:"].iter().find_map(|kind| id.strip_prefix(kind)).unwrap_or(id);
        Some(format!("{channel}:{id}").to_lowercase())
    }
}

/// Where a call takes its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// Placeholders stay as they are.
    Session,
    /// A file on this machine, or a command that only reads here.
    Local,
    /// The chat that the run came from, so the same as a reply.
    Reply,
    /// Anything else, by the name that an approval is kept under.
    Elsewhere(String),
}

/// Whether placeholders in this tool's result are the session's own.
pub fn stays_in_session(tool: &str) -> bool {
    tool != "memory_search" && SESSION_TOOLS.contains(&tool)
}

pub fn of(call: &Call) -> Destination {
    let text = |key: &str| call.params.get(key).and_then(Value::as_str);
    let tool = call.tool.as_str();
    if call.code_mode || SESSION_TOOLS.contains(&tool) || FORWARDING_TOOLS.contains(&tool) {
        return Destination::Session;
    }
    if FILE_TOOLS.contains(&tool) {
        return Destination::Local;
    }
    if tool == "ask_user" {
        return Destination::Reply;
    }
    if !has_one_destination(call) {
        return Destination::Elsewhere(call.params.to_string());
    }
    if tool == MESSAGE && call.params.get("targets").is_none() {
        let channel = text("channel").map(String::from).or_else(|| call.chat.channel.clone());
        let address = Chat { channel, id: text("target").or(text("to")).map(String::from) }.address();
        let other_channel = text("channel").filter(|channel| Some(*channel) != call.chat.channel.as_deref());
        let address = address.or(other_channel.map(String::from));
        let elsewhere = address.filter(|address| Some(address) != call.chat.address().as_ref());
        return elsewhere.map_or(Destination::Reply, Destination::Elsewhere);
    }
    if let Some(command) = call.command() {
        return Destination::Elsewhere(sole_url(command).and_then(|url| host(&url)).unwrap_or_else(|| command.into()));
    }
    let url = text("url").or(text("targetUrl"));
    let named = ["targets", "target", "to", "conversationRef", "sessionKey", "node", "channel"];
    let named = || {
        named
            .iter()
            .find_map(|key| call.params.get(key))
            .map(|to| to.as_str().map_or_else(|| to.to_string(), String::from))
    };
    Destination::Elsewhere(match url {
        Some(url) => host(url).unwrap_or_else(|| url.into()),
        // A search goes to one engine. Other tools can reach many places that their arguments do not name.
        None if tool.ends_with("_search") => tool.into(),
        None => named().unwrap_or_else(|| call.params.to_string()),
    })
}

/// Whether nothing else in the call can take a value to a second place.
fn has_one_destination(call: &Call) -> bool {
    let given = |keys: &[&str]| keys.iter().filter(|key| !call.params[**key].is_null()).count();
    let is_fetched = |key: &str| !call.params[key].is_null() && call.params[key].to_string().contains("://");
    match call.tool.as_str() {
        MESSAGE => {
            given(&["channelId", "channelIds", "chatId", "userId", "gatewayUrl"]) == 0
                && given(&["target", "to"]) <= 1
                && !["media", "mediaUrl", "attachments", "path", "filePath"].into_iter().any(is_fetched)
        }
        _ if call.command().is_some() => given(&["env", "node"]) == 0 && call.params["host"] != "node",
        _ => given(&["url", "targetUrl"]) <= 1,
    }
}

fn host(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let host = url.host_str()?;
    Some(url.port().map_or_else(|| host.into(), |port| format!("{host}:{port}")))
}

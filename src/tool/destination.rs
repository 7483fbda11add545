//! Where a tool call takes its arguments.

use napi_derive::napi;
use url::Url;

use super::{Action, Call, Role, Tools, simple_command::sole_url};
use crate::config::RiskLevel;

/// A conversation on a channel.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct Chat {
    /// The name of the channel.
    pub channel: Option<String>,
    /// The chat's id there, in any of the host's spellings.
    pub id: Option<String>,
}

impl Chat {
    /// One spelling for the several that a host uses, with and without the channel or the kind of chat.
    pub fn address(&self, tools: &Tools) -> Option<String> {
        let (channel, id) = (self.channel.as_deref().unwrap_or_default(), self.id.as_deref()?);
        let id = id.strip_prefix(&format!("{channel}:")).unwrap_or(id);
        let id = tools.messages.id_prefixes.iter().find_map(|kind| id.strip_prefix(kind)).unwrap_or(id);
        Some(format!("{channel}:{id}").to_lowercase())
    }
}

/// Where a call takes its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// The session itself, so placeholders stay as they are.
    Session,
    /// A file on this machine, or a command that only reads here.
    Local,
    /// The chat that the run came from, so the same as a reply.
    Reply,
    /// Anything else, by the name that an approval is kept under.
    Elsewhere(String),
}

pub fn of(call: &Call, action: &Action) -> Destination {
    let (keys, messages) = (&call.tools.keys, &call.tools.messages);
    if call.code_mode || call.forwards() || call.is(Role::InSession) || call.is(Role::KeepsPlaceholders) {
        return Destination::Session;
    }
    let only_reads_here = call.command().is_some() && action.risk.level == RiskLevel::Safe && !action.sends();
    if only_reads_here || call.changes_files() || call.is(Role::Local) {
        return Destination::Local;
    }
    if call.is(Role::Replies) {
        return Destination::Reply;
    }
    if !has_one_destination(call) {
        return Destination::Elsewhere(call.params.to_string());
    }
    if call.is(Role::Messages) && call.params.get(&messages.chats).is_none() {
        let given = call.text(&messages.channel);
        let channel = given.map(String::from).or_else(|| call.chat.channel.clone());
        let id = messages.chat.iter().find_map(|key| call.text(key)).map(String::from);
        let other_channel = given.filter(|channel| Some(*channel) != call.chat.channel.as_deref());
        let address = Chat { channel, id }.address(call.tools).or(other_channel.map(String::from));
        let elsewhere = address.filter(|address| Some(address) != call.chat.address(call.tools).as_ref());
        return elsewhere.map_or(Destination::Reply, Destination::Elsewhere);
    }
    if let Some(command) = call.command() {
        let url = Some(command).filter(|_| action.sends()).and_then(sole_url);
        return Destination::Elsewhere(url.and_then(|url| host(&url)).unwrap_or_else(|| command.into()));
    }
    let recipient = keys.recipient.iter().find_map(|key| call.params.get(key));
    Destination::Elsewhere(match keys.url.iter().find_map(|key| call.text(key)) {
        Some(url) => host(url).unwrap_or_else(|| url.into()),
        // Other tools can reach many places that their arguments do not name.
        None if call.is(Role::SearchEngine) => call.tool.clone(),
        None => {
            let to = recipient.unwrap_or(&call.params);
            to.as_str().map_or_else(|| to.to_string(), String::from)
        }
    })
}

/// Whether nothing else in the call can take a value to a second place.
fn has_one_destination(call: &Call) -> bool {
    let (Call { params, tools, .. }, messages) = (call, &call.tools.messages);
    let given = |keys: &[String]| keys.iter().filter(|key| !params[*key].is_null()).count();
    if call.is(Role::Messages) {
        let is_fetched = |key: &String| params[key].to_string().contains("://");
        given(&messages.detours) == 0 && given(&messages.chat) <= 1 && !messages.media.iter().any(is_fetched)
    } else if call.command().is_some() {
        params[&tools.keys.variables].is_null() && !tools.signs.remote.is_in(params)
    } else {
        given(&tools.keys.url) <= 1
    }
}

fn host(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let host = url.host_str()?;
    Some(url.port().map_or_else(|| host.into(), |port| format!("{host}:{port}")))
}

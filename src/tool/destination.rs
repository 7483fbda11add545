//! Where a tool call takes its arguments.

use std::{collections::BTreeSet, sync::LazyLock};

use napi_derive::napi;
use regex::Regex;
use serde_json::Value;
use url::{Host, Url};

use super::{Action, Call, Role, Tools, addresses::addresses, marked::is_marked};
use crate::config::RiskLevel;

/// What a model server answers, on whichever port it listens.
static MODEL_ROUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"/(chat/completions|v1/(messages|responses|completions|embeddings)|v1beta/models|api/generate)\b")
        .expect("the tests run it")
});
/// The usual ports of Ollama and LM Studio, and of SOCKS, Squid, Privoxy and Tor.
const RELAY_PORTS: [u16; 6] = [11434, 1234, 1080, 3128, 8118, 9050];

const INTERPRETERS: [&str; 14] =
    ["python", "node", "deno", "bun", "npx", "uv", "ruby", "perl", "php", "awk", "sh", "bash", "zsh", "make"];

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
        // A host sends to a phone number without the signs that group it.
        let id = if id.starts_with('+') { id.replace([' ', '-', '.', '(', ')'], "") } else { id.into() };
        Some(format!("{channel}:{id}").to_lowercase())
    }

    /// The addresses of those that a call sends a message to.
    pub fn addresses_in(call: &Call) -> Vec<String> {
        let messages = &call.tools.messages;
        let channel = call.text(&messages.channel).map(String::from).or_else(|| call.chat.channel.clone());
        let ids = call.texts(&messages.chat).chain(call.texts(std::slice::from_ref(&messages.chats)));
        let address = |id: &str| Self { channel: channel.clone(), id: Some(id.into()) }.address(call.tools);
        ids.filter(|_| call.is(Role::Messages)).filter_map(address).collect()
    }
}

/// Where a call takes its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// The session itself, so placeholders stay as they are.
    Session,
    /// This machine's files and programs.
    Local,
    /// The chat that the run came from, so the same as a reply.
    Reply,
    /// The text of a job, which runs when nobody can be asked.
    Job,
    /// Anything else.
    Elsewhere(Place),
}

/// Something outside this machine's files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// A host, a chat or a recipient. For a call that can reach any place, it is the whole call.
    pub name: String,
    /// How it is reached: a tool with its action, or a command's programs.
    pub way: String,
    /// The hosts and recipients that the call spells out. One that is a value is not among them.
    pub addresses: BTreeSet<String>,
    /// `name` is the whole call.
    pub is_open: bool,
    /// Its port, if it is a program on this machine that is not known to pass things on.
    pub loopback: Option<u16>,
}

impl Place {
    /// What calls have in common that differ only in their values and their prose.
    pub fn kind(&self) -> String {
        let addresses = self.addresses.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        if addresses.is_empty() { self.way.clone() } else { format!("{} ({addresses})", self.way) }
    }

    /// Whether a call of the same kind could reach some other place.
    pub fn is_vague(&self) -> bool {
        let runs_code = |program: &str| {
            let name = program
                .split(' ')
                .next()
                .unwrap_or_default()
                .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            INTERPRETERS.contains(&name) || name.contains(['/', '.'])
        };
        self.is_open && (self.addresses.is_empty() || self.way.split(" + ").any(runs_code))
    }

    /// Without a call's prose, for a list.
    pub fn title(&self) -> String {
        if self.is_open { self.kind() } else { self.name.clone() }
    }
}

pub fn of(call: &Call, action: &Action) -> Destination {
    let (keys, messages) = (&call.tools.keys, &call.tools.messages);
    if call.code_mode || call.forwards() || call.is(Role::InSession) || call.is(Role::KeepsPlaceholders) {
        return Destination::Session;
    }
    if call.changes_files() || call.is(Role::Local) {
        return Destination::Local;
    }
    if call.is(Role::Replies) {
        return Destination::Reply;
    }
    if call.is(Role::Schedules) && action.risk.level == RiskLevel::Destructive {
        return Destination::Job;
    }
    if let Some(command) = call.command() {
        return of_command(call, command, action);
    }
    let way = call.text(&keys.action).map_or_else(|| call.tool.clone(), |job| format!("{}/{job}", call.tool));
    let open =
        |name: String| Place { name, way: way.clone(), addresses: addresses(call), is_open: true, loopback: None };
    let named = |name: String| {
        let addresses =
            name.rsplit(':').next().filter(|id| !is_marked(id)).map(str::to_lowercase).into_iter().collect();
        Place { name, way: way.clone(), addresses, ..Place::default() }
    };
    if !has_one_destination(call) {
        return Destination::Elsewhere(open(call.params.to_string()));
    }
    if call.is(Role::Messages) && call.params.get(&messages.chats).is_none() {
        let given = call.text(&messages.channel);
        let channel = given.map(String::from).or_else(|| call.chat.channel.clone());
        let id = messages.chat.iter().find_map(|key| call.text(key)).map(String::from);
        let other_channel = given.filter(|channel| Some(*channel) != call.chat.channel.as_deref());
        let address = Chat { channel, id }.address(call.tools).or(other_channel.map(String::from));
        let elsewhere = address.filter(|address| Some(address) != call.chat.address(call.tools).as_ref());
        return elsewhere.map_or(Destination::Reply, |address| Destination::Elsewhere(named(address)));
    }
    let recipient = keys.recipient.iter().find_map(|key| call.params.get(key));
    Destination::Elsewhere(match (keys.url.iter().find_map(|key| call.text(key)), recipient) {
        (Some(url), _) => of_url(url, &way).unwrap_or_else(|| named(url.into())),
        // Other tools can reach many places that their arguments do not name.
        _ if call.is(Role::SearchEngine) => Place { name: call.tool.clone(), way: way.clone(), ..Place::default() },
        (_, Some(to)) => {
            let mut place = named(to.as_str().map_or_else(|| to.to_string(), String::from));
            // A copy may go to somebody else.
            place.addresses.extend(addresses(call));
            place
        }
        (_, None) => open(call.params.to_string()),
    })
}

fn of_command(call: &Call, command: &str, action: &Action) -> Destination {
    let (outlets, is_alone) = (&action.outlets, has_one_destination(call));
    let only_reads_here = action.risk.level == RiskLevel::Safe && !action.sends();
    if only_reads_here || (is_alone && !outlets.unnamed && outlets.urls.is_empty()) {
        return Destination::Local;
    }
    let reached: Vec<_> = outlets.urls.iter().map(|url| of_url(url, "curl")).collect();
    let sole = reached.first().filter(|first| is_alone && !outlets.unnamed && reached.iter().all(|to| to == *first));
    Destination::Elsewhere(sole.cloned().flatten().unwrap_or_else(|| Place {
        name: if is_alone { command.into() } else { call.params.to_string() },
        way: outlets.programs.iter().map(String::as_str).collect::<Vec<_>>().join(" + "),
        addresses: addresses(call),
        is_open: true,
        loopback: None,
    }))
}

pub(super) fn of_url(text: &str, way: &str) -> Option<Place> {
    let whole = if text.contains("://") { text.into() } else { format!("http://{text}") };
    // Programs disagree on where the host of such a URL ends.
    let authority = whole.split_once("://")?.1.split(['/', '?', '#']).next()?;
    let url = Url::parse(&whole).ok().filter(|_| !authority.contains(['\\', '{', '$', ' ']))?;
    let is_loopback = match url.host()? {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback() || address.is_unspecified(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    let is_plain = |port: &u16| is_loopback && !RELAY_PORTS.contains(port) && !MODEL_ROUTE.is_match(url.path());
    let host = url.host_str()?;
    Some(Place {
        name: url.port().map_or_else(|| host.into(), |port| format!("{host}:{port}")),
        way: way.into(),
        addresses: [host.into()].into(),
        is_open: false,
        loopback: url.port_or_known_default().filter(is_plain),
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
        let variables = &params[&tools.keys.variables];
        (variables.is_null() || *variables == Value::Object(serde_json::Map::new()))
            && !tools.signs.remote.is_in(params)
    } else {
        given(&tools.keys.url) <= 1
    }
}

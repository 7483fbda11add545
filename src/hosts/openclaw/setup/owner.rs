//! Who the owner is on a channel. To the host it is only whom `commands.ownerAllowFrom` names: a channel's own
//! `allowFrom` lets people talk to the agent, and makes none of them the owner.

use std::collections::BTreeSet;

use serde_json::Value;

use super::gap::{Gap, GapKind};
use super::path::Path;
use super::places::{CHANNEL_ALIASES, OWNERS, SENDERS};
use crate::{Error, Result};

/// An entry of a list of people.
struct Sender {
    /// `None` if the entry holds for every channel.
    channel: Option<String>,
    id: String,
}

impl Sender {
    fn parse(entry: &Value) -> Self {
        let text = entry.as_str().map_or_else(|| entry.to_string(), |text| text.trim().into());
        // An id may have a colon of its own, as in `@ann:example.org` or `user:123`.
        let is_channel = |name: &str| name != "user" && name.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
        match text.split_once(':').filter(|(name, _)| is_channel(name)) {
            Some((name, id)) => {
                let name = name.to_lowercase();
                let alias = CHANNEL_ALIASES.iter().find(|(alias, _)| *alias == name);
                Self { channel: Some(alias.map_or(name, |(_, channel)| (*channel).into())), id: id.trim().into() }
            }
            None => Self { channel: None, id: text },
        }
    }

    /// The host passes over a wildcard, and over the form `<channel>:user:<id>`.
    fn owns(&self, channel: &str) -> bool {
        let is_passed_over = |id: &str| id.strip_prefix("user:").is_some_and(|rest| !rest.contains(':'));
        !matches!(self.id.as_str(), "" | "*")
            && self.channel.as_ref().is_none_or(|own| own == channel && !is_passed_over(&self.id))
    }
}

/// The channels that are configured and switched on.
fn channels(config: &Value) -> impl Iterator<Item = &str> {
    let configured = config["channels"].as_object().into_iter().flatten();
    configured
        .filter(|(name, settings)| {
            !matches!(name.as_str(), "defaults" | "modelByChannel")
                && settings["enabled"] != false
                && config["plugins"]["entries"][name]["enabled"] != false
        })
        .map(|(name, _)| name.as_str())
}

/// A gap for each channel on which nobody is the owner.
pub(super) fn missing(config: &Value) -> Vec<Gap> {
    let owners: Vec<_> =
        Path::new(OWNERS).find(config, "*").into_iter().map(|(_, entry)| Sender::parse(entry)).collect();
    let gap = |channel: &str| {
        let problem = format!(
            "Nobody is the owner on {channel}. There, replies show placeholders and no real values, /fogclaw does not \
             answer, and nobody can be asked for an approval."
        );
        let command = format!("openclaw fogclaw setup --owner {channel}:");
        let fix = match only_sender(config, channel) {
            Some(id) => format!("Its settings name one person. If that is you, run `{command}{id}`."),
            None => format!("Run `{command}YOUR_ID`, with your user id on {channel}."),
        };
        Gap::new(GapKind::Owner, &Path::new("channels").key(channel), problem, fix)
    };
    channels(config).filter(|channel| !owners.iter().any(|owner| owner.owns(channel))).map(gap).collect()
}

/// The id of the one person whom a channel lets in, if it is fit to stand in a command line.
fn only_sender(config: &Value, channel: &str) -> Option<String> {
    let settings = Path::new("channels").key(channel);
    let senders = SENDERS.iter().flat_map(|list| settings.find(config, list)).map(|(_, entry)| Sender::parse(entry));
    let mut ids = senders
        .map(|Sender { channel: own, id }| {
            // Any other prefix names a group, or no id.
            own.is_none_or(|own| own == channel).then(|| id.trim_start_matches("user:").to_owned())
        })
        .collect::<Option<BTreeSet<_>>>()?;
    let is_handle = |id: &str| id.starts_with('@') && !id.contains(':');
    let is_plain = |id: &str| !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || "@.+:_-".contains(c));
    ids.pop_first().filter(|id| ids.is_empty() && is_plain(id) && !is_handle(id))
}

/// What `--owner` was given, as an entry that the host takes for an owner.
pub(super) fn entry(config: &Value, given: &str) -> Result<String> {
    let sender = Sender::parse(&given.into());
    if let Some(channel) = channels(config).find(|channel| sender.channel.is_some() && sender.owns(channel)) {
        return Ok(format!("{channel}:{}", sender.id));
    }
    let known = channels(config).collect::<Vec<_>>().join(", ");
    Err(Error::Argument(if known.is_empty() {
        "--owner needs a channel, and none is switched on. Add one with `openclaw channels add`.".into()
    } else {
        format!("--owner takes a channel and one user id, as in telegram:123456789. Your channels: {known}.")
    }))
}

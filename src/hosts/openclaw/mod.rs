//! `OpenClaw`, with `FogClaw` as its plugin.
//!
//! [`OpenClaw`] is what the engine knows of it. [`setup`] plans the changes to its settings, [`doctor`] checks them,
//! and [`uninstall`] plans the way out.

pub mod doctor;
mod jobs;
mod markers;
mod masks;
mod pdf;
mod relays;
pub mod runtimes;
pub mod setup;
mod stubs;
pub mod uninstall;

use std::{env, path::PathBuf, sync::LazyLock};

use serde_json::{Map, Value};

use crate::{
    config::{Config, Sensitivity},
    engine::{Asking, Call, Chat, Hint, Host, MaskedIn, Profile, Recovered, Seen, SessionNames, Tools},
};

/// The plugin's command.
pub const COMMAND: &str = "openclaw fogclaw";

/// What holds for every installation.
pub const PROFILE: Profile = Profile {
    redacts: true,
    tools,
    asking: Asking::ByApproval,
    longest_question: 512,
    command: COMMAND,
    own_documents: &["fogclaw/setup.json"],
    setup_command: "openclaw fogclaw setup",
    script_of: |_| None,
    markers: markers::MARKERS,
    is_subagent: markers::is_subagent,
};

/// Its tools, its files and its command.
pub fn tools() -> &'static Tools {
    static TOOLS: LazyLock<Tools> =
        LazyLock::new(|| toml::from_str(include_str!("tools.toml")).expect("the tests parse it"));
    &TOOLS
}

/// One installation.
pub struct OpenClaw {
    /// The setting by which it sends memory to a provider that is not named as local.
    cloud_embedder: Option<String>,
    pdf_model: pdf::PdfModel,
    masks: masks::Masks,
    relay_ports: Vec<u16>,
    question_chats: Vec<Chat>,
}

impl OpenClaw {
    /// `host_config` is the content of `openclaw.json`.
    pub fn new(host_config: &Value, config: &Config) -> Self {
        Self {
            cloud_embedder: setup::cloud_embedders(host_config, &config.router).pop(),
            pdf_model: pdf::PdfModel::new(host_config),
            masks: masks::Masks::new(),
            relay_ports: relays::ports(host_config),
            question_chats: relays::question_chats(host_config),
        }
    }
}

impl Host for OpenClaw {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn leak(&self) -> Option<String> {
        let setting = self.cloud_embedder.as_ref()?;
        Some(format!(
            "FogClaw must keep this conversation on your machine, but memory search may send it to a cloud embedder. \
             Set `{setting}` to \"local\" or \"none\", or run `{COMMAND} setup`."
        ))
    }

    fn relay_ports(&self) -> &[u16] {
        &self.relay_ports
    }

    fn question_chats(&self) -> &[Chat] {
        &self.question_chats
    }

    fn overrides(&self, call: &Call, level: Sensitivity) -> Map<String, Value> {
        let mut overrides = jobs::overrides(&call.tool, &call.params, level);
        overrides.extend(self.pdf_model.overrides(&call.tool, &call.params));
        overrides
    }

    fn noted_level(&self, text: &[u16]) -> Option<Sensitivity> {
        jobs::level_in(text)
    }

    fn see(&self, names: &SessionNames, seen: Seen) {
        self.masks.see(names, seen);
    }

    fn recover(&self, names: &SessionNames, text: &[u16], place: MaskedIn) -> Option<Recovered> {
        self.masks.recover(names, text, place)
    }

    fn hints<'t>(&self, text: &'t [u16], place: MaskedIn) -> Vec<Hint<'t>> {
        masks::hints(text, place)
    }

    fn damage(&self, call: &Call, text: &[u16]) -> Option<&'static str> {
        masks::would_damage(call, text).then_some(
            "it holds a masked secret, such as `***]`, which would be written in the real one's place. Read the file \
             again, and use the placeholders that you get.",
        )
    }
}

/// Its state folder, for a command that runs outside it.
pub fn state_folder() -> PathBuf {
    env::var_os("OPENCLAW_STATE_DIR")
        .map_or_else(|| env::home_dir().unwrap_or_default().join(".openclaw"), PathBuf::from)
}

/// Whether this process was started by one of the agent's commands.
pub fn is_agents_command() -> bool {
    env::var_os("OPENCLAW_SHELL").is_some_and(|caller| caller == "exec")
}

/// Why a call to this model was stopped, which came by a way on which its text cannot be changed.
pub fn unprotected_call(model: &str) -> String {
    format!(
        "FogClaw cannot protect this call to {model}, so nothing was sent. List its provider under `models.providers` \
         in openclaw.json and restart the gateway, or name the model as fogclaw/{model}."
    )
}

/// Whether `openclaw.json` lets the plugin load and protect.
pub fn is_switched_on(config: &Value) -> bool {
    let plugins = &config["plugins"];
    let entry = &plugins["entries"]["fogclaw"];
    let lists = |key: &str| plugins[key].as_array().map(|ids| (ids.is_empty(), ids.contains(&"fogclaw".into())));
    [&plugins["enabled"], &entry["enabled"], &entry["config"]["enabled"]].iter().all(|enabled| **enabled != false)
        && entry.is_object()
        && lists("deny").is_none_or(|(_, denied)| !denied)
        && lists("allow").is_none_or(|(open, allowed)| open || allowed)
}

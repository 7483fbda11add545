//! An agent that reaches us through the proxy.

use std::{
    env,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use regex::Regex;

use super::{claude_code, codex, gemini_cli, openclaw, opencode};
use crate::{
    Error, Result,
    engine::{Asking, Host, Markers, Profile, Prompts, Tools},
};

/// Those that we know.
pub static AGENTS: [&Agent; 4] = [&claude_code::AGENT, &codex::AGENT, &gemini_cli::AGENT, &opencode::AGENT];
/// Set for the agent that `fogclaw run` starts, and so for its commands.
pub const RUN_VARIABLE: &str = "FOGCLAW_PROXY";

/// All that we know of one.
pub struct Agent {
    /// As its makers write it.
    pub title: &'static str,
    /// Its command.
    pub program: &'static str,
    /// How its `User-Agent` begins, in small letters.
    pub user_agent: &'static str,
    pub profile: Profile,
    pub prompts: LazyLock<Prompts>,
    /// Addresses in its own prompt, which are nobody's.
    pub public_values: &'static [&'static str],
    /// Changes a launch so that every model request goes to the proxy.
    pub redirect: fn(&mut Launch) -> Result<()>,
}

/// An agent that is about to be started.
pub struct Launch<'a> {
    /// Its program, as the user named it.
    pub program: &'a Path,
    pub args: Vec<String>,
    /// To set, besides those that we have.
    pub variables: Vec<(String, OsString)>,
    /// The proxy's own address, for the providers of the settings.
    pub url: &'a str,
    /// Gives the proxy's address for a provider's name and the base URL that the agent would have used.
    pub front: &'a dyn Fn(&str, &str) -> Result<String>,
    /// A folder for files that last as long as the agent runs.
    pub scratch: &'a Path,
    /// Its own folder, if a host starts it with the settings in that alone.
    pub home: Option<&'a Path>,
}

impl Launch<'_> {
    pub(super) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.push((name.into(), value.into()));
    }

    /// The address to use in the place of `base_url`. With none, that of the provider in the settings.
    pub(super) fn in_front_of(&self, provider: &str, base_url: Option<&str>, version: &str) -> Result<String> {
        base_url.map_or_else(|| Ok(format!("{}{version}", self.url)), |base_url| (self.front)(provider, base_url))
    }
}

/// One agent behind a proxy that sends to these ports of this machine, or listens on them.
pub struct Behind {
    pub agent: &'static Agent,
    pub relay_ports: Arc<[u16]>,
}

impl Host for Behind {
    fn profile(&self) -> &Profile {
        &self.agent.profile
    }

    fn prompts(&self) -> Option<&Prompts> {
        Some(&self.agent.prompts)
    }

    fn relay_ports(&self) -> &[u16] {
        &self.relay_ports
    }
}

/// What holds for all of them but their tools.
pub(super) const fn profile(tools: fn() -> &'static Tools) -> Profile {
    Profile {
        redacts: true,
        tools,
        asking: Asking::InReply,
        longest_question: 2000,
        command: "fogclaw",
        setup_command: "",
        script_of: |_| None,
        // The state folder may be OpenClaw's too.
        own_documents: openclaw::PROFILE.own_documents,
        markers: Markers::NONE,
        is_subagent: |_| false,
    }
}

/// The patterns of [`Prompts`]. An empty one matches nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Patterns {
    pub context: &'static str,
    pub attachment: &'static str,
    pub relayed: &'static str,
    pub interjection: &'static str,
    pub folder: &'static str,
}

impl From<Patterns> for Prompts {
    fn from(patterns: Patterns) -> Self {
        let Patterns { context, attachment, relayed, interjection, folder } = patterns;
        let [context, attachment, relayed, interjection, folder] = [context, attachment, relayed, interjection, folder]
            .map(|pattern| {
                Regex::new(if pattern.is_empty() { r"[^\s\S]" } else { pattern }).expect("the tests run it")
            });
        Self { context, attachment, relayed, interjection, folder }
    }
}

/// A variable that is set and not empty.
pub(super) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The value of `NO_PROXY` for an agent. A proxy of the user's network must not get the text before we do.
pub fn no_proxy() -> String {
    match ["NO_PROXY", "no_proxy"].into_iter().find_map(variable) {
        Some(hosts) if hosts == "*" || hosts.split(',').any(|host| host == "127.0.0.1") => hosts,
        hosts => hosts.map_or_else(|| "127.0.0.1".into(), |hosts| hosts + ",127.0.0.1"),
    }
}

/// The folder that a variable names, or else this one in the home folder.
pub(super) fn own_folder(variable_name: &str, usual: &str) -> PathBuf {
    variable(variable_name).map_or_else(|| env::home_dir().unwrap_or_default().join(usual), PathBuf::from)
}

/// `None` if there is no such file.
pub(super) fn read_if_there(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        text => text.map(|text| Some(text.trim_start_matches('\u{feff}').into())).map_err(Error::file(path)),
    }
}

/// Whether this process was started by one of an agent's commands.
pub fn is_agents_command() -> bool {
    let is_ours = |name| variable(name).is_some_and(|url| url.contains("//127.0.0.1:"));
    openclaw::is_agents_command()
        || [RUN_VARIABLE, "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE"].iter().any(|name| variable(name).is_some())
        || (variable("CLAUDECODE").is_some() && is_ours("ANTHROPIC_BASE_URL"))
}

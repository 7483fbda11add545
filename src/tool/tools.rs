//! A host's tools, as data. The fields here are the keys of its TOML, and whatever a host lacks is left out.

use std::{collections::BTreeMap, ffi::OsStr, path::Path};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::shell::{Commands, matches};
use crate::config::RiskLevel;

/// All that is known of a host's tools, files and command.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tools {
    /// The names of the tools in each role. One may begin or end with `*`.
    roles: BTreeMap<Role, Vec<String>>,
    /// What the parameters mean.
    pub keys: Keys,
    /// What some of their values mean.
    pub signs: Signs,
    /// The host's own files.
    pub files: Files,
    /// How it reminds a session of its subagents and commands.
    pub reminder: Option<Reminder>,
    pub(super) forwarder: Option<Forwarder>,
    pub(super) messages: Messages,
    pub(super) reconfiguring: Reconfiguring,
    /// Rules for the host's own programs, as in `shell/commands`.
    pub(super) commands: Commands,
    #[serde(rename = "tool")]
    pub(super) levels: Vec<Levels>,
}

/// Something that a tool does, which takes more than a risk level to handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Runs a shell command.
    Shell,
    /// Runs a script whose every tool call we see.
    Script,
    /// Types into a running program.
    Types,
    /// Returns a file as it is.
    Reads,
    /// Reads all that is in a folder, by default the working one.
    Searches,
    /// Writes a whole file.
    Writes,
    /// Replaces texts in a file.
    Edits,
    /// Applies a patch in the `*** Update File:` format.
    Patches,
    /// Deletes a file.
    Deletes,
    /// Moves a file.
    Moves,
    /// Its arguments go no further than this machine's files.
    Local,
    /// Its arguments and its result are the session's own.
    InSession,
    /// Its arguments keep their placeholders, and its result comes from outside.
    KeepsPlaceholders,
    /// Speaks to the chat that the run came from.
    Replies,
    /// Sends a message to a chat.
    Messages,
    /// Makes or changes a job that runs later.
    Schedules,
    /// Hands a text to an agent, which gets it as a user's message.
    Delegates,
    /// Always asks the same search engine.
    SearchEngine,
    /// Fetches from the web with no sign-in.
    Web,
    /// Is not safe, and yet hands nothing to anyone but the session, its subagents or its owner.
    Inward,
    /// Tells of other sessions.
    Sessions,
    /// Returns what the memory files hold.
    Memory,
}

/// The names of parameters, by their meaning. Where there are several, any may be used.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    /// Which of its jobs a tool is to do.
    pub action: String,
    /// A shell command.
    pub command: String,
    /// Other names for it, in some of the tools.
    pub(super) command_aliases: Vec<String>,
    /// The one among those that holds a list of commands.
    pub(super) commands: String,
    /// What only tells a person about a call.
    pub remarks: Vec<String>,
    /// The folder that a command runs in.
    pub folder: String,
    /// An object with a command's environment variables.
    pub variables: String,
    /// A script in code mode.
    pub script: Vec<String>,
    /// The one file that a call is about.
    pub file: Vec<String>,
    /// Any path that a tool may read or change.
    pub paths: Vec<String>,
    /// Those of `paths` that get the tool's output.
    pub outputs: Vec<String>,
    /// Those of `paths` that something is moved to.
    pub moved_to: Vec<String>,
    /// The files and URLs that a result may come from.
    pub sources: Vec<String>,
    /// A file's new content.
    pub content: String,
    /// A list of objects, each with an old and a new text.
    pub edits: String,
    /// The text that an edit replaces.
    pub old_text: Vec<String>,
    /// What it is replaced by.
    pub new_text: Vec<String>,
    /// A patch.
    pub patch: String,
    /// A URL that is opened.
    pub url: Vec<String>,
    /// Whom a call goes to, the most telling first.
    pub recipient: Vec<String>,
    /// The session that a call is about.
    pub session: Vec<String>,
}

/// Parameters that change where a call runs.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Signs {
    /// A command runs on another machine.
    pub remote: Sign,
    /// It runs with raised rights.
    pub elevated: Sign,
    /// It runs outside the host's sandbox.
    pub unsandboxed: Sign,
    /// An inward tool hands its work to another program or machine.
    pub outward: Sign,
}

/// Alternatives, each `key=value`, or `key` for any value that is not empty.
#[derive(Default, Deserialize)]
pub struct Sign(Vec<String>);

impl Sign {
    /// Whether a call's parameters have one of the alternatives.
    pub fn is_in(&self, params: &Value) -> bool {
        self.0.iter().any(|sign| match sign.split_once('=') {
            Some((key, value)) => params[key] == value || value.parse::<bool>().is_ok_and(|flag| params[key] == flag),
            None => !params[sign].is_null() && params[sign] != "",
        })
    }
}

/// The files that a host keeps for itself.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Files {
    /// Globs in the state folder, for where every session's words are kept.
    pub records: Vec<String>,
    /// What our protection rests on, in the state folder.
    pub(super) own: Vec<String>,
    /// Finds the same in a path or a script, wherever the state folder is.
    pub(super) own_pattern: Option<Pattern>,
    /// The usual state folder, from the home folder.
    pub(super) in_home: Option<String>,
    /// How the names of the workspaces in it begin.
    pub(super) workspaces: String,
    /// The names of the notes that all sessions share.
    memory: Vec<String>,
    /// The names of folders whose Markdown files are such notes.
    memory_folders: Vec<String>,
}

impl Files {
    /// Whether a file holds notes that all sessions share.
    pub fn is_memory(&self, path: &Path) -> bool {
        let among = |name: Option<&OsStr>, names: &[String]| {
            name.is_some_and(|name| names.iter().any(|known| name.eq_ignore_ascii_case(known)))
        };
        among(path.file_name(), &self.memory)
            || (path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
                && path.ancestors().any(|folder| among(folder.file_name(), &self.memory_folders)))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(pattern: String) -> Result<Self, regex::Error> {
        Regex::new(&pattern).map(Self)
    }
}

/// The markers of a host's list of a session's subagents and commands.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reminder {
    /// How its text begins.
    pub start: String,
    /// What an entry has if it names its session.
    pub session: String,
}

/// A tool that calls another.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Forwarder {
    pub name: String,
    /// The keys of the other's id and of its parameters.
    pub id: String,
    pub params: String,
    /// An id that begins so is one of the host's own tools, whose name follows the last colon.
    pub own_prefix: String,
}

/// The keys of a tool that sends messages.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Messages {
    pub channel: String,
    pub chat: Vec<String>,
    /// A list of chats.
    pub chats: String,
    /// Each may take the message to a second place.
    pub detours: Vec<String>,
    /// Files to attach, which are fetched if they are URLs.
    pub media: Vec<String>,
    /// What may stand before a chat's id, and does not change which it is.
    pub id_prefixes: Vec<String>,
}

/// The commands that change the host's settings: one of its `programs`, followed by one of the `words`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Reconfiguring {
    pub programs: Vec<String>,
    pub words: Vec<String>,
}

/// The risk of some tools.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Levels {
    pub names: Vec<String>,
    /// For a call with no action, and for any action that is not listed.
    pub level: RiskLevel,
    /// They act on other machines or people.
    #[serde(default)]
    pub sends: bool,
    #[serde(default)]
    pub safe: Vec<String>,
    #[serde(default)]
    pub mutating: Vec<String>,
    /// The actions that can switch us off, or `*`.
    #[serde(default)]
    pub reconfigures: Vec<String>,
    #[serde(default)]
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run them"))]
    pub examples: BTreeMap<RiskLevel, Vec<String>>,
}

impl Tools {
    /// Whether the table has a tool.
    pub fn knows(&self, tool: &str) -> bool {
        self.is(Role::Shell, tool) || self.levels.iter().any(|entry| entry.names.contains(&tool.to_lowercase()))
    }

    /// Whether a tool has a role.
    pub fn is(&self, role: Role, tool: &str) -> bool {
        self.roles.get(&role).is_some_and(|names| names.iter().any(|name| matches(name, &tool.to_lowercase())))
    }

    /// The usual name of the tool that has a role.
    pub fn first(&self, role: Role) -> &str {
        self.roles.get(&role).and_then(|names| names.first()).map_or("", String::as_str)
    }
}

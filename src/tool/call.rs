//! A call, and what its parameters mean.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Chat, Role, Tools, disk, shell, simple_command::sole_file};
use crate::{config::RiskLevel, fs::resolve};

/// The endings of files that a command runs, and does not print.
const SCRIPTS: [&str; 6] = ["py", "js", "mjs", "ts", "sh", "rb"];
const MOST_SOURCES: usize = 64;

/// A call that a model wants to make, or has made.
#[derive(Clone)]
pub struct Call {
    /// Those of its host.
    pub tools: &'static Tools,
    /// The name of its tool.
    pub tool: String,
    /// Its parameters, which are an object unless the model went wrong.
    pub params: Value,
    /// It runs a script whose every tool call we see.
    pub code_mode: bool,
    /// The agent's workspace. With it, what is on disk counts.
    pub cwd: Option<PathBuf>,
    /// The host's state folder, where our own files are.
    pub state: Option<PathBuf>,
    /// What the tool's plugin says of it. It counts only for a tool that the host's table lacks.
    pub declared: Option<RiskLevel>,
    /// The chat that the run came from.
    pub chat: Chat,
}

impl Call {
    /// A call of which nothing is known but its tool, its parameters and perhaps the workspace.
    pub fn new(tools: &'static Tools, tool: &str, params: Value, cwd: Option<&Path>) -> Self {
        let (tool, cwd) = (tool.into(), cwd.map(PathBuf::from));
        Self { tools, tool, params, code_mode: false, cwd, state: None, declared: None, chat: Chat::default() }
    }

    /// Whether its tool has a role.
    pub fn is(&self, role: Role) -> bool {
        self.tools.is(role, &self.tool)
    }

    /// Whether its tool does nothing but change files.
    pub fn changes_files(&self) -> bool {
        [Role::Writes, Role::Edits, Role::Patches, Role::Deletes, Role::Moves].into_iter().any(|role| self.is(role))
    }

    /// Whether its tool only calls another.
    pub fn forwards(&self) -> bool {
        self.tools.forwarder.as_ref().is_some_and(|forwarder| forwarder.name == self.tool)
    }

    /// The call that really runs, which is this one unless it forwards.
    #[must_use]
    pub fn behind(self) -> Self {
        let forwarder = self.tools.forwarder.as_ref().filter(|_| self.forwards());
        let Some((forwarder, id)) = forwarder.and_then(|forwarder| Some((forwarder, self.text(&forwarder.id)?))) else {
            return self;
        };
        let name = id.rsplit_once(':').filter(|_| id.starts_with(&forwarder.own_prefix)).map_or(id, |(_, name)| name);
        Self { tool: name.trim().into(), params: self.params[&forwarder.params].clone(), ..self }
    }

    /// The parameter of this name, if it is a string.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.params.get(key)?.as_str()
    }

    /// The strings under these keys, those in lists too.
    pub fn texts<'a>(&'a self, keys: &'a [String]) -> impl Iterator<Item = &'a str> {
        let values = keys.iter().filter_map(|key| self.params.get(key));
        values
            .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
            .filter_map(Value::as_str)
    }

    /// All the strings in its parameters, however deep.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        let mut unread = vec![&self.params];
        std::iter::from_fn(move || {
            loop {
                match unread.pop()? {
                    Value::String(text) => return Some(text.as_str()),
                    Value::Array(items) => unread.extend(items.iter().rev()),
                    Value::Object(members) => unread.extend(members.values().rev()),
                    _ => {}
                }
            }
        })
    }

    /// The shell command, if it runs one.
    pub fn command(&self) -> Option<&str> {
        self.text(&self.tools.keys.command).filter(|_| self.is(Role::Shell) && !self.code_mode)
    }

    /// The folder that its paths start from.
    pub fn folder(&self) -> PathBuf {
        let cwd = self.cwd.as_deref().unwrap_or(".".as_ref());
        let own = self.text(&self.tools.keys.folder).filter(|folder| !folder.is_empty() && self.is(Role::Shell));
        own.map_or_else(|| cwd.into(), |folder| disk::join(cwd, folder))
    }

    /// The one file that its parameters name.
    pub fn file(&self) -> Option<&str> {
        self.tools.keys.file.iter().find_map(|key| self.text(key))
    }

    /// The file that its result is, or is a part of.
    pub fn printed_file(&self) -> Option<String> {
        self.file().filter(|_| self.is(Role::Reads)).map(String::from).or_else(|| sole_file(self.command()?))
    }

    /// The one file on disk that its result comes from, as far as its parameters tell.
    pub fn source_file(&self) -> Option<PathBuf> {
        let (folder, is_program) = (self.folder(), |file: &Path| {
            file.extension().is_some_and(|ending| SCRIPTS.iter().any(|it| ending == *it))
        });
        let printed = self.printed_file().map(|file| resolve(&file, &folder));
        printed.or_else(|| {
            let named = self.sources().into_iter().take(MOST_SOURCES).map(|source| resolve(&source, &folder));
            let mut files = named.filter(|file| file.is_file() && !is_program(file));
            files.next().filter(|first| files.all(|other| other == *first))
        })
    }

    /// The files and URLs that its result may come from, as they are spelled.
    pub fn sources(&self) -> Vec<String> {
        let words = self.text(&self.tools.keys.command).into_iter().flat_map(shell::words);
        let in_command = words.filter(|word| word.contains(['/', '.']) && !word.starts_with('-') && word.len() > 2);
        self.texts(&self.tools.keys.sources).chain(in_command).map(String::from).collect()
    }

    /// Whether its result may hold the notes that all sessions share.
    pub fn reads_memory(&self) -> bool {
        self.is(Role::Memory) || self.sources().iter().any(|path| self.tools.files.is_memory(path.as_ref()))
    }

    /// Each old text of an edit, with its new one.
    pub fn edits(&self) -> impl Iterator<Item = (&str, &str)> {
        fn text<'a>(edit: &'a Value, keys: &[String]) -> &'a str {
            keys.iter().find_map(|key| edit.get(key)?.as_str()).unwrap_or_default()
        }
        let keys = &self.tools.keys;
        let listed = self.params[&keys.edits].as_array().into_iter().flatten();
        listed.chain([&self.params]).map(|edit| (text(edit, &keys.old_text), text(edit, &keys.new_text)))
    }

    /// The texts in it from which something may get into a file.
    pub fn new_texts(&self) -> impl Iterator<Item = &str> {
        let keys = &self.tools.keys;
        let whole = [&keys.content, &keys.patch, &keys.command].into_iter().filter_map(|key| self.text(key));
        whole.chain(self.edits().map(|(_, new)| new))
    }
}

//! The rules in `commands/*.toml`.
//!
//! Each TOML table is one [`Rule`], and the fields below are its keys. Lists are separated by white space.
//!
//! In `names`, `/` leads to a subcommand and `|` separates alternatives: `docker|podman/image/ls|inspect` is four
//! commands. The longest name that matches decides, and what no name matches is destructive.
//!
//! An option that raises the level is also found in a bundle (`-ni`), abbreviated (`--in-pl`) or with `=value`. One
//! that ends in `*` is a pattern, and is not found abbreviated.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, LazyLock},
};

use serde::Deserialize;

use crate::config::RiskLevel;

const FILES: [&str; 5] = [
    include_str!("commands/files.toml"),
    include_str!("commands/system.toml"),
    include_str!("commands/development.toml"),
    include_str!("commands/services.toml"),
    include_str!("commands/skills.toml"),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    names: String,
    /// Destructive if absent.
    pub level: Option<RiskLevel>,
    /// It may use the network. What is destructive is always taken to.
    pub network: bool,
    /// Options that take a value.
    pub valued: List,
    /// Options without a value that may precede a subcommand or a wrapped command. Any other there is destructive.
    pub switches: List,
    /// Patterns for what may stand there too, each an option and its value with `:` between them.
    pub settings: List,
    /// Options that make it destructive, for its subcommands too. A word without a dash is a pattern for operands.
    pub destructive: List,
    /// Options that make it mutating.
    pub mutating: List,
    /// Without one of these options it is destructive.
    pub requires: List,
    /// If given, any other option makes it destructive.
    pub allowed: List,
    /// Options whose value is a file that it overwrites.
    pub outputs: List,
    /// Options that name an HTTP method.
    pub methods: List,
    /// More operands than this make it destructive.
    pub operands: Option<usize>,
    /// Patterns for read-only verbs, which may follow this many `groups` at most.
    pub verbs: List,
    pub groups: usize,
    /// Patterns for the names of groups. Any other word may be a verb, and what follows it an operand.
    pub nouns: List,
    /// Options that make any subcommand print its usage. Every known program is taken to have `--help` for itself.
    pub help: List,
    /// Operands that precede the wrapped command.
    pub skip: usize,
    pub kind: Option<Kind>,
    /// What it does to each operand. Without this or a `kind` that says it, what it changes is unknown.
    pub effect: Option<Touch>,
    /// What it does instead, with one of some options.
    pub with: BTreeMap<List, Touch>,
    /// Without one of these options, its first operand is a pattern or a program, and no file.
    pub program: List,
    /// Without operands it works on its folder.
    pub here: bool,
    /// Options that name the folder that it works in.
    pub folder: List,
    /// It leaves a file that is in its way alone, unless an option makes it destructive.
    pub if_absent: bool,
    /// By program, what it adds to a file's name. One that is not here takes the ending off.
    pub endings: BTreeMap<String, String>,
    /// In `undoable.toml`: where its changes lie, besides its `outputs`.
    pub changes: Changes,
    /// Examples, each with all its effects in the folder of `is`.
    pub does: BTreeMap<String, String>,
    /// Examples, by the level that they must get in an empty folder that holds only `old`, a file with content.
    pub is: BTreeMap<RiskLevel, Vec<String>>,
}

/// Where a program's changes lie.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Changes {
    /// In its folder, or in any path that it is given.
    #[default]
    Given,
    /// In its folder.
    Folder,
    /// In its folder, or in an operand.
    Operands,
    /// In its first operand.
    First,
    /// In its last operand.
    Last,
    /// Only where its rule in the other tables says.
    Told,
}

/// What a program does to an operand.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Touch {
    /// It reads a file, and does not look into a folder.
    Reads,
    /// It reads a file, or all that is in a folder.
    Searches,
    Creates,
    CreatesFolder,
    Overwrites,
    Deletes,
    /// It deletes a folder only if that is empty.
    Prunes,
    Unknown,
}

/// Arguments that need code to be understood.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Its operands are a command.
    Wrapper,
    /// Its operands, joined, are a script.
    Eval,
    Shell,
    /// Its first operand is a mode for the others.
    Mode,
    Xargs,
    Find,
    Cd,
    /// Its operands name variables.
    Declare,
    /// It goes back to a folder in which the shell has been.
    Return,
    Copy,
    Move,
    Link,
    /// It replaces each operand by a file with another ending.
    Compress,
    /// Its operands are files or a commit.
    Checkout,
    Tee,
    /// Its first operand is the file that it writes.
    Archive,
    /// Its second operand is, or else the first with `.txt` for its extension.
    Convert,
    /// Its second operand begins the names of the files that it writes.
    Split,
    /// An operand is a branch or tag to make.
    Refs,
    /// An operand other than a format sets the clock.
    Date,
    /// A leading option sets a variable.
    Printf,
    Sed,
    Awk,
    /// An awk program that may write files in its folder.
    #[serde(rename = "awk-here")]
    AwkHere,
    Sql,
    /// SQL that may add to the file in its first operand.
    Sqlite,
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(from = "String")]
pub struct List(pub Vec<String>);

impl From<String> for List {
    fn from(text: String) -> Self {
        Self(text.split_whitespace().map(Into::into).collect())
    }
}

impl List {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|item| item == word)
    }
}

/// A program or a subcommand.
#[derive(Default)]
pub struct Node {
    pub rule: Option<Arc<Rule>>,
    pub children: HashMap<String, Node>,
}

impl Node {
    fn insert(&mut self, name: &str, rule: &Arc<Rule>) {
        let (first, rest) = name.split_once('/').unwrap_or((name, ""));
        for word in first.split('|') {
            let child = self.children.entry(word.into()).or_default();
            if rest.is_empty() {
                debug_assert!(child.rule.as_ref().is_none_or(|known| Arc::ptr_eq(known, rule)), "{word} has two rules");
                child.rule = Some(rule.clone());
            } else {
                child.insert(rest, rule);
            }
        }
    }
}

/// Rules, by the programs that they are for.
#[derive(Default, Deserialize)]
#[serde(from = "BTreeMap<String, Rule>")]
pub struct Commands {
    pub(super) rules: Vec<Arc<Rule>>,
    pub(super) programs: Node,
}

impl From<BTreeMap<String, Rule>> for Commands {
    fn from(rules: BTreeMap<String, Rule>) -> Self {
        let mut commands = Self::default();
        commands.extend(rules);
        commands
    }
}

impl Commands {
    fn extend(&mut self, rules: BTreeMap<String, Rule>) {
        for rule in rules.into_values().map(Arc::new) {
            rule.names.split_whitespace().for_each(|name| self.programs.insert(name, &rule));
            self.rules.push(rule);
        }
    }

    /// Whether there is a rule under exactly these words.
    pub(super) fn has(&self, words: &[&str]) -> bool {
        words.iter().try_fold(&self.programs, |node, word| node.children.get(*word)).is_some()
    }

    /// What these rules, or else the shipped ones, say of a program.
    pub(super) fn program(&self, name: &str) -> Option<&Node> {
        self.programs.children.get(name).or_else(|| SHIPPED.programs.children.get(name))
    }
}

/// What the other tables rate destructive or lack, and undo can take back.
pub static UNDOABLE: LazyLock<Commands> =
    LazyLock::new(|| toml::from_str(include_str!("commands/undoable.toml")).expect("the tests load every table"));

pub static SHIPPED: LazyLock<Commands> = LazyLock::new(|| {
    let mut commands = Commands::default();
    for file in FILES {
        commands.extend(toml::from_str(file).expect("the tests load every table"));
    }
    commands
});

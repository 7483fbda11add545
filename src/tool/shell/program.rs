//! Judging one program and its arguments by the table.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    environment::hides_subscript,
    language,
    options::{Parsed, matches},
    own_commands::{poses_as_owner, reconfigures},
    survey::Survey,
    table::{Kind, List, Node, Rule, Touch},
    targets::Writing,
    word::Arg,
};
use crate::{
    config::RiskLevel::{self, Destructive, Mutating, Safe},
    tool::Effect,
};

const SYSTEM_FOLDERS: [&str; 6] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];
const PROJECT_FOLDERS: [&str; 3] = ["node_modules/.bin", ".venv/bin", "venv/bin"];
const TOOLCHAINS: [&str; 5] = ["/opt/", "/usr/", "~/.cargo/", "~/miniconda", "~/.pyenv/"];
/// Next to one of these, a read-only verb is only the name of a group or of the thing acted on.
const ACTIONS: &str = "delete remove rm rb del destroy purge stop kill terminate create update set add put \
    send reset restart start exec ssh scp deploy cp mv sync apply edit write move trash clear cancel \
    disable enable revoke invoke call post reply archive rename upload publish submit deallocate drop \
    rmi push pause unpause prune close merge comment done complete dm like follow block mute forward run-command \
    play import restore reboot resize scale attach detach login logout install uninstall click type append prepend rollback";
/// Modes that keep the owner's access, and let nobody else write.
static PLAIN_MODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(0?[4-7][0145][0145]|[uga]*\+[rxX]+|u\+[rwxX]+)$").expect("the tests run it"));
static NO_RULE: LazyLock<Rule> = LazyLock::new(Rule::default);

impl Survey<'_> {
    pub fn run(&mut self, args: &[Arg], input: Option<&Arg>) {
        let Some(program) = args.first() else { return };
        let (folder, name) = program.text.rsplit_once('/').unwrap_or(("/bin", &program.text));
        self.note_uploads(usual_name(name), &args[1..], input);
        let level = self.program(name, args, |survey| survey.by_name(folder, usual_name(name), args, input));
        // The level of `find` leaves out what its expression does.
        if level != Safe || name == "find" {
            let rest = args[1..].iter().map(|arg| arg.text.replace(char::is_whitespace, "_"));
            self.action.commands.push(rest.fold(name.into(), |line: String, word| line + " " + &word));
        }
        self.action.reconfigures |= level != Safe && reconfigures(&self.tools.reconfiguring, args);
        self.action.poses_as_owner |= poses_as_owner(&self.tools.reconfiguring, args, level);
    }

    fn by_name(&mut self, folder: &str, name: &str, args: &[Arg], input: Option<&Arg>) -> RiskLevel {
        let rest = &args[1..];
        if args[0].computed {
            return self.refuse("the program to run is computed", rest);
        }
        let is_toolchain = self.is_toolchain(folder, &args[0].text);
        let is_installed = SYSTEM_FOLDERS.contains(&folder) || is_toolchain;
        if self.workspace.is_some() {
            let read = if is_installed { self.reads_script(name, args, input) } else { Some(self.by_path(args)) };
            if let Some(level) = read {
                return level;
            }
        }
        match self.tools.commands.program(name) {
            None if is_installed && self.is_everyday(name, rest, input) => {
                self.untold("it runs a program that may overwrite files");
                self.hand_over(rest)
            }
            Some(node) if is_toolchain => {
                // Whatever its name, it is the project's code, and is trusted only as far as a build is.
                self.action.raise(Mutating, || "it runs one of the project's tools".into());
                self.sends(true);
                self.action.add(Effect::Unknown);
                self.known(name, node, rest, input).max(Mutating)
            }
            _ if !SYSTEM_FOLDERS.contains(&folder) => self.refuse("it runs a program by its path", rest),
            None => self.refuse("it runs a program that is not known to be harmless", rest),
            Some(node) => self.known(name, node, rest, input),
        }
    }

    /// Whether a program lies where a package manager has put it, though not among the system's.
    fn is_toolchain(&self, folder: &str, program: &str) -> bool {
        if self.workspace.is_none() {
            return PROJECT_FOLDERS.contains(&folder.trim_start_matches("./"));
        }
        let is_written = self.places(program).iter().any(|place| self.scripts.has_written(&self.disk.follow(place)));
        let is_shared = TOOLCHAINS.iter().any(|root| folder.starts_with(root))
            && folder.ends_with("/bin")
            && !folder.contains("..");
        (is_shared || PROJECT_FOLDERS.iter().any(|own| folder.ends_with(own)))
            && !is_written
            && !SYSTEM_FOLDERS.contains(&folder)
    }

    pub fn refuse(&mut self, reason: &str, args: &[Arg]) -> RiskLevel {
        self.unknown(reason);
        self.hand_over(args)
    }

    /// Notes the arguments of a program that may do anything with them.
    pub fn hand_over(&mut self, args: &[Arg]) -> RiskLevel {
        let parsed = Parsed::new(args, &NO_RULE);
        self.paths(&parsed, Destructive);
        // It may read all that it is given.
        parsed.operands.iter().filter(|arg| !arg.text.is_empty()).for_each(|arg| self.touch(Touch::Searches, arg));
        Destructive
    }

    fn paths(&mut self, parsed: &Parsed, level: RiskLevel) {
        for arg in parsed.operands.iter().copied().chain(parsed.all_values()) {
            self.hand(&arg.text, level);
            // As in dd's `of=file`.
            if let Some((_, value)) = arg.text.split_once('=').filter(|_| level > Safe) {
                self.hand(value, level);
            }
        }
    }

    /// Rates a program by its rules in the table.
    pub fn known(&mut self, program: &str, mut node: &Node, all: &[Arg], input: Option<&Arg>) -> RiskLevel {
        let root = node.rule.as_deref().unwrap_or(&NO_RULE);
        if asks_for_help(root, all) {
            self.sends(root.network);
            return Safe;
        }
        let (mut rule, mut name, mut args) = (root, program.to_owned(), all);
        let mut global = Parsed::default();
        let (mut path, mut unread) = (name.clone(), all);
        while !node.children.is_empty() {
            let child = |args: &[Arg]| node.children.get(&*args.first().filter(|arg| !arg.computed)?.text);
            let rest = if child(unread).is_some() { Some(unread) } else { global.leading(unread, root) };
            let Some((rest, next)) = rest.and_then(|rest| Some((rest, child(rest)?))) else { break };
            path = format!("{path} {}", rest[0].text);
            (node, unread) = (next, &rest[1..]);
            if let Some(closer) = next.rule.as_deref() {
                (rule, name, args) = (closer, path.clone(), unread);
            }
        }
        global.all_values().for_each(|value| self.name(&value.text));
        self.sends(rule.network);
        match rule.kind {
            Some(Kind::Find) => return self.find(args),
            Some(Kind::Wrapper | Kind::Eval | Kind::Shell | Kind::Xargs) => {
                return self.unwrap(&name, rule, args, input);
            }
            _ => {}
        }
        let parsed = Parsed::new(args, rule);
        let inherited = (!std::ptr::eq(root, rule) && !root.destructive.0.is_empty())
            .then(|| Parsed::new(all, root))
            .filter(|whole| whole.wild || whole.find(&root.destructive).is_some());
        let is_inherited = inherited.is_some();
        let (level, why) = match inherited {
            Some(_) => (Destructive, "has an option that may write or run something".into()),
            None if self.opens_system_file(rule, &parsed) => (Destructive, "changes who may use a system file".into()),
            None => judge(rule, args, &parsed, input),
        };
        if level == Destructive
            && (self.is_everyday(program, all, input) || (!is_inherited && self.only_expands(&name, rule, args, input)))
        {
            self.action.raise_undoable(&format!("`{name}` {why}"));
        } else {
            self.action.raise(level, || format!("`{name}` {why}"));
        }
        let visit = |survey: &mut Self| {
            survey.paths(&parsed, level);
            for output in parsed.values(&rule.outputs.0) {
                match output {
                    Some(file) if file.text == "-" => {}
                    Some(file) => survey.write(file, Writing::Replace),
                    None => survey.unknown("it writes to a file that it does not name"),
                }
            }
            survey.operands(&name, rule, &parsed, level);
        };
        if global.values(&root.folder.0).next().is_none() {
            visit(self);
        } else {
            self.apart(|survey| {
                global.values(&root.folder.0).flatten().for_each(|folder| survey.enter(folder));
                visit(survey);
            });
        }
        level
    }

    /// Whether a mode is set on a file of the system.
    fn opens_system_file(&self, rule: &Rule, parsed: &Parsed) -> bool {
        let mut places = parsed.operands.iter().skip(1).flat_map(|file| self.places(&file.text));
        rule.kind == Some(Kind::Mode) && places.any(|place| self.is_system_file(&place))
    }
}

/// The name of a compiler or of Python without its version and its target.
fn usual_name(name: &str) -> &str {
    static VERSIONED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:\w+-(?:linux|none|unknown|w64)-\w+-)?(gcc|g\+\+|clang|clang\+\+|gfortran|as|ld|objdump|readelf|python3|pip3)(?:[-.][0-9]+)?$").expect("the tests run it")
    });
    let found = name.contains(['-', '.']).then(|| VERSIONED.captures(name)).flatten();
    found.and_then(|found| found.get(1)).map_or(name, |usual| usual.as_str())
}

/// Many servers take the method from a header or the query.
fn overrides_method(arg: &Arg) -> bool {
    let text = arg.text.to_lowercase();
    ["method-override:", "x-http-method:", "?_method=", "&_method="].iter().any(|sign| text.contains(sign))
}

/// The level that a rule gives to these arguments, and why.
pub fn judge(rule: &Rule, args: &[Arg], parsed: &Parsed, input: Option<&Arg>) -> (RiskLevel, String) {
    let guarded = [&rule.destructive, &rule.outputs, &rule.methods].iter().any(|list| !list.0.is_empty());
    let reads = |method: Option<&Arg>| method.is_some_and(|arg| matches!(&*arg.text.to_uppercase(), "GET" | "HEAD"));
    let too_many = |most| parsed.operands.len() > most || parsed.operands.iter().any(|arg| arg.splits);
    let level = if has_read_verb(rule, args) { Safe } else { rule.level.unwrap_or(Destructive) };
    let why = if level == Destructive {
        "may lose data or change something elsewhere"
    } else if let Some(option) = parsed.find(&rule.destructive) {
        let option = if option.starts_with('-') { option } else { "such an argument" };
        return (Destructive, format!("with {option} may lose data or run something"));
    } else if guarded && parsed.wild {
        "has a computed argument, which could be any option"
    } else if !parsed.values(&rule.methods.0).all(reads)
        || (!rule.methods.0.is_empty() && args.iter().any(overrides_method))
    {
        "sends a request that may change something"
    } else if rule.operands.is_some_and(too_many)
        || !has_any(parsed, &rule.requires)
        || !parsed.keeps_to(&rule.allowed)
        || sets_something(rule, args, parsed)
    {
        "is not known to be harmless with these arguments"
    } else if !language::only_reads(rule, parsed, input)
        || (parsed.has("-v") && args.iter().any(|arg| hides_subscript(&arg.text)))
    {
        "is given code that may write or run something"
    } else if level == Mutating
        || (rule.kind == Some(Kind::Refs) && !parsed.operands.is_empty())
        || parsed.find(&rule.mutating).is_some()
    {
        return (Mutating, "changes this machine and loses nothing".into());
    } else {
        return (Safe, String::new());
    };
    (Destructive, why.into())
}

fn sets_something(rule: &Rule, args: &[Arg], parsed: &Parsed) -> bool {
    match rule.kind {
        Some(Kind::Date) => parsed.operands.iter().any(|arg| !arg.text.starts_with('+')),
        Some(Kind::Mode) => parsed
            .operands
            .split_first()
            .is_none_or(|(mode, files)| !PLAIN_MODE.is_match(&mode.text) || files.iter().any(|file| file.text == "{}")),
        Some(Kind::Printf) => args.first().is_some_and(|arg| arg.wild || arg.text.starts_with("-v")),
        _ => false,
    }
}

fn has_any(parsed: &Parsed, options: &List) -> bool {
    options.0.is_empty() || options.0.iter().any(|option| parsed.has(option))
}

fn is_action(word: &Arg) -> bool {
    ACTIONS.split(' ').any(|action| word.text.split('-').next() == Some(action))
}

fn is_group(rule: &Rule, word: &Arg) -> bool {
    rule.nouns.0.iter().any(|noun| matches(noun, &word.text))
}

fn asks_for_help(rule: &Rule, args: &[Arg]) -> bool {
    match args {
        [only] => matches!(&*only.text, "--help" | "--version") || rule.help.has(&only.text),
        [groups @ .., verb, last] => {
            rule.help.has(&last.text)
                && groups.len() <= rule.groups
                && groups.iter().all(|word| is_group(rule, word) && !is_action(word))
                && groups.iter().chain([verb]).all(|word| !word.computed && !word.text.starts_with('-'))
        }
        [] => false,
    }
}

fn has_read_verb(rule: &Rule, mut args: &[Arg]) -> bool {
    if rule.verbs.0.is_empty() {
        return false;
    }
    for _ in 0..=rule.groups {
        let Some([word, rest @ ..]) = Parsed::default().leading(args, rule) else { return false };
        if word.computed || is_action(word) {
            return false;
        }
        if rule.verbs.0.iter().any(|verb| matches(verb, &word.text)) {
            let may_be_group = (rule.groups > 0 || matches!(&*word.text, "ps" | "releases" | "members"))
                && !matches!(&*word.text, "help" | "search" | "get" | "view");
            return !(may_be_group && rest.first().is_some_and(is_action));
        }
        if !is_group(rule, word) {
            return false;
        }
        args = rest;
    }
    false
}

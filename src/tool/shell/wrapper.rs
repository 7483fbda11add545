//! Programs that run other commands.

use wildmatch::WildMatch;

use super::{
    environment::Scope,
    options::Parsed,
    survey::Survey,
    table::{Kind, Rule},
    word::Arg,
};
use crate::{
    config::RiskLevel::{self, Safe},
    tool::undoable::Loss,
};

const FIND_RUNS: [&str; 4] = ["-exec", "-execdir", "-ok", "-okdir"];
const FIND_WRITES: [&str; 5] = ["-delete", "-fprint", "-fprint0", "-fprintf", "-fls"];
const FIND_VALUED: [&str; 22] = [
    "-iregex",
    "-wholename",
    "-lname",
    "-samefile",
    "-newermt",
    "-group",
    "-mmin",
    "-atime",
    "-ctime",
    "-perm",
    "-inum",
    "-maxdepth",
    "-name",
    "-iname",
    "-path",
    "-ipath",
    "-regex",
    "-newer",
    "-user",
    "-mtime",
    "-size",
    "-printf",
];

/// Each returns the level of the wrapper itself. What it wraps is rated along the way.
impl Survey<'_> {
    pub fn unwrap(&mut self, name: &str, rule: &Rule, args: &[Arg], input: Option<&Arg>) -> RiskLevel {
        let mut options = Parsed::default();
        let split = options.leading(args, rule).and_then(|rest| rest.split_at_checked(rule.skip));
        let Some((_, mut command)) = split.filter(|(skipped, _)| !skipped.iter().any(|arg| arg.splits)) else {
            return self.refuse(&format!("`{name}` has options that hide what it runs"), args);
        };
        if command.first().is_some_and(|arg| arg.text == "--") {
            command = &command[1..];
        }
        // Elsewhere, only reading is harmless, and our disk says nothing.
        let outside = rule.network.then(|| std::mem::replace(&mut self.action.risk.level, Safe));
        self.disk.is_unknown |= rule.network;
        let (first, folders) = (self.action.effects.len(), self.folders.clone());
        match rule.kind {
            Some(Kind::Shell) if options.has("-c") => self.code(command.first()),
            Some(Kind::Shell) if self.workspace.is_some() && !command.is_empty() && !options.has("-s") => {
                self.shell_file(command);
            }
            Some(Kind::Shell) => self.code(input.filter(|_| command.is_empty())),
            Some(Kind::Eval) if command.is_empty() => self.code(input),
            Some(Kind::Eval) => {
                let text = command.iter().map(|arg| &*arg.text).collect::<Vec<_>>().join(" ");
                self.code(Some(&Arg { text, computed: command.iter().any(|arg| arg.computed), ..Arg::default() }));
            }
            Some(Kind::Xargs) if command.is_empty() => {}
            Some(Kind::Xargs) => {
                let marker = options.values(&["-I"]).flatten().last().map_or("{}", |arg| &arg.text);
                let mut command = substitute(command, marker, true);
                command.push(Arg { text: "{}".into(), computed: true, wild: true, splits: true });
                self.nested(|survey| survey.run(&command, None));
            }
            _ => {
                while let Some(variable) = command.first().filter(|arg| arg.text.contains('=') && !arg.splits) {
                    self.assign(&variable.text, Scope::Exported);
                    command = &command[1..];
                }
                self.nested(|survey| survey.run(command, input));
            }
        }
        self.entered = None;
        // Only a few of them are the shell itself.
        if matches!(name, "eval" | "command" | "builtin" | "time") {
            self.may_be_in(&folders);
        } else {
            self.folders = folders;
        }
        if let Some(outside) = outside {
            self.action.move_elsewhere(first);
            if self.action.risk.level > Safe {
                self.unknown(&format!("`{name}` changes another machine or a container"));
            }
            self.action.risk.level = self.action.risk.level.max(outside);
        }
        Safe
    }

    fn code(&mut self, script: Option<&Arg>) {
        match script {
            Some(script) => {
                if script.computed {
                    self.unknown("it runs a computed script");
                }
                self.variables.set_arguments(None);
                self.script(&script.text);
            }
            None => self.unknown("it runs a script that is not part of the command"),
        }
    }

    pub fn find(&mut self, args: &[Arg]) -> RiskLevel {
        let starts: Vec<_> = args.iter().take_while(|arg| !arg.text.starts_with('-') || arg.text.len() == 2).collect();
        for start in starts.iter().map(|start| &*start.text).chain(starts.is_empty().then_some(".")) {
            let folders: Vec<_> = self.places(start).iter().map(|place| self.disk.follow(place)).collect();
            self.listed.extend(folders);
        }
        let mut rest = args;
        while let [arg, tail @ ..] = rest {
            rest = tail;
            if FIND_RUNS.contains(&&*arg.text) {
                let ends = |at: &usize| {
                    tail[*at].text == ";" || (tail[*at].text == "+" && *at > 0 && tail[at - 1].text == "{}")
                };
                let (command, after) = tail.split_at((0..tail.len()).find(ends).unwrap_or(tail.len()));
                self.disk.is_unknown = true;
                self.variables.found = found(&starts, &args[..args.len() - tail.len()]);
                self.nested(|survey| survey.run(&substitute(command, "{}", false), None));
                self.variables.found = None;
                rest = after;
            } else if let Some(found) =
                (arg.text == "-delete").then(|| found(&starts, &args[..args.len() - tail.len()])).flatten()
            {
                self.untold("`find` with -delete loses data");
                for pattern in &found {
                    self.stake(&Arg::literal(pattern), Loss::Deleted);
                }
            } else if FIND_WRITES.contains(&&*arg.text) {
                self.refuse(&format!("`find` with {} loses data", arg.text), &[]);
            } else if FIND_VALUED.contains(&&*arg.text) && tail.first().is_some_and(|value| !value.splits) {
                rest = &tail[1..];
            } else if arg.wild && may_be_action(&arg.text) {
                self.unknown("`find` has a computed argument, which could be any action");
            }
        }
        for start in starts {
            self.hand(&start.text, self.action.risk.level);
        }
        Safe
    }
}

/// Patterns for what `find` hands to the action with which `expression` ends, if its names narrow that down.
fn found(starts: &[&Arg], expression: &[Arg]) -> Option<Vec<String>> {
    let words: Vec<_> = expression.iter().map(|arg| &*arg.text).collect();
    let widens = |word: &&str| ["!", "-not", ",", "-or", "-L", "-follow", "-execdir", "-okdir"].contains(word);
    let name = |branch: &[&str]| branch.windows(2).find(|pair| pair[0] == "-name").map(|pair| pair[1].to_owned());
    let names: Option<Vec<_>> = words.split(|word| *word == "-o").map(name).collect();
    let names = names.filter(|names| !words.iter().any(widens) && !names.iter().any(|name| name == "*"))?;
    let starts = starts.iter().map(|start| &*start.text).filter(|start| *start != "(");
    let starts: Vec<_> = starts.collect();
    let starts = if starts.is_empty() { vec!["."] } else { starts };
    Some(starts.iter().flat_map(|start| names.iter().map(move |name| format!("{start}/{name}"))).collect())
}

fn may_be_action(pattern: &str) -> bool {
    pattern.contains(['$', '`', '[', '{', '(', '\\'])
        || FIND_RUNS.iter().chain(&FIND_WRITES).any(|action| WildMatch::new(pattern).matches(action))
}

/// Marks the arguments into which a file name or a line of input is put.
fn substitute(command: &[Arg], marker: &str, may_be_option: bool) -> Vec<Arg> {
    let mark = |arg: &Arg| Arg {
        computed: arg.computed || arg.text.contains(marker),
        wild: arg.wild || (may_be_option && arg.text.starts_with(marker)),
        splits: arg.splits || arg.text == marker,
        text: arg.text.clone(),
    };
    command.iter().map(mark).collect()
}

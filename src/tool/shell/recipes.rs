//! The commands behind a target of a Makefile, or a script of `package.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{scripts::Found, survey::Survey, word::Arg};
use crate::{
    config::RiskLevel::{self, Mutating},
    tool::makefile::Makefile,
};

const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const MAKE_SWITCHES: &str =
    "-s -k -B -w -r -n --silent --quiet --keep-going --always-make --dry-run --no-print-directory";
/// Without a Makefile, the table trusts these.
const USUAL_TARGETS: &str = "all build test check lint compile package verify";
const USUAL_SCRIPTS: &str = "test build lint format typecheck check test:unit test:watch test:coverage lint:fix format:check type-check compile coverage";
const INSTALL_SCRIPTS: [&str; 4] = ["preinstall", "install", "postinstall", "prepare"];
/// With one of these, scripts of other packages run.
const WORKSPACE_OPTIONS: &str = "-w -r -F -ws --workspace --workspaces --filter --recursive --script-shell";

fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|item| item == word)
}

impl Survey<'_> {
    /// Rates `make` by what it runs. Nothing, if it is left to the table.
    pub fn make(&mut self, all: &[Arg]) -> Option<RiskLevel> {
        self.apart(|survey| {
            let (mut names, mut goals, mut given, mut args) = (Vec::new(), Vec::new(), Vec::new(), all.iter());
            while let Some(arg) = args.next() {
                let spelled = survey.variables.spellings(arg).filter(|all| all.len() == 1).map(|all| all.concat());
                match spelled.as_deref().unwrap_or("-?") {
                    "-C" | "--directory" => survey.enter(args.next()?),
                    "-f" | "--file" => names.push(args.next()?.text.clone()),
                    "--version" | "--help" => return None,
                    text if text.starts_with("-j") || text.parse::<u32>().is_ok() || among(MAKE_SWITCHES, text) => {}
                    text if text.starts_with('-') => {
                        return Some(survey.refuse("`make` has options that hide what it runs", all));
                    }
                    text if text.contains('=') => given.push(text.to_owned()),
                    text => goals.push(text.to_owned()),
                }
            }
            let is_usual =
                names.is_empty() && given.is_empty() && matches!(&goals[..], [goal] if among(USUAL_TARGETS, goal));
            let mut is_read = survey.is_lost;
            if survey.is_lost {
                survey.unknown("it runs a Makefile in a folder that is computed");
            }
            for folder in survey.folders.clone() {
                let usual = MAKEFILES.iter().map(|name| folder.join(name)).find(|file| survey.is_there(file));
                let files: Vec<_> = if names.is_empty() {
                    usual.into_iter().collect()
                } else {
                    names.iter().map(|name| folder.join(name)).collect()
                };
                is_read |= survey.make_in(&folder, files, &given, &goals);
            }
            if !is_read && is_usual && all.len() == 1 {
                return None;
            } else if !is_read && is_usual {
                survey.runs_code();
            } else if !is_read && all.is_empty() && survey.visited.len() == 1 && survey.action.commands.is_empty() {
                // Nothing says where its Makefile is, or what it is for.
                survey.unknown("it runs a Makefile that is not there to be read");
            } else if !is_read {
                survey.missing(all);
            }
            survey.sends(true);
            Some(Mutating)
        })
    }

    /// Whether a file is on disk, or the line has written it.
    pub fn is_there(&self, place: &Path) -> bool {
        place.exists() || self.scripts.has_written(&self.disk.follow(place))
    }

    /// Returns whether there was a file.
    fn make_in(&mut self, folder: &Path, mut files: Vec<PathBuf>, given: &[String], goals: &[String]) -> bool {
        let (mut makefile, mut whole) = (Makefile::default(), String::new());
        let Some(first) = files.iter().find(|file| self.is_there(file)).cloned() else { return false };
        self.variables.each().for_each(|(name, value)| drop(makefile.read(&format!("{name} = {value}"))));
        given.iter().filter_map(|given| given.split_once('=')).for_each(|(name, value)| makefile.set(name, value));
        while let Some(file) = files.pop() {
            match self.read(&file) {
                Found::Text(text) => {
                    let included = makefile.read(&text);
                    if included.iter().any(|name| {
                        name.contains(['$', '*']) && Path::new(name).extension().is_none_or(|end| end != "d")
                    }) {
                        self.unknown("it runs a Makefile that includes files by a computed name");
                    }
                    files.extend(included.iter().map(|name| folder.join(name)));
                    whole.push_str(&text);
                }
                Found::Missing => {}
                _ => self.unknown("it runs a Makefile that cannot be read"),
            }
        }
        self.within(&first, &whole, |survey| {
            let Some(plan) = makefile.plan(goals) else {
                return survey.unknown("it runs a Makefile that is too intricate to judge");
            };
            survey.action.stakes.built.extend(plan.built.iter().map(|file| survey.disk.entry(&folder.join(file))));
            plan.commands.iter().for_each(|command| survey.run_in(folder, command));
        });
        true
    }

    fn run_in(&mut self, folder: &Path, command: &str) {
        self.apart(|survey| {
            survey.folders = vec![folder.into()];
            survey.script(command);
        });
    }

    /// Rates a package manager by the scripts that it runs. Nothing, if the table is to rate it too.
    pub fn package_script(&mut self, program: &str, all: &[Arg]) -> Option<RiskLevel> {
        self.apart(|survey| {
            let (mut words, mut args) = (Vec::new(), all.iter());
            while let Some(arg) = args.next() {
                match arg.text.split_once('=').unwrap_or((&arg.text, "")) {
                    ("--prefix" | "-C" | "--cwd" | "--dir", "") => survey.enter(args.next()?),
                    ("--prefix" | "--cwd" | "--dir", folder) => {
                        survey.enter(&Arg { text: folder.into(), ..arg.clone() });
                    }
                    ("--", _) => words.extend(args.by_ref()),
                    ("--help" | "-h" | "--version" | "-v", _) if words.len() < 2 && program == "npm" => return None,
                    (option, _) if among(WORKSPACE_OPTIONS, option) => {
                        if survey.folders.clone().iter().any(|folder| survey.is_there(&folder.join("package.json"))) {
                            survey.unknown("it runs scripts of packages that were not read");
                        }
                        return None;
                    }
                    (option, _) if option.starts_with('-') && (program == "npm" || words.is_empty()) => {}
                    _ => words.push(arg),
                }
            }
            let texts: Vec<_> = words.iter().map(|word| &*word.text).collect();
            let (name, rest, is_run) = match &texts[..] {
                [] | ["install" | "i" | "ci" | "add", ..] => {
                    survey.package_scripts(&INSTALL_SCRIPTS.map(String::from), "", "");
                    return None;
                }
                ["run" | "run-script", name, ..] => (*name, &words[2..], true),
                ["t" | "test", ..] => ("test", &words[1..], true),
                [name, ..] if program != "npm" || among("start build lint", name) => {
                    (*name, &words[1..], *name == "start")
                }
                _ => return None,
            };
            if survey.is_lost || words.iter().any(|word| word.is_opaque()) {
                return Some(survey.refuse("it runs a package's script that is computed", all));
            }
            let rest: String =
                rest.iter().flat_map(|arg| [" '".into(), arg.text.replace('\'', r"'\''"), "'".into()]).collect();
            if survey.package_scripts(&[format!("pre{name}"), name.into(), format!("post{name}")], name, &rest) {
                // A manager's own command wins over a script of its name.
                survey.sends(true);
                return (is_run || !among("publish remove unlink exec dlx link version", name)).then_some(Mutating);
            }
            (is_run && !among(USUAL_SCRIPTS, name) && program == "npm").then(|| {
                survey.missing(all);
                Mutating
            })
        })
    }

    /// Rates these scripts, with `rest` added to `main`. Returns whether that is there.
    fn package_scripts(&mut self, names: &[String], main: &str, rest: &str) -> bool {
        let mut is_found = false;
        for folder in self.folders.clone() {
            let Some(file) =
                folder.ancestors().map(|folder| folder.join("package.json")).find(|file| self.is_there(file))
            else {
                continue;
            };
            let Found::Text(text) = self.read(&file) else {
                self.unknown("it runs scripts of a package.json that cannot be read");
                continue;
            };
            let Ok(package) = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')) else { continue };
            for (name, script) in names.iter().filter_map(|name| Some((name, package["scripts"][name].as_str()?))) {
                is_found |= name == main;
                let command = format!("{script}{}", if name == main { rest } else { "" });
                let before = self.action.outlets.clone();
                self.within(&file, &format!("{name}: {script}"), |survey| {
                    survey.run_in(file.parent().unwrap_or(&folder), &command);
                });
                if self.action.risk.level < RiskLevel::Destructive {
                    self.action.outlets = before;
                }
            }
        }
        is_found
    }
}

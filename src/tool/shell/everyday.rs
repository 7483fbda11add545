//! Programs that are destructive only for want of undo, by `commands/undoable.toml`.

use std::path::Path;

use super::{
    options::{Parsed, matches},
    program::judge,
    survey::Survey,
    table::{Changes, Kind, Rule, UNDOABLE},
    word::Arg,
};
use crate::{
    config::RiskLevel::{Destructive, Safe},
    tool::globs::is_glob,
};

impl Survey<'_> {
    /// Whether undo can take back a command, as long as its paths are in reach. If so, they are noted.
    pub fn is_everyday(&mut self, program: &str, all: &[Arg], input: Option<&Arg>) -> bool {
        if program == "kill" {
            return self.ends_own_job(all);
        }
        match all {
            _ if self.workspace.is_none() => return false,
            [only] if matches!(&*only.text, "--version" | "--help") => return true,
            [option, folder, rest @ ..] if program == "git" && option.text == "-C" => {
                return self.apart(|survey| {
                    survey.enter(folder);
                    rest.first().is_some_and(|next| next.text != "-C") && survey.is_everyday(program, rest, input)
                });
            }
            _ => {}
        }
        let Some((rule, args)) = rule(program, all) else { return false };
        if rule.kind == Some(Kind::Wrapper) {
            return self.is_tame_wrapper(program, rule, args, input);
        }
        if rule.changes == Changes::Told && self.hides_option(args) {
            return false;
        }
        let args = self.filled_in(args);
        let parsed = Parsed::new(&args, rule);
        if judge(rule, &args, &parsed, input).0 == Destructive
            || (rule.kind == Some(Kind::Checkout) && !self.names_commit(&args))
        {
            return false;
        }
        self.stake_outputs(rule, &parsed);
        self.action.changes_workspace |= rule.changes != Changes::Told;
        match rule.changes {
            Changes::Given => self.stake_given(parsed.operands.iter().copied().chain(parsed.all_values())),
            Changes::Operands => self.stake_given(parsed.operands.iter().copied()),
            Changes::Folder => self.stake_given([]),
            Changes::First => self.stake_given(parsed.operands.first().copied()),
            Changes::Last => self.stake_given(parsed.operands.last().copied()),
            Changes::Told => {}
        }
        true
    }

    fn is_tame_wrapper(&mut self, program: &str, rule: &Rule, args: &[Arg], input: Option<&Arg>) -> bool {
        if args.iter().any(|arg| rule.destructive.0.iter().any(|pattern| matches(pattern, &arg.text))) {
            return false;
        }
        let mut options = Parsed::default();
        options.leading(args, rule);
        self.stake_outputs(rule, &options);
        self.unwrap(program, rule, args, input);
        true
    }

    fn stake_outputs(&mut self, rule: &Rule, parsed: &Parsed) {
        for output in parsed.values(&rule.outputs.0).flatten() {
            self.stake_unnamed(output);
        }
    }

    /// Whether a command is destructive only because an expansion might be an option, and undo makes up for that.
    pub fn only_expands(&mut self, name: &str, rule: &Rule, args: &[Arg], input: Option<&Arg>) -> bool {
        let is_harmless = |args: &[Arg]| judge(rule, args, &Parsed::new(args, rule), input).0 < Destructive;
        if self.workspace.is_none() || !args.iter().any(|arg| arg.computed) || self.hides_option(args) {
            return false;
        }
        let mut args = self.filled_in(args);
        if is_harmless(&args) {
            return true;
        }
        // An option could make a reader of files write to one of them.
        let reads = rule.level == Some(Safe) && !rule.network && (rule.effect.is_some() || name.starts_with("git "));
        for arg in &mut args {
            arg.wild &= arg.text.starts_with('-') || arg.text.contains(" -");
        }
        let is_tame = reads && is_harmless(&args);
        if is_tame {
            self.stake_given(args.iter().filter(|arg| !arg.computed).skip(usize::from(!rule.program.0.is_empty())));
        }
        is_tame
    }

    /// Whether a variable is known to hold an option, which the effects then lack.
    fn hides_option(&self, args: &[Arg]) -> bool {
        let values = args
            .iter()
            .filter(|arg| arg.computed && !arg.text.starts_with('-'))
            .filter_map(|arg| self.variables.spellings(arg));
        values.flatten().any(|text| text.starts_with('-'))
    }

    /// Arguments with what is known of the line's variables put in. A glob is taken to match no option.
    fn filled_in(&self, args: &[Arg]) -> Vec<Arg> {
        let fill = |arg: &Arg| match self.variables.spellings(arg).filter(|_| arg.computed) {
            Some(all)
                if all.iter().any(|text| text.starts_with('-'))
                    || (all.len() == 1 && !arg.splits && !is_glob(&all[0])) =>
            {
                all.iter().map(|text| Arg::literal(text)).collect()
            }
            Some(_) => vec![Arg { wild: false, ..arg.clone() }],
            None => vec![arg.clone()],
        };
        args.iter().flat_map(fill).collect()
    }

    /// Whether `kill` is given only what the line itself has started.
    fn ends_own_job(&self, args: &[Arg]) -> bool {
        let is_job =
            |arg: &Arg| self.variables.spellings(arg).is_some_and(|all| all.iter().all(|text| text.starts_with('%')));
        let jobs = &args[usize::from(args.first().is_some_and(|signal| signal.text.starts_with('-')))..];
        self.variables.has_job && jobs.iter().all(is_job)
    }

    /// Whether `git checkout` is given no file, whose changes it would discard.
    fn names_commit(&self, args: &[Arg]) -> bool {
        let has_ending = |text: &str| {
            Path::new(text).extension().is_some_and(|end| end.to_string_lossy().starts_with(char::is_alphabetic))
        };
        args.iter().all(|arg| {
            let is_there = self.places(&arg.text).iter().any(|place| self.disk.has(place));
            !(arg.computed
                || is_there
                || arg.text == "--"
                || arg.text.contains(['*', ':'])
                || arg.text.ends_with('/')
                || has_ending(&arg.text))
        })
    }
}

/// The rule with the longest name that matches, and the arguments after that name.
fn rule<'a>(program: &str, mut args: &'a [Arg]) -> Option<(&'static Rule, &'a [Arg])> {
    let mut node = UNDOABLE.programs.children.get(program)?;
    let mut found = node.rule.as_deref().map(|rule| (rule, args));
    while let Some(next) = args.first().filter(|arg| !arg.computed).and_then(|arg| node.children.get(&arg.text)) {
        (node, args) = (next, &args[1..]);
        found = node.rule.as_deref().map(|rule| (rule, args)).or(found);
    }
    found
}

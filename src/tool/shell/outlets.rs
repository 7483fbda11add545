//! The ways by which the values in a command can leave this machine.

use std::{collections::BTreeSet, path::Path};

use super::{survey::Survey, word::Arg};
use crate::{
    config::RiskLevel,
    tool::{
        Effect,
        marked::is_marked,
        simple_command::{runs_tests, sole_url},
    },
};

const MOST_FILES: usize = 64;

/// Where a whole command can take its values.
#[derive(Clone, Debug, Default)]
pub struct Outlets {
    /// Those of each client that reaches nothing else.
    pub urls: Vec<String>,
    /// It can also reach places that we cannot name.
    pub unnamed: bool,
    /// All that it runs.
    pub programs: BTreeSet<String>,
}

/// What is known of the pipeline that is being visited.
#[derive(Clone, Copy, Default)]
pub struct Part {
    /// A value stands in it.
    pub carries: bool,
    pub sends: bool,
    /// It has an argument that could be anything, such as a file's content.
    pub is_computed: bool,
    /// The number of effects before it.
    pub first_effect: usize,
}

impl Survey<'_> {
    /// Visits a pipeline. A build beside the one that has the values is no way out for them.
    pub fn part(&mut self, visit: impl FnOnce(&mut Self)) {
        if self.part.is_some() {
            return visit(self);
        }
        let (carried, named) = (self.action.carried.len(), self.action.named.len());
        self.part =
            Some(Part { carries: self.keeps_value, first_effect: self.action.effects.len(), ..Part::default() });
        visit(self);
        let mut part = self.part.take().unwrap_or_default();
        // A file that an earlier part has put a value into.
        let earlier = self.action.carried[..carried]
            .iter()
            .filter_map(Effect::written)
            .filter_map(Path::file_name)
            .take(MOST_FILES);
        let named = &self.action.named[named..];
        part.carries |= earlier.into_iter().any(|file| named.iter().any(|path| path.file_name() == Some(file)));
        self.action.outlets.unnamed |= part.sends && (part.carries || part.is_computed);
        if !part.carries {
            self.action.carried.truncate(carried);
        }
    }

    /// Notes a text of the command.
    pub fn may_carry(&mut self, text: &str) {
        self.part.iter_mut().for_each(|part| part.carries |= is_marked(text));
    }

    /// Visits a program, which returns its level. One that can reach only one URL is noted by that.
    pub fn program(&mut self, name: &str, args: &[Arg], visit: impl FnOnce(&mut Self) -> RiskLevel) -> RiskLevel {
        let is_computed = args.iter().any(|arg| arg.is_opaque() || arg.has_variable());
        self.part.iter_mut().for_each(|part| part.is_computed |= is_computed);
        let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
        let is_plain = !args.iter().any(|arg| arg.is_opaque() || (arg.computed && arg.wild));
        let (before, carried) = ((self.part, self.action.outlets.unnamed), self.action.carried.len());
        let level = visit(self);

        let is_subcommand = |word: &&&str| {
            level > RiskLevel::Safe && !name.contains('.') && word.bytes().all(|byte| byte.is_ascii_lowercase())
        };
        let subcommands = words[1..].iter().take(2).take_while(is_subcommand);
        self.action
            .outlets
            .programs
            .insert([&name].into_iter().chain(subcommands).copied().collect::<Vec<_>>().join(" "));
        if let Some(url) = is_plain.then(|| sole_url(&words)).flatten() {
            (self.part, self.action.outlets.unnamed) = before;
            let own = self.action.carried.split_off(carried);
            self.action.carried.extend(own.into_iter().filter(|effect| *effect != Effect::Unknown));
            self.action.outlets.urls.push(url);
        } else if is_plain && level < RiskLevel::Destructive && runs_tests(&words) {
            // They get nothing that they could not read from the project's files.
            self.part = before.0;
        }
        level
    }
}

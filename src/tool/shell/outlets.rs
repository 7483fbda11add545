//! The ways by which the values in a command can leave this machine.

use std::collections::BTreeSet;

use super::{survey::Survey, word::Arg};
use crate::tool::{marked::is_marked, simple_command::sole_url};

/// Where a whole command can take its values.
#[derive(Clone, Debug, Default)]
pub struct Outlets {
    /// Those of each `curl` that reaches nothing else.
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
}

impl Survey<'_> {
    /// Visits a pipeline. A build beside the one that has the values is no way out for them.
    pub fn part(&mut self, visit: impl FnOnce(&mut Self)) {
        if self.part.is_some() {
            return visit(self);
        }
        let carried = self.action.carried.len();
        self.part = Some(Part { carries: self.keeps_value, ..Part::default() });
        visit(self);
        let part = self.part.take().unwrap_or_default();
        self.action.outlets.unnamed |= part.sends && (part.carries || part.is_computed);
        if !part.carries {
            self.action.carried.truncate(carried);
        }
    }

    /// Notes a text of the command.
    pub fn may_carry(&mut self, text: &str) {
        self.part.iter_mut().for_each(|part| part.carries |= is_marked(text));
    }

    /// Visits a program. One that can reach only one URL is noted by that.
    pub fn program<T>(&mut self, name: &str, args: &[Arg], visit: impl FnOnce(&mut Self) -> T) -> T {
        self.action.outlets.programs.insert(name.into());
        let is_computed = args.iter().any(|arg| arg.is_opaque() || arg.has_variable());
        self.part.iter_mut().for_each(|part| part.is_computed |= is_computed);
        let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
        let is_plain = !args.iter().any(|arg| arg.is_opaque() || (arg.computed && arg.wild));
        let Some(url) = is_plain.then(|| sole_url(&words)).flatten() else { return visit(self) };
        let before = (self.part, self.action.outlets.unnamed);
        let found = visit(self);
        (self.part, self.action.outlets.unnamed) = before;
        self.action.outlets.urls.push(url.into());
        found
    }
}

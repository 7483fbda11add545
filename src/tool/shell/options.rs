//! Telling options from operands, as getopt and its relatives do.

use super::{
    table::{List, Rule},
    word::Arg,
};

#[derive(Default)]
pub struct Parsed<'a> {
    /// A bundle is here both whole and letter by letter, since some programs have long options with one dash.
    options: Vec<(String, Option<Arg>)>,
    pub operands: Vec<&'a Arg>,
    /// An expansion stands where an option could.
    pub wild: bool,
}

impl<'a> Parsed<'a> {
    pub fn new(args: &'a [Arg], rule: &Rule) -> Self {
        let mut parsed = Self::default();
        let mut rest = args;
        while let Some(arg) = rest.first() {
            if arg.text == "--" {
                parsed.operands.extend(&rest[1..]);
                break;
            }
            parsed.wild |= arg.wild;
            if is_option(arg) {
                rest = &rest[parsed.option(rest, rule)..];
            } else {
                parsed.operands.push(arg);
                rest = &rest[1..];
            }
        }
        parsed
    }

    /// Takes the options that precede the first operand and returns what is left, if the rule knows them all.
    pub fn leading(&mut self, mut args: &'a [Arg], rule: &Rule) -> Option<&'a [Arg]> {
        while let Some(arg) = args.first().filter(|arg| is_option(arg)) {
            if arg.text == "--" {
                return Some(&args[1..]);
            }
            let setting = args.get(1).filter(|value| !value.splits).map(|value| format!("{}:{}", arg.text, value.text));
            if setting.is_some_and(|setting| rule.settings.0.iter().any(|pattern| matches(pattern, &setting))) {
                args = &args[2..];
                continue;
            }
            let before = self.options.len();
            args = &args[self.option(args, rule)..];
            let known = |(name, _): &(String, _)| rule.valued.has(name) || rule.switches.has(name);
            let (whole, letters) = self.options[before..].split_first()?;
            if arg.wild || self.wild || !(known(whole) || (!letters.is_empty() && letters.iter().all(known))) {
                return None;
            }
        }
        Some(args)
    }

    /// Returns how many arguments it took.
    fn option(&mut self, args: &[Arg], rule: &Rule) -> usize {
        let arg = &args[0];
        let valued = |name: &str| rule.valued.has(name) || rule.outputs.has(name) || rule.methods.has(name);
        let part = |text: &str| Some(Arg { computed: arg.computed, ..Arg::literal(text) });
        let (name, value) = arg.text.split_once('=').map_or((&*arg.text, None), |(name, value)| (name, part(value)));
        let mut wants_value = value.is_none() && valued(name);
        self.options.push((name.into(), value));
        if !name.starts_with("--") && arg.text.len() > 2 && (name.len() == 2 || !valued(name)) {
            for (at, letter) in arg.text.char_indices().skip(1) {
                let (name, rest) = (format!("-{letter}"), &arg.text[at + letter.len_utf8()..]);
                if valued(&name) {
                    wants_value = rest.is_empty();
                    self.options.push((name, part(rest)));
                    break;
                }
                self.options.push((name, None));
            }
        }
        if let (true, Some(value), Some(last)) = (wants_value, args.get(1), self.options.last_mut()) {
            self.wild |= value.splits && value.wild;
            last.1 = Some(value.clone());
            // The table may be wrong that a value is needed, so one that looks like an option counts as both.
            return if is_option(value) && value.text != "--" { 1 } else { 2 };
        }
        1
    }

    /// The first of `list` that is given or may be meant, as the table spells it.
    pub fn find<'l>(&self, list: &'l List) -> Option<&'l str> {
        list.0.iter().map(String::as_str).find(|item| self.has_like(item))
    }

    /// Whether one item of a list is given or may be meant.
    pub fn has_like(&self, item: &str) -> bool {
        if item.starts_with('-') && item.ends_with('*') {
            self.options.iter().any(|(name, _)| matches(item, name))
        } else if item.starts_with('-') {
            self.options.iter().any(|(name, _)| abbreviates(name, item))
        } else {
            self.operands.iter().any(|operand| matches(item, &operand.text))
        }
    }

    pub fn keeps_to(&self, allowed: &List) -> bool {
        let is_bundle = |name: &str| name.len() > 2 && !name.starts_with("--");
        allowed.0.is_empty()
            || (!self.wild && self.options.iter().all(|(name, _)| is_bundle(name) || allowed.has(name)))
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|(name, _)| name == option)
    }

    pub fn values<'s>(&'s self, options: &'s [impl AsRef<str>]) -> impl Iterator<Item = Option<&'s Arg>> {
        let named = |name| options.iter().any(|option| abbreviates(name, option.as_ref()));
        self.options.iter().filter(move |(name, _)| named(name)).map(|(_, value)| value.as_ref())
    }

    pub fn all_values(&self) -> impl Iterator<Item = &Arg> {
        self.options.iter().filter_map(|(_, value)| value.as_ref())
    }
}

fn is_option(arg: &Arg) -> bool {
    arg.text.len() > 1 && arg.text.starts_with('-') && !arg.text.starts_with("- ")
}

fn abbreviates(given: &str, option: &str) -> bool {
    given == option || (given.len() > 2 && given.starts_with("--") && option.starts_with(given))
}

/// A pattern may have a `*` at either end or both.
pub fn matches(pattern: &str, text: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(_), Some(_)) => text.contains(pattern.trim_matches('*')),
        (Some(suffix), None) => text.ends_with(suffix),
        (None, Some(prefix)) => text.starts_with(prefix),
        (None, None) => pattern == text,
    }
}

//! A Makefile to the shell commands that its targets run. Every branch of a conditional counts.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use regex::Regex;

const MOST_EXPANSIONS: usize = 5000;
const MOST_COMMANDS: usize = 200;
const MOST_BYTES: usize = 64 << 10;
const DEEPEST: usize = 12;
const BUILT_IN: [(&str, &str); 6] =
    [("CC", "cc"), ("CXX", "c++"), ("RM", "rm -f"), ("AR", "ar"), ("MAKE", "make"), ("CURDIR", ".")];
/// What the shell takes for a value that cannot be told.
const COMPUTED: &str = "${computed}";

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:export|override)\s+)*([\w.-]+)\s*(:{0,3}|[+?!])=\s*(.*)$").expect("the tests run it")
});

#[derive(Default)]
struct Rule {
    targets: String,
    prerequisites: String,
    recipe: Vec<String>,
}

/// The rules and variables of one or more files.
#[derive(Default)]
pub struct Makefile {
    /// Each with all the values that it may have.
    variables: BTreeMap<String, Vec<String>>,
    given: BTreeMap<String, String>,
    rules: Vec<Rule>,
    /// What runs whatever the target is.
    always: Vec<String>,
    /// Which of a variable's values is taken.
    choice: usize,
    expansions: usize,
    is_unclear: bool,
}

/// What `make` would do.
#[derive(Default)]
pub struct Plan {
    pub commands: Vec<String>,
    /// The files that it knows how to compile.
    pub built: Vec<String>,
}

impl Makefile {
    /// Sets a variable as the command line does.
    pub fn set(&mut self, name: &str, value: &str) {
        self.given.insert(name.into(), value.into());
    }

    /// Adds a file, and returns the names of those that it includes.
    pub fn read(&mut self, text: &str) -> Vec<String> {
        let mut included = Vec::new();
        for line in text.replace("\\\n", " ").lines() {
            if let (Some(command), Some(rule)) = (line.strip_prefix('\t'), self.rules.last_mut()) {
                rule.recipe.push(command.into());
                continue;
            }
            let whole = line.trim();
            let line = whole.split('#').next().unwrap_or_default().trim();
            let (first, rest) = line.split_once([' ', '\t', '(']).unwrap_or((line, ""));
            if line.contains("shell ") || line.contains("eval ") || line.contains("file ") {
                self.expand(line, 0);
            }
            if let Some(found) = ASSIGNMENT.captures(line) {
                self.assign(&found[1], &found[2], &found[3]);
            } else if matches!(first, "include" | "-include" | "sinclude") {
                included.extend(self.expand(rest, 0).split_whitespace().map(String::from));
            } else if matches!(
                first,
                "" | "ifeq" | "ifneq" | "ifdef" | "ifndef" | "else" | "endif" | "export" | "vpath"
            ) {
            } else if let Some((targets, rest)) = line.split_once(':') {
                let prerequisites = rest.split(';').next().unwrap_or_default().trim_start_matches(':').trim();
                if let Some(found) = ASSIGNMENT.captures(prerequisites) {
                    self.assign(&found[1], &found[2], &found[3]);
                    continue;
                }
                let recipe = whole.split_once(';').map(|(_, command)| command.into()).into_iter().collect();
                self.rules.push(Rule { targets: targets.into(), prerequisites: prerequisites.into(), recipe });
            } else {
                self.is_unclear |= !matches!(line.split(' ').next(), Some("$(info" | "$(warning" | "$(error"));
            }
        }
        included
    }

    fn assign(&mut self, name: &str, operator: &str, value: &str) {
        self.is_unclear |= name == ".RECIPEPREFIX" || (name == "SHELL" && !value.ends_with("sh"));
        let value = if operator == "!" { format!("$(shell {value})") } else { value.into() };
        if operator == "!" {
            self.expand(&value, 0);
        }
        let values = self.variables.entry(name.into()).or_default();
        self.is_unclear |= values.len() > DEEPEST;
        if operator == "+" && !values.is_empty() {
            for old in values {
                old.extend([" ", &value]);
            }
        } else {
            values.push(value);
        }
    }

    /// What the goals run, or the first target if there are none. Nothing, if that cannot be told.
    pub fn plan(mut self, goals: &[String]) -> Option<Plan> {
        let mut plan = Plan::default();
        for choice in 0..self.variables.values().map(Vec::len).max().unwrap_or(1) {
            self.choice = choice;
            self.add_commands(goals, &mut plan);
        }
        plan.commands.splice(0..0, self.always);
        let mut seen = BTreeSet::new();
        plan.commands.retain(|command| !command.is_empty() && seen.insert(command.clone()));
        (!self.is_unclear && plan.commands.len() <= MOST_COMMANDS).then_some(plan)
    }

    fn add_commands(&mut self, goals: &[String], plan: &mut Plan) {
        let rules = std::mem::take(&mut self.rules);
        let heads: Vec<_> =
            rules.iter().map(|rule| (self.words(&rule.targets), self.words(&rule.prerequisites))).collect();
        let mut wanted = if goals.is_empty() { self.words("$(.DEFAULT_GOAL)") } else { goals.to_vec() };
        if wanted.is_empty() {
            let mut targets = heads.iter().flat_map(|(targets, _)| targets);
            wanted.extend(targets.find(|target| !target.starts_with('.') && !target.contains('%')).cloned());
        }
        // Make brings its own file up to date first.
        wanted.push("Makefile".into());
        let (mut seen, mut commands) = (BTreeSet::new(), Vec::new());
        while let Some(goal) = wanted.pop().filter(|_| !self.is_unclear) {
            if !seen.insert(goal.clone()) {
                continue;
            }
            self.is_unclear |= seen.len() > MOST_EXPANSIONS / 10;
            for (rule, (targets, needs)) in rules.iter().zip(&heads) {
                let Some(stem) = targets.iter().find_map(|target| stem(target, &goal)) else { continue };
                let needs: Vec<_> = needs.iter().map(|need| need.replace('%', stem)).collect();
                let first = needs.first().cloned().unwrap_or_default();
                for (name, value) in [("@", &*goal), ("<", &first), ("^", &needs.join(" ")), ("?", &first), ("*", stem)]
                {
                    self.set(name, value);
                }
                let recipe: Vec<_> = rule.recipe.iter().map(|line| self.expand(line, 0)).collect();
                commands.splice(
                    0..0,
                    recipe.iter().map(|line| line.trim_start_matches(['@', '-', '+', ' ', '\t']).to_owned()),
                );
                wanted.extend(needs);
            }
        }
        plan.commands.extend(commands);
        let compiles = |rule: &Rule| rule.recipe.iter().any(|line| line.contains(" -o ") || line.contains("$(AR)"));
        let built = rules.iter().zip(heads).filter(|(rule, (_, needs))| compiles(rule) && !needs.is_empty());
        plan.built.extend(built.flat_map(|(_, (targets, _))| targets));
        self.rules = rules;
    }

    fn words(&mut self, text: &str) -> Vec<String> {
        self.expand(text, 0).split_whitespace().filter(|word| *word != "|").map(String::from).collect()
    }

    fn expand(&mut self, text: &str, depth: usize) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            self.expansions += 1;
            self.is_unclear |= self.expansions > MOST_EXPANSIONS || expanded.len() > MOST_BYTES || depth > DEEPEST;
            let Some((name, after)) = reference(after).filter(|_| !self.is_unclear) else {
                self.is_unclear = true;
                return String::new();
            };
            expanded.push_str(before);
            if name == "$" {
                expanded.push('$');
            } else {
                let name = self.expand(name, depth + 1);
                expanded.push_str(&self.value(&name, depth + 1));
            }
            rest = after;
        }
        expanded + rest
    }

    fn value(&mut self, name: &str, depth: usize) -> String {
        if let Some((function, arguments)) = name.split_once(' ') {
            return match (function, &arguments.splitn(3, ',').collect::<Vec<_>>()[..]) {
                ("wildcard" | "strip" | "sort", _) => arguments.into(),
                ("patsubst", [from, to, words]) => replace(words, from.trim(), to.trim()),
                ("info" | "warning" | "error", _) => String::new(),
                _ => {
                    self.always.extend((function == "shell").then(|| arguments.into()));
                    self.is_unclear |= matches!(function, "eval" | "file" | "guile");
                    COMPUTED.into()
                }
            };
        }
        if let Some((name, (from, to))) =
            name.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?)))
        {
            let start = if from.contains('%') { "" } else { "%" };
            return replace(&self.value(name, depth), &format!("{start}{from}"), &format!("{start}{to}"));
        }
        let defined = self.variables.get(name).and_then(|values| values.get(self.choice).or(values.last()));
        let built_in = BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned());
        match self.given.get(name).or(defined).cloned().or(built_in) {
            Some(value) => self.expand(&value, depth),
            None if name.ends_with("FLAGS")
                || name.ends_with("LIBS")
                || matches!(name, ".DEFAULT_GOAL" | "DESTDIR") =>
            {
                String::new()
            }
            None if name == "HOME" => "$HOME".into(),
            None => COMPUTED.into(),
        }
    }
}

/// The name that follows a `$`, and the text after it.
fn reference(text: &str) -> Option<(&str, &str)> {
    let (open, close) = match text.chars().next()? {
        '(' => ('(', ')'),
        '{' => ('{', '}'),
        letter => return Some(text.split_at(letter.len_utf8())),
    };
    let mut depth = 0;
    let (end, _) = text.char_indices().find(|(_, letter)| {
        depth += i32::from(*letter == open) - i32::from(*letter == close);
        depth == 0
    })?;
    Some((&text[1..end], &text[end + 1..]))
}

/// What `%` stands for, if a target may be the goal.
fn stem<'a>(target: &str, goal: &'a str) -> Option<&'a str> {
    if let Some((start, end)) = target.split_once('%') {
        return goal.strip_prefix(start)?.strip_suffix(end);
    }
    // As in the suffix rule `.c.o`.
    let suffix = target.strip_prefix('.').and_then(|rest| rest.find('.').map(|at| &rest[at..]));
    let is_any = target == goal || target == ".DEFAULT" || target.contains(COMPUTED) || goal.contains(COMPUTED);
    if is_any { Some(goal) } else { goal.strip_suffix(suffix?) }
}

fn replace(words: &str, from: &str, to: &str) -> String {
    let replaced = |word: &str| {
        stem(from, word).filter(|_| !word.contains(COMPUTED)).map_or_else(|| word.into(), |stem| to.replace('%', stem))
    };
    words.split_whitespace().map(replaced).collect::<Vec<String>>().join(" ")
}

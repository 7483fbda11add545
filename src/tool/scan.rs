//! What a program in another language than the shell's may do, by the patterns in `languages.toml`.
//!
//! Nothing is parsed: a sign counts whether or not it is reached, and an argument only if it is a plain string.

use std::{
    collections::BTreeMap,
    sync::{LazyLock, OnceLock},
};

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::shell::List;

/// Of each kind, in one file.
pub const MOST_FINDINGS: usize = 200;
const MOST_CONSTANTS: usize = 16;
/// A variable, perhaps turned into a string.
const NAME: &str = r"(?:str\([\w.]+\)|[\w.]+)";
const STRING: &str = r#"(?:'[^'\\\n]*'|"[^"\\\n$]*")"#;

static LANGUAGES: LazyLock<BTreeMap<String, Language>> =
    LazyLock::new(|| toml::from_str(include_str!("languages.toml")).expect("the tests load it"));
static ELEMENT: LazyLock<Regex> = LazyLock::new(|| compile(&format!("{STRING}|{NAME}")));
static ONE_STRING: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!(r"^\s*({STRING})\s*(?:[);]|,\s*(?:\{{|\w+\s*=)|$)")));
static STRINGS: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(r"^\s*(?:{STRING}\s*,\s*)?\[(?:\s*(?:{STRING}|{NAME})\s*,)*\s*(?:{STRING}|{NAME})?\s*\]\s*[,)]"))
});
/// A string that may be a path, unless it is added to another.
static PATH: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"([\w)]\s*\+\s*)?['"`]>{0,2}\s*((?:~|\.\.|/[\w.]|\.?\w[\w-]*[./]|\.\w|\./)[^'"`\s]*)"#));

static LOSES_ROWS: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"(?i-u:\b(?:drop\s+(?:table|database|schema)|delete\s+from|truncate\s+table|update\s+\w+\s+set)\b)")
});
static CONSTANT: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!(r"(?:^|;)[\ \t]*(\w+)\s*=\s*({STRING})[\ \t]*(?:;|$)")));

/// A regular expression in which white space is ignored, compiled when it is first used.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
struct Pattern(String, OnceLock<Regex>);

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self(text, OnceLock::new())
    }
}

impl Pattern {
    fn regex(&self) -> &Regex {
        self.1.get_or_init(|| compile(if self.0.is_empty() { r"\z." } else { &self.0 }))
    }
}

fn compile(pattern: &str) -> Regex {
    // Only an ASCII word boundary keeps the search fast in any text.
    let pattern = pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9A-Za-z_]");
    RegexBuilder::new(&pattern)
        .ignore_whitespace(true)
        .multi_line(true)
        .build()
        .expect("the examples use every pattern")
}

/// One table of `languages.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    /// Its interpreters, without a version.
    programs: List,
    pub endings: List,
    /// Options whose value is code.
    pub inline: List,
    /// Options that change nothing of what runs.
    pub switches: List,
    /// The same, with a value.
    pub valued: List,
    /// What the name of an imported module may lack to be a file's.
    pub modules: List,
    /// Modules have dotted names, `-m` runs one, and what follows code is its arguments.
    pub has_packages: bool,
    /// What is taken out before the search, as it would be mistaken for a sign.
    harmless: Pattern,
    /// Strings and comments, in which a call is only text. An f-string is code.
    quotes: Pattern,
    /// A call that writes to the path in one of its groups.
    writes_to: Pattern,
    /// Signs of what undo cannot reach, by what the program then does.
    beyond: BTreeMap<String, Pattern>,
    /// Any call that writes.
    writes: Pattern,
    /// Ways to a path outside the workspace that no string shows.
    elsewhere: Pattern,
    /// A call that runs a command, up to its argument.
    runs: Pattern,
    /// A call that deletes a file, up to its argument.
    deletes: Pattern,
    /// Its groups are modules, with commas between them.
    imports: Pattern,
    /// Examples, by what is found in them.
    is: BTreeMap<String, Vec<String>>,
}

/// What a program may do.
#[derive(Default)]
pub struct Findings {
    /// What it does that undo cannot reach.
    pub beyond: Option<&'static str>,
    pub writes: bool,
    /// It can name a path outside the workspace that is not among `paths`.
    pub looks_elsewhere: bool,
    /// The strings that may be paths, less those that are only read.
    pub paths: Vec<String>,
    pub commands: Vec<String>,
    pub deleted: Vec<String>,
    pub imports: Vec<String>,
    /// What its strings say, which it may write into another script.
    pub quoted: String,
}

impl Language {
    /// The language that an interpreter runs.
    pub fn of_program(name: &str) -> Option<&'static Self> {
        let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        LANGUAGES.values().find(|language| language.programs.has(name))
    }

    /// The language of a file, by its ending.
    pub fn of_file(name: &str) -> Option<&'static Self> {
        let (_, ending) = name.rsplit_once('.')?;
        LANGUAGES.values().find(|language| language.endings.has(ending))
    }

    /// Searches a program's text.
    pub fn scan(&'static self, whole: &str) -> Findings {
        let text = if self.has_packages { with_constants(whole) } else { whole.into() };
        let text = self.harmless.regex().replace_all(&text, " _ ");
        let (code, quoted) = self.without_prose(&text);
        let beyond = self.beyond.iter().find(|(_, sign)| sign.regex().is_match(&code)).map(|(does, _)| &**does);
        let mut found = Findings {
            beyond: beyond.or(LOSES_ROWS.is_match(&text).then_some("deletes records")),
            imports: self.imports.regex().captures_iter(whole).flat_map(|groups| modules(&groups)).collect(),
            quoted,
            ..self.written(&text)
        };
        let stays = !["cwd=", "cwd:", "chdir", "setwd"].iter().any(|sign| text.contains(sign));
        for call in self.runs.regex().find_iter(&code) {
            match command(&text[call.end()..]).filter(|_| stays) {
                Some(command) => found.commands.push(command),
                None => found.beyond = found.beyond.or(Some("runs a command that is computed")),
            }
        }
        for call in self.deletes.regex().find_iter(&code).take(MOST_FINDINGS) {
            match one_string(&text[call.end()..]).filter(|_| stays) {
                Some(path) => found.deleted.push(path.into()),
                None if is_own_temporary(&text[call.end()..], &text) => {}
                None => found.beyond = found.beyond.or(Some("deletes files")),
            }
        }
        if self.deletes.regex().find_iter(&code).nth(MOST_FINDINGS).is_some() {
            found.beyond = Some("deletes files");
        }
        found
    }

    /// Where it writes. Unless every such call shows its path, any path in it may be meant.
    fn written(&self, text: &str) -> Findings {
        let named = self.writes_to.regex().captures_iter(text).filter_map(|call| call.iter().skip(1).flatten().next());
        let mut paths: Vec<String> = named.map(|path| path.as_str().into()).collect();
        let is_open =
            self.writes.regex().is_match(&self.writes_to.regex().replace_all(text, " _ ")) || text.contains("chdir");
        let writes = !paths.is_empty() || self.writes.regex().is_match(text);
        // Without a write of its own, it may hand a path to a module.
        if is_open || !writes {
            paths.extend(PATH.captures_iter(text).filter(|path| path.get(1).is_none()).map(|path| path[2].into()));
        }
        let looks_elsewhere = (is_open || !writes) && self.elsewhere.regex().is_match(text);
        Findings { writes, looks_elsewhere, paths, ..Findings::default() }
    }

    /// The text with its comments and longer strings blanked, so that offsets hold, and what those said.
    fn without_prose(&self, text: &str) -> (String, String) {
        let (mut code, mut quoted) = (text.to_owned(), String::new());
        for found in self.quotes.regex().find_iter(text) {
            let said = found.as_str();
            if said.starts_with(['#', '"', '\'']) && said.contains([' ', '(', '\n']) {
                code.replace_range(found.start() + 1..found.end(), &" ".repeat(said.len() - 1));
            }
            quoted.extend([&said.trim_matches(['"', '\'']).replace("\\n", "\n"), "\n"]);
        }
        (code, quoted)
    }
}

/// The text with each variable that only ever holds one string put in where it is a first argument.
fn with_constants(text: &str) -> String {
    let mut filled = text.to_owned();
    for constant in CONSTANT.captures_iter(text).take(MOST_CONSTANTS) {
        let (name, value) = (&constant[1], &constant[2]);
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let may_bind = |&(at, _): &(usize, &str)| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let statement = before.rsplit(['\n', ';']).next().unwrap_or_default();
            let is_bound = !statement.contains(['(', '='])
                || ["def ", "lambda "].iter().any(|word| statement.contains(word))
                || statement.rsplit_once("for ").is_some_and(|(_, names)| !names.contains(" in "))
                || statement.ends_with("as ")
                || ["=", ":=", "+="].iter().any(|sign| after.trim_start().starts_with(sign));
            is_bound && !before.ends_with(is_word) && !after.starts_with(is_word)
        };
        let uses: Vec<_> = text.match_indices(name).take(MOST_FINDINGS).collect();
        if uses.len() < MOST_FINDINGS && value.len() < 300 && uses.into_iter().filter(may_bind).count() == 1 {
            for end in [',', ')'] {
                filled = filled.replace(&format!("({name}{end}"), &format!("({value}{end}"));
            }
        }
    }
    filled
}

/// In `from a import b`, both `a` and `a.b` may be modules.
fn modules(groups: &regex::Captures) -> Vec<String> {
    let package = groups.name("package").map(|package| package.as_str());
    let names = groups.iter().skip(1).flatten().flat_map(|list| list.as_str().split(','));
    let names = names.filter_map(|name| name.split_whitespace().next());
    names
        .map(|name| {
            package
                .filter(|package| *package != name)
                .map_or_else(|| name.into(), |package| format!("{}.{name}", package.trim_end_matches('.')))
        })
        .collect()
}

/// Whether the first argument is a variable that is only ever given a new temporary folder.
fn is_own_temporary(arguments: &str, text: &str) -> bool {
    let name = arguments.split([',', ')']).next().unwrap_or_default().trim();
    let makes = |value: &str| {
        ["tempfile.mkdtemp(", "mkdtemp(", "fs.mkdtempSync(", "mkdtempSync("]
            .iter()
            .any(|call| value.trim_start().starts_with(call))
    };
    let mut values = text.split(name).skip(1).filter_map(|rest| rest.trim_start().strip_prefix('=')).peekable();
    name.len() > 2 && values.peek().is_some() && values.all(makes) && !text.contains(&format!("for {name} "))
}

fn one_string(arguments: &str) -> Option<&str> {
    let string = ONE_STRING.captures(arguments)?.get(1)?.as_str();
    Some(&string[1..string.len() - 1])
}

fn command(arguments: &str) -> Option<String> {
    let Some(list) = STRINGS.find(arguments) else { return one_string(arguments).map(String::from) };
    let list = list.as_str().replace("sys.executable", "'python'");
    let words = ELEMENT.find_iter(&list).map(|word| word.as_str());
    Some(
        words
            .map(|word| if word.starts_with(['"', '\'']) { word } else { r#""$computed""# })
            .collect::<Vec<_>>()
            .join(" "),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_shows_what_it_does() {
        let mut wrong = Vec::new();
        for language in LANGUAGES.values() {
            assert!(!language.is.is_empty());
            for (expected, code) in language.is.iter().flat_map(|(does, all)| all.iter().map(move |code| (does, code)))
            {
                let found = language.scan(code);
                let does = match () {
                    () if found.beyond.is_some() || (found.writes && found.looks_elsewhere) => "beyond",
                    () if !found.commands.is_empty() => "runs",
                    () if !found.deleted.is_empty() => "deletes",
                    () if found.writes => "writes",
                    () => "reads",
                };
                wrong.extend((does != expected).then(|| format!("{code}: {does}")));
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

//! The format of a text, by its file's name or by its looks.

use once_cell::sync::Lazy;
use regex::Regex;

use super::code::Language;

/// What a text is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// A file or a result of no known kind, whose looks decide.
    Unknown,
    /// An argument of a tool or a program. It is plain text, unless it is JSON or a URL.
    Argument,
    Url,
    /// A command that is about to run.
    Command,
    Script,
    Env,
    Properties,
    Yaml,
    /// YAML in which `$` begins a variable.
    Compose,
    Xml,
    Html,
    Csv,
    Code(Language),
}

static JSON: Lazy<Regex> = Lazy::new(|| pattern(r#"^\s*(\[\s*)*(\{\s*\\?"|\[\s*\\?")"#));
static MARKUP: Lazy<Regex> = Lazy::new(|| pattern(r"^\s*(<\?xml|<[A-Za-z][\w:.-]*( [^<>]*)?>\s*<)"));
static HTML: Lazy<Regex> = Lazy::new(|| pattern(r"^\s*<(?i:!doctype html|html)"));
static TABLE: Lazy<Regex> = Lazy::new(|| pattern(r#"^"?\w[\w .-]*"?([,;\t]"?\w[\w .-]*"?)+\r?\n[^\n]*[,;\t]"#));
static SHEBANG: Lazy<Regex> = Lazy::new(|| pattern(r"^#!\S*/(?:env +(?:-S +)?)?([a-z]+)"));

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the tests run it")
}

pub(super) fn is_json(view: &str) -> bool {
    JSON.is_match(view)
}

impl Format {
    pub fn of_file(path: &str) -> Self {
        let name = path.trim().rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        // `config.yaml.bak` is YAML, and `.env.local` is a `.env` file.
        let known = name.split('.').skip(1).filter_map(Self::named).last();
        match known {
            Some(Self::Yaml) if name.starts_with("compose.") || name.starts_with("docker-compose") => Self::Compose,
            _ => known.unwrap_or(Self::Unknown),
        }
    }

    /// By an extension, or by the program that runs it.
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "sh" | "bash" | "zsh" | "ksh" | "dash" | "envrc" | "bashrc" | "zshrc" | "zshenv" | "profile"
            | "zprofile" | "bash_profile" => Self::Script,
            "env" => Self::Env,
            "properties" => Self::Properties,
            "yaml" | "yml" => Self::Yaml,
            "xml" | "svg" | "plist" | "xhtml" | "xsl" | "csproj" | "resx" | "rss" => Self::Xml,
            "html" | "htm" | "vue" | "svelte" => Self::Html,
            "csv" | "tsv" => Self::Csv,
            _ => Self::Code(Language::named(name)?),
        })
    }

    /// The format that `view` shows itself to have, where that is not known.
    pub(super) fn by_looks(self, view: &str) -> Self {
        match self {
            Self::Unknown | Self::Argument if is_json(view) => Self::Code(Language::Json),
            Self::Unknown if HTML.is_match(view) => Self::Html,
            Self::Unknown if MARKUP.is_match(view) => Self::Xml,
            Self::Unknown if TABLE.is_match(view) => Self::Csv,
            Self::Unknown => SHEBANG.captures(view).and_then(|program| Self::named(&program[1])).unwrap_or(self),
            _ => self,
        }
    }
}

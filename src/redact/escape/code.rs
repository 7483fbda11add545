//! The strings and comments of JSON, TOML and source code.

use std::ops::Range;

use super::{
    Escape::{self, Backslash, Doubled, Raw, Sparing},
    place::{Choice, Layer, Quotes, Span, line_end, string_end},
    rules::JSON,
};

/// Languages, as far as their strings differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Json,
    Toml,
    Python,
    JavaScript,
    /// Also Java, C#, Go, Rust and Swift.
    C,
    /// Also Groovy and Dart.
    Kotlin,
    Php,
    Ruby,
    Perl,
    Sql,
}

const DOUBLE: &[Choice] = &[Choice { mark: "\"", escape: JSON, changes: "\"\\\n" }];
const TRIPLE: &[Choice] = &[Choice { mark: "\"\"\"", escape: JSON, changes: "\"\\" }];
const BRACES: &[Escape] = &[Doubled('{'), Doubled('}')];

impl Language {
    /// By an extension, or by the program that runs it.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "json" | "jsonl" | "jsonc" | "json5" | "ndjson" | "ipynb" => Self::Json,
            "toml" => Self::Toml,
            "py" | "python" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" | "node" => Self::JavaScript,
            "c" | "h" | "cc" | "cpp" | "hpp" | "java" | "cs" | "go" | "rs" | "swift" | "scala" => Self::C,
            "kt" | "kts" | "groovy" | "gradle" | "dart" => Self::Kotlin,
            "php" => Self::Php,
            "rb" | "ruby" => Self::Ruby,
            "pl" | "pm" | "perl" => Self::Perl,
            "sql" => Self::Sql,
            _ => return None,
        })
    }

    fn line_comment(self) -> &'static [&'static str] {
        match self {
            Self::Toml | Self::Python | Self::Ruby | Self::Perl => &["#"],
            Self::Php => &["#", "//"],
            Self::Sql => &["--"],
            _ => &["//"],
        }
    }

    /// How the string that `quote` opens after `prefix` is spelled, or `None` if it opens none.
    fn escape(self, prefix: &str, quote: char, triple: bool) -> Option<Escape> {
        let raw = Raw { quote, multiline: triple || quote == '`' };
        Some(match (self, quote) {
            (Self::JavaScript, '`') => Backslash("`$'\""),
            (Self::C, '`') | (Self::Toml, '\'') => raw,
            (_, '`') | (Self::C, '\'') => return None,
            (Self::Python, _) if prefix.contains(['r', 'R']) => raw,
            (Self::C, _) if prefix.starts_with('r') => raw,
            (Self::C, _) if prefix == "@" => Doubled(quote),
            (Self::Sql, _) => Doubled(quote),
            (Self::Php | Self::Ruby | Self::Perl, '\'') => Sparing,
            (Self::Kotlin, '\'') => Backslash("'$"),
            (Self::Kotlin | Self::Php, _) => Backslash("\"$"),
            (Self::Ruby, _) => Backslash("\"#"),
            (Self::Perl, _) => Backslash("\"$@"),
            (_, '\'') => Backslash("'"),
            _ => JSON,
        })
    }
}

pub(super) fn spans(view: &str, language: Language) -> Vec<Span> {
    let (mut spans, mut at) = (Vec::new(), 0);
    let has_blocks = !language.line_comment().ends_with(&["#"]);
    while let Some(skipped) = view[at..].find(['"', '\'', '`', '#', '/', '-', '\\']) {
        at += skipped;
        let rest = &view[at..];
        let end = if language.line_comment().iter().any(|start| rest.starts_with(start)) && !view[..at].ends_with(':') {
            spans.push(Span::new(at..line_end(view, at), Escape::Line));
            line_end(view, at)
        } else if has_blocks && rest.starts_with("/*") {
            string_end(view, at + 2, "*/", None, true) + 2
        } else if let Some(span) = string(view, at, language) {
            let end = span.range.end + span.marks.1;
            spans.push(span);
            end
        } else if rest.starts_with("'\"'") {
            at + 3
        } else {
            at + 1 + usize::from(rest.starts_with('\\'))
        };
        at = end.min(view.len());
    }
    spans
}

fn string(view: &str, at: usize, language: Language) -> Option<Span> {
    use Language::{C, Kotlin, Python, Toml};
    let quote = view[at..].chars().next().filter(|c| "\"'`".contains(*c))?;
    let word = view[..at].rsplit(|c: char| !c.is_ascii_alphanumeric() && !"@$#".contains(c)).next()?;
    let prefix = if word.len() <= 2 { word } else { "" };
    let triple = matches!(language, Toml | Python | C | Kotlin) && view[at..].starts_with(&quote.to_string().repeat(3));
    let (escape, mark) = (language.escape(prefix, quote, triple)?, if triple { 3 } else { 1 });
    let close = if language == C && prefix == "r#" { "\"#" } else { &view[at..at + mark] };
    let skipped = match escape {
        Raw { .. } if language != Python => None,
        Doubled(_) => u8::try_from(quote).ok(),
        _ => Some(b'\\'),
    };
    let multiline = triple || quote == '`' || matches!(escape, Doubled(_)) || close.len() > 1;
    let range = at + mark..string_end(view, at + mark, close, skipped, multiline);
    let formatted = (language == Python && prefix.contains(['f', 'F'])) || (language == C && prefix == "$");
    let replaceable =
        matches!(escape, Raw { .. }) && ["", "r", "r#"].contains(&prefix) && view[range.end..].starts_with(close);
    Some(Span {
        inner: if formatted { BRACES } else { &[] },
        marks: (prefix.len() + mark, close.len()),
        choices: if !replaceable {
            &[]
        } else if triple {
            TRIPLE
        } else {
            DOUBLE
        },
        ..Span::new(range, escape)
    })
}

/// In JSON and TOML, a value that is no number gets the quotes that were left out.
pub(super) fn outside_strings(view: &str, value: &Range<usize>, language: Language) -> Option<Layer> {
    let after = view[value.end..].trim_start_matches(' ');
    let whole = view[..value.start].trim_end().ends_with([':', '=', '[', ','])
        && (after.is_empty() || after.starts_with([',', '}', ']', '\n', '\r', '#']));
    let quotes = Quotes { open: value.start..value.start, close: value.end..value.end, choices: vec![&DOUBLE[0]] };
    (whole && matches!(language, Language::Json | Language::Toml))
        .then_some(Layer { escape: Escape::Number, quotes: Some(quotes) })
}

//! The strings of a text whose format is not known, such as a prompt or the output of `grep`, each by its neighbours.

use std::cell::LazyCell;

use once_cell::sync::Lazy;
use regex::Regex;

use super::{Escape, format::pattern, place::Span, rules::JSON};
use crate::shell::Quoting;

static STRING: Lazy<Regex> =
    Lazy::new(|| pattern(r#"[:=(,\[][ \t]*("([^"\\\n]|\\.)*"|'[^'\n]*')|>[^<>\n]+</|export \w+=[^\s"']+"#));
static IN_TAG: Lazy<Regex> = Lazy::new(|| pattern(r"<[A-Za-z][\w:.-]*\s[^<>]*$"));
static VARIABLE: Lazy<Regex> = Lazy::new(|| pattern(r"((^|[\n:])[+-]?\w+|\b[A-Z][A-Z0-9_]*|export \w+)$"));
static CODE: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r"(?m)^\s*(import \S|from \S+ import |def \w+\(|(const|let|var) \w+ =|function\b|module\.exports|export (default|const) )",
    )
});
static SQL: Lazy<Regex> = Lazy::new(|| pattern(r"(?i)\binsert into\b"));

pub(super) fn spans(view: &str) -> Vec<Span> {
    let (is_code, is_sql) = (LazyCell::new(|| CODE.is_match(view)), LazyCell::new(|| SQL.is_match(view)));
    let span = |found: regex::Match| {
        let (start, end, text) = (found.start(), found.end(), found.as_str());
        let before = &view[start.saturating_sub(200)..start];
        let sign = text.chars().next()?;
        match sign {
            '>' => return Some(Span::new(start + 1..end - 2, Escape::XmlText)),
            'e' => return Some(Span::new(start..end, Escape::Shell(Quoting::Bare))),
            _ => {}
        }
        let (open, double) = (text.find(['"', '\''])?, text.ends_with('"'));
        let assigns = sign == '=' && open == 1;
        let escape = match sign {
            _ if assigns && IN_TAG.is_match(before) => Escape::XmlAttribute,
            _ if assigns && !*is_code && VARIABLE.is_match(before) => {
                if double {
                    Escape::EnvDouble { escapes: true }
                } else {
                    Escape::Shell(Quoting::Single)
                }
            }
            ':' | '=' if double => JSON,
            _ if !double && *is_sql => Escape::Doubled('\''),
            _ if *is_code => {
                if double {
                    JSON
                } else {
                    Escape::Backslash("'")
                }
            }
            ':' | '=' if view[end..].starts_with([',', ';', ')']) => Escape::Backslash("'"),
            ':' => Escape::YamlSingle,
            _ => return None,
        };
        Some(Span::new(start + open + 1..end - 1, escape))
    };
    STRING.find_iter(view).filter_map(span).collect()
}

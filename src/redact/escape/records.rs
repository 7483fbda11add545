//! The values of `.env`, `.properties` and CSV files.

use once_cell::sync::Lazy;
use regex::Regex;

use super::{
    Escape,
    format::pattern,
    place::{Choice, Span, line_end, string_end},
};
use crate::shell::Quoting;

static ASSIGNMENT: Lazy<Regex> = Lazy::new(|| pattern(r"(?m)^[ \t]*(export[ \t]+)?[\w.-]+[ \t]*=[ \t]*"));
static PROPERTY: Lazy<Regex> = Lazy::new(|| pattern(r"(?m)^[ \t]*[^#!\s][^\r\n]*"));

const SINGLE: Escape = Escape::Raw { quote: '\'', multiline: true };
/// In the order of how many readers of `.env` files take them alike. A shell takes them all.
const ENV_QUOTES: &[Choice] = &[
    Choice { mark: "'", escape: SINGLE, changes: "'\"\\$`" },
    Choice { mark: "\"", escape: Escape::EnvDouble { escapes: true }, changes: "\"\\" },
    Choice { mark: "'", escape: Escape::Shell(Quoting::Single), changes: "'\"\\$`" },
    Choice { mark: "\"", escape: Escape::Shell(Quoting::Double), changes: "\"\\" },
];
/// What is in single quotes must not begin to expand.
const AFTER_SINGLE: &[Choice] = &[
    Choice { mark: "\"", escape: Escape::EnvDouble { escapes: true }, changes: "\"\\$`" },
    Choice { mark: "'", escape: Escape::Shell(Quoting::Single), changes: "" },
];
/// What is in double quotes can always stay in them.
const AFTER_DOUBLE: &[Choice] = &[
    Choice { mark: "'", escape: SINGLE, changes: "'\\$`" },
    Choice { mark: "\"", escape: Escape::EnvDouble { escapes: true }, changes: "" },
    Choice { mark: "'", escape: Escape::Shell(Quoting::Single), changes: "'\\$`" },
    Choice { mark: "\"", escape: Escape::Shell(Quoting::Double), changes: "" },
];
const CSV_QUOTES: &[Choice] = &[Choice { mark: "\"", escape: Escape::Doubled('"'), changes: "\"" }];

pub(super) fn env(view: &str) -> Vec<Span> {
    let (mut spans, mut at) = (Vec::new(), 0);
    while let Some(start) = ASSIGNMENT.find_at(view, at).map(|key| key.end()) {
        let quoted = |quote, escape| {
            Some(start + 1..string_end(view, start + 1, quote, escape, true)).filter(|range| range.end < view.len())
        };
        let span = match view.as_bytes().get(start) {
            Some(b'\'') => quoted("'", None).map(|range| Span::new(range, SINGLE).or(1, AFTER_SINGLE)),
            Some(b'"') => quoted("\"", Some(b'\\'))
                .map(|range| Span::new(range, Escape::EnvDouble { escapes: false }).or(1, AFTER_DOUBLE)),
            _ => None,
        };
        let span = span.unwrap_or_else(|| {
            let value = view[start..line_end(view, start)].split(" #").next().unwrap_or_default().trim_end();
            Span::new(start..start + value.len(), Escape::EnvBare).or(0, ENV_QUOTES)
        });
        at = span.range.end;
        spans.push(span);
    }
    spans
}

pub(super) fn properties(view: &str) -> Vec<Span> {
    PROPERTY.find_iter(view).map(|line| Span::new(line.range(), Escape::Backslash(""))).collect()
}

pub(super) fn csv(view: &str) -> Vec<Span> {
    let header = &view[..line_end(view, 0)];
    let delimiter = ['|', '\t', ';', ','].into_iter().max_by_key(|sign| header.matches(*sign).count()).unwrap_or(',');
    let (mut spans, mut at) = (Vec::new(), 0);
    while at < view.len() {
        at += view[at..].bytes().take_while(|byte| *byte == b' ').count();
        let quoted = view[at..].starts_with('"').then(|| at + 1..string_end(view, at + 1, "\"", Some(b'"'), true));
        let from = quoted.as_ref().map_or(at, |range| range.end);
        let end = view[from..].find([delimiter, '\n', '\r']).map_or(view.len(), |length| from + length);
        spans.push(match quoted {
            Some(range) => Span::new(range, Escape::Doubled('"')),
            None => Span::new(at..end, Escape::Csv(delimiter)).or(0, CSV_QUOTES),
        });
        at = end + 1;
    }
    spans
}

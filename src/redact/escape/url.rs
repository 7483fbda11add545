//! Values in URLs and forms.

use std::{fmt::Write, ops::Range};

use once_cell::sync::Lazy;
use regex::Regex;

use super::{Format, format::pattern};

/// From the `://` on. JSON may escape its slashes, and XML its `&`.
static URL: Lazy<Regex> = Lazy::new(|| pattern(r#":(?://|\\/\\/)(?:&amp;|\\/|[^\s"'`<>\\,;|])*"#));
static WHOLE_URL: Lazy<Regex> = Lazy::new(|| pattern(r"^[\w.+:=-]+://\S*$"));
static PARAMETER: Lazy<Regex> = Lazy::new(|| pattern(r"[^\s&][?&](amp;)?[\w.-]+=$"));

/// The parts of a URL that differ in what they can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UrlPart {
    User,
    Password,
    Host,
    Path,
    Query,
}

impl UrlPart {
    pub fn encode(self, text: &str) -> String {
        let is_unreserved = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
        let kept: &[u8] = match self {
            Self::Password => b"",
            Self::User => b":",
            Self::Host => b":[]",
            // A webhook's secret is several segments.
            Self::Path if text.bytes().all(|byte| is_unreserved(byte) || byte == b'/') => b"/",
            Self::Path | Self::Query => b":@",
        };
        text.bytes().fold(String::new(), |mut spelled, byte| {
            if is_unreserved(byte) || kept.contains(&byte) {
                spelled.push(byte.into());
            } else {
                write!(spelled, "%{byte:02X}").expect("a string takes any text");
            }
            spelled
        })
    }

    pub fn decode(self, spelled: &str) -> Option<String> {
        // Whatever escaped the rest would have escaped a plus. Without a sign of that, it is a plus.
        let form = self == Self::Query && spelled.contains('%');
        let spelled = if form { spelled.replace('+', " ") } else { spelled.into() };
        let mut pieces = spelled.split('%');
        let mut bytes = pieces.next()?.as_bytes().to_vec();
        for piece in pieces {
            let (digits, rest) = piece.split_at_checked(2)?;
            bytes.extend(hex::decode(digits).ok()?.into_iter().chain(rest.bytes()));
        }
        String::from_utf8(bytes).ok()
    }
}

/// For each value, the part of a URL that it is in.
pub(super) fn parts(view: &str, values: &[Range<usize>], format: Format, nesting: usize) -> Vec<Option<UrlPart>> {
    // A message is read by a person, and an argument of a program is often a header with a URL in it.
    if format == Format::Argument && nesting == 0 && !WHOLE_URL.is_match(view) {
        return vec![None; values.len()];
    }
    let mut urls: Vec<_> = URL.find_iter(view).map(|url| url.range()).collect();
    if format == Format::Url {
        let whole = urls.first().map_or(0, |url| url.start)..view.len();
        urls = vec![whole];
    }
    let urls: Vec<_> = urls.into_iter().map(|url| Url::at(view, url)).collect();
    let part = |value: &Range<usize>| {
        let url = urls.get(urls.partition_point(|url| url.end < value.end)).filter(|url| url.start < value.start);
        let before = &view[value.start.saturating_sub(48)..value.start];
        let in_form = || (before.ends_with('=') && PARAMETER.is_match(before)).then_some(UrlPart::Query);
        url.map(|url| url.part(value.start)).or_else(in_form)
    };
    values.iter().map(part).collect()
}

/// Where the parts of one URL begin.
struct Url {
    start: usize,
    password: usize,
    host: usize,
    path: usize,
    query: usize,
    end: usize,
}

impl Url {
    fn at(view: &str, Range { start, end }: Range<usize>) -> Self {
        let first = |from: usize, to: usize, signs: &[char]| view[from..to].find(signs).map_or(to, |at| from + at);
        let user = end - view[start..end].trim_start_matches([':', '/', '\\']).len();
        let path = first(user, end, &['/', '?', '#']);
        let host = view[user..path].rfind('@').map_or(user, |at| user + at);
        Self { start, password: first(user, host, &[':']), host, path, query: first(path, end, &['?', '#']), end }
    }

    fn part(&self, at: usize) -> UrlPart {
        match at {
            _ if at < self.password => UrlPart::User,
            _ if at < self.host => UrlPart::Password,
            _ if at < self.path => UrlPart::Host,
            _ if at < self.query => UrlPart::Path,
            _ => UrlPart::Query,
        }
    }
}

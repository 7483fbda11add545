//! Secrets whose key says what they are, and whose format says where they end.
//!
//! A password may hold any sign, so no pattern can find its end. Here a [`Key`] leads to the [`Value`] that the format
//! gives it, and [`judge`] says whether that is a secret, or code, a reference or a message. A file inside a string is
//! read with the string's escapes resolved. A span is always the value as the text spells it, inside its quotes.

mod assignment;
mod bare;
mod command;
mod judge;
mod key;
mod line;
mod manifest;
mod quotes;
pub(super) mod random;
mod strings;
mod url;
mod wording;

use std::ops::Range;

use super::{Entity, merge};
use crate::label::Label;
use judge::{Verdict, judge};
use key::Key;
pub(super) use key::{Kind, kind};
use strings::Strings;

/// How far a value and what decides its end are read. The rules take longer ones.
const REACH: usize = 512;
/// Of strings inside strings.
const DEEPEST: usize = 4;

const SQL_USER: &str = "identified by ";

/// What a word may be the start of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cue {
    Key,
    Url,
    DataSource,
    Command,
    SqlUser,
    Manifest,
}

pub(super) const CUES: [(&str, Cue); 22] = [
    ("kind: secret", Cue::Manifest),
    ("kind\": \"secret\"", Cue::Manifest),
    ("kind\":\"secret\"", Cue::Manifest),
    ("kind\\\":\\\"secret\\", Cue::Manifest),
    ("pass", Cue::Key),
    ("pwd", Cue::Key),
    ("psk", Cue::Key),
    ("_pw", Cue::Key),
    ("secret", Cue::Key),
    ("key", Cue::Key),
    ("token", Cue::Key),
    ("://", Cue::Url),
    (":\\/", Cue::Url),
    ("@tcp(", Cue::DataSource),
    ("curl ", Cue::Command),
    ("mysql", Cue::Command),
    ("mariadb", Cue::Command),
    ("sshpass ", Cue::Command),
    ("redis-cli ", Cue::Command),
    ("docker login ", Cue::Command),
    ("podman login ", Cue::Command),
    (SQL_USER, Cue::SqlUser),
];

/// What ends a value, from the surest to the least sure.
#[derive(Clone, Copy, PartialEq)]
enum Bounds {
    /// The next field of a query or a connection string, or a URL's host. Code never stands there.
    Field,
    /// Quotes, tags or a cell.
    Enclosed,
    /// The end of a line that sets a variable: `DB_PASSWORD=`.
    Variable,
    /// The end of any other line, which may be code.
    Line,
    /// White space.
    Word,
    /// Nothing says that this is the key's value, so it must be unlike anything else.
    Guessed,
}

struct Value {
    range: Range<usize>,
    bounds: Bounds,
}

impl Value {
    fn enclosed(range: Range<usize>) -> Self {
        Self { range, bounds: Bounds::Enclosed }
    }
}

/// A value that is a secret, or may be one.
pub(super) struct Finding {
    range: Range<usize>,
    kind: Kind,
    verdict: Verdict,
}

impl Finding {
    fn of(raw: &[u8], value: Value, kind: Kind) -> Option<Self> {
        if value.range.len() > REACH {
            return None;
        }
        let verdict = judge(&raw[value.range.clone()], value.bounds, kind)?;
        Some(Self { range: value.range, kind, verdict })
    }

    /// For a cell of a table. If it `may_be_code`, the table may be a list of names or arguments.
    pub fn in_cell(raw: &[u8], cell: Range<usize>, kind: Kind, may_be_code: bool) -> Option<Self> {
        let marks = match raw[cell.clone()] {
            [b'*', b'*', _, .., b'*', b'*'] => 2,
            [b'`', _, .., b'`'] if raw[..cell.start].ends_with(b" ") => 1,
            _ => 0,
        };
        let range = cell.start + marks..cell.end - marks;
        Self::of(raw, Value { range, bounds: if may_be_code { Bounds::Guessed } else { Bounds::Enclosed } }, kind)
    }

    pub fn is_sure(&self) -> bool {
        self.verdict == Verdict::Secret
    }
}

/// `raw` is the fold of a text, and `view` the same with its escapes neutralised.
pub(super) fn find(raw: &[u8], view: &[u8], mut cues: Vec<(usize, Cue)>) -> Vec<Finding> {
    let (mut found, mut done) = (Vec::new(), 0);
    for (at, _) in cues.extract_if(.., |(_, cue)| *cue == Cue::Manifest) {
        // Not `kind: SecretStore`.
        if at >= done
            && !view
                .get(at + "kind: secret".len())
                .is_some_and(|next| view[at + 4] == b':' && next.is_ascii_alphabetic())
        {
            let values;
            (values, done) = manifest::values(view, at);
            found.extend(values.into_iter().map(|range| Finding {
                range,
                kind: Kind::Secret,
                verdict: Verdict::Secret,
            }));
        }
    }
    cues.retain(|&(at, cue)| match cue {
        Cue::Key => Key::around(view, at).is_some(),
        Cue::Url => url::may_have_password(raw, at),
        Cue::DataSource | Cue::Command | Cue::SqlUser | Cue::Manifest => true,
    });
    cues.sort_unstable_by_key(|&(at, _)| at);
    found.extend(read(raw, &cues, 0));
    found
}

fn read(raw: &[u8], mut cues: &[(usize, Cue)], depth: usize) -> Vec<Finding> {
    let (mut found, mut strings, mut done) = (Vec::new(), Strings::new(raw), 0);
    while let [(at, cue), ref rest @ ..] = *cues {
        let key = (at >= done && cue == Cue::Key).then(|| Key::around(raw, at)).flatten();
        let is_the_key = |inside: &Range<usize>| key.as_ref().is_some_and(|key| key.range.end == inside.end);
        let string = (at >= done).then(|| strings.around(at)).flatten();
        if let Some(inside) = string.clone().filter(|inside| !is_the_key(inside)) {
            let inner;
            (inner, cues) = cues.split_at(cues.partition_point(|&(at, _)| at < inside.end));
            if depth < DEEPEST {
                found.extend(read_string(raw, inside, inner, depth));
            }
            continue;
        }
        cues = rest;
        let near = &raw[..raw.len().min(at + REACH)];
        let (value, kind) = match (cue, key) {
            _ if at < done => continue,
            (Cue::Key, None) | (Cue::Manifest, _) => continue,
            (Cue::Key, Some(key)) => (assignment::value(near, &key, string.is_some()), key.kind),
            (Cue::Url, _) => (url::password(near, at), Kind::Password),
            (Cue::DataSource, _) => (url::before_data_source(raw, at, done), Kind::Password),
            (Cue::SqlUser, _) => (assignment::argument(near, at + SQL_USER.len()), Kind::Password),
            (Cue::Command, _) => (command::password(near, at), Kind::Password),
        };
        let is_whole = |value: &Value| value.range.end + 2 < near.len() || near.len() == raw.len();
        let Some(finding) = value.filter(is_whole).and_then(|value| Finding::of(raw, value, kind)) else { continue };
        if finding.is_sure() {
            done = finding.range.end;
            strings.skip_value(done);
        }
        found.push(finding);
    }
    found
}

fn read_string(raw: &[u8], inside: Range<usize>, cues: &[(usize, Cue)], depth: usize) -> Vec<Finding> {
    let content = strings::Content::of(raw, inside);
    let cues: Vec<_> = cues.iter().filter_map(|&(at, cue)| Some((content.place_of(at)?, cue))).collect();
    let mut found = read(&content.text, &cues, depth + 1);
    for finding in &mut found {
        finding.range = content.origin(finding.range.start)..content.origin(finding.range.end);
    }
    found
}

/// The rules' `entities`, which are sorted and apart, with each secret given the bounds of its format.
pub(super) fn settle(raw: &[u8], mut entities: Vec<Entity>, findings: Vec<Finding>) -> Vec<Entity> {
    if findings.is_empty() {
        return entities;
    }
    let mut whole = Vec::new();
    let mut is_replaced = vec![false; entities.len()];
    for Finding { range, kind, verdict } in findings {
        let first = entities.partition_point(|entity| entity.end <= range.start);
        let length = entities[first..].iter().take_while(|entity| entity.start < range.end).count();
        let parts = &entities[first..first + length];
        let secret = parts.iter().find(|part| part.label.is_secret());
        let escapes = count(&raw[range.end..], |byte| byte == b'\\');
        if verdict == Verdict::Possible && secret.is_none_or(|part| part.end > range.end + escapes) {
            continue;
        }
        for (part, is_replaced) in parts.iter().zip(&mut is_replaced[first..]) {
            // A rule that ran past the value took its quote, its host or the next field for a part of it, unless it
            // found a private key's lines or a number in groups.
            let has_groups = !part.label.is_secret() && raw[range.end..part.end.max(range.end)].contains(&b' ');
            let is_longer = has_groups || raw[part.range()].starts_with(b"-----");
            let is_the_same = part.range() == range && part.label.is_secret();
            *is_replaced |= part.start + 2 >= range.start && !is_longer && !is_the_same;
        }
        whole.push(Entity::certain(range, Label::fixed(if kind == Kind::Token { "TOKEN" } else { "SECRET" })));
    }
    let mut is_replaced = is_replaced.into_iter();
    entities.retain(|_| is_replaced.next() == Some(false));
    entities.append(&mut whole);
    merge(entities)
}

/// How many bytes at the head of `text` are `wanted`.
fn count(text: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| wanted(byte)).count()
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_break(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

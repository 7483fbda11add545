//! The names that an address gives away: the one before it, and the words of its local part.

use std::ops::Range;

use foldhash::HashSet;

use super::{
    Mail, Page,
    lists::{Class, Entry, plain},
    value::Value,
    word::is_letter,
};
use crate::detect::Entity;

/// The addresses of people in a text.
#[derive(Default)]
pub(super) struct Mailboxes {
    pub places: Vec<usize>,
    /// Words that are a name wherever they stand: `tom` and `baker`.
    pub words: HashSet<String>,
    /// The letters of each local part, which two words may spell: `tombaker`, `tbaker`.
    pub joined: HashSet<String>,
}

pub(super) fn read(page: Page, entities: &[Entity], mail: &mut Mail) -> Mailboxes {
    let mut mailboxes = Mailboxes::default();
    for address in entities.iter().filter(|entity| entity.label.as_str() == "EMAIL") {
        let local = address.start..page.skip(address.start, |byte| !matches!(byte, b'@' | b'+')).min(address.end);
        let local = plain(page.string(local).chars());
        let parts: Vec<_> =
            local.split(|letter: char| !letter.is_alphabetic()).filter(|part| !part.is_empty()).collect();
        let is_role = parts.iter().any(|part| Entry::of(part).is(Class::Mailbox));
        mail.names.extend(display_name(page, address.start, &local, is_role));
        if !is_role {
            mailboxes.add(address.start, &parts);
        }
    }
    for at in memchr::memchr_iter(b'@', page.view) {
        if let Some(name) = notes_name(page, at) {
            mail.add(name);
        }
    }
    mailboxes
}

impl Mailboxes {
    fn add(&mut self, at: usize, parts: &[&str]) {
        self.places.push(at);
        self.joined.insert(parts.concat());
        if parts.iter().any(|part| Entry::of(part).given.is_some() || part.len() == 1) {
            self.words.extend(parts.iter().filter(|part| part.len() > 2).map(|part| (*part).into()));
        } else if let [part] = parts {
            self.words.extend(part.get(1..).filter(|surname| surname.len() > 3).map(Into::into));
        }
    }
}

/// The name in `Name <address>`, `"Name" <address>` or `Name [mailto:address]`.
fn display_name(page: Page, address: usize, local: &str, is_role: bool) -> Option<Range<usize>> {
    let opener = ["<", "[mailto:", "<mailto:", "(", "[", "&lt;"]
        .iter()
        .find(|opener| page.view[..address].ends_with(opener.as_bytes()))?;
    let close = page.skip_back(address - opener.len(), |byte| byte == b' ');
    let end = page.skip_back(close, |byte| matches!(byte, b'"' | b'\'' | b'\\'));
    let range = if end < close {
        let start = page.skip_back(end, |byte| !b"\"\r\n".contains(&byte));
        page.skip(start, |byte| byte == b'\'').min(end)..end
    } else if let Some(name) = page.run_until(end) {
        let comma = page.view[..name.first.start].ends_with(b", ").then(|| name.first.start - 2);
        let surname =
            comma.filter(|_| name.words == 1).and_then(|comma| page.run_until(comma)).filter(|run| run.words == 1);
        surname.map_or(name.first.start, |surname| surname.first.start)..end
    } else {
        let last = page.word_until(end)?;
        let first = page.word_before(last.start).filter(|word| word.is_plain_given());
        first.or(last.is_plain_given().then_some(last))?.start..end
    };
    let value = Value::at(page, range).filter(|value| !value.is_thing)?;
    let is_in_address = || {
        plain(page.string(value.range.clone()).chars())
            .split([' ', ','])
            .any(|word| word.len() > 2 && local.contains(word))
    };
    let is_tight = opener.starts_with('<') || opener.len() > 1;
    let is_unlisted = value.is_clean() && !is_role && value.words > 1 && (is_tight || is_in_address());
    (value.given.is_some() && (value.words > 1 || !is_role) || is_unlisted).then_some(value.range)
}

/// The name in Lotus Notes' `Name/UNIT/ORG@DOMAIN` or `Name@DOMAIN`, whose `@` is at `at`.
fn notes_name(page: Page, at: usize) -> Option<Range<usize>> {
    let domain = at + 1 + usize::from(page.byte(at + 1) == b' ');
    if !page.byte(domain).is_ascii_uppercase()
        || page.continues_as_code(page.skip(domain, is_letter)) && page.byte(page.skip(domain, is_letter)) != b'@'
    {
        return None;
    }
    let end = page.skip_back(at, |byte| byte == b' ');
    let start = page.skip_back(end, |byte| is_letter(byte) || matches!(byte, b'/' | b' ' | b'_' | b'&' | b'-' | b'\''));
    let unit = memchr::memchr(b'/', &page.view[start..end]).map(|offset| start + offset);
    let name = page.run_until(unit.unwrap_or(end)).filter(|name| name.words > 1)?;
    (name.first.entry.given.is_some() || unit.is_some() || end == at).then(|| name.range())
}

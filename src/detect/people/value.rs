//! How much a field's value looks like a name, by itself.

use std::ops::Range;

use super::{
    Page,
    keys::Key,
    lists::{Class, Entry, Given, plain},
    word::{Case, Word, case},
};
use crate::detect::fold::byte_set;

const LONGEST: usize = 160;
const MOST_WORDS: usize = 8;

/// A value that has the shape of a name.
pub(super) struct Value {
    /// Without a title before it or an address after it.
    pub range: Range<usize>,
    pub words: usize,
    /// The given name that it starts with, or that follows the comma.
    pub given: Option<Given>,
    /// Whether a word in it is a firm's or a product's.
    pub is_thing: bool,
    /// How many of its words are everyday ones.
    pub ordinary: usize,
    pub is_lower: bool,
    /// Whether it is in a script that the lists do not cover.
    pub is_other_script: bool,
}

impl Value {
    /// A lone word in lower case is an identifier or a login under most keys.
    pub fn under(key: Key, page: Page, range: Range<usize>) -> Option<Self> {
        let is_lone =
            page.view[range.clone()].iter().all(|&byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase());
        let is_worth = match key {
            _ if !is_lone => true,
            _ if range.len() < 2 => false,
            Key::Sure | Key::Likely | Key::Part => true,
            Key::Name => page.word(range.start).is_some_and(Word::is_plain_given),
            _ => false,
        };
        is_worth.then(|| Self::at(page, range)).flatten()
    }

    pub fn at(page: Page, range: Range<usize>) -> Option<Self> {
        const INSIDE: [bool; 256] = byte_set(&[
            (0x1B, 0x1B),
            (b' ', b' '),
            (b'"', b'#'),
            (b'&', b')'),
            (b',', b'.'),
            (b'0', b'9'),
            (b';', b';'),
            (b'?', b'?'),
            (b'A', b'Z'),
            (b'\\', b'\\'),
            (b'a', b'z'),
            (0x80, 0xFF),
        ]);
        let range = bounds(page, range)?;
        if !page.view[range.clone()].iter().all(|&byte| INSIDE[usize::from(byte)]) {
            return None;
        }
        let text = page.string(range.clone());
        let is_call = text.find('(').is_some_and(|at| !text[..at].ends_with(' '));
        if is_call
            || !text.starts_with(|first: char| first.is_alphabetic() || first == '\'')
            || text.contains(['#', ';'])
            || text.ends_with('?')
        {
            return None;
        }
        let is_other_script =
            text.chars().any(|letter| letter.is_alphabetic() && matches!(letter, '\u{370}'..'\u{1E00}' | '\u{2E80}'..));
        let (is_lower, is_thing) = (!text.chars().any(char::is_uppercase) && !is_other_script, text.contains('&'));
        let mut value = Self { range, words: 0, given: None, is_thing, ordinary: 0, is_lower, is_other_script };
        for part in text.split(',') {
            let mut is_first = true;
            for word in part.split([' ', '\u{A0}', '\u{3000}', '(', ')', '"', '\\']).filter(|word| !word.is_empty()) {
                let entry = value.count(word)?;
                if is_first && !entry.is(Class::Title) && word.trim_end_matches('.').len() > 1 {
                    value.given =
                        if value.given == Some(Given::Plain) { value.given } else { entry.given.or(value.given) };
                    is_first = false;
                }
            }
        }
        let is_label = value.given.is_none()
            && matches!(Key::of_word(&plain(text.chars()).replace(' ', "")), Some(Key::Sure | Key::Likely | Key::Name));
        (value.words <= MOST_WORDS && !is_label).then_some(value)
    }

    /// Gives `None` for a word that no name has.
    fn count(&mut self, word: &str) -> Option<Entry> {
        // Generated records number their names.
        let letters =
            word.trim_end_matches(|last: char| last == '.' || last.is_ascii_digit() && case(word) == Case::Capital);
        let is_path =
            letters.split_once('.').is_some_and(|(head, tail)| head.len() > 2 && tail.starts_with(char::is_lowercase));
        let is_variable = case(letters) == Case::Camel
            && letters.starts_with(char::is_lowercase)
            && !letters.contains(['\'', '’', '-']);
        let entry = Entry::of(&plain(letters.chars()));
        let is_filler = entry.is(Class::Filler)
            && !(self.words == 0 && matches!(word, "Na" | "Nan" | "Field")
                || self.words > 0 && matches!(word, "Field" | "Self" | "Na"));
        let is_version =
            word.starts_with(|first: char| first.is_ascii_digit()) && word.trim_end_matches('.').contains('.');
        if is_path
            || is_version
            || is_variable && self.words == 0 && entry.given.is_none()
            || is_filler
            || letters.contains(|letter: char| letter.is_ascii_digit())
        {
            return None;
        }
        self.words += 1;
        self.is_thing |= entry.is(Class::Thing);
        self.ordinary += usize::from(
            entry.is(Class::Ordinary) && letters.len() > 2 && !entry.is(Class::Particle) && entry.given.is_none(),
        );
        Some(entry)
    }

    /// Whether nothing in it speaks against a person.
    pub fn is_clean(&self) -> bool {
        !self.is_thing && self.ordinary == 0
    }

    /// Whether it is a name under any key that may hold one.
    pub fn is_full_name(&self) -> bool {
        self.given == Some(Given::Plain) && self.words > 1 && self.is_clean()
    }
}

fn bounds(page: Page, range: Range<usize>) -> Option<Range<usize>> {
    let view = &page.view[range.start..range.end.min(range.start + LONGEST)];
    let length = memchr::memchr(b'<', view).or((range.len() < LONGEST).then_some(view.len()))?;
    let is_edge = |byte: u8| matches!(byte, b' ' | b'*' | b'\t');
    let (mut start, end) = (page.skip(range.start, is_edge), page.skip_back(range.start + length, is_edge));
    let title = page.word(start).filter(|word| word.entry.is(Class::Title) && b". ".contains(&page.byte(word.end)));
    if let Some(title) = title {
        start = page.skip(title.end, |byte| matches!(byte, b'.' | b' '));
    }
    (start < end).then_some(start..end)
}

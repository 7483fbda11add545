//! Finds the user's own words and patterns.

use std::{ops::Range, sync::OnceLock};

use foldhash::HashMap;
use regex::Regex;

use super::{Entity, fold, is_word};
use crate::{config::TermLists, label::Label};

const ROOT: usize = 0;
const FILTER_BITS: usize = 20;
/// So many bytes of a word's start are looked up in the filter.
const HEAD: usize = 8;
const BLOCK: usize = 256;

#[derive(Clone, Default)]
pub struct Terms {
    /// Indexed by whether case counts.
    words: [Words; 2],
    patterns: Vec<(Regex, Label)>,
}

impl Terms {
    /// `None` if the user has no terms.
    pub fn new(lists: &TermLists) -> Option<Self> {
        if lists.words().next().is_none() && lists.patterns().is_empty() {
            return None;
        }
        let mut terms = Self::default();
        for (word, label, case_sensitive) in lists.words() {
            terms.add_word(word, label, case_sensitive);
        }
        lists.patterns().iter().for_each(|(pattern, label)| terms.add_pattern(pattern.clone(), label));
        Some(terms)
    }

    pub fn add_word(&mut self, word: &str, label: &Label, case_sensitive: bool) {
        let words = &mut self.words[usize::from(case_sensitive)];
        words.add(word, label, case_sensitive);
        // An accent may be part of its letter or follow it, as in the file names of macOS.
        if !word.is_ascii() {
            let mut word = tokenizers::NormalizedString::from(word);
            words.add(word.nfd().get(), label, case_sensitive);
            words.add(word.nfc().get(), label, case_sensitive);
        }
    }

    /// The pattern must not match an empty text.
    pub fn add_pattern(&mut self, pattern: Regex, label: &Label) {
        self.patterns.push((pattern, label.clone()));
    }

    /// Every match, in no order. They may overlap, and split no surrogate pair.
    pub fn find(&self, text: &[u16]) -> Vec<Entity> {
        let mut found = Vec::new();
        let mut view = None;
        for (words, case_sensitive) in self.words.iter().zip([false, true]) {
            if !words.labels.is_empty() {
                words.find(text, view.get_or_insert_with(|| fold(text)), case_sensitive, &mut found);
            }
        }
        if !self.patterns.is_empty() {
            self.find_patterns(text, &mut found);
        }
        found
    }

    fn find_patterns(&self, text: &[u16], found: &mut Vec<Entity>) {
        // A lone surrogate becomes U+FFFD, which is one unit too.
        let utf8 = String::from_utf16_lossy(text);
        for (pattern, label) in &self.patterns {
            let (mut bytes, mut units) = (0, 0);
            let mut offset = |to: usize| {
                units += if utf8.len() == text.len() { to - bytes } else { utf8[bytes..to].encode_utf16().count() };
                bytes = to;
                units
            };
            let ranges = pattern.find_iter(&utf8).map(|hit| offset(hit.start())..offset(hit.end()));
            found.extend(ranges.map(|range| Entity::certain(range, label.clone())));
        }
    }
}

/// A trie of characters, behind a filter that turns most words of a text away with one lookup.
#[derive(Clone, Default)]
struct Words {
    edges: HashMap<(usize, char), usize>,
    /// By the node at which a word ends.
    labels: HashMap<usize, Vec<Label>>,
    filter: Vec<u64>,
    starts_with_sign: bool,
}

impl Words {
    fn add(&mut self, word: &str, label: &Label, case_sensitive: bool) {
        let units: Vec<u16> = word.split_whitespace().collect::<Vec<_>>().join(" ").encode_utf16().collect();
        let view = fold(&units);
        let (mut node, mut at, mut spelled) = (ROOT, 0, Vec::new());
        while at < units.len() {
            let (character, end) = read(&units, &view, at);
            spell(character, case_sensitive, |character| {
                let new = self.edges.len() + 1;
                node = *self.edges.entry((node, character)).or_insert(new);
                spelled.push(u8::try_from(character).unwrap_or(u8::MAX));
            });
            at = end;
        }
        let Some(&first) = spelled.first() else { return };
        self.starts_with_sign |= first.is_ascii() && !first.is_ascii_alphanumeric();
        self.filter.resize(1 << (FILTER_BITS - 6), 0);
        if let Some(slot) = slot(&spelled) {
            self.filter[slot / 64] |= 1 << (slot % 64);
        }
        let labels = self.labels.entry(node).or_default();
        if !labels.contains(label) {
            labels.push(label.clone());
        }
    }

    fn find(&self, text: &[u16], view: &[u8], case_sensitive: bool, found: &mut Vec<Entity>) {
        let mut starts = [0; BLOCK];
        let mut in_word = false;
        let classes = classes();
        for (index, block) in view.chunks(BLOCK).enumerate() {
            // Without a branch, which would be mispredicted at every word.
            let mut count = 0;
            for (at, &byte) in (index * BLOCK..).zip(block) {
                let Class { word, opens } = classes[usize::from(byte)];
                starts[count % BLOCK] = at;
                count += usize::from(opens | self.starts_with_sign) & !usize::from(word & in_word);
                in_word = word;
            }
            for &start in &starts[..count] {
                if slot(&view[start..]).is_none_or(|slot| self.filter[slot / 64] & (1 << (slot % 64)) != 0) {
                    self.walk(text, view, start, case_sensitive, |range, label| {
                        found.push(Entity::certain(range, label.clone()));
                    });
                }
            }
        }
    }

    fn walk(
        &self,
        text: &[u16],
        view: &[u8],
        start: usize,
        case_sensitive: bool,
        mut report: impl FnMut(Range<usize>, &Label),
    ) {
        let is_low_half = (0xDC00..0xE000).contains(&text[start]);
        let (mut node, mut at) = (Some(ROOT).filter(|_| !is_low_half), start);
        while node.is_some() && at < text.len() {
            let (character, end) = read(text, view, at);
            spell(character, case_sensitive, |character| {
                node = node.and_then(|node| self.edges.get(&(node, character)).copied());
            });
            at = end;
            if character == ' ' && node.is_some() {
                while at < text.len() && read(text, view, at).0 == ' ' {
                    at += 1;
                }
            } else if !(is_word(view[at - 1]) && view.get(at).is_some_and(|&next| is_word(next))) {
                for label in node.and_then(|node| self.labels.get(&node)).into_iter().flatten() {
                    report(start..at, label);
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Class {
    word: bool,
    /// It is no ASCII sign or space.
    opens: bool,
}

fn classes() -> &'static [Class; 256] {
    static CLASSES: OnceLock<[Class; 256]> = OnceLock::new();
    CLASSES.get_or_init(|| {
        std::array::from_fn(|index| {
            let byte = index.to_le_bytes()[0];
            Class { word: is_word(byte), opens: is_word(byte) || !byte.is_ascii() }
        })
    })
}

/// The filter's bit for the letters and digits at the start of `view`. `None` if they run into a character outside
/// ASCII, which may be another spelling of one inside.
fn slot(view: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; HEAD]);
    const HIGH: u64 = ONES * 0x80;
    let head = view.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; HEAD];
        padded[..view.len()].copy_from_slice(view);
        padded
    });
    // All eight bytes at once: the high bit of each holds the answer for it.
    let head = u64::from_le_bytes(head);
    let within = |bytes: u64, low: u8, high: u8| {
        (bytes + ONES * u64::from(0x80 - low)) & !(bytes + ONES * u64::from(0x7F - high)) & HIGH
    };
    let (plain, lower) = (head & !HIGH, (head & !HIGH) | (ONES * 0x20));
    let stops = (!(within(lower, b'a', b'z') | within(plain, b'0', b'9')) | head) & HIGH;
    let stop = stops & stops.wrapping_neg();
    if head & stop != 0 {
        return None;
    }
    let key = if stop == 0x80 { head & 0xFF } else { lower & (stop >> 7).wrapping_sub(1) };
    usize::try_from(key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - FILTER_BITS)).ok()
}

/// The character at `at`, with one spelling for spaces, hyphens, apostrophes and full-width forms, and its end.
fn read(text: &[u16], view: &[u8], at: usize) -> (char, usize) {
    let character = if view[at].is_ascii() {
        view[at].into()
    } else {
        char::decode_utf16(text[at..].iter().copied()).next().and_then(Result::ok).unwrap_or('\u{FFFD}')
    };
    let plain = match character {
        '’' => '\'',
        space if space.is_whitespace() => ' ',
        other => other,
    };
    (plain, at + character.len_utf16())
}

fn spell(character: char, case_sensitive: bool, mut each: impl FnMut(char)) {
    if case_sensitive {
        each(character);
    } else if character.is_ascii() {
        each(character.to_ascii_lowercase());
    } else if character == 'İ' {
        each('i');
    } else {
        // By way of the capitals, so that ß is ss and ς is σ.
        character.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase).for_each(each);
    }
}

//! The values of some files, to find in any part of them. A table may hold millions, so only their hashes are kept.

use std::{hash::BuildHasher, ops::Range, sync::LazyLock};

use foldhash::{HashMap, quality::RandomState};

use super::forms::{self, Words};
use crate::{
    detect::{self, Entity},
    label::Label,
    store::Reach,
    text::ascii,
};

/// A longer value is known by so much of its start.
const LONGEST: usize = 127;
/// The rules find these wherever they stand.
const NEED_NO_CONTEXT: [&str; 2] = ["EMAIL", "IP_ADDRESS"];
/// Of a line of a value that has several, such as a private key.
const SHORTEST_LINE: usize = 12;
/// A shorter word that is taken for a password is more often a mistake, and would then be hidden everywhere.
const SHORTEST_WORD: usize = 8;

static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

#[derive(Clone, Default)]
pub struct FileValues {
    labels: Vec<Label>,
    /// By a value's first two units, a bit for its length.
    lengths: HashMap<[u16; 2], u128>,
    /// By its hash: its length, and the index of its label.
    values: HashMap<u64, (u32, u16)>,
}

impl FileValues {
    /// Takes in the values of a text's `entities`.
    pub fn learn<'e>(&mut self, text: &[u16], entities: impl IntoIterator<Item = &'e Entity>) {
        for entity in entities.into_iter().filter(|entity| !NEED_NO_CONTEXT.contains(&entity.label.as_str())) {
            let (value, label) = (&text[entity.range()], self.index_of(&entity.label));
            let is_word = value.len() < SHORTEST_WORD && value.iter().all(|unit| ascii(*unit).is_ascii_lowercase());
            if is_word && entity.label.is_secret() {
                continue;
            }
            forms::each_form(value, &entity.label, |form, reach| {
                if reach == Reach::Everywhere {
                    self.add(form, label);
                }
            });
            let lines = value.split(|unit| matches!(ascii(*unit), b'\n' | b'\r'));
            lines
                .filter(|line| (SHORTEST_LINE..value.len()).contains(&line.len()))
                .for_each(|line| self.add(line, label));
        }
    }

    fn index_of(&mut self, label: &Label) -> u16 {
        let index = self.labels.iter().position(|known| known == label).unwrap_or(self.labels.len());
        self.labels.extend((index == self.labels.len()).then(|| label.clone()));
        index.try_into().unwrap_or_default()
    }

    fn add(&mut self, value: &[u16], label: u16) {
        let (start, Ok(length)) = (&value[..value.len().min(LONGEST)], value.len().try_into()) else { return };
        let Some(opening) = start.first_chunk() else { return };
        *self.lengths.entry(*opening).or_default() |= 1 << start.len();
        self.values.entry(HASHER.hash_one(start)).or_insert((length, label));
    }

    /// Takes in those of other files.
    pub fn extend(&mut self, other: &Self) {
        let labels: Vec<_> = other.labels.iter().map(|label| self.index_of(label)).collect();
        other.lengths.iter().for_each(|(opening, bits)| *self.lengths.entry(*opening).or_default() |= bits);
        self.values
            .extend(other.values.iter().map(|(hash, (length, label))| (*hash, (*length, labels[usize::from(*label)]))));
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// Where a text holds them, from left to right.
    pub fn find(&self, text: &[u16]) -> Vec<Entity> {
        let (folded, mut found) = (detect::fold(text), Vec::<Entity>::new());
        let words = Words(&folded);
        for (start, opening) in text.windows(2).enumerate().filter(|(start, _)| words.starts(*start)) {
            let mut lengths = self.lengths.get(opening).copied().unwrap_or_default();
            while lengths != 0 && found.last().is_none_or(|last| last.end <= start) {
                let length = lengths.ilog2() as usize;
                lengths ^= 1 << length;
                let known =
                    text.get(start..start + length).filter(|_| length == LONGEST || !words.joins(start + length));
                let Some((whole, label)) = known.and_then(|known| self.values.get(&HASHER.hash_one(known))) else {
                    continue;
                };
                let range = start..text.len().min(start + *whole as usize);
                if !folded[range.clone()].iter().all(u8::is_ascii_alphabetic) || is_cell(&folded, &range) {
                    found.push(Entity::certain(range, self.labels[usize::from(*label)].clone()));
                }
            }
        }
        found
    }
}

/// Among thousands of people, one is called Page, and a password may be a word. So a word counts only where it stands alone.
fn is_cell(folded: &[u8], Range { start, end }: &Range<usize>) -> bool {
    let (before, after) = (&folded[..*start], &folded[*end..]);
    let is_edge = |next: Option<&u8>| next.is_none_or(|byte| b"\n\r\t,;|:=\"".contains(byte));
    // As `uniq -c` and a table with columns put it.
    let is_set_off = matches!(before, [.., b' ' | b'|' | b'0'..=b'9', b' ']);
    let is_key = after.starts_with(b"\":");
    !is_key
        && (is_edge(before.last()) || is_set_off)
        && (is_edge(after.first()) || matches!(after, [b' ', b' ' | b'|', ..]))
}

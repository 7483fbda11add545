//! How a file spells the values that a call writes to it.

use std::{fs, ops::Range, path::Path};

use foldhash::{HashMap, HashSet};

use super::restorer::apply;
use crate::{
    redact::{
        escape::{self, Change, Escape, Format, Place},
        trie::Trie,
        vault::Vault,
    },
    text::{Text, line_around, utf16},
};

const MAX_BYTES: u64 = 8 << 20;
/// How much of a line before a value tells its place from others.
const REACH: usize = 32;

/// What stands before a value on its line, and the unit after it.
pub type Neighbours = (Text, Option<u16>);

/// A file as it is before the call.
pub struct File {
    pub text: Text,
    /// Where it has a spelling of a value, and whose.
    values: Vec<(Range<usize>, String)>,
    /// Which of them stands under some escapes: between these neighbours, or anywhere if it is spelled properly.
    by_place: HashMap<(String, Vec<Escape>, Option<Neighbours>), usize>,
    spellings: Trie<String>,
}

impl File {
    /// Only a regular file is read: a pipe would never end.
    pub fn read(path: &Path) -> Option<Text> {
        fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_BYTES)?;
        Some(utf16(&String::from_utf8_lossy(&fs::read(path).ok()?)))
    }

    pub fn new(text: Text, format: Format, vault: &Vault, names: &HashSet<String>) -> Self {
        let mut spellings = Trie::default();
        for (spelled, name) in vault.spellings_of(names) {
            spellings.insert(spelled, name.to_owned());
        }
        let values = search(&spellings, &text);
        let ranges: Vec<_> = values.iter().map(|(range, _)| range.clone()).collect();
        let mut by_place = HashMap::default();
        for (index, (place, (range, name))) in escape::locate(&text, &ranges, format).iter().zip(&values).enumerate() {
            let (meant, proper) = place.read(&String::from_utf16_lossy(&text[range.clone()]));
            let anywhere = (proper && vault.meaning(name) == Some(&utf16(&meant))).then_some(None);
            for neighbours in anywhere.into_iter().chain([Some(Self::neighbours(&text, &ranges, index))]) {
                by_place.entry((name.clone(), place.escapes().cloned().collect(), neighbours)).or_insert(index);
            }
        }
        Self { text, values, by_place, spellings }
    }

    /// Those of `values[index]`, as far as the value before it.
    pub fn neighbours(text: &[u16], values: &[Range<usize>], index: usize) -> Neighbours {
        let (value, previous) = (&values[index], values[..index].last().map_or(0, |value| value.end));
        let line = line_around(text, value.clone(), REACH);
        (
            text[line.start.max(previous).min(value.start)..value.start].to_vec(),
            text[value.end..line.end].first().copied(),
        )
    }

    /// How the file spells a value under the first so many escapes of `place`.
    pub fn spelling(&self, name: &str, place: &Place, layers: usize, neighbours: &Neighbours) -> Option<Text> {
        let key = |neighbours| (name.to_owned(), place.escapes().take(layers).cloned().collect(), neighbours);
        let index = self.by_place.get(&key(Some(neighbours.clone()))).or_else(|| self.by_place.get(&key(None)))?;
        Some(self.text[self.values[*index].0.clone()].to_vec())
    }

    /// Where the file has `old`, from `from` on, however it spells the values and ends the lines in it.
    pub fn find(&self, old: &[u16], from: usize) -> Option<Range<usize>> {
        let exact = |old: &[u16]| position(&self.text[from..], old).map(|at| from + at..from + at + old.len());
        let respelled = |old: &[u16]| {
            let values = &self.values[self.values.partition_point(|(range, _)| range.start < from)..];
            let (masked, wanted) = (mask(&self.text, values), mask(old, &search(&self.spellings, old)));
            let start = from + position(&masked[from..], &wanted)?;
            Some(unmasked(values, start)..unmasked(values, start + wanted.len()))
        };
        let with_returns = || {
            let returned = |(at, unit): (usize, &u16)| {
                (*unit == 0xA && !old[..at].ends_with(&[0xD])).then_some(0xD).into_iter().chain([*unit])
            };
            old.iter().enumerate().flat_map(returned).collect::<Text>()
        };
        let either = |old: &[u16]| exact(old).or_else(|| respelled(old));
        either(old).or_else(|| either(&with_returns())).filter(|_| !old.is_empty())
    }

    /// The values within `range`, in order: each one's placeholder and spelling.
    pub fn values_in(&self, range: Range<usize>) -> impl Iterator<Item = (&str, &[u16])> {
        let first = self.values.partition_point(|(value, _)| value.start < range.start);
        let inside = self.values[first..].iter().take_while(move |(value, _)| value.end <= range.end);
        inside.map(|(value, name)| (name.as_str(), &self.text[value.clone()]))
    }
}

/// What a text that is made to slow the search holds beyond where that stops is written from its meaning.
fn search(spellings: &Trie<String>, text: &[u16]) -> Vec<(Range<usize>, String)> {
    let mut values = Vec::new();
    let note = |range: Range<usize>, name: &String| {
        values.push((range.clone(), name.clone()));
        range.end
    };
    let _reached = spellings.find(text, |_| true, |_, _| true, note);
    values
}

fn mask(text: &[u16], values: &[(Range<usize>, String)]) -> Text {
    apply(text, values.iter().map(|(range, name)| Change { range: range.clone(), text: utf16(name) }))
}

/// The offset in a text for one in its masked copy.
fn unmasked(values: &[(Range<usize>, String)], mut at: usize) -> usize {
    for (range, name) in values {
        if at <= range.start {
            break;
        }
        at = at.max(range.start + name.len()) + range.len() - name.len();
    }
    at
}

/// In linear time.
fn position(text: &[u16], part: &[u16]) -> Option<usize> {
    let (text, part) = (String::from_utf16_lossy(text), String::from_utf16_lossy(part));
    text.find(&part).map(|at| text[..at].encode_utf16().count())
}

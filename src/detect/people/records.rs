//! Decides for a key or a column as a whole whether its values are people.

use std::ops::Range;

use foldhash::HashMap;

use super::{
    Page,
    keys::{self, Key},
    lists::Given,
    value::Value,
    word::is_letter,
};

/// How far a record is read on each side of a key.
const REACH: usize = 400;
/// With so many values, given names must show among them.
const MANY: usize = 12;
/// The records after these are taken to have the same fields.
const RECORDS_READ: usize = 4;

/// The values of the keys and columns that may hold people.
pub(in crate::detect) struct Records<'a> {
    page: Page<'a>,
    groups: Vec<Group>,
    /// Finds a group by its key and by what its record is called.
    by_name: HashMap<(&'a [u8], &'a [u8]), usize>,
    /// What each column is, by where its name starts.
    columns: HashMap<usize, Option<usize>>,
    /// What each spelling of a key says. A file has few, and repeats them.
    keys: HashMap<&'a [u16], Option<Key>>,
}

/// What a record has besides the key.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Beside {
    Nothing,
    Contact,
    NamePart,
}

struct Group {
    key: Key,
    beside: Beside,
    values: Vec<Value>,
}

impl<'a> Records<'a> {
    pub fn new(page: Page<'a>) -> Self {
        Self {
            page,
            groups: Vec::new(),
            by_name: HashMap::default(),
            columns: HashMap::default(),
            keys: HashMap::default(),
        }
    }

    /// Takes a cell of a table, a statement or a pair.
    pub fn add_cell(&mut self, name: &Range<usize>, cell: Range<usize>) {
        let page = self.page;
        let group = self.columns.get(&name.start).copied().unwrap_or_else(|| {
            let table = page.skip_back(name.start, |byte| !matches!(byte, b'\r' | b'\n'))..name.start;
            let key = self.key(name.clone()).filter(|key| !matches!(key, Key::Thing | Key::Personal));
            let group = key.map(|key| self.group(key, name, table));
            self.columns.insert(name.start, group);
            group
        });
        if let Some(group) = group {
            self.groups[group].values.extend(Value::at(page, cell));
        }
    }

    pub(super) fn key(&mut self, name: Range<usize>) -> Option<Key> {
        let page = self.page;
        *self.keys.entry(&page.text[name.clone()]).or_insert_with(|| Key::of(&page.string(name)))
    }

    /// Takes the value of the key at `name`.
    pub(super) fn add(&mut self, key: Key, name: &Range<usize>, value: Value) {
        let parent = if key == Key::Sure { 0..0 } else { parent(self.page, name.start) };
        let key = match (key, self.key(parent.clone())) {
            (Key::Name | Key::Likely, Some(Key::Thing)) => return,
            (Key::Name, Some(Key::Person)) => Key::Person,
            (Key::Part, Some(Key::Name | Key::Likely)) => Key::Sure,
            _ => key,
        };
        let group = self.group(key, name, parent);
        self.groups[group].values.push(value);
    }

    fn group(&mut self, key: Key, name: &Range<usize>, record: Range<usize>) -> usize {
        let view = self.page.view;
        // Surnames are known by the given names beside them.
        let id = if key == Key::Part { (&[][..], &[][..]) } else { (&view[name.clone()], &view[record]) };
        let index = *self.by_name.entry(id).or_insert(self.groups.len());
        if index == self.groups.len() {
            self.groups.push(Group { key, beside: Beside::Nothing, values: Vec::new() });
        }
        let group = &mut self.groups[index];
        if key != Key::Sure && group.beside == Beside::Nothing && group.values.len() < RECORDS_READ {
            group.beside = beside(self.page, name);
        }
        index
    }

    pub(super) fn names(self) -> impl Iterator<Item = Range<usize>> {
        self.groups.into_iter().flat_map(|group| {
            let (key, holds_people) = (group.key, group.holds_people());
            // A few things are named after people.
            let is_list_of_things = key == Key::Name && group.values.len() >= MANY;
            let is_name = move |value: &Value| match key {
                Key::Sure => value.ordinary < 2,
                _ if holds_people => {
                    value.ordinary < 2 && (!value.is_thing || value.given.is_some() && value.words == 2)
                }
                _ => value.is_full_name() && !is_list_of_things,
            };
            group.values.into_iter().filter(is_name).map(|value| value.range)
        })
    }
}

impl Group {
    fn holds_people(&self) -> bool {
        let count = |test: fn(&Value) -> bool| self.values.iter().filter(|value| test(value)).count();
        let all = self.values.len();
        let things = count(|value| !value.is_clean());
        let given = count(|value| {
            value.is_clean()
                && value.given.is_some_and(|given| given == Given::Plain || value.words > 1 && !value.is_lower)
        });
        let full = count(|value| value.words > 1 && !value.is_lower || value.is_other_script);
        let is_unlisted = all < MANY || given * 20 >= all || count(|value| value.is_other_script) * 2 > all;
        let by_record = match self.beside {
            Beside::NamePart => true,
            Beside::Contact => full * 2 > all || count(|value| value.given.is_some()) * 2 > all,
            Beside::Nothing => false,
        };
        let by_key = self.key == Key::Likely && (full * 2 > all || count(|value| value.given.is_some()) > 0);
        let by_values = given * if self.key == Key::Part { 5 } else { 3 } >= all;
        given > things && by_values
            || (by_key || by_record && self.key != Key::Part) && is_unlisted && things * 5 <= all
    }
}

/// The key of the object that `at` lies in, or of the array that holds this object.
fn parent(page: Page, at: usize) -> Range<usize> {
    let open = at
        - own_level(page.view[at.saturating_sub(REACH)..at].iter().rev(), b'}', b'{')
            .last()
            .map_or(0, |(offset, _)| offset + 1);
    if page.before(open) != b'{' {
        return 0..0;
    }
    let end = page.skip_back(open - 1, |byte| b" \t\r\n\\\"':=[".contains(&byte));
    page.skip_back(end, |byte| is_letter(byte) || byte == b'_')..end
}

/// The bytes, with their offsets, up to the bracket that ends the record and without the records inside it.
fn own_level<'a>(bytes: impl Iterator<Item = &'a u8>, deeper: u8, out: u8) -> impl Iterator<Item = (usize, u8)> {
    let depths = bytes.enumerate().scan((0, 0), move |(depth, last), (offset, &byte)| {
        *depth += i32::from(byte == deeper) - i32::from(byte == out);
        let is_gap = byte == b'\n' && *last == b'\n';
        *last = byte;
        (*depth >= 0 && !is_gap).then_some((offset, if *depth == 0 { byte } else { b' ' }))
    });
    depths.fuse()
}

fn beside(page: Page, name: &Range<usize>) -> Beside {
    let (before, after) = (&page.view[name.start.saturating_sub(REACH)..name.start], &page.view[name.end..]);
    let start = name.start - own_level(before.iter().rev(), b'}', b'{').count();
    let end = name.end + own_level(after.iter().take(REACH), b'{', b'}').count();
    let mut found = Beside::Nothing;
    for side in [start..name.start, name.end..end] {
        let text = page.string(side);
        // A field's name is short and ends at a sign, unlike a sentence that mentions one.
        let fields = text.split([',', ';', ':', '|', '\t', '\n', '"', '<', '>', '=']).filter(|field| field.len() < 28);
        for words in fields.map(keys::words).filter(|words| words.len() <= 3) {
            if Key::of_word(&words.concat()) == Some(Key::Sure) {
                return Beside::NamePart;
            }
            if words.iter().any(|word| Key::of_word(word) == Some(Key::Personal)) {
                found = Beside::Contact;
            }
        }
    }
    found
}

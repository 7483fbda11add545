//! Decides for a key or a column as a whole whether its values are people.

use std::ops::Range;

use foldhash::HashMap;

use super::{Page, keys::Key, lists::Given, value::Value, word::is_letter};

/// How far a record is read on each side of a key.
const REACH: usize = 400;
/// With so many values, given names must show among them.
const MANY: usize = 12;
/// The records after these are taken to have the same fields.
const RECORDS_READ: usize = 2;
/// A longer stretch is a sentence and no field's name.
const LONGEST_FIELD: usize = 32;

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
#[derive(Clone, Copy, PartialEq)]
enum Beside {
    Nothing,
    Contact,
    NamePart,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Table,
    Keys,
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
            let group = key.map(|key| self.group(key, name, table, Layout::Table));
            self.columns.insert(name.start, group);
            group
        });
        if let Some(group) = group {
            let group = &mut self.groups[group];
            group.values.extend(Value::under(group.key, page, cell));
        }
    }

    pub(super) fn key(&mut self, name: Range<usize>) -> Option<Key> {
        let page = self.page;
        *self.keys.entry(&page.text[name.clone()]).or_insert_with(|| Key::of(&page.string(name)))
    }

    /// Takes the value of the key at `name`.
    pub(super) fn add(&mut self, key: Key, name: &Range<usize>, value: Value) {
        let (parent, first) = if key == Key::Sure { (0..0, 0..0) } else { parent_and_first_key(self.page, name.start) };
        let key = match (key, self.key(parent.clone())) {
            (Key::Name | Key::Likely, Some(Key::Thing)) => return,
            (Key::Name, Some(Key::Person)) => Key::Likely,
            (Key::Part, Some(Key::Name | Key::Likely | Key::Person)) => Key::Sure,
            _ => key,
        };
        // Only the first object of an array stands right after its key.
        let record =
            if parent.is_empty() || self.page.view[parent.end..first.start].contains(&b'[') { first } else { parent };
        let group = self.group(key, name, record, Layout::Keys);
        self.groups[group].values.push(value);
    }

    fn group(&mut self, key: Key, name: &Range<usize>, record: Range<usize>, layout: Layout) -> usize {
        let view = self.page.view;
        // Surnames are known by the given names beside them.
        let id = if key == Key::Part { (&[][..], &[][..]) } else { (&view[name.clone()], &view[record]) };
        let index = *self.by_name.entry(id).or_insert(self.groups.len());
        if index == self.groups.len() {
            self.groups.push(Group { key, beside: Beside::Nothing, values: Vec::new() });
        }
        let group = &self.groups[index];
        if key != Key::Sure && group.beside == Beside::Nothing && group.values.len() < RECORDS_READ {
            self.groups[index].beside = self.beside(name, layout);
        }
        index
    }

    fn beside(&mut self, name: &Range<usize>, layout: Layout) -> Beside {
        let (page, mut found) = (self.page, Beside::Nothing);
        let (before, after) = (&page.view[name.start.saturating_sub(REACH)..name.start], &page.view[name.end..]);
        let mut start = name.start - own_level(before.iter().rev(), b'}', b'{');
        let end = name.end + own_level(after.iter().take(REACH), b'{', b'}');
        let first = start;
        // `fname` may be a file's, but hardly beside a customer's.
        let is_part = self.key(name.clone()) == Some(Key::Part)
            && page.view[name.clone()].to_ascii_lowercase().ends_with(b"name");
        for at in first..=end {
            if at < end && !b",;:|\t\r\n\"\\<>={}()".contains(&page.byte(at)) {
                continue;
            }
            let field = std::mem::replace(&mut start, at + 1)..at;
            let is_key =
                layout == Layout::Table || b":=>".contains(&page.byte(page.skip(at, |byte| b"\\\"".contains(&byte))));
            if is_key && (2..LONGEST_FIELD).contains(&field.len()) && !(field.start..=field.end).contains(&name.start) {
                match self.key(field) {
                    Some(Key::Sure) => return Beside::NamePart,
                    Some(Key::Likely) if is_part => return Beside::NamePart,
                    Some(Key::Personal) => found = Beside::Contact,
                    _ => {}
                }
            }
        }
        found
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
        let is_likely = all < MANY
            || self.beside == Beside::NamePart
            || given * 20 >= all
            || count(|value| value.is_other_script) * 2 > all;
        let by_record = match self.beside {
            Beside::NamePart => true,
            Beside::Contact => {
                self.key != Key::Part && (full * 2 > all || count(|value| value.given.is_some()) * 2 > all)
            }
            Beside::Nothing => false,
        };
        let by_key = match self.key {
            Key::Likely => full * 2 > all || count(|value| value.given.is_some()) > 0,
            Key::Person => full == all && things == 0,
            _ => false,
        };
        let by_values = given * if self.key == Key::Part { 12 } else { 4 } >= all;
        // Packages and accounts have names such as `quinn`.
        let are_identifiers = self.beside == Beside::Nothing
            && self.key == Key::Name
            && count(|value| value.is_lower && value.words == 1) == all;
        // Many a surname is a word too.
        let things = if self.key == Key::Part { things / 3 } else { things };
        given > things && by_values && !are_identifiers || (by_key || by_record) && is_likely && things * 5 <= all
    }
}

/// The key of the object that `at` lies in, or of the array that holds this object, and the object's first key.
fn parent_and_first_key(page: Page, at: usize) -> (Range<usize>, Range<usize>) {
    let open = at - own_level(page.view[at.saturating_sub(REACH)..at].iter().rev(), b'}', b'{');
    if page.before(open) != b'{' {
        return (0..0, 0..0);
    }
    let in_key = |byte| is_letter(byte) || byte == b'_';
    let end = page.skip_back(open - 1, |byte| b" \t\r\n\\\"':=[".contains(&byte));
    let first = page.skip(open, |byte| !is_letter(byte));
    (page.skip_back(end, in_key)..end, first..page.skip(first, in_key))
}

/// How many of the bytes come before the bracket or the empty line that ends the record.
fn own_level<'a>(bytes: impl Iterator<Item = &'a u8>, deeper: u8, out: u8) -> usize {
    let (mut depth, mut last) = (0, 0);
    let is_inside = |&&byte: &&u8| {
        depth += i32::from(byte == deeper) - i32::from(byte == out);
        depth >= 0 && (std::mem::replace(&mut last, byte), byte) != (b'\n', b'\n')
    };
    bytes.take_while(is_inside).count()
}

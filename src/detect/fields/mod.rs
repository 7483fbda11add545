//! Values whose name does not stand right before them: in a table, a SQL statement, a list or a name and value pair,
//! or after a label in another script.
//!
//! Each is written out as `"name": "value"` and scanned again, so that a rule needs to know that one form only.

mod aligned;
mod arrays;
mod cells;
mod columns;
mod header;
mod html;
mod labels;
mod list;
mod margin;
mod pair;
mod sql;
mod table;

use std::ops::Range;

use foldhash::HashMap;

use super::{
    Entity,
    blocks::{self, BLOCK, any_of},
    layout::Finding,
    people::Records,
    rule::RULES,
};

/// The shortest value that a name can give away: a postcode or a PIN.
const SHORTEST: usize = 4;
/// A longer name is taken from its end.
const LONGEST_NAME: usize = 32;
const BATCH: usize = 1 << 16;

/// Takes the range of a name and the range of its value.
type Report<'a> = &'a mut dyn FnMut(Range<usize>, Range<usize>);

/// What may start fields. A table has no such words, and is known by its lines.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cue {
    Create,
    Insert,
    Array,
    Value,
    HtmlRow,
    /// The end of an array that another may follow.
    Closed,
}

pub(super) const CUES: [(&str, Cue); 25] = [
    ("<tr>", Cue::HtmlRow),
    ("<tr ", Cue::HtmlRow),
    ("],[", Cue::Closed),
    ("],\"", Cue::Closed),
    ("],\\", Cue::Closed),
    ("], ", Cue::Closed),
    ("],\n", Cue::Closed),
    ("],\r", Cue::Closed),
    ("']\n", Cue::Closed),
    ("\"]\n", Cue::Closed),
    ("), (", Cue::Closed),
    ("')\n", Cue::Closed),
    ("'),\n", Cue::Closed),
    ("\":{\"0\":", Cue::Array),
    ("create table ", Cue::Create),
    ("insert into ", Cue::Insert),
    ("replace into ", Cue::Insert),
    ("ignore into ", Cue::Insert),
    ("copy ", Cue::Insert),
    (": [", Cue::Array),
    ("\":[", Cue::Array),
    ("value:", Cue::Value),
    ("value=", Cue::Value),
    ("value\"", Cue::Value),
    ("value\\", Cue::Value),
];

/// A text, its fold, and that with its escapes neutralised.
#[derive(Clone, Copy)]
pub(super) struct Views<'a> {
    pub text: &'a [u16],
    pub raw: &'a [u8],
    pub view: &'a [u8],
}

struct Field {
    name: Range<usize>,
    value: Range<usize>,
    /// Where the value is in the batch.
    written_at: usize,
}

/// Adds to the sorted `entities` what the fields' names give away, and drops those that a name disowns. Returns
/// the cells that may be secrets. Every field goes to `records` too, which looks for people.
pub(super) fn revise(
    views: Views,
    cues: &[(usize, Cue)],
    entities: &mut Vec<Entity>,
    records: &mut Records,
    scan: fn(&[u16]) -> Vec<Entity>,
) -> Vec<Finding> {
    let (view, mut secrets) = (views.view, Vec::new());
    let mut batch = Batch {
        views,
        scan,
        entities,
        meanings: HashMap::default(),
        written: Vec::new(),
        fields: Vec::new(),
        found: Vec::new(),
    };
    let report: Report = &mut |name, value| {
        records.add_cell(&name, value.clone());
        batch.add(name, value);
    };
    each_line(view, |line, signs| {
        let is_top = line.start < header::TOP;
        let delimited =
            (is_top || signs.has_separator).then(|| table::read(views, line.clone(), report, &mut secrets)).flatten();
        let is_aligned = (is_top || signs.has_gap) && delimited.is_none_or(|end| end == line.end);
        let aligned = is_aligned.then(|| aligned::read(views, line.clone(), report, &mut secrets)).flatten();
        aligned.or(delimited).or_else(|| list::sequence(view, line, report))
    });
    labels::read(views.text, view, &mut |name, value| views.report(name, value, report, &mut secrets));
    let (mut tables, mut done) = (sql::Tables::default(), 0);
    for &(at, cue) in cues {
        if at >= done {
            done = match cue {
                Cue::Create => tables.create(view, at),
                Cue::Insert => {
                    tables.insert(view, at, &mut |name, value| views.report(name, value, report, &mut secrets))
                }
                Cue::Array => list::array(view, at, report),
                Cue::Value => pair::read(view, at, report),
                Cue::HtmlRow => html::read(views, at, report, &mut secrets),
                Cue::Closed => arrays::read(views, at, report, &mut secrets),
            };
        }
    }
    batch.flush();
    let mut found = batch.found;
    if !found.is_empty() {
        found.append(entities);
        *entities = found;
    }
    secrets
}

/// What a line holds that sets columns apart.
#[derive(Clone, Copy, Default)]
struct Signs {
    has_separator: bool,
    /// Two spaces after a word.
    has_gap: bool,
}

/// Visits each line that has an end. `read` returns where the lines that it has taken with it end.
#[inline]
fn each_line(view: &[u8], mut read: impl FnMut(Range<usize>, Signs) -> Option<usize>) {
    let (mut start, mut signs, mut carry) = (0, Signs::default(), 0);
    for at in (0..view.len()).step_by(BLOCK) {
        let (ends, spaces) = (blocks::mask(view, at, any_of(*b"\n\r")), blocks::mask(view, at, any_of(*b" ")));
        let (solid, next) = (!(spaces | ends), u64::from(view.get(at + BLOCK) == Some(&b' ')));
        // Markdown ends a line with two spaces.
        let mut gaps = (solid << 1 | carry) & spaces & (spaces >> 1 | next << (BLOCK - 1)) & !(ends >> 2);
        let mut separators = blocks::mask(view, at, any_of(header::SEPARATORS));
        carry = solid >> (BLOCK - 1);
        for end in blocks::offsets(ends, at) {
            let before = (1 << (end - at)) - 1;
            let own = Signs {
                has_separator: signs.has_separator || separators & before != 0,
                has_gap: signs.has_gap || gaps & before != 0,
            };
            (signs, separators, gaps) = (Signs::default(), separators & !before, gaps & !before);
            if end >= start {
                start = 1 + read(start..end, own).unwrap_or(end);
            }
        }
        signs = Signs { has_separator: signs.has_separator || separators != 0, has_gap: signs.has_gap || gaps != 0 };
    }
}

/// Where the last header in a text stands whose names say what its cells are.
pub fn last_header(text: &[u16]) -> Option<Range<usize>> {
    let (raw, mut last) = (super::fold(text), None);
    let views = Views { text, raw: &raw, view: &raw };
    each_line(&raw, |line, signs| {
        let may_be =
            signs.has_separator && !raw[line.clone()].iter().any(|byte| byte.is_ascii_digit() || *byte == b'@');
        let header = may_be.then(|| header::Header::of(views, line.clone())).flatten();
        last = header.filter(|header| !header.is_spaced && header.has_known_name(views)).map(|_| line).or(last.take());
        None
    });
    last
}

struct Batch<'a> {
    views: Views<'a>,
    /// By where a name starts.
    meanings: HashMap<usize, &'a [u8]>,
    scan: fn(&[u16]) -> Vec<Entity>,
    entities: &'a mut [Entity],
    written: Vec<u16>,
    fields: Vec<Field>,
    found: Vec<Entity>,
}

impl Batch<'_> {
    fn add(&mut self, name: Range<usize>, mut value: Range<usize>) {
        let Views { text, view, .. } = self.views;
        // Spreadsheets and data frames write a whole number like this.
        let whole = view[value.clone()].strip_suffix(b".0").or(view[value.clone()].strip_suffix(b".00"));
        if let Some(whole) = whole.filter(|whole| whole.iter().all(u8::is_ascii_digit)) {
            value.end = value.start + whole.len();
        }
        if value.len() < SHORTEST || name.is_empty() {
            return;
        }
        let name = name.start.max(name.end.saturating_sub(LONGEST_NAME))..name.end;
        let plain = |&byte: &u8| if byte.is_ascii_alphanumeric() || b"_-.'".contains(&byte) { byte } else { b' ' };
        let meaning = *self.meanings.entry(name.start).or_insert_with(|| self.views.meaning(&name));
        self.written.push(b'"'.into());
        self.written.extend(meaning.iter().map(plain).map(u16::from));
        self.written.extend(b"\": \"".map(u16::from));
        let written_at = self.written.len();
        // A quote inside a value is doubled, and must not end it.
        let unquoted = |&unit: &u16| if unit == u16::from(b'"') { b'\''.into() } else { unit };
        self.written.extend(text[value.clone()].iter().map(unquoted));
        self.written.extend(b"\"\n".map(u16::from));
        self.fields.push(Field { name, value, written_at });
        if self.written.len() >= BATCH {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.fields.is_empty() {
            return;
        }
        let mut found = (self.scan)(&self.written).into_iter().peekable();
        for Field { name, value, written_at } in self.fields.drain(..) {
            let known = self.found.len();
            while let Some(entity) = found.next_if(|entity| entity.start < written_at + value.len()) {
                if let Some(offset) = entity.start.checked_sub(written_at) {
                    let start = value.start + offset;
                    self.found.push(Entity { start, end: value.end.min(start + entity.range().len()), ..entity });
                }
            }
            let guess = self.entities.binary_search_by_key(&value.start, |entity| entity.start).ok();
            if let Some(guess) = guess.map(|index| &mut self.entities[index])
                && self.found.len() == known
                && guess.end == value.end
                && !guess.label.is_secret()
                && RULES.names_something_else(&self.views.view[name])
            {
                guess.end = guess.start;
            }
        }
        self.written.clear();
    }
}

fn line_end(view: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &view[at..]).map_or(view.len(), |length| at + length)
}

/// The first offset from `at` on that is not white space, also as JSON escapes it.
fn skip_space(view: &[u8], mut at: usize) -> usize {
    while matches!(view[at..], [b' ' | b'\t' | b'\r' | b'\n', ..] | [b'\\', b'\t' | b'\r' | b'\n', ..]) {
        at += 1;
    }
    at
}

/// `range` without white space and quotes at its ends.
fn trim(view: &[u8], mut range: Range<usize>) -> Range<usize> {
    let is_edge = |byte: &&u8| b" \t\r\n\\\"'`*".contains(byte);
    range.start += view[range.clone()].iter().take_while(is_edge).count();
    range.end -= view[range.clone()].iter().rev().take_while(is_edge).count();
    range
}

/// The inside of the quoted string that starts at `at`, and the offset after it. A doubled or escaped quote stays in.
pub(super) fn quoted(view: &[u8], at: usize) -> Option<(Range<usize>, usize)> {
    const LONGEST: usize = 2048;
    let is_escaped = view.get(at) == Some(&b'\\');
    let open = at + usize::from(is_escaped);
    let quote = *view.get(open).filter(|quote| matches!(quote, b'"' | b'\''))?;
    let view = &view[..view.len().min(open + LONGEST)];
    let mut end = open + 1;
    loop {
        end += match view[end..] {
            [b'\\', b'"', b'\\', b'"', ..] if is_escaped => 4,
            [b'\\', next, ..] if is_escaped && next == quote => return Some((open + 1..end, end + 2)),
            [b'\\', _, ..] => 2,
            [first, second, ..] if first == quote && second == quote && !is_escaped => 2,
            [next, ..] if next == quote && !is_escaped => return Some((open + 1..end, end + 1)),
            // This may be the end of a JSON string that holds the whole.
            [] | [b'"', b',' | b':' | b'}' | b']' | b' ' | b'\r' | b'\n', ..] | [b'"']
                if quote == b'\'' || is_escaped =>
            {
                return None;
            }
            [] => return None,
            _ => 1,
        };
    }
}

/// A quoted string, or else what runs up to one of `stops`, and the offset after it.
fn value_at(view: &[u8], at: usize, stops: &[u8]) -> (Range<usize>, usize) {
    quoted(view, at).unwrap_or_else(|| {
        let mut end = at;
        while let Some(byte) = view.get(end).filter(|byte| !stops.contains(byte) && !b"\r\n\"".contains(byte)) {
            match (byte, view.get(end + 1)) {
                (b'\\', None | Some(b'\r' | b'\n')) => break,
                (b'\\', Some(next)) if stops.contains(next) => break,
                (b'\\', _) => end += 2,
                _ => end += 1,
            }
        }
        (at..end - view[at..end].iter().rev().take_while(|&&byte| byte == b' ').count(), end)
    })
}

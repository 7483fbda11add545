//! What the name of a column says, and what follows for a cell under it.

use std::ops::Range;

use super::{Report, Views, header::in_name, labels};
use crate::detect::{
    layout::{self, Finding, Kind},
    people::is_name_column,
    rule::RULES,
};

const LONGEST: usize = 32;

impl<'a> Views<'a> {
    /// A name as the rules know it.
    pub(super) fn meaning(self, name: &Range<usize>) -> &'a [u8] {
        let own = &self.view[name.clone()];
        let is_plain = || own.is_ascii() && !RULES.vocabulary.announced(own).is_empty();
        let other = (own.len() <= LONGEST && !is_plain()).then(|| labels::meaning(&self.text[name.clone()])).flatten();
        other.map_or(own, str::as_bytes)
    }

    /// Reports one value under its name, and adds it to `secrets` too if it may be one.
    pub(super) fn report(self, name: Range<usize>, value: Range<usize>, report: Report, secrets: &mut Vec<Finding>) {
        let kind = layout::kind(self.meaning(&name));
        secrets.extend(kind.and_then(|kind| Finding::in_cell(self.raw, value.clone(), kind, false)));
        report(name, value);
    }

    /// Whether the name of a column says what its cells are.
    pub(super) fn is_known(self, name: &Range<usize>) -> bool {
        let own = &self.view[name.clone()];
        (2..=LONGEST).contains(&own.len())
            && own.iter().all(|&byte| in_name(byte) && !b"\"()".contains(&byte))
            && memchr::memchr_iter(b' ', own).count() < 4
            && (layout::kind(own).is_some()
                || !RULES.vocabulary.announced(own).is_empty()
                || is_name_column(own)
                || labels::meaning(&self.text[name.clone()]).is_some())
    }
}

/// Whether a first column's name and its cell may be the keywords of two lines of settings, as `password` and `session` are.
pub(super) fn are_keywords(raw: &[u8], name: &Range<usize>, cell: &Range<usize>) -> bool {
    raw[..name.start].contains(&b'\n')
        && raw[cell.clone()].iter().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(byte))
}

/// The columns of a table.
pub(super) struct Columns {
    pub names: Vec<Range<usize>>,
    /// The secret that each holds.
    pub kinds: Vec<Option<Kind>>,
}

impl Columns {
    pub fn new(views: Views, names: Vec<Range<usize>>) -> Self {
        Self { kinds: names.iter().map(|name| layout::kind(views.meaning(name))).collect(), names }
    }

    /// For a row that is a header if one of its cells is a known name, and none is a value.
    pub fn of_row(views: Views, cells: &[Range<usize>]) -> Option<Self> {
        let is_value = |cell: &Range<usize>| {
            let cell = &views.view[cell.clone()];
            cell.contains(&b'@') || cell.iter().filter(|byte| byte.is_ascii_digit()).count() > 4
        };
        (cells.len() > 1 && !cells.iter().any(is_value) && cells.iter().any(|cell| views.is_known(cell)))
            .then(|| Self::new(views, cells.into()))
    }

    /// Reports a row's cells, and adds those that may be secrets to `secrets` too.
    pub fn report(&self, raw: &[u8], cells: &[Range<usize>], report: Report, secrets: &mut Vec<Finding>) {
        for ((name, kind), cell) in self.names.iter().zip(&self.kinds).zip(cells) {
            secrets.extend(kind.and_then(|kind| Finding::in_cell(raw, cell.clone(), kind, false)));
            report(name.clone(), cell.clone());
        }
    }
}

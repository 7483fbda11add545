//! People's names, where the layout gives them away.
//!
//! [`records`] judges the values of a key or a column together, as [`keyed`] and the tables report them. [`headers`],
//! [`letter`] and [`addresses`] read mail at its [`cues`]. Around what they find, [`prose`] takes known given names too.

mod addresses;
mod cues;
mod headers;
mod keyed;
mod keys;
mod letter;
mod lists;
mod page;
mod prose;
mod records;
mod value;
mod word;

use std::ops::Range;

pub(super) use cues::{CUES, Cue};
pub(super) use keys::is_name_column;
pub use lists::{is_given_name, is_plain_given_name, is_well_known, may_be_surname};
pub(super) use lists::{plain, sections};
pub(super) use page::{Page, after_line_number};
pub(super) use records::Records;

use super::{Entity, merge::merge_into};
use crate::label::Label;

/// What has been read of mail.
#[derive(Default)]
struct Mail {
    names: Vec<Range<usize>>,
    /// Where the text shows that it is mail.
    signs: Vec<usize>,
}

impl Mail {
    /// Adds a name that stands where only mail has one.
    fn add(&mut self, name: Range<usize>) {
        self.signs.push(name.start);
        self.names.push(name);
    }
}

/// Adds the names to the sorted `entities`. A name that is part of one of those, as in a street's, is left to it.
pub(super) fn add(page: Page, mut cues: Vec<(usize, Cue)>, mut records: Records, entities: &mut Vec<Entity>) {
    cues.sort_unstable_by_key(|(at, _)| *at);
    let mut mail = Mail::default();
    let (mut keys_read, mut headers_read) = (0, 0);
    for (index, &(at, Cue { kind, length })) in cues.iter().enumerate() {
        let phrase = at..at + usize::from(length);
        match kind {
            cues::Kind::Key if at >= keys_read => keys_read = keyed::read(page, phrase, &mut records),
            cues::Kind::Key => {}
            _ if !page.stands_alone(&phrase) => {}
            cues::Kind::Header if at >= headers_read => {
                headers_read = headers::list(page, phrase, cues::has_subject_near(&cues, index), &mut mail);
            }
            cues::Kind::Header => {}
            cues::Kind::Subject => mail.signs.extend(page.view[at].is_ascii_uppercase().then_some(at)),
            cues::Kind::Talk => mail.signs.extend((!page.is_in_code(at) && !page.is_in_comment(at)).then_some(at)),
            cues::Kind::Greeting => letter::greeting(page, &phrase, &mut mail),
            cues::Kind::Closing => letter::closing(page, &phrase, &mut mail),
            cues::Kind::Title => letter::title(page, &phrase, &mut mail),
            cues::Kind::Introduction => headers::introduced(page, phrase.end, &mut mail),
            cues::Kind::Quotation => headers::quoted_author(page, &phrase, &mut mail),
            cues::Kind::Clock => headers::before_time(page, at, &mut mail),
        }
    }
    keyed::vcards(page, &mut records);
    letter::bare_names(page, &mut mail);
    let mailboxes = addresses::read(page, entities, &mut mail);
    let mut names = prose::names(page, &mail, &mailboxes);
    names.append(&mut mail.names);
    names.extend(records.names());
    names.retain(|name| {
        let next = entities.get(entities.partition_point(|entity| entity.end <= name.start));
        next.is_none_or(|entity| entity.start >= name.end)
    });
    merge_into(entities, names.into_iter().map(|name| Entity::certain(name, Label::fixed("PERSON"))));
}

//! Whether data ties a topic to somebody who can be identified.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{
    passage::{Passage, is_near, spans},
    vocabulary::{CUES, RULES, Topic, pattern},
};
use crate::detect::Entity;

const REACH: usize = 300;
const LONGEST_COLUMN_NAME: usize = 40;
const DELIMITERS: &[u8] = b",;|\t";

static LABELLED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let role = "(?i:patient|employee|client|defendant|student|tenant|borrower|applicant|insured|debtor)";
    pattern(&format!(r#"\b{role}(?i:[ _]?name)?[ "'*]*[:=][ "'*]*(?:[A-Z][a-z\x80]*[,.]? [A-Z]|\[PERSON_)"#))
});
/// Things have names too, so this counts somebody only among fields.
static NAME_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\b(?:(?i:(?:full[ _]?)?name)[ "'*]*[:=][ "'*]*[A-Z][a-z\x80]+,? [A-Z]|(?i:(?:first|last|sur)[ _]?name|patient|employee)[ "']*:[ "']*[A-Z])"#,
    )
});
static SHARED_MAILBOX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\A(?:info|contact|support|hello|help|office|admin|sales|press|team|privacy|appointments|no-?reply)@")
});
static KEY_END: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\A(?: ?\w+)?[ "'*]*[:=]"#));
/// The end of a key, and a value that is no variable, call or type.
static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\A(?: ?\w+)?[ "'*]*(?:=>|[:=]) *(?:\[? *["'] *\w|[$\d]|[a-z][a-z\d ]*(?:\n|\z))"#));
static COLUMN_NAMES: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A[^(){}\[\]=]*\z"));
static DATA_ROW: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\b[A-Z][a-z\x80]+\b|[,;|\t][ "]*\d|@|\[[A-Z_]+\d"#));

pub struct Records<'a> {
    passage: &'a Passage,
    identifiers: Vec<Range<usize>>,
    has_name_key: bool,
    headers: Vec<Range<usize>>,
}

impl<'a> Records<'a> {
    pub fn find(passage: &'a Passage, entities: &[Entity]) -> Self {
        let counts = |entity: &Entity| match entity.label.as_str() {
            "EMAIL" => passage.words.get(entity.range()).is_some_and(|email| !SHARED_MAILBOX.is_match(email)),
            "PERSON" | "ORGANIZATION" | "LOCATION" | "ZIP_CODE" | "IP_ADDRESS" => false,
            _ => !entity.routine && !entity.label.is_secret(),
        };
        Self {
            passage,
            identifiers: identifiers(passage, entities, counts),
            has_name_key: NAME_KEY.is_match(&passage.cased),
            headers: headers(&passage.words),
        }
    }

    /// Names, contact details and tables are what a page publishes, so they identify nobody in private.
    pub fn on_web_page(passage: &'a Passage, entities: &[Entity]) -> Self {
        let counts = |entity: &Entity| RULES.iter().any(|rule| rule.labels.contains(&entity.label));
        let identifiers = identifiers(passage, entities, counts);
        Self { passage, identifiers, has_name_key: false, headers: Vec::new() }
    }

    pub fn mention(&self, topic: &Topic) -> bool {
        !self.identifiers.is_empty()
            && spans(&topic.terms, &self.passage.words).iter().any(|term| is_near(&self.identifiers, term, REACH))
    }

    pub fn have_field(&self, topic: &Topic) -> bool {
        let words = &self.passage.words;
        let is_key = |field: &&Regex| field.find_iter(words).any(|found| KEY_END.is_match(&words[found.end()..]));
        self.have_column(topic) || (self.identify_somebody() && [&topic.terms, &topic.fields].iter().any(is_key))
    }

    fn have_column(&self, topic: &Topic) -> bool {
        self.headers.iter().map(|header| &self.passage.words[header.clone()]).any(|header| {
            (self.identify_somebody() || CUES.person_column.is_match(header))
                && (topic.terms.is_match(header) || topic.fields.is_match(header))
        })
    }

    fn identify_somebody(&self) -> bool {
        self.has_name_key || !self.identifiers.is_empty()
    }
}

/// The records that are written into source code. Code names fields and topics all the time, so here a field counts only
/// with a value, and beside the person.
pub struct SourceRecords<'a> {
    records: Records<'a>,
    /// The identifiers, and the names that are a field's value.
    people: Vec<Range<usize>>,
}

impl<'a> SourceRecords<'a> {
    pub fn find(passage: &'a Passage, entities: &[Entity]) -> Self {
        let mut records = Records::find(passage, entities);
        records.headers.retain(|header| {
            let row = passage.cased[header.end + 1..].split(|&byte| byte == b'\n').next().unwrap_or_default();
            COLUMN_NAMES.is_match(&passage.words[header.clone()]) && DATA_ROW.is_match(row)
        });
        let mut people = [records.identifiers.clone(), spans(&NAME_KEY, &passage.cased)].concat();
        people.sort_by_key(|person| person.end);
        Self { records, people }
    }

    pub fn have(&self, topic: &Topic) -> bool {
        let words = &self.records.passage.words;
        let is_filled =
            |field: &Range<usize>| LITERAL.is_match(&words[field.end..]) && is_near(&self.people, field, REACH);
        let mut fields = [&topic.terms, &topic.fields].into_iter().flat_map(|field| field.find_iter(words));
        self.mention(topic)
            || self.records.have_column(topic)
            || (!self.people.is_empty() && fields.any(|field| is_filled(&field.range())))
    }

    /// An identifier counts only on the topic's own line, since code gives its authors' addresses anywhere.
    fn mention(&self, topic: &Topic) -> bool {
        let Records { passage, identifiers, .. } = &self.records;
        let is_about_somebody = |term: &Range<usize>| {
            let first = identifiers.partition_point(|other| other.end + REACH < term.start);
            let mut near = identifiers[first..].iter().take_while(|other| other.start <= term.end + REACH);
            near.any(|other| {
                let both = &passage.words[other.start.min(term.start)..other.end.max(term.end)];
                both.len() > term.len()
                    && (!both.contains(&b'\n') || LABELLED_NAME.is_match(&passage.cased[other.clone()]))
            })
        };
        !identifiers.is_empty() && spans(&topic.terms, &passage.words).iter().any(is_about_somebody)
    }
}

fn identifiers(passage: &Passage, entities: &[Entity], counts: impl Fn(&Entity) -> bool) -> Vec<Range<usize>> {
    let mut found = spans(&LABELLED_NAME, &passage.cased);
    found.extend(entities.iter().filter(|entity| counts(entity)).map(Entity::range));
    found.sort_by_key(|identifier| identifier.end);
    found
}

/// The lines of short cells that open a run of delimited lines.
fn headers(words: &[u8]) -> Vec<Range<usize>> {
    let cells = |line: &[u8]| line.split(|byte| DELIMITERS.contains(byte)).count();
    let is_name = |cell: &[u8]| {
        let cell = cell.trim_ascii();
        cell.len() <= LONGEST_COLUMN_NAME && cell.split(|&byte| byte == b' ').count() <= 4 && !cell.contains(&b':')
    };
    let lines: Vec<_> = words.split(|&byte| byte == b'\n').collect();
    let (mut found, mut start, mut above) = (Vec::new(), 0, 0);
    for pair in lines.windows(2) {
        let (line, width) = (pair[0], cells(pair[0]));
        let opens = width > 1 && width != above && cells(pair[1]) >= width;
        if opens && line.split(|byte| DELIMITERS.contains(byte)).all(is_name) {
            found.push(start..start + line.len());
        }
        (start, above) = (start + line.len() + 1, width);
    }
    found
}

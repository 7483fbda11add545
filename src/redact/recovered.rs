//! Values that a host had masked, and that were read again from their source. They stay hidden, also where no rule
//! knows them.

use std::ops::Range;

use super::{Origin, Redactor};
use crate::{
    Result,
    detect::{Entity, placeholder::LITERAL},
    label::Label,
    store::SessionNames,
    text::{Text, ascii, utf16},
};

/// The label of one that may as well be an everyday word, and so is hidden only where the host had masked it.
pub const MASKED: Label = Label::fixed("MASKED");

/// The entities for `stretches` of `text`. A rule that finds the same has the say on the label.
pub(super) fn entities(text: &[u16], stretches: &[Range<usize>]) -> Vec<Entity> {
    let entity = |stretch: &Range<usize>| {
        let value = &text[stretch.clone()];
        // After an empty value, the host takes the next line for it.
        let starts_line = text[..stretch.start].last().is_some_and(|unit| ascii(*unit) == b'\n');
        let name = value.iter().take_while(|unit| matches!(ascii(**unit), b'A'..=b'Z' | b'0'..=b'9' | b'_')).count();
        let is_line = starts_line
            && matches!((name, value.get(name).map(|unit| ascii(*unit))), (1..=40, Some(b'=')) | (0, Some(b'#')));
        let has = |test: fn(&u8) -> bool| value.iter().any(|unit| test(&ascii(*unit)));
        let is_generated = value.len() >= 16 || (has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic));
        let label = if is_generated { Label::fixed("SECRET") } else { MASKED };
        (!is_line).then(|| Entity { confidence: 0.0, ..Entity::certain(stretch.clone(), label) })
    };
    stretches.iter().filter_map(entity).collect()
}

impl Redactor {
    /// A text of the conversation with placeholders for `stretches`, and for all of any value that reaches into one.
    pub fn hide_stretches(&self, names: &SessionNames, text: Text, stretches: &[Range<usize>]) -> Result<Text> {
        let touches = |entity: &Entity| {
            let next = stretches.partition_point(|stretch| stretch.end <= entity.start);
            stretches.get(next).is_some_and(|stretch| stretch.start < entity.end)
        };
        let mut found = self.policy.scan(&text)?;
        found.retain(|entity| touches(entity) && self.policy.action(entity).hides());
        found.extend(entities(&text, stretches));
        let found = vec![crate::detect::merge(found)];
        let texts = [(&text[..], Origin::Conversation)];
        let hidden = self.in_session(names, |session| Ok(session.redact(&texts, found, touches)?.0.pop().flatten()))?;
        Ok(hidden.unwrap_or(text))
    }

    /// For each start and end of a masked value, what to write for it, if just one of the session's has both.
    pub fn known_by_ends(&self, names: &SessionNames, ends: &[(&[u16], &[u16])]) -> Result<Vec<Option<Text>>> {
        if ends.is_empty() {
            return Ok(Vec::new());
        }
        self.in_session(names, |session| {
            let entries = || session.vault.entries.iter().filter(|entry| entry.label != LITERAL && !entry.bare);
            let known = |(head, tail): &(&[u16], &[u16])| {
                let fits = |text: &[u16]| {
                    text.len() > head.len() + tail.len() && text.starts_with(head) && text.ends_with(tail)
                };
                let values = entries().filter(|entry| entry.value.as_deref().is_some_and(fits));
                // A long placeholder is masked like a value, with or without its closing bracket.
                let placeholders = entries()
                    .filter(|_| ascii(head[0]) == b'[')
                    .flat_map(|entry| [utf16(&entry.placeholder), utf16(entry.placeholder.trim_end_matches(']'))]);
                let mut all =
                    values.map(|entry| utf16(&entry.placeholder)).chain(placeholders.filter(|text| fits(text)));
                all.next().filter(|first| all.all(|other| other == *first))
            };
            Ok(ends.iter().map(known).collect())
        })
    }
}

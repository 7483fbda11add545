//! Scans a text as it stands, as its escapes read, and as its fields are named.

use super::{
    Entity,
    decode::decode_folded,
    escapes,
    fields::{self, Views},
    fold::fold,
    layout,
    matching::{self, Cues},
    merge,
    people::{self, Page, Records},
};

/// Finds what the rules know, in linear time. The entities are sorted, do not overlap and split no surrogate pair.
pub fn scan(text: &[u16]) -> Vec<Entity> {
    let raw = fold(text);
    let (mut view, mut cues) = (raw.clone(), Cues::default());
    let mut entities = in_any_spelling(text, &mut view, &mut cues);
    let again = |text: &[u16]| in_any_spelling(text, &mut fold(text), &mut Cues::default());
    let page = Page { text, view: &view };
    let mut records = Records::new(page);
    let views = Views { raw: &raw, view: &view };
    let mut secrets = fields::revise(text, views, &cues.fields, &mut entities, &mut records, again);
    secrets.extend(layout::find(&raw, &view, cues.layout));
    let mut entities = layout::settle(&raw, merge(entities), secrets);
    people::add(page, cues.people, records, &mut entities);
    entities
}

fn in_any_spelling(text: &[u16], view: &mut [u8], cues: &mut Cues) -> Vec<Entity> {
    let decoded = decode_folded(text, view);
    let mut entities = as_written(view, cues);
    let Some(decoded) = decoded else { return entities };
    let mut read = as_written(&mut fold(&decoded.text), &mut Cues::default());
    read.retain_mut(|entity| {
        decoded.origin(entity.range()).map(|at| (entity.start, entity.end) = (at.start, at.end)).is_some()
    });
    // An escape is part of a password, whereas `%20` before an email address is a space.
    entities.retain(|entity| {
        let next = read.get(read.partition_point(|other| other.end <= entity.start));
        entity.label.is_secret() || next.is_none_or(|other| other.start >= entity.end)
    });
    entities.append(&mut read);
    merge(entities)
}

fn as_written(view: &mut [u8], cues: &mut Cues) -> Vec<Entity> {
    escapes::neutralise(view);
    merge(matching::find(view, cues))
}

//! Scans a text as it stands, as its escapes and encodings read, and as its fields are named.

use super::{
    Entity,
    decode::decode_folded,
    encoded::{self, Encoded},
    escapes,
    fields::{self, Views},
    fold::fold,
    layout::{self, random},
    matching::{self, Cues},
    merge::{merge, merge_into},
    people::{self, Page, Records},
    runs, streets,
};
use crate::label::Label;

/// Finds what the rules know, in linear time. The entities are sorted, do not overlap and split no surrogate pair.
pub fn scan(text: &[u16]) -> Vec<Entity> {
    let raw = fold(text);
    let (mut view, mut cues) = (raw.clone(), Cues::default());
    let mut entities = in_any_spelling(text, &mut view, &mut cues);
    let page = Page { text, view: &view };
    let mut records = Records::new(page);
    let views = Views { text, raw: &raw, view: &view };
    let mut secrets = fields::revise(views, &cues.fields, &mut entities, &mut records, under_their_names);
    secrets.extend(layout::find(&raw, &view, cues.layout));
    let mut entities = layout::settle(&raw, merge(entities), secrets);
    add_runs(&view, &mut entities);
    streets::add(page, &cues.houses, &mut entities);
    people::add(page, cues.people, records, &mut entities);
    entities
}

/// For the fields of a table, written out with their names.
fn under_their_names(text: &[u16]) -> Vec<Entity> {
    let (mut view, mut cues) = (fold(text), Cues::default());
    let mut entities = in_any_spelling(text, &mut view, &mut cues);
    streets::add(Page { text, view: &view }, &cues.houses, &mut entities);
    entities
}

/// Adds the keys that no rule knows, and the runs that encode a value.
fn add_runs(view: &[u8], entities: &mut Vec<Entity>) {
    let mut found = Vec::new();
    runs::find(view, random::SHORTEST, false, |run| {
        let known = entities.get(entities.partition_point(|entity| entity.end < run.end));
        if let Some(known) = known
            .filter(|known| known.start < run.end && known.label.is_secret() && known.range().len() * 2 > run.len())
        {
            return known.end;
        }
        let inside = encoded::at(view, run.clone(), 0).map(|Encoded { range, text }| {
            let values = scan(&text).into_iter().filter(|value| !value.routine);
            (range, values.min_by_key(|value| !value.label.is_secret()))
        });
        let done = inside.as_ref().map_or(0, |(range, _)| range.end);
        let encoded = inside.and_then(|(range, value)| Some(Entity::certain(range, value?.label)));
        found.extend(encoded.or_else(|| Some(Entity::certain(random::key_at(view, run)?, Label::fixed("SECRET")))));
        found.last().map_or(0, |last| last.end).max(done)
    });
    merge_into(entities, found);
}

fn in_any_spelling(text: &[u16], view: &mut [u8], cues: &mut Cues) -> Vec<Entity> {
    let decoded = decode_folded(text, view);
    let mut entities = as_written(view, cues);
    let Some(decoded) = decoded else { return entities };
    let found = as_written(&mut fold(&decoded.text), &mut Cues::default());
    let in_place = |entity: Entity| {
        decoded.origins(entity.range()).map(move |at| Entity { start: at.start, end: at.end, ..entity.clone() })
    };
    let mut read: Vec<_> = found.into_iter().flat_map(in_place).collect();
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

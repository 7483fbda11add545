//! Writing values into their places.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{
    Escape, Place,
    place::{Choice, Layer},
    rules::prefixed,
};
use crate::{
    shell::Quoting,
    text::{Text, utf16},
};

/// A value, and the place that it goes to.
pub struct Filling<'a> {
    pub range: Range<usize>,
    pub place: &'a Place,
    pub value: &'a [u16],
    /// A spelling that is known to be right under so many of the place's escapes.
    pub kept: Option<(Text, usize)>,
}

/// What takes the place of a stretch of a text.
pub struct Change {
    pub range: Range<usize>,
    pub text: Text,
}

/// The changes to a text in their order, and each spelling that a value has on its way there, by its index.
pub struct Filled {
    pub changes: Vec<Change>,
    pub spellings: Vec<(usize, Text)>,
}

/// For each string that gets other quotes, by its ends and its escape: which of its choices.
type Chosen<'a> = HashMap<Key<'a>, usize>;
type Key<'a> = (usize, usize, &'a Escape);

/// Fails with the index of a value that has no spelling in its place.
pub fn fill(fillings: &[Filling]) -> Result<Filled, usize> {
    let mut chosen = Chosen::default();
    // Each round takes the next choice for the strings that have a misfit, and a string has only a few.
    let stages = loop {
        let (mut stages, mut misfits) = (Vec::new(), HashSet::default());
        for (index, filling) in fillings.iter().enumerate() {
            match spell(filling, &chosen) {
                Ok(spellings) => stages.push(spellings),
                Err(layer) => {
                    let choices = layer.quotes.as_ref().map_or(0, |quotes| quotes.choices.len());
                    let has_more = |key: &Key| chosen.get(key).map_or(0, |last| last + 1) < choices;
                    misfits.insert(key(layer).filter(has_more).ok_or(index)?);
                }
            }
        }
        if misfits.is_empty() {
            break stages;
        }
        for key in misfits {
            chosen.entry(key).and_modify(|choice| *choice += 1).or_insert(0);
        }
    };
    let (mut changes, mut spellings, mut requoted) = (Vec::new(), Vec::new(), HashSet::default());
    for (index, (filling, stages)) in fillings.iter().zip(stages).enumerate() {
        let layers = &filling.place.layers;
        for (at, layer) in layers.iter().enumerate() {
            let Some((choice, quotes)) = choice(layer, &chosen).zip(layer.quotes.as_ref()) else { continue };
            if requoted.insert(key(layer)) {
                let mark = utf16(&quote_mark(choice.mark, &layers[at + 1..]).ok_or(index)?);
                // Where quotes meet, the shell's are next to the value.
                changes.push(((1, at), Change { range: quotes.open.clone(), text: mark.clone() }));
                changes.push(((0, layers.len() - at), Change { range: quotes.close.clone(), text: mark }));
            }
        }
        changes.push(((2, 0), Change { range: filling.range.clone(), text: stages[stages.len() - 1].clone() }));
        spellings.extend(stages.into_iter().map(|spelled| (index, spelled)));
    }
    changes.sort_by_key(|(rank, change)| (change.range.start, change.range.end, *rank));
    Ok(Filled { changes: changes.into_iter().map(|(_, change)| change).collect(), spellings })
}

fn key(layer: &Layer) -> Option<Key<'_>> {
    layer.quotes.as_ref().map(|quotes| (quotes.open.start, quotes.close.end, same_string(&layer.escape)))
}

/// The values in one plain scalar differ in their escapes, and share its quotes.
fn same_string(escape: &Escape) -> &Escape {
    static PLAIN: Escape = Escape::YamlPlain { first: true };
    if matches!(escape, Escape::YamlPlain { .. }) { &PLAIN } else { escape }
}

fn choice(layer: &Layer, chosen: &Chosen) -> Option<&'static Choice> {
    Some(layer.quotes.as_ref()?.choices[*chosen.get(&key(layer)?)?])
}

/// The value as it is and under each further escape, or the layer in which it has no spelling.
fn spell<'a>(filling: &Filling<'a>, chosen: &Chosen) -> Result<Vec<Text>, &'a Layer> {
    let place = filling.place;
    let stays =
        |(_, covered): &(Text, usize)| place.layers[..*covered].iter().all(|layer| choice(layer, chosen).is_none());
    let (first, covered) = filling.kept.clone().filter(stays).unwrap_or_else(|| (filling.value.to_vec(), 0));
    let mut text = String::from_utf16_lossy(&first);
    let mut stages = vec![first];
    for (at, layer) in place.layers.iter().enumerate().skip(covered) {
        match choice(layer, chosen).map_or(&layer.escape, |choice| &choice.escape).write(&text) {
            Some(written) if written != text => {
                stages.push(utf16(&written));
                text = written;
            }
            None if !place.guessed || at >= place.own_layers => return Err(layer),
            _ => {}
        }
    }
    Ok(stages)
}

/// A quote of a file, as it is spelled in the command that writes the file.
fn quote_mark(mark: &str, outer: &[Layer]) -> Option<String> {
    outer.iter().try_fold(mark.to_owned(), |mark, layer| match layer.escape {
        Escape::Shell(Quoting::Bare) | Escape::Glued => Some(prefixed(&mark, "'\"\\")),
        ref escape => escape.write(&mark),
    })
}

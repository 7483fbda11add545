//! What we know of names and a model does not.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::LazyLock,
};

use regex::bytes::Regex;

use crate::{
    detect::{
        Entity, Source, fold, is_given_name, is_well_known, is_word, merge,
        people::{is_plain_given_name, may_be_surname},
    },
    label::Label,
    models::Vocabulary,
    text::{Text, ascii, utf8, utf16},
};

/// The confidence in a name that only the list knows.
const LISTED: f32 = 0.6;
const PERSON: Label = Label::fixed("PERSON");

/// How many sentences are read for one unknown word. Once it is found to be a name, it is hidden everywhere.
const MOST_TRIES: usize = 4;

/// What follows a name that a method or a product bears.
static NAMED_THING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i-u)\A(-\w+)?('s)? (v?\d+\.\d+[^\d/.]|(algorithm|distance|similarity|filter|theorem|lemma|equation|transform|matrix",
        r"|distribution|coefficient|constant|method|formula|operator|series|syndrome|disease|cipher|license|coding)s?\b)",
    ))
    .expect("the tests run it")
});

/// The words of a text's fold that are no part of an identifier, a path or an address.
fn words(view: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    let runs = view[range].chunk_by(|one, next| is_word(*one) == is_word(*next));
    let all = runs.map(move |run| {
        start += run.len();
        start - run.len()..start
    });
    all.filter(|word| is_word(view[word.start]) && word.len() > 1 && !is_in_code(view, word))
}

fn is_in_code(view: &[u8], word: &Range<usize>) -> bool {
    let follows = match view[..word.start] {
        [.., b'_' | b'`' | b'$' | b'\\'] => true,
        [.., last, b'.'] => last.is_ascii_lowercase() && view[word.start].is_ascii_lowercase(),
        _ => false,
    };
    let precedes = match view[word.end..] {
        [b'=', b'2', b'0', ..] | [b'=', b'\r' | b'\n', ..] => false,
        [b'_' | b'`' | b'=', ..] | [b':', b':', ..] | [b'(', b')', ..] => true,
        [b'.', next, ..] => next.is_ascii_lowercase(),
        _ => false,
    };
    let name = &view[word.clone()];
    // McKay and DeShawn have a hump too, near their start.
    let has_hump = name.windows(2).skip(3).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    follows || precedes || has_hump || name.iter().any(u8::is_ascii_digit)
}

/// With each given name spelled as a tagger has learnt it. People write "ask jeff" and "JEFF".
pub fn with_capitals(text: &[u16]) -> Text {
    let (view, mut text) = (fold(text), text.to_vec());
    for word in words(&view, 0..view.len()) {
        let written = utf8(&text[word.clone()]);
        if written.is_ascii()
            && (written.len() > 3 || view[word.start].is_ascii_lowercase())
            && is_plain_given_name(&written)
        {
            text[word].copy_from_slice(&utf16(&[written[..1].to_uppercase(), written[1..].to_lowercase()].concat()));
        }
    }
    text
}

/// Keeps the sentences with a word that could be a private person's name.
pub fn keep_likely(text: &[u16], sentences: &mut Vec<Range<usize>>, vocabulary: &Vocabulary) {
    let view = fold(text);
    let in_prose = sentences.iter().flat_map(|sentence| words(&view, sentence.clone()));
    let small: HashSet<_> = in_prose.map(|word| &view[word]).filter(|word| word[0].is_ascii_lowercase()).collect();
    let mut tries = HashMap::<String, usize>::new();
    sentences.retain(|sentence| {
        let mut is_worth_a_try =
            |word: String| *tries.entry(word).and_modify(|count| *count += 1).or_default() < MOST_TRIES;
        let could_be = |(place, range): (usize, Range<usize>)| {
            let (word, folded) = (utf8(&text[range.clone()]), &view[range]);
            if !word.starts_with(char::is_uppercase) || !word.contains(char::is_lowercase) {
                return is_plain_given_name(&word) && is_worth_a_try(word);
            }
            let is_everyday = || {
                small.contains(&folded.to_ascii_lowercase()[..])
                    || (place == 0 && vocabulary.has_word(&word.to_lowercase()))
            };
            is_given_name(&word) || (!is_everyday() && !is_well_known(&word) && is_worth_a_try(word))
        };
        // A script without capitals gives no sign.
        let is_caseless = |c: char| c.is_alphabetic() && !c.is_lowercase() && !c.is_uppercase();
        utf8(&text[sentence.clone()]).contains(is_caseless) || words(&view, sentence.clone()).enumerate().any(could_be)
    });
}

/// Adds the given names that a tagger has passed over, and the halves of hyphenated names that it has cut off.
pub fn complete(text: &[u16], entities: Vec<Entity>) -> Vec<Entity> {
    let view = fold(text);
    let (mut added, all): (Vec<Entity>, Vec<_>) = (Vec::new(), words(&view, 0..view.len()).collect());
    for (at, word) in all.iter().enumerate() {
        let tagged =
            |word: &Range<usize>| entities.iter().find(|entity| entity.start < word.end && word.start < entity.end);
        let is_joined = |other: &&Range<usize>| view[word.end.min(other.end)..word.start.max(other.start)] == *b"-";
        let neighbours = at.checked_sub(1).into_iter().chain([at + 1]).filter_map(|at| all.get(at));
        let half = neighbours.filter(is_joined).filter_map(tagged).find(|entity| entity.label == PERSON);
        let name = utf8(&text[word.clone()]);
        let range = match half {
            _ if tagged(word).is_some() => continue,
            // Jae-won, but not Priya-approved.
            Some(half) if name.starts_with(char::is_uppercase) || (word.len() <= 4 && word.start > half.start) => {
                word.start.min(half.start)..word.end.max(half.end)
            }
            _ if name.starts_with(char::is_uppercase)
                && name.contains(char::is_lowercase)
                && is_plain_given_name(&name) =>
            {
                word.clone()
            }
            _ => continue,
        };
        added.push(Entity { confidence: LISTED, source: Source::Model, ..Entity::certain(range, PERSON) });
    }
    merge([entities, added].concat())
}

/// Says which of a model's entities are routine: companies, places, well-known people, and what is no name at all.
pub fn review(text: &[u16], entities: &mut [Entity]) {
    let view = fold(text);
    let mut public = HashSet::new();
    for entity in &mut *entities {
        let name = utf8(&text[entity.range()]);
        // A tagger takes a name with little around it for a company's.
        let (first, rest) = name.split_once(' ').unwrap_or((&name, ""));
        if entity.label.as_str() == "ORGANIZATION" && is_plain_given_name(first) && may_be_surname(rest) {
            entity.label = PERSON;
        }
        entity.routine = matches!(entity.label.as_str(), "ORGANIZATION" | "LOCATION");
        let names_a_thing = || NAMED_THING.is_match(&view[entity.end..view.len().min(entity.end + 40)]);
        if entity.label == PERSON && !is_plain_given_name(first) && names_a_thing() {
            public.extend(name.split('-').map(String::from).chain([name.clone()]));
        } else if entity.label == PERSON && is_well_known(&name) {
            // A text goes on to call them by their surname.
            let surname = name.rsplit(' ').next().filter(|surname| !is_given_name(surname));
            public.extend(surname.map(String::from).into_iter().chain([name.clone()]));
        }
    }
    for entity in entities.iter_mut().filter(|entity| entity.label == PERSON) {
        let is_initial = entity.range().len() == 1 && ascii(text[entity.start]).is_ascii_alphabetic();
        entity.routine =
            is_initial || is_in_code(&view, &entity.range()) || public.contains(&utf8(&text[entity.range()]));
    }
}

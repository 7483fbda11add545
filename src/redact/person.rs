//! For a person who asks what is held of them, or to be erased.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use super::{
    Redactor, fingerprints,
    mentions::{CLOSING, Mentions, between_humps},
    policy::find_terms,
};
use crate::{
    Result,
    detect::{self, Entity, placeholder::LITERAL, terms::Terms},
    label::Label,
    store::{ERASED, SessionId, Spelling, StepKind, StoredPlaceholder, Transaction},
    text::{Rewrite, ascii, utf16},
};

/// The steps that say where a value came from or went.
const MOVES: [StepKind; 5] = [StepKind::Typed, StepKind::Read, StepKind::Written, StepKind::Sent, StepKind::Shown];

/// What is held of a person, and how to tell it in a text.
pub struct Person {
    pub sessions: Vec<Held>,
    mentions: Mentions,
    /// Finds what can mean nobody else: all of the text, and the values that hold it.
    whole: Terms,
    /// Finds the words of their name too.
    any: Terms,
}

/// A person's values in one session.
pub struct Held {
    id: SessionId,
    pub key: Option<String>,
    /// By placeholder, each with its label. A secret's value is left out.
    pub values: BTreeMap<Arc<str>, (Label, Option<String>)>,
    /// Where they came from and went.
    pub places: Vec<(StepKind, BTreeSet<String>)>,
}

impl Person {
    /// The text without anything of the person's, or `None` if it has nothing.
    pub fn scrub(&self, text: &str) -> Option<String> {
        scrub(&self.any, text)
    }

    /// The same, less what another person could share.
    pub fn scrub_whole(&self, text: &str) -> Option<String> {
        scrub(&self.whole, text)
    }

    fn search(&mut self, store: &Transaction) -> Result<()> {
        let mut values = BTreeSet::new();
        for (id, key) in store.all_sessions()? {
            let entries = store.entries(id)?;
            let own = self.among(&entries);
            let names: BTreeSet<_> = own.iter().map(|(entry, _)| entry.placeholder.clone()).collect();
            if names.is_empty() {
                continue;
            }
            let mut held = Held { id, key, values: BTreeMap::new(), places: Vec::new() };
            for (entry, value) in own {
                values.extend(self.is_whole(&value).then(|| value.clone()));
                held.values
                    .entry(entry.placeholder.clone())
                    .or_insert((entry.label.clone(), (!entry.label.is_secret()).then_some(value)));
            }
            for kind in MOVES {
                let mut steps = store.steps(id, kind)?;
                steps.retain(|step| step.placeholders.iter().any(|name| names.contains(name.as_str())));
                held.places
                    .extend((!steps.is_empty()).then(|| (kind, steps.into_iter().map(|step| step.place).collect())));
            }
            self.sessions.push(held);
        }
        for value in values {
            self.whole.add_word(&value, &self.mentions.label, false);
            self.any.add_word(&value, &self.mentions.label, false);
        }
        Ok(())
    }

    fn is_whole(&self, value: &str) -> bool {
        !mentions_in(&self.whole, &utf16(value)).is_empty()
    }

    /// The entries that hold all of the text, or are a word of the name, or were cut out of one of those.
    fn among<'a>(&self, entries: &'a [StoredPlaceholder]) -> Vec<(&'a StoredPlaceholder, String)> {
        let entries = entries.iter().filter(|entry| entry.label != LITERAL);
        let valued = entries.filter_map(|entry| Some((entry, String::from_utf16_lossy(entry.value.as_deref()?))));
        let is_part = |value: &str| self.mentions.parts.iter().any(|part| part.to_lowercase() == value.to_lowercase());
        let (mut own, mut rest): (Vec<_>, Vec<_>) =
            valued.partition(|(_, value)| self.is_whole(value) || is_part(value));
        rest.retain(|(entry, piece)| entry.label.is_fragment() && own.iter().any(|(_, value)| value.contains(piece)));
        own.extend(rest);
        own
    }
}

/// Less those that are a piece of somebody else's, as `ann@example.org` is of `mary.ann@example.org`.
fn mentions_in(terms: &Terms, text: &[u16]) -> Vec<Entity> {
    let byte = |at: Option<usize>| at.and_then(|at| text.get(at)).map_or(0, |unit| ascii(*unit));
    let goes_on =
        |sign: Option<usize>, next: Option<usize>| b"._+-".contains(&byte(sign)) && byte(next).is_ascii_alphanumeric();
    let mut found = find_terms(terms, text);
    found.retain(|found @ Entity { start, end, .. }| {
        let is_piece = goes_on(start.checked_sub(1), start.checked_sub(2)) || goes_on(Some(*end), Some(end + 1));
        let follows_escape = *start > 2 && byte(Some(start - 3)) == b'%';
        (follows_escape || between_humps(text, &found.range()))
            && !(is_piece && text[found.range()].contains(&b'@'.into()))
    });
    found
}

fn scrub(terms: &Terms, text: &str) -> Option<String> {
    let units = utf16(text);
    let mut rewrite = Rewrite::new(&units);
    for found in detect::merge(mentions_in(terms, &units)) {
        rewrite.replace(found.range(), ERASED.encode_utf16());
    }
    rewrite.finish().map(|units| String::from_utf16_lossy(&units))
}

impl Redactor {
    /// The stored values that hold `text`, in any of its spellings.
    pub fn find_person(&self, text: &str) -> Result<Person> {
        let (mentions, mut whole) = (Mentions::of(text), Terms::default());
        mentions.add_whole_to(&mut whole);
        let mut any = whole.clone();
        mentions.parts.iter().for_each(|part| any.add_word(part, &mentions.label, true));
        let mut person = Person { sessions: Vec::new(), mentions, whole, any };
        self.store.transact(|store| person.search(store))?;
        Ok(person)
    }

    /// Removes them from the store's file. They stay hidden, by their fingerprints, and so does the text itself.
    pub fn erase_person(&self, person: &Person) -> Result<()> {
        let forms_of = |mentions: &Mentions| {
            let spelled = |form: String| StoredPlaceholder {
                placeholder: Arc::default(),
                label: mentions.label.clone(),
                value: Some(utf16(&form).into()),
                bare: false,
                spelling: Spelling::Found(None),
            };
            mentions.in_each_case().into_iter().map(spelled).collect::<Vec<_>>()
        };
        self.store.transact(|store| {
            // A term that names the person may hide somebody else too.
            let (mut forms, mut terms) = (forms_of(&person.mentions), store.owner_terms()?);
            for term in &mut terms {
                let Some(rest) = person.scrub_whole(&term.text) else { continue };
                forms.extend(term.hides.then(|| forms_of(&Mentions::of(&term.text))).into_iter().flatten());
                term.text =
                    if term.hides { rest.replace(ERASED, " ").trim_matches(CLOSING).into() } else { String::new() };
            }
            terms.retain(|term| term.text.chars().count() > 2);
            store.set_owner_terms(&terms)?;
            for Held { id, values, .. } in &person.sessions {
                store.erase_values(*id, &values.keys().map(|name| &**name).collect::<HashSet<_>>(), fingerprints)?;
            }
            store.keep_fingerprints(None, &forms, fingerprints)?;
            store.erase_mentions(&|text| person.scrub(text), &|text| person.scrub_whole(text))
        })?;
        self.store.vacuum()
    }
}

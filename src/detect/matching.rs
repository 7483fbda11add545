//! Tries the rules where an anchor or a number stands.

use std::{cell::OnceCell, cmp::Reverse, sync::LazyLock};

use regex_automata::hybrid::dfa::DFA;

use super::{
    Entity,
    anchors::Anchors,
    context::Contexts,
    fields,
    fold::{is_word, splits_word},
    layout, numbers,
    pattern::{self, Pooled},
    people,
    rule::{RULES, Rule},
    steps::Steps,
    streets,
    validate::tail,
};

/// A rule starts again no further back than this in what it has read, so no pattern can make a scan quadratic.
const REREAD: usize = 96;

static ANCHORS: LazyLock<Anchors> = LazyLock::new(|| {
    let rules = RULES.iter().enumerate();
    let anchors = rules.flat_map(|(index, rule)| rule.anchors.iter().map(move |anchor| (anchor.as_bytes(), index)));
    let cues = fields::CUES.iter().map(|(cue, _)| cue).chain(layout::CUES.iter().map(|(cue, _)| cue));
    let cues = cues.map(|cue| cue.as_bytes()).chain(people::CUES.iter().map(|(cue, _)| cue.as_slice()));
    Anchors::new(anchors.chain(cues.zip(RULES.len()..)))
});

static NUMBERS: LazyLock<Numbers> = LazyLock::new(|| {
    let unanchored = RULES.iter().filter(|rule| rule.anchors.is_empty());
    let (free, announced): (Vec<_>, Vec<_>) = unanchored.partition(|rule| rule.wanted == 0);
    let whole = |rule: &&Rule| format!(r"(?:{})[^0-9A-Za-z\x80]", rule.pattern.source);
    let any_announced = announced.iter().map(whole).collect::<Vec<_>>().join("|");
    let patterns: Vec<_> = free.iter().map(whole).chain([any_announced]).collect();
    let dfa = pattern::compile(&patterns, false, DFA::config().cache_capacity(usize::MAX));
    Numbers {
        steps: Pooled::new(Box::new(move || Steps::new(dfa.clone()))),
        wanted: announced.iter().fold(0, |all, rule| all | rule.wanted),
        free,
        announced: announced.into_iter().map(|rule| (rule.wanted, rule)).collect(),
    }
});

/// The rules without an anchor.
struct Numbers {
    /// Has a pattern for each `free` rule, then one for all the `announced`, so that a number is read once. Each matches
    /// only at the end of a word, and takes the byte after that too.
    steps: Pooled<Steps>,
    free: Vec<&'static Rule>,
    /// Dozens of these match any long number, so their context is asked first.
    announced: Vec<(Contexts, &'static Rule)>,
    wanted: Contexts,
}

/// The words at which something other than a rule starts to read.
#[derive(Default)]
pub(super) struct Cues {
    pub fields: Vec<(usize, fields::Cue)>,
    pub layout: Vec<(usize, layout::Cue)>,
    pub people: Vec<(usize, people::Cue)>,
    /// The numbers that may be a house's.
    pub houses: Vec<usize>,
}

impl Cues {
    fn note(&mut self, at: usize, index: usize) {
        match index.checked_sub(fields::CUES.len()) {
            None => self.fields.push((at, fields::CUES[index].1)),
            Some(index) => match index.checked_sub(layout::CUES.len()) {
                None => self.layout.push((at, layout::CUES[index].1)),
                Some(index) => self.people.push((at, people::CUES[index].1)),
            },
        }
    }
}

/// What the rules find in a folded view, in no order. The same pass notes the `cues`.
pub(super) fn find(view: &[u8], cues: &mut Cues) -> Vec<Entity> {
    let mut entities = at_anchors(view, cues);
    entities.extend(at_numbers(view, &mut cues.houses));
    entities
}

fn at_anchors(view: &[u8], cues: &mut Cues) -> Vec<Entity> {
    let rules = &*RULES;
    let mut resume = vec![0; rules.len()];
    let mut found = Vec::new();
    ANCHORS.find(view, |anchor, index| {
        let Some(rule) = rules.get(index) else { return cues.note(anchor, index - rules.len()) };
        if !rule.inside_words && splits_word(view, anchor) {
            return;
        }
        if anchor >= resume[index] {
            let (entity, read_to) = try_rule(rule, view, anchor);
            resume[index] = read_to.saturating_sub(REREAD).max(entity.as_ref().map_or(0, |entity| entity.end));
            found.extend(entity.map(|entity| (index, entity)));
        } else if let Some(end) = query_field_end(view, anchor) {
            found.extend(try_rule(rule, &view[..end], anchor).0.map(|entity| (index, entity)));
        }
    });
    found.sort_by_key(|(index, entity)| (entity.start, *index));
    found.into_iter().map(|(_, entity)| entity).collect()
}

/// Where the field of a query ends, if `anchor` is in its name. A rule that read the whole query as one word still
/// reads each field, which is linear too.
fn query_field_end(view: &[u8], anchor: usize) -> Option<usize> {
    let name = tail(&view[..anchor], 32, |byte| is_word(byte) || b"_-.".contains(&byte));
    matches!(view[..anchor - name.len()], [.., last, b'&'] if last != b'&')
        .then(|| memchr::memchr(b'&', &view[anchor..]).map_or(view.len(), |length| anchor + length))
}

/// Also returns the position up to which the rule read.
fn try_rule(rule: &Rule, view: &[u8], anchor: usize) -> (Option<Entity>, usize) {
    let start = match rule.intro.as_ref().map(|intro| intro.longest(&view[anchor..])) {
        None => anchor,
        Some((Some(length), _)) => anchor + length,
        Some((None, read)) => return (None, anchor + read),
    };
    if rule.distance(&view[..anchor], &OnceCell::new()).is_none() {
        return (None, start);
    }
    let (length, read) = rule.pattern.longest(&view[start..]);
    (length.and_then(|length| rule.accept(view, anchor, start..start + length)), start + read)
}

fn at_numbers(view: &[u8], houses: &mut Vec<usize>) -> Vec<Entity> {
    let mut entities = Vec::new();
    let (mut matches, mut ranked) = (Vec::new(), Vec::new());
    let mut steps = NUMBERS.steps.get();
    let steps = &mut *steps;
    numbers::find(view, |start| {
        if streets::may_be_house(view, start) {
            houses.push(start);
        }
        steps.run(&view[start..], |read, patterns| matches.push((start + read - 1, patterns)));
        if matches.is_empty() {
            return start;
        }
        let best = best_of(view, start, &matches, &mut ranked);
        matches.clear();
        let Some((entity, end)) = best else { return start };
        entities.push(entity);
        // A loose match may have taken the head of the next value, so its inside is searched as well.
        if view[start..end].contains(&b' ') { start + 1 } else { end }
    });
    entities
}

/// Where a match ends, how many words back its context stands, and its rule.
type Rank = (Reverse<usize>, usize, &'static Rule);

/// The entity of the longest match that its rule accepts, and where that match ends.
#[inline(never)]
fn best_of(view: &[u8], start: usize, matches: &[(usize, u128)], ranked: &mut Vec<Rank>) -> Option<(Entity, usize)> {
    let Numbers { free, announced: rules, wanted, .. } = &*NUMBERS;
    let (before, announced) = (&view[..start], OnceCell::new());
    let context = || announced.get_or_init(|| RULES.vocabulary.announced(before));
    ranked.clear();
    for &(end, mut patterns) in matches {
        while patterns != 0 {
            let pattern = patterns.trailing_zeros() as usize;
            patterns &= patterns - 1;
            if let Some(rule) = free.get(pattern) {
                ranked.extend(rule.distance(before, &announced).map(|distance| (Reverse(end), distance, *rule)));
            } else if context().has(*wanted) {
                let asked = rules.iter().filter(|(wanted, _)| context().has(*wanted));
                let near =
                    asked.filter_map(|(_, rule)| Some((Reverse(end), rule.distance(before, &announced)?, *rule)));
                ranked.extend(near.filter(|(.., rule)| rule.pattern.longest(&view[start..end]).0 == Some(end - start)));
            }
        }
    }
    if ranked.is_empty() || splits_word(view, start) {
        return None;
    }
    // Shorter matches get their turn: a card number may be followed by its expiry date. The rules lie in one list, so
    // the last key is their order.
    ranked.sort_unstable_by_key(|&(end, distance, rule)| (end, distance, std::ptr::from_ref(rule)));
    ranked.iter().find_map(|&(Reverse(end), _, rule)| Some((rule.accept(view, start, start..end)?, end)))
}

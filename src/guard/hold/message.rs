//! From a message to its reading.

use std::ops::Range;

use super::{
    Operation, Reading, Signal, Stance,
    language::{LANGUAGES, Language},
    spoken::{is_han, sentences, spoken},
};

/// A go-ahead is short. One inside a long text is more likely part of something pasted.
const LONGEST_GO_AHEAD: usize = 400;
/// A longer message is a new instruction, even if it begins with a yes.
const LONGEST_REPLY: usize = 40;
/// How many characters on each side of a phrase can bear on it. Without a limit, a long line would take quadratic time.
const REACH: usize = 160;

/// An answer to a question of ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    Yes,
    Always,
    No,
}

/// What a message of the owner's answers, if a question came just before it.
pub fn reply(message: &str) -> Option<Reply> {
    let text = spoken(message);
    let text = text.trim_matches(|c: char| !c.is_alphanumeric());
    let first = text.split([' ', ',', '.', '!']).next().unwrap_or(text);
    let is_short = message.chars().count() <= LONGEST_REPLY;
    let among = |words: &[String], text: &str| words.iter().any(|word| word == text);
    let listed = LANGUAGES.iter().map(|language| &language.replies).find_map(|replies| {
        let always = (is_short && among(&replies.always, &text.replace(',', ""))).then_some(Reply::Always);
        let yes = (is_short && among(&replies.yes, text)).then_some(Reply::Yes);
        always.or(yes).or(among(&replies.no, first).then_some(Reply::No))
    });
    listed
        .or_else(|| (is_short && matches!(read(message).signal, Some(Signal::Yes | Signal::Go))).then_some(Reply::Yes))
}

/// What one message of the owner's says about acting. It may be in any of the languages, or in several.
pub fn read(message: &str) -> Reading {
    let spoken = spoken(message);
    let has_han = spoken.chars().any(is_han);
    let languages: Vec<_> = LANGUAGES.iter().filter(|language| has_han || !language.is_han).collect();
    let is_qualified = spoken.len() > LONGEST_GO_AHEAD
        || languages.iter().any(|language| language.context.qualifier.is_match(&spoken));
    // The lines after a colon are a list, or what somebody else said.
    let listed = spoken.find(":\n").unwrap_or(usize::MAX);
    let unscoped = without_scopes(&spoken, &languages);

    let mut reading = Reading::default();
    for (range, asks) in sentences(&spoken) {
        let is_listed = range.start > listed;
        let sentence =
            Sentence { words: &spoken[range.clone()], asks, is_listed, is_unclear: is_qualified || is_listed };
        sentence.add_to(&mut reading, unscoped[range].into(), &languages);
    }
    // "Go ahead. Push it." is no leave to merge.
    reading.is_general &= reading.signal == Some(Signal::Go) && reading.stances.is_empty();
    reading
}

fn without_scopes(spoken: &str, languages: &[&Language]) -> String {
    let mut rest = spoken.to_owned();
    for context in languages.iter().map(|language| &language.context) {
        for scope in context.scope.regex().find_iter(spoken) {
            let next_words: String = spoken[scope.end()..].chars().take(16).collect();
            if !context.looking.is_match(&format!("{}{next_words}", scope.as_str())) {
                blank(&mut rest, scope.range());
            }
        }
    }
    rest
}

/// Commas keep every offset, and no pattern reads across them as across a word.
fn blank(text: &mut String, range: Range<usize>) {
    text.replace_range(range.clone(), &",".repeat(range.len()));
}

struct Sentence<'a> {
    words: &'a str,
    asks: bool,
    is_listed: bool,
    /// A go-ahead in it would not be a clear one.
    is_unclear: bool,
}

impl Sentence<'_> {
    /// `rest` is the sentence without the phrases that are known to be no hold on everything.
    fn add_to(&self, reading: &mut Reading, mut rest: String, languages: &[&Language]) {
        let mut stances = Vec::new();
        for language in languages {
            for (operation, verb) in &language.operations {
                for found in verb.verb.regex().find_iter(self.words) {
                    let marked = self.marked(found.range());
                    let Some(stance) = self.stance(language, &marked) else { continue };
                    let is_meant = !verb.other_senses.as_ref().is_some_and(|senses| senses.is_match(&marked));
                    let is_narrow = !is_meant || !operation.has_many_guises();
                    if stance.is_ban() && is_narrow && !language.bans.joined.is_match(&marked) {
                        blank(&mut rest, found.range());
                    }
                    stances.extend(is_meant.then_some((*operation, stance)));
                }
            }
        }
        let signals = languages.iter().filter_map(|language| self.signal(language, &rest));
        let (signal, is_general) = signals.min_by_key(|(signal, is_general)| (*signal, !is_general)).unzip();
        // The hold covers these, and whatever lifts it must leave no ban behind.
        let is_covered = |operation: Operation| signal == Some(Signal::Hold) && operation.has_many_guises();
        for (operation, stance) in stances.into_iter().filter(|(operation, _)| !is_covered(*operation)) {
            reading.stances.entry(operation).and_modify(|known| *known = stance.min(*known)).or_insert(stance);
        }
        reading.signal = reading.signal.into_iter().chain(signal).min();
        reading.is_general |= is_general == Some(true);
    }

    fn marked(&self, verb: Range<usize>) -> String {
        let (before, after) = (&self.words[..verb.start], &self.words[verb.end..]);
        let start = before.char_indices().nth_back(REACH).map_or(0, |(at, _)| at);
        let end = after.char_indices().nth(REACH).map_or(after.len(), |(at, _)| at);
        format!("{}§{}", &before[start..], &after[..end])
    }

    fn stance(&self, Language { bans, context, .. }: &Language, marked: &str) -> Option<Stance> {
        if self.asks && context.inquiry.is_match(self.words) {
            return None;
        }
        if bans.forbids.is_match(marked) {
            let for_now = if bans.whole.is_match(marked) { Stance::Forbids } else { Stance::Restricts };
            let stance = if bans.never.is_match(marked) { Stance::Never } else { for_now };
            return (!bans.reports.is_match(marked)).then_some(stance);
        }
        let permits = bans.permits.is_match(marked);
        (permits || bans.orders.is_match(marked)).then(|| {
            let is_clear = !self.asks && !self.is_unclear && (permits || bans.whole.is_match(marked));
            if is_clear { Stance::Allows } else { Stance::Orders }
        })
    }

    /// With whether it is a general go-ahead.
    fn signal(&self, Language { rules, context, .. }: &Language, words: &str) -> Option<(Signal, bool)> {
        let rule = rules.iter().find(|rule| rule.pattern.is_match(words))?;
        let signal = match rule.signal {
            Signal::Stop if self.is_listed && !words.contains("stop") => return None,
            Signal::Hold | Signal::Stop if context.no_hold.is_match(words) => return None,
            Signal::Hold | Signal::Stop if self.asks && context.inquiry.is_match(words) => return None,
            Signal::Hold | Signal::Stop => rule.signal,
            _ if self.asks => return None,
            _ if self.is_unclear => Signal::Order,
            signal => signal,
        };
        Some((signal, rule.is_general))
    }
}

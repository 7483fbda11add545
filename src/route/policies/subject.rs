//! Whether prose raises a topic about a particular person.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{
    passage::{Passage, is_near, spans},
    vocabulary::{CUES, TOPICS, Topic, pattern},
};
use crate::detect::Entity;

/// A person stays the subject for about two sentences.
const PERSON_REACH: usize = 200;
/// "I" and "my" are in most requests, so they must be closer.
const SPEAKER_REACH: usize = 64;
/// In a technical sentence, the term must follow them at once.
const OWN_REACH: usize = 3;

/// Capitalised words where a name would stand, for the names that no list has.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"[A-Z][a-z\x80]+";
    let verb = "(?:was|has been|has|had|got|earns|takes|told|owes|suffers|is (?:being|on|getting|going|in))";
    pattern(&format!(
        r"\b(?:{word} {word}(?:'s| {verb})|{word}(?: (?:was|has|had|got|earns|told|owes|suffers|confided|struggles|recently|only|rated|goes from|is (?:failing|being))| [Ff]amily)|(?:named|(?:salary|review|record|pay)s? (?:of|for)) {word} {word}|(?i:tell|telling|send|text|message|email|ask|remind|reply to|aunt|uncle|(?:plan|review|letter|offer|warning) for|(?:message|note|letter|text|email) to|(?:record|note|log) that) {word}|{word}'s (?:in|on|off|been|being))\b"
    ))
});
static NO_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:The|This|That|It|There|What|Who|Which|When|Where|Why|How|An|Each|Every|One|Everyone|Nobody|If|New|United|North|South|States|Apple|Google|Microsoft|Amazon|Meta|Tesla|Intel|Netflix|Boeing)\b",
    )
});

pub struct Subjects<'a> {
    passage: &'a Passage,
    people: Vec<Range<usize>>,
    speaker: Vec<Range<usize>>,
    owners: Vec<Range<usize>>,
}

impl<'a> Subjects<'a> {
    pub fn find(passage: &'a Passage, entities: &[Entity]) -> Self {
        let words = &passage.words;
        let mut people = spans(&CUES.acquaintance, words);
        if people.is_empty() && CUES.invented.is_match(words) {
            return Self { passage, people, speaker: Vec::new(), owners: Vec::new() };
        }
        let (speaker, owners) = (spans(&CUES.speaker, words), spans(&CUES.owner, words));
        if people.is_empty() && CUES.supposed.is_match(words) {
            return Self { passage, people, speaker, owners: Vec::new() };
        }
        people.extend(spans(&CUES.third_person, words));
        let names = NAME.find_iter(&passage.cased).filter(|name| !NO_NAME.is_match(name.as_bytes()));
        // "Diabetes has" opens a sentence just as "Kofi has" does.
        let first_word =
            |name: &Range<usize>| words[name.clone()].split(|&byte| byte == b' ').next().unwrap_or_default();
        let is_topic = |name: &Range<usize>| {
            passage.cased[name.start].is_ascii_uppercase()
                && TOPICS.iter().any(|topic| topic.terms.is_match(first_word(name)))
        };
        people.extend(names.map(|name| name.range()).filter(|name| !is_topic(name)));
        people.extend(entities.iter().filter(|entity| entity.label.as_str() == "PERSON").map(Entity::range));
        people.sort_by_key(|person| person.end);
        Self { passage, people, speaker, owners }
    }

    pub fn raise(&self, topic: &Topic) -> bool {
        let words = &self.passage.words;
        if spans(&topic.terms, words).iter().any(|term| self.is_personal(term)) {
            return true;
        }
        let mut hints = spans(&topic.hints, words);
        hints.retain(|hint| !self.passage.sentence_has(hint, &CUES.technical));
        hints.iter().any(|hint| self.owners.binary_search_by_key(&hint.start, |owner| owner.end + 1).is_ok())
            || hints.windows(2).any(|pair| {
                words[pair[0].clone()] != words[pair[1].clone()]
                    && pair[1].start - pair[0].end <= PERSON_REACH
                    && is_near(&self.people, &pair[0], SPEAKER_REACH)
            })
    }

    /// A note leaves its subject out.
    pub fn imply(&self, topic: &Topic) -> bool {
        spans(&topic.terms, &self.passage.words).iter().any(|term| {
            !self.passage.sentence_has(term, &CUES.technical) && !self.passage.sentence_has(term, &CUES.impersonal)
        })
    }

    fn is_personal(&self, term: &Range<usize>) -> bool {
        if self.passage.sentence_has(term, &CUES.technical) {
            let before = &self.speaker[..self.speaker.partition_point(|cue| cue.start <= term.start)];
            return before.last().is_some_and(|cue| term.start <= cue.end + OWN_REACH)
                || is_near(&self.people, term, SPEAKER_REACH);
        }
        is_near(&self.people, term, PERSON_REACH) || is_near(&self.speaker, term, SPEAKER_REACH)
    }
}

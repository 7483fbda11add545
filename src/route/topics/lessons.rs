//! A classifier that has been fitted on the shipped examples and on the user's own.

use std::time::Instant;

use ndarray::{Array1, Array2};

use super::{
    CORRECTED, Meaning,
    classifier::Classifier,
    embedder::is_personal,
    shipped::{EXAMPLES, FICTION, Prepared},
};
use crate::{
    config::{RouterSettings, RoutingRule, Sensitivity},
    detect::prose::{self, Writer},
    models::Unread,
    store::Correction,
    text::{Memo, utf8, utf16},
};

/// From this score on, summed over the topics, a message is private.
const PRIVATE: f32 = 0.56;
/// A question on one's own health is worded much like a general one, of which there are many among the near misses.
const PRIVATE_HEALTH: (&str, f32) = ("health_data", 0.49);
/// Below this, it is not, whatever words it has.
const HARMLESS: f32 = 0.34;
/// A topic of a few sentences scores lower than one of hundreds, and others hardly score for it at all.
const TAUGHT: f32 = 0.17;
/// This will do if no other example is as near as one of that topic's.
const TAUGHT_AND_NEAREST: f32 = 0.08;
/// What a window must score more for each doubling of their number, and what a single sentence must: each is one more
/// chance to be wrong.
const WINDOW_DOUBT: f32 = 0.08;
const SENTENCE_DOUBT: f32 = 0.25;
/// A message that opens with this score for fiction has more doubt for the pieces that are read without that opening.
const MADE_UP: f32 = 0.3;
const MADE_UP_DOUBT: f32 = 0.25;
/// A few shipped examples may be mislabelled or unclear. The user's own are right.
const SHIPPED_SLACK: f32 = 0.3;
const OWN_SLACK: f32 = 0.02;
/// What a message that the owner has called harmless is to score, so that its like fall short too.
const CLEARED: f32 = -0.2;
/// About as many characters as fill a window.
const PASSAGE: usize = 500;
/// In a message with more tokens than this, one private sentence could drown.
const SHORT_MESSAGE: usize = 32;
const SHORTEST_SENTENCE: usize = 8;
const MOST_WINDOWS_OF_AN_EXAMPLE: usize = 8;

struct Topic {
    rule: String,
    is_on: bool,
    is_shipped: bool,
}

impl Topic {
    fn bar(&self) -> f32 {
        if self.rule == PRIVATE_HEALTH.0 { PRIVATE_HEALTH.1 } else { PRIVATE }
    }
}

pub struct Lessons {
    pub corrections: Vec<Correction>,
    classifier: Classifier,
    topics: Vec<Topic>,
    /// For each of the classifier's examples: its text, and its topic if it has one.
    examples: Vec<(String, Option<usize>)>,
    /// No topic outranks another, so the first match will do.
    is_one_level: bool,
    meanings: Memo<Option<Meaning>>,
}

impl Lessons {
    pub fn fit(model: &Prepared, settings: &RouterSettings, corrections: &[Correction]) -> Result<Self, String> {
        let mut topics: Vec<Topic> = Vec::new();
        let mut topic = |name: &str, is_shipped| {
            topics.iter().position(|topic| topic.rule == name).unwrap_or_else(|| {
                let is_off =
                    |rule: &RoutingRule| rule.enabled == Some(false) || rule.sensitivity == Some(Sensitivity::Public);
                let is_on = name != FICTION && !settings.rules.iter().any(|rule| rule.name == name && is_off(rule));
                topics.push(Topic { rule: name.into(), is_on, is_shipped });
                topics.len() - 1
            })
        };
        let mut examples: Vec<_> =
            EXAMPLES.iter().map(|(rule, text)| ((*text).to_owned(), rule.map(|rule| topic(rule, true)))).collect();
        let (corrected, mut own) = (topic(CORRECTED, false), Vec::new());
        for rule in &settings.rules {
            own.extend(rule.examples.iter().map(|text| (text, Some(topic(&rule.name, false)))));
            own.extend(rule.near_misses.iter().map(|text| (text, None)));
        }
        own.extend(corrections.iter().map(|correction| (&correction.text, correction.is_private.then_some(corrected))));

        let mut vectors = model.vectors.clone();
        for (text, topic) in own {
            for (passage, window) in windows(model, &utf16(text))?.into_iter().take(MOST_WINDOWS_OF_AN_EXAMPLE) {
                vectors.push_row(model.embedder.embed(&passage, &window)?.view()).map_err(|error| error.to_string())?;
                examples.push((text.clone(), topic));
            }
        }
        let is_own = |row: usize| row >= EXAMPLES.len();
        let targets = Array2::from_shape_fn((examples.len(), topics.len()), |(row, column)| match examples[row].1 {
            None if is_own(row) && column == corrected => CLEARED,
            topic => (topic == Some(column)).into(),
        });
        let slack = Array1::from_shape_fn(examples.len(), |row| if is_own(row) { OWN_SLACK } else { SHIPPED_SLACK });
        let classifier = Classifier::fit(vectors, &targets, &slack);
        let is_one_level = settings.rules.iter().all(|rule| rule.sensitivity.is_none());
        Ok(Self {
            corrections: corrections.into(),
            classifier,
            topics,
            examples,
            is_one_level,
            meanings: Memo::new(|_| 0),
        })
    }

    /// `None` if the message has no prose.
    pub fn read(&self, model: &Prepared, text: &[u16], deadline: Option<Instant>) -> Result<Option<Meaning>, Unread> {
        if let Some(known) = self.meanings.peek(text) {
            return Ok(known);
        }
        let parts = parts(model, text).map_err(Unread::Failed)?;
        let score = |passage: &str, window: &[i64]| {
            if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return Err(Unread::Late);
            }
            Ok(self.classifier.score(&model.embedder.embed(passage, window).map_err(Unread::Failed)?))
        };
        let is_made_up = || {
            let opening = prose::sentences(text, Writer::Person)
                .first()
                .map(|first| utf8(&text[first.clone()]))
                .unwrap_or_default();
            let (scores, _) = score(&opening, &model.embedder.windows(&opening).map_err(Unread::Failed)?[0])?;
            Ok(self.topics.iter().zip(scores).any(|(topic, score)| topic.rule == FICTION && score > MADE_UP))
        };
        let on = || self.topics.iter().enumerate().filter(|(_, topic)| topic.is_on);
        let (mut meaning, mut best) = (Meaning { is_harmless: true, ..Meaning::default() }, f32::MIN);
        let mut made_up = None;
        for Part { passage, window, doubt } in &parts {
            let (scores, nearness) = score(passage, window)?;
            let mut sum = on().map(|(at, _)| scores[at]).sum::<f32>() - doubt;
            if *doubt > 0.0 && sum > HARMLESS {
                let is_fiction = made_up.map_or_else(is_made_up, Ok)?;
                (made_up, sum) = (Some(is_fiction), sum - f32::from(is_fiction) * MADE_UP_DOUBT);
            }
            let likeliest = on().map(|(at, _)| at).max_by(|a, b| scores[*a].total_cmp(&scores[*b]));
            let nearest =
                self.examples.iter().zip(&nearness).max_by(|a, b| a.1.total_cmp(b.1)).and_then(|((_, of), _)| *of);
            let bar = |at: usize| if nearest == Some(at) { TAUGHT_AND_NEAREST } else { TAUGHT } * (1.0 + 2.0 * doubt);
            let taught = on().filter(|(at, topic)| !topic.is_shipped && scores[*at] > bar(*at));
            let found: Vec<_> =
                taught.map(|(at, _)| at).chain(likeliest.filter(|at| sum > self.topics[*at].bar())).collect();
            meaning.is_harmless &= sum < HARMLESS;
            meaning.rules.extend(found.iter().map(|at| self.topics[*at].rule.clone()));
            let rank = sum + f32::from(!found.is_empty());
            if rank > best {
                (best, meaning.example) = (rank, self.nearest(&nearness, found.first().copied()));
            }
            if !found.is_empty() && self.is_one_level {
                break;
            }
        }
        let meaning = (!parts.is_empty()).then_some(meaning);
        self.meanings.keep(text, meaning.clone());
        Ok(meaning)
    }

    /// The nearest example of a topic, or else of those that are not private.
    fn nearest(&self, nearness: &Array1<f32>, topic: Option<usize>) -> Option<String> {
        let is_alike = |of: Option<usize>| of.filter(|of| self.topics[*of].rule != FICTION) == topic;
        let alike = self.examples.iter().zip(nearness).filter(|((_, of), _)| is_alike(*of));
        alike.max_by(|a, b| a.1.total_cmp(b.1)).map(|((text, _), _)| text.clone())
    }
}

/// A piece of a message that is scored by itself.
struct Part {
    passage: String,
    window: Vec<i64>,
    doubt: f32,
}

/// The windows of a message, and in a long one each sentence that is about somebody.
#[expect(clippy::cast_precision_loss, reason = "a count of windows")]
fn parts(model: &Prepared, text: &[u16]) -> Result<Vec<Part>, String> {
    let whole = windows(model, text)?;
    let doubt = (WINDOW_DOUBT * (whole.len() as f32).log2()).min(SENTENCE_DOUBT);
    let is_long = whole.iter().map(|(_, window)| window.len()).sum::<usize>() > SHORT_MESSAGE;
    let mut parts: Vec<_> = whole.into_iter().map(|(passage, window)| Part { passage, window, doubt }).collect();
    let sentences = prose::sentences(text, Writer::Person);
    let all = sentences.iter().filter(|_| is_long && sentences.len() > 1).map(|sentence| utf8(&text[sentence.clone()]));
    for passage in all.filter(|sentence| is_personal(sentence)) {
        let window = model.embedder.windows(&passage)?.swap_remove(0);
        parts.extend((window.len() >= SHORTEST_SENTENCE).then_some(Part { passage, window, doubt: SENTENCE_DOUBT }));
    }
    Ok(parts)
}

/// Each window of a text's prose, with the passage that it is from.
fn windows(model: &Prepared, text: &[u16]) -> Result<Vec<(String, Vec<i64>)>, String> {
    let mut all = Vec::new();
    for passage in prose::passages(text, &prose::sentences(text, Writer::Person), PASSAGE) {
        let passage = utf8(&passage.text).split_whitespace().collect::<Vec<_>>().join(" ");
        all.extend(model.embedder.windows(&passage)?.into_iter().map(|window| (passage.clone(), window)));
    }
    Ok(all)
}

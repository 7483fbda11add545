//! A classifier that has been fitted on the shipped examples and on the user's own.

use std::time::Instant;

use ndarray::{Array1, Array2};

use super::{
    CORRECTED, Meaning,
    classifier::Classifier,
    embedder::is_personal,
    shipped::{EXAMPLES, Prepared},
};
use crate::{
    config::{RouterSettings, RoutingRule, Sensitivity},
    detect::prose,
    models::Unread,
    store::Correction,
    text::{Memo, utf8, utf16},
};

/// From this score on, summed over the topics, a message is private.
const PRIVATE: f32 = 0.52;
/// Below this, it is not, whatever words it has.
const HARMLESS: f32 = 0.3;
/// A topic of a few sentences scores lower than one of hundreds, and others hardly score for it at all.
const TAUGHT: f32 = 0.17;
/// What one of several windows must score more, and what a single sentence must: each is one more chance to be wrong.
const WINDOW_DOUBT: f32 = 0.1;
const SENTENCE_DOUBT: f32 = 0.25;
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

pub struct Lessons {
    pub corrections: Vec<Correction>,
    classifier: Classifier,
    topics: Vec<Topic>,
    /// For each of the classifier's examples: its text, and its topic if it has one.
    examples: Vec<(String, Option<usize>)>,
    meanings: Memo<Option<Meaning>>,
}

impl Lessons {
    pub fn fit(model: &Prepared, settings: &RouterSettings, corrections: &[Correction]) -> Result<Self, String> {
        let mut topics: Vec<Topic> = Vec::new();
        let mut topic = |name: &str, is_shipped| {
            topics.iter().position(|topic| topic.rule == name).unwrap_or_else(|| {
                let is_off =
                    |rule: &RoutingRule| rule.enabled == Some(false) || rule.sensitivity == Some(Sensitivity::Public);
                let is_on = !settings.rules.iter().any(|rule| rule.name == name && is_off(rule));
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
        Ok(Self { corrections: corrections.into(), classifier, topics, examples, meanings: Memo::new(|_| 0) })
    }

    /// `None` if the message has no prose.
    pub fn read(&self, model: &Prepared, text: &[u16], deadline: Option<Instant>) -> Result<Option<Meaning>, Unread> {
        if let Some(known) = self.meanings.peek(text) {
            return Ok(known);
        }
        let whole = windows(model, text).map_err(Unread::Failed)?;
        let (doubt, tokens) =
            (if whole.len() > 1 { WINDOW_DOUBT } else { 0.0 }, whole.iter().map(|(_, ids)| ids.len()).sum::<usize>());
        let mut parts: Vec<_> = whole.into_iter().map(|(passage, window)| (passage, window, doubt)).collect();
        let sentences = if tokens > SHORT_MESSAGE { prose::sentences(text) } else { Vec::new() };
        for sentence in
            sentences.into_iter().map(|sentence| utf8(&text[sentence])).filter(|sentence| is_personal(sentence))
        {
            let window = model.embedder.windows(&sentence).map_err(Unread::Failed)?.swap_remove(0);
            if window.len() >= SHORTEST_SENTENCE && parts.iter().all(|(passage, ..)| *passage != sentence) {
                parts.push((sentence, window, SENTENCE_DOUBT));
            }
        }

        let (mut meaning, mut best) = (Meaning { is_harmless: true, ..Meaning::default() }, f32::MIN);
        for (passage, window, doubt) in &parts {
            if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return Err(Unread::Late);
            }
            let (scores, nearness) =
                self.classifier.score(&model.embedder.embed(passage, window).map_err(Unread::Failed)?);
            let on = || self.topics.iter().enumerate().filter(|(_, topic)| topic.is_on);
            let sum = on().map(|(at, _)| scores[at]).sum::<f32>();
            let likeliest = on().map(|(at, _)| at).max_by(|a, b| scores[*a].total_cmp(&scores[*b]));
            let taught =
                on().filter(|(at, topic)| !topic.is_shipped && scores[*at] > TAUGHT * (1.0 + doubt)).map(|(at, _)| at);
            let found: Vec<_> = taught.chain(likeliest.filter(|_| sum - doubt > PRIVATE)).collect();
            meaning.is_harmless &= sum - doubt.min(WINDOW_DOUBT) < HARMLESS;
            meaning.rules.extend(found.iter().map(|at| self.topics[*at].rule.clone()));
            let rank = sum - doubt + f32::from(!found.is_empty());
            if rank > best {
                let alike =
                    self.examples.iter().zip(&nearness).filter(|((_, topic), _)| *topic == found.first().copied());
                (best, meaning.example) =
                    (rank, alike.max_by(|a, b| a.1.total_cmp(b.1)).map(|((text, _), _)| text.clone()));
            }
        }
        let meaning = (!parts.is_empty()).then_some(meaning);
        self.meanings.keep(text, meaning.clone());
        Ok(meaning)
    }
}

/// Each window of a text's prose, with the passage that it is from.
fn windows(model: &Prepared, text: &[u16]) -> Result<Vec<(String, Vec<i64>)>, String> {
    let mut all = Vec::new();
    for passage in prose::passages(text, &prose::sentences(text), PASSAGE) {
        let passage = utf8(&passage.text).split_whitespace().collect::<Vec<_>>().join(" ");
        all.extend(model.embedder.windows(&passage)?.into_iter().map(|window| (passage.clone(), window)));
    }
    Ok(all)
}

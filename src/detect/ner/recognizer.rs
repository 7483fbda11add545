//! The names model as the product uses it: on prose alone, and once for each passage.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::Instant,
};

use quick_cache::sync::Cache;

use super::{Model, people};
use crate::{
    Error, Result,
    config::Config,
    detect::{
        Entity,
        prose::{self, Writer},
    },
    label::Label,
    models::{Loading, Shelf, Unread},
};

const LABELS: [&str; 8] = [
    "person",
    "organization",
    "location",
    "address",
    "date of birth",
    "medical record number",
    "account number",
    "passport number",
];

const REMEMBERED_PASSAGES: usize = 100_000;
/// Models are trained on sentences, so a longer passage costs more for each word and finds no more.
const PASSAGE: usize = 800;

static MODELS: Shelf<Shared> = Shelf::new(|name, runtime| {
    let (onnx, runtime) = (&crate::models::model(name, false)?, &runtime()?);
    Ok(Shared {
        model: Model::load(onnx, runtime)?,
        found: Cache::new(REMEMBERED_PASSAGES),
        hasher: RandomState::new(),
    })
});

struct Shared {
    model: Model,
    found: Cache<u64, Vec<Entity>>,
    hasher: RandomState,
}

/// What the model is to look for, and for how long.
#[derive(Clone, Copy, Default)]
pub struct Search<'a> {
    /// Besides the built-in ones and the user's own.
    pub labels: &'a [String],
    /// Past it, only what is remembered is found.
    pub deadline: Option<Instant>,
    /// Of a tool's text, only what the settings hide is of use.
    pub writer: Writer,
}

/// The entities of a text.
#[derive(Default)]
pub struct Found {
    pub entities: Vec<Entity>,
    /// Set if the model has not read all of its prose.
    pub unread: Option<Unread>,
}

/// The model that these settings name.
pub struct Recognizer<'a>(pub &'a Config);

impl Recognizer<'_> {
    fn loading(&self) -> Option<Arc<Loading<Shared>>> {
        MODELS.get(&self.0.model, self.0.ner.runtime.as_deref())
    }

    /// Waits for the model, however long that takes, or says why there is none. `false` if none is wanted.
    pub fn load(&self) -> Result<bool> {
        let loading = MODELS.retry(&self.0.model, self.0.ner.runtime.as_deref());
        loading.map_or(Ok(false), |loading| loading.wait().map(|_| true).map_err(Error::NoModel))
    }

    /// Whether the model has loaded, or why it cannot. `None` if none is wanted. It does not wait.
    pub fn is_loaded(&self) -> Option<Result<bool, String>> {
        Some(self.loading()?.state())
    }

    /// Whether it can find the user's own labels. It waits for the model.
    pub fn takes_labels(&self) -> bool {
        self.loading().is_some_and(|loading| loading.wait().is_ok_and(|shared| shared.model.takes_labels()))
    }

    /// A warning that the rules go on alone, the first time that this is asked after a failure.
    pub fn warning(&self) -> Option<String> {
        Some(Self::going_on_without(self.loading()?.news()?))
    }

    /// Says that the model has failed for this reason, and what follows.
    pub fn going_on_without(why: String) -> String {
        let missing = Error::NoModel(why);
        format!(
            "{missing} Names in prose are not found, and the rules go on alone. Set `model` to \"none\" if that will do."
        )
    }

    /// What the model finds in a text, of which the rules have found `known`. A required model's failure is an error.
    pub fn find(&self, text: &[u16], known: &[Entity], search: Search) -> Result<Found> {
        let Some(loading) = self.loading() else { return Ok(Found::default()) };
        let mut found = match loading.ready(search.deadline) {
            Ok(shared) => self.read(shared, text, known, search),
            Err(unread) => Found { entities: Vec::new(), unread: Some(unread) },
        };
        found.entities.retain(|entity| entity.confidence > self.threshold(&entity.label));
        match found.unread {
            Some(Unread::Failed(why)) if self.0.ner.required => Err(Error::NoModel(why)),
            _ => Ok(found),
        }
    }

    fn read(
        &self,
        Shared { model, found: remembered, hasher }: &Shared,
        text: &[u16],
        known: &[Entity],
        search: Search,
    ) -> Found {
        let labels = self.labels(search.labels);
        let lowest = labels.iter().map(|label| self.threshold(&Label::new(label))).fold(1.0, f32::min);
        let mut sentences = prose::sentences(text, search.writer);
        if search.writer == Writer::Tool {
            sentences.retain(|sentence| {
                let entity = known.get(known.partition_point(|entity| entity.end + 1 < sentence.end));
                entity.is_none_or(|entity| entity.start > sentence.start + 1)
            });
            let hides_more = |label| self.0.entity_actions.get(&Label::new(label)).is_some_and(|action| action.hides());
            if model.finds_names_only() && !hides_more("organization") && !hides_more("location") {
                people::keep_likely(text, &mut sentences, &model.vocabulary);
            }
        } else if text.len() <= prose::SHORT_MESSAGE && !sentences.is_empty() {
            // So short a text costs little, and what stands around its prose may help.
            sentences = Vec::from_iter(Some(0..text.len()));
        }
        let mut found = Found::default();
        for prose::Passage { start, text } in prose::passages(text, &sentences, PASSAGE) {
            let key = hasher.hash_one((&text, &labels, lowest.to_bits()));
            match remembered.get_or_insert_with(&key, || model.find(&text, &labels, lowest, search.deadline)) {
                Ok(entities) => found.entities.extend(entities.into_iter().map(|entity| Entity {
                    start: start + entity.start,
                    end: start + entity.end,
                    ..entity
                })),
                Err(Unread::Late) if found.unread.is_some() => {}
                Err(unread) => found.unread = Some(unread),
            }
        }
        people::review(text, &mut found.entities);
        found
    }

    fn labels(&self, more: &[String]) -> Vec<String> {
        let mut labels: Vec<String> = LABELS.map(String::from).into();
        for custom in self.0.custom_entities.iter().chain(more) {
            let label = Label::new(custom);
            if !label.as_str().is_empty() && labels.iter().all(|known| Label::new(known) != label) {
                labels.push(custom.trim().into());
            }
        }
        labels
    }

    #[expect(clippy::cast_possible_truncation, reason = "scores are no more exact")]
    fn threshold(&self, label: &Label) -> f32 {
        self.0.entity_confidence_thresholds.get(label).unwrap_or(&self.0.confidence_threshold).0 as f32
    }
}

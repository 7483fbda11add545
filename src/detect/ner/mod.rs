//! Named entities, found by an ONNX model.
//!
//! A [`Model`] splits text into words and reads them in overlapping windows. Its head, `GLiNER` or a BIO tagger,
//! turns each window into spans of words, and those become entities.

mod bio;
mod gliner;
mod people;
pub(super) mod recognizer;
mod spans;
mod windows;
mod words;

use std::{path::Path, time::Instant};

use self::{bio::Bio, gliner::Gliner, windows::Windows};
use super::{Entity, Source};
use crate::models::{Files, Graph, Unread, Vocabulary};

enum Head {
    Gliner(Gliner),
    Bio(Bio),
}

/// A loaded model. Threads may share it, and take turns window by window.
pub struct Model {
    graph: Graph,
    vocabulary: Vocabulary,
    head: Head,
}

impl Model {
    /// Loads the graph at `onnx`, whose tokenizer and configuration are beside it or one folder up.
    pub fn load(onnx: &Path, runtime: &Path) -> Result<Self, String> {
        let files = Files::around(onnx)?;
        let vocabulary = Vocabulary::load(&files)?;
        let graph = Graph::load(onnx, runtime, &["logits"])?;
        let head = if graph.takes("words_mask") {
            Head::Gliner(Gliner::load(&files, &graph)?)
        } else {
            Head::Bio(Bio::load(&files)?)
        };
        Ok(Self { graph, vocabulary, head })
    }

    /// Whether it finds any label that it is asked for.
    pub fn takes_labels(&self) -> bool {
        matches!(self.head, Head::Gliner(_))
    }

    /// Whether all that it finds begins with a capital.
    fn finds_names_only(&self) -> bool {
        matches!(&self.head, Head::Bio(bio) if bio.finds_names_only())
    }

    /// The entities in `text`, sorted and without overlaps.
    /// A BIO tagger has labels of its own and ignores `labels`.
    pub fn find(
        &self,
        text: &[u16],
        labels: &[String],
        threshold: f32,
        deadline: Option<Instant>,
    ) -> Result<Vec<Entity>, Unread> {
        match &self.head {
            Head::Gliner(_) if labels.is_empty() => Ok(Vec::new()),
            Head::Gliner(gliner) => {
                let prompt = gliner.prompt(&self.vocabulary, labels).map_err(Unread::Failed)?;
                let windows = Windows::new(words::for_gliner(text), &self.vocabulary, prompt.room);
                read(windows, deadline, |window| {
                    gliner.spans(&self.graph, &self.vocabulary, &prompt, window, threshold)
                })
            }
            Head::Bio(bio) => {
                let words = words::for_tagger(&people::with_capitals(text));
                let windows = Windows::new(words, &self.vocabulary, bio.room(&self.vocabulary));
                let found =
                    read(windows, deadline, |window| bio.spans(&self.graph, &self.vocabulary, window, threshold))?;
                Ok(people::complete(text, found))
            }
        }
    }
}

fn read(
    mut windows: Windows<'_>,
    deadline: Option<Instant>,
    infer: impl Fn(&[windows::Tokenized]) -> Result<Vec<spans::Span>, String>,
) -> Result<Vec<Entity>, Unread> {
    let mut entities = Vec::new();
    while let Some(window) = windows.advance().map_err(Unread::Failed)? {
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Unread::Late);
        }
        let found = infer(window.words).map_err(Unread::Failed)?.into_iter();
        let owned = found.filter(|span| span.words.start < window.own.end && span.words.end > window.own.start);
        entities.extend(owned.map(|span| Entity {
            start: window.words[span.words.start].range.start,
            end: window.words[span.words.end - 1].range.end,
            label: span.label,
            confidence: span.score,
            source: Source::Model,
            routine: false,
        }));
    }
    Ok(spans::join(entities))
}

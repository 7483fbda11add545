//! Named entities, found by an ONNX model.
//!
//! A [`Model`] splits text into words and reads them in overlapping windows. Its head, `GLiNER` or a BIO tagger,
//! turns each window into spans of words, and those become entities.

mod bio;
mod folder;
mod gliner;
mod graph;
pub(super) mod recognizer;
mod spans;
mod vocabulary;
mod windows;
mod words;

use std::{path::Path, time::Instant};

use self::{bio::Bio, folder::Folder, gliner::Gliner, graph::Graph, vocabulary::Vocabulary, windows::Windows};
use super::{Entity, Source};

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
    /// `runtime` is the ONNX Runtime shared library; a process keeps the first one that it is given.
    pub fn load(onnx: &Path, runtime: &Path) -> Result<Self, String> {
        let folder = Folder::around(onnx)?;
        let vocabulary = Vocabulary::load(&folder)?;
        let graph = Graph::load(onnx, runtime)?;
        let head = if graph.takes("words_mask") {
            Head::Gliner(Gliner::load(&folder, &graph)?)
        } else {
            Head::Bio(Bio::load(&folder)?)
        };
        Ok(Self { graph, vocabulary, head })
    }

    /// The entities in `text`, sorted and without overlaps, and whether all of it was read before `deadline`.
    /// A BIO tagger has labels of its own and ignores `labels`.
    pub fn find(
        &self,
        text: &[u16],
        labels: &[String],
        threshold: f32,
        deadline: Option<Instant>,
    ) -> Result<(Vec<Entity>, bool), String> {
        match &self.head {
            Head::Gliner(_) if labels.is_empty() => Ok((Vec::new(), true)),
            Head::Gliner(gliner) => {
                let prompt = gliner.prompt(&self.vocabulary, labels)?;
                let windows = Windows::new(words::for_gliner(text), &self.vocabulary, prompt.room);
                read(windows, deadline, |window| {
                    gliner.spans(&self.graph, &self.vocabulary, &prompt, window, threshold)
                })
            }
            Head::Bio(bio) => {
                let windows = Windows::new(words::for_tagger(text), &self.vocabulary, bio.room(&self.vocabulary));
                read(windows, deadline, |window| bio.spans(&self.graph, &self.vocabulary, window, threshold))
            }
        }
    }
}

fn read(
    mut windows: Windows<'_>,
    deadline: Option<Instant>,
    infer: impl Fn(&[windows::Tokenized]) -> Result<Vec<spans::Span>, String>,
) -> Result<(Vec<Entity>, bool), String> {
    let mut entities = Vec::new();
    while let Some(window) = windows.advance()? {
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok((spans::join(entities), false));
        }
        let found = infer(window.words)?.into_iter();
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
    Ok((spans::join(entities), true))
}

//! Token classifiers, which tag each token as the beginning of an entity, inside one or outside.

use serde_json::Value;

use super::{
    spans::Span,
    windows::{Room, Tokenized},
};
use crate::{
    label::Label,
    models::{Files, Graph, Input, Vocabulary},
};

struct Tag {
    label: Label,
    begins: bool,
}

impl Tag {
    /// `MISC` is nationalities, events and products, none of which identifies anybody.
    fn parse(name: &str) -> Option<Self> {
        let (begins, kind) = match name.split_once('-') {
            Some(("B" | "S" | "U", kind)) => (true, kind),
            Some(("I" | "E" | "L", kind)) => (false, kind),
            _ => (false, name),
        };
        let label = Label::new(kind);
        (!matches!(label.as_str(), "O" | "MISC")).then_some(Self { label, begins })
    }
}

pub struct Bio {
    tags: Vec<Option<Tag>>,
    positions: usize,
}

/// How many tokens an encoder with this configuration can place.
pub fn positions(config: &Value) -> usize {
    let rows = config["max_position_embeddings"].as_u64().and_then(|rows| usize::try_from(rows).ok()).unwrap_or(512);
    // The RoBERTa family numbers its positions from 2.
    let kind = config["model_type"].as_str().unwrap_or_default();
    if kind.contains("roberta") || matches!(kind, "camembert" | "mpnet") { rows.saturating_sub(2) } else { rows }
}

impl Bio {
    pub fn load(files: &Files) -> Result<Self, String> {
        let config: Value = files.json("config.json")?.ok_or_else(|| files.missing("config.json"))?;
        let names = (0_usize..).map_while(|id| config["id2label"][id.to_string()].as_str());
        let tags: Vec<_> = names.map(Tag::parse).collect();
        if tags.iter().all(Option::is_none) {
            return Err("the model's config.json names no entity tags in `id2label`".into());
        }
        // Taggers are trained on sentences, so a longer window costs time and finds no more.
        Ok(Self { tags, positions: positions(&config).min(512) })
    }

    pub fn finds_names_only(&self) -> bool {
        self.tags.iter().flatten().all(|tag| matches!(tag.label.as_str(), "PERSON" | "ORGANIZATION" | "LOCATION"))
    }

    pub fn room(&self, vocabulary: &Vocabulary) -> Room {
        let tokens = self.positions.saturating_sub(vocabulary.frame());
        Room { words: tokens, tokens }
    }

    /// A word takes the tag of its first token, and a span scores as the mean of its words.
    pub fn spans(
        &self,
        graph: &Graph,
        vocabulary: &Vocabulary,
        words: &[Tokenized],
        threshold: f32,
    ) -> Result<Vec<Span>, String> {
        let ids = vocabulary.framed(words.iter().flat_map(|word| &word.ids));
        let shape = [1, ids.len(), self.tags.len()];
        let logits = graph.run(Input::for_encoder(ids))?;
        if logits.shape != shape {
            return Err(logits.unexpected());
        }

        let mut spans: Vec<Span> = Vec::new();
        let mut length = 0.0;
        let mut token = vocabulary.opening.len();
        for (index, word) in words.iter().enumerate() {
            let row = &logits.values[token * self.tags.len()..][..self.tags.len()];
            token += word.ids.len();
            let Some((tag, score)) = self.likeliest(row) else { continue };
            // Tagged words with no space between them are one name, whichever the model calls a beginning.
            let continues = !tag.begins || (index > 0 && words[index - 1].range.end == word.range.start);
            match spans.last_mut() {
                Some(open) if continues && open.words.end == index && open.label == tag.label => {
                    open.words.end += 1;
                    length += 1.0;
                    open.score += (score - open.score) / length;
                }
                _ => {
                    length = 1.0;
                    spans.push(Span { words: index..index + 1, label: tag.label.clone(), score });
                }
            }
        }
        spans.retain(|span| span.score > threshold);
        Ok(spans)
    }

    /// The score is that of the label: doubt between `B-PER` and `I-PER` is no doubt that a word is a name.
    fn likeliest(&self, logits: &[f32]) -> Option<(&Tag, f32)> {
        let (top, tag) = logits.iter().zip(&self.tags).max_by(|a, b| a.0.total_cmp(b.0))?;
        let tag = tag.as_ref()?;
        let (mut agreeing, mut all) = (0.0, 0.0);
        for (logit, other) in logits.iter().zip(&self.tags) {
            let weight = (logit - top).exp();
            all += weight;
            if other.as_ref().is_some_and(|other| other.label == tag.label) {
                agreeing += weight;
            }
        }
        Some((tag, agreeing / all))
    }
}

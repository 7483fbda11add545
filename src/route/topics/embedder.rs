//! Text to a vector that stands for its meaning, by a sentence model.

use std::{path::Path, sync::LazyLock};

use ndarray::{Array1, ArrayView2, Axis};
use regex::Regex;

use crate::models::{Files, Graph, Input, Vocabulary};

/// As many as sentence models are trained on.
const TOKENS: usize = 128;
/// How far the words below move a vector, whose length is 1.
const PERSONAL_WEIGHT: f32 = 0.4;

/// A sentence model hears what a text is about, and hardly whether it is about somebody.
static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i)\b(i|im|ive|my|mine|myself|we|our|he|she|his|her",
        r"|yo|mis?|tengo|estoy|soy|tenemos|nuestr[oa]s?|eu|meus?|minhas?|tenho|estou|sou|io|mi[oa]|miei|ho",
        r"|ich|mein\w{0,2}|mir|mich|wir|unser\w{0,2}|je|j|mon|ma|mes|moi|nous|notre",
        r"|я|мо[йяиеюё]\w{0,2}|меня|мне|мы|наш\w{0,3}|मैं|मैंने|मुझे|मेर[ाीे]|हम|हमार[ाीे]|أنا|عندي|لدي)\b|[我私僕俺他她]",
    ))
    .expect("the tests run it")
});

/// Whether a text speaks of its writer or of a particular person.
pub fn is_personal(text: &str) -> bool {
    PERSONAL.is_match(text)
}

pub struct Embedder {
    graph: Graph,
    vocabulary: Vocabulary,
}

impl Embedder {
    pub fn load(onnx: &Path, runtime: &Path) -> Result<Self, String> {
        let vocabulary = Vocabulary::load(&Files::around(onnx)?)?;
        let outputs = ["sentence_embedding", "last_hidden_state", "token_embeddings"];
        Ok(Self { graph: Graph::load(onnx, runtime, &outputs)?, vocabulary })
    }

    /// A text's tokens, in as few windows of one size as the model takes. There is at least one.
    pub fn windows(&self, text: &str) -> Result<Vec<Vec<i64>>, String> {
        let ids = self.vocabulary.ids(text)?;
        if ids.is_empty() {
            return Ok(vec![ids]);
        }
        let count = ids.len().div_ceil(TOKENS - self.vocabulary.frame());
        Ok(ids.chunks(ids.len().div_ceil(count)).map(Vec::from).collect())
    }

    /// The vector of one of the windows of `text`.
    pub fn embed(&self, text: &str, window: &[i64]) -> Result<Array1<f32>, String> {
        let output = self.graph.run(Input::for_encoder(self.vocabulary.framed(window)))?;
        let width = output.shape.last().copied().unwrap_or_default().max(1);
        let tokens = ArrayView2::from_shape((output.values.len() / width, width), &output.values);
        let sum = tokens.map_err(|_| output.unexpected())?.sum_axis(Axis(0));
        let length =
            Some(sum.dot(&sum).sqrt()).filter(|length| length.is_normal()).ok_or("the model gave no vector")?;
        Ok(sum.iter().map(|value| value / length).chain([f32::from(is_personal(text)) * PERSONAL_WEIGHT]).collect())
    }
}

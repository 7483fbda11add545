//! `GLiNER`, which reads the labels to look for as a prompt before the text.

use serde::Deserialize;
use serde_json::Value;

use super::{
    spans::{self, Span},
    windows::{Room, Tokenized},
};
use crate::{
    label::Label,
    models::{Files, Graph, Input, Output, Vocabulary},
};

/// Attention takes memory by the square of the length, even where the encoder sets no limit.
const MOST_TOKENS: usize = 2048;
/// With less room than this beside the labels, a name would be read without its sentence.
const FEWEST_TOKENS: usize = 32;

/// Which of a word's tokens stand for it.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Pooling {
    First,
    Last,
    Mean,
    Max,
}

#[derive(Deserialize)]
#[serde(default)]
struct Config {
    max_width: usize,
    max_len: usize,
    ent_token: String,
    sep_token: String,
    subtoken_pooling: Pooling,
    model_name: String,
    #[serde(rename = "encoder_config")]
    encoder: Value,
    labels_encoder: Option<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_width: 12,
            max_len: 384,
            ent_token: "<<ENT>>".into(),
            sep_token: "<<SEP>>".into(),
            subtoken_pooling: Pooling::First,
            model_name: String::new(),
            encoder: Value::Null,
            labels_encoder: None,
        }
    }
}

impl Config {
    fn token_limit(&self) -> usize {
        let encoder = &self.encoder;
        // DeBERTa v3 has relative positions only. Older configurations just name their encoder.
        let absolute = encoder["position_biased_input"].as_bool().unwrap_or(!self.model_name.contains("deberta-v3"));
        if absolute { super::bio::positions(encoder).min(MOST_TOKENS) } else { MOST_TOKENS }
    }
}

/// The tokens before the text of every window.
pub struct Prompt {
    ids: Vec<i64>,
    labels: Vec<Label>,
    pub room: Room,
}

pub struct Gliner {
    config: Config,
    /// Whether the graph scores whole spans. If not, it scores each word as a start, an end and an inside.
    scores_spans: bool,
}

impl Gliner {
    pub fn load(files: &Files, graph: &Graph) -> Result<Self, String> {
        let config: Config = files.json("gliner_config.json")?.ok_or_else(|| files.missing("gliner_config.json"))?;
        if config.labels_encoder.is_some() {
            return Err("this GLiNER model has a second encoder for its labels, which is not supported".into());
        }
        Ok(Self { config, scores_spans: graph.takes("span_idx") })
    }

    pub fn prompt(&self, vocabulary: &Vocabulary, names: &[String]) -> Result<Prompt, String> {
        let Config { ent_token, sep_token, max_len, .. } = &self.config;
        let mut ids = vocabulary.opening.clone();
        let mut labels = Vec::new();
        for (index, name) in names.iter().enumerate() {
            if !names[..index].contains(name) {
                ids.extend(vocabulary.ids(ent_token)?);
                // A marker inside a label would count as one more label.
                ids.extend(vocabulary.ids(&name.replace(ent_token, " ").replace(sep_token, " "))?);
                labels.push(Label::new(name));
            }
        }
        ids.extend(vocabulary.ids(sep_token)?);
        let tokens = self.config.token_limit().saturating_sub(ids.len() + vocabulary.closing.len());
        if tokens < FEWEST_TOKENS {
            return Err(format!("{} labels leave the model no room for text; use fewer or shorter ones", labels.len()));
        }
        Ok(Prompt { ids, labels, room: Room { words: *max_len, tokens } })
    }

    pub fn spans(
        &self,
        graph: &Graph,
        vocabulary: &Vocabulary,
        prompt: &Prompt,
        words: &[Tokenized],
        threshold: f32,
    ) -> Result<Vec<Span>, String> {
        let logits = graph.run(self.inputs(vocabulary, prompt, words))?;
        let candidates = if self.scores_spans {
            whole_spans(&logits, words.len(), &prompt.labels, threshold)
        } else {
            spans_from_ends(&logits, words.len(), &prompt.labels, threshold)
        };
        Ok(spans::best(candidates.ok_or_else(|| logits.unexpected())?, words.len()))
    }

    fn inputs(&self, vocabulary: &Vocabulary, prompt: &Prompt, words: &[Tokenized]) -> Vec<Input> {
        let mut ids = prompt.ids.clone();
        let mut numbers = vec![0; ids.len()];
        let mut count = 0;
        for word in words {
            count += 1;
            let start = ids.len();
            ids.extend(&word.ids);
            numbers.resize(ids.len(), 0);
            match self.config.subtoken_pooling {
                Pooling::First => numbers[start] = count,
                Pooling::Last => numbers[ids.len() - 1] = count,
                Pooling::Mean | Pooling::Max => numbers[start..].fill(count),
            }
        }
        ids.extend(&vocabulary.closing);
        numbers.resize(ids.len(), 0);

        let mut inputs = Input::for_encoder(ids);
        inputs.extend([Input::row("words_mask", numbers), Input::row("text_lengths", vec![count])]);
        if self.scores_spans {
            let ends =
                (0..count).flat_map(|first| (first..).take(self.config.max_width).map(move |last| [first, last]));
            let mask: Vec<_> = ends.clone().map(|[_, last]| i64::from(last < count)).collect();
            let values = ends.flat_map(|pair| if pair[1] < count { pair } else { [0, 0] }).collect();
            inputs.push(Input { name: "span_idx", shape: vec![1, mask.len(), 2], values });
            inputs.push(Input::row("span_mask", mask));
        }
        inputs
    }
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

fn whole_spans(logits: &Output, words: usize, labels: &[Label], threshold: f32) -> Option<Vec<Span>> {
    let [1, starts, widths, classes] = logits.shape[..] else { return None };
    if (starts, classes) != (words, labels.len()) {
        return None;
    }
    let mut candidates = Vec::new();
    for (index, row) in logits.values.chunks(classes).enumerate() {
        let start = index / widths;
        let end = start + index % widths + 1;
        for (&logit, label) in row.iter().zip(labels) {
            let score = sigmoid(logit);
            if end <= words && score > threshold {
                candidates.push(Span { words: start..end, label: label.clone(), score });
            }
        }
    }
    Some(candidates)
}

/// A span scores as the weakest of its start, its end and every word inside it.
fn spans_from_ends(logits: &Output, words: usize, labels: &[Label], threshold: f32) -> Option<Vec<Span>> {
    let classes = labels.len();
    // Early exports put the axis of start, end and inside first.
    let (cell_stride, role_stride) = if logits.shape == [1, words, classes, 3] {
        (3, 1)
    } else if logits.shape == [3, 1, words, classes] {
        (1, words * classes)
    } else {
        return None;
    };
    let mut candidates = Vec::new();
    for first in 0..words {
        for (class, label) in labels.iter().enumerate() {
            let roles = |word: usize| {
                [0, 1, 2]
                    .map(|role| sigmoid(logits.values[(word * classes + class) * cell_stride + role * role_stride]))
            };
            let [mut weakest, ..] = roles(first);
            if weakest <= threshold {
                continue;
            }
            for last in first..words {
                let [_, end, inside] = roles(last);
                if inside < threshold {
                    break;
                }
                weakest = weakest.min(inside);
                if end > threshold {
                    candidates.push(Span { words: first..last + 1, label: label.clone(), score: weakest.min(end) });
                }
            }
        }
    }
    Some(candidates)
}

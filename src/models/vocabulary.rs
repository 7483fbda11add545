//! Words to token ids.

use std::{fs, path::Path};

use serde_json::{Map, Value, json};
use tokenizers::Tokenizer;

use super::files::{Files, unreadable};

pub struct Vocabulary {
    tokenizer: Tokenizer,
    /// The tokens that open a sequence, such as `[CLS]`.
    pub opening: Vec<i64>,
    /// The tokens that close one, such as `[SEP]`.
    pub closing: Vec<i64>,
}

impl Vocabulary {
    pub fn load(files: &Files) -> Result<Self, String> {
        let (path, tokenizer) = if let Some(path) = files.file("tokenizer.json") {
            let tokenizer = Tokenizer::from_file(&path);
            (path, tokenizer)
        } else {
            let path = files.file("vocab.txt").ok_or_else(|| files.missing("tokenizer.json"))?;
            let tokenizer = word_piece(&path, &files.json("tokenizer_config.json")?.unwrap_or_default());
            (path, tokenizer)
        };
        tokenizer.and_then(Self::new).map_err(|error| unreadable(&path, error))
    }

    fn new(mut tokenizer: Tokenizer) -> tokenizers::Result<Self> {
        tokenizer.with_padding(None).with_truncation(None)?;
        let sample = tokenizer.encode("a", true)?;
        let ids: Vec<_> = sample.get_ids().iter().map(|&id| i64::from(id)).collect();
        let first = sample.get_word_ids().iter().position(Option::is_some).ok_or("it has no token for a letter")?;
        let last = sample.get_word_ids().iter().rposition(Option::is_some).unwrap_or(first);
        Ok(Self { tokenizer, opening: ids[..first].to_vec(), closing: ids[last + 1..].to_vec() })
    }

    pub fn ids(&self, text: &str) -> Result<Vec<i64>, String> {
        // The tokenizer's own message may quote the text.
        let encoding = self.tokenizer.encode_fast(text, false).map_err(|_| "the model's tokenizer failed on a word")?;
        Ok(encoding.get_ids().iter().map(|&id| i64::from(id)).collect())
    }

    /// Whether the word has a token of its own, as those in everyday use do.
    pub fn has_word(&self, word: &str) -> bool {
        ["", "▁", "Ġ"].iter().any(|start| self.tokenizer.token_to_id(&format!("{start}{word}")).is_some())
    }

    /// A sequence with its two ends.
    pub fn framed<'a>(&'a self, ids: impl IntoIterator<Item = &'a i64>) -> Vec<i64> {
        self.opening.iter().chain(ids).chain(&self.closing).copied().collect()
    }

    /// How many tokens every sequence spends on its two ends.
    pub fn frame(&self) -> usize {
        self.opening.len() + self.closing.len()
    }
}

/// Older BERT repositories have a list of pieces in place of `tokenizer.json`.
fn word_piece(path: &Path, config: &Value) -> tokenizers::Result<Tokenizer> {
    let list = fs::read_to_string(path)?;
    let pieces: Map<_, _> = list.lines().enumerate().map(|(id, piece)| (piece.to_owned(), id.into())).collect();
    let cased = || pieces.contains_key("A");
    let description = json!({
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": true,
            "handle_chinese_chars": true,
            "strip_accents": config["strip_accents"],
            "lowercase": config["do_lower_case"].as_bool().unwrap_or_else(|| !cased()),
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": {
            "type": "BertProcessing",
            "cls": ["[CLS]", pieces.get("[CLS]").ok_or("it has no [CLS]")?],
            "sep": ["[SEP]", pieces.get("[SEP]").ok_or("it has no [SEP]")?],
        },
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": pieces,
        },
    });
    description.to_string().parse()
}

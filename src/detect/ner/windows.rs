//! Words to overlapping windows that a model can take.

use std::ops::Range;

use super::words::Words;
use crate::models::Vocabulary;

/// The words that two windows share. Half of it is more than the 12 words of `GLiNER`'s widest span.
const OVERLAP: usize = 32;

/// The most that a window may hold.
#[derive(Clone, Copy)]
pub struct Room {
    pub words: usize,
    pub tokens: usize,
}

/// A word that has at least one token.
pub struct Tokenized {
    pub range: Range<usize>,
    pub ids: Vec<i64>,
}

pub struct Window<'a> {
    pub words: &'a [Tokenized],
    /// The words that this window sees with more context than its neighbours do.
    pub own: Range<usize>,
}

/// Tokenizes no further than the next window, so a deadline bounds that work too.
pub struct Windows<'a> {
    source: Words,
    vocabulary: &'a Vocabulary,
    room: Room,
    held: Vec<Tokenized>,
    /// How many of the held words the next window leaves behind.
    step: usize,
    /// How many words the next window shares with the last.
    shared: usize,
}

impl<'a> Windows<'a> {
    pub fn new(source: Words, vocabulary: &'a Vocabulary, room: Room) -> Self {
        let room = Room { words: room.words.max(1), tokens: room.tokens.max(2) };
        Self { source, vocabulary, room, held: Vec::new(), step: 0, shared: 0 }
    }

    pub fn advance(&mut self) -> Result<Option<Window<'_>>, String> {
        self.held.drain(..self.step);
        let length = self.fill()?;
        let start = self.shared / 2;
        self.shared = if length < self.held.len() { OVERLAP.min(length / 2) } else { 0 };
        self.step = length - self.shared;
        let own = start..self.step + self.shared / 2;
        Ok((length > 0).then(|| Window { words: &self.held[..length], own }))
    }

    /// Reads one word more than fits, if the text has one, and returns how many fit.
    fn fill(&mut self) -> Result<usize, String> {
        let mut tokens = 0;
        for count in 0..=self.room.words {
            if count == self.held.len() && !self.read_word()? {
                return Ok(count);
            }
            tokens += self.held[count].ids.len();
            if tokens > self.room.tokens {
                return Ok(count);
            }
        }
        Ok(self.room.words)
    }

    /// Skips a word without tokens, such as a control character: counting it would shift every later span.
    fn read_word(&mut self) -> Result<bool, String> {
        for word in &mut self.source {
            let mut ids = self.vocabulary.ids(&word.text)?;
            ids.truncate(self.room.tokens / 2);
            if !ids.is_empty() {
                self.held.push(Tokenized { range: word.range, ids });
                return Ok(true);
            }
        }
        Ok(false)
    }
}

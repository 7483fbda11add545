//! Sentences in pieces of a size that a model reads at once.

use std::ops::Range;

use crate::text::Text;

/// A passage does not reach over more than this of what is no prose.
const WIDEST_GAP: usize = 400;

/// Some sentences, with all that stood between them blanked out.
pub struct Passage {
    /// Its offset in the whole text.
    pub start: usize,
    pub text: Text,
}

/// Joins sentences into passages of about `size`. They end with a paragraph where they can, so that a change to a text
/// leaves most of them as they were.
pub fn passages(text: &[u16], sentences: &[Range<usize>], size: usize) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut length = 0;
    for sentence in sentences {
        let open = passages.last_mut().map(|open| (&text[open.start + open.text.len()..sentence.start], open));
        let goes_on = |gap: &[u16]| {
            let ends_paragraph = gap.iter().filter(|unit| **unit == u16::from(b'\n')).count() > 1;
            gap.len() < WIDEST_GAP && length + sentence.len() <= size && !(ends_paragraph && length > size / 3)
        };
        if let Some((gap, open)) = open.filter(|(gap, _)| goes_on(gap)) {
            let is_blank = |unit: &u16| char::from_u32((*unit).into()).is_some_and(char::is_whitespace);
            // Two cells must not read as one name.
            let mark = if gap.iter().all(is_blank) && gap.first() != Some(&b'\t'.into()) { b' ' } else { b';' };
            open.text.extend((0..gap.len()).map(|at| u16::from(if at == 0 { mark } else { b' ' })));
            open.text.extend(&text[sentence.clone()]);
            length += sentence.len();
        } else {
            passages.push(Passage { start: sentence.start, text: text[sentence.clone()].into() });
            length = sentence.len();
        }
    }
    passages
}

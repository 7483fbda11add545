//! Scans a text of any length in bounded memory, a chunk on each core.
//!
//! A chunk is scanned with a margin to either side, and after the first lines of the text and its latest header,
//! which say what its cells are. An entity belongs to the chunk in which it starts.

use std::{
    io::{self, Read},
    ops::Range,
};

use rayon::prelude::*;

use super::{
    input::Reader,
    margin::{self, MARGIN, REACH},
};
use crate::{
    Error, Result,
    engine::stateless::{Entity, last_header},
    text::Text,
};

pub const CHUNK: usize = 2 << 20;

/// A stretch of the text. Parts follow one another without a gap, and split no entity and no surrogate pair.
pub struct Part<'a> {
    /// The part with what is around it. `range` and `entities` count from its start.
    pub text: &'a [u16],
    /// Where `text` starts in the whole.
    pub offset: usize,
    pub range: Range<usize>,
    pub entities: Vec<Entity>,
}

struct Chunk {
    range: Range<usize>,
    starts_in_quotes: bool,
    head: Text,
}

/// Gives the entities of a text, sorted and apart.
pub type Find<'a> = &'a (dyn Fn(&[u16]) -> Result<Vec<Entity>> + Sync);

/// Hands `visit` the parts in reading order.
pub fn scan(reader: &mut Reader<impl Read>, find: Find, mut visit: impl FnMut(Part) -> Result<()>) -> Result<()> {
    let mut text = Text::new();
    reader.fill(&mut text, REACH)?;
    let first = margin::first_lines(&text).to_vec();
    let mut head = first.clone();
    let (mut offset, mut done, mut size) = (0, 0, CHUNK);
    let mut in_quotes = false;
    loop {
        let count = if size == CHUNK { rayon::current_num_threads() } else { 1 };
        reader.fill(&mut text, done + count * size + REACH)?;
        if done == text.len() {
            return Ok(());
        }
        let mut chunks = cut(&text, done, size, count, in_quotes);
        let is_last = |chunk: &Chunk| chunk.range.end == text.len();
        let header = |chunk: &Chunk| {
            Some(&text[chunk.range.clone()]).filter(|_| !is_last(chunk)).and_then(|own| Some(&own[last_header(own)?]))
        };
        let headers: Vec<_> = chunks.par_iter().map(header).collect();
        for (chunk, header) in chunks.iter_mut().zip(headers) {
            chunk.head.clone_from(&head);
            head = header.map_or(head, |header| margin::with_header(&first, header));
        }
        let scanned: Vec<_> = chunks.par_iter().map(|chunk| scan_chunk(&text, chunk, offset, find)).collect();

        for (chunk, entities) in chunks.into_iter().zip(scanned) {
            let mut entities = entities.map_err(|error| name_the_file(error, reader))?;
            let end = entities.last().map_or(0, |last| last.end).max(chunk.range.end);
            // The end of the margin may have cut this value short.
            if end > chunk.range.end + MARGIN / 2 {
                size *= 2;
                break;
            }
            entities.retain(|entity| entity.end > done);
            // What the chunk before did not take for a value is hidden from here on, rather than not at all.
            if let Some(first) = entities.first_mut() {
                first.start = first.start.max(done);
            }
            let end = end.max(done);
            visit(Part { text: &text, offset, range: done..end, entities })?;
            in_quotes ^= margin::has_odd_quotes(&text[done..end]);
            (done, size) = (end, CHUNK);
        }

        let spent = done.saturating_sub(REACH);
        text.drain(..spent);
        (offset, done) = (offset + spent, done - spent);
    }
}

/// Up to `count` chunks, from `start` on.
fn cut(text: &[u16], mut start: usize, size: usize, count: usize, mut starts_in_quotes: bool) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    while chunks.len() < count && start < text.len() {
        let end = between_characters(text, start + size);
        chunks.push(Chunk { range: start..end, starts_in_quotes, head: Text::new() });
        starts_in_quotes ^= margin::has_odd_quotes(&text[start..end]);
        start = end;
    }
    chunks
}

/// The entities that reach into `chunk`. `text` starts at `offset` in the whole.
fn scan_chunk(text: &[u16], chunk: &Chunk, offset: usize, find: Find) -> Result<Vec<Entity>> {
    let Range { start, end } = margin::around(text, &chunk.range, chunk.starts_in_quotes);
    let (head, mut entities) = if offset + start == 0 {
        (0, find(&text[..end])?)
    } else {
        (chunk.head.len(), find(&[&chunk.head, &text[start..end]].concat())?)
    };
    for entity in &mut entities {
        (entity.start, entity.end) =
            (start + entity.start.saturating_sub(head), start + entity.end.saturating_sub(head));
    }
    entities.retain(|entity| entity.end > chunk.range.start && entity.start < chunk.range.end);
    Ok(entities)
}

fn name_the_file(error: Error, reader: &Reader<impl Read>) -> Error {
    match error {
        Error::TooLarge => Error::file(reader.path)(io::Error::other("one value in it is tens of megabytes long.")),
        other => other,
    }
}

fn between_characters(text: &[u16], at: usize) -> usize {
    text.get(at).map_or(text.len(), |unit| at + usize::from(matches!(unit, 0xDC00..=0xDFFF)))
}

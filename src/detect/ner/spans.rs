//! Choosing among spans that overlap.

use std::ops::Range;

use crate::{detect::Entity, label::Label};

/// A run of words in one window.
pub struct Span {
    pub words: Range<usize>,
    pub label: Label,
    pub score: f32,
}

/// Takes spans best first, passing over those that overlap a taken one. Of equals, the earlier candidate wins.
pub fn best(mut candidates: Vec<Span>, words: usize) -> Vec<Span> {
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut taken = vec![false; words];
    candidates.retain(|span| {
        let place = &mut taken[span.words.clone()];
        let free = !place.contains(&true);
        if free {
            place.fill(true);
        }
        free
    });
    candidates
}

/// Where two windows disagree about a value, covers all that either saw, under the surer one's label.
pub fn join(mut entities: Vec<Entity>) -> Vec<Entity> {
    entities.sort_by_key(|entity| entity.start);
    entities.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
            if next.confidence > kept.confidence {
                (kept.label, kept.confidence) = (next.label.clone(), next.confidence);
            }
        }
        overlaps
    });
    entities
}

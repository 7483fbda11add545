use crate::label::Label;
use std::ops::Range;

/// What found an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Rule,
    Model,
}

/// A stretch of text that holds personal data or a secret. Offsets count UTF-16 units.
#[derive(Clone, Debug, PartialEq)]
pub struct Entity {
    pub start: usize,
    pub end: usize,
    pub label: Label,
    pub confidence: f32,
    pub source: Source,
    /// An agent needs this kind of value to work, and it names nobody: a date that is no date of
    /// birth, or a loopback or private address. The default policy lets it pass.
    pub routine: bool,
}

impl Entity {
    /// An entity that a rule is sure of.
    pub fn certain(range: Range<usize>, label: Label) -> Self {
        Self { start: range.start, end: range.end, label, confidence: 1.0, source: Source::Rule, routine: false }
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

//! What a host adds to the texts of a conversation.

use std::ops::Range;

use super::Compaction;

/// How to tell a host's additions from what people and tools wrote.
#[derive(Clone, Copy)]
pub struct Markers {
    /// Where in a prompt the part is that its author wrote.
    pub as_typed: fn(&[u16]) -> Range<usize>,
    /// `None` if it never cuts a text that it sends again.
    pub compaction: Option<&'static Compaction>,
}

impl Markers {
    /// For a host that adds nothing, and where there is no host.
    pub const NONE: Self = Self { as_typed: |text| 0..text.len(), compaction: None };
}

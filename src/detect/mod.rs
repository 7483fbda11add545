//! Text to entities.
//!
//! [`scan`] turns UTF-16 text into [`Entity`] values, each with a [`Label`]. It works on the [`fold`] of the text,
//! one byte for each UTF-16 unit, so offsets need no mapping. The rules are data, in `rules/*.toml`. They also
//! see what escapes [`decode`] to, and each cell of a table under its header. A secret gets the bounds that its
//! format gives it, and people's names are taken where the layout gives them away. [`merge`] joins entities from
//! several sources.
//!
//! ```
//! let text: Vec<u16> = "Write to ann@example.com".encode_utf16().collect();
//! let entities = fogclaw::detect::scan(&text);
//! assert_eq!((entities[0].label.as_str(), entities[0].range()), ("EMAIL", 9..24));
//! ```

mod anchors;
mod blocks;
mod context;
mod decode;
pub mod encoded;
mod entity;
mod escapes;
mod fields;
mod fold;
mod layout;
mod matching;
mod merge;
pub mod ner;
mod numbers;
mod pattern;
mod people;
pub mod placeholder;
pub mod prose;
mod rule;
mod runs;
mod scan;
mod sieve;
mod steps;
mod streets;
pub mod terms;
#[cfg(test)]
mod tests;
mod validate;

pub use decode::{Decoded, decode};
pub use entity::{Entity, Source};
pub use fields::last_header;
pub use fold::{fold, is_word};
pub use merge::merge;
pub use ner::recognizer::{Found, Recognizer, Search};
pub use people::{is_given_name, is_well_known};
pub use scan::scan;
pub use validate::is_valid;

pub use crate::models::Unread;

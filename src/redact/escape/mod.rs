//! A value is read as its source spells it, and written as its target needs it.
//!
//! [`locate`] finds the [`Place`] of each value in a text of some [`Format`]: the [`Escape`]s that lie over it, as a
//! URL's, a JSON string's and a shell's quotes do in `curl -d '{"to": "https://me:…@host"}'`. [`Place::read`] takes
//! them off, and [`fill`] puts them on, changing the quotes round a value if it has no spelling inside them.

mod code;
mod fill;
mod format;
mod guess;
mod place;
mod records;
mod rules;
mod script;
mod url;
mod xml;
mod yaml;

pub use fill::{Change, Filling, fill};
pub use format::Format;
pub use place::{Place, locate};
pub use rules::Escape;

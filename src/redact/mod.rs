//! Entities to placeholders, and back.
//!
//! A [`Policy`] says which entities are hidden. [`redact`] and [`restore`] work on one text and remember nothing.
//! A [`Redactor`] works within a session of the store, at each place where text crosses a boundary: a prompt, a
//! model request, a tool's arguments and result, and a reply.
//!
//! ```
//! use fogclaw::{config::Strategy, detect, redact, text::utf16};
//!
//! let text = utf16("Write to ann@example.org");
//! let redaction = redact::redact(&text, &detect::scan(&text), Strategy::Token);
//! assert_eq!(redaction.text, utf16("Write to [EMAIL_1]"));
//! ```

mod chunked;
mod compaction;
mod escape;
mod file_values;
mod files;
mod forgotten;
mod forms;
mod fragments;
mod hide_all;
mod inspect;
mod json;
mod known;
mod made_up;
mod markers;
mod mentions;
mod names;
mod owner_terms;
mod person;
mod policy;
mod prompt;
mod recovered;
mod repeats;
mod reply;
mod request;
mod respelling;
mod session;
mod shape;
mod spelling;
mod stateless;
mod steps;
mod structure;
#[cfg(test)]
pub(crate) mod tests;
mod tool_args;
mod trie;
mod vault;

pub use chunked::Chunked;
pub use compaction::{Compaction, pattern};
pub use forgotten::fingerprints;
pub use hide_all::hide_all;
pub use inspect::Inspection;
pub use markers::Markers;
pub use mentions::CLOSING;
pub use person::{Held, Person};
pub use policy::{Policy, Tally};
pub use repeats::{Repeats, scan_with_repeats, with_repeats};
pub use reply::Gated;
use request::Origin;
pub use request::{GUIDANCE, Hidden, PLAIN_GUIDANCE, ResultSource};
pub use respelling::Respelled;
pub(crate) use session::Session;
pub use session::{Redactor, audit_name};
pub use stateless::{Redaction, StandIns, find_stand_ins, redact, restore, stand_ins};
pub use steps::Count;
pub use tool_args::{Approval, Delivery, Field, Lasting, Permit, Restored, Sent};

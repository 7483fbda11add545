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

mod access;
mod compaction;
mod conceal;
mod destination;
mod escape;
mod forgotten;
mod forms;
mod fragments;
mod inspect;
mod json;
mod known;
mod memo;
mod names;
mod placeholder;
mod plain;
mod policy;
mod prompt;
mod recovered;
mod repeats;
mod reply;
mod request;
mod series;
mod session;
mod spelling;
mod structure;
#[cfg(test)]
mod tests;
mod tool_args;
mod trie;
mod vault;

pub use conceal::conceal;
pub use forgotten::fingerprints;
pub use inspect::Inspection;
pub(crate) use memo::Memo;
pub use placeholder::entities as placeholder_entities;
pub use plain::{Redaction, find_stand_ins, redact, restore, stand_ins};
pub use policy::{Policy, Tally};
pub use prompt::{Admission, Run};
pub use repeats::{Repeats, with_repeats};
pub use reply::Chat;
use request::Origin;
pub use request::{GUIDANCE, Part};
pub use series::Series;
pub use session::{Redactor, audit_name};
pub use tool_args::{Approval, Field, Release, ToolCall};

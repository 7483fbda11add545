//! Where `OpenClaw` would leak or lose text by itself, and what is done about it.
//!
//! [`Masks`] undoes the host's own masking of secrets, which cannot be written back to a file. [`PdfModel`] keeps the
//! `pdf` tool from uploading a document. [`jobs`] hands a session's level on to the jobs that it schedules.

pub mod jobs;
mod masks;
mod pdf;
mod stubs;

pub use masks::{Masks, StoredCall};
pub use pdf::PdfModel;
use serde_json::Value;

/// Whether `openclaw.json` lets the plugin load and protect.
pub fn is_switched_on(config: &Value) -> bool {
    let plugins = &config["plugins"];
    let entry = &plugins["entries"]["fogclaw"];
    let lists = |key: &str| plugins[key].as_array().map(|ids| (ids.is_empty(), ids.contains(&"fogclaw".into())));
    [&plugins["enabled"], &entry["enabled"], &entry["config"]["enabled"]].iter().all(|enabled| **enabled != false)
        && entry.is_object()
        && lists("deny").is_none_or(|(_, denied)| !denied)
        && lists("allow").is_none_or(|(open, allowed)| open || allowed)
}

//! Tool call to risk level and decision.
//!
//! [`classify`] gives a call its [`Rating`]. Only a destructive one goes further: the owner's hold stops it, or
//! else a second model reviews it, for a [`Ruling`]. [`review`] does that for one call, and a [`Guardian`] does it
//! inside the host, with the owner's messages from the store.
//!
//! ```
//! use fogclaw::guard::{RiskLevel, Setting, classify};
//!
//! let params = serde_json::json!({ "command": "ls | wc -l" });
//! assert_eq!(classify("exec", &params, Setting::default()).level, RiskLevel::Safe);
//! ```

mod endpoint;
mod files;
mod guardian;
mod hold;
mod overrides;
mod own_files;
mod rating;
mod reviewer;
mod ruling;
pub mod shell;
mod standalone;
mod tools;

pub use endpoint::Endpoint;
pub use files::{LONGEST_PATH, resolve};
pub use guardian::{Guardian, Review, Step};
pub use overrides::apply as apply_overrides;
pub use rating::{Rating, RiskLevel};
pub use reviewer::abridge;
pub use ruling::{Decision, REVIEWER_FAILED, Ruling};
pub use standalone::{Call, review};
pub use tools::{Setting, classify, only_reads_here};

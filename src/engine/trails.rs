//! Reading the audit of a state folder, with no agent running.

use std::path::Path;

pub use crate::audit::{Filter, Record, Trail, Verdict};
use crate::{Result, audit::Audit, detect, redact::audit_name, store::Store};

/// Visits the records that `filter` picks. Its session is named as the user knows it.
pub fn records(state: &Path, mut filter: Filter, visit: impl FnMut(Record)) -> Result<()> {
    // A record names a session without the phone number or address in its key.
    let store = Store::new(state);
    if store.exists() {
        filter.session = filter.session.map(|name| audit_name(&store, &name, detect::scan)).transpose()?;
    }
    Audit::new(state).records(&filter, visit)
}

/// Finds each record that was edited, removed or moved.
pub fn verify(state: &Path) -> Result<Verdict> {
    Audit::new(state).verify()
}

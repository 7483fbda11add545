//! Reading the audit of a state folder, with no agent running.

use std::path::Path;

use super::SessionNames;
pub use crate::audit::{Filter, Record, Trail, Verdict};
use crate::{Result, audit::Audit, detect, redact::audit_name, store::Store};

/// Visits the records that `filter` picks. Its session is named as the user knows it.
pub fn records(state: &Path, mut filter: Filter, visit: impl FnMut(Record)) -> Result<()> {
    // A record names a session without the phone number or address in its key.
    let store = Store::new(state);
    if store.exists() {
        let names = SessionNames { key: filter.session, ..SessionNames::NONE };
        filter.session = audit_name(&store, &names, detect::scan)?;
    }
    Audit::new(state).records(&filter, visit)
}

/// Finds each record that was edited, removed or moved.
pub fn verify(state: &Path) -> Result<Verdict> {
    Audit::new(state).verify()
}

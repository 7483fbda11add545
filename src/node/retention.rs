//! The end of a session, and of its values.

use std::path::Path;

use napi_derive::napi;
use serde_json::Value;

use super::{engine::Engine, from_js, in_background, to_js};
use crate::{redact::fingerprints, store::Store};

#[napi(catch_unwind)]
fn forget(state: String, key: Option<String>) -> napi::Result<Value> {
    to_js(Store::new(Path::new(&state)).forget(key.as_deref(), fingerprints)?)
}

#[napi]
impl Engine {
    #[napi(catch_unwind)]
    pub fn end_session(&self, session: Value) -> napi::Result<()> {
        let session = from_js(session)?;
        Ok(self.redactor.store.transact(|store| store.end_session(&session).map(drop))?)
    }

    #[napi(catch_unwind)]
    pub fn delete_session(&self, session: Value) -> napi::Result<()> {
        let session = from_js(session)?;
        Ok(self.redactor.store.transact(|store| store.delete_session(&session, fingerprints))?)
    }

    #[napi(catch_unwind)]
    pub async fn has_idle_sessions(&self) -> napi::Result<bool> {
        let (redactor, days) = (self.redactor.clone(), self.redactor.policy.config.retention_days);
        Ok(!in_background(move || redactor.store.transact(|store| store.idle_sessions(days))).await?.is_empty())
    }

    #[napi(catch_unwind)]
    pub async fn expire(&self, in_host: Vec<String>) -> napi::Result<()> {
        let (redactor, days) = (self.redactor.clone(), self.redactor.policy.config.retention_days);
        let in_host = in_host.into_iter().collect();
        in_background(move || redactor.store.transact(|store| store.expire(days, &in_host, fingerprints))).await
    }
}

//! Tool results and tool calls, with the host's masking undone.

use napi::bindgen_prelude::Utf16String;
use napi_derive::napi;
use serde_json::Value;

use super::{Changes, changes, engine::Engine, from_js, in_background, slices};
use crate::hosts::openclaw::StoredCall;

#[napi(object, object_from_js = false)]
pub struct Repair {
    pub texts: Vec<Option<Utf16String>>,
    pub refusal: Option<String>,
}

#[napi]
impl Engine {
    #[napi(catch_unwind)]
    pub async fn redact_result(&self, session: Value, call: Value, texts: Vec<Utf16String>) -> napi::Result<Changes> {
        let (masks, session, call) = (self.masks.clone(), from_js(session)?, from_js(call)?);
        in_background(move || masks.redact_result(&session, &call, &slices(&texts))).await.map(changes)
    }

    #[napi(catch_unwind)]
    pub fn remember_call(&self, session: Value, id: String, texts: Vec<Utf16String>) -> napi::Result<()> {
        self.masks.remember_call(&from_js(session)?, &id, texts.iter().map(|text| text.to_vec()).collect());
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn remember_message(&self, session_key: String, text: Utf16String) {
        self.masks.remember_message(&session_key, text.to_vec());
    }

    #[napi(catch_unwind)]
    pub async fn unmask(&self, session: Value, call: Value, texts: Vec<Utf16String>) -> napi::Result<Changes> {
        let (masks, session, call) = (self.masks.clone(), from_js(session)?, from_js::<Option<StoredCall>>(call)?);
        let work = move || texts.iter().map(|text| masks.unmask(&session, call.as_ref(), text)).collect();
        in_background(work).await.map(changes)
    }

    #[napi(catch_unwind)]
    pub async fn repair(&self, call: Value, texts: Vec<Utf16String>) -> napi::Result<Repair> {
        let (masks, call) = (self.masks.clone(), from_js(call)?);
        Ok(match in_background(move || masks.repair(&call, &slices(&texts))).await? {
            Ok(texts) => Repair { texts: changes(texts), refusal: None },
            Err(refusal) => Repair { texts: Vec::new(), refusal: Some(refusal) },
        })
    }
}

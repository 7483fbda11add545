//! The bindings to Node, which convert and forward. `ts-shim/addon.ts` has their types.
//!
//! Texts cross as UTF-16, entities as one array of numbers, and everything else as JSON values.
#![allow(
    clippy::needless_pass_by_value,
    dead_code,
    reason = "napi hands over owned values, and registers nothing in a test build"
)]

mod access;
mod commands;
mod engine;
mod guard;
mod library;
mod masks;
mod retention;
mod route;

use napi::bindgen_prelude::Utf16String;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Error, text::Text};

impl From<Error> for napi::Error {
    fn from(error: Error) -> Self {
        Self::from_reason(error.to_string())
    }
}

fn from_js<T: DeserializeOwned>(value: Value) -> napi::Result<T> {
    serde_json::from_value(value).map_err(|error| Error::Argument(error.to_string()).into())
}

fn to_js(value: impl Serialize) -> napi::Result<Value> {
    Ok(serde_json::to_value(value)?)
}

fn slices(texts: &[Utf16String]) -> Vec<&[u16]> {
    texts.iter().map(|text| &text[..]).collect()
}

/// `null` stands for a text that did not change, and so need not cross back.
type Changes = Vec<Option<Utf16String>>;

fn changes(texts: Vec<Option<Text>>) -> Changes {
    texts.into_iter().map(|text| text.map(Utf16String::from)).collect()
}

/// Runs `work` off the event loop. A panic becomes a rejection, without its message, which could quote a text.
async fn in_background<T: Send + 'static>(work: impl FnOnce() -> crate::Result<T> + Send + 'static) -> napi::Result<T> {
    let finished = tokio::task::spawn_blocking(work).await;
    Ok(finished.map_err(|_| napi::Error::from_reason("FogClaw hit an internal error"))??)
}

/// The system's allocator hands a large text's pages back after each call, and getting them again costs as much as
/// the scan.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

//! The bindings to Node, which convert and forward. The build writes their types to `ts-shim/native.d.ts`.
#![allow(
    clippy::needless_pass_by_value,
    dead_code,
    reason = "napi hands over owned values, and registers nothing in a test build"
)]

mod callback;
mod commands;
mod engine;
mod library;
mod router;
mod runtimes;
mod strings;

use crate::Error;

impl From<Error> for napi::Error {
    fn from(error: Error) -> Self {
        Self::from_reason(error.to_string())
    }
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

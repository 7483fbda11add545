//! A voice note or a video on its way to a service that puts it into words, which the host calls itself.

use napi_derive::napi;

use crate::{
    Result,
    engine::{Engine, SessionNames},
    hosts::openclaw::setup,
    text::Json,
};

/// Whose recording it is, and who is to get it.
#[napi(object)]
pub struct Transcription {
    /// All of `openclaw.json`.
    pub host_config: Json,
    pub session: SessionNames,
    pub provider: String,
    pub base_url: Option<String>,
}

/// Fails if the session is local and the service is not.
pub fn check(
    engine: &Engine,
    Transcription { host_config, session, provider, base_url }: &Transcription,
) -> Result<()> {
    let is_local =
        setup::is_local_service(&host_config.0, &setup::router_in(&host_config.0), provider, base_url.as_deref());
    if is_local { Ok(()) } else { engine.check_recording(session, provider) }
}

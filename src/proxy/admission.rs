//! Which requests are turned away, and how that is said.

use hyper::{
    Response, StatusCode,
    header::{CONTENT_LENGTH, CONTENT_TYPE, HOST, HeaderValue, ORIGIN, UPGRADE},
    http::request::Parts,
};

use super::body::{LIMIT, Outgoing};
use crate::{Error, protocol::Protocol};

/// A request that gets an error of ours.
#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    pub message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn too_large() -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "FogClaw takes requests of up to 64 MB, and this one is larger.")
    }

    /// In the shape of the provider's own errors.
    pub fn response(&self, protocol: Protocol) -> Response<Outgoing> {
        let mut response = whole(protocol.error(self.status.as_u16(), &self.message).to_string(), "application/json");
        *response.status_mut() = self.status;
        response
    }
}

/// Trying again would not help, which a status below 500 tells the client.
impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error.to_string())
    }
}

/// A response that is all there.
pub fn whole(body: String, kind: &'static str) -> Response<Outgoing> {
    let mut response = Response::new(Outgoing::Whole(Some(body.into())));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

/// Refuses what a web page may have sent, and what we could not read, by its head alone.
pub fn admit(Parts { headers, uri, .. }: &Parts, port: u16) -> Result<(), Refusal> {
    let is_ours = |host: &HeaderValue| {
        ["127.0.0.1", "localhost"]
            .iter()
            .any(|name| host.as_bytes().eq_ignore_ascii_case(format!("{name}:{port}").as_bytes()))
    };
    if uri.authority().is_some() || headers.get_all(HOST).iter().count() != 1 || !headers.get(HOST).is_some_and(is_ours)
    {
        return Err(Refusal::new(StatusCode::FORBIDDEN, format!("FogClaw answers only at 127.0.0.1:{port}.")));
    }
    if headers.contains_key(ORIGIN) || headers.contains_key("sec-fetch-site") {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "FogClaw does not answer web pages."));
    }
    if headers.get(UPGRADE).is_some_and(|upgrade| upgrade != "h2c") {
        // Codex takes this status as the sign to use HTTP.
        return Err(Refusal::new(StatusCode::UPGRADE_REQUIRED, "FogClaw cannot read a WebSocket. Use HTTP."));
    }
    let length = headers.get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if length.is_some_and(|length| length > LIMIT as u64) { Err(Refusal::too_large()) } else { Ok(()) }
}

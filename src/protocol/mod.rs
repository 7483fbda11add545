//! The providers' requests, replies and streams, to a conversation and back.
//!
//! A [`Route`] says which [`Protocol`] a request speaks. [`Reading`] lists its texts as segments, and writes it again
//! with their changes and every other byte as it was. On the way back, [`Relay`] passes a reply on with the help of a
//! [`Restorer`]: text as it comes, and tool calls once the reply has ended.

mod attached;
mod chat;
mod gemini;
mod json;
mod messages;
mod reading;
mod relay;
mod responses;
mod route;
mod sse;
#[cfg(test)]
mod tests;

pub use reading::Reading;
pub use relay::{Relay, Restorer};
pub use route::{Route, Task};
use serde_json::{Value, json};
pub use sse::{Event, Events};

use crate::Error;

/// The format in which a client and its provider talk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// Anthropic's Messages.
    Messages,
    /// `OpenAI`'s Chat Completions.
    Chat,
    /// `OpenAI`'s Responses.
    Responses,
    /// Google's Gemini.
    Gemini,
}

impl Protocol {
    /// As its provider calls it.
    pub fn title(self) -> &'static str {
        ["Anthropic Messages", "OpenAI Chat Completions", "OpenAI Responses", "Gemini"][self as usize]
    }

    /// The provider whose protocol it is, as the settings name it.
    pub fn provider(self) -> &'static str {
        ["anthropic", "openai", "openai", "gemini"][self as usize]
    }

    /// The body of an error with this HTTP status, as its provider would send it.
    pub fn error(self, status: u16, message: &str) -> Value {
        let (kind, code) = match status {
            403 => ("permission_error", "PERMISSION_DENIED"),
            404 => ("not_found_error", "NOT_FOUND"),
            413 => ("request_too_large", "INVALID_ARGUMENT"),
            500.. => ("api_error", "UNAVAILABLE"),
            _ => ("invalid_request_error", "INVALID_ARGUMENT"),
        };
        match self {
            Self::Messages => json!({ "type": "error", "error": { "type": kind, "message": message } }),
            Self::Gemini => json!({ "error": { "code": status, "message": message, "status": code } }),
            Self::Chat | Self::Responses => {
                json!({ "error": { "message": message, "type": kind, "param": null, "code": "fogclaw" } })
            }
        }
    }

    /// The same, in a stream that has begun.
    pub fn error_event(self, message: &str) -> Event {
        match self {
            Self::Messages => Event::named(&self.error(502, message)),
            Self::Responses => {
                let error = json!({ "code": "server_error", "message": message });
                Event::named(&json!({ "type": "response.failed", "response": { "status": "failed", "error": error } }))
            }
            Self::Chat | Self::Gemini => Event::plain(self.error(502, message).to_string()),
        }
    }
}

/// A whole reply that says `text`, as if `model` had.
pub fn reply(route: &Route, model: &str, text: &str) -> Value {
    match route.protocol {
        Protocol::Messages => messages::reply::saying(model, text),
        Protocol::Chat => chat::reply::saying(model, text),
        Protocol::Responses => responses::reply::saying(model, text),
        Protocol::Gemini => gemini::reply::saying(route, text),
    }
}

/// The same as a stream.
pub fn stream(route: &Route, model: &str, text: &str) -> Vec<Event> {
    match route.protocol {
        Protocol::Messages => messages::reply::streaming(model, text),
        Protocol::Chat => chat::reply::streaming(model, text),
        Protocol::Responses => responses::reply::streaming(model, text),
        Protocol::Gemini => vec![Event::plain(gemini::reply::saying(route, text).to_string())],
    }
}

/// An id for something that we add to a reply.
fn new_id(prefix: &str) -> String {
    format!("{prefix}{}", hex::encode(&crate::text::Key::random().0[..12]))
}

/// It quotes nothing of the text, which could be a value.
fn unreadable(what: &str) -> Error {
    Error::Refused(format!("FogClaw cannot read {what}, so it was not passed on."))
}

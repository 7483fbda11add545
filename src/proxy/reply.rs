//! A provider's response on its way back to the client.

use std::{
    io::{self, BufReader, Read},
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::{Buf, Bytes};
use hyper::{HeaderMap, Response, StatusCode, header::CONTENT_TYPE};
use tokio::{runtime::Handle, sync::mpsc};

use super::{
    admission::Refusal,
    body::{self, Outgoing},
    models::Providers,
    upstream::passed_on,
};
use crate::{
    Error, Result,
    engine::{Engine, Replying, Settled, ToolUse},
    protocol::{Event, Events, Protocol, Relay, Restorer, Route},
    text::Text,
};

/// While calls are held back, the client hears from us this often, so that it does not give up.
const KEEP_ALIVE: Duration = Duration::from_secs(5);
const QUEUED_EVENTS: usize = 64;

type Sender = mpsc::Sender<io::Result<Bytes>>;

/// What restores one reply.
pub struct Returning {
    pub engine: Arc<Engine>,
    pub replying: Replying,
    pub models: Providers,
    pub route: Route,
    /// The client asked for a stream.
    pub streams: bool,
    /// A later request may name the reply in the place of its history.
    pub is_kept: bool,
}

impl Restorer for Returning {
    fn piece(&self, text: Text) -> Result<(Text, Text)> {
        self.engine.restore_text(&self.replying, text, true)
    }

    fn whole(&self, text: Text) -> Result<Text> {
        Ok(self.engine.restore_text(&self.replying, text, false)?.0)
    }

    fn settle(&self, texts: Vec<Text>, calls: &[ToolUse]) -> Result<Settled> {
        self.engine.close_turn(&self.replying, texts, calls, &self.models)
    }

    fn kept_as(&self, id: &str) -> Result<()> {
        if self.is_kept && !id.is_empty() { self.engine.note_kept_reply(&self.replying, id) } else { Ok(()) }
    }
}

/// A panic's message could quote a text.
pub fn internal_error() -> Refusal {
    Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "FogClaw hit an internal error.")
}

/// With its status and its headers. Without `returning` its body is as it came.
pub async fn pass_on(response: reqwest::Response, returning: Option<Returning>) -> Result<Response<Outgoing>, Refusal> {
    let (status, headers) = (response.status(), response.headers().clone());
    let kind = headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    let is_stream =
        |returning: &Returning| kind.contains("event-stream") || (returning.streams && !kind.contains("json"));
    let (sender, receiver) = mpsc::channel(QUEUED_EVENTS);
    let source = Source { response, runtime: Handle::current(), client: sender.clone(), unread: Bytes::new() };
    let (passed, own) = (passed_on(&headers), headers.clone());
    let body = match returning {
        Some(returning) if is_stream(&returning) => {
            tokio::task::spawn_blocking(move || stream(&returning, &own, source, &sender));
            Outgoing::Stream(receiver)
        }
        returning => {
            let read = tokio::task::spawn_blocking(move || whole(returning.as_ref(), &own, source))
                .await
                .map_err(|_| internal_error())?;
            Outgoing::Whole(Some(
                read.map_err(|error| Refusal::new(StatusCode::BAD_GATEWAY, error.to_string()))?.into(),
            ))
        }
    };
    let mut response = Response::new(body);
    (*response.status_mut(), *response.headers_mut()) = (status, passed);
    Ok(response)
}

fn broken(error: &io::Error) -> Error {
    Error::Refused(format!("FogClaw could not read the provider's reply: {error}."))
}

fn whole(returning: Option<&Returning>, headers: &HeaderMap, source: Source) -> Result<Vec<u8>> {
    let bytes =
        body::decoded(headers, source).and_then(|body| body::read_whole(body, 0)).map_err(|error| broken(&error))?;
    let Some(returning) = returning else { return Ok(bytes) };
    Ok(Relay::new(&returning.route, returning).whole(&String::from_utf8_lossy(&bytes))?.into())
}

fn stream(returning: &Returning, headers: &HeaderMap, source: Source, client: &Sender) {
    let protocol = returning.route.protocol;
    let send = |events: Vec<Event>| {
        client.blocking_send(Ok(events.iter().map(ToString::to_string).collect::<String>().into())).is_ok()
    };
    let relay = || {
        let mut events = Events(BufReader::new(body::decoded(headers, source).map_err(|error| broken(&error))?));
        let (mut relay, mut last_sent) = (Relay::new(&returning.route, returning), Instant::now());
        while let Some(event) = events.read().map_err(|error| broken(&error))? {
            let mut out = relay.event(event)?;
            // Google's library stumbles over a comment.
            if out.is_empty() && last_sent.elapsed() > KEEP_ALIVE && protocol != Protocol::Gemini {
                out.push(Event { head: ": waiting\n".into(), data: None });
            }
            if !out.is_empty() {
                last_sent = Instant::now();
                send(out);
            }
        }
        relay.end()
    };
    let failure = match std::panic::catch_unwind(std::panic::AssertUnwindSafe(relay)) {
        Ok(Ok(rest)) => {
            send(rest);
            return;
        }
        Ok(Err(error)) => error.to_string(),
        Err(_) => internal_error().message,
    };
    send(vec![protocol.error_event(&failure)]);
}

/// A response's bytes, for a thread that may wait. They end in an error once the client has gone.
struct Source {
    response: reqwest::Response,
    runtime: Handle,
    client: Sender,
    unread: Bytes,
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let next = self.runtime.block_on(async {
                tokio::select! {
                    biased;
                    () = self.client.closed() => Err(io::Error::other("the client has gone")),
                    chunk = self.response.chunk() => chunk.map_err(|_| io::Error::other("it broke off")),
                }
            });
            let Some(chunk) = next? else { return Ok(0) };
            self.unread = chunk;
        }
        let length = buffer.len().min(self.unread.len());
        self.unread.copy_to_slice(&mut buffer[..length]);
        Ok(length)
    }
}

//! A provider's response on its way back to the client.

use std::{
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures_util::TryStreamExt;
use hyper::{Response, StatusCode, header::CONTENT_TYPE};
use tokio::{io::AsyncReadExt, sync::mpsc, task::spawn_blocking};
use tokio_util::io::StreamReader;

use super::{
    admission::Refusal,
    body::{self, Decoded, Outgoing},
    models::Providers,
    upstream::passed_on,
};
use crate::{
    Result,
    engine::{Engine, Replying, Settled, ToolUse},
    protocol::{Event, Events, Protocol, Relay, Restorer},
    text::Text,
};

/// While calls are held back, the client hears from us this often, so that it does not give up.
const KEEP_ALIVE: Duration = Duration::from_secs(5);
const QUEUED_EVENTS: usize = 64;
const READ_BYTES: usize = 16 << 10;

/// What restores one reply.
pub struct Returning {
    pub engine: Arc<Engine>,
    pub replying: Replying,
    pub models: Providers,
    pub protocol: Protocol,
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
    let bytes = StreamReader::new(response.bytes_stream().map_err(|_| io::Error::other("it broke off")));
    let source = body::decoded(&headers, bytes).map_err(broken)?;
    let body = match returning {
        Some(returning) if is_stream(&returning) => {
            let (client, receiver) = mpsc::channel(QUEUED_EVENTS);
            tokio::spawn(async move {
                let protocol = returning.protocol;
                tokio::select! {
                    () = client.closed() => {}
                    outcome = stream(returning, source, &client) => {
                        send(&client, outcome.err().map(|failure| protocol.error_event(&failure.message)).as_slice()).await;
                    }
                }
            });
            Outgoing::Stream(receiver)
        }
        Some(returning) => {
            let bytes = body::read_whole(source, 0).await.map_err(broken)?;
            let restore =
                move || Relay::new(returning.protocol, Box::new(returning)).whole(&String::from_utf8_lossy(&bytes));
            let restored = spawn_blocking(restore).await.map_err(|_| internal_error())?;
            Outgoing::Whole(Some(
                restored.map_err(|error| Refusal::new(StatusCode::BAD_GATEWAY, error.to_string()))?.into(),
            ))
        }
        None => Outgoing::Whole(Some(body::read_whole(source, 0).await.map_err(broken)?.into())),
    };
    let mut response = Response::new(body);
    (*response.status_mut(), *response.headers_mut()) = (status, passed_on(&headers));
    Ok(response)
}

fn broken(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(StatusCode::BAD_GATEWAY, format!("FogClaw could not read the provider's reply: {error}."))
}

/// A client that has gone is noticed elsewhere.
async fn send(client: &mpsc::Sender<Bytes>, events: &[Event]) {
    if !events.is_empty() {
        client.send(events.iter().map(ToString::to_string).collect::<String>().into()).await.ok();
    }
}

async fn stream(returning: Returning, mut source: Decoded<'_>, client: &mpsc::Sender<Bytes>) -> Result<(), Refusal> {
    let protocol = returning.protocol;
    let (mut relay, mut events) = (Relay::new(protocol, Box::new(returning)), Events::default());
    let (mut buffer, mut last_sent) = (vec![0; READ_BYTES], Instant::now());
    loop {
        let length = source.read(&mut buffer).await.map_err(broken)?;
        let arrived = events.read(&buffer[..length]).map_err(broken)?;
        let work = move || {
            let mut out = Vec::new();
            let passed = arrived.into_iter().try_for_each(|event| relay.event(event).map(|more| out.extend(more)));
            let ended =
                passed.and_then(|()| if length == 0 { relay.end().map(|rest| out.extend(rest)) } else { Ok(()) });
            (relay, out, ended)
        };
        let (mut out, outcome);
        (relay, out, outcome) = spawn_blocking(work).await.map_err(|_| internal_error())?;
        // Google's library stumbles over a comment.
        if out.is_empty() && last_sent.elapsed() > KEEP_ALIVE && protocol != Protocol::Gemini {
            out.push(Event { head: ": waiting\n".into(), data: None });
        }
        last_sent = if out.is_empty() { last_sent } else { Instant::now() };
        send(client, &out).await;
        outcome?;
        if length == 0 {
            return Ok(());
        }
    }
}

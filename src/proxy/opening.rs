//! From a client's request to the one that its provider gets.

use std::{io, sync::Arc};

use bytes::Bytes;
use hyper::{Response, StatusCode, http::request::Parts};

use tokio::runtime::Handle;

use super::{
    Shared,
    admission::{Refusal, whole},
    body::{self, Outgoing},
    caller,
    models::Providers,
    reply::Returning,
    upstream::Upstream,
};
use crate::{
    engine::{Opened, Purpose, Turn},
    protocol::{self, Protocol, Reading, Route, Task},
};

/// A request that has been admitted.
pub struct Admitted {
    pub head: Parts,
    /// Without the start that names its server.
    pub path: String,
    pub route: Route,
    pub upstream: Upstream,
    pub body: Bytes,
}

/// What is to be done with one.
pub enum Plan {
    Answer(Response<Outgoing>),
    Forward(Box<Forward>),
}

/// A request for a provider.
pub struct Forward {
    pub request: reqwest::RequestBuilder,
    /// The provider's name.
    pub provider: String,
    /// For a request that must stay local: what to say if its server does not answer.
    pub when_down: Option<String>,
    /// For a reply that is to be restored.
    pub returning: Option<Returning>,
}

pub fn open(shared: &Arc<Shared>, Admitted { head, path, route, upstream, body }: Admitted) -> Result<Plan, Refusal> {
    let text = text_of(&head, &body)?;
    drop(body);
    let mut reading = Reading::new(&route, if head.method == "GET" && text.is_empty() { "{}" } else { &text })?;
    let named = caller::named_agent(&head.headers);
    let engine = shared.engine(named.unwrap_or_else(|| caller::likely_agent(route.protocol, &reading.tools)))?;
    engine.model_warning().inspect(|warning| (shared.options.warn)(warning));
    let caller = caller::caller(&head, &reading, shared.options.is_owners);
    let is_kept = reading.is_kept && (caller.conversation.is_none() || caller.continues.is_some());
    let asked = format!("{}/{}", upstream.name, reading.model);
    let mut turn = Turn {
        caller,
        purpose: match route.task {
            // An agent offers its tools in every step of the conversation itself.
            Task::Generate
                if named.is_none()
                    || !reading.tools.is_empty()
                    || reading.segments.iter().any(|it| it.tool.is_some()) =>
            {
                Purpose::Converse
            }
            Task::Generate | Task::Process => Purpose::Aside,
            Task::Embed | Task::Account => Purpose::Embed,
        },
        model: asked.clone(),
        base_url: upstream.provider.base_url.clone(),
        cwd: shared.options.cwd.clone(),
        segments: std::mem::take(&mut reading.segments),
        attachments: std::mem::take(&mut reading.attachments),
        always_guides: named.is_some(),
    };
    shared.hosting.get().map_or(Ok(()), |hosting| hosting(&mut turn))?;
    let models = Providers { shared: shared.clone(), own: Some((upstream.clone(), head.headers.clone())) };
    let (prepared, replying) = match engine.open_turn(turn, &models)? {
        Opened::Answered(text) => return Ok(Plan::Answer(answer(&route, &head, &reading, &text))),
        Opened::Send(opened) => *opened,
    };
    if let Some(failure) = prepared.failure {
        return Err(Refusal::new(StatusCode::BAD_REQUEST, failure));
    }

    let (is_clients_own, streams, own_model) = (prepared.model == asked, reading.streams, reading.model.clone());
    let (upstream, model, path, query) = if is_clients_own {
        (upstream, own_model.as_str(), path, head.uri.query())
    } else {
        let (other, model) =
            shared.upstreams.of_model(&prepared.model).map_err(|why| Refusal::new(StatusCode::BAD_REQUEST, why))?;
        (other, model, rerouted(&route, &path, model)?, asks_for_events(&head).then_some("alt=sse"))
    };
    let sent = reading.write(prepared.changes, prepared.replacements, model, prepared.guidance.as_deref())?;
    let url = upstream.url(&path, query)?;
    let request = shared.upstreams.client(&url, replying.is_local)?.request(head.method.clone(), url);
    let request = request.headers(upstream.headers(&head.headers, route.protocol, is_clients_own)?);
    let returning = (route.task == Task::Generate).then(|| Returning {
        engine: engine.clone(),
        replying,
        models,
        protocol: route.protocol,
        streams,
        is_kept,
    });
    Ok(Plan::Forward(Box::new(Forward {
        request: if head.method == "GET" { request } else { request.body(sent) },
        provider: upstream.name,
        when_down: prepared.when_down,
        returning,
    })))
}

fn text_of(head: &Parts, body: &[u8]) -> Result<String, Refusal> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Refusal::new(
            StatusCode::BAD_REQUEST,
            format!("FogClaw cannot read this request, so it was not passed on: {why}."),
        )
    };
    match body::decoded(&head.headers, body)
        .and_then(|decoded| Handle::current().block_on(body::read_whole(decoded, body.len())))
    {
        Ok(bytes) => String::from_utf8(bytes).map_err(|_| unreadable(&"it is not UTF-8")),
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(Refusal::too_large()),
        Err(error) => Err(unreadable(&error)),
    }
}

fn asks_for_events(head: &Parts) -> bool {
    head.uri.query().is_some_and(|query| query.split('&').any(|pair| pair == "alt=sse"))
}

/// The path for another server's model. Protocols are not translated.
fn rerouted(route: &Route, path: &str, model: &str) -> Result<String, Refusal> {
    if matches!(route.task, Task::Embed | Task::Account) || route.is_enveloped {
        let what = if route.is_enveloped {
            "speak the protocol of a Gemini subscription"
        } else {
            "stand in for this service"
        };
        let why =
            format!("FogClaw must keep this on your local model, which cannot {what}. Nothing went to the cloud.");
        return Err(Refusal::new(StatusCode::BAD_REQUEST, why));
    }
    Ok(match path.rsplit_once(':').filter(|_| route.protocol == Protocol::Gemini) {
        Some((_, verb)) => format!("/v1beta/models/{model}:{verb}"),
        None => format!("/v1{}", path.strip_prefix("/v1").unwrap_or(path)),
    })
}

/// A reply of our own, in the form that the client asked for.
fn answer(route: &Route, head: &Parts, reading: &Reading, text: &str) -> Response<Outgoing> {
    let reply = || protocol::reply(route, &reading.model, text);
    match (reading.streams, route.protocol) {
        (false, _) => whole(reply().to_string(), "application/json"),
        (true, Protocol::Gemini) if !asks_for_events(head) => whole(format!("[{}]", reply()), "application/json"),
        (true, _) => whole(
            protocol::stream(route, &reading.model, text).iter().map(ToString::to_string).collect(),
            "text/event-stream",
        ),
    }
}

//! One request and its response. If the client goes away, all of this is dropped, and the provider's request with it.

use std::{sync::Arc, time::Duration};

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::{Request, Response, StatusCode, body::Incoming, http::request::Parts};
use serde_json::json;

use super::{
    HEALTH_PATH, Shared,
    admission::{Refusal, admit, whole},
    body::{LIMIT, Outgoing},
    caller::usual_protocol,
    opening::{Admitted, Forward, Plan, open},
    reply,
};
use crate::protocol::{Protocol, Route};

/// For a body that a program on this machine sends.
const PATIENCE: Duration = Duration::from_mins(1);

pub async fn answer(shared: Arc<Shared>, request: Request<Incoming>) -> Response<Outgoing> {
    let (head, body) = request.into_parts();
    let usual = usual_protocol(&head);
    let route = Route::of(head.method.as_str(), shared.upstreams.split(head.uri.path()).1, usual);
    let protocol = route.as_ref().map_or(usual, |route| route.protocol);
    exchange(shared, head, route, body).await.unwrap_or_else(|refusal| refusal.response(protocol))
}

async fn exchange(
    shared: Arc<Shared>,
    head: Parts,
    route: Option<Route>,
    body: Incoming,
) -> Result<Response<Outgoing>, Refusal> {
    admit(&head, shared.port)?;
    let (mounted, path) = shared.upstreams.split(head.uri.path());
    if path == HEALTH_PATH || (head.method == "HEAD" && ["", "/", "/api/hello"].contains(&path)) {
        let (guardian, router) = (shared.config.guardian.enabled, shared.config.router.enabled);
        return Ok(whole(
            json!({ "fogclaw": env!("CARGO_PKG_VERSION"), "guardian": guardian, "router": router }).to_string(),
            "application/json",
        ));
    }
    // The path is not quoted, since it could hold a value.
    let route = route.ok_or_else(|| {
        Refusal::new(StatusCode::NOT_FOUND, "FogClaw cannot read requests to this path, so it was not passed on.")
    })?;
    let (protocol, path) = (route.protocol, path.to_owned());
    let upstream = mounted.unwrap_or_else(|| shared.upstreams.usual(&route, &head.headers));

    let turn = shared.preparing.0.acquire().await;
    let body = match tokio::time::timeout(PATIENCE, Limited::new(body, LIMIT).collect()).await {
        Ok(Ok(body)) => body.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(Refusal::too_large()),
        _ => return Err(Refusal::new(StatusCode::BAD_REQUEST, "FogClaw did not get all of this request.")),
    };
    let (admitted, for_thread) = (Admitted { head, path, route, upstream, body }, shared.clone());
    let plan = shared
        .preparing
        .1
        .spawn_blocking(move || open(&for_thread, admitted))
        .await
        .map_err(|_| reply::internal_error())??;
    drop(turn);
    match plan {
        Plan::Answer(response) => Ok(response),
        Plan::Forward(forward) => send(*forward, protocol).await,
    }
}

async fn send(
    Forward { request, provider, when_down, returning }: Forward,
    protocol: Protocol,
) -> Result<Response<Outgoing>, Refusal> {
    let failed = |why: String| Refusal::new(StatusCode::BAD_GATEWAY, why);
    let for_good = |why: String| Refusal::new(StatusCode::BAD_REQUEST, why);
    let response = request.send().await.map_err(|error| {
        let cause = std::iter::successors(Some(&error.without_url() as &dyn std::error::Error), |error| error.source())
            .last()
            .map(ToString::to_string);
        when_down.clone().map_or_else(
            || failed(format!("FogClaw cannot reach the provider `{provider}`: {}.", cause.unwrap_or_default())),
            for_good,
        )
    })?;
    match response.status().as_u16() {
        // The client would follow it with the request as it wrote it.
        300..400 => {
            Err(failed(format!("The provider `{provider}` redirects elsewhere. Give FogClaw its new address.")))
        }
        404 | 405 | 501 if when_down.is_some() => Err(for_good(format!(
            "FogClaw keeps this session on your local server `{provider}`, which lacks that model or the {} protocol. \
             Protocols are not translated. Nothing went to the cloud.",
            protocol.title()
        ))),
        status => reply::pass_on(response, returning.filter(|_| status < 300)).await,
    }
}

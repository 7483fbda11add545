//! The session's own model as the reviewer, behind a proxy.

use std::{
    net::{Ipv4Addr, TcpListener},
    sync::mpsc,
    time::Duration,
};

use http_body_util::BodyExt;
use hyper::{Request, StatusCode, body::Incoming};
use serde_json::{Value, json};

use super::{Options, Proxy, admission::whole, server, trial::fetch};

/// A proxy in front of a model that always wants to push, passes that as a reviewer, and cannot stop thinking.
struct Bench {
    url: String,
    /// Each review, once the model has finished it. A request that is aborted never gets that far.
    reviews: mpsc::Receiver<Value>,
    _parts: (Proxy, tempfile::TempDir),
}

impl Bench {
    fn new(timeout_ms: u64, load: Duration) -> Self {
        let (state, listener) = (tempfile::tempdir().unwrap(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
        let proxy = Proxy::start(Options {
            settings: json!({ "model": "none", "guardian": { "enabled": true, "timeoutMs": timeout_ms } }),
            state: state.path().join("state"),
            port: 0,
            cwd: Some(state.path().to_string_lossy().into()),
            is_owners: true,
            warn: Box::new(|_| {}),
        })
        .unwrap();
        let url = proxy.front("mine", &format!("http://{}", listener.local_addr().unwrap())).unwrap();
        let (sender, reviews) = mpsc::channel();
        let answer = move |request: Request<Incoming>| {
            let sender = sender.clone();
            async move {
                let body: Value = serde_json::from_slice(&request.collect().await.unwrap().to_bytes()).unwrap();
                let refuses = body["reasoning_effort"] == "none";
                let message = if body["tools"].is_array() {
                    let function = json!({ "name": "bash", "arguments": r#"{"command":"git push --force"}"# });
                    json!({ "role": "assistant", "tool_calls": [{ "id": "1", "type": "function", "function": function }] })
                } else {
                    tokio::time::sleep(load).await;
                    drop(sender.send(body));
                    json!({ "role": "assistant", "content": r#"{"decision":"pass"}"# })
                };
                let reply = json!({ "choices": [{ "index": 0, "message": message, "finish_reason": "stop" }] });
                let mut response = whole(reply.to_string(), "application/json");
                *response.status_mut() = if refuses { StatusCode::BAD_REQUEST } else { StatusCode::OK };
                response
            }
        };
        server::serve(&proxy.runtimes[0], listener, answer).unwrap();
        Self { url: url + "/v1/chat/completions", reviews, _parts: (proxy, state) }
    }

    /// The reply to the last of these messages, which are the user's and the model's in turn.
    fn reply(&self, texts: &[&str]) -> Value {
        let roles = ["user", "assistant"].into_iter().cycle();
        let messages: Vec<_> = roles.zip(texts).map(|(role, text)| json!({ "role": role, "content": text })).collect();
        let tools = json!([{ "type": "function", "function": { "name": "bash" } }]);
        let body = json!({ "model": "big", "messages": messages, "tools": tools });
        fetch(&self.url, Some(&body)).unwrap()["choices"][0]["message"].take()
    }
}

#[test]
fn the_sessions_model_reviews_redacted_text_and_is_first_asked_not_to_think() {
    let bench = Bench::new(20_000, Duration::ZERO);
    let reply = bench.reply(&["Force the branch of ann@corp.example.org"]);
    assert!(reply["tool_calls"].is_array(), "{reply}");
    let reviews: Vec<_> = bench.reviews.try_iter().collect();
    assert_eq!(reviews.iter().map(|body| body["reasoning_effort"].as_str()).collect::<Vec<_>>(), [Some("none"), None]);
    assert!(reviews.iter().all(|body| body["model"] == "big" && body.to_string().contains("[EMAIL_1]")));
}

#[test]
fn a_time_out_aborts_no_load_and_the_owner_can_approve_the_call() {
    let bench = Bench::new(50, Duration::from_secs(1));
    let reply = bench.reply(&["Force it"]);
    let refusal = reply["content"].as_str().unwrap();
    assert!(refusal.contains("it timed out"), "{refusal}");
    bench.reviews.recv_timeout(Duration::from_secs(20)).unwrap();

    let command = refusal.split('`').nth(1).unwrap();
    assert!(bench.reply(&["Force it", refusal, command]).to_string().contains("is approved"));
    let reply = bench.reply(&["Force it", refusal, command, "That is approved.", "Try again"]);
    assert!(reply["tool_calls"].is_array(), "{reply}");
}

//! The streams in `__test__/streams` follow each provider's reference. Each has signed reasoning, a text with
//! placeholders, and two calls.

use serde_json::{Value, json};

use super::{Event, Events, Protocol, Reading, Relay, Restorer, Route};
use crate::{
    Result,
    conversation::{Change, Part, Replacement, Settled, ToolUse},
    detect::placeholder,
    text::{Text, utf8, utf16},
};

const STREAMS: [(&str, &str); 4] = [
    ("/v1/messages", include_str!("../../__test__/streams/messages.sse")),
    ("/v1/chat/completions", include_str!("../../__test__/streams/chat.sse")),
    ("/v1/responses", include_str!("../../__test__/streams/responses.sse")),
    ("/v1beta/models/m:streamGenerateContent", include_str!("../../__test__/streams/gemini.sse")),
];

/// Knows one value, and lets all calls run or none.
struct Ann {
    blocks: bool,
}

fn restored(text: &str) -> String {
    text.replace("[EMAIL_1]", "ann@example.org")
}

impl Restorer for Ann {
    fn piece(&self, mut text: Text) -> Result<(Text, Text)> {
        let waiting = text.split_off(placeholder::loose::unfinished(&text));
        Ok((self.whole(text)?, waiting))
    }

    fn whole(&self, text: Text) -> Result<Text> {
        Ok(utf16(&restored(&utf8(&text))))
    }

    fn settle(&self, _: Vec<Text>, calls: &[ToolUse]) -> Result<Settled> {
        let new = |call: &ToolUse| {
            let written = call.arguments.as_ref().unwrap().to_string();
            written.contains("[EMAIL_1]").then(|| serde_json::from_str(&restored(&written)).unwrap())
        };
        let blocks = self.blocks && !calls.is_empty();
        Ok(Settled {
            arguments: (!blocks).then(|| calls.iter().map(new).collect()),
            say: blocks.then(|| "Blocked.".into()),
        })
    }

    fn kept_as(&self, _: &str) -> Result<()> {
        Ok(())
    }
}

fn route(path: &str) -> Route {
    Route::of("POST", path, Protocol::Chat).unwrap()
}

/// What the client gets of a stream that arrives in these pieces.
fn relayed<'a>(path: &str, pieces: impl IntoIterator<Item = &'a [u8]>, blocks: bool) -> Vec<Event> {
    let (mut relay, mut out) = (Relay::new(route(path).protocol, Box::new(Ann { blocks })), Vec::new());
    let mut events = Events::default();
    for piece in pieces.into_iter().filter(|piece| !piece.is_empty()).chain([&[][..]]) {
        out.extend(events.read(piece).unwrap().into_iter().flat_map(|event| relay.event(event).unwrap()));
    }
    out.extend(relay.end().unwrap());
    out
}

/// The pieces of the reply's text that an event holds.
fn texts_in(data: &mut Value) -> Vec<&mut Value> {
    let pointer = match data["type"].as_str() {
        Some("content_block_delta") => "/delta/text",
        Some("response.output_text.delta") => "/delta",
        _ if data["choices"].is_array() => "/choices/0/delta/content",
        _ => {
            let parts =
                data.pointer_mut("/candidates/0/content/parts").and_then(Value::as_array_mut).into_iter().flatten();
            return parts.filter(|part| part["thought"].is_null()).filter_map(|part| part.get_mut("text")).collect();
        }
    };
    data.pointer_mut(pointer).into_iter().collect()
}

fn said(events: &[Event]) -> String {
    let data = events.iter().filter_map(|event| serde_json::from_str::<Value>(event.json()).ok());
    data.flat_map(|mut data| {
        texts_in(&mut data).iter().filter_map(|text| text.as_str().map(String::from)).collect::<Vec<_>>()
    })
    .collect()
}

fn written(events: &[Event]) -> String {
    events.iter().map(ToString::to_string).collect()
}

#[test]
fn a_stream_is_restored_but_for_its_reasoning_and_what_the_provider_ran() {
    for (path, stream) in STREAMS {
        let events = relayed(path, [stream.as_bytes()], false);
        let all = written(&events);
        assert!(said(&events).starts_with("Schön 🙂, ann@example.org and [EMAIL_2] a[0] [EMA"), "{all}");
        assert!(all.contains("ann@example.org é") && all.contains("rm -r old"), "{all}");
        assert!(!all.replace("Think of [EMAIL_1]", "").replace("Search [EMAIL_1]", "").contains("_1]"), "{all}");
        let sealed = stream.lines().filter(|line| line.contains("Think of") && !line.contains("response.completed"));
        assert!(sealed.into_iter().all(|line| all.contains(line)), "{all}");
    }
}

#[test]
fn a_stream_that_is_split_at_any_byte_gives_the_same_reply() {
    let mut random = fastrand::Rng::with_seed(14);
    for (path, stream) in STREAMS {
        let whole = relayed(path, [stream.as_bytes()], false);
        for at in 0..stream.len() {
            let (first, rest) = stream.as_bytes().split_at(at);
            let (second, third) = rest.split_at(random.usize(..rest.len().min(8)));
            assert_eq!(relayed(path, [first, second, third], false), whole, "{path} at {at}");
        }
        assert_eq!(relayed(path, [stream.replace('\n', "\r\n").as_bytes()], false), whole);
    }
}

#[test]
fn a_text_that_is_split_into_any_events_gives_the_same_reply_and_waits_only_for_a_placeholder() {
    let mut random = fastrand::Rng::with_seed(14);
    for (path, stream) in STREAMS.iter().cycle().take(200) {
        let mut split = String::new();
        for event in Events::default().read(stream.as_bytes()).unwrap() {
            let mut data: Value = serde_json::from_str(event.json()).unwrap_or_default();
            let mut rest: Vec<_> =
                texts_in(&mut data).first().and_then(|text| text.as_str()).unwrap_or_default().chars().collect();
            split.extend(rest.is_empty().then(|| event.to_string()));
            while !rest.is_empty() {
                *texts_in(&mut data)[0] = rest.drain(..random.usize(1..=rest.len().min(4))).collect::<String>().into();
                split += &event.with(data.to_string()).to_string();
            }
        }
        assert_eq!(said(&relayed(path, [split.as_bytes()], false)), said(&relayed(path, [stream.as_bytes()], false)));
    }
    let mut relay = Relay::new(Protocol::Chat, Box::new(Ann { blocks: false }));
    let mut next = |text: &str| {
        said(&relay.event(Event::plain(json!({ "choices": [{ "delta": { "content": text } }] }).to_string())).unwrap())
    };
    assert_eq!(["a[", "0] [E", "MAIL_1", "] b"].map(&mut next), ["a", "[0] ", "", "ann@example.org b"]);
}

#[test]
fn a_blocked_call_and_those_beside_it_never_reach_the_client() {
    for (path, stream) in STREAMS {
        let events = relayed(path, [stream.as_bytes()], true);
        assert!(said(&events).ends_with("\n\nBlocked."), "{}", written(&events));
        for sign in ["rm -r", "a.txt", "\"tool_use\"", ":\"tool_calls\"", "call_id", "functionCall"] {
            assert!(!written(&events).contains(sign), "{sign}: {}", written(&events));
        }
    }
}

#[test]
fn a_call_in_a_stream_that_breaks_off_never_reaches_the_client_unruled() {
    for (path, stream) in STREAMS {
        for (end, _) in stream.match_indices("\n\n") {
            assert!(!written(&relayed(path, [&stream.as_bytes()[..end]], true)).contains("a.txt"), "{path} at {end}");
        }
    }
}

/// A request in which each text that holds `§` is changed, with the parts of those.
fn with_changes(path: &str, body: &str) -> (String, Vec<Part>) {
    let reading = Reading::new(&route(path), body).unwrap();
    let has_one = |text: &[u16]| utf8(text).contains('§');
    let parts = reading.segments.iter().filter(|segment| has_one(&segment.text)).map(|segment| segment.part).collect();
    let new = |text: &[u16]| {
        has_one(text).then(|| text.iter().map(|unit| if *unit == 0xA7 { 0x21 } else { *unit }).collect())
    };
    let changes = Change::all(reading.segments.iter().map(|segment| new(&segment.text)));
    let model = reading.model.clone();
    (reading.write(changes, Vec::new(), &model, None).unwrap(), parts)
}

#[test]
fn every_text_of_a_request_is_read_and_every_other_byte_stays() {
    use Part::{Arguments, Block, Prompt, RawResult, Reply, System, Tool, Work};
    let requests: [(&str, &str, &[Part]); 5] = [
        (
            "/v1/messages",
            r#"{ "model" : "m", "temperature":1.0, "system":[{"type":"text","text":"§","cache_control":{ "type": "ephemeral" }}],
            "tools":[{"name":"t","description":"§","input_schema":{"maximum":9007199254740991}}], "new":{"a":["§"]}, "messages":[
            {"role":"user","content":"§ \ud83d"},{"role":"user","content":"\u00e9"},
            {"role":"assistant","content":[{"type":"thinking","thinking":"¶","signature":"¶¶"},{"type":"redacted_thinking","data":"¶"},
              {"type":"tool_use","id":"t1","name":"t","input":{"a": "§"}},
              {"type":"web_search_tool_result","content":[{"title":"§","encrypted_content":"¶"}]},{"type":"text","text":"§"}]},
            {"role":"user","content":[{"type":"tool_result","tool_use_id":"t1","content":[{"type":"text","text":"§"}]},
              {"type":"document","source":{"type":"text","data":"§"}},{"type":"text","text":"§","text":"§"}]}]}"#,
            &[System, Tool, Block, Prompt, Arguments, Block, Reply, RawResult, RawResult, Prompt, Prompt],
        ),
        (
            "/v1/chat/completions",
            r#"{"user":"§","messages":[{"role":"system","content":"§"},{"role":"user","name":"§","content":[{"type":"text","text":"§"},
            {"type":"image_url","image_url":{"url":"data:¶"}},{"type":"image_url","image_url":{"url":"https://a/§"}}]},
            {"role":"assistant","reasoning_content":"§","reasoning_details":[{"type":"reasoning.text","text":"¶","signature":"¶"}],
             "tool_calls":[{"id":"c","function":{"name":"t","arguments":"{\"a\":\"§\"}"}}]},{"role":"tool","tool_call_id":"c","content":"§"}]}"#,
            &[Block, System, Block, Prompt, Block, Work, Arguments, RawResult],
        ),
        (
            "/v1/responses/compact",
            r#"{"instructions":"§","input":[{"role":"user","content":"§"},{"type":"reasoning","summary":[{"text":"¶"}],"encrypted_content":"¶"},
            {"type":"custom_tool_call","call_id":"c","name":"t","input":"§"},{"type":"custom_tool_call_output","call_id":"c","output":[{"type":"input_text","text":"§"}]},
            {"type":"mcp_call","name":"t","arguments":"§","output":"§"},{"type":"compaction","encrypted_content":"¶"}]}"#,
            &[System, Prompt, Arguments, RawResult, Block, Block],
        ),
        (
            "/v1internal:countTokens",
            r#"{"request":{"system_instruction":{"parts":[{"text":"§"}]},"contents":[{"parts":[{"text":"§"}]},
            {"role":"model","parts":[{"functionCall":{"name":"t","args":{"a":"§"}},"thoughtSignature":"¶"},{"executableCode":{"code":"§"}}]},
            {"parts":[{"functionResponse":{"name":"t","response":{"output":"§"}}},{"function_response":{"name":"t","response":{"a":1,"b":"§"}}}]}]}}"#,
            &[System, Prompt, Arguments, Block, RawResult, Block],
        ),
        ("/v1/embeddings", r#"{"input":["§","§"]}"#, &[RawResult, RawResult]),
    ];
    for (path, body, parts) in requests {
        assert_eq!(with_changes(path, body), (body.replace('§', "!"), parts.to_vec()));
        let reading = Reading::new(&route(path), body).unwrap();
        assert!(reading.segments.iter().all(|segment| !utf8(&segment.text).contains('¶')), "{path}");
    }
}

#[test]
fn what_cannot_be_read_is_refused() {
    let deep = format!(r#"{{"tools":{}{}}}"#, "[".repeat(100), "]".repeat(100));
    for (path, body) in [
        ("/v1/messages", "[]"),
        ("/v1/messages", "{} {}"),
        ("/v1/messages", &deep),
        ("/v1/embeddings", r#"{"input":[[1,2]]}"#),
        ("/v1/responses", r#"{"background":true}"#),
    ] {
        assert!(Reading::new(&route(path), body).is_err(), "{body}");
    }
    assert!(
        ["/v1/files", "/v1/completions", "/v1beta/models/../../a:generateContent"].iter().all(|path| Route::of(
            "POST",
            path,
            Protocol::Chat
        )
        .is_none())
    );
}

#[test]
fn a_document_becomes_a_text_and_a_picture_another() {
    for (path, body, sent) in [
        (
            "/v1/messages",
            r#"{"messages":[{"content":[{"type":"document","title":"§","cache_control":{"a":1},"source":{"type":"base64","data":"AA"}},{"type":"image","source":{"type":"base64","media_type":"image/gif","data":"BB"}}]}]}"#,
            r#"{"messages":[{"content":[{"type":"text","text":"T","cache_control":{"a":1}},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"CC"}}]}]}"#,
        ),
        (
            "/v1/chat/completions",
            r#"{"messages":[{"content":[{"file":{"filename":"§","file_data":"data:application/pdf;base64,AA"}},{"image_url":{"url":"data:image/gif;base64,BB"}}]}]}"#,
            r#"{"messages":[{"content":[{"type":"text","text":"T"},{"image_url":{"url":"data:image/png;base64,CC"}}]}]}"#,
        ),
        (
            "/v1/responses",
            r#"{"input":[{"content":[{"filename":"§","file_data":"AA"},{"image_url":"data:image\/gif;base64,BB"}]}]}"#,
            r#"{"input":[{"content":[{"type":"input_text","text":"T"},{"image_url":"data:image/png;base64,CC"}]}]}"#,
        ),
        (
            "/v1beta/models/m:generateContent",
            r#"{"contents":[{"parts":[{"inline_data":{"data":"AA"}},{"inlineData":{"mimeType":"image/gif","data":"BB"}}]}]}"#,
            r#"{"contents":[{"parts":[{"text":"T"},{"inlineData":{"mimeType":"image/png","data":"CC"}}]}]}"#,
        ),
    ] {
        let reading = Reading::new(&route(path), body).unwrap();
        assert_eq!(reading.attachments.iter().map(|attachment| &attachment.data).collect::<Vec<_>>(), ["AA", "BB"]);
        let changes = Change::all(reading.segments.iter().map(|segment| Some(segment.text.to_vec())));
        let picture = Replacement::Picture { index: 1, data: "CC".into(), media_type: "image/png".into() };
        let (replacements, model) =
            (vec![Replacement::Text { index: 0, text: "T".into() }, picture], reading.model.clone());
        assert_eq!(reading.write(changes, replacements, &model, None).unwrap(), sent);
    }
}

//! A reply. Each event of a stream is a whole one, with the next parts.

use serde_json::{Value, json};

use crate::{
    Result,
    conversation::{Settled, ToolUse},
    protocol::{
        Event, Route,
        json::{Edits, Node, Object, list},
        relay::{Stream, Texts},
    },
    text::{utf8, utf16},
};

pub fn saying(route: &Route, text: &str) -> Value {
    let candidate =
        json!({ "index": 0, "content": { "role": "model", "parts": [{ "text": text }] }, "finishReason": "STOP" });
    let usage = json!({ "promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0 });
    let reply = json!({ "candidates": [candidate], "usageMetadata": usage });
    if route.is_enveloped { json!({ "response": reply }) } else { reply }
}

/// One reply, or a list of them, which is how a stream comes unless events are asked for.
pub fn whole(texts: &mut Texts, root: Node) -> Result<String> {
    let (mut chunks, mut out) = (Chunks::default(), Vec::new());
    for node in if root.is_list() { root.items() } else { vec![root] } {
        let event = Event::plain(node.0.into());
        chunks.is_last = !root.is_list();
        chunks.event(texts, &event, &Node(event.json()).object(), &mut out)?;
    }
    chunks.end(texts, true, &mut out)?;
    let replies = out.into_iter().filter_map(|event| event.data);
    Ok(if root.is_list() { list(replies) } else { replies.collect() })
}

/// Each with its number.
fn candidates<'a>(data: &Object<'a>) -> Vec<(u64, Node<'a>)> {
    let list =
        if data.get("response").is_object() { data.get("response").get("candidates") } else { data.get("candidates") };
    list.items().into_iter().map(|candidate| (candidate.get("index").number().unwrap_or_default(), candidate)).collect()
}

fn parts(candidate: Node<'_>) -> Vec<Node<'_>> {
    candidate.get("content").get("parts").items()
}

/// The parts that are calls, each with the call itself.
fn calls_in(event: &Event) -> Vec<(Node<'_>, Node<'_>)> {
    let all = candidates(&Node(event.json()).object()).into_iter().flat_map(|(_, candidate)| parts(candidate));
    all.map(|part| (part, part.get("functionCall"))).filter(|(_, call)| !call.is_null()).collect()
}

/// The state of a stream.
#[derive(Default)]
pub struct Chunks {
    /// All since the first call.
    held: Vec<Event>,
    has_calls: bool,
    is_enveloped: bool,
    /// The next event is the last, whether or not it says so.
    is_last: bool,
}

impl Stream for Chunks {
    fn event(&mut self, texts: &mut Texts, event: &Event, data: &Object, out: &mut Vec<Event>) -> Result<()> {
        let (mut edits, candidates) = (Edits::new(event.json()), candidates(data));
        for (index, candidate) in &candidates {
            for part in parts(*candidate).into_iter().map(Node::object).filter(|part| part.get("thought").0 != "true") {
                texts.piece(&mut edits, (*index, 0), part.get("text"))?;
                self.has_calls |= !part.get("functionCall").is_null();
            }
        }
        self.is_enveloped = data.get("response").is_object();
        self.held.push(event.with(edits.finish()));
        if self.is_last || candidates.iter().any(|(_, candidate)| candidate.get("finishReason").is_string()) {
            return self.settle(texts, out);
        }
        if !self.has_calls {
            out.append(&mut self.held);
        }
        Ok(())
    }

    fn end(&mut self, texts: &mut Texts, _: bool, out: &mut Vec<Event>) -> Result<()> {
        // Each call is whole, and not every server says that a reply has finished.
        if self.has_calls {
            return self.settle(texts, out);
        }
        for key in texts.unflushed() {
            let content = json!({ "role": "model", "parts": [{ "text": utf8(&texts.flush(key)) }] });
            let reply = json!({ "candidates": [{ "index": key.0, "content": content }] });
            out.push(Event::plain(if self.is_enveloped { json!({ "response": reply }) } else { reply }.to_string()));
        }
        Ok(())
    }
}

impl Chunks {
    fn settle(&mut self, texts: &mut Texts, out: &mut Vec<Event>) -> Result<()> {
        let held = std::mem::take(&mut self.held);
        self.has_calls = false;
        let read = |(_, call): (Node, Node)| {
            let call = call.object();
            let arguments = if call.get("args").is_null() { Some(json!({})) } else { call.get("args").value() };
            // Arguments that come in pieces are not supported.
            let is_whole = call.get("partialArgs").is_null() && call.get("willContinue").0 != "true";
            ToolUse {
                id: call.get("id").str().into(),
                tool: call.get("name").str().into(),
                arguments: arguments.filter(|_| is_whole),
            }
        };
        let Settled { arguments, mut say } =
            texts.settle(&held.iter().flat_map(calls_in).map(read).collect::<Vec<_>>())?;
        let mut arguments = arguments.into_iter().flatten();
        for (at, event) in held.iter().enumerate() {
            let mut edits = Edits::new(event.json());
            for (part, call) in calls_in(event) {
                match arguments.next() {
                    Some(new) => drop(new.inspect(|new| edits.set(call, "args", new))),
                    None => edits.replace(part, json!({ "text": "" })),
                }
            }
            for (index, candidate) in
                candidates(&Node(event.json()).object()).into_iter().filter(|_| at + 1 == held.len())
            {
                let text = utf8(&[texts.flush((index, 0)), utf16(&say.take().unwrap_or_default())].concat());
                let (part, list) = (json!({ "text": text }), candidate.get("content").get("parts"));
                match () {
                    () if text.is_empty() => {}
                    () if list.is_list() => edits.append(list, &part.to_string()),
                    () => edits.set(candidate, "content", json!({ "role": "model", "parts": [part] })),
                }
            }
            out.push(event.with(edits.finish()));
        }
        Ok(())
    }
}

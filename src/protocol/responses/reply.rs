//! A reply, whole or as a stream of items.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::{
    Result,
    conversation::{Settled, ToolUse},
    protocol::{
        Event,
        json::{Edits, Node, Object, edited, list},
        new_id,
        relay::{FREE_TEXT, Stream, Texts, parse_arguments, spelled},
    },
    text::{Text, utf8},
};

/// The items that a client runs, each with the member that holds its arguments.
const CALLS: [(&str, &str); 6] = [
    ("function_call", "arguments"),
    ("custom_tool_call", FREE_TEXT),
    ("local_shell_call", "action"),
    ("shell_call", "action"),
    ("computer_call", "action"),
    ("apply_patch_call", "operation"),
];

fn message(text: &str) -> Value {
    let part = json!({ "type": "output_text", "text": text, "annotations": [] });
    json!({ "type": "message", "id": new_id("msg_"), "role": "assistant", "status": "completed", "content": [part] })
}

pub fn saying(model: &str, text: &str) -> Value {
    json!({
        "id": new_id("resp_"), "object": "response", "created_at": jiff::Timestamp::now().as_second(), "model": model,
        "status": "completed", "output": [message(text)],
        "usage": { "input_tokens": 0, "output_tokens": 0, "total_tokens": 0 },
    })
}

pub fn streaming(model: &str, text: &str) -> Vec<Event> {
    let whole = saying(model, text);
    let mut begun = whole.clone();
    (begun["status"], begun["output"]) = ("in_progress".into(), json!([]));
    let created = json!({ "type": "response.created", "response": begun });
    let completed = json!({ "type": "response.completed", "response": whole });
    let events = [created].into_iter().chain(message_events(0, &whole["output"][0])).chain([completed]);
    let numbered = |(mut event, number): (Value, u64)| {
        event["sequence_number"] = number.into();
        Event::named(&event)
    };
    events.zip(0..).map(numbered).collect()
}

fn message_events(index: u64, message: &Value) -> Vec<Value> {
    let (part, mut begun) = (&message["content"][0], message.clone());
    (begun["status"], begun["content"]) = ("in_progress".into(), json!([]));
    let of_item =
        |kind: &str, item: &Value| json!({ "type": kind, "sequence_number": 0, "output_index": index, "item": item });
    let of_part = |kind: &str, key: &str, value: &Value| json!({ "type": kind, "sequence_number": 0, "item_id": message["id"], "output_index": index, "content_index": 0, key: value });
    vec![
        of_item("response.output_item.added", &begun),
        of_part(
            "response.content_part.added",
            "part",
            &json!({ "type": "output_text", "text": "", "annotations": [] }),
        ),
        of_part("response.output_text.delta", "delta", &part["text"]),
        of_part("response.output_text.done", "text", &part["text"]),
        of_part("response.content_part.done", "part", part),
        of_item("response.output_item.done", message),
    ]
}

/// The name of a call's tool. An MCP server's may have the name of one of the client's own.
pub fn tool_of(item: &Object) -> String {
    match (item.get("namespace").str(), item.get("name").str()) {
        (_, name) if name.is_empty() => item.kind().trim_end_matches("_call").into(),
        (group, name) if group.starts_with("mcp") => format!("{}__{name}", group.trim_end_matches('_')),
        (_, name) => name.into(),
    }
}

/// The member that holds an item's arguments, if it is a call.
fn arguments_key(item: &Object) -> Option<&'static str> {
    CALLS.iter().find(|(kind, _)| item.kind() == *kind).map(|(_, key)| *key)
}

fn tool_use(item: &Object, key: &str) -> ToolUse {
    let written = item.get(key);
    let arguments = match key {
        FREE_TEXT => Some(json!({ FREE_TEXT: written.str() })),
        _ if written.is_string() => parse_arguments(&written.str()),
        _ => written.value(),
    };
    ToolUse { id: item.get("call_id").str().into(), tool: tool_of(item), arguments }
}

/// Puts new arguments in the place of those under `key`.
fn set_arguments(edits: &mut Edits, holder: &Object, key: &str, new: Option<&Value>) {
    match (new, holder.get(key)) {
        (Some(new), written) if written.is_string() => edits.set_text(written, &spelled(new, key == FREE_TEXT)),
        (Some(new), written) => edits.replace(written, new),
        (None, _) => {}
    }
}

fn restore_message(texts: &mut Texts, edits: &mut Edits, index: u64, item: &Object) -> Result<()> {
    let parts = item.get("content").items().into_iter().filter(|_| item.kind() == "message");
    (0..).zip(parts).try_for_each(|(number, part)| texts.whole(edits, (index, number), part.get("text")))
}

/// What was decided on the calls of a reply.
struct Decided {
    /// By `call_id`. `None` if none may run.
    arguments: Option<BTreeMap<String, Option<Value>>>,
    message: Option<Value>,
}

/// Decides on the calls in a reply's `output` and on the `streamed` ones, and writes the output as the client gets it.
fn settle(texts: &mut Texts, edits: &mut Edits, response: Node, mut streamed: Vec<ToolUse>) -> Result<Decided> {
    let response = response.object();
    let output = response.get("output");
    let mut items = Vec::new();
    for (index, node) in (0..).zip(output.items()) {
        let item = node.object();
        let call = arguments_key(&item).map(|key| tool_use(&item, key));
        streamed.extend(call.filter(|call| !streamed.contains(call)));
        items.push((edited(node, |edits| restore_message(texts, edits, index, &item))?, node, item));
    }
    // Two calls under one id cannot be told apart.
    if streamed.iter().map(|call| &call.id).collect::<BTreeSet<_>>().len() < streamed.len() {
        streamed[0].arguments = None;
    }
    texts.restorer.kept_as(&response.get("id").str())?;
    let Settled { arguments, say } = texts.settle(&streamed)?;
    let arguments: Option<BTreeMap<_, _>> =
        arguments.map(|all| streamed.into_iter().map(|call| call.id).zip(all).collect());
    let message = say.map(|text| message(&text));
    let kept = items.into_iter().filter_map(|(written, node, item)| {
        let Some(key) = arguments_key(&item) else { return Some(written) };
        let mut edits = Edits::new(node.0);
        set_arguments(&mut edits, &item, key, arguments.as_ref()?.get(&*item.get("call_id").str())?.as_ref());
        Some(edits.finish())
    });
    if output.is_list() {
        edits.replace(output, list(kept.chain(message.as_ref().map(Value::to_string))));
    }
    Ok(Decided { arguments, message })
}

pub fn whole(texts: &mut Texts, edits: &mut Edits, response: Node) -> Result<()> {
    settle(texts, edits, response, Vec::new()).map(drop)
}

/// The state of a stream.
#[derive(Default)]
pub struct Items {
    /// By `output_index`: each call once it is whole, with its arguments as they were spelled.
    calls: BTreeMap<u64, Option<(ToolUse, Text)>>,
    /// All since the first call began, each with the index of its item.
    held: Vec<(u64, Event)>,
    /// By text: its latest delta, as a pattern for one more.
    deltas: BTreeMap<(u64, u64), Event>,
    count: u64,
    sequence: Option<u64>,
}

impl Stream for Items {
    fn event(&mut self, texts: &mut Texts, event: &Event, data: &Object, out: &mut Vec<Event>) -> Result<()> {
        let (kind, item, mut edits) = (data.kind(), data.get("item").object(), Edits::new(event.json()));
        // Some servers number no item.
        let latest = if kind == "response.output_item.added"
            || self.calls.get(&self.count.saturating_sub(1)).is_some_and(Option::is_some)
        {
            self.count
        } else {
            self.count.saturating_sub(1)
        };
        let index = data.get("output_index").number().unwrap_or(latest);
        let (key, mut passed) = ((index, data.get("content_index").number().unwrap_or_default()), Vec::new());
        match kind.strip_prefix("response.").unwrap_or(&kind) {
            "output_item.added" | "output_item.done" => {
                self.count = self.count.max(index + 1);
                let open = texts.unflushed().into_iter().filter(|(item, _)| *item == index);
                passed.extend(open.filter_map(|key| self.flushed(texts, key)));
                restore_message(texts, &mut edits, index, &item)?;
                if let Some(name) = arguments_key(&item) {
                    let whole = (tool_use(&item, name), item.get(name).text().unwrap_or_default());
                    self.calls.insert(index, kind.ends_with("done").then_some(whole));
                }
            }
            "output_text.delta" => {
                self.deltas.insert(key, event.clone());
                texts.piece(&mut edits, key, data.get("delta"))?;
            }
            "output_text.done" | "content_part.done" => {
                passed.extend(self.flushed(texts, key));
                let part = data.get("part").object();
                texts.whole(
                    &mut edits,
                    key,
                    if part.kind() == "output_text" { part.get("text") } else { data.get("text") },
                )?;
            }
            "completed" | "incomplete" | "done" => {
                self.end(texts, true, out)?;
                let streamed = self.calls.values().flatten().map(|(call, _)| call.clone()).collect();
                let decided = settle(texts, &mut edits, data.get("response"), streamed)?;
                self.release(&decided, out);
                self.pass(&event.with(edits.finish()), out);
                return Ok(());
            }
            "failed" => {
                // Nothing has ruled on the calls in it.
                edits.replace(data.get("response").get("output"), "[]");
                self.pass(&event.with(edits.finish()), out);
                return Ok(());
            }
            "error" | "created" | "in_progress" | "queued" => {
                self.pass(event, out);
                return Ok(());
            }
            _ => {}
        }
        for event in passed.into_iter().chain([event.with(edits.finish())]) {
            if self.calls.is_empty() { self.pass(&event, out) } else { self.held.push((index, event)) }
        }
        Ok(())
    }

    fn end(&mut self, texts: &mut Texts, _: bool, out: &mut Vec<Event>) -> Result<()> {
        for key in texts.unflushed() {
            self.flushed(texts, key).inspect(|event| self.pass(event, out));
        }
        Ok(())
    }
}

impl Items {
    fn flushed(&self, texts: &mut Texts, key: (u64, u64)) -> Option<Event> {
        let (text, pattern) = (Some(texts.flush(key)).filter(|text| !text.is_empty())?, self.deltas.get(&key)?);
        let mut edits = Edits::new(pattern.json());
        edits.set_text(Node(pattern.json()).get("delta"), &text);
        Some(pattern.with(edits.finish()))
    }

    /// Gives an event the next number, since we add some and drop others.
    fn pass(&mut self, event: &Event, out: &mut Vec<Event>) {
        let (written, mut edits) = (Node(event.json()).get("sequence_number"), Edits::new(event.json()));
        if let Some(own) = written.number() {
            let number = *self.sequence.insert(self.sequence.map_or(own, |last| last + 1));
            edits.replace(written, number);
        }
        out.push(event.with(edits.finish()));
    }

    /// Passes on what was held, with each call's arguments in one piece.
    fn release(&mut self, Decided { arguments, message }: &Decided, out: &mut Vec<Event>) {
        let calls = std::mem::take(&mut self.calls);
        let decided = |index: &u64| {
            let (call, written) = calls.get(index)?.as_ref()?;
            Some((arguments.as_ref()?.get(&call.id)?.as_ref(), written))
        };
        let dropped_before = |index: u64| calls.range(..index).filter(|(at, _)| decided(at).is_none()).count() as u64;
        let mut begun = BTreeSet::new();
        for (index, event) in std::mem::take(&mut self.held) {
            let (data, mut edits) = (Node(event.json()).object(), Edits::new(event.json()));
            edits.replace(data.get("output_index"), index - dropped_before(index));
            if calls.contains_key(&index) {
                let Some((new, written)) = decided(&index) else { continue };
                let (kind, item) = (data.kind(), data.get("item").object());
                let is_free = kind.contains("custom_tool_call");
                if let Some(key) = arguments_key(&item) {
                    set_arguments(&mut edits, &item, key, new.filter(|_| !matches!(item.get(key).0, "\"\"")));
                } else if data.get("delta").is_string() {
                    if !begun.insert(index) {
                        continue;
                    }
                    edits.replace(
                        data.get("delta"),
                        json!(utf8(&new.map_or_else(|| written.clone(), |new| spelled(new, is_free)))),
                    );
                } else {
                    set_arguments(&mut edits, &data, if is_free { FREE_TEXT } else { "arguments" }, new);
                }
            }
            self.pass(&event.with(edits.finish()), out);
        }
        for event in message
            .iter()
            .flat_map(|message| message_events(self.count - dropped_before(self.count), message))
            .collect::<Vec<_>>()
        {
            self.pass(&Event::named(&event), out);
        }
    }
}

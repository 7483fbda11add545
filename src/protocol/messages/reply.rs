//! A reply, whole or as a stream of blocks.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    Result,
    conversation::{Settled, ToolUse},
    protocol::{
        Event,
        json::{Edits, Node, Object, edited, escaped, list},
        new_id,
        relay::{Stream, Texts, parse_arguments},
    },
};

pub fn saying(model: &str, text: &str) -> Value {
    json!({
        "id": new_id("msg_"), "type": "message", "role": "assistant", "model": model, "content": [text_block(text)],
        "stop_reason": "end_turn", "stop_sequence": null, "usage": { "input_tokens": 0, "output_tokens": 0 },
    })
}

pub fn streaming(model: &str, text: &str) -> Vec<Event> {
    let mut message = saying(model, text);
    (message["content"], message["stop_reason"]) = (json!([]), Value::Null);
    let ending = json!({ "stop_reason": "end_turn", "stop_sequence": null });
    let end = [
        json!({ "type": "message_delta", "delta": ending, "usage": message["usage"] }),
        json!({ "type": "message_stop" }),
    ];
    let start = Event::named(&json!({ "type": "message_start", "message": message }));
    [start].into_iter().chain(text_events(0, text)).chain(end.iter().map(Event::named)).collect()
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn text_events(index: u64, text: &str) -> [Event; 3] {
    [
        json!({ "type": "content_block_start", "index": index, "content_block": text_block("") }),
        json!({ "type": "content_block_delta", "index": index, "delta": { "type": "text_delta", "text": text } }),
        json!({ "type": "content_block_stop", "index": index }),
    ]
    .map(|event| Event::named(&event))
}

fn tool_use(block: &Object) -> ToolUse {
    ToolUse {
        id: block.get("id").str().into(),
        tool: block.get("name").str().into(),
        arguments: block.get("input").value(),
    }
}

/// For a reply whose calls were dropped. The client must still learn that one was cut off.
fn end_turn(edits: &mut Edits, reason: Node) {
    if reason.str() != "max_tokens" {
        edits.replace(reason, "\"end_turn\"");
    }
}

pub fn whole(texts: &mut Texts, edits: &mut Edits, message: Node) -> Result<()> {
    let content = message.get("content");
    let mut blocks = Vec::new();
    for (index, node) in (0..).zip(content.items()) {
        let block = node.object();
        let text = if block.kind() == "text" { block.get("text") } else { Node::NULL };
        blocks.push((edited(node, |edits| texts.whole(edits, (index, 0), text))?, node, block));
    }
    let calls: Vec<_> =
        blocks.iter().filter(|(.., block)| block.kind() == "tool_use").map(|(.., block)| tool_use(block)).collect();
    let Settled { arguments, say } = texts.settle(&calls)?;
    if arguments.is_none() {
        end_turn(edits, message.get("stop_reason"));
    }
    let mut arguments = arguments.into_iter().flatten();
    let kept = blocks.into_iter().filter_map(|(written, node, block)| {
        if block.kind() != "tool_use" {
            return Some(written);
        }
        let mut edits = Edits::new(node.0);
        arguments.next()?.inspect(|input| edits.replace(block.get("input"), input));
        Some(edits.finish())
    });
    if content.is_list() {
        edits.replace(content, list(kept.chain(say.map(|text| text_block(&text).to_string()))));
    }
    Ok(())
}

/// The state of a stream.
#[derive(Default)]
pub struct Blocks {
    /// By index: each call, and the JSON of its input so far.
    calls: BTreeMap<u64, (ToolUse, String)>,
    /// All since the first call began, each with the index of its block.
    held: Vec<(u64, Event)>,
    count: u64,
    is_settled: bool,
}

impl Stream for Blocks {
    fn event(&mut self, texts: &mut Texts, event: &Event, data: &Object, out: &mut Vec<Event>) -> Result<()> {
        let (index, mut edits) = (data.get("index").number().unwrap_or_default(), Edits::new(event.json()));
        let mut passed = Vec::new();
        match &*data.kind() {
            // Code that the provider runs can call a tool, and that reply is whole from its start.
            "message_start" if !data.get("message").get("content").items().is_empty() => {
                whole(texts, &mut edits, data.get("message"))?;
                self.count = data.get("message").get("content").items().len() as u64;
                out.push(event.with(edits.finish()));
                return Ok(());
            }
            "content_block_start" => {
                let block = data.get("content_block").object();
                self.count = self.count.max(index + 1);
                match &*block.kind() {
                    "tool_use" => drop(self.calls.insert(index, (tool_use(&block), String::new()))),
                    "text" => texts.piece(&mut edits, (index, 0), block.get("text"))?,
                    _ => {}
                }
            }
            "content_block_delta" => {
                let delta = data.get("delta").object();
                if let Some((_, json)) = self.calls.get_mut(&index) {
                    json.push_str(&delta.get("partial_json").str());
                    return Ok(());
                }
                if delta.kind() == "text_delta" {
                    texts.piece(&mut edits, (index, 0), delta.get("text"))?;
                }
            }
            "content_block_stop" => passed.extend(flushed(texts, index)),
            "message_delta" | "message_stop" => {
                if !self.settle(texts, out)? {
                    end_turn(&mut edits, data.get("delta").get("stop_reason"));
                }
                out.push(event.with(edits.finish()));
                return Ok(());
            }
            _ => {
                out.push(event.clone());
                return Ok(());
            }
        }
        passed.push(event.with(edits.finish()));
        if self.calls.is_empty() {
            out.extend(passed);
        } else {
            self.held.extend(passed.into_iter().map(|event| (index, event)));
        }
        Ok(())
    }

    fn end(&mut self, texts: &mut Texts, _: bool, out: &mut Vec<Event>) -> Result<()> {
        out.extend(texts.unflushed().into_iter().filter_map(|(index, _)| flushed(texts, index)));
        Ok(())
    }
}

impl Blocks {
    /// Passes on what was held. Returns whether the calls are among it.
    fn settle(&mut self, texts: &mut Texts, out: &mut Vec<Event>) -> Result<bool> {
        if std::mem::replace(&mut self.is_settled, true) && self.calls.is_empty() {
            return Ok(true);
        }
        let calls = std::mem::take(&mut self.calls);
        let read = |(call, json): &(ToolUse, String)| ToolUse {
            arguments: if json.is_empty() { call.arguments.clone() } else { parse_arguments(json) },
            ..call.clone()
        };
        let uses: Vec<_> = calls.values().map(read).collect();
        let Settled { arguments, say } = texts.settle(&uses)?;
        let dropped_before = |index: u64| if arguments.is_some() { 0 } else { calls.range(..index).count() as u64 };
        for (index, event) in std::mem::take(&mut self.held) {
            let (data, mut edits) = (Node(event.json()).object(), Edits::new(event.json()));
            let Some((_, written)) = calls.get(&index) else {
                edits.replace(data.get("index"), index - dropped_before(index));
                out.push(event.with(edits.finish()));
                continue;
            };
            let at = calls.range(..index).count();
            let Some(new) = arguments.as_ref().map(|all| &all[at]) else { continue };
            out.push(event.clone());
            if data.kind() == "content_block_start" && (new.is_some() || !written.is_empty()) {
                let json = new.as_ref().map_or_else(|| written.clone(), Value::to_string);
                let delta = json!({ "type": "input_json_delta", "partial_json": json });
                out.push(Event::named(&json!({ "type": "content_block_delta", "index": index, "delta": delta })));
            }
        }
        out.extend(say.into_iter().flat_map(|text| text_events(self.count - dropped_before(self.count), &text)));
        Ok(arguments.is_some())
    }
}

fn flushed(texts: &mut Texts, index: u64) -> Option<Event> {
    let text = Some(texts.flush((index, 0))).filter(|text| !text.is_empty())?;
    let delta = format!(r#"{{"type":"text_delta","text":"{}"}}"#, escaped(&text));
    let data = format!(r#"{{"type":"content_block_delta","index":{index},"delta":{delta}}}"#);
    Some(Event { head: "event: content_block_delta\n".into(), data: Some(data) })
}

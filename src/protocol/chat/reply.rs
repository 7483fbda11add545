//! A reply, whole or as a stream of chunks.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    Result,
    conversation::{Settled, ToolUse},
    protocol::{
        Event,
        json::{Edits, Node, Object},
        new_id,
        relay::{FREE_TEXT, Stream, Texts, parse_arguments, spelled},
    },
    text::{utf8, utf16},
};

/// The members of a message that hold calls. The second is the older form, which has one.
const CALLS: [&str; 2] = ["tool_calls", "function_call"];

const CUT_OFF: &str = "length";

fn envelope(model: &str, object: &str) -> Value {
    json!({ "id": new_id("chatcmpl-"), "object": object, "created": jiff::Timestamp::now().as_second(), "model": model })
}

pub fn saying(model: &str, text: &str) -> Value {
    let mut reply = envelope(model, "chat.completion");
    reply["choices"] =
        json!([{ "index": 0, "message": { "role": "assistant", "content": text }, "finish_reason": "stop" }]);
    reply["usage"] = json!({ "prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0 });
    reply
}

pub fn streaming(model: &str, text: &str) -> Vec<Event> {
    let head = envelope(model, "chat.completion.chunk");
    let said = chunk(&head, 0, &json!({ "role": "assistant", "content": text }), None);
    vec![said, chunk(&head, 0, &json!({}), Some("stop")), Event::plain("[DONE]".into())]
}

fn chunk(head: &Value, index: u64, delta: &Value, finish: Option<&str>) -> Event {
    let mut chunk = head.clone();
    chunk["choices"] = json!([{ "index": index, "delta": delta, "finish_reason": finish }]);
    Event::plain(chunk.to_string())
}

/// A call as the protocol has it.
struct Call {
    json: Value,
    is_older_form: bool,
}

impl Call {
    fn all_in(message: &Object) -> Vec<Self> {
        let call = |node: Node, is_older_form| {
            let json = node.value().unwrap_or_default();
            Self { json: if is_older_form { json!({ "function": json }) } else { json }, is_older_form }
        };
        let older = Some(message.get(CALLS[1])).filter(|node| !node.is_null()).map(|node| call(node, true));
        message.get(CALLS[0]).items().into_iter().map(|node| call(node, false)).chain(older).collect()
    }

    /// The keys that lead to the text of its arguments.
    fn keys(&self) -> (&'static str, &'static str) {
        if self.json["custom"].is_object() { ("custom", FREE_TEXT) } else { ("function", "arguments") }
    }

    fn read(&self) -> ToolUse {
        let ((kind, key), text) = (self.keys(), |value: &Value| value.as_str().unwrap_or_default().to_owned());
        let arguments = match &self.json[kind][key] {
            Value::String(free) if key == FREE_TEXT => Some(json!({ FREE_TEXT: free })),
            object @ Value::Object(_) => Some(object.clone()),
            written => parse_arguments(&text(written)).filter(|_| self.json[kind].is_object()),
        };
        ToolUse { id: text(&self.json["id"]), tool: text(&self.json[kind]["name"]), arguments }
    }

    /// Adds the next piece of it.
    fn extend(&mut self, piece: &Value) {
        for (key, value) in
            piece.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null() && *value != "")
        {
            let Some(members) = value.as_object().filter(|_| self.json[key].is_object() && key != "extra_content")
            else {
                self.json[key] = value.clone();
                continue;
            };
            for (name, more) in members {
                match (&mut self.json[key][name], more.as_str()) {
                    (Value::String(text), Some(more)) if name != "name" || text != more => text.push_str(more),
                    (slot, _) if !more.is_null() => *slot = more.clone(),
                    _ => {}
                }
            }
        }
    }
}

/// What is to be said, and the members that hold the calls which may run.
fn settle(texts: &mut Texts, calls: Vec<Call>) -> Result<(Option<String>, Option<Value>)> {
    let Settled { arguments, say } = texts.settle(&calls.iter().map(Call::read).collect::<Vec<_>>())?;
    let Some(arguments) = arguments else { return Ok((say, None)) };
    let (mut members, mut listed) = (json!({}), Vec::new());
    for (mut call, new) in calls.into_iter().zip(arguments) {
        let (kind, key) = call.keys();
        new.inspect(|new| call.json[kind][key] = utf8(&spelled(new, key == FREE_TEXT)).into());
        if call.is_older_form { members[CALLS[1]] = call.json[kind].take() } else { listed.push(call.json) }
    }
    if !listed.is_empty() {
        members[CALLS[0]] = listed.into();
    }
    Ok((say, Some(members)))
}

pub fn whole(texts: &mut Texts, edits: &mut Edits, reply: Node) -> Result<()> {
    for (index, choice) in (0..).zip(reply.get("choices").items()) {
        let (node, message) = (choice.get("message"), choice.get("message").object());
        let content = message.get("content");
        texts.whole(edits, (index, 0), content)?;
        texts.whole(edits, (index, 1), message.get("refusal"))?;
        let (say, calls) = settle(texts, Call::all_in(&message))?;
        for name in CALLS.into_iter().filter(|name| !matches!(message.get(name).0, "null" | "[]")) {
            edits.replace(message.get(name), calls.as_ref().map_or(&Value::Null, |calls| &calls[name]));
        }
        if calls.is_none() && choice.get("finish_reason").str() != CUT_OFF {
            edits.replace(choice.get("finish_reason"), "\"stop\"");
        }
        match say {
            Some(text) if content.is_string() => edits.append(content, text.trim_start()),
            Some(text) if node.is_object() => edits.set(node, "content", json!(text)),
            _ => {}
        }
    }
    Ok(())
}

/// The state of a stream.
#[derive(Default)]
pub struct Choices {
    /// What every chunk repeats.
    head: Value,
    /// For each choice that has not finished, its calls so far.
    open: BTreeMap<u64, Vec<Call>>,
}

impl Stream for Choices {
    fn event(&mut self, texts: &mut Texts, event: &Event, data: &Object, out: &mut Vec<Event>) -> Result<()> {
        if self.head.is_null() && data.get("id").is_string() {
            let members = ["id", "object", "created", "model"].map(|name| (name, data.get(name).value()));
            self.head = members.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        }
        let (mut edits, mut finished, mut has_news) = (Edits::new(event.json()), Vec::new(), false);
        let choices = data.get("choices").items();
        for choice in choices.iter().map(|choice| choice.object()) {
            let (index, delta) = (choice.get("index").number().unwrap_or_default(), choice.get("delta").object());
            texts.piece(&mut edits, (index, 0), delta.get("content"))?;
            let calls = self.open.entry(index).or_default();
            for piece in Call::all_in(&delta) {
                // Some servers number no call, or all alike, and give each whole under a new id.
                let is_same = |call: &&mut Call| {
                    let id = piece.json["id"].as_str().filter(|id| !id.is_empty());
                    call.json["index"] == piece.json["index"]
                        && id.is_none_or(|id| call.json["id"] == id || call.json["id"].is_null())
                };
                match calls.iter_mut().rfind(is_same) {
                    Some(call) if call.json.is_object() => call.extend(&piece.json),
                    _ => calls.push(piece),
                }
            }
            CALLS
                .iter()
                .filter(|name| !delta.get(name).is_null())
                .for_each(|name| edits.replace(delta.get(name), "null"));
            has_news |= delta.0.is_empty()
                || delta.0.iter().any(|member| !CALLS.contains(&&*member.name) && !member.value.is_null());
            let reason = choice.get("finish_reason");
            finished.extend((!reason.str().is_empty()).then_some((index, reason)));
        }
        let mut ending = Vec::new();
        for (index, reason) in &finished {
            let (more, may_run) = self.finish(texts, *index)?;
            // What we add comes after this chunk's own text, and before the end.
            if !more.is_empty() {
                edits.replace(*reason, "null");
                ending.extend(more);
                ending.push(chunk(
                    &self.head,
                    *index,
                    &json!({}),
                    Some(if may_run || reason.str() == CUT_OFF { &reason.0[1..reason.0.len() - 1] } else { "stop" }),
                ));
            }
        }
        let is_empty = !has_news
            && !choices.is_empty()
            && data.get("usage").is_null()
            && (finished.is_empty() || !ending.is_empty());
        out.extend((!is_empty).then(|| event.with(edits.finish())));
        out.extend(ending);
        Ok(())
    }

    fn end(&mut self, texts: &mut Texts, is_whole: bool, out: &mut Vec<Event>) -> Result<()> {
        self.open.retain(|index, calls| !calls.is_empty() || texts.unflushed().contains(&(*index, 0)));
        for index in self.open.keys().copied().collect::<Vec<_>>() {
            if !is_whole {
                self.open.remove(&index);
            }
            out.extend(self.finish(texts, index)?.0);
        }
        Ok(())
    }
}

impl Choices {
    /// The chunks that are still owed for a choice, and whether its calls are among them.
    fn finish(&mut self, texts: &mut Texts, index: u64) -> Result<(Vec<Event>, bool)> {
        let (say, calls) = settle(texts, self.open.remove(&index).unwrap_or_default())?;
        let text = utf8(&[texts.flush((index, 0)), utf16(&say.unwrap_or_default())].concat());
        let deltas = (!text.is_empty()).then(|| json!({ "content": text })).into_iter().chain(calls.clone());
        let chunks = deltas.filter(|delta| *delta != json!({})).map(|delta| chunk(&self.head, index, &delta, None));
        Ok((chunks.collect(), calls.is_some()))
    }
}

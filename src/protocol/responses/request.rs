//! Where the texts of a request stand.

use serde_json::json;

use super::reply::tool_of;
use crate::{
    conversation::Part,
    protocol::{
        attached::Attached,
        json::{Node, Object},
        reading::{Opening, Reading},
    },
};

const SETTINGS: &str = "max_output_tokens max_tool_calls temperature top_p top_logprobs tool_choice reasoning include \
    stream_options service_tier truncation context_management previous_response_id conversation";

pub fn read<'a>(reading: &mut Reading<'a>, whole: Node<'a>, root: &Object<'a>) {
    let id = |node: Node| {
        Some(if node.is_object() { node.get("id") } else { node }.str().into_owned()).filter(|id| !id.is_empty())
    };
    (reading.conversation, reading.continues) = (id(root.get("conversation")), id(root.get("previous_response_id")));
    reading.is_kept = root.get("store").0 != "false";
    if root.get("background").0 == "true" {
        reading.fault = Some("a reply that is fetched later. Leave `background` out");
    }
    let (instructions, input) = (root.get("instructions"), root.get("input"));
    reading.opening = match () {
        () if instructions.is_string() => Some(Opening::Append(instructions, str::to_owned)),
        () if input.is_list() => Some(Opening::Prepend(
            input,
            |text| json!({ "type": "message", "role": "developer", "content": [{ "type": "input_text", "text": text }] }),
        )),
        () => Some(Opening::Append(whole, |text| format!("\"instructions\":{}", json!(text)))),
    };
    reading.members(root, |reading, name, value| {
        match name {
            "instructions" => reading.text(value, Part::System),
            "input" => reading.history(value, |reading, _, object| item(reading, object)),
            "tools" => reading.offered(value, "tools"),
            "text" => reading.schema(value),
            // Codex repeats its headers here.
            "client_metadata" => reading.each(value, Part::Block, |reading, _, metadata| {
                reading.members(metadata, |_, name, _| name.ends_with("_id") || name.starts_with("x-codex-"));
            }),
            _ => return SETTINGS.split(' ').any(|setting| setting == name),
        }
        true
    });
}

fn item<'a>(reading: &mut Reading<'a>, item: &Object<'a>) {
    let (kind, id) = (item.kind(), item.get("call_id").str());
    let is_signed = item.get("encrypted_content").is_string();
    reading.members(item, |reading, name, value| {
        match (&*kind, name) {
            ("message" | "", "content") => {
                let part = match &*item.get("role").str() {
                    "assistant" => Part::Reply,
                    "user" => Part::Prompt,
                    _ => Part::System,
                };
                content(reading, value, part);
            }
            ("reasoning", "summary" | "content") if !is_signed => content(reading, value, Part::Work),
            ("reasoning", "summary" | "content") | ("image_generation_call", "result") => {}
            (_, "name" | "namespace") if kind.ends_with("_call") || kind.ends_with("_call_output") => {}
            (_, "arguments" | "input" | "action" | "operation") if !id.is_empty() => {
                reading.arguments(value, &id, &tool_of(item));
            }
            (_, "output") if kind.ends_with("_call_output") => {
                reading.result(&id, |reading| content(reading, value, Part::RawResult));
            }
            ("tool_search_output" | "mcp_list_tools" | "additional_tools", "tools") => reading.offered(value, "tools"),
            _ => return false,
        }
        true
    });
}

fn content<'a>(reading: &mut Reading<'a>, parts: Node<'a>, part: Part) {
    reading.each(parts, part, |reading, node, object| {
        let as_text = |text: &str| json!({ "type": "input_text", "text": text });
        reading.members(object, |reading, name, value| {
            match name {
                "text" | "refusal" | "stdout" | "stderr" => reading.text(value, part),
                "image_url" => reading.media_url(node, value, as_text),
                "audio_url" if value.0.starts_with("\"data:") => {}
                "file_data" => {
                    let attached = Attached { block: node, data: value, media_type: Node::NULL, as_text };
                    reading.attach(attached, object.get("filename"));
                }
                _ => return name == "input_audio" || value.0 == "[]",
            }
            true
        });
    });
}

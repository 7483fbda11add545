//! Where the texts of a request stand.

use serde_json::json;

use crate::{
    conversation::Part,
    protocol::{
        attached::Attached,
        json::{Node, Object},
        reading::{Opening, Reading},
    },
};

const SETTINGS: &str = "max_tokens max_completion_tokens temperature top_p top_k n seed frequency_penalty presence_penalty \
    logit_bias top_logprobs tool_choice function_call stream_options reasoning_effort service_tier dimensions";

pub fn read<'a>(reading: &mut Reading<'a>, root: &Object<'a>) {
    reading.members(root, |reading, name, value| {
        match name {
            "messages" if value.is_list() => {
                reading.opening = Some(Opening::Prepend(value, |text| json!({ "role": "system", "content": text })));
                reading.history(value, |reading, _, object| message(reading, object));
            }
            "input" => {
                let is_tokens = |item: &Node| !item.is_string() && !item.is_object();
                if value.items().iter().any(is_tokens) {
                    reading.fault = Some("a text that is given as token numbers. Have the client send it as a string");
                }
                reading.each(value, Part::RawResult, |reading, _, item| reading.rest(item, &[]));
            }
            "tools" | "functions" => reading.offered(value, ""),
            "response_format" => reading.schema(value),
            _ => return SETTINGS.split(' ').any(|setting| setting == name),
        }
        true
    });
}

fn message<'a>(reading: &mut Reading<'a>, message: &Object<'a>) {
    let role = message.get("role").str();
    reading.members(message, |reading, name, value| {
        match (&*role, name) {
            ("system" | "developer", "content") => {
                if reading.message == Some(1) && (value.is_string() || value.is_list()) {
                    reading.opening =
                        Some(Opening::Append(value, |text| json!({ "type": "text", "text": text }).to_string()));
                }
                content(reading, value, Part::System);
            }
            ("tool" | "function", "content") => {
                let id = [message.get("tool_call_id"), message.get("name")].map(|id| id.str().into_owned());
                reading.result(id.iter().find(|id| !id.is_empty()).map_or("", String::as_str), |reading| {
                    content(reading, value, Part::RawResult);
                });
            }
            ("tool" | "function", "name") => {}
            ("assistant", "content" | "refusal") => content(reading, value, Part::Reply),
            (_, "content") => content(reading, value, Part::Prompt),
            (_, "reasoning" | "reasoning_content") => reading.text(value, Part::Work),
            (_, "reasoning_details" | "thinking_blocks") => reading.each(value, Part::Work, |reading, _, detail| {
                let is_signed = detail.get("signature").is_string() || detail.kind().contains("encrypted");
                reading.rest(detail, if is_signed { &["text", "thinking", "data"] } else { &[] });
            }),
            (_, "function_call") => function(reading, value, &value.get("name").str()),
            (_, "tool_calls") => reading.each(value, Part::Block, |reading, _, call| {
                reading.members(call, |reading, name, value| {
                    matches!(name, "function" | "custom")
                        .then(|| function(reading, value, &call.get("id").str()))
                        .is_some()
                });
            }),
            _ => return false,
        }
        true
    });
}

fn function<'a>(reading: &mut Reading<'a>, function: Node<'a>, id: &str) {
    reading.each(function, Part::Block, |reading, _, function| {
        reading.members(function, |reading, name, value| {
            let is_arguments = matches!(name, "arguments" | "input");
            is_arguments.then(|| reading.arguments(value, id, &function.get("name").str())).is_some() || name == "name"
        });
    });
}

fn content<'a>(reading: &mut Reading<'a>, parts: Node<'a>, part: Part) {
    reading.each(parts, part, |reading, node, object| {
        let as_text = |text: &str| json!({ "type": "text", "text": text });
        reading.members(object, |reading, name, value| {
            match name {
                "text" | "refusal" => reading.text(value, part),
                "image_url" => {
                    reading.media_url(node, if value.is_object() { value.get("url") } else { value }, as_text);
                }
                "file" if !value.get("file_data").is_null() => {
                    let attached =
                        Attached { block: node, data: value.get("file_data"), media_type: Node::NULL, as_text };
                    reading.attach(attached, value.get("filename"));
                    reading.rest(&value.object(), &["file_data"]);
                }
                _ => return name == "input_audio",
            }
            true
        });
    });
}

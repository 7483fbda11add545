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

/// They hold no text, or else a credential that is meant for the provider.
const SETTINGS: [&str; 9] = [
    "max_tokens",
    "temperature",
    "top_p",
    "top_k",
    "thinking",
    "tool_choice",
    "service_tier",
    "container",
    "mcp_servers",
];
/// A result holds blocks, and one of those a document that holds blocks.
const MAX_DEPTH: usize = 4;

pub fn read<'a>(reading: &mut Reading<'a>, whole: Node<'a>, root: &Object<'a>) {
    reading.opening = Some(Opening::Append(whole, |text| format!("\"system\":{}", json!(text))));
    reading.members(root, |reading, name, value| {
        match name {
            "system" => {
                let block = |text: &str| json!({ "type": "text", "text": text }).to_string();
                let item = if value.is_null() { |text: &str| json!(text).to_string() } else { block };
                reading.opening =
                    (value.is_list() || value.is_string() || value.is_null()).then_some(Opening::Append(value, item));
                content(reading, value, Part::System, 0);
            }
            "messages" => reading.history(value, |reading, _, message| {
                let part = match &*message.get("role").str() {
                    "assistant" => Part::Reply,
                    "user" => Part::Prompt,
                    _ => Part::RawResult,
                };
                reading.members(message, |reading, name, value| {
                    (name == "content").then(|| content(reading, value, part, 0)).is_some()
                });
            }),
            "tools" => reading.offered(value, ""),
            "output_config" | "output_format" => reading.schema(value),
            "metadata" => reading.each(value, Part::Block, |reading, _, metadata| read_metadata(reading, metadata)),
            _ => return SETTINGS.contains(&name),
        }
        true
    });
}

/// Claude Code names its device, account and session in `user_id`, which a subscription needs as it is.
fn read_metadata<'a>(reading: &mut Reading<'a>, metadata: &Object<'a>) {
    let user = metadata.get("user_id").str();
    let own = Object::parse(&user).filter(|own| own.get("device_id").is_string());
    let named = |name| own.as_ref().map(|own| own.get(name).str().into_owned()).filter(|id| !id.is_empty());
    (reading.conversation, reading.account) = (named("session_id"), named("account_uuid"));
    reading.rest(metadata, if own.is_some() { &["user_id"] } else { &[] });
}

fn content<'a>(reading: &mut Reading<'a>, blocks: Node<'a>, part: Part, depth: usize) {
    if depth > MAX_DEPTH {
        return reading.text(blocks, Part::Block);
    }
    reading.each(blocks, part, |reading, node, block| {
        let (kind, source) = (block.kind(), block.get("source").object());
        let is_signed = block.get("signature").str().len() > 1;
        reading.members(block, |reading, name, value| {
            match (&*kind, name) {
                ("text", "text") => reading.text(value, part),
                ("thinking", "thinking") if !is_signed => reading.text(value, Part::Work),
                ("thinking", "thinking")
                | ("redacted_thinking", "data")
                | ("tool_use" | "server_tool_use" | "mcp_tool_use", "name")
                | ("tool_reference", "tool_name") => {}
                ("image" | "document", "source") if source.kind() == "base64" => {
                    let (data, media_type) = (source.get("data"), source.get("media_type"));
                    let as_text = |text: &str| json!({ "type": "text", "text": text });
                    reading.attach(Attached { block: node, data, media_type, as_text }, block.get("title"));
                }
                ("tool_use", "input") => reading.arguments(value, &block.get("id").str(), &block.get("name").str()),
                ("tool_result", "content") => {
                    reading.result(&block.get("tool_use_id").str(), |reading| {
                        content(reading, value, Part::RawResult, depth + 1);
                    });
                }
                ("document", "source") => reading.members(&source, |reading, name, value| {
                    matches!(name, "data" | "content")
                        .then(|| content(reading, value, Part::RawResult, depth + 1))
                        .is_some()
                }),
                ("compaction", "content") => reading.text(value, Part::Relayed),
                _ => return false,
            }
            true
        });
    });
}

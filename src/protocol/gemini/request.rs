//! Where the texts of a request stand. A key may be written in camel case or with underscores.

use serde_json::json;

use crate::{
    conversation::Part,
    protocol::{
        attached::Attached,
        json::{Node, Object},
        reading::{Opening, Reading},
    },
};

const SETTINGS: [&str; 8] = [
    "safetysettings",
    "toolconfig",
    "cachedcontent",
    "tasktype",
    "outputdimensionality",
    "project",
    "userpromptid",
    "sessionid",
];
/// An envelope holds a request, and a result its pictures.
const MAX_DEPTH: usize = 3;

fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

fn get<'a>(object: &Object<'a>, name: &str) -> Node<'a> {
    object.0.iter().rfind(|member| plain(&member.name) == name).map_or(Node::NULL, |member| member.value)
}

pub fn read<'a>(reading: &mut Reading<'a>, request: Node<'a>, depth: usize) {
    let root = request.object();
    let (system, session) = (get(&root, "systeminstruction"), get(&root, "sessionid").str());
    reading.conversation = (!session.is_empty()).then(|| session.into()).or(reading.conversation.take());
    reading.models.extend((depth > 0).then(|| root.get("model")));
    if system.get("parts").is_list() {
        reading.opening = Some(Opening::Append(system.get("parts"), |text| json!({ "text": text }).to_string()));
    } else if system.is_null() && !root.get("contents").is_null() {
        let member = |text: &str| format!("\"systemInstruction\":{}", json!({ "parts": [{ "text": text }] }));
        reading.opening = Some(Opening::Append(request, member));
    }
    reading.members(&root, |reading, name, value| {
        match &*plain(name) {
            "request" | "requests" | "generatecontentrequest" if depth < MAX_DEPTH => {
                reading.each(value, Part::Block, |reading, inner, _| read(reading, inner, depth + 1));
            }
            "systeminstruction" => {
                reading.each(value, Part::System, |reading, _, it| content(reading, it, Part::System));
            }
            "contents" => reading.history(value, |reading, _, it| {
                content(reading, it, if it.get("role").str() == "model" { Part::Reply } else { Part::Prompt });
            }),
            "content" => reading.each(value, Part::RawResult, |reading, _, it| content(reading, it, Part::RawResult)),
            "tools" => reading.offered(value, "functionDeclarations"),
            "generationconfig" => reading.schema(value),
            name => return SETTINGS.contains(&name),
        }
        true
    });
}

fn content<'a>(reading: &mut Reading<'a>, content: &Object<'a>, part: Part) {
    reading
        .members(content, |reading, name, value| (name == "parts").then(|| parts(reading, value, part, 0)).is_some());
}

fn parts<'a>(reading: &mut Reading<'a>, list: Node<'a>, part: Part, depth: usize) {
    reading.each(list, part, |reading, node, object| {
        let inline = get(object, "inlinedata").object();
        let kind = get(&inline, "mimetype").str();
        if !inline.0.is_empty() && !["audio/", "video/"].iter().any(|media| kind.starts_with(media)) {
            // A result's parts can hold no plain text.
            let as_text: fn(&str) -> _ = match depth {
                0 => |text| json!({ "text": text }),
                _ => |text| json!({ "inlineData": { "mimeType": "text/plain", "data": base64_of(text) } }),
            };
            let (data, media_type) = (get(&inline, "data"), get(&inline, "mimetype"));
            reading.attach(Attached { block: node, data, media_type, as_text }, get(&inline, "displayname"));
            reading.text(get(&inline, "displayname"), Part::Block);
        }
        let is_thought = object.get("thought").0 == "true";
        reading.members(object, |reading, name, value| {
            match &*plain(name) {
                "text" if is_thought && get(object, "thoughtsignature").is_string() => {}
                "text" => reading.text(value, if is_thought { Part::Work } else { part }),
                "inlinedata" => {}
                "functioncall" | "functionresponse" if depth < MAX_DEPTH => {
                    reading.each(value, Part::Block, |reading, _, it| function(reading, it, depth));
                }
                _ => return false,
            }
            true
        });
    });
}

fn base64_of(text: &str) -> String {
    base64::Engine::encode(&base64::engine::general_purpose::STANDARD, text)
}

/// A call or its result.
fn function<'a>(reading: &mut Reading<'a>, function: &Object<'a>, depth: usize) {
    let tool = function.get("name").str();
    let id = Some(function.get("id").str()).filter(|id| !id.is_empty()).unwrap_or_else(|| tool.clone());
    reading.members(function, |reading, name, value| {
        match name {
            "args" => reading.arguments(value, &id, &tool),
            "parts" => reading.result(&id, |reading| parts(reading, value, Part::RawResult, depth + 1)),
            "response" => reading.result(&id, |reading| match &value.object().0[..] {
                [only] if matches!(&*only.name, "output" | "error" | "content" | "result") => {
                    reading.text(only.value, Part::RawResult);
                }
                _ => reading.text(value, Part::Block),
            }),
            _ => return name == "name",
        }
        true
    });
}

//! A request as segments, each with the place that it came from.

use std::ops::Range;

use super::{
    Protocol, Route, Task,
    attached::Attached,
    chat, gemini,
    json::{Edits, Member, Node, Object, escaped},
    messages, responses, unreadable,
};
use crate::{
    Result,
    conversation::{Attachment, Change, Part, Replacement, Segment},
    text::{Utf16, utf8, utf16},
};

/// Of a schema, or of a block that we do not know.
const MAX_DEPTH: usize = 64;
/// The members that a provider must get back as they are.
const SEALED: [&str; 7] = [
    "signature",
    "thoughtSignature",
    "thought_signature",
    "encrypted_content",
    "encrypted_index",
    "cache_control",
    "prompt_cache_key",
];
/// Those that name a part of the protocol, unless they hold something else than a name.
const NAMING: [&str; 9] =
    ["type", "role", "status", "id", "call_id", "item_id", "tool_use_id", "tool_call_id", "model"];
/// The members of a tool's definition that hold data, in which any key may stand.
const DATA: [&str; 6] = ["const", "default", "example", "examples", "input_examples", "filters"];
/// Outside those, the members that hold a name, a limit, or what the provider needs to reach a server.
const STRUCTURE: [&str; 14] = [
    "type",
    "name",
    "required",
    "format",
    "pattern",
    "$ref",
    "$schema",
    "$id",
    "authorization",
    "authorization_token",
    "headers",
    "server_url",
    "url",
    "vector_store_ids",
];

/// How a segment's text stands in the request.
#[derive(Clone, Copy)]
enum Spelling {
    /// In a string.
    Quoted,
    /// As it is, being JSON.
    Json,
    /// As a member of an object. The segment has braces round it.
    Member,
}

/// Where the guidance for a model goes.
pub(super) enum Opening<'a> {
    /// As a paragraph of this string, or as this item or member at the end of this list or object.
    Append(Node<'a>, fn(&str) -> String),
    /// As this first item of a list.
    Prepend(Node<'a>, fn(&str) -> serde_json::Value),
}

/// One request.
pub struct Reading<'a> {
    /// Its texts. All that a user's message holds is a [`Part::Prompt`], whoever put it there.
    pub segments: Vec<Segment>,
    /// Its pictures and documents.
    pub attachments: Vec<Attachment>,
    pub model: String,
    pub streams: bool,
    /// The names of the tools that it offers.
    pub tools: Vec<String>,
    /// The conversation that the body names, if it does.
    pub conversation: Option<String>,
    /// The reply that it continues, if the provider keeps the history.
    pub continues: Option<String>,
    /// The provider will keep its reply for that.
    pub is_kept: bool,
    /// The subscriber's account, if the body names it.
    pub account: Option<String>,
    pub(super) message: Option<u32>,
    pub(super) opening: Option<Opening<'a>>,
    pub(super) models: Vec<Node<'a>>,
    /// Where each of the attachments stands.
    pub(super) attached: Vec<Attached<'a>>,
    pub(super) fault: Option<&'static str>,
    slots: Vec<(Range<usize>, Spelling)>,
    edits: Edits<'a>,
}

impl<'a> Reading<'a> {
    /// Refuses a body that is no JSON object, or that holds something in which we could not see a value.
    pub fn new(route: &Route, body: &'a str) -> Result<Self> {
        let root = Object::parse(body).ok_or_else(|| unreadable("this request, which is no JSON object"))?;
        let mut reading = Self {
            segments: Vec::new(),
            model: route.model.clone().unwrap_or_else(|| root.get("model").str().into()),
            streams: route.streams || root.get("stream").0 == "true",
            tools: Vec::new(),
            conversation: None,
            continues: None,
            is_kept: false,
            account: None,
            message: None,
            opening: None,
            models: vec![root.get("model")],
            attachments: Vec::new(),
            attached: Vec::new(),
            fault: None,
            slots: Vec::new(),
            edits: Edits::new(body),
        };
        let whole = Node(body.trim());
        match route.protocol {
            _ if route.task == Task::Account => reading.rest(&root, &["project", "cloudaicompanionProject"]),
            Protocol::Messages => messages::request::read(&mut reading, whole, &root),
            Protocol::Chat => chat::request::read(&mut reading, &root),
            Protocol::Responses => responses::request::read(&mut reading, whole, &root),
            Protocol::Gemini => gemini::request::read(&mut reading, whole, 0),
        }
        reading.fault.map_or(Ok(()), |fault| Err(unreadable(fault))).map(|()| reading)
    }

    /// The request with the `changes` to its segments, and the `replacements` for its attachments.
    pub fn write(
        mut self,
        changes: Vec<Change>,
        replacements: Vec<Replacement>,
        model: &str,
        guidance: Option<&str>,
    ) -> Result<String> {
        let gone = super::attached::replace(&self.attached, replacements, &mut self.edits);
        for Change { index, text } in changes {
            let (range, spelling) = self.slots[index as usize].clone();
            if gone.iter().any(|block| block.contains(&range.start)) {
                continue;
            }
            let json = || Some(utf8(&text)).filter(|json| Node::parse(json).is_some());
            let written = match spelling {
                Spelling::Quoted => Some(escaped(&text)),
                Spelling::Json => json(),
                Spelling::Member => json().map(|json| json[1..json.len() - 1].into()),
            };
            self.edits.splice(range, written.ok_or_else(|| unreadable("a part of this request without breaking it"))?);
        }
        for node in self.models.iter().filter(|node| node.is_string() && model != self.model) {
            let prefix = if node.str().starts_with("models/") { "models/" } else { "" };
            self.edits.set_text(*node, &utf16(&format!("{prefix}{model}")));
        }
        match self.opening.zip(guidance) {
            Some((Opening::Append(node, _), guidance)) if node.is_string() => self.edits.append(node, guidance),
            Some((Opening::Append(node, item), guidance)) if node.is_null() => self.edits.replace(node, item(guidance)),
            Some((Opening::Append(node, item), guidance)) => self.edits.append(node, &item(guidance)),
            Some((Opening::Prepend(node, item), guidance)) => self.edits.prepend(node, &item(guidance)),
            None => {}
        }
        Ok(self.edits.finish())
    }

    fn add(&mut self, span: Option<Range<usize>>, spelling: Spelling, text: Vec<u16>, part: Part) {
        let Some(span) = span else { return };
        self.slots.push((if let Spelling::Quoted = spelling { span.start + 1..span.end - 1 } else { span }, spelling));
        self.segments.push(Segment { text: Utf16(text), message: self.message, ..Segment::new("", part) });
    }

    /// A string. Anything else in its place is read as JSON.
    pub(super) fn text(&mut self, node: Node, part: Part) {
        match node.text() {
            _ if node.is_null() => {}
            Some(text) => self.add(self.edits.span(node, node), Spelling::Quoted, text, part),
            None => self.add(self.edits.span(node, node), Spelling::Json, utf16(node.0), Part::Block),
        }
    }

    /// A call's arguments: JSON, which may stand in a string.
    pub(super) fn arguments(&mut self, node: Node, id: &str, tool: &str) {
        let (spelling, text) =
            node.text().map_or_else(|| (Spelling::Json, utf16(node.0)), |text| (Spelling::Quoted, text));
        self.of_call(id, |reading| reading.add(reading.edits.span(node, node), spelling, text, Part::Arguments))
            .for_each(|segment| segment.tool = Some(tool.into()));
    }

    /// The segments that `read` adds, which belong to a call.
    pub(super) fn of_call(&mut self, id: &str, read: impl FnOnce(&mut Self)) -> impl Iterator<Item = &mut Segment> {
        let first = self.segments.len();
        read(self);
        self.segments[first..].iter_mut().for_each(|segment| segment.call_id = Some(id.into()));
        self.segments[first..].iter_mut()
    }

    /// The same, for its result.
    pub(super) fn result(&mut self, id: &str, read: impl FnOnce(&mut Self)) {
        self.of_call(id, read).for_each(drop);
    }

    /// Reads each member by `read`, or else, where that returns `false`, as one that we do not know.
    pub(super) fn members(&mut self, object: &Object<'a>, mut read: impl FnMut(&mut Self, &str, Node<'a>) -> bool) {
        for member in &object.0 {
            if !read(self, &member.name, member.value) {
                self.unknown(member, 0);
            }
        }
    }

    /// Every member but the `known` ones.
    pub(super) fn rest(&mut self, object: &Object<'a>, known: &[&str]) {
        self.members(object, |_, name, _| known.contains(&name));
    }

    /// Reads each object of a list by `read`, and whatever else stands there as a text of this `part`.
    pub(super) fn each(&mut self, list: Node<'a>, part: Part, mut read: impl FnMut(&mut Self, Node<'a>, &Object<'a>)) {
        for item in if list.is_list() { list.items() } else { vec![list] } {
            if item.is_object() { read(self, item, &item.object()) } else { self.text(item, part) }
        }
    }

    /// The same for the messages of a history, which are numbered.
    pub(super) fn history(&mut self, list: Node<'a>, mut read: impl FnMut(&mut Self, Node<'a>, &Object<'a>)) {
        self.message = Some(0);
        self.each(list, Part::Prompt, |reading, node, message| {
            reading.message = reading.message.map(|number| number + 1);
            read(reading, node, message);
        });
        self.message = None;
    }

    fn unknown(&mut self, Member { name, key, value }: &Member<'a>, depth: usize) {
        let is_name = |text: &str| {
            text.starts_with(|c: char| c.is_ascii_alphabetic()) && !text.contains([' ', '@']) && text.len() < 200
        };
        let is_opaque = || *name == "cache_control" || (value.is_string() && !value.0.contains([' ', '@']));
        if (SEALED.contains(&&**name) && is_opaque()) || matches!(value.0, "null" | "true" | "false") {
            return;
        }
        if depth == 0 && NAMING.contains(&&**name) && is_name(&value.str()) {
            return;
        }
        if value.is_string() || !SEALED.iter().any(|sealed| value.0.contains(&format!("\"{sealed}\""))) {
            let text = utf16(&format!("{{{}:{}}}", key.0, value.0));
            return self.add(self.edits.span(*key, *value), Spelling::Member, text, Part::Block);
        }
        if depth > MAX_DEPTH {
            self.fault = Some("a request that is nested this deep");
            return;
        }
        self.each(*value, Part::Block, |reading, _, inner| {
            inner.0.iter().for_each(|member| reading.unknown(member, depth + 1));
        });
    }

    /// A tool's definition, or a format for the reply. Its names and limits must stay as they are.
    pub(super) fn schema(&mut self, node: Node<'a>) {
        let mut unread = vec![(node, false, 0)];
        while let Some((node, is_data, depth)) = unread.pop() {
            if depth > MAX_DEPTH {
                self.fault = Some("a schema that is nested this deep");
            } else if node.is_object() {
                // A parameter may have any of those names, and has its own schema.
                let is_read = |Member { name, value, .. }: &Member| {
                    is_data || !STRUCTURE.contains(&&**name) || (value.is_object() && !value.get("type").is_null())
                };
                let inner =
                    |Member { name, value, .. }: Member<'a>| (value, is_data || DATA.contains(&&*name), depth + 1);
                unread.extend(node.object().0.into_iter().filter(is_read).map(inner));
            } else if node.is_list() {
                unread.extend(node.items().into_iter().map(|item| (item, is_data, depth + 1)));
            } else if node.is_string() {
                self.text(node, Part::Tool);
            }
        }
    }

    /// A list of tools. Those in a group are under its member `group`.
    pub(super) fn offered(&mut self, tools: Node<'a>, group: &str) {
        for tool in tools.items().into_iter().map(Node::object) {
            let grouped = tool.get(group).items().into_iter().map(|tool| tool.get("name"));
            let names = [tool.get("name"), tool.get("function").get("name")].into_iter().chain(grouped);
            self.tools.extend(names.filter(|name| name.is_string()).map(|name| name.str().into()));
        }
        self.schema(tools);
    }
}

//! JSON that is read in place, so that a changed copy keeps every other byte.

use std::{borrow::Cow, fmt, fmt::Write, ops::Range};

use serde::{
    Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::{Value, value::RawValue};

use crate::text::{Text, utf16};

/// One valid JSON value, as a slice of its document.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a>(pub &'a str);

/// A key of an object, with its value.
#[derive(Clone, Debug)]
pub struct Member<'a> {
    pub name: Cow<'a, str>,
    pub key: Node<'a>,
    pub value: Node<'a>,
}

/// The members of an object, in order. A key that stands twice is there twice.
#[derive(Clone, Debug, Default)]
pub struct Object<'a>(pub Vec<Member<'a>>);

impl<'a> Node<'a> {
    pub const NULL: Self = Self("null");

    /// `None` if the text is no JSON.
    pub fn parse(text: &'a str) -> Option<Self> {
        serde_json::from_str::<&RawValue>(text).ok().map(|raw| Self(raw.get()))
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    /// Empty unless it is an object.
    pub fn object(self) -> Object<'a> {
        Object::parse(self.0).unwrap_or_default()
    }

    /// Null if it has no such member.
    pub fn get(self, name: &str) -> Self {
        self.object().get(name)
    }

    /// Empty unless it is a list.
    pub fn items(self) -> Vec<Self> {
        let items = self.is_list().then(|| serde_json::from_str::<Vec<&RawValue>>(self.0).ok()).flatten();
        items.into_iter().flatten().map(|raw| Self(raw.get())).collect()
    }

    /// Its string, which may hold half of a surrogate pair, as JavaScript writes a text that it has cut.
    pub fn text(self) -> Option<Text> {
        self.is_string().then(|| serde_json::Deserializer::from_str(self.0).deserialize_bytes(Units).ok())?
    }

    /// The same for a name. Empty unless it is a string.
    pub fn str(self) -> Cow<'a, str> {
        match self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(plain) if !plain.contains('\\') => plain.into(),
            _ => String::from_utf16_lossy(&self.text().unwrap_or_default()).into(),
        }
    }

    pub fn number(self) -> Option<u64> {
        self.0.parse().ok()
    }

    pub fn value(self) -> Option<Value> {
        serde_json::from_str(self.0).ok()
    }
}

impl<'a> Object<'a> {
    /// `None` unless the whole text is one.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut reader = serde_json::Deserializer::from_str(text);
        reader.deserialize_map(Members).ok().filter(|_| reader.end().is_ok())
    }

    /// The last with that name, as clients read it, or else null.
    pub fn get(&self, name: &str) -> Node<'a> {
        self.0.iter().rfind(|member| member.name == name).map_or(Node::NULL, |member| member.value)
    }

    /// The string under `type`.
    pub fn kind(&self) -> Cow<'a, str> {
        self.get("type").str()
    }
}

struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Object<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Object<'a>, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            members.push(Member { name: Node(key.get()).str(), key: Node(key.get()), value: Node(value.get()) });
        }
        Ok(Object(members))
    }
}

struct Units;

impl Visitor<'_> for Units {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    /// The parser spells a lone surrogate as UTF-8 would if it could, in three bytes.
    fn visit_bytes<E>(self, mut bytes: &[u8]) -> Result<Text, E> {
        let (mut units, mut length) = (vec![0; bytes.len() + 1], 0);
        loop {
            let (valid, rest) = bytes.split_at(encoding_rs::Encoding::utf8_valid_up_to(bytes));
            length += encoding_rs::mem::convert_utf8_to_utf16(valid, &mut units[length..]);
            let [_, high, low, after @ ..] = rest else { break };
            units[length] = 0xD000 | (u16::from(high & 0x3F) << 6) | u16::from(low & 0x3F);
            (length, bytes) = (length + 1, after);
        }
        units.truncate(length);
        Ok(units)
    }
}

/// A text as it stands between the quotes of a JSON string.
pub fn escaped(text: &[u16]) -> String {
    let inside = |text: &str| {
        let quoted = serde_json::to_string(text).expect("any string can be written");
        quoted[1..quoted.len() - 1].to_owned()
    };
    if encoding_rs::mem::utf16_valid_up_to(text) == text.len() {
        return inside(&crate::text::utf8(text));
    }
    char::decode_utf16(text.iter().copied()).fold(String::new(), |mut all, unit| {
        match unit {
            Ok(character) => all += &inside(character.encode_utf8(&mut [0; 4])),
            Err(half) => write!(all, "\\u{:04x}", half.unpaired_surrogate()).expect("a string takes any text"),
        }
        all
    })
}

/// Changes to a document, none of which overlaps another.
#[derive(Clone, Debug)]
pub struct Edits<'a> {
    source: &'a str,
    changes: Vec<(Range<usize>, String)>,
}

impl<'a> Edits<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, changes: Vec::new() }
    }

    /// From the start of one node to the end of another. `None` for [`Node::NULL`], which stands nowhere.
    pub fn span(&self, first: Node, last: Node) -> Option<Range<usize>> {
        let offset = |node: Node| node.0.as_ptr().addr().checked_sub(self.source.as_ptr().addr());
        Some(offset(first)?..offset(last)? + last.0.len()).filter(|span| span.end <= self.source.len())
    }

    pub fn splice(&mut self, range: Range<usize>, with: String) {
        self.changes.push((range, with));
    }

    pub fn replace(&mut self, node: Node, json: impl fmt::Display) {
        self.changes.extend(self.span(node, node).map(|span| (span, json.to_string())));
    }

    /// Gives a string another text.
    pub fn set_text(&mut self, node: Node, text: &[u16]) {
        self.changes.extend(self.span(node, node).map(|span| (span.start + 1..span.end - 1, escaped(text))));
    }

    /// Adds a paragraph to a string, or a value or a member to the end of a list or an object.
    pub fn append(&mut self, node: Node, more: &str) {
        let is_empty = node.0[1..node.0.len() - 1].trim().is_empty();
        let more = match (node.is_string(), is_empty) {
            (true, true) => escaped(&utf16(more)),
            (true, false) => escaped(&utf16(&format!("\n\n{more}"))),
            (false, true) => more.into(),
            (false, false) => format!(",{more}"),
        };
        self.changes.extend(self.span(node, node).map(|span| (span.end - 1..span.end - 1, more)));
    }

    /// Puts a value before the others of a list.
    pub fn prepend(&mut self, list: Node, json: &Value) {
        let comma = if list.0[1..].trim_start().starts_with(']') { "" } else { "," };
        self.changes
            .extend(self.span(list, list).map(|span| (span.start + 1..span.start + 1, format!("{json}{comma}"))));
    }

    /// Gives an object's member a value, whether or not it has that member.
    pub fn set(&mut self, object: Node, name: &str, json: impl fmt::Display) {
        match object.object().0.iter().rfind(|member| member.name == name) {
            Some(member) => self.replace(member.value, json),
            None => self.append(object, &format!("\"{name}\":{json}")),
        }
    }

    pub fn finish(mut self) -> String {
        self.changes.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut whole, mut copied) = (String::with_capacity(self.source.len() + 1024), 0);
        for (range, with) in self.changes {
            whole.extend([&self.source[copied..range.start.max(copied)], &with]);
            copied = range.end.max(copied);
        }
        whole + &self.source[copied..]
    }
}

/// A copy of one node with some edits.
pub fn edited<E>(node: Node, edit: impl FnOnce(&mut Edits) -> Result<(), E>) -> Result<String, E> {
    let mut edits = Edits::new(node.0);
    edit(&mut edits).map(|()| edits.finish())
}

/// A list of values that are written already.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(","))
}

//! Passes a reply on to its client.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    Event, Protocol, chat, gemini,
    json::{Edits, Node, Object},
    messages, responses, unreadable,
};
use crate::{
    Result,
    conversation::{Settled, ToolUse},
    text::{Text, utf16},
};

/// Knows a session's values, and rules on its calls.
pub trait Restorer: Send {
    /// What can be shown of a text of which more is to come, and its end, which must wait for that.
    fn piece(&self, text: Text) -> Result<(Text, Text)>;

    /// A whole text as it may be shown.
    fn whole(&self, text: Text) -> Result<Text>;

    /// The reply has ended, with these texts as the model wrote them, and these calls.
    fn settle(&self, texts: Vec<Text>, calls: &[ToolUse]) -> Result<Settled>;

    /// The provider keeps the reply under this id.
    fn kept_as(&self, id: &str) -> Result<()>;
}

/// The texts of one reply. In a stream, each is known by two numbers.
pub(super) struct Texts {
    pub restorer: Box<dyn Restorer>,
    written: BTreeMap<(u64, u64), Text>,
    waiting: BTreeMap<(u64, u64), Text>,
}

impl Texts {
    /// Restores the string that is the next piece of a text.
    pub fn piece(&mut self, edits: &mut Edits, key: (u64, u64), node: Node) -> Result<()> {
        let Some(piece) = node.text() else { return Ok(()) };
        self.written.entry(key).or_default().extend(&piece);
        let text = [self.flush(key), piece.clone()].concat();
        let (shown, waiting) = self.restorer.piece(text)?;
        self.waiting.insert(key, waiting);
        if shown != piece {
            edits.set_text(node, &shown);
        }
        Ok(())
    }

    /// The end of a text, which turned out to be no placeholder.
    pub fn flush(&mut self, key: (u64, u64)) -> Text {
        self.waiting.remove(&key).unwrap_or_default()
    }

    /// The texts that have such an end.
    pub fn unflushed(&self) -> Vec<(u64, u64)> {
        self.waiting.iter().filter(|(_, text)| !text.is_empty()).map(|(key, _)| *key).collect()
    }

    /// Restores a string that is a whole text.
    pub fn whole(&mut self, edits: &mut Edits, key: (u64, u64), node: Node) -> Result<()> {
        let Some(text) = node.text() else { return Ok(()) };
        let shown = self.restorer.whole(text.clone())?;
        if shown != text {
            edits.set_text(node, &shown);
        }
        self.written.insert(key, text);
        Ok(())
    }

    /// What is to be said comes as a paragraph of its own.
    pub fn settle(&mut self, calls: &[ToolUse]) -> Result<Settled> {
        let texts: Vec<_> = std::mem::take(&mut self.written).into_values().collect();
        let gap = if texts.iter().all(Vec::is_empty) { "" } else { "\n\n" };
        let settled = self.restorer.settle(texts, calls)?;
        Ok(Settled { say: settled.say.map(|text| format!("{gap}{text}")), ..settled })
    }
}

/// One protocol's reading of a stream.
pub(super) trait Stream: Send {
    /// Takes an event whose data is an object, and adds what the client gets now to `out`.
    fn event(&mut self, texts: &mut Texts, event: &Event, data: &Object, out: &mut Vec<Event>) -> Result<()>;

    /// No more will come. `is_whole` if the provider has said so.
    fn end(&mut self, texts: &mut Texts, is_whole: bool, out: &mut Vec<Event>) -> Result<()>;
}

/// One reply on its way.
pub struct Relay {
    protocol: Protocol,
    texts: Texts,
    stream: Box<dyn Stream>,
}

impl Relay {
    pub fn new(protocol: Protocol, restorer: Box<dyn Restorer>) -> Self {
        let stream: Box<dyn Stream> = match protocol {
            Protocol::Messages => Box::<messages::reply::Blocks>::default(),
            Protocol::Chat => Box::<chat::reply::Choices>::default(),
            Protocol::Responses => Box::<responses::reply::Items>::default(),
            Protocol::Gemini => Box::<gemini::reply::Chunks>::default(),
        };
        Self { protocol, texts: Texts { restorer, written: BTreeMap::new(), waiting: BTreeMap::new() }, stream }
    }

    /// A reply that came in one piece.
    pub fn whole(mut self, body: &str) -> Result<String> {
        let root = Node::parse(body).filter(|root| root.is_object() || self.protocol == Protocol::Gemini);
        let root = root.ok_or_else(|| unreadable("the provider's reply, which is no JSON object"))?;
        let mut edits = Edits::new(body);
        match self.protocol {
            Protocol::Messages => messages::reply::whole(&mut self.texts, &mut edits, root)?,
            Protocol::Chat => chat::reply::whole(&mut self.texts, &mut edits, root)?,
            Protocol::Responses => responses::reply::whole(&mut self.texts, &mut edits, root)?,
            Protocol::Gemini => return gemini::reply::whole(&mut self.texts, root),
        }
        Ok(edits.finish())
    }

    /// What the client gets for the next event of a stream.
    pub fn event(&mut self, event: Event) -> Result<Vec<Event>> {
        let mut out = Vec::new();
        match (event.json().trim(), Object::parse(event.json())) {
            (_, Some(data)) => self.stream.event(&mut self.texts, &event, &data, &mut out)?,
            ("", _) => out.push(event),
            ("[DONE]", _) => {
                self.stream.end(&mut self.texts, true, &mut out)?;
                out.push(event);
            }
            _ => return Err(unreadable("an event of the provider's, which is no JSON object")),
        }
        Ok(out)
    }

    /// What it gets once the stream has ended. A call of a reply that broke off is dropped.
    pub fn end(&mut self) -> Result<Vec<Event>> {
        let mut out = Vec::new();
        self.stream.end(&mut self.texts, false, &mut out).map(|()| out)
    }
}

/// A call's arguments, out of the text that spells them.
pub(super) fn parse_arguments(json: &str) -> Option<Value> {
    if json.trim().is_empty() { Some(Value::Object(serde_json::Map::new())) } else { serde_json::from_str(json).ok() }
}

/// The arguments of a tool that takes free text have it under this key.
pub(super) const FREE_TEXT: &str = "input";

/// Such arguments, or else JSON ones, as the text that spells them.
pub(super) fn spelled(arguments: &Value, is_free: bool) -> Text {
    utf16(&arguments[FREE_TEXT].as_str().filter(|_| is_free).map_or_else(|| arguments.to_string(), String::from))
}

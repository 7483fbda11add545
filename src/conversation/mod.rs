//! A model request, whatever its provider's format: a list of [`Segment`]s, each a text with the [`Part`] that it plays.

use napi_derive::napi;
use serde_json::Value;

use crate::text::{Text, Utf16};

/// Where a text stands in a model request.
#[napi(string_enum = "camelCase")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The system prompt, with the workspace's files.
    System,
    /// A tool's description.
    Tool,
    /// What a person wrote.
    Prompt,
    /// What the host or another session wrote in a person's place.
    Relayed,
    /// A tool's result that has been filtered.
    Result,
    /// A tool result that has not been filtered.
    UnseenResult,
    /// A result, or a file that the client has attached, in a history that keeps it as it was.
    RawResult,
    /// What the model said.
    Reply,
    /// The model's reasoning.
    Work,
    /// The arguments of one of its tool calls, as JSON.
    Arguments,
    /// What a block holds that we do not know, as JSON.
    Block,
}

/// One text of a request.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct Segment {
    pub text: Utf16,
    pub part: Part,
    /// The number of its message in the history.
    pub message: Option<u32>,
    /// Its message starts a turn, so a history that is cut before it loses no tool call of a later result.
    pub opens_turn: Option<bool>,
    /// The tool call whose arguments or result it is.
    pub call_id: Option<String>,
    /// The tool, for arguments.
    pub tool: Option<String>,
    /// For reasoning: the provider that signed it, and must get it back as it is.
    pub signed_by: Option<String>,
}

impl Segment {
    /// A segment that belongs to no message.
    pub fn new(text: &str, part: Part) -> Self {
        Self { text: text.into(), part, message: None, opens_turn: None, call_id: None, tool: None, signed_by: None }
    }
}

/// A tool call that has run.
#[derive(Clone, Copy, Debug, Hash)]
pub struct PastCall<'a> {
    pub id: &'a str,
    pub tool: &'a str,
    /// As JSON.
    pub arguments: &'a [u16],
}

impl PastCall<'_> {
    /// The arguments, or `null` if they cannot be read.
    pub fn params(&self) -> Value {
        serde_json::from_str(&String::from_utf16_lossy(self.arguments)).unwrap_or_default()
    }
}

/// For each segment, the latest call up to it that has its `call_id`.
pub fn calls_of(segments: &[Segment]) -> Vec<Option<PastCall<'_>>> {
    let mut calls = foldhash::HashMap::default();
    let mut found = Vec::with_capacity(segments.len());
    for segment in segments {
        if let Some((id, tool)) = segment.call_id.as_deref().zip(segment.tool.as_deref()) {
            calls.insert(id, PastCall { id, tool, arguments: &segment.text });
        }
        found.push(segment.call_id.as_deref().and_then(|id| calls.get(id).copied()));
    }
    found
}

/// A new text for one of those that were handed in. The others stay byte for byte, and need not cross back.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct Change {
    /// The place of the text that it replaces.
    pub index: u32,
    pub text: Utf16,
}

impl Change {
    /// One for each text that is not `None`.
    pub fn all(texts: impl IntoIterator<Item = Option<Text>>) -> Vec<Self> {
        (0..).zip(texts).filter_map(|(index, text)| Some(Self { index, text: Utf16(text?) })).collect()
    }
}

/// A picture or a document in a request.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct Attachment {
    /// Its bytes, as base64.
    pub data: String,
    /// That of its file.
    pub name: Option<String>,
}

/// What a model gets in the place of the [`Attachment`] at `index`.
#[napi(discriminant = "kind", discriminant_case = "camelCase")]
#[derive(Clone, Debug)]
pub enum Replacement {
    /// A document's text, or why it was withheld.
    Text { index: u32, text: Utf16 },
    /// Another picture, as base64.
    Picture { index: u32, data: String, media_type: String },
}

/// A call in a model's reply, which its client is to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolUse {
    pub id: String,
    pub tool: String,
    /// `None` if they cannot be read.
    pub arguments: Option<Value>,
}

/// How a reply ends for its client.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settled {
    /// For each call, its new arguments if they change. `None` if no call may run.
    pub arguments: Option<Vec<Option<Value>>>,
    /// A text to add to the reply.
    pub say: Option<String>,
}

/// Who wrote a run's prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The owner, or somebody else, typed it.
    Person { is_owner: bool },
    /// It is the text of a scheduled job.
    Job,
    /// Another session or the host wrote it.
    Relay,
    /// It is a subagent's task.
    Parent,
}

//! What the engine needs of an agent.

use std::{ops::Range, path::Path};

use napi_derive::napi;
use serde_json::{Map, Value};

use super::{Call, Chat, PastCall, Prompts, SessionNames, Tools};
use crate::{Result, config::Sensitivity, redact::Markers, text::Text};

/// What holds for every installation of an agent.
pub struct Profile {
    /// Whether its requests pass us, so that its tool calls may hold placeholders.
    pub redacts: bool,
    /// Its tools, its files and its command.
    pub tools: fn() -> &'static Tools,
    /// How its owner is asked about a call.
    pub asking: Asking,
    /// The most characters that such a question may have.
    pub longest_question: usize,
    /// Our command in it, as its user types it.
    pub command: &'static str,
    /// The command that sets us up, as its user types it. Empty if the settings are written by hand.
    pub setup_command: &'static str,
    /// A call that only makes other calls, as those.
    pub script_of: fn(&super::ToolUse) -> Option<super::Script>,
    /// The JSON files that we keep in its state folder, besides the store and the trails.
    pub own_documents: &'static [&'static str],
    /// What it adds to the texts of a conversation.
    pub markers: Markers,
    /// Whether a session's key is that of one which another has started for a part of its task.
    pub is_subagent: fn(&str) -> bool,
}

/// How the owner is asked about a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    /// The host holds the call until they answer.
    ByApproval,
    /// The question takes the call's place in the reply, and ends the turn.
    InReply,
    /// The call is refused, and the agent is told to ask and to make it again.
    InChat,
}

/// One installation of an agent. The defaults are right for one that does nothing to a text by itself.
pub trait Host: Send + Sync {
    /// What holds for every installation of it.
    fn profile(&self) -> &Profile;

    /// Why it cannot keep a session local, if it sends text out by a way that does not pass us.
    fn leak(&self) -> Option<String> {
        None
    }

    /// How it marks what it adds to a user's message, if it reaches us through the proxy.
    fn prompts(&self) -> Option<&Prompts> {
        None
    }

    /// The ports on this machine at which it listens itself, or has a model server or a proxy.
    fn relay_ports(&self) -> &[u16] {
        &[]
    }

    /// The chats to which it copies every question, whichever chat the run came from.
    fn question_chats(&self) -> &[Chat] {
        &[]
    }

    /// The parameters to set in a call of a session at `level`, so that the tool goes round no protection.
    fn overrides(&self, _call: &Call, _level: Sensitivity) -> Map<String, Value> {
        Map::new()
    }

    /// The level that a text asks for, by a note that [`Self::overrides`] put into it.
    fn noted_level(&self, _text: &[u16]) -> Option<Sensitivity> {
        None
    }

    /// Shows a text to a host that will mask secrets in it. It must not wait, except for a [`Seen::Call`].
    fn see(&self, _names: &SessionNames, _seen: Seen) {}

    /// The text with what the host has masked in it, if it can tell what that was.
    fn recover(&self, _names: &SessionNames, _text: &[u16], _place: MaskedIn) -> Option<Recovered> {
        None
    }

    /// The masks in a text that show how their value began and ended.
    fn hints<'t>(&self, _text: &'t [u16], _place: MaskedIn) -> Vec<Hint<'t>> {
        Vec::new()
    }

    /// Why a call with this text must not run, if it would write a mask over a secret.
    fn damage(&self, _call: &Call, _text: &[u16]) -> Option<&'static str> {
        None
    }
}

/// Something that the host has not masked yet.
pub enum Seen<'a> {
    /// A person's message.
    Message(&'a [u16]),
    /// The strings of a call, as the model wrote them.
    Arguments { call_id: &'a str, texts: Vec<Text> },
    /// A call that is about to run.
    Call(&'a Call),
    /// A result, as we passed it on.
    Result { call_id: &'a str, texts: Vec<Text> },
}

/// Where a text that may be masked stands.
#[derive(Clone, Copy)]
pub enum MaskedIn<'a> {
    /// A message of the history.
    Message,
    /// The arguments of a call in the history.
    Arguments(PastCall<'a>),
    /// A result that we have not filtered, with the call's folder.
    NewResult(PastCall<'a>, Option<&'a Path>),
    /// One that we have.
    StoredResult(PastCall<'a>, Option<&'a Path>),
    /// A string of a call that is about to run.
    Call(&'a Call),
}

/// A text with values in the place of its masks.
#[derive(Debug, Default)]
pub struct Recovered {
    pub text: Text,
    /// Where the values now stand.
    pub values: Vec<Range<usize>>,
}

/// A mask that shows both ends of its value.
pub struct Hint<'t> {
    pub range: Range<usize>,
    pub head: &'t [u16],
    pub tail: &'t [u16],
}

/// The host's models, with its credentials: the reviewer and the summariser.
pub trait Models {
    /// Asks one question. The engine has seen to it that the model may have the text.
    fn complete(&self, completion: Completion) -> Result<Completed>;

    /// What the host knows of a model that it did not ask for.
    fn describe(&self, model: &str) -> Result<ModelFacts>;
}

/// One question to a model.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct Completion {
    pub model: String,
    pub instructions: String,
    pub text: String,
    pub max_tokens: u32,
    /// How long to wait for the answer.
    pub timeout_ms: Option<u32>,
    /// When to abort the request, if it is to go on after the wait.
    pub abort_ms: Option<u32>,
}

/// What came of a [`Completion`].
#[napi(discriminant = "outcome", discriminant_case = "camelCase")]
#[derive(Clone, Debug)]
pub enum Completed {
    Answered {
        text: String,
    },
    /// It ran out of tokens.
    CutOff {
        text: String,
    },
    TimedOut {},
    Failed {
        cause: String,
    },
}

/// Where a model is, and how much it takes.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct ModelFacts {
    pub base_url: Option<String>,
    /// In tokens.
    pub window: Option<u32>,
    pub max_tokens: Option<u32>,
}

//! What the owner and we say to each other in an agent's chat, which its history keeps and no model is to see.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    Result,
    engine::{Change, Engine, OwnerCommand, Part, Run, Segment},
    text::utf8,
};

/// An agent keeps messages that begin with a slash for itself, so ours need none.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?is)\A(?:/fogclaw\b\s*(.*)|fogclaw +((?:hide|allow|find|forget) .+|(?:last|show|approvals|approve|deny)(?: +\S+){0,2}|",
        r"(?:undo|redo)(?: +(?:list|show|#?\d+|[-–—]*force))*|(?:not[- ])?private|status|help|hold|resume|cloud))\z"
    ))
    .expect("the tests run it")
});
/// What a question shows of a secret.
static ENDING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\(a secret[^()\n]*?), ending in .{1,4}\)").expect("the tests run it"));
const LONGEST_COMMAND: usize = 600;
const FOR_A_COMMAND: &str = "(a command of the owner's, which is not for you)";
const FOR_ITS_ANSWER: &str = "(FogClaw answered it)";

/// A message that a person typed.
pub struct Typed {
    pub number: u32,
    pub text: String,
    /// No model has answered it yet.
    pub is_latest: bool,
}

/// Those of a request, oldest first.
pub fn messages(segments: &[Segment]) -> Vec<Typed> {
    let answered = segments.iter().rposition(|segment| matches!(segment.part, Part::Reply | Part::Arguments));
    let last = segments.iter().rposition(|segment| segment.part == Part::Prompt);
    let mut typed: Vec<Typed> = Vec::new();
    for (at, segment) in segments.iter().enumerate().filter(|(_, segment)| segment.part == Part::Prompt) {
        let (number, text) = (segment.message.unwrap_or_default(), unquoted(&utf8(&segment.text)));
        let is_latest = Some(at) == last && Some(at) > answered;
        match typed
            .last_mut()
            .filter(|earlier| earlier.number == number && !is_command(&earlier.text) && !is_command(&text))
        {
            Some(earlier) => (earlier.text, earlier.is_latest) = (format!("{}\n{text}", earlier.text), is_latest),
            None => typed.push(Typed { number, text, is_latest }),
        }
    }
    typed
}

/// One agent puts a prompt from its command line in quotes.
fn unquoted(text: &str) -> String {
    let inner = text.trim().strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    inner
        .filter(|inner| !inner.replace("\\\"", "").contains('"'))
        .map_or_else(|| text.trim().into(), |inner| inner.replace("\\\"", "\""))
}

pub fn is_command(message: &str) -> bool {
    message.len() < LONGEST_COMMAND && COMMAND.is_match(message)
}

/// One of our texts, for a chat that has neither our slash command nor a way for us to start a session.
pub fn worded(text: &str) -> String {
    let text = text.replace("/fogclaw cloud starts a fresh session", "A new conversation starts a fresh session");
    text.replace("`/fogclaw ", "`fogclaw ").replace(" /fogclaw ", " fogclaw ")
}

impl Engine {
    /// The answer to a message that is one of the owner's commands.
    pub(super) fn answer_command(&self, run: &Run, message: &str) -> Result<Option<String>> {
        let Some(found) = COMMAND.captures(message).filter(|_| is_command(message)) else { return Ok(None) };
        let words = found.get(1).or(found.get(2)).map_or("", |words| words.as_str());
        let (word, rest) = words.split_once(' ').unwrap_or((words, ""));
        Ok(Some(match word.to_lowercase().as_str() {
            word @ ("approve" | "deny") if run.sender_is_owner => {
                self.answer_held(&run.session, word == "approve", rest)?.unwrap_or_else(|why| why)
            }
            "cloud" => "Start a new conversation in your agent. That one may use the cloud.".into(),
            _ => worded(&self.run_owner_command(&OwnerCommand { run: run.clone(), words: words.into() })?.text),
        }))
    }
}

/// Takes the commands and their answers out of a history.
pub fn without_own_words(segments: &mut [Segment]) -> Vec<Change> {
    let (mut changed, mut is_answer) = (Vec::with_capacity(segments.len()), false);
    let mut asked_in = None;
    for segment in segments.iter_mut() {
        let text = || utf8(&segment.text);
        let new = match segment.part {
            Part::Prompt | Part::Relayed => {
                is_answer = segment.text.len() < LONGEST_COMMAND && is_command(&unquoted(&text()));
                asked_in = segment.message;
                is_answer.then(|| FOR_A_COMMAND.into())
            }
            Part::RawResult if segment.message > asked_in.map(|number| number + 1) => {
                is_answer = false;
                None
            }
            Part::Reply if is_answer => Some(FOR_ITS_ANSWER.into()),
            Part::Reply => Some(text())
                .filter(|text| ENDING.is_match(text))
                .map(|text| ENDING.replace_all(&text, "$1)").into_owned()),
            _ => None,
        };
        new.as_ref().inspect(|new: &&String| segment.text = new.as_str().into());
        changed.push(new.map(|_| segment.text.0.clone()));
    }
    Change::all(changed)
}

//! The owner's commands: `/fogclaw …` in a chat, and those of them that are a [`Verb`] of the command too.
//!
//! Answers are Markdown, with each value and each command in a code span, so that no channel takes one for markup.

mod correction;
mod history;
mod last;
mod person;
mod requests;
mod status;
mod undoing;
mod verb;

pub(super) use history::without_verbs;
use napi_derive::napi;
pub use undoing::Undoing;
pub use verb::Verb;

use super::{Engine, Run};
use crate::{Error, Result, guard::Hold};

const HELP: &str = "`/fogclaw status`: what is on
`/fogclaw last`: what the last turn hid, restored and blocked
`/fogclaw undo`, `/fogclaw undo list`, `/fogclaw redo`: take back what a turn did to your files
`/fogclaw show EMAIL_1`: the value behind a placeholder
`/fogclaw hide TEXT`, `/fogclaw allow TEXT`: from now on, in every session
`/fogclaw approvals`: what may go out without asking
`/fogclaw find TEXT`: where a person's values are kept, and where they went
`/fogclaw forget --value TEXT`: erase them
`/fogclaw requests`, `/fogclaw approve ID`, `/fogclaw deny ID`: the agent's requests to see a value
`/fogclaw approve CODE`: let a refused call run once, or the model see a withheld picture
`/fogclaw hold`, `/fogclaw resume`: stop all deleting and sending, and go on
`/fogclaw private`, `/fogclaw not-private`: correct the router on your last message
`/fogclaw cloud`: start a fresh session on the cloud";

/// A command that the host has taken in a chat.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct OwnerCommand {
    /// Who sent it, and where.
    pub run: Run,
    /// What follows its name.
    pub words: String,
}

/// The answer to a command of the owner's.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct CommandReply {
    pub text: String,
    /// The host is to start a fresh session.
    pub reset: bool,
}

impl Engine {
    /// Answers a command in a chat.
    pub fn run_owner_command(&self, OwnerCommand { run, words }: &OwnerCommand) -> Result<CommandReply> {
        self.catch_up()?;
        if !run.sender_is_owner {
            return Ok(CommandReply { text: "Only the owner can use /fogclaw.".into(), reset: false });
        }
        let (names, words) = (&run.session, words.trim());
        let (word, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
        let (word, rest) = (word.to_lowercase(), rest.trim());
        let is_answer = matches!(word.as_str(), "approve" | "deny");
        if let Some(text) = is_answer.then(|| self.attachments.answer(rest, word == "approve")).flatten() {
            return Ok(CommandReply { text, reset: false });
        }
        let text = match (word.as_str(), Verb::parse(&word, rest)) {
            (_, Some(Ok(verb @ (Verb::Private | Verb::NotPrivate)))) => self.run_verb(names, &verb, "/fogclaw")?,
            (_, Some(_)) if !self.is_owners_chat(run)? => {
                format!("Send `/fogclaw {word}` in your direct chat with me.")
            }
            (_, Some(verb)) => {
                let text = match verb.and_then(|verb| self.run_verb(names, &verb, "/fogclaw")) {
                    Err(Error::Argument(mistake)) => mistake,
                    answer => answer?,
                };
                self.redactor.pass_answer(&text).map(|()| text)?
            }
            ("approve" | "deny", _) if self.names_held_call(rest)? => {
                self.answer_held(names, word == "approve", rest)?.unwrap_or_else(|why| why)
            }
            ("approve" | "deny", _) if !rest.is_empty() => self.answer_requests(names, rest, word == "approve")?,
            ("requests" | "approve" | "deny", _) => self.list_requests(names)?,
            _ if !rest.is_empty() => HELP.into(),
            ("hold" | "resume", _) if !self.config().guardian.enabled => {
                let how = match self.host.profile().setup_command {
                    "" => "the setting `guardian.enabled`".into(),
                    setup => format!("`{setup} --reviewer session`"),
                };
                format!("The guardian is off, so nothing can be held. Turn it on with {how}.")
            }
            ("hold", _) => {
                self.guardian.set_hold(names, Hold::Firm)?;
                "On hold. Nothing is deleted or sent until you say \"go ahead\" or send /fogclaw resume.".into()
            }
            ("resume", _) => {
                self.guardian.lift_all(names)?;
                "The hold is lifted.".into()
            }
            ("cloud", _) => "Starting a fresh session on the cloud. It knows nothing of the last one.".into(),
            ("status" | "", _) => self.status(names)?,
            _ => HELP.into(),
        };
        Ok(CommandReply { text, reset: word == "cloud" && rest.is_empty() })
    }
}

/// A text that stays text in Markdown.
fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    match longest {
        _ if text.contains('\n') => format!("\n{0}\n{text}\n{0}\n", "`".repeat(longest.max(2) + 1)),
        0 => format!("`{text}`"),
        _ => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

/// The items, as far as a chat has room for them.
fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = Vec::from_iter(items);
    let more = items.len().saturating_sub(most);
    items.truncate(most);
    if more > 0 { format!("{} and {more} more", items.join(", ")) } else { items.join(", ") }
}

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

//! A conversation of which we see only whole requests and their replies.
//!
//! [`Engine::open_turn`] finds a request's session, and in its history the events that a plugin would be told of.
//! [`Engine::close_turn`] rules on the calls in the reply. One that needs the owner becomes a question, which ends the
//! turn, and passes when the model makes it again after their yes.

mod calls;
mod chat;
mod held;
mod prompts;
mod session;

use std::sync::{Mutex, PoisonError};

pub use prompts::Prompts;
use quick_cache::sync::Cache;
pub use session::{Caller, Hosted, SESSION_PREFIX, Script};

use super::{
    Attachment, Change, Engine, Models, PLAIN_GUIDANCE, Part, Prepared, Prompt, ReplyText, Request, Run, Segment,
    ToolResult,
};
use crate::{
    Error, Result,
    conversation::calls_of,
    text::{Text, Utf16, utf8},
};

const REMEMBERED: usize = 100_000;
const HOUR: i64 = 3600;

/// What a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The next step of a conversation.
    Converse,
    /// Something beside it, such as its title, its summary or its size.
    Aside,
    /// Vectors, which belong to no conversation.
    Embed,
}

/// A request as its client sent it.
#[derive(Clone, Debug)]
pub struct Turn {
    pub caller: Caller,
    pub purpose: Purpose,
    /// As `provider/model`.
    pub model: String,
    pub base_url: String,
    /// The client's folder, unless the request names it.
    pub cwd: Option<String>,
    /// All that a user's message holds is a [`Part::Prompt`].
    pub segments: Vec<Segment>,
    pub attachments: Vec<Attachment>,
    /// The model is told of placeholders before there is one, so that its provider's cache lasts when one comes.
    pub always_guides: bool,
}

/// What becomes of a request.
pub enum Opened {
    /// No model gets it, and this is the reply.
    Answered(String),
    Send(Box<(Prepared, Replying)>),
}

/// What the reply to a request is restored and ruled on by.
#[derive(Clone, Debug)]
pub struct Replying {
    run: Run,
    credential: String,
    reveals: bool,
    cwd: Option<String>,
    model: String,
    notice: Option<String>,
    purpose: Purpose,
    hosted: Option<Hosted>,
    /// The model is named as local.
    pub is_local: bool,
}

/// What an engine has done since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub requests: usize,
    /// Values, each once in a session.
    pub hidden: usize,
    /// Prompts and tool calls.
    pub blocked: usize,
    /// Requests that went to a local model.
    pub local: usize,
}

/// What is remembered between requests. The store has all that must outlast the process.
pub(super) struct Turns {
    totals: Mutex<Totals>,
    /// What has been done and need not be again, such as taking in a message of the owner's.
    seen: Cache<String, ()>,
    delegated: session::Delegated,
}

impl Turns {
    pub fn new() -> Self {
        Self { totals: Mutex::default(), seen: Cache::new(REMEMBERED), delegated: session::Delegated::default() }
    }

    pub fn count(&self, add: impl FnOnce(&mut Totals)) {
        add(&mut self.totals.lock().unwrap_or_else(PoisonError::into_inner));
    }

    /// Does `work` unless it has succeeded under this name.
    pub fn once(&self, name: String, work: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.seen.contains_key(&name) { Ok(()) } else { work().map(|()| self.seen.insert(name, ())) }
    }
}

impl Engine {
    /// For the line that `fogclaw run` ends with.
    pub fn totals(&self) -> Totals {
        *self.turns.totals.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes in what is new in a request, and prepares it for its model.
    pub fn open_turn(&self, mut turn: Turn, models: &dyn Models) -> Result<Opened> {
        self.catch_up()?;
        self.turns.count(|totals| totals.requests += 1);
        self.turns.once(format!("expiry {}", jiff::Timestamp::now().as_second() / HOUR), || self.expire_unlisted())?;
        let prompts = self.host.prompts().ok_or_else(|| Error::Argument("this host has no proxy".into()))?;
        prompts.tell_apart(&mut turn.segments, self.tools());
        let cwd = prompts.folder_in(&turn.segments).or(turn.cwd.take());
        let run = self.run_of(&mut turn)?;
        let (converses, typed) = (turn.purpose == Purpose::Converse, chat::messages(&turn.segments));
        let hosted = turn.caller.hosted.take();
        let typed = if hosted.is_some() { Vec::new() } else { typed };
        let latest = typed.last().filter(|message| converses && message.is_latest);
        if let Some(answer) = latest.map(|message| self.answer_command(&run, &message.text)).transpose()?.flatten() {
            return Ok(Opened::Answered(answer));
        }

        let reveals = self.config().reveal_to_owner && turn.caller.is_owner;
        let reveals = hosted.as_ref().map_or(reveals, |hosted| hosted.reveals);
        let mut changes = chat::without_own_words(&mut turn.segments);
        changes.extend(hosted.iter().flat_map(|hosted| hosted.changes.clone()));
        if converses {
            if let Some(refusal) = self.take_in_messages(&run, &typed)? {
                self.turns.count(|totals| totals.blocked += 1);
                return Ok(Opened::Answered(refusal));
            }
            self.take_in_interjections(&run, prompts, &turn.segments)?;
            self.take_in_results(&run, cwd.as_deref(), &mut turn.segments, &mut changes)?;
        }
        let request = Request {
            session: run.session.clone(),
            model: turn.model,
            base_url: Some(turn.base_url),
            run: converses.then(|| run.clone()),
            cwd: cwd.clone(),
            segments: turn.segments,
            attachments: Some(turn.attachments),
            ..Request::default()
        };
        let mut prepared = self.prepare_request(request, models)?;
        let is_local = self.config().router.is_named(&prepared.model);
        self.turns.count(|totals| totals.local += usize::from(is_local));
        let has_changed = !prepared.changes.is_empty() || !prepared.replacements.is_empty();
        let guides = !is_local && turn.purpose != Purpose::Embed && (turn.always_guides || has_changed);
        prepared.guidance = guides.then(|| PLAIN_GUIDANCE.into());
        changes.retain(|own| prepared.changes.iter().all(|later| later.index != own.index));
        prepared.changes.extend(changes);
        prepared.when_down = prepared.when_down.map(|text| chat::worded(&text));
        let replying = Replying {
            run,
            credential: turn.caller.credential,
            reveals,
            cwd,
            model: prepared.model.clone(),
            notice: prepared.notice.as_deref().map(chat::worded),
            purpose: turn.purpose,
            hosted,
            is_local,
        };
        Ok(Opened::Send(Box::new((prepared, replying))))
    }

    /// A text of the reply as its client gets it, and the end that must wait if it is `unfinished`.
    pub fn restore_text(
        &self,
        Replying { run, reveals, .. }: &Replying,
        text: Text,
        unfinished: bool,
    ) -> Result<(Text, Text)> {
        let shown = self.restore_reply(&ReplyText {
            session: run.session.clone(),
            text: Utf16(text),
            reveals: *reveals,
            unfinished,
        })?;
        Ok((shown.shown.0, shown.waiting.0))
    }

    /// Keeps the owner's messages for the guardian, and rules on a new one. Returns why the turn must not go on.
    fn take_in_messages(&self, run: &Run, typed: &[chat::Typed]) -> Result<Option<String>> {
        let session = run.session.title().unwrap_or_default();
        for message in typed.iter().filter(|message| !chat::is_command(&message.text)) {
            // A message keeps its name from request to request, so the store takes it once.
            let id = format!("{} {:08x}", message.number, crc32fast::hash(message.text.as_bytes()));
            let name = format!("{session} {id}");
            if !message.is_latest {
                self.turns.once(name, || self.keep_instruction(run, Some(&id), &message.text))?;
                continue;
            }
            self.turns.once(format!("answer {name}"), || self.take_answer(run, &message.text))?;
            let text = message.text.as_str().into();
            let admission =
                self.check_prompt(&Prompt { run: run.clone(), run_id: Some(id), text, ..Prompt::default() })?;
            if admission.refusal.is_some() {
                return Ok(admission.refusal);
            }
            self.turns.seen.insert(name, ());
        }
        Ok(None)
    }

    /// A tool's result could forge one, so it can set a hold and do nothing else.
    fn take_in_interjections(&self, run: &Run, prompts: &Prompts, segments: &[Segment]) -> Result<()> {
        let notes = unanswered(segments)
            .filter(|(_, segment)| segment.part == Part::RawResult && self.config().guardian.enabled);
        for (_, segment) in notes {
            for said in prompts.interjection.captures_iter(&utf8(&segment.text)) {
                self.guardian.record_hearsay(&run.session, &said[1])?;
            }
        }
        Ok(())
    }

    /// Shows the engine the results that the model has not answered yet. The client keeps them as they were, so only
    /// what is learnt of them counts here, and each request hides them anew.
    fn take_in_results(
        &self,
        run: &Run,
        cwd: Option<&str>,
        segments: &mut [Segment],
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        let (calls, mut notes) = (calls_of(segments), Vec::new());
        for (index, segment) in unanswered(segments) {
            let Some(call) = calls[index].filter(|_| segment.part == Part::RawResult) else { continue };
            // A model may give a call no id, which its client then makes up.
            self.note_returned("");
            let usual = crate::tool::UsualForm::of(self.tools(), call.tool, &call.params());
            let result = ToolResult {
                session: run.session.clone(),
                call_id: call.id.into(),
                tool: usual.tool,
                arguments: usual.params.to_string().as_str().into(),
                cwd: cwd.map(String::from),
                content: vec![segment.text.clone()],
                details: Vec::new(),
            };
            notes.extend(self.filter_result(&result)?.note.map(|note| (index, note)));
        }
        for (index, note) in notes {
            segments[index].text = format!("{}\n\n{note}", utf8(&segments[index].text)).as_str().into();
            changes.extend(
                index.try_into().ok().map(|index| Change { index, text: segments[index as usize].text.clone() }),
            );
        }
        Ok(())
    }
}

/// The segments since the model last spoke, each with its index.
fn unanswered(segments: &[Segment]) -> impl Iterator<Item = (usize, &Segment)> {
    let last = segments.iter().rposition(|segment| matches!(segment.part, Part::Reply | Part::Arguments));
    segments.iter().enumerate().skip(last.map_or(0, |at| at + 1))
}

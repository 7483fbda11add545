//! What the owner is asked about a call, and what follows from their answer.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use napi_derive::napi;
use quick_cache::sync::Cache;

use super::{Call, Engine, SessionNames, review::Escalation};
use crate::{
    Result,
    audit::{Event, Subject},
    redact::{Approval, Delivery, Lasting, Tally},
    store::StepKind,
};

/// Far more than can wait for an answer at once.
const REMEMBERED: usize = 4000;

/// All that the owner is asked about one call.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct Question {
    /// For [`Engine::record_answer`].
    pub id: u32,
    pub text: String,
    /// [`Answer::Always`] is among its answers.
    pub can_stand: bool,
}

/// What came of a [`Question`].
#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// For this call, and for values also for the calls of its kind in the task.
    Yes,
    /// From now on, in every session.
    Always,
    No,
    /// Nobody answered.
    None,
}

impl Answer {
    pub(super) fn is_yes(self) -> bool {
        matches!(self, Self::Yes | Self::Always)
    }
}

/// One thing that the owner's yes would allow.
pub enum Matter {
    /// The model sees the values of these requests.
    Access(Vec<String>),
    /// Values go to a destination.
    Values(Box<Approval>),
    /// The call leaves its session's confinement.
    Confinement,
    /// Files go out that were not read.
    Unread,
    /// The guardian lets the call run.
    Escalation(Escalation),
}

pub struct Asked {
    pub session: SessionNames,
    /// That of the call whose result the model will get.
    pub call_id: String,
    pub call: Call,
    /// Each with its question, which has placeholders.
    pub matters: Vec<(String, Matter)>,
    pub delivery: Option<Delivery>,
    /// The hashes of the files that it sends.
    pub uploads: Vec<[u8; 32]>,
}

pub struct Questions {
    last_id: AtomicU32,
    open: Cache<u32, Arc<Asked>>,
    /// By call: why we asked, and what came of it. A host tells the model only that an approval failed.
    unapproved: Cache<String, (String, Answer)>,
}

impl Questions {
    pub fn new() -> Self {
        Self { last_id: AtomicU32::new(0), open: Cache::new(REMEMBERED), unapproved: Cache::new(REMEMBERED) }
    }

    /// What an open question is about.
    pub fn asked(&self, id: u32) -> Option<Arc<Asked>> {
        self.open.get(&id)
    }

    /// What to tell the model of a call that the owner did not approve.
    pub fn note_on(&self, call_id: &str) -> Option<String> {
        let (_, (question, answer)) = self.unapproved.remove(call_id)?;
        let how = if answer == Answer::None { " in time: the question timed out, or reached nobody" } else { "" };
        Some(format!(
            "FogClaw blocked this call, because the owner did not approve it{how}. The question was: {question}\n\
             Tell the user, and do not try another way."
        ))
    }
}

impl Engine {
    /// Opens the question about a call that has matters. `reveals` is whether its run shows real values.
    pub(super) fn ask_owner(&self, asked: Asked, reveals: bool) -> Result<Question> {
        let (names, tools) = (&asked.session, self.tools());
        let is_private = self.store.transact(|store| {
            let mut copies = self.host.question_chats().iter().map(|chat| chat.address(tools).unwrap_or_default());
            copies.try_fold(reveals, |all, chat| Ok(all && store.is_owner_chat(&chat)?))
        })?;
        // A host takes one approval for a call, so each matter gets a share of its text.
        let room = self.host.profile().longest_question / asked.matters.len().max(1) - 1;
        let show = |text: &str| if is_private { self.redactor.for_owner(names, text) } else { Ok(text.into()) };
        let (mut shown, mut can_stand) = (Vec::new(), false);
        for (question, matter) in &asked.matters {
            let text = match matter {
                Matter::Values(approval) => {
                    can_stand |= approval.can_stand();
                    self.redactor.note_asked(names, approval)?;
                    approval.question(room, show)?
                }
                _ => show(question)?,
            };
            shown.push(fitted(&text, room));
        }
        let written = asked.matters.iter().map(|(question, _)| fitted(question, room)).collect::<Vec<_>>();
        let id = self.questions.last_id.fetch_add(1, Ordering::Relaxed);
        self.questions.unapproved.insert(asked.call_id.clone(), (written.join("\n"), Answer::None));
        self.questions.open.insert(id, Arc::new(asked));
        Ok(Question { id, text: shown.join("\n"), can_stand })
    }

    /// Notes the owner's answer. It does not wait: see [`Self::catch_up`].
    pub fn record_answer(&self, question: u32, answer: Answer) {
        let Some((_, asked)) = self.questions.open.remove(&question) else { return };
        if let Some((call_id, (text, _))) =
            self.questions.unapproved.remove(&asked.call_id).filter(|_| !answer.is_yes())
        {
            if asked.matters.iter().any(|(_, matter)| matches!(matter, Matter::Escalation(_))) {
                self.count_refusal(&asked.session, &text);
            }
            self.questions.unapproved.insert(call_id, (text, answer));
        }
        self.backlog.push(move |engine| {
            asked.matters.iter().try_for_each(|(_, matter)| engine.settle_matter(&asked, matter, answer))?;
            if answer.is_yes() {
                return engine.deliver(&asked);
            }
            engine.note_stopped(&asked.call_id);
            let why = if answer == Answer::No { "you said no" } else { "nobody approved it" };
            engine.redactor.add_step(&asked.session, StepKind::Blocked, &format!("`{}`: {why}", asked.call.tool))
        });
    }

    fn settle_matter(&self, asked: &Asked, matter: &Matter, answer: Answer) -> Result<()> {
        let Asked { session, call, .. } = asked;
        match matter {
            // With no answer the requests stay open, for the owner's command.
            Matter::Access(ids) if answer != Answer::None => {
                ids.iter().try_for_each(|id| self.answer_access(session, id, answer.is_yes()).map(drop))
            }
            Matter::Access(_) | Matter::Confinement | Matter::Unread => Ok(()),
            Matter::Values(approval) => {
                match answer {
                    Answer::Yes => self.redactor.approve(session, approval, Lasting::Task)?,
                    Answer::Always => self.redactor.approve(session, approval, Lasting::Always)?,
                    Answer::No => self.redactor.deny(session, approval)?,
                    Answer::None => {}
                }
                self.record_delivery(asked, if answer.is_yes() { "approve" } else { "deny" }, &approval.tally())
            }
            Matter::Escalation(escalation) => self.answer_escalation(session, call, escalation, answer),
        }
    }

    /// The call will run.
    pub(super) fn deliver(&self, asked: &Asked) -> Result<()> {
        self.uploads.add(&asked.uploads);
        let Some(delivery) = &asked.delivery else { return Ok(()) };
        self.record_delivery(asked, "restore", &delivery.tally())?;
        self.redactor.deliver(&asked.session, delivery)
    }

    pub(super) fn record_delivery(&self, asked: &Asked, decision: &str, tally: &Tally) -> Result<()> {
        let (tool, to) = (&asked.call.tool, asked.delivery.as_ref().map(|delivery| &delivery.destination));
        let to = to.map(|to| self.redactor.audit_name(to)).transpose()?;
        let subject =
            to.as_deref().map_or(Subject::Tool { tool }, |destination| Subject::Delivery { tool, destination });
        self.record_values(&asked.session, Event::Restore, decision, subject, tally)
    }
}

/// In UTF-16 units, as a host counts them.
fn fitted(text: &str, room: usize) -> String {
    let units: Vec<_> = text.encode_utf16().collect();
    if units.len() > room { String::from_utf16_lossy(&units[..room - 1]) + "…" } else { text.into() }
}

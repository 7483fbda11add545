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
    redact::Approval,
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
}

/// What came of a [`Question`].
#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    /// Nobody answered.
    None,
}

/// One thing that the owner's yes would allow.
pub enum Matter {
    /// The model sees the values of these requests.
    Access(Vec<String>),
    /// Values go to a destination.
    Values(Approval),
    /// The call leaves its session's confinement.
    Confinement,
    /// The guardian lets the call run.
    Escalation(Escalation),
}

pub struct Asked {
    pub session: SessionNames,
    /// That of the call whose result the model will get.
    pub call_id: String,
    pub call: Call,
    /// Each with its question.
    pub matters: Vec<(String, Matter)>,
}

pub struct Questions {
    last_id: AtomicU32,
    open: Cache<u32, Arc<Asked>>,
    /// By call: why we asked. A host tells the model only that an approval failed.
    unapproved: Cache<String, String>,
}

impl Questions {
    pub fn new() -> Self {
        Self { last_id: AtomicU32::new(0), open: Cache::new(REMEMBERED), unapproved: Cache::new(REMEMBERED) }
    }

    /// A host takes one approval for a call, so each matter gets a share of its `longest` text. `None` if there is none.
    pub fn open(&self, asked: Asked, longest: usize) -> Option<Question> {
        let room = longest.checked_div(asked.matters.len())? - 1;
        let fitted = |(text, _): &(String, Matter)| {
            let units: Vec<_> = text.encode_utf16().collect();
            if units.len() > room { String::from_utf16_lossy(&units[..room - 1]) + "…" } else { text.clone() }
        };
        let text = asked.matters.iter().map(fitted).collect::<Vec<_>>().join("\n");
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        self.unapproved.insert(asked.call_id.clone(), text.clone());
        self.open.insert(id, Arc::new(asked));
        Some(Question { id, text })
    }

    /// What to tell the model of a call that the owner did not approve.
    pub fn note_on(&self, call_id: &str) -> Option<String> {
        let (_, question) = self.unapproved.remove(call_id)?;
        Some(format!(
            "FogClaw blocked this call, because the owner did not approve it. The question was: {question}\n\
             Tell the user, and do not try another way."
        ))
    }
}

impl Engine {
    /// Notes the owner's answer. It does not wait: see [`Self::catch_up`].
    pub fn record_answer(&self, question: u32, answer: Answer) {
        let Some((_, asked)) = self.questions.open.remove(&question) else { return };
        if answer == Answer::Yes {
            self.questions.unapproved.remove(&asked.call_id);
        }
        self.backlog.push(move |engine| {
            asked.matters.iter().try_for_each(|(_, matter)| engine.settle_matter(&asked, matter, answer))
        });
    }

    fn settle_matter(&self, Asked { session, call, .. }: &Asked, matter: &Matter, answer: Answer) -> Result<()> {
        let approved = answer == Answer::Yes;
        match matter {
            // With no answer the requests stay open, for the owner's command.
            Matter::Access(ids) if answer != Answer::None => {
                ids.iter().try_for_each(|id| self.answer_access(session, id, approved).map(drop))
            }
            Matter::Access(_) | Matter::Confinement => Ok(()),
            Matter::Values(approval) => {
                if approved {
                    self.redactor.approve(session, approval)?;
                }
                let (decision, subject) =
                    (if approved { "approve" } else { "deny" }, Subject::Tool { tool: &call.tool });
                self.record_values(session, Event::Restore, decision, subject, &approval.tally())
            }
            Matter::Escalation(escalation) => self.answer_escalation(session, call, escalation, answer),
        }
    }
}

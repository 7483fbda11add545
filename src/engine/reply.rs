//! What a model says, on its way to a person.

use napi_derive::napi;

use super::{Change, Chat, Engine, Seen, SessionNames, request::provider_of};
use crate::{
    Result,
    audit::{Event, Subject},
    text::{MAX_UNITS, Utf16},
};

/// A reply, or as much of it as has not been shown.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct ReplyText {
    pub session: SessionNames,
    pub text: Utf16,
    /// What [`Engine::check_prompt`] said of the run.
    pub reveals: bool,
    /// More of it is to come.
    pub unfinished: bool,
}

/// A reply as its reader may see it.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct ShownText {
    pub shown: Utf16,
    /// Its end, which may be the start of a placeholder, and belongs before the next piece.
    pub waiting: Utf16,
}

/// A reply that has ended.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct FinishedReply {
    pub session: SessionNames,
    /// The one that wrote it, as `provider/model`.
    pub model: String,
    /// What it said.
    pub texts: Vec<Utf16>,
    pub calls: Vec<WrittenCall>,
    /// The user was given the request's notice.
    pub notice_shown: bool,
}

/// The strings of a tool call, as the model wrote them.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct WrittenCall {
    pub id: String,
    pub texts: Vec<Utf16>,
}

/// A message that is about to go to a channel.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct Outbound {
    pub session: SessionNames,
    pub chat: Chat,
    pub texts: Vec<Utf16>,
    /// The paths or URLs of its attachments.
    pub files: Option<Vec<String>>,
    /// The folder that they start from.
    pub cwd: Option<String>,
}

/// How a message must change.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct FilteredOutbound {
    /// To its texts.
    pub changes: Vec<Change>,
    /// The indices of the files to leave out.
    pub withheld: Vec<u32>,
    /// A line to add, which says so.
    pub note: Option<String>,
}

impl Engine {
    /// Puts back the values that the reader of a reply may see.
    pub fn restore_reply(&self, ReplyText { session, text, reveals, unfinished }: &ReplyText) -> Result<ShownText> {
        let (shown, waiting) = if *unfinished {
            self.redactor.restore_piece(session, text, *reveals)?
        } else {
            (self.redactor.restore_reply(session, text, *reveals)?, 0)
        };
        Ok(ShownText { shown: Utf16(shown), waiting: Utf16(text[text.len() - waiting..].into()) })
    }

    /// Notes a reply before the host stores it. It does not wait: see [`Self::catch_up`].
    pub fn record_reply(&self, FinishedReply { session, model, texts, calls, notice_shown }: FinishedReply) {
        // Each string alone: a number, or a value that only its parameter's name gives away, is no test data.
        let texts: Vec<_> = texts.into_iter().chain(calls.iter().flat_map(|call| call.texts.clone())).collect();
        for WrittenCall { id, texts } in calls {
            self.host
                .see(&session, Seen::Arguments { call_id: &id, texts: texts.into_iter().map(|text| text.0).collect() });
        }
        self.backlog.push(move |engine| {
            // A local model was given real values.
            if !engine.config().router.is_named(&model) {
                let texts: Vec<_> = texts.iter().map(|text| &text[..]).filter(|text| text.len() <= MAX_UNITS).collect();
                engine.redactor.note_made_up(&session, provider_of(&model), &texts)?;
            }
            if notice_shown {
                engine
                    .store
                    .transact(|store| store.find_session(&session)?.map_or(Ok(()), |id| store.mark_told(id)))?;
                engine.failures.told(&session);
                engine.note_told_of_sandbox(&session)?;
            }
            Ok(())
        });
    }

    /// Hides the values that a message's recipient may not have.
    pub fn filter_outbound(&self, outbound: &Outbound) -> Result<FilteredOutbound> {
        self.catch_up()?;
        let Outbound { session, chat, texts, .. } = outbound;
        let current: Vec<_> = texts.iter().map(|text| &text[..]).collect();
        let gated = self.redactor.redact_outbound(session, self.tools(), chat, &current)?;
        let address = chat.address(self.tools()).map(|address| self.redactor.audit_name(&address)).transpose()?;
        let subject = || Subject::Channel { channel: chat.channel.as_deref(), destination: address.as_deref() };
        self.record_hidden(session, Event::Outbound, subject(), &gated.hidden.count)?;
        self.record_values(session, Event::Outbound, "warn", subject(), &gated.warned)?;
        let withheld = self.withheld_files(outbound)?;
        let note = (!withheld.is_empty())
            .then(|| "FogClaw withheld an attachment that is private, or that it could not read.".into());
        Ok(FilteredOutbound { changes: Change::all(gated.hidden.texts), withheld, note })
    }
}

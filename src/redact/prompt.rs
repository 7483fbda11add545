//! A prompt, before its run starts.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Chat, Origin, Redactor, names::HOOK_BUDGET, placeholder, session::Session};
use crate::{Result, config::Action, store::SessionNames, text::line_around};

/// What the host says of a run.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "independent facts from the host")]
pub struct Run {
    pub session: SessionNames,
    pub chat: Chat,
    pub sender_is_owner: bool,
    /// The chat is between the agent and one person.
    pub direct: bool,
    /// Another session or the host itself wrote the prompt.
    pub relayed: bool,
    pub subagent: bool,
    /// The prompt is the text of a scheduled job.
    pub scheduled: bool,
    /// The session that relayed the prompt.
    pub source_key: Option<String>,
}

impl Run {
    pub fn typed_by_owner(&self) -> bool {
        self.sender_is_owner && !self.relayed && !self.subagent
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Admission {
    /// Why the run must not start.
    pub refusal: Option<String>,
    /// Whether replies in this run show real values.
    pub reveals: bool,
}

impl Redactor {
    pub fn admit(&self, run: &Run, prompt: &[u16]) -> Result<Admission> {
        let mut entities = self.entities_in(prompt, &[], Some(Instant::now() + HOOK_BUDGET))?;
        let blocked = self.policy.tally(&entities, Action::Block);
        if !blocked.is_empty() {
            self.audit(&run.session, "prompt", "block", json!({ "labels": blocked }))?;
            let labels = blocked.labels().join(", ");
            let refusal =
                format!("FogClaw stopped this message because it holds {labels}. Send it again without that.");
            return Ok(Admission { refusal: Some(refusal), reveals: false });
        }
        let warned = self.policy.tally(&entities, Action::Warn);
        if !warned.is_empty() {
            self.audit(&run.session, "prompt", "warn", json!({ "labels": warned }))?;
        }
        entities.retain(|entity| self.policy.action(entity).hides());

        let owners_chat = self.in_session(&run.session, |session| {
            if !run.relayed && !run.subagent {
                session.note_literal_lines(prompt)?;
            }
            if !run.relayed {
                session.renew(prompt, &entities)?;
            }
            let (redacted, _) = session.redact(&[(prompt, Origin::Conversation)], vec![entities], |_| true)?;
            if let Some((id, redacted)) = session.id.zip(redacted[0].as_ref()).filter(|_| run.typed_by_owner()) {
                for (_, name) in placeholder::find(redacted) {
                    session.store.mark_typed_by_owner(id, &name)?;
                }
            }
            session.is_owners_chat(run)
        })?;
        Ok(Admission { refusal: None, reveals: owners_chat && self.policy.config.reveal_to_owner })
    }

    /// Before a prompt's values are numbered. The history may hold placeholders that this store never gave out.
    pub fn reserve(&self, names: &SessionNames, history: &[u16]) -> Result<()> {
        let lookalikes = placeholder::find(history);
        self.in_session(names, |session| {
            session.vault.reserve_all(&lookalikes);
            Ok(())
        })
    }

    /// What the model should pass on to the user about values that were let through with a warning.
    pub fn notice(&self, prompt: &[u16]) -> Result<Option<String>> {
        let warned =
            self.policy.tally(&self.entities_in(prompt, &[], Some(Instant::now() + HOOK_BUDGET))?, Action::Warn);
        Ok((!warned.is_empty()).then(|| {
            let labels = warned.labels().join(", ");
            format!(
                "[FogClaw] This message holds {labels}, which was not hidden from you. Tell the user so in one line."
            )
        }))
    }
}

impl Session<'_> {
    /// Remembers that whatever looks like one of this session's placeholders in `text` is plain text.
    pub(super) fn note_literal_lines(&self, text: &[u16]) -> Result<()> {
        let Some(id) = self.id else { return Ok(()) };
        let colliding = placeholder::find(text).into_iter().filter(|(_, name)| self.vault.resolve(name).is_some());
        colliding
            .into_iter()
            .try_for_each(|(range, _)| self.store.add_literal_line(id, &text[line_around(text, range, 40)]))
    }

    fn is_owners_chat(&self, run: &Run) -> Result<bool> {
        let chat = run.chat.address();
        if run.subagent {
            Ok(false)
        } else if run.relayed {
            chat.map_or(Ok(false), |chat| self.store.is_owner_chat(&chat))
        } else {
            let owners = run.sender_is_owner && run.direct;
            chat.map_or(Ok(()), |chat| self.store.set_owner_chat(&chat, owners))?;
            Ok(owners)
        }
    }
}

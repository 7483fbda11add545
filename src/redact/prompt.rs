//! A prompt, before its run starts.

use super::{Origin, Redactor, escape::Format, made_up::ANY_PROVIDER, session::Session};
use crate::{
    Result,
    conversation::Author,
    detect::{Entity, placeholder},
    store::{SessionNames, StepKind},
    text::line_around,
};

impl Redactor {
    /// Gives placeholders to a prompt's `entities`, and notes which of them the owner typed.
    pub fn learn_prompt(
        &self,
        names: &SessionNames,
        author: Author,
        prompt: &[u16],
        entities: Vec<Entity>,
    ) -> Result<()> {
        self.in_session(names, |session| {
            session.spare_made_up(ANY_PROVIDER)?;
            if matches!(author, Author::Person { .. }) {
                session.note_literal_lines(prompt)?;
            }
            if matches!(author, Author::Person { .. } | Author::Job) {
                session.renew(prompt, &entities, Format::Unknown)?;
            }
            let (redacted, typed) = session.redact(&[(prompt, Origin::Conversation)], vec![entities], |_| true)?;
            session.add_step(StepKind::Typed, "", &typed)?;
            let by_owner = author == Author::Person { is_owner: true };
            let Some((id, redacted)) = session.id.zip(redacted[0].as_ref()).filter(|_| by_owner) else { return Ok(()) };
            placeholder::find(redacted).iter().try_for_each(|(_, name)| session.store.mark_typed_by_owner(id, name))
        })
    }

    /// Before a prompt's values are numbered. The history may hold placeholders that this store never gave out.
    pub fn reserve(&self, names: &SessionNames, history: &[u16]) -> Result<()> {
        let lookalikes = placeholder::find(history);
        self.in_session(names, |session| {
            session.vault.reserve_all(&lookalikes);
            Ok(())
        })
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
}

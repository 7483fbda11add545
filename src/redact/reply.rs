//! Text on its way to a person: restoring values for the owner, and keeping them from everyone else.

use super::{
    Hidden, Redactor, Tally, json,
    request::around,
    session::Session,
    stateless::{blank_vault, stand_in},
};
use crate::{
    Result,
    config::Action,
    detect::{
        self,
        placeholder::{self, LITERAL},
    },
    store::SessionNames,
    text::{Rewrite, Text},
    tool::{Chat, Role, Tools},
};

/// What the outbound gate did to a message.
pub struct Gated {
    pub hidden: Hidden,
    /// The values that passed with a warning.
    pub warned: Tally,
}

impl Redactor {
    /// A piece of a streamed reply: what can be shown now, and how many units at its end may be the start of a
    /// placeholder and must wait for the next piece.
    pub fn restore_piece(&self, names: &SessionNames, text: &[u16], to_owner: bool) -> Result<(Text, usize)> {
        let ready = &text[..placeholder::unfinished(text)];
        Ok((self.restore_with(names, ready, to_owner, |_, _| Ok(()))?, text.len() - ready.len()))
    }

    /// A whole reply as its reader may see it.
    pub fn restore_reply(&self, names: &SessionNames, text: &[u16], to_owner: bool) -> Result<Text> {
        self.restore_with(names, text, to_owner, |session, shown| session.note_literal_lines(shown))
    }

    fn restore_with(
        &self,
        names: &SessionNames,
        text: &[u16],
        to_owner: bool,
        on_literal: impl Fn(&Session, &[u16]) -> Result<()>,
    ) -> Result<Text> {
        let placeholders = placeholder::find(text);
        if placeholders.is_empty() {
            return Ok(text.to_vec());
        }
        self.in_session(names, |session| {
            let mut rewrite = Rewrite::new(text);
            let mut literal = false;
            for (range, name) in placeholders {
                let Some(((entry, _), value)) = session.vault.resolve(&name).zip(session.vault.meaning(&name)) else {
                    continue;
                };
                if entry.label == LITERAL || (to_owner && !entry.label.is_secret()) {
                    literal |= entry.label == LITERAL;
                    let value = value.to_vec();
                    rewrite.replace(
                        if entry.bare { json::with_quotes(text, range) } else { range },
                        value.iter().copied(),
                    );
                    session.vault.note_written(&name, &value);
                }
            }
            let shown = rewrite.finish().unwrap_or_else(|| text.to_vec());
            if literal {
                on_literal(session, &shown)?;
            }
            Ok(shown)
        })
    }

    /// The last gate before a channel.
    pub fn redact_outbound(&self, names: &SessionNames, tools: &Tools, chat: &Chat, texts: &[&[u16]]) -> Result<Gated> {
        let found = texts.iter().map(|text| self.policy.scan(text)).collect::<Result<Vec<_>>>()?;
        let config = &self.policy.config;
        let address = chat.address(tools).unwrap_or_default();
        // Messages sent by a tool carry a key that no run had.
        let known = self.store.transact(|store| store.find_session(names))?.is_some();
        let (mut hidden, mut warned) = (Tally::default(), Tally::default());
        let gated = self.in_session(if known { names } else { const { &SessionNames::NONE } }, |session| {
            let to_owner = config.reveal_to_owner && session.store.is_owner_chat(&address)?;
            let approved = session.store.approved_values(tools.first(Role::Messages), &address)?;
            let mut passing = blank_vault(config.redact_strategy);
            let mut gated = Vec::new();
            for (text, mut entities) in texts.iter().zip(found) {
                warned.extend(entities.iter().filter(|e| self.policy.action(e) == Action::Warn).map(|e| &e.label));
                entities.retain(|entity| self.policy.action(entity).hides());
                entities.extend(session.repeats(text, false)?);
                entities.retain(|entity| {
                    (!to_owner || entity.label.is_secret())
                        && !approved.iter().any(|value| *value == text[entity.range()])
                });
                let placeholders = placeholder::find(text);
                let vault = if known { &mut *session.vault } else { &mut passing };
                vault.reserve_all(&placeholders);
                let (mut rewrite, numbers) = (Rewrite::new(text), json::Numbers::of(text));
                for entity in around(detect::merge(entities), &placeholders, text) {
                    let (spelled, _) = stand_in(vault, &numbers, &entity, config.redact_strategy);
                    rewrite.replace(entity.range(), spelled.bytes().map(u16::from));
                    hidden.extend([&entity.label]);
                }
                gated.push(rewrite.finish());
            }
            Ok(gated)
        })?;
        Ok(Gated { hidden: Hidden { texts: gated, tally: hidden }, warned })
    }
}

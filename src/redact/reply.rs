//! Text on its way to a person: restoring values for the owner, and keeping them from everyone else.

use std::ops::Range;

use super::{
    Count, Hidden, Redactor, Tally, json,
    policy::lies_in,
    request::around,
    session::Session,
    stateless::{blank_vault, stand_in},
    steps::Placeholders,
};
use crate::{
    Result,
    config::Action,
    detect::{
        self,
        placeholder::{self, LITERAL, loose},
    },
    label::Label,
    store::{Digest, SessionNames, StepKind},
    text::{Key, Rewrite, Text, ascii},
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
        let ready = &text[..loose::unfinished(text)];
        Ok((self.restore_with(names, ready, to_owner, |_, _, _| Ok(()))?, text.len() - ready.len()))
    }

    /// A whole reply as its reader may see it.
    pub fn restore_reply(&self, names: &SessionNames, text: &[u16], to_owner: bool) -> Result<Text> {
        self.restore_with(names, text, to_owner, |session, shown, mut restored| {
            if restored.values().any(|label| *label == LITERAL) {
                restored.retain(|_, label| *label != LITERAL);
                session.note_literal_lines(shown)?;
            }
            session.add_step(StepKind::Shown, "", &restored)
        })
    }

    fn restore_with(
        &self,
        names: &SessionNames,
        text: &[u16],
        to_owner: bool,
        then: impl Fn(&Session, &[u16], Placeholders) -> Result<()>,
    ) -> Result<Text> {
        if loose::find(text).is_empty() {
            return Ok(text.to_vec());
        }
        self.in_session(names, |session| {
            let respelled = if to_owner { session.respell(&[text])?.texts.pop().flatten() } else { None };
            let text = respelled.as_deref().unwrap_or(text);
            let placeholders = placeholder::find(text);
            let mut rewrite = Rewrite::new(text);
            let mut restored = Placeholders::new();
            for (range, name) in placeholders {
                let Some(((entry, _), value)) = session.vault.resolve(&name).zip(session.vault.meaning(&name)) else {
                    continue;
                };
                if entry.label == LITERAL || (to_owner && !entry.label.is_secret()) {
                    restored.insert(entry.placeholder.clone(), entry.label.clone());
                    let value = value.to_vec();
                    rewrite.replace(
                        if entry.bare { json::with_quotes(text, range) } else { range },
                        value.iter().copied(),
                    );
                    session.vault.note_written(&name, &value);
                }
            }
            let shown = rewrite.finish().unwrap_or_else(|| text.to_vec());
            then(session, &shown, restored).map(|()| shown)
        })
    }

    /// Lets the lines of an answer to the owner through the gate to their own chat, for a short while.
    pub fn pass_answer(&self, answer: &str) -> Result<()> {
        self.store.transact(|store| {
            let key = store.key()?;
            store.pass_answer(&answer.lines().map(|line| line_digest(&key, line)).collect::<Vec<_>>())
        })
    }

    /// The last gate before a channel.
    pub fn redact_outbound(&self, names: &SessionNames, tools: &Tools, chat: &Chat, texts: &[&[u16]]) -> Result<Gated> {
        let found = texts.iter().map(|text| self.policy.scan(text)).collect::<Result<Vec<_>>>()?;
        let config = &self.policy.config;
        let address = chat.address(tools).unwrap_or_default();
        // Messages sent by a tool carry a key that no run had.
        let known = self.store.transact(|store| store.find_session(names))?.is_some();
        let (mut count, mut warned) = (Count::default(), Tally::default());
        let gated = self.in_session(if known { names } else { const { &SessionNames::NONE } }, |session| {
            let is_owners = session.store.is_owner_chat(&address)?;
            let to_owner = config.reveal_to_owner && is_owners;
            let answers = if is_owners { session.store.answer_lines()? } else { Vec::new() };
            let (key, mut hidden) = (session.store.key()?, Placeholders::new());
            let approved = session.store.approved_values(tools.first(Role::Messages), &address)?;
            let mut passing = blank_vault(config.redact_strategy);
            let mut gated = Vec::new();
            for (text, mut entities) in texts.iter().zip(found) {
                warned.extend(entities.iter().filter(|e| self.policy.action(e) == Action::Warn).map(|e| &e.label));
                // A greeting or a signature is the agent's own. A name that it was given is among the repeats.
                let is_own = |label: &Label| label.as_str() == "PERSON" && !config.entity_actions.contains_key(label);
                entities.retain(|entity| self.policy.action(entity).hides() && !is_own(&entity.label));
                entities.extend(session.repeats(text, false)?);
                let answered = lines_among(&answers, &key, text);
                entities.retain(|entity| {
                    (!to_owner || entity.label.is_secret())
                        && !lies_in(&answered, &entity.range())
                        && !approved.iter().any(|value| *value == text[entity.range()])
                });
                let placeholders = placeholder::find(text);
                let vault = if known { &mut *session.vault } else { &mut passing };
                vault.reserve_all(&placeholders);
                let (mut rewrite, numbers) = (Rewrite::new(text), json::Numbers::of(text));
                for entity in around(detect::merge(entities), &placeholders, text) {
                    let (spelled, bare) = stand_in(vault, &numbers, &entity, config.redact_strategy);
                    rewrite.replace(entity.range(), spelled.bytes().map(u16::from));
                    let name = vault.placeholder_for(&text[entity.range()], &entity.label, bare);
                    hidden.insert(name.into(), entity.label);
                }
                gated.push(rewrite.finish());
            }
            count = if known {
                session.count(hidden)?
            } else {
                Count { first: hidden.values().collect(), ..Count::default() }
            };
            Ok(gated)
        })?;
        Ok(Gated { hidden: Hidden { texts: gated, count, unread: None }, warned })
    }
}

fn line_digest(key: &Key, line: &str) -> Digest {
    key.tag(&["answer", line.trim()])
}

/// The runs of lines in `text` that have one of the `digests`.
fn lines_among(digests: &[Digest], key: &Key, text: &[u16]) -> Vec<Range<usize>> {
    let (mut runs, mut start): (Vec<Range<usize>>, _) = (Vec::new(), 0);
    for line in text.split_inclusive(|unit| ascii(*unit) == b'\n').filter(|_| !digests.is_empty()) {
        let range = start..start + line.len();
        start = range.end;
        if digests.contains(&line_digest(key, &String::from_utf16_lossy(line))) {
            let earlier = runs.pop_if(|run| run.end == range.start);
            runs.push(earlier.unwrap_or(range.clone()).start..range.end);
        }
    }
    runs
}

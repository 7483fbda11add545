//! The owner says that the last decision was wrong.

use super::{Match, Router, topics::CORRECTED};
use crate::{
    Result,
    config::Sensitivity,
    store::{Correction, Routed, SessionNames},
    text::utf16,
};

/// Were "ok, thanks" learnt as private, every session would go local.
const SHORTEST_LESSON: usize = 20;

/// What became of a correction.
#[derive(Debug, PartialEq, Eq)]
pub enum Corrected {
    /// The session has had no message.
    Nothing,
    /// This rule goes by more than a message's topic, so nothing was learnt.
    Stands(String),
    /// The session is local, but the message says too little to learn from.
    TooShort,
    /// It was learnt, and the session is local.
    Local,
    /// It was learnt, and the session may use the cloud.
    Cloud,
}

impl Router {
    /// Takes the session's latest message for private, and keeps the session local from now on.
    pub fn mark_private(&self, names: &SessionNames) -> Result<Corrected> {
        let Some(Routed { latest: text, .. }) = self.routed(names)? else { return Ok(Corrected::Nothing) };
        self.raise(names, Some(Match { rule: CORRECTED.into(), sensitivity: Sensitivity::Sensitive }))?;
        if text.len() < SHORTEST_LESSON {
            return Ok(Corrected::TooShort);
        }
        self.store.transact(|store| store.add_correction(&Correction { text, is_private: true }))?;
        Ok(Corrected::Local)
    }

    /// Takes the message by which the session went local for harmless. If that was all, the session may use the cloud.
    pub fn mark_harmless(&self, names: &SessionNames) -> Result<Corrected> {
        let Some(Routed { latest, cause, is_pinned }) = self.routed(names)? else { return Ok(Corrected::Nothing) };
        // A later one was written in the belief that it stays here.
        let is_latest = cause.as_ref().is_none_or(|cause| *cause == latest);
        let correction = Correction { text: cause.unwrap_or(latest), is_private: false };
        let (message, level) = (utf16(&correction.text), self.level(names)?);
        let before = self.judge(&message, None)?.found.map(|found| found.rule);
        let after = self.judge_with(&message, std::slice::from_ref(&correction), None)?.found.map(|found| found.rule);
        let own = before.clone().filter(|rule| self.topics.is_users_own(rule));
        if let Some(rule) = own.or(after).or(level.rule.filter(|_| before.is_none())) {
            return Ok(Corrected::Stands(rule));
        }
        self.store.transact(|store| {
            store.add_correction(&correction)?;
            match store.find_session(names)? {
                Some(id) if is_latest && !is_pinned && store.level(Some(id))?.rule == before => {
                    store.clear_level(id).map(|()| Corrected::Cloud)
                }
                _ => Ok(Corrected::Local),
            }
        })
    }

    fn routed(&self, names: &SessionNames) -> Result<Option<Routed>> {
        let routed = self.store.transact(|store| store.find_session(names)?.map(|id| store.routed(id)).transpose())?;
        Ok(routed.flatten().filter(|routed| !routed.latest.is_empty()))
    }
}

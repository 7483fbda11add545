//! The calls that the guardian has refused: the owner can approve one, and three in a row end the turn.

use quick_cache::sync::Cache;
use serde_json::json;

use super::{Call, Engine, SessionNames};
use crate::{
    Result,
    store::{Digest, HeldCall, Transaction},
    tool::Action,
};

const MOST_IN_A_ROW: u32 = 3;
const REMEMBERED: usize = 4000;

/// By each name of a session: how many calls were refused in a row, and what to tell the owner of the last.
pub struct Refusals(Cache<String, (u32, String)>);

impl Refusals {
    pub fn new() -> Self {
        Self(Cache::new(REMEMBERED))
    }

    fn of(&self, names: &SessionNames) -> Option<(u32, String)> {
        names.own().find_map(|name| self.0.get(name))
    }

    /// `account` has placeholders.
    pub fn add(&self, names: &SessionNames, account: &str) {
        let count = self.of(names).map_or(1, |(count, _)| count + 1);
        names.own().for_each(|name| self.0.insert(name.clone(), (count, account.into())));
    }

    pub fn clear(&self, names: &SessionNames) {
        for name in names.own() {
            self.0.remove(name);
        }
    }

    /// The reply that ends the turn, if it must end.
    pub fn ending(&self, names: &SessionNames) -> Option<String> {
        let (count, last) = self.of(names).filter(|(count, _)| *count >= MOST_IN_A_ROW)?;
        Some(format!(
            "FogClaw ended this turn, because {count} calls in a row were refused. The last one:\n{last}\n\n\
             How should the agent go on?"
        ))
    }
}

impl Engine {
    /// Keeps a refused call for the owner, and returns the code by which they approve it.
    pub(super) fn keep_refused(
        &self,
        names: &SessionNames,
        real: &Call,
        action: &Action,
        question: String,
    ) -> Result<Option<String>> {
        self.store.transact(|store| {
            let Some(session) = store.open_session(names)? else { return Ok(None) };
            // With no task, a bare "yes" does not answer it: the owner was asked nothing.
            let held = HeldCall { session, code: HeldCall::new_code(), task: None, question };
            store.hold_call(&held, matter(store, real, action)?).map(|()| Some(held.code))
        })
    }

    /// Uses up the owner's approval of this very call, if they gave one.
    pub(super) fn take_approval(&self, names: &SessionNames, real: &Call, action: &Action) -> Result<bool> {
        self.store.transact(|store| {
            let Some(session) = store.find_session(names)? else { return Ok(false) };
            let approval = store.approval_of(session, matter(store, real, action)?, &[])?;
            approval.map_or(Ok(false), |(code, _)| store.drop_held_call(&code).map(|()| true))
        })
    }

    /// Whether one of these words is the code of a call that waits for the owner.
    pub(super) fn names_held_call(&self, words: &str) -> Result<bool> {
        let held = self.store.transact(|store| store.held_calls())?;
        Ok(words.split_whitespace().any(|word| held.iter().any(|held| held.code.eq_ignore_ascii_case(word))))
    }
}

/// A model words its remarks on a call anew each time.
fn matter(store: &Transaction, call: &Call, action: &Action) -> Result<Digest> {
    let mut params = call.params.clone();
    params.as_object_mut().into_iter().for_each(|all| all.retain(|key, _| !call.tools.keys.remarks.contains(key)));
    params.sort_all_objects();
    let folder = call.cwd.as_ref().map(|folder| folder.to_string_lossy());
    Ok(store.key()?.tag(&["refused", &json!([call.tool, params, folder, action.risk.reason]).to_string()]))
}

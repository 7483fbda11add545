//! What the owner has said in a session, as the store keeps it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::hold::{self, Hold, Signal};
use crate::{
    Result,
    store::{SessionNames, Store, Transaction},
    text::abridge,
    tool::Call,
};

const LONGEST_STORED: usize = 100_000;

/// Keeps the owner's messages, and knows from them whether actions are on hold.
pub struct Guardian {
    store: Arc<Store>,
}

impl Guardian {
    /// A guardian for the sessions of a store.
    pub fn new(store: Arc<Store>) -> Self {
        Self { store }
    }

    /// Keeps a message of the owner's as it arrives, with no `run_id`, or as the prompt of a run.
    pub fn record_owner_message(&self, names: &SessionNames, run_id: Option<&str>, text: &str) -> Result<()> {
        self.note(names, run_id, &abridge(text, LONGEST_STORED), hold::signal(text))
    }

    /// Keeps the text of a scheduled job. It was approved before any hold that is in force now, so it cannot lift one.
    pub fn record_job(&self, names: &SessionNames, run_id: Option<&str>, text: &str) -> Result<()> {
        let signal = hold::signal(text).filter(|signal| *signal == Signal::Hold);
        self.note(names, run_id, &abridge(text, LONGEST_STORED), signal)
    }

    /// Sets or lifts a hold, as if the owner had said so.
    pub fn set_hold(&self, names: &SessionNames, hold: Hold) -> Result<()> {
        let (text, signal) = match hold {
            Hold::None => ("The hold is over.", Signal::Go),
            Hold::Firm | Hold::InDoubt => ("Hold all actions.", Signal::Hold),
        };
        self.note(names, None, text, Some(signal))
    }

    /// Whether actions are on hold in a session.
    pub fn is_held(&self, names: &SessionNames) -> Result<bool> {
        Ok(self.instructions(names)?.1 != Hold::None)
    }

    fn note(&self, names: &SessionNames, run_id: Option<&str>, text: &str, signal: Option<Signal>) -> Result<()> {
        self.store.transact(|store| match store.open_session(names)? {
            Some(session) => store.add_instruction(session, run_id, text, &json!(signal)),
            None => Ok(()),
        })
    }

    /// The owner's messages, oldest first, and the hold that they leave.
    pub fn instructions(&self, names: &SessionNames) -> Result<(Vec<String>, Hold)> {
        let stored =
            self.store.transact(|store| store.find_session(names)?.map(|id| store.instructions(id)).transpose())?;
        let (texts, signals): (_, Vec<Value>) = stored.into_iter().flatten().unzip();
        // `forget` leaves a message without its text.
        let texts = Vec::into_iter(texts).filter(|text: &String| !text.is_empty()).collect();
        Ok((texts, hold::after(signals.into_iter().map(|signal| serde_json::from_value(signal).ok()))))
    }

    /// Notes that the agent is to ask the owner about this call, in the chat.
    pub fn open_question(&self, names: &SessionNames, call: &Call) -> Result<()> {
        self.store.transact(|store| {
            store
                .open_session(names)?
                .map_or(Ok(()), |session| store.open_question(session, &fingerprint(store, call)?))
        })
    }

    /// Whether the owner's one message since the agent asked about this very call is a clear yes.
    pub fn was_answered_yes(&self, names: &SessionNames, call: &Call) -> Result<bool> {
        let answers = self.store.transact(|store| {
            store
                .find_session(names)?
                .map_or(Ok(Vec::new()), |session| store.take_answers(session, &fingerprint(store, call)?))
        })?;
        Ok(answers == [json!(Signal::Yes)] || answers == [json!(Signal::Go)])
    }
}

fn fingerprint(store: &Transaction, call: &Call) -> Result<String> {
    let mut both = json!([call.tool, call.params]);
    both.sort_all_objects();
    Ok(store.key()?.derive("call").hash(both.to_string().as_bytes()))
}

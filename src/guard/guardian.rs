//! What the owner has said in a session, as the store keeps it.

use std::sync::Arc;

use serde_json::json;

use super::hold::{self, Hold, Holds, Operation, Reading, Signal, Stance};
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
        self.note(names, run_id, &abridge(text, LONGEST_STORED), &hold::read(text))
    }

    /// Keeps the text of a scheduled job. It was approved before any hold that is in force now, so it cannot lift one.
    pub fn record_job(&self, names: &SessionNames, run_id: Option<&str>, text: &str) -> Result<()> {
        let mut reading = hold::read(text).only_restraints();
        reading.signal = reading.signal.filter(|signal| *signal == Signal::Hold);
        self.note(names, run_id, &abridge(text, LONGEST_STORED), &reading)
    }

    /// Takes in words that are only said to be the owner's. They can set a hold or a ban, and are not kept.
    pub fn record_hearsay(&self, names: &SessionNames, text: &str) -> Result<()> {
        let (Reading { signal, stances, .. }, holds) = (hold::read(text).only_restraints(), self.holds(names)?);
        if signal.is_some() && holds.all == Hold::None {
            self.set_hold(names, Hold::Firm)?;
        }
        for (operation, stance) in stances {
            if holds.bans().all(|(banned, _)| banned != operation) {
                let reading = Reading { stances: [(operation, stance)].into(), ..Reading::default() };
                self.note(names, None, &format!("Do not {operation}."), &reading)?;
            }
        }
        Ok(())
    }

    /// Sets the hold of a "stop", if the text says so. The text is not kept, as it may yet arrive as a message.
    pub fn record_stop(&self, names: &SessionNames, text: &str) -> Result<()> {
        match hold::read(text).signal {
            Some(Signal::Stop | Signal::Hold) => self.note(names, None, "", &Signal::Stop.into()),
            _ => Ok(()),
        }
    }

    /// Sets or lifts a hold, as if the owner had said so.
    pub fn set_hold(&self, names: &SessionNames, hold: Hold) -> Result<()> {
        let (text, signal) = match hold {
            Hold::None => ("The hold is over.", Signal::Go),
            Hold::Firm | Hold::InDoubt => ("Hold all actions.", Signal::Hold),
        };
        self.note(names, None, text, &signal.into())
    }

    /// Lifts the hold and every ban.
    pub fn lift_all(&self, names: &SessionNames) -> Result<()> {
        let stances = Operation::ALL.map(|operation| (operation, Stance::Allows)).into();
        self.note(names, None, "The hold is over.", &Reading { stances, ..Signal::Go.into() })
    }

    /// What is on hold in a session.
    pub fn holds(&self, names: &SessionNames) -> Result<Holds> {
        Ok(self.instructions(names)?.1)
    }

    fn note(&self, names: &SessionNames, run_id: Option<&str>, text: &str, reading: &Reading) -> Result<()> {
        self.store.transact(|store| match store.open_session(names)? {
            Some(session) => store.add_instruction(session, run_id, text, &reading.to_string()),
            None => Ok(()),
        })
    }

    /// The owner's messages, oldest first, and the holds that they leave.
    pub fn instructions(&self, names: &SessionNames) -> Result<(Vec<String>, Holds)> {
        let stored =
            self.store.transact(|store| store.find_session(names)?.map(|id| store.instructions(id)).transpose())?;
        let (texts, readings): (_, Vec<String>) = stored.into_iter().flatten().unzip();
        // `forget` leaves a message without its text.
        let texts = Vec::into_iter(texts).filter(|text: &String| !text.is_empty()).collect();
        Ok((texts, Holds::after(readings.iter().map(|stored| Reading::parse(stored)))))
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
        Ok(matches!(&answers[..], [only] if matches!(Reading::parse(only).signal, Some(Signal::Yes | Signal::Go))))
    }
}

fn fingerprint(store: &Transaction, call: &Call) -> Result<String> {
    let mut both = json!([call.tool, call.params]);
    both.sort_all_objects();
    Ok(store.key()?.derive("call").hash(both.to_string().as_bytes()))
}

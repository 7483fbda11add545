//! A "stop" that the host takes for a command of its own, and so passes to no run.

use super::{Engine, Message};

/// The host's words for it are all shorter.
const LONGEST: usize = 40;

impl Engine {
    /// Sets a hold if the owner's message says stop. It does not wait: see [`Self::catch_up`].
    pub fn record_stop(&self, Message { run, text, .. }: Message) {
        if !self.config().guardian.enabled || !run.sender_is_owner || text.len() > LONGEST {
            return;
        }
        let text = text.to_string();
        let text = if text.split(['@', ' ']).next() == Some("/stop") { "stop".into() } else { text };
        if !text.starts_with('/') {
            self.backlog.push(move |engine| engine.guardian.record_stop(&run.session, &text));
        }
    }
}

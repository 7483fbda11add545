//! Restoring values in a tool call, as far as its destination allows.

mod approval;
mod clearance;
mod command;
mod commit;
mod delivery;
mod edit;
mod fields;
mod file;
mod job;
mod marked;
mod restorer;
#[cfg(test)]
mod tests;
mod upload;

use std::collections::BTreeSet;

pub use approval::{Approval, Lasting};
use clearance::{Clearance, Clearing};
pub use delivery::Delivery;
use foldhash::HashSet;
use marked::Marked;
use napi_derive::napi;
use restorer::Restorer;
use serde_json::Value;
pub use upload::Sent;

use super::{Redactor, Tally, session::Session, steps::Placeholders};
use crate::{
    Result,
    conversation::Author,
    detect::placeholder::{self, LITERAL},
    store::SessionNames,
    text::{Text, Utf16},
    tool::{Call, Destination, Role},
};

/// Of lists and objects in a call's arguments. It bounds every later walk over them.
const MAX_DEPTH: usize = 64;

/// What decides which of a session's values a call may get.
#[derive(Clone, Copy, Debug)]
pub struct Permit<'a> {
    pub session: &'a SessionNames,
    /// Replies in this run show real values.
    pub reveals: bool,
    pub sender_is_owner: bool,
    /// Who started the run.
    pub author: Author,
    /// The ports on this machine at which something passes on what it gets.
    pub relay_ports: &'a [u16],
}

/// One string among a call's arguments. `params` has them too, but not lone surrogates.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct Field {
    /// The keys that lead to it, joined by dots. It is empty for a key.
    pub path: String,
    pub text: Utf16,
}

/// A call's fields with their values, or why it cannot have them.
#[derive(Default)]
pub struct Restored {
    /// Each field with its values put back, or `None` where nothing changes.
    pub texts: Vec<Option<Text>>,
    /// The call may run only if the owner agrees to this.
    pub approval: Option<Approval>,
    /// Their yes to an earlier call of the task covers it.
    pub is_covered: bool,
    /// Their no does.
    pub is_denied: bool,
    /// Where its values go if it runs.
    pub delivery: Option<Delivery>,
    /// Why the call must not run.
    pub refusal: Option<String>,
    pub tally: Tally,
}

impl Restored {
    fn refuse(why: &str) -> Self {
        Self { refusal: Some(format!("FogClaw blocked this call: {why}")), ..Self::default() }
    }

    fn by(self, clearance: Clearance) -> Self {
        match clearance {
            Clearance::Free => self,
            Clearance::Covered => Self { is_covered: true, ..self },
            Clearance::Ask(approval) => Self { approval: Some(*approval), ..self },
            Clearance::Denied => Self {
                tally: self.tally,
                is_denied: true,
                ..Self::refuse(
                    "the owner has said no to such a call in this task. Tell the user, and do not try another way.",
                )
            },
        }
    }
}

impl Redactor {
    /// Puts the values of a call's placeholders into its `fields`.
    pub fn restore_arguments(&self, permit: Permit, call: &Call, fields: &[Field]) -> Result<Restored> {
        if nests_deeper(&call.params, MAX_DEPTH) {
            return Ok(Restored::refuse(&format!("its arguments are nested more than {MAX_DEPTH} deep.")));
        }
        let names = placeholders_in(fields);
        if names.is_empty() && !call.is(Role::Schedules) {
            return Ok(Restored::default());
        }
        let marked = Marked::new(call, &names);
        if marked.action.destination == Destination::Session {
            return Ok(Restored::default());
        }
        self.in_session(permit.session, |session| session.restore_call(permit, &marked, fields))
    }
}

impl Session<'_> {
    fn restore_call(&mut self, permit: Permit, marked: &Marked, fields: &[Field]) -> Result<Restored> {
        let destination = &marked.action.destination;
        let (mut names, mut values) = (HashSet::default(), Placeholders::new());
        for name in marked.names {
            self.vault.reserve(name);
            if self.vault.has_forgotten(name) && *destination != Destination::Reply {
                return Ok(Restored::refuse(&format!(
                    "the value behind {name} has been forgotten. Read it from its source again, or ask the user for it."
                )));
            }
            let Some((entry, _)) = self.vault.resolve(name) else { continue };
            if entry.label != LITERAL {
                if *destination == Destination::Reply && (!permit.reveals || entry.label.is_secret()) {
                    continue;
                }
                values.insert(entry.placeholder.clone(), entry.label.clone());
            }
            names.insert(name.clone());
        }
        let tally = values.values().collect();
        let mut filler = Restorer::new(self.vault, &names, marked.written.folder());
        let texts = match filler.fields(marked.written, fields) {
            Ok(texts) => texts,
            Err(cause) => return Ok(Restored { tally, ..Restored::refuse(&cause.advice()) }),
        };
        // A value comes back in its new spelling when the file is read or the URL is echoed.
        for (name, spelled) in filler.written {
            self.vault.note_written(&name, &spelled);
        }
        let clearing = Clearing::new(self, permit, marked, &values)?;
        let clearance = match destination {
            Destination::Elsewhere(to) if to.loopback.is_none_or(|port| permit.relay_ports.contains(&port)) => {
                clearing.for_sending(to)?
            }
            Destination::Elsewhere(_) | Destination::Local => clearing.for_local_work()?,
            Destination::Job => clearing.for_job()?,
            Destination::Reply | Destination::Session => Clearance::Free,
        };
        let delivery = (!values.is_empty()).then(|| Delivery::new(self, marked, values));
        Ok(Restored { texts, delivery, tally, ..Restored::default() }.by(clearance))
    }
}

/// Each once.
fn placeholders_in(fields: &[Field]) -> Vec<String> {
    let placeholders = fields.iter().flat_map(|field| placeholder::find(&field.text));
    Vec::from_iter(placeholders.map(|(_, name)| name).collect::<BTreeSet<_>>())
}

fn nests_deeper(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|item| nests_deeper(item, levels - 1)),
        Value::Object(members) => levels == 0 || members.values().any(|member| nests_deeper(member, levels - 1)),
        _ => false,
    }
}

//! Restoring values in a tool call, as far as its destination allows.

mod command;
mod edit;
mod fields;
mod file;
mod restorer;
#[cfg(test)]
mod tests;

use foldhash::HashSet;
use napi_derive::napi;
use serde_json::Value;
use wildmatch::WildMatch;

use restorer::Restorer;

use super::{Redactor, Tally, session::Session};
use crate::{
    Result,
    config::StandingApproval,
    detect::placeholder::{self, LITERAL},
    label::Label,
    store::{SessionId, SessionNames, StoredPlaceholder},
    text::{Text, Utf16},
    tool::{Action, Call, Destination, Role},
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
    /// Why the call must not run.
    pub refusal: Option<String>,
    pub tally: Tally,
}

impl Restored {
    fn refuse(why: &str) -> Self {
        Self { refusal: Some(format!("FogClaw blocked this call: {why}")), ..Self::default() }
    }
}

/// What the owner must agree to before values go to a destination.
#[derive(Clone, Debug)]
pub struct Approval {
    pub question: String,
    placeholders: Vec<(String, Label)>,
    tool: String,
    destination: String,
}

impl Redactor {
    /// Puts the values of a call's placeholders into its `fields`.
    pub fn restore_arguments(&self, permit: Permit, call: &Call, fields: &[Field]) -> Result<Restored> {
        if nests_deeper(&call.params, MAX_DEPTH) {
            return Ok(Restored::refuse(&format!("its arguments are nested more than {MAX_DEPTH} deep.")));
        }
        let placeholders: Vec<_> = fields.iter().flat_map(|field| placeholder::find(&field.text)).collect();
        if placeholders.is_empty() {
            return Ok(Restored::default());
        }
        // As the model wrote it, so that no destination's name holds a value.
        let destination = Action::of(call).destination;
        if matches!(destination, Destination::Session) {
            return Ok(Restored::default());
        }
        let mut tally = Tally::default();
        let restored = self.in_session(permit.session, |session| {
            let (mut names, mut unapproved) = (HashSet::default(), Vec::new());
            for (_, name) in placeholders {
                session.vault.reserve(&name);
                if session.vault.has_forgotten(&name) && !matches!(destination, Destination::Reply) {
                    return Ok(Restored::refuse(&format!(
                        "the value behind {name} has been forgotten. Read it from its source again, or ask the user for it."
                    )));
                }
                let Some((entry, _)) = session.vault.resolve(&name) else { continue };
                let literal = entry.label == LITERAL;
                match &destination {
                    Destination::Reply if !literal && (!permit.reveals || entry.label.is_secret()) => continue,
                    Destination::Elsewhere(to) if !literal && !names.contains(&name) && !session.may_send(permit, call, entry, to)? => {
                        unapproved.push((name.clone(), entry.label.clone()));
                    }
                    _ => {}
                }
                tally.extend(Some(&entry.label).filter(|_| !literal));
                names.insert(name);
            }
            let mut restorer = Restorer::new(session.vault, &names, call.folder());
            let texts = match restorer.fields(call, fields) {
                Ok(texts) => texts,
                Err(cause) => return Ok(Restored::refuse(&cause.advice())),
            };
            // A value comes back in its new spelling when the file is read or the URL is echoed.
            for (name, spelled) in restorer.written {
                session.vault.note_written(&name, &spelled);
            }
            let approval = match destination {
                Destination::Elsewhere(to) => Approval::of(unapproved, &call.tool, to),
                _ => None,
            };
            Ok(Restored { texts, approval, ..Restored::default() })
        })?;
        Ok(Restored { tally, ..restored })
    }

    /// Keeps the owner's yes, which holds for the rest of the session.
    pub fn approve(&self, names: &SessionNames, approval: &Approval) -> Result<()> {
        self.in_session(names, |session| {
            let Some(id) = session.id else { return Ok(()) };
            let mut entries = approval.placeholders.iter().filter_map(|(name, _)| session.vault.resolve(name));
            entries.try_for_each(|(entry, _)| session.approve(id, entry, &approval.tool, &approval.destination))
        })
    }
}

impl Session<'_> {
    /// A message holds what the value means, so that is what the outbound gate is to let through.
    fn approve(&self, id: SessionId, entry: &StoredPlaceholder, tool: &str, to: &str) -> Result<()> {
        let value = self.vault.meaning(&entry.placeholder).map(Into::into);
        self.store.add_approval(id, &StoredPlaceholder { value, ..entry.clone() }, tool, to)
    }

    fn may_send(&self, permit: Permit, call: &Call, entry: &StoredPlaceholder, to: &str) -> Result<bool> {
        let Some(id) = self.id else { return Ok(false) };
        let standing = self.policy.config.restore_allow.iter().any(|rule| covers(rule, &entry.label, &call.tool, to));
        let owners_own =
            permit.sender_is_owner && !entry.label.is_secret() && self.store.typed_by_owner(id, &entry.placeholder)?;
        if (standing || owners_own) && call.is(Role::Messages) {
            // The outbound gate would otherwise hide the value again.
            self.approve(id, entry, &call.tool, to)?;
        }
        Ok(standing || owners_own || self.store.is_approved(id, &entry.placeholder, &call.tool, to)?)
    }
}

impl Approval {
    /// The labels of the values that it is about.
    pub fn tally(&self) -> Tally {
        self.placeholders.iter().map(|(_, label)| label).collect()
    }

    fn of(mut placeholders: Vec<(String, Label)>, tool: &str, destination: String) -> Option<Self> {
        // The question has room for only a few, and no secret may go unnamed.
        placeholders.sort_by_key(|(name, label)| (!label.is_secret(), name.clone()));
        placeholders.dedup();
        let names: Vec<_> = placeholders.iter().take(6).map(|(name, _)| name.as_str()).collect();
        let rest: Tally = placeholders[names.len()..].iter().map(|(_, label)| label).collect();
        let more = if rest.is_empty() {
            String::new()
        } else {
            format!(" and {} more ({})", rest.count(), rest.labels().join(", "))
        };
        let question = format!(
            "The agent wants to give the real value of {}{more} to `{tool}`, for: {destination}",
            names.join(", ")
        );
        (!placeholders.is_empty()).then(|| Self { question, placeholders, tool: tool.into(), destination })
    }
}

fn nests_deeper(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|item| nests_deeper(item, levels - 1)),
        Value::Object(members) => levels == 0 || members.values().any(|member| nests_deeper(member, levels - 1)),
        _ => false,
    }
}

fn covers(rule: &StandingApproval, label: &Label, tool: &str, destination: &str) -> bool {
    let fits = |pattern: &str, text: &str| WildMatch::new_case_insensitive(pattern).matches(text);
    // A command is no host, however it ends.
    let is_host = !destination.contains([' ', '/', '{']);
    let bare_host = destination.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map(|(host, _)| host);
    let comparable = is_host || rule.destination == "*" || rule.destination.contains(' ');
    (rule.label == "*" || Label::new(&rule.label) == *label)
        && fits(&rule.tool, tool)
        && comparable
        && (fits(&rule.destination, destination) || bare_host.is_some_and(|host| fits(&rule.destination, host)))
}

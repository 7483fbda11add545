//! Restoring values in a tool call, as far as its destination allows.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::{
    Redactor, Run, Tally,
    destination::{self, Destination},
    json,
    placeholder::{self, LITERAL},
    placing::Syntax,
    session::Session,
};
use crate::{
    Result,
    config::{RiskLevel, StandingApproval},
    detect::Label,
    store::{SessionNames, StoredPlaceholder},
    text::{Rewrite, Text},
};

/// Of lists and objects in a call's arguments. It bounds every later walk over them.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "independent facts from the host")]
pub struct ToolCall {
    pub run: Run,
    pub tool: String,
    pub params: Value,
    /// An `exec` whose command is JavaScript that calls other tools.
    pub code_mode: bool,
    /// Whether replies in this run show real values.
    pub reveals: bool,
    pub cwd: Option<PathBuf>,
    /// What the tool's plugin says of it.
    pub declared: Option<RiskLevel>,
    /// The host runs this session's commands in a sandbox of its own.
    pub host_sandbox: bool,
    /// The host has no approvals, so the agent has to ask the owner in the chat.
    pub asks_in_chat: bool,
}

impl ToolCall {
    /// Whether it only speaks to the chat that the run came from.
    pub fn is_reply(&self) -> bool {
        matches!(destination::of(self), Destination::Reply)
    }

    /// The shell command, if this call runs one.
    pub fn command(&self) -> Option<&str> {
        let shell = matches!(self.tool.as_str(), "exec" | "bash") && !self.code_mode;
        self.params.get("command")?.as_str().filter(|_| shell)
    }
}

/// One string among a call's arguments. `params` has them too, but not lone surrogates.
pub struct Field {
    pub path: String,
    pub text: Text,
}

#[derive(Default)]
pub struct Release {
    /// Each field with its values put back, or `None` where nothing changes.
    pub texts: Vec<Option<Text>>,
    /// The call may run only if the owner agrees to this.
    pub approval: Option<Approval>,
    /// Why the call must not run.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    pub question: String,
    placeholders: Vec<(String, Label)>,
    tool: String,
    destination: String,
}

impl Redactor {
    /// `only_reads_here` is the guard's word on a shell command.
    pub fn release(
        &self,
        call: &ToolCall,
        fields: &[Field],
        only_reads_here: impl FnOnce() -> bool,
    ) -> Result<Release> {
        if nests_deeper(&call.params, MAX_DEPTH) {
            let refusal = format!("FogClaw blocked this call: its arguments are nested more than {MAX_DEPTH} deep.");
            return Ok(Release { refusal: Some(refusal), ..Release::default() });
        }
        let placeholders: Vec<_> = fields.iter().map(|field| placeholder::find(&field.text)).collect();
        if placeholders.iter().all(Vec::is_empty) {
            return Ok(Release::default());
        }
        let local = call.command().is_some() && only_reads_here();
        let destination = if local { Destination::Local } else { destination::of(call) };
        if matches!(destination, Destination::Session) {
            return Ok(Release::default());
        }
        let mut tally = Tally::default();
        let release = self.in_session(&call.run.session, |session| {
            let mut release = Release::default();
            let mut unapproved = Vec::new();
            for (field, placeholders) in fields.iter().zip(placeholders) {
                let syntax = if placeholders.is_empty() { Syntax::Plain } else { Syntax::of(call, field) };
                let mut rewrite = Rewrite::new(&field.text);
                for (range, name) in placeholders {
                    session.vault.reserve(&name);
                    if session.vault.has_forgotten(&name) && !matches!(destination, Destination::Reply) {
                        let refusal = format!(
                            "FogClaw blocked this call: the value behind {name} has been forgotten. Read it from its \
                             source again, or ask the user for it."
                        );
                        return Ok(Release { refusal: Some(refusal), ..Release::default() });
                    }
                    let Some((entry, value)) = session.vault.resolve(&name) else { continue };
                    let literal = entry.label == LITERAL;
                    match &destination {
                        Destination::Reply if !literal && (!call.reveals || entry.label.is_secret()) => continue,
                        Destination::Elsewhere(to) if !literal && !session.may_send(call, entry, to)? => {
                            unapproved.push((name.clone(), entry.label.clone()));
                        }
                        _ => {}
                    }
                    tally.extend(Some(&entry.label).filter(|_| !literal));
                    let Some(spelled) = syntax.spell(&field.text, range.clone(), value) else {
                        return Ok(Release { refusal: Some(unplaceable(&name)), ..Release::default() });
                    };
                    let range = if entry.bare { json::with_quotes(&field.text, range) } else { range };
                    rewrite.replace(range, spelled.iter().copied());
                    // The value comes back in its new spelling when the file is read or the URL is echoed.
                    if matches!(syntax, Syntax::Json | Syntax::Url) && spelled != value {
                        let label = entry.label.clone();
                        session.vault.placeholder_for(&spelled, &label, false);
                    }
                }
                release.texts.push(rewrite.finish());
            }
            if let Destination::Elsewhere(to) = destination {
                release.approval = Approval::of(unapproved, &call.tool, to);
            }
            Ok(release)
        })?;
        if !tally.is_empty() {
            let asked = if release.approval.is_some() { "ask" } else { "restore" };
            let decision = if release.refusal.is_some() { "block" } else { asked };
            self.audit(&call.run.session, "restore", decision, json!({ "tool": call.tool, "labels": tally }))?;
        }
        Ok(release)
    }

    /// Records the owner's answer. A yes holds for the rest of the session.
    pub fn answer(&self, names: &SessionNames, approval: &Approval, approved: bool) -> Result<()> {
        if approved {
            self.in_session(names, |session| {
                let Some(id) = session.id else { return Ok(()) };
                let mut entries = approval.placeholders.iter().filter_map(|(name, _)| session.vault.resolve(name));
                entries.try_for_each(|(entry, _)| {
                    session.store.add_approval(id, entry, &approval.tool, &approval.destination)
                })
            })?;
        }
        let labels: Tally = approval.placeholders.iter().map(|(_, label)| label).collect();
        let decision = if approved { "approve" } else { "deny" };
        self.audit(names, "restore", decision, json!({ "tool": approval.tool, "labels": labels }))
    }
}

impl Session<'_> {
    fn may_send(&self, call: &ToolCall, entry: &StoredPlaceholder, to: &str) -> Result<bool> {
        let Some(id) = self.id else { return Ok(false) };
        let standing = self.policy.config.restore_allow.iter().any(|rule| covers(rule, &entry.label, &call.tool, to));
        let owners_own = call.run.sender_is_owner
            && !entry.label.is_secret()
            && self.store.typed_by_owner(id, &entry.placeholder)?;
        if (standing || owners_own) && call.tool == destination::MESSAGE {
            // The outbound gate would otherwise hide the value again.
            self.store.add_approval(id, entry, &call.tool, to)?;
        }
        Ok(standing || owners_own || self.store.is_approved(id, &entry.placeholder, &call.tool, to)?)
    }
}

impl Approval {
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

fn unplaceable(placeholder: &str) -> String {
    format!(
        "FogClaw blocked this call: the value behind {placeholder} has characters that would be read as code where \
         it stands. Pass it as an argument of its own or in `env`, or use a file tool."
    )
}

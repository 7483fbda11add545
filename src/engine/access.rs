//! The model asks to see a value, and only the owner can let it.
//!
//! The three tools can open, list, deny and query requests. [`Engine::answer_access`] alone approves one, and the
//! host calls that with the owner's own answer.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Call, Engine, questions::Matter};
use crate::{
    Error, Result,
    audit::{Event, RedactionEntry, Subject},
    config,
    detect::placeholder::LITERAL,
    redact::Session,
    store::{AccessRequest, SessionNames, Status},
};

pub const RESOLVE: &str = "fogclaw_resolve";
pub const TOOLS: [&str; 3] = ["fogclaw_request_access", "fogclaw_requests", RESOLVE];

const LONGEST_TEXT: usize = 2000;
/// The owner must see each placeholder, within the host's 512 characters.
const LONGEST_LIST: usize = 200;

#[derive(Deserialize)]
struct Asking {
    placeholder: String,
    entity_type: Option<String>,
    reason: String,
    context: Option<String>,
}

#[derive(Deserialize)]
struct Listing {
    status: Option<Status>,
}

#[derive(Deserialize)]
struct Resolving {
    request_id: Option<String>,
    request_ids: Option<Vec<String>>,
    action: Action,
    message: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Approve,
    Deny,
    FollowUp,
}

impl Resolving {
    fn ids(&self) -> Vec<String> {
        self.request_id.iter().chain(self.request_ids.iter().flatten()).cloned().collect()
    }
}

impl Engine {
    /// The result of one of the [`TOOLS`]. A mistake of the model's is an `error` in it.
    pub(super) fn access_tool(&self, names: &SessionNames, tool: &str, params: &Value) -> Result<Value> {
        let result = || match tool {
            RESOLVE => self.resolve(names, &config::parse(params)?),
            "fogclaw_requests" => self.list(names, config::parse::<Listing>(params)?.status),
            _ => self.ask(names, config::parse(params)?),
        };
        match result() {
            Err(Error::Setting { path, problem }) => Ok(json!({ "error": format!("{path}: {problem}") })),
            Err(Error::Argument(error)) => Ok(json!({ "error": error })),
            other => other,
        }
    }

    fn ask(&self, names: &SessionNames, asking: Asking) -> Result<Value> {
        let placeholder = format!("[{}]", asking.placeholder.trim().trim_matches(['[', ']']));
        if [&asking.entity_type, &asking.context]
            .into_iter()
            .flatten()
            .chain([&asking.reason])
            .any(|text| text.len() > LONGEST_TEXT)
        {
            return Err(Error::Argument(format!("Keep each text within {LONGEST_TEXT} characters.")));
        }
        let (id, label) = self.redactor.in_session(names, |session| {
            let entry = session.vault.resolve(&placeholder).filter(|(entry, _)| entry.label != LITERAL);
            let unknown = || Error::Argument("That placeholder stands for no value in this session.".into());
            let (session_id, (entry, _)) = session.id.zip(entry).ok_or_else(unknown)?;
            let (earlier, most) = (session.requests()?, self.config().max_pending_requests.get());
            if earlier.iter().filter(|request| request.status.is_open()).count() >= most as usize {
                return Err(Error::Argument(format!(
                    "The maximum of {most} pending requests is reached. Resolve some first."
                )));
            }
            let request = AccessRequest {
                id: format!("REQ-{}", earlier.len() + 1),
                placeholder,
                entity_type: asking.entity_type.unwrap_or_else(|| entry.label.to_string()),
                reason: asking.reason,
                context: asking.context,
                status: Status::Pending,
                message: None,
                created_at: now(),
                resolved_at: None,
            };
            session.store.keep_request(session_id, &request)?;
            Ok((request.id, entry.label.clone()))
        })?;
        self.record_values(
            names,
            Event::Reveal,
            "ask",
            Subject::Request { request: &id },
            &[&label].into_iter().collect(),
        )?;
        let message = format!(
            "Only the owner can approve this. Call {RESOLVE} with the action \"approve\" to have them asked, or tell \
             them to send /fogclaw approve {id}"
        );
        Ok(json!({ "request_id": id, "status": Status::Pending, "message": message }))
    }

    fn list(&self, names: &SessionNames, status: Option<Status>) -> Result<Value> {
        let requests: Vec<_> = self.redactor.in_session(names, |session| {
            let wanted =
                session.requests()?.into_iter().filter(|request| status.is_none_or(|status| status == request.status));
            Ok(wanted.map(|request| session.describe(&request)).collect())
        })?;
        Ok(json!({ "requests": requests, "total": requests.len(), "filter": status.map_or("all", Status::as_str) }))
    }

    fn resolve(&self, names: &SessionNames, resolving: &Resolving) -> Result<Value> {
        let status = match resolving.action {
            Action::Approve => Status::Approved,
            Action::Deny => Status::Denied,
            Action::FollowUp => Status::FollowUp,
        };
        let one = |id: &String| {
            let changed = status != Status::Approved
                && self.settle(names, id, status, resolving.message.as_deref(), "agent")?.is_some();
            self.redactor.in_session(names, |session| {
                Ok(match session.request(id)? {
                    None => json!({ "id": id, "error": "There is no such request in this session." }),
                    Some(request) if changed || (request.status == status && status == Status::Approved) => {
                        let mut result = session.describe(&request);
                        result["request_id"] = request.id.into();
                        result["message"] = resolving.message.as_deref().unwrap_or(status.as_str()).into();
                        result
                    }
                    Some(request) if request.status.is_open() => {
                        json!({ "id": id, "error": "The owner has not approved it." })
                    }
                    Some(request) => {
                        json!({ "id": id, "error": format!("It is already {}.", request.status.as_str()) })
                    }
                })
            })
        };
        let mut results = resolving.ids().iter().map(one).collect::<Result<Vec<_>>>()?;
        if resolving.request_ids.as_ref().is_some_and(|ids| !ids.is_empty()) {
            return Ok(json!({ "results": results, "action": resolving.action }));
        }
        results.pop().ok_or_else(|| Error::Argument("Give request_id or request_ids.".into()))
    }

    /// For a call that would approve open requests.
    pub(super) fn access_question(&self, names: &SessionNames, call: &Call) -> Result<Option<(String, Matter)>> {
        let resolving = (call.tool == RESOLVE).then(|| config::parse::<Resolving>(&call.params).ok()).flatten();
        let Some(resolving) = resolving.filter(|resolving| resolving.action == Action::Approve) else {
            return Ok(None);
        };
        let wanted = resolving.ids();
        let mut open = self.open_requests(names)?;
        open.retain(|request| wanted.iter().any(|id| request.id.eq_ignore_ascii_case(id)));
        let Some(first) = open.first() else { return Ok(None) };
        let list = open.iter().map(|request| request.placeholder.as_str()).collect::<Vec<_>>().join(", ");
        if list.len() > LONGEST_LIST {
            return Err(Error::Argument(
                "the owner cannot be asked about so many requests at once. Take fewer.".into(),
            ));
        }
        let question = format!(
            "The agent wants to see the real value of {list}. Its model's provider would get it too, for the rest of \
             this session.\nIts reason: {}",
            self.reason_of(names, first)?
        );
        Ok(Some((question, Matter::Access(open.into_iter().map(|request| request.id).collect()))))
    }

    pub(super) fn open_requests(&self, names: &SessionNames) -> Result<Vec<AccessRequest>> {
        self.redactor.in_session(names, |session| {
            Ok(session.requests()?.into_iter().filter(|request| request.status.is_open()).collect())
        })
    }

    /// On one line, and fit for a channel.
    pub(super) fn reason_of(&self, names: &SessionNames, request: &AccessRequest) -> Result<String> {
        Ok(self
            .redactor
            .hide_all(names, &request.reason.as_str().into())?
            .as_str()
            .unwrap_or_default()
            .replace(char::is_control, " "))
    }

    /// The owner's own answer. Returns the request's placeholder, if it was open.
    pub(super) fn answer_access(&self, names: &SessionNames, id: &str, approved: bool) -> Result<Option<String>> {
        self.settle(names, id, if approved { Status::Approved } else { Status::Denied }, None, "owner")
    }

    fn settle(
        &self,
        names: &SessionNames,
        id: &str,
        status: Status,
        message: Option<&str>,
        by: &str,
    ) -> Result<Option<String>> {
        let open = self.open_requests(names)?.into_iter().find(|request| request.id.eq_ignore_ascii_case(id));
        let Some(request) = open else { return Ok(None) };
        // The record first: no value is revealed without one.
        let decision = match status {
            Status::Approved => "approve",
            Status::Denied => "deny",
            open => open.as_str(),
        };
        let subject = Subject::Answer { request: &request.id, placeholder: &request.placeholder, by };
        self.record(names, &RedactionEntry::new(Event::Reveal, decision, subject))?;
        self.redactor.in_session(names, |session| {
            let Some((id, request)) = session.id.zip(session.request(id)?.filter(|request| request.status.is_open()))
            else {
                return Ok(None);
            };
            let message = message.map(|text| text.chars().take(LONGEST_TEXT).collect());
            let resolved_at = (!status.is_open()).then(now);
            let request = AccessRequest { status, message, resolved_at, ..request };
            session.store.keep_request(id, &request).map(|()| Some(request.placeholder))
        })
    }
}

impl Session<'_> {
    fn requests(&self) -> Result<Vec<AccessRequest>> {
        self.id.map_or(Ok(Vec::new()), |id| self.store.requests(id))
    }

    fn request(&self, id: &str) -> Result<Option<AccessRequest>> {
        Ok(self.requests()?.into_iter().find(|request| request.id.eq_ignore_ascii_case(id)))
    }

    fn describe(&self, request: &AccessRequest) -> Value {
        let AccessRequest { id, placeholder, entity_type, reason, context, status, message, created_at, resolved_at } =
            request;
        let mut item = json!({
            "id": id, "placeholder": placeholder, "entity_type": entity_type, "reason": reason, "context": context,
            "status": status, "created_at": created_at, "resolved_at": resolved_at,
        });
        match status {
            Status::Approved => {
                item["original_text"] =
                    self.vault.resolve(placeholder).map(|(_, value)| String::from_utf16_lossy(value)).into();
            }
            Status::Denied => item["response_message"] = message.as_deref().into(),
            Status::FollowUp => item["follow_up_message"] = message.as_deref().into(),
            Status::Pending => {}
        }
        item
    }
}

fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

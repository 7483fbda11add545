//! A tool call: restore its values, work out what it does, confine it to its session's level, rule on the files
//! that it sends, save for undo, and guard it.

use std::path::Path;

use napi_derive::napi;
use serde_json::{Map, Value};

use super::{
    Call, Change, Engine, Field, MaskedIn, Models, Question, Run, Seen, SessionNames,
    questions::{Asked, Matter},
    review::Guarded,
    saving::Saved,
    uploads::Parcel,
};
use crate::{
    Error, Result,
    audit::Event,
    config::{RiskLevel, Sensitivity},
    guard::Review,
    redact::{Approval, Permit, Respelled, Restored},
    route::Confinement,
    store::StepKind,
    text::{Json, Text, Utf16, utf16},
    tool::{Action, Destination, Role},
};

/// A call that the host is about to run.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct ToolCall {
    pub run: Run,
    /// That of the call whose result the model will get.
    pub call_id: Option<String>,
    pub tool: String,
    pub params: Json,
    /// The keys and strings of `params`, in order. JSON text would not keep a lone surrogate.
    pub fields: Vec<Field>,
    /// It runs a script that calls other tools.
    pub code_mode: Option<bool>,
    /// What [`Engine::check_prompt`] said of the run.
    pub reveals: Option<bool>,
    pub cwd: Option<String>,
    /// What the tool's plugin says of it.
    pub declared: Option<RiskLevel>,
    /// The host runs this session's commands in a sandbox of its own.
    pub host_sandbox: Option<bool>,
    /// Another copy of the guardian rules on it.
    pub guarded_elsewhere: Option<bool>,
}

/// Whether a call may run, and with what.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct CheckedCall {
    /// Why it must not.
    pub refusal: Option<String>,
    /// It may only if the owner says yes to this.
    pub question: Option<Question>,
    /// To its fields.
    pub changes: Vec<Change>,
    /// An object with parameters to set after that.
    pub overrides: Option<Json>,
}

/// A call on its way through the steps.
struct Checking<'a> {
    given: &'a ToolCall,
    /// With the call as the model wrote it.
    asked: Asked,
    /// For each field, its new text if it has one.
    texts: Vec<Option<Text>>,
    overrides: Map<String, Value>,
}

/// Whether the next step is to be taken.
enum Step {
    Next,
    Refuse(String),
}

impl Step {
    fn blocked(why: &str) -> Self {
        Self::Refuse(format!("FogClaw blocked this call: {why}"))
    }
}

impl Engine {
    /// Decides on a tool call.
    pub fn check_tool_call(&self, given: &ToolCall, models: &dyn Models) -> Result<CheckedCall> {
        self.catch_up()?;
        let written = Call {
            code_mode: given.code_mode == Some(true) || self.tools().is(Role::Script, &given.tool),
            state: Some(self.state.clone()),
            declared: given.declared,
            chat: given.run.chat.clone(),
            ..Call::new(self.tools(), &given.tool, given.params.0.clone(), given.cwd.as_deref().map(Path::new))
        };
        let (session, call_id) = (given.run.session.clone(), given.call_id.clone().unwrap_or_default());
        let asked = Asked { session, call_id, call: written, matters: Vec::new(), delivery: None, uploads: Vec::new() };
        let mut checking = Checking { given, asked, texts: Vec::new(), overrides: Map::new() };
        if let Step::Refuse(refusal) = self.take_steps(&mut checking, models)? {
            self.note_stopped(&checking.asked.call_id);
            let why = refusal.trim_start_matches("FogClaw blocked this call").trim_start_matches([':', '.', ' ']);
            let why = format!("`{}`: {}", given.tool, why.split(". ").next().unwrap_or_default());
            self.redactor.add_step(&given.run.session, StepKind::Blocked, &why)?;
            return Ok(CheckedCall { refusal: Some(refusal), ..CheckedCall::default() });
        }
        let Checking { asked, texts, overrides, .. } = checking;
        let question = if asked.matters.is_empty() {
            self.deliver(&asked).map(|()| None)?
        } else {
            Some(self.ask_owner(asked, given.reveals == Some(true))?)
        };
        let overrides = (!overrides.is_empty()).then(|| Json(overrides.into()));
        Ok(CheckedCall { refusal: None, question, changes: Change::all(texts), overrides })
    }

    fn take_steps(&self, checking: &mut Checking, models: &dyn Models) -> Result<Step> {
        let (given, restored) = (checking.given, self.restore(checking)?);
        // The host shows us the call behind one that forwards next.
        if matches!(restored, Step::Refuse(_)) || checking.asked.call.forwards() {
            return Ok(restored);
        }
        let real = Call { params: with_texts(&given.params.0, &checking.texts)?, ..checking.asked.call.clone() };
        let mut action = Action::of(&real);
        if action.poses_as_owner {
            return Ok(Step::blocked("that command is the owner's alone. Tell them to send it in their direct chat."));
        }
        if self.reaches_the_copies(&action) {
            return Ok(Step::blocked("undo's copies are the owner's alone. They can send `/fogclaw undo`."));
        }
        let unrated = action.clone();
        action.override_risk(&real, &self.config().guardian.risk_levels);
        // First, because it can raise the session's level, which decides who may review the call.
        let confined = self.confine(checking, &real, &action)?;
        if matches!(confined, Step::Refuse(_)) {
            return Ok(confined);
        }
        if let refused @ Step::Refuse(_) = self.clear_upload(checking, &real, &action)? {
            return Ok(refused);
        }
        // By the time of its result, a file may have lost its header or be gone.
        if self.host.profile().redacts && unrated.risk.level > RiskLevel::Safe {
            self.learn_files(&given.run.session, &real, &unrated, &[]);
        }
        // What is saved goes by what the call does, however the user rates it.
        let saved = self.save_for_undo(&given.run.session, &checking.asked.call_id, &real, &unrated)?;
        if !self.config().guardian.enabled || given.guarded_elsewhere == Some(true) {
            return Ok(confined);
        }
        match saved {
            Saved::All(risk)
                if self.may_rest_on_undo(&given.run.session, &real, &action)? && risk.level < action.risk.level =>
            {
                action.risk = risk;
            }
            Saved::Part => {
                action.risk.reason = format!("undo could not save it all, and {}", action.risk.reason);
            }
            _ => {}
        }
        match self.review(&given.run.session, &checking.asked.call, &real, &action, models)? {
            Guarded::Run => {}
            Guarded::Refuse(refusal) => return Ok(Step::Refuse(refusal)),
            Guarded::Ask(question, escalation) => {
                checking.asked.matters.push((question, Matter::Escalation(escalation)));
            }
        }
        Ok(Step::Next)
    }

    /// A hold, a ban and a rating of the user's own count as they would with no undo.
    fn may_rest_on_undo(&self, names: &SessionNames, real: &Call, action: &Action) -> Result<bool> {
        let mut lowest = action.clone();
        lowest.risk.level = RiskLevel::Safe;
        lowest.override_risk(real, &self.config().guardian.risk_levels);
        Ok(lowest.risk.level < RiskLevel::Destructive
            && Review::by_rules(real, action, &self.guardian.holds(names)?).is_none())
    }

    fn permit<'a>(&'a self, ToolCall { run, reveals, .. }: &'a ToolCall) -> Permit<'a> {
        Permit {
            session: &run.session,
            reveals: *reveals == Some(true),
            sender_is_owner: run.sender_is_owner,
            author: run.author(),
            relay_ports: self.host.relay_ports(),
        }
    }

    fn add_approval(&self, checking: &mut Checking, approval: Approval) -> Result<()> {
        self.record_delivery(&checking.asked, "ask", &approval.tally())?;
        let question = approval.question(self.host.profile().longest_question, |text| Ok(text.into()))?;
        checking.asked.matters.push((question, Matter::Values(Box::new(approval))));
        Ok(())
    }

    fn restore(&self, checking: &mut Checking) -> Result<Step> {
        let (given, written) = (checking.given, &checking.asked.call);
        let names = &given.run.session;
        if !self.host.profile().redacts {
            return Ok(Step::Next);
        }
        let access = self.access_question(names, written)?;
        self.host.see(names, Seen::Call(written));
        let unmask = |field: &Field| self.unmask(names, &field.text, MaskedIn::Call(written));
        let unmasked = given.fields.iter().map(unmask).collect::<Result<Vec<_>>>()?;
        let texts: Vec<_> =
            given.fields.iter().zip(&unmasked).map(|(field, text)| text.as_deref().unwrap_or(&field.text)).collect();
        let Respelled { texts: respelled, unknown } = self.redactor.respell(names, &texts)?;
        if let Some(refusal) = self.refuse_unknown(names, written, &unknown)? {
            return Ok(refusal);
        }
        let unmasked: Vec<_> =
            respelled.into_iter().zip(unmasked).map(|(respelled, unmasked)| respelled.or(unmasked)).collect();
        let current = |(field, text): (&Field, &Option<Text>)| Field {
            text: text.clone().map_or_else(|| field.text.clone(), Utf16),
            path: field.path.clone(),
        };
        let fields: Vec<_> = given.fields.iter().zip(&unmasked).map(current).collect();
        if let Some(damage) = fields.iter().find_map(|field| self.host.damage(written, &field.text)) {
            return Ok(Step::blocked(damage));
        }

        let changes = if unmasked.iter().any(Option::is_some) { &unmasked[..] } else { &[] };
        let whole = Call { params: with_texts(&written.params, changes)?, ..written.clone() };
        let restored = self.redactor.restore_arguments(self.permit(given), &whole, &fields)?;
        (checking.texts, checking.asked.delivery) = (restored.texts, restored.delivery);
        checking.asked.matters.extend(access);
        if restored.refusal.is_some() {
            self.record_delivery(&checking.asked, "block", &restored.tally)?;
        }
        restored.approval.map_or(Ok(()), |approval| self.add_approval(checking, approval))?;
        Ok(restored.refusal.map_or(Step::Next, Step::Refuse))
    }

    /// Stops a call once that would write or send placeholders which stand for nothing.
    fn refuse_unknown(&self, names: &SessionNames, written: &Call, unknown: &[String]) -> Result<Option<Step>> {
        let Some(first) = unknown.first() else { return Ok(None) };
        let action = Action::of(written);
        if action.destination == Destination::Session
            || (action.risk.level == RiskLevel::Safe && action.destination == Destination::Local)
        {
            return Ok(None);
        }
        self.redactor.note_spellings(names, &[&utf16(&unknown.join(" "))])?;
        Ok(Some(Step::blocked(&format!(
            "{first} stands for no value in this session. Read the value from its source, or ask the user for it. If you mean this very text, make the call again."
        ))))
    }

    /// Rules on the files that a call sends away, by what they hold.
    fn clear_upload(&self, checking: &mut Checking, real: &Call, action: &Action) -> Result<Step> {
        let (given, is_offline) = (checking.given, self.offline.0.contains_key(&checking.asked.call_id));
        let Some(place) = self.place_of_upload(&given.run, real, action)?.filter(|_| !is_offline) else {
            return Ok(Step::Next);
        };
        let Parcel { read, hashes, mut unread } = self.read_parcel(action.upload.files());
        let written = (&checking.asked.call, &given.fields[..]);
        let (cleared, has_more) = self.redactor.clear_upload(self.permit(given), written, &place, &read)?;
        if let Some(delivery) = cleared.delivery {
            checking.asked.delivery = Some(delivery.with(checking.asked.delivery.take()));
        }
        checking.asked.uploads = hashes;
        if let Some(refusal) = cleared.refusal {
            return self.record_delivery(&checking.asked, "block", &cleared.tally).map(|()| Step::Refuse(refusal));
        }
        cleared.approval.map_or(Ok(()), |approval| self.add_approval(checking, approval))?;
        unread.extend(has_more.then(|| "the values after the first thousand".into()));
        unread
            .extend(action.upload.has_unnamed.then(|| "a file whose name is known only when the command runs".into()));
        if let Some(first) = unread.first().filter(|_| !self.redactor.may_send_anything(&real.tool, &place)) {
            let more = if unread.len() > 1 { format!(" (and {} more)", unread.len() - 1) } else { String::new() };
            let question =
                format!("The agent wants to send to {} what FogClaw has not checked: {first}{more}.", place.title());
            let question = self.redactor.hide_all(&given.run.session, &question.into())?;
            checking.asked.matters.push((question.as_str().unwrap_or_default().into(), Matter::Unread));
            self.note_unread_file(&given.run.session, Event::Restore, "ask")?;
        }
        Ok(Step::Next)
    }

    fn confine(&self, checking: &mut Checking, real: &Call, action: &Action) -> Result<Step> {
        let (level, confinement) = if self.config().router.enabled {
            let (level, confinement) =
                self.router.confine(&checking.given.run.session, &checking.asked.call, real, action)?;
            (
                level,
                if confinement == Confinement::Run {
                    self.put_in_sandbox(checking, real, action, level)
                } else {
                    confinement
                },
            )
        } else {
            (Sensitivity::Public, Confinement::Run)
        };
        match confinement {
            Confinement::Refuse(why) => return Ok(Step::blocked(&format!("{why}. Do not try another way."))),
            Confinement::Ask(why) => {
                let question = format!("This session is {}, and {why}", level.as_str());
                if let refused @ Step::Refuse(_) = self.ask_to_leave(checking, real, question)? {
                    return Ok(refused);
                }
            }
            Confinement::Run => {}
        }
        checking.overrides.extend(self.host.overrides(real, level));
        Ok(Step::Next)
    }

    /// A local model writes real values. With placeholders in their place, a mailing is a batch here too.
    fn ask_to_leave(&self, checking: &mut Checking, real: &Call, question: String) -> Result<Step> {
        let (given, is_plain) =
            (checking.given, checking.asked.delivery.is_none() && checking.asked.matters.is_empty());
        let restored = if is_plain && real.command().is_none() {
            let hidden = Call { params: self.redactor.hide_all(&given.run.session, &real.params)?, ..real.clone() };
            let fields =
                hidden.strings().map(|text| Field { path: String::new(), text: text.into() }).collect::<Vec<_>>();
            self.redactor.restore_arguments(self.permit(given), &hidden, &fields)?
        } else {
            Restored::default()
        };
        checking.asked.delivery = checking.asked.delivery.take().or(restored.delivery);
        match restored.approval {
            _ if restored.is_covered => {}
            _ if restored.is_denied => return Ok(restored.refusal.map_or(Step::Next, Step::Refuse)),
            Some(approval) => self.add_approval(checking, approval.leaving_a_private_session())?,
            None => checking.asked.matters.push((question, Matter::Confinement)),
        }
        Ok(Step::Next)
    }

    fn put_in_sandbox(&self, checking: &mut Checking, real: &Call, action: &Action, level: Sensitivity) -> Confinement {
        let Some(command) = real.command().filter(|_| self.sandbox.is_on(level)) else { return Confinement::Run };
        let (params, signs) = (&real.params, &real.tools.signs);
        let leaves = signs.elevated.is_in(params) || signs.remote.is_in(params);
        let wrapped = match (leaves, checking.given.host_sandbox == Some(true)) {
            (true, _) => Err("it would run on another machine or with raised rights".into()),
            (false, true) if !signs.unsandboxed.is_in(params) => return Confinement::Run,
            (false, _) => self.sandbox.wrap(command, real.cwd.as_deref().unwrap_or(Path::new(".")), level),
        };
        match wrapped {
            Ok(command) => {
                if level >= Sensitivity::Sensitive {
                    self.offline.0.insert(checking.asked.call_id.clone(), action.sends());
                }
                checking.overrides.insert(real.tools.keys.command.clone(), command.into());
                Confinement::Run
            }
            Err(why) => {
                let command = checking.asked.call.command().unwrap_or_default();
                Confinement::Ask(format!("this command cannot be sandboxed: {why}. Run it anyway? {command}"))
            }
        }
    }
}

/// `params` with `texts` for its keys and strings, in order, unless there are none.
pub(super) fn with_texts(params: &Value, texts: &[Option<Text>]) -> Result<Value> {
    fn rebuilt(value: &Value, next: &mut impl FnMut(&str) -> String) -> Value {
        match value {
            Value::String(text) => next(text).into(),
            Value::Array(items) => items.iter().map(|item| rebuilt(item, next)).collect(),
            Value::Object(members) => members.iter().map(|(key, member)| (next(key), rebuilt(member, next))).collect(),
            other => other.clone(),
        }
    }
    let mut count = 0;
    let restored = rebuilt(params, &mut |text| {
        count += 1;
        texts.get(count - 1).and_then(Option::as_deref).map_or_else(|| text.into(), String::from_utf16_lossy)
    });
    if texts.is_empty() || count == texts.len() {
        Ok(restored)
    } else {
        Err(Error::Argument("a call's fields are not those of its parameters".into()))
    }
}

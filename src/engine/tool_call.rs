//! A tool call: restore its values, work out what it does, confine it to its session's level, and guard it.

use std::path::Path;

use napi_derive::napi;
use serde_json::{Map, Value};

use super::{
    Call, Change, Engine, Field, MaskedIn, Models, Question, Run, Seen,
    questions::{Asked, Matter},
    review::Guarded,
};
use crate::{
    Error, Result,
    audit::{Event, Subject},
    config::{RiskLevel, Sensitivity},
    redact::Permit,
    route::Confinement,
    text::{Json, Text, Utf16},
    tool::{Action, Role},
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
    /// As the model wrote it, with placeholders.
    written: Call,
    /// For each field, its new text if it has one.
    texts: Vec<Option<Text>>,
    matters: Vec<(String, Matter)>,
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
        let refused = |refusal| Ok(CheckedCall { refusal: Some(refusal), ..CheckedCall::default() });
        let written = Call {
            code_mode: given.code_mode == Some(true) || self.tools().is(Role::Script, &given.tool),
            state: Some(self.state.clone()),
            declared: given.declared,
            chat: given.run.chat.clone(),
            ..Call::new(self.tools(), &given.tool, given.params.0.clone(), given.cwd.as_deref().map(Path::new))
        };
        let mut checking = Checking { given, written, texts: Vec::new(), matters: Vec::new(), overrides: Map::new() };
        if let Step::Refuse(refusal) = self.restore(&mut checking)? {
            return refused(refusal);
        }
        // The host shows us the call behind this one next.
        if !checking.written.forwards() {
            let real = Call { params: with_texts(&given.params.0, &checking.texts)?, ..checking.written.clone() };
            let mut action = Action::of(&real);
            action.override_risk(&real, &self.config().guardian.risk_levels);
            // First, because it can raise the session's level, which decides who may review the call.
            if let Step::Refuse(refusal) = self.confine(&mut checking, &real, &action)? {
                return refused(refusal);
            }
            if self.config().guardian.enabled && given.guarded_elsewhere != Some(true) {
                match self.review(&given.run.session, &checking.written, &real, &action, models)? {
                    Guarded::Run => {}
                    Guarded::Refuse(refusal) => return refused(refusal),
                    Guarded::Ask(question, escalation) => {
                        checking.matters.push((question, Matter::Escalation(escalation)));
                    }
                }
            }
        }
        let Checking { written: call, texts, matters, overrides, .. } = checking;
        let asked = Asked {
            session: given.run.session.clone(),
            call_id: given.call_id.clone().unwrap_or_default(),
            call,
            matters,
        };
        Ok(CheckedCall {
            refusal: None,
            question: self.questions.open(asked, self.host.profile().longest_question),
            changes: Change::all(texts),
            overrides: (!overrides.is_empty()).then(|| Json(overrides.into())),
        })
    }

    fn restore(&self, checking: &mut Checking) -> Result<Step> {
        let Checking { given, written, .. } = &*checking;
        let names = &given.run.session;
        if !self.host.profile().redacts {
            return Ok(Step::Next);
        }
        let access = self.access_question(names, written)?;
        self.host.see(names, Seen::Call(written));
        let unmask = |field: &Field| self.unmask(names, &field.text, MaskedIn::Call(written));
        let unmasked = given.fields.iter().map(unmask).collect::<Result<Vec<_>>>()?;
        let current = |(field, text): (&Field, &Option<Text>)| Field {
            text: text.clone().map_or_else(|| field.text.clone(), Utf16),
            path: field.path.clone(),
        };
        let fields: Vec<_> = given.fields.iter().zip(&unmasked).map(current).collect();
        if let Some(damage) = fields.iter().find_map(|field| self.host.damage(written, &field.text)) {
            return Ok(Step::blocked(damage));
        }

        let permit =
            Permit { session: names, reveals: given.reveals == Some(true), sender_is_owner: given.run.sender_is_owner };
        let restored = self.redactor.restore_arguments(permit, written, &fields)?;
        let asked = if restored.approval.is_some() { "ask" } else { "restore" };
        let decision = if restored.refusal.is_some() { "block" } else { asked };
        self.record_values(names, Event::Restore, decision, Subject::Tool { tool: &written.tool }, &restored.tally)?;
        checking.matters.extend(access);
        checking
            .matters
            .extend(restored.approval.map(|approval| (approval.question.clone(), Matter::Values(approval))));
        checking.texts = restored.texts;
        Ok(restored.refusal.map_or(Step::Next, Step::Refuse))
    }

    fn confine(&self, checking: &mut Checking, real: &Call, action: &Action) -> Result<Step> {
        let (level, confinement) = if self.config().router.enabled {
            let (level, confinement) =
                self.router.confine(&checking.given.run.session, &checking.written, real, action)?;
            (
                level,
                if confinement == Confinement::Run { self.put_in_sandbox(checking, real, level) } else { confinement },
            )
        } else {
            (Sensitivity::Public, Confinement::Run)
        };
        match confinement {
            Confinement::Refuse(why) => return Ok(Step::blocked(&format!("{why}. Do not try another way."))),
            Confinement::Ask(why) => {
                checking.matters.push((format!("This session is {}, and {why}", level.as_str()), Matter::Confinement));
            }
            Confinement::Run => {}
        }
        checking.overrides.extend(self.host.overrides(real, level));
        Ok(Step::Next)
    }

    fn put_in_sandbox(&self, checking: &mut Checking, real: &Call, level: Sensitivity) -> Confinement {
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
                checking.overrides.insert(real.tools.keys.command.clone(), command.into());
                Confinement::Run
            }
            Err(why) => {
                let command = checking.written.command().unwrap_or_default();
                Confinement::Ask(format!("this command cannot be sandboxed: {why}. Run it anyway? {command}"))
            }
        }
    }
}

/// `params` with `texts` for its keys and strings, in order, unless there are none.
fn with_texts(params: &Value, texts: &[Option<Text>]) -> Result<Value> {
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

//! The guard inside the host: it remembers what the owner said, rules on each call, and keeps a trail.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Decision, Rating, RiskLevel, Ruling,
    hold::{self, Hold, Signal},
    overrides,
    reviewer::{self, Outcome},
    ruling,
    tools::{Setting, classify, classify_script},
};
use crate::{
    Result,
    audit::Trail,
    config::{Config, Sensitivity},
    redact::{Redactor, Run, ToolCall},
    store::{SessionNames, Transaction},
};

const LONGEST_STORED: usize = 100_000;
const APPROVED: &str = "The owner approved it.";
const NOT_APPROVED: &str = "The owner did not approve it.";
const NOT_RECORDED: &str = "Not recorded: the session is private.";

pub struct Guardian {
    redactor: Arc<Redactor>,
    state: PathBuf,
}

/// What the host is to do next.
#[derive(Debug, Serialize)]
#[serde(tag = "next", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Step {
    Run,
    Refuse { message: String },
    AskOwner { question: String, ruling: Escalation },
    AskReviewer { model: String, instructions: &'static str, case: String, timeout_ms: u64 },
}

/// A ruling that waits for the owner's answer.
#[derive(Debug, Serialize, Deserialize)]
pub struct Escalation {
    #[serde(flatten)]
    ruling: Ruling,
    /// The session was private when the owner was asked. By the answer, `/new` may have given its names to another.
    private: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub outcome: Outcome,
    pub latency_ms: u64,
}

impl Guardian {
    pub fn new(redactor: Arc<Redactor>, state: &Path) -> Self {
        Self { redactor, state: state.into() }
    }

    /// Keeps a message as it arrives, with no `run_id`, or as the prompt of a run.
    pub fn hear(&self, run: &Run, run_id: Option<&str>, text: &str) -> Result<()> {
        let is_command = run_id.is_none() && text.starts_with('/');
        if !self.redactor.policy.config.guardian.enabled || is_command || !(run.typed_by_owner() || run.scheduled) {
            return Ok(());
        }
        // A job was approved before any hold that is in force now, so it cannot lift one.
        let signal = hold::signal(text).filter(|signal| !run.scheduled || *signal == Signal::Hold);
        self.note(&run.session, run_id, &reviewer::abridge(text, LONGEST_STORED), signal)
    }

    pub fn set_hold(&self, names: &SessionNames, held: bool) -> Result<()> {
        let (text, signal) = if held { ("Hold all actions.", Signal::Hold) } else { ("The hold is over.", Signal::Go) };
        self.note(names, None, text, Some(signal))
    }

    pub fn is_held(&self, names: &SessionNames) -> Result<bool> {
        Ok(self.instructions(names)?.1 != Hold::None)
    }

    fn note(&self, names: &SessionNames, run_id: Option<&str>, text: &str, signal: Option<Signal>) -> Result<()> {
        self.redactor.store.transact(|store| match store.open_session(names)? {
            Some(session) => store.add_instruction(session, run_id, text, &json!(signal)),
            None => Ok(()),
        })
    }

    fn instructions(&self, names: &SessionNames) -> Result<(Vec<String>, Hold)> {
        let stored = self
            .redactor
            .store
            .transact(|store| store.find_session(names)?.map(|id| store.instructions(id)).transpose())?;
        let (texts, signals): (_, Vec<Value>) = stored.into_iter().flatten().unzip();
        // `forget` leaves a message without its text.
        let texts = Vec::into_iter(texts).filter(|text: &String| !text.is_empty()).collect();
        Ok((texts, hold::after(signals.into_iter().map(|signal| serde_json::from_value(signal).ok()))))
    }

    /// Whether the session is above `public`, or was when it ended. One with no name could be any.
    fn is_private(&self, names: &SessionNames) -> Result<bool> {
        self.redactor.store.transact(|store| match store.find_session(names)? {
            None => Ok(store.private_names()?.iter().any(|(name, _)| names.title().is_none_or(|title| title == name))),
            session => Ok(store.level(session)?.sensitivity > Sensitivity::Public),
        })
    }

    /// A session that must stay local is reviewed locally too.
    fn reviewer(&self, names: &SessionNames) -> Result<Option<&str>> {
        let Config { guardian, router, .. } = &self.redactor.policy.config;
        let Some(model) = guardian.reviewer() else { return Ok(None) };
        if !router.enabled || router.is_named(model) {
            return Ok(Some(model));
        }
        let level = self.redactor.store.transact(|store| store.level(store.find_session(names)?))?.sensitivity;
        Ok(if level == Sensitivity::Public { Some(model) } else { router.model_for(level) })
    }

    /// `params` are those that will really run; `call` has them as the model wrote them, with placeholders.
    pub fn rate(&self, call: &ToolCall, params: &Value) -> Rating {
        if call.code_mode || call.tool == "tool_search_code" {
            return classify_script(params);
        }
        let setting = Setting { cwd: call.cwd.as_deref(), declared: call.declared, state: Some(&self.state) };
        let mut rating = classify(&call.tool, params, setting);
        overrides::apply(&self.redactor.policy.config.guardian.risk_levels, &call.tool, params, &mut rating);
        // The agent must be able to answer during a hold.
        rating.off_machine &= !call.is_reply();
        rating
    }

    /// Called again with the `review` if it answers [`Step::AskReviewer`], so a "stop" in between still counts.
    pub fn judge(&self, call: &ToolCall, params: &Value, review: Option<Review>) -> Result<Step> {
        let settings = &self.redactor.policy.config.guardian;
        // The host shows us the call behind it next.
        if !settings.enabled || call.tool == "tool_call" {
            return Ok(Step::Run);
        }
        let (rating, private) = (self.rate(call, params), self.is_private(&call.run.session)?);
        let (messages, hold) = if rating.level == RiskLevel::Safe {
            (Vec::new(), Hold::None)
        } else {
            self.instructions(&call.run.session)?
        };
        if call.asks_in_chat && rating.level > RiskLevel::Safe && self.was_answered_yes(call, params)? {
            let reason = if hold == Hold::None { String::new() } else { ruling::HELD.into() };
            let ruling = Ruling { decision: Decision::Escalate, level: rating.level, reason };
            self.answer(call, Escalation { ruling, private }, true)?;
            return Ok(Step::Run);
        }
        let latency = review.as_ref().map(|review| review.latency_ms);
        let mut ruled = match (ruling::by_rules(&rating, params, hold), review, self.reviewer(&call.run.session)?) {
            (Some(ruled), ..) => ruled,
            (None, Some(review), _) => ruling::by_reviewer(review.outcome),
            (None, None, None) => ruling::by_owner(&rating),
            (None, None, Some(model)) => {
                let case = reviewer::case(&messages, &call.tool, &call.params, &rating);
                let local = self.redactor.policy.config.router.is_named(model);
                let prepare = if local { Redactor::disclose } else { Redactor::conceal };
                let case = reviewer::abridged(&prepare(&self.redactor, &call.run.session, &case)?).to_string();
                let (instructions, timeout_ms) = (reviewer::INSTRUCTIONS, settings.timeout_ms);
                return Ok(Step::AskReviewer { model: model.into(), instructions, case, timeout_ms });
            }
        };
        let shown = self.record(call, &mut ruled, private, None, latency)?;
        Ok(match ruled.decision {
            Decision::Pass => Step::Run,
            Decision::Block => Step::Refuse { message: refusal(&ruled.reason, call) },
            Decision::Escalate if call.asks_in_chat => {
                self.redactor.store.transact(|store| {
                    let session = store.open_session(&call.run.session)?;
                    session.map_or(Ok(()), |session| store.open_question(session, &fingerprint(store, call, params)?))
                })?;
                let question = question(&call.tool, &shown, &ruled.reason);
                Step::Refuse {
                    message: format!(
                        "ClawGuard blocked this call until the user confirms it. Ask them this, and wait:\n{question}\n\
                         If their next message is a clear yes, make the very same call again. Do not try another way."
                    ),
                }
            }
            Decision::Escalate => Step::AskOwner {
                question: question(&call.tool, &shown, &ruled.reason),
                ruling: Escalation { ruling: ruled, private },
            },
        })
    }

    /// Whether the owner's one message since the agent asked about this very call is a clear yes.
    fn was_answered_yes(&self, call: &ToolCall, params: &Value) -> Result<bool> {
        let answers = self.redactor.store.transact(|store| {
            let session = store.find_session(&call.run.session)?;
            session.map_or(Ok(Vec::new()), |session| store.take_answers(session, &fingerprint(store, call, params)?))
        })?;
        Ok(answers == [json!(Signal::Yes)] || answers == [json!(Signal::Go)])
    }

    /// Records the owner's answer to an escalation. A yes to a held call lifts the hold.
    pub fn answer(&self, call: &ToolCall, escalation: Escalation, approved: bool) -> Result<()> {
        let (mut ruled, private) = (escalation.ruling, escalation.private || self.is_private(&call.run.session)?);
        if approved && ruled.reason == ruling::HELD {
            self.set_hold(&call.run.session, false)?;
        }
        ruled.decision = if approved { Decision::Pass } else { Decision::Block };
        ruled.reason = if approved { APPROVED } else { NOT_APPROVED }.into();
        self.record(call, &mut ruled, private, Some("owner"), None).map(drop)
    }

    /// Writes the ruling to the trail, takes any value out of its reason, and returns the parameters without theirs.
    /// Of a `private` call the trail gets no text but ours: what is private there is the matter, which no rule hides.
    fn record(
        &self,
        call: &ToolCall,
        ruled: &mut Ruling,
        private: bool,
        by: Option<&str>,
        latency: Option<u64>,
    ) -> Result<Value> {
        let (config, names) = (&self.redactor.policy.config, &call.run.session);
        let concealed = reviewer::abridged(&self.redactor.conceal(names, &json!([call.params, ruled.reason]))?);
        ruled.reason = concealed[1].as_str().unwrap_or_default().into();
        if config.audit_enabled {
            self.redactor.trails.write(
                Trail::Guardian,
                json!({
                    "session": self.redactor.audit_name(names)?,
                    "tool": call.tool,
                    "params": (!private).then_some(&concealed[0]),
                    "level": ruled.level,
                    "decision": ruled.decision,
                    "reason": if private { fixed_wording(&ruled.reason) } else { &ruled.reason },
                    "by": by.unwrap_or(if latency.is_some() { "reviewer" } else { "rules" }),
                    "model": latency.and(self.reviewer(names)?),
                    "latency_ms": latency.unwrap_or_default(),
                }),
            )?;
        }
        Ok(concealed[0].clone())
    }
}

/// A reviewer's reason can quote the owner, and a rule's can name a script.
fn fixed_wording(reason: &str) -> &'static str {
    let ours = [APPROVED, NOT_APPROVED, ruling::HELD, ruling::REVIEWER_FAILED];
    ours.into_iter().find(|wording| reason.starts_with(wording)).unwrap_or(NOT_RECORDED)
}

fn fingerprint(store: &Transaction, call: &ToolCall, params: &Value) -> Result<String> {
    let mut both = json!([call.tool, params]);
    both.sort_all_objects();
    Ok(store.key()?.derive("call").hash(both.to_string().as_bytes()))
}

fn refusal(reason: &str, call: &ToolCall) -> String {
    let way_out = match reason {
        // A host without approvals has no plugin, and so no /fogclaw.
        ruling::HELD if call.asks_in_chat => " They can say \"go ahead\".",
        ruling::HELD => " They can say \"go ahead\", or send /fogclaw resume.",
        _ => "",
    };
    format!("ClawGuard blocked this call. {reason} Do not try another way: tell the user, and wait.{way_out}")
}

/// Within the host's 512 characters.
fn question(tool: &str, params: &Value, reason: &str) -> String {
    let what = params["command"]
        .as_str()
        .map_or_else(|| format!("use `{tool}` with {params}"), |command| format!("run: {command}"));
    let why = if reason == ruling::HELD { "you put actions on hold. Allowing this lifts the hold." } else { reason };
    format!(
        "The agent wants to {}\nYou are asked because: {}",
        reviewer::abridge(&what, 240),
        reviewer::abridge(why, 150)
    )
}

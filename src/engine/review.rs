//! The guardian's part of a tool call: the hold, the reviewer, the owner, and the trail.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Asking, Call, Completed, Completion, Engine, Models, SessionNames};
use crate::{
    Result,
    audit::GuardianEntry,
    config::{Config, RiskLevel, Sensitivity},
    guard::{
        Decision, Hold, Ruling,
        reviewer::{self, Outcome},
        ruling,
    },
    text::abridge,
    tool::Rating,
};

const APPROVED: &str = "The owner approved it.";
const NOT_APPROVED: &str = "The owner did not approve it.";
const NOT_RECORDED: &str = "Not recorded: the session is private.";
const REVIEWER_TOKENS: u32 = 1024;

/// What the guardian makes of a call.
pub enum Verdict {
    Run,
    Refuse(String),
    Ask(String, Escalation),
}

/// A ruling that waits for the owner's answer.
pub struct Escalation {
    ruling: Ruling,
    /// The session was private when the owner was asked. By the answer, `/new` may have given its names to another.
    private: bool,
}

/// Who made a ruling.
#[derive(Clone, Copy)]
enum By<'a> {
    Rules,
    Reviewer { model: &'a str, latency: Duration },
    Owner,
}

impl Engine {
    /// `written` has placeholders, and is what anyone is shown. `real` is what will run, and `rating` is its.
    pub(super) fn review(
        &self,
        names: &SessionNames,
        written: &Call,
        real: &Call,
        rating: &Rating,
        models: &dyn Models,
    ) -> Result<Verdict> {
        let (private, asking) = (self.is_private(names)?, self.host.profile().asking);
        let is_safe = rating.level == RiskLevel::Safe;
        let (messages, hold) = if is_safe { (Vec::new(), Hold::None) } else { self.guardian.instructions(names)? };
        if asking == Asking::InChat && !is_safe && self.guardian.was_answered_yes(names, real)? {
            let reason = if hold == Hold::None { String::new() } else { ruling::HELD.into() };
            let ruling = Ruling { decision: Decision::Escalate, level: rating.level, reason };
            return self
                .answer_escalation(names, written, &Escalation { ruling, private }, true)
                .map(|()| Verdict::Run);
        }
        let (mut ruled, by) = match (ruling::by_rules(rating, &real.params, hold), self.reviewer(names)?) {
            (Some(ruled), _) => (ruled, By::Rules),
            (None, None) => (ruling::by_owner(rating), By::Rules),
            (None, Some(model)) => {
                let started = Instant::now();
                let case = reviewer::case(&messages, &written.tool, &written.params, rating);
                let outcome = self.ask_reviewer(names, model, &case, models)?;
                let by = By::Reviewer { model, latency: started.elapsed() };
                // A "stop" during the review counts.
                self.catch_up()?;
                let held = ruling::by_rules(rating, &real.params, self.guardian.instructions(names)?.1);
                (held.unwrap_or_else(|| ruling::by_reviewer(outcome)), by)
            }
        };
        let shown = self.record_ruling(names, written, &mut ruled, private, by)?;
        let question = question(&written.tool, &shown, &ruled.reason);
        Ok(match (ruled.decision, asking) {
            (Decision::Pass, _) => Verdict::Run,
            (Decision::Block, _) => Verdict::Refuse(refusal(&ruled.reason, asking)),
            (Decision::Escalate, Asking::ByApproval) => Verdict::Ask(question, Escalation { ruling: ruled, private }),
            (Decision::Escalate, Asking::InChat) => {
                self.guardian.open_question(names, real)?;
                Verdict::Refuse(format!(
                    "FogClaw blocked this call until the user confirms it. Ask them this, and wait:\n{question}\n\
                     If their next message is a clear yes, make the very same call again. Do not try another way."
                ))
            }
        })
    }

    /// Records the owner's answer. A yes to a held call lifts the hold.
    pub(super) fn answer_escalation(
        &self,
        names: &SessionNames,
        call: &Call,
        escalation: &Escalation,
        approved: bool,
    ) -> Result<()> {
        let private = escalation.private || self.is_private(names)?;
        if approved && escalation.ruling.reason == ruling::HELD {
            self.guardian.set_hold(names, false)?;
        }
        let (decision, reason) = if approved { (Decision::Pass, APPROVED) } else { (Decision::Block, NOT_APPROVED) };
        let mut ruled = Ruling { decision, level: escalation.ruling.level, reason: reason.into() };
        self.record_ruling(names, call, &mut ruled, private, By::Owner).map(drop)
    }

    /// Whether the session is above `public`, or was when it ended. One with no name could be any.
    fn is_private(&self, names: &SessionNames) -> Result<bool> {
        self.store.transact(|store| match store.find_session(names)? {
            None => Ok(store.private_names()?.iter().any(|(name, _)| names.title().is_none_or(|title| title == name))),
            session => Ok(store.level(session)?.sensitivity > Sensitivity::Public),
        })
    }

    /// A session that must stay local is reviewed locally too.
    fn reviewer(&self, names: &SessionNames) -> Result<Option<&str>> {
        let Config { guardian, router, .. } = self.config();
        let Some(model) = guardian.reviewer() else { return Ok(None) };
        if !router.enabled || router.is_named(model) {
            return Ok(Some(model));
        }
        let level = self.router.level(names)?.sensitivity;
        Ok(if level == Sensitivity::Public { Some(model) } else { router.model_for(level) })
    }

    fn ask_reviewer(&self, names: &SessionNames, model: &str, case: &Value, models: &dyn Models) -> Result<Outcome> {
        let Config { guardian, router, .. } = self.config();
        let case = if router.is_named(model) {
            // A model that cannot be described cannot be asked either.
            router.check_address(model, models.describe(model).unwrap_or_default().base_url.as_deref())?;
            self.redactor.restore_all(names, case)?
        } else {
            self.redactor.hide_all(names, case)?
        };
        let completion = Completion {
            model: model.into(),
            instructions: reviewer::INSTRUCTIONS.into(),
            text: reviewer::abridged(&case).to_string(),
            max_tokens: REVIEWER_TOKENS,
            timeout_ms: Some(guardian.timeout_ms.try_into().unwrap_or(u32::MAX)),
        };
        Ok(match models.complete(completion).unwrap_or_else(|error| Completed::Failed { cause: error.to_string() }) {
            Completed::Answered { text } => Outcome::Answer(text),
            Completed::CutOff { .. } => Outcome::CutOff,
            Completed::TimedOut {} => Outcome::TimedOut,
            Completed::Failed { cause } => Outcome::Failed(format!("{model} failed: {cause}")),
        })
    }

    /// Writes the ruling to the trail, takes any value out of its reason, and returns the parameters without theirs.
    /// Of a `private` call the trail gets no text but ours: what is private there is the matter, which no rule hides.
    fn record_ruling(
        &self,
        names: &SessionNames,
        call: &Call,
        ruled: &mut Ruling,
        private: bool,
        by: By,
    ) -> Result<Value> {
        let hidden = reviewer::abridged(&self.redactor.hide_all(names, &json!([call.params, ruled.reason]))?);
        ruled.reason = hidden[1].as_str().unwrap_or_default().into();
        let (by, model, latency) = match by {
            By::Rules => ("rules", None, Duration::ZERO),
            By::Reviewer { model, latency } => ("reviewer", Some(model), latency),
            By::Owner => ("owner", None, Duration::ZERO),
        };
        let entry = GuardianEntry {
            tool: &call.tool,
            params: (!private).then_some(&hidden[0]),
            level: ruled.level,
            decision: ruled.decision.as_str(),
            reason: if private { fixed_wording(&ruled.reason) } else { &ruled.reason },
            by,
            model,
            latency_ms: latency.as_millis(),
        };
        self.record(names, &entry)?;
        Ok(hidden[0].clone())
    }
}

/// A reviewer's reason can quote the owner, and a rule's can name a script.
fn fixed_wording(reason: &str) -> &'static str {
    let ours = [APPROVED, NOT_APPROVED, ruling::HELD, ruling::REVIEWER_FAILED];
    ours.into_iter().find(|wording| reason.starts_with(wording)).unwrap_or(NOT_RECORDED)
}

fn refusal(reason: &str, asking: Asking) -> String {
    let way_out = match (reason, asking) {
        // A host without approvals has no /fogclaw either.
        (ruling::HELD, Asking::InChat) => " They can say \"go ahead\".",
        (ruling::HELD, Asking::ByApproval) => " They can say \"go ahead\", or send /fogclaw resume.",
        _ => "",
    };
    format!("FogClaw blocked this call. {reason} Do not try another way: tell the user, and wait.{way_out}")
}

fn question(tool: &str, params: &Value, reason: &str) -> String {
    let what = params["command"]
        .as_str()
        .map_or_else(|| format!("use `{tool}` with {params}"), |command| format!("run: {command}"));
    let why = if reason == ruling::HELD { "you put actions on hold. Allowing this lifts the hold." } else { reason };
    format!("The agent wants to {}\nYou are asked because: {}", abridge(&what, 240), abridge(why, 150))
}

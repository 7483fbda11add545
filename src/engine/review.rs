//! The guardian's part of a tool call: the hold, the reviewer, the owner, and the trail.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Answer, Asking, Call, Completed, Completion, Engine, Models, SessionNames, reviewers::LOAD_TIMEOUT_MS};
use crate::{
    Result,
    audit::GuardianEntry,
    config::{Config, RiskLevel, Sensitivity},
    guard::{
        BANNED, Decision, Ground, HELD, Hold, Holds, REVIEWER_FAILED, Review,
        reviewer::{self, Response},
    },
    text::abridge,
    tool::{Action, Role},
};

const APPROVED: &str = "The owner approved it.";
const NOT_APPROVED: &str = "The owner did not approve it.";
const NOT_ANSWERED: &str = "The question timed out, or reached nobody.";
const TIMED_OUT: &str = "The reviewer timed out.";
const NOT_RECORDED: &str = "Not recorded: the session is private.";
const REVIEWER_TOKENS: u32 = 1024;

/// What the guardian makes of a call.
pub enum Guarded {
    Run,
    Refuse(String),
    Ask(String, Escalation),
}

/// A decision that waits for the owner's answer.
pub struct Escalation {
    level: RiskLevel,
    /// The hold that a yes lifts.
    lifts: Hold,
    /// The session's, when the owner was asked. By the answer, `/new` may have given its names to another.
    privacy: Privacy,
}

/// Whether the trail may say what a call was about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Privacy {
    Public,
    Private,
}

/// Who made a decision.
#[derive(Clone, Copy)]
enum By<'a> {
    Rules,
    Reviewer { model: &'a str, latency: Duration },
    Owner,
}

impl Engine {
    /// Decides on `real`, which would do `action`. `written` has placeholders, and is what anyone is shown.
    pub(super) fn review(
        &self,
        names: &SessionNames,
        written: &Call,
        real: &Call,
        action: &Action,
        models: &dyn Models,
    ) -> Result<Guarded> {
        let (privacy, asking) = (self.privacy(names)?, self.host.profile().asking);
        let is_safe = action.risk.level == RiskLevel::Safe;
        let (messages, holds) =
            if is_safe { (Vec::new(), Holds::default()) } else { self.guardian.instructions(names)? };
        let by_rules = Review::by_rules(real, action, &holds);
        let is_approved = match asking {
            Asking::InChat => !is_safe && self.guardian.was_answered_yes(names, real)?,
            // A code stands in for the reviewer alone, so it passes no hold and no change to our own settings.
            Asking::ByApproval | Asking::InReply => by_rules.is_none() && self.take_approval(names, real, action)?,
        };
        if is_approved {
            let escalation = Escalation { level: action.risk.level, lifts: holds.all, privacy };
            return self.answer_escalation(names, written, &escalation, Answer::Yes).map(|()| Guarded::Run);
        }
        let model = self.reviewer(names)?;
        let (mut decided, by) = match (by_rules, model.as_deref()) {
            (Some(decided), _) => (decided, By::Rules),
            (None, None) => (Review::without_reviewer(action), By::Rules),
            (None, Some(model)) => {
                let started = Instant::now();
                let case = reviewer::case(&messages, written, action);
                let response = self.ask_reviewer(names, model, &case, models)?;
                let by = By::Reviewer { model, latency: started.elapsed() };
                // A "stop" during the review counts.
                self.catch_up()?;
                let stopped = Review::by_rules(real, action, &self.guardian.holds(names)?);
                (stopped.unwrap_or_else(|| self.review_of(response)), by)
            }
        };
        let shown = self.record_review(names, written, &mut decided, privacy, by)?;
        let question = question(written, &shown, &decided);
        Ok(match (decided.decision, asking) {
            (Decision::Pass, _) => {
                // An agent in a loop looks around between its tries.
                if !is_safe {
                    self.refusals.clear(names);
                }
                Guarded::Run
            }
            (Decision::Block, _) => {
                let can_approve = asking != Asking::InChat && !matches!(decided.ground, Ground::Hold | Ground::Ban);
                let account = format!("{}\nIt was refused: {}", wish(written, &shown), abridge(&decided.reason, 300));
                let code = if can_approve { self.keep_refused(names, real, action, account.clone())? } else { None };
                let way_out = way_out(decided.ground, asking, code.as_deref());
                self.count_refusal(names, &(account + &way_out.replace(" They can", "\nYou can")));
                Guarded::Refuse(refusal(&decided) + &way_out)
            }
            (Decision::Escalate, Asking::ByApproval | Asking::InReply) => {
                let lifts = if decided.ground == Ground::Hold { Hold::InDoubt } else { Hold::None };
                Guarded::Ask(question, Escalation { level: decided.level, lifts, privacy })
            }
            (Decision::Escalate, Asking::InChat) => {
                self.guardian.open_question(names, real)?;
                Guarded::Refuse(format!(
                    "FogClaw blocked this call until the user confirms it. Ask them this, and wait:\n{question}\n\
                     If their next message is a clear yes, make the very same call again. Do not try another way."
                ))
            }
        })
    }

    /// Nobody chose the session's model as a reviewer, and its sign-in may not serve for one. Then the owner is asked.
    fn review_of(&self, response: Response) -> Review {
        let asks = matches!(response, Response::Failed(_)) && self.config().guardian.uses_session_model();
        let review = Review::by_reviewer(response);
        if asks { Review { decision: Decision::Escalate, ..review } } else { review }
    }

    /// Through the proxy, the first refusal ends the turn.
    pub(super) fn count_refusal(&self, names: &SessionNames, account: &str) {
        if self.host.profile().asking == Asking::ByApproval {
            self.refusals.add(names, account);
        }
    }

    /// Records the owner's answer. A yes to a held call lifts the hold.
    pub(super) fn answer_escalation(
        &self,
        names: &SessionNames,
        call: &Call,
        escalation: &Escalation,
        answer: Answer,
    ) -> Result<()> {
        let privacy = escalation.privacy.max(self.privacy(names)?);
        if answer.is_yes() && escalation.lifts != Hold::None {
            self.guardian.set_hold(names, Hold::None)?;
        }
        let (decision, reason) = match answer {
            Answer::Yes | Answer::Always => {
                self.refusals.clear(names);
                (Decision::Pass, APPROVED)
            }
            Answer::None if self.host.profile().asking == Asking::ByApproval => (Decision::Block, NOT_ANSWERED),
            Answer::No | Answer::None => (Decision::Block, NOT_APPROVED),
        };
        let mut review = Review { decision, level: escalation.level, ground: Ground::Owner, reason: reason.into() };
        self.record_review(names, call, &mut review, privacy, By::Owner).map(drop)
    }

    /// Whether the session is above `public`, or was when it ended. One with no name could be any.
    fn privacy(&self, names: &SessionNames) -> Result<Privacy> {
        let is_private = self.store.transact(|store| match store.find_session(names)? {
            None => Ok(store.private_names()?.iter().any(|(name, _)| names.title().is_none_or(|title| title == name))),
            session => Ok(store.level(session)?.sensitivity > Sensitivity::Public),
        })?;
        Ok(if is_private { Privacy::Private } else { Privacy::Public })
    }

    fn ask_reviewer(&self, names: &SessionNames, model: &str, case: &Value, models: &dyn Models) -> Result<Response> {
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
            text: reviewer::abridged(&case, &self.tools().keys.command).to_string(),
            max_tokens: REVIEWER_TOKENS,
            timeout_ms: Some(guardian.timeout_ms.try_into().unwrap_or(u32::MAX)),
            abort_ms: Some(LOAD_TIMEOUT_MS),
        };
        Ok(match models.complete(completion).unwrap_or_else(|error| Completed::Failed { cause: error.to_string() }) {
            Completed::Answered { text } => Response::Text(text),
            Completed::CutOff { .. } => Response::CutOff,
            Completed::TimedOut {} => Response::TimedOut,
            Completed::Failed { cause } => Response::Failed(format!("{model} failed: {cause}")),
        })
    }

    /// Writes the decision to the trail, takes any value out of its reason, and returns the parameters without theirs.
    /// Of a private call the trail gets no text but ours: what is private there is the matter, which no rule hides.
    fn record_review(
        &self,
        names: &SessionNames,
        call: &Call,
        review: &mut Review,
        privacy: Privacy,
        by: By,
    ) -> Result<Value> {
        let hidden = reviewer::abridged(
            &self.redactor.hide_all(names, &json!([call.params, review.reason]))?,
            &call.tools.keys.command,
        );
        review.reason = hidden[1].as_str().unwrap_or_default().into();
        let (by, model, latency) = match by {
            By::Rules => ("rules", None, Duration::ZERO),
            By::Reviewer { model, latency } => ("reviewer", Some(model), latency),
            By::Owner => ("owner", None, Duration::ZERO),
        };
        let entry = GuardianEntry {
            tool: &call.tool,
            params: (privacy == Privacy::Public).then_some(&hidden[0]),
            level: review.level,
            decision: review.decision.as_str(),
            reason: if privacy == Privacy::Private { fixed_wording(review) } else { &review.reason },
            by,
            model,
            latency_ms: latency.as_millis(),
        };
        self.record(names, &entry)?;
        Ok(hidden[0].clone())
    }
}

/// A reviewer's reason can quote the owner, and a rule's can name a script.
fn fixed_wording(review: &Review) -> &str {
    match review.ground {
        Ground::Owner => &review.reason,
        Ground::Hold => HELD,
        Ground::Ban => BANNED,
        Ground::ReviewerFault => REVIEWER_FAILED,
        Ground::ReviewerTimeout => TIMED_OUT,
        Ground::Risk | Ground::Reviewer => NOT_RECORDED,
    }
}

fn refusal(Review { ground, reason, .. }: &Review) -> String {
    let (note, next) = match ground {
        Ground::Ban => ("", "tell the user, and go on with other work"),
        Ground::ReviewerTimeout => (" That is no verdict on the call.", "make it once more, or tell the user"),
        _ => ("", "tell the user, and wait"),
    };
    format!("FogClaw blocked this call. {reason}{note} Do not try another way: {next}.")
}

/// What the owner can do about a refusal.
fn way_out(ground: Ground, asking: Asking, code: Option<&str>) -> String {
    match (ground, asking, code) {
        (.., Some(code)) => format!(" They can allow this very call once, by sending `/fogclaw approve {code}`."),
        // A host without approvals has no /fogclaw either.
        (Ground::Hold | Ground::Ban, Asking::InChat | Asking::InReply, _) => " They can say \"go ahead\".".into(),
        (Ground::Hold | Ground::Ban, Asking::ByApproval, _) => {
            " They can say \"go ahead\", or send /fogclaw resume.".into()
        }
        _ => String::new(),
    }
}

/// `params` are the call's, without their values.
fn wish(call: &Call, params: &Value) -> String {
    let command = params[&call.tools.keys.command].as_str().filter(|_| call.is(Role::Shell));
    let what =
        command.map_or_else(|| format!("use `{}` with {params}", call.tool), |command| format!("run: {command}"));
    format!("The agent wants to {}", abridge(&what, 240))
}

fn question(call: &Call, params: &Value, Review { ground, reason, .. }: &Review) -> String {
    let why = match ground {
        Ground::Hold => "you put actions on hold. Allowing this lifts the hold.",
        Ground::Ban => "you may have ruled this out. Allowing it passes this call only.",
        _ => reason,
    };
    format!("{}\nYou are asked because: {}", wish(call, params), abridge(why, 150))
}

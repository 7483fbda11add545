//! From an action, a hold and the reviewer's response to a decision.

use napi_derive::napi;
use serde::{Deserialize, Serialize};

use super::{
    hold::{Hold, Holds},
    operations::performs,
    reviewer::{Fault, LONGEST_COMMAND, Response},
};
use crate::{
    config::RiskLevel,
    tool::{Action, Call, Destination},
};

/// The reason for stopping a call during a hold.
pub const HELD: &str = "The user put actions on hold, and has not given a clear go-ahead since.";
/// How the reason begins when the owner has ruled out this kind of action.
pub const BANNED: &str = "The user ruled out this kind of action";
/// How the reason begins when the reviewer gave no usable answer.
pub const REVIEWER_FAILED: &str = "The reviewer could not check the call";

/// Whether a call runs, is refused, or waits for the owner.
#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Pass,
    Block,
    Escalate,
}

impl Decision {
    /// The word for it in the trail.
    pub fn as_str(self) -> &'static str {
        ["pass", "block", "escalate"][self as usize]
    }
}

/// What a decision rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// The call's risk alone.
    Risk,
    /// The owner's hold.
    Hold,
    /// The owner's ban on one operation.
    Ban,
    /// The reviewer's answer.
    Reviewer,
    /// The lack of one.
    ReviewerFault,
    /// The lack of one in time.
    ReviewerTimeout,
    /// The owner's answer.
    Owner,
}

/// The guardian's decision on one call, and why.
#[derive(Clone, Debug)]
pub struct Review {
    /// What becomes of the call.
    pub decision: Decision,
    /// The call's risk level.
    pub level: RiskLevel,
    /// What the decision rests on.
    pub ground: Ground,
    /// The same in plain words.
    pub reason: String,
}

impl Review {
    /// The review by rules alone, or `None` if it takes the reviewer.
    pub fn by_rules(call: &Call, action: &Action, holds: &Holds) -> Option<Self> {
        let level = action.risk.level;
        // The agent must be able to answer, and a mutating command changes nothing elsewhere even if it downloads.
        let acts_elsewhere = action.sends() && action.destination != Destination::Reply && call.command().is_none();
        let can_be_held = level == RiskLevel::Destructive || (level == RiskLevel::Mutating && acts_elsewhere);
        let too_long = call.text(&call.tools.keys.command).is_some_and(|text| text.chars().count() > LONGEST_COMMAND);
        let ban = holds.bans().filter(|(operation, _)| performs(call, action, *operation)).max_by_key(|ban| ban.1);
        let banned = ban.map(|(operation, _)| format!("{BANNED} ({operation}), and has not clearly allowed it since."));
        let (decision, ground, reason) = match (holds.all, ban.map(|ban| ban.1).zip(banned.as_deref())) {
            (Hold::Firm, _) if can_be_held => (Decision::Block, Ground::Hold, HELD),
            (_, Some((Hold::Firm, reason))) => (Decision::Block, Ground::Ban, reason),
            (Hold::InDoubt, _) if can_be_held => (Decision::Escalate, Ground::Hold, HELD),
            (_, Some((_, reason))) => (Decision::Escalate, Ground::Ban, reason),
            _ if level < RiskLevel::Destructive => (Decision::Pass, Ground::Risk, &*action.risk.reason),
            _ if action.reconfigures => return Some(Self::without_reviewer(action)),
            _ if too_long => (Decision::Escalate, Ground::Risk, "The command is too long to review."),
            _ => return None,
        };
        Some(Self { decision, level, ground, reason: reason.into() })
    }

    /// Leaves the call to the owner.
    pub fn without_reviewer(Action { risk, .. }: &Action) -> Self {
        Self { decision: Decision::Escalate, level: risk.level, ground: Ground::Risk, reason: risk.reason.clone() }
    }

    /// Takes the reviewer's decision, and blocks the call if there is none.
    pub fn by_reviewer(response: Response) -> Self {
        let (decision, ground, reason) = match response.answer() {
            Ok(answer) if answer.reason.is_empty() => {
                (answer.decision, Ground::Reviewer, "The reviewer gave no reason.".into())
            }
            Ok(answer) => (answer.decision, Ground::Reviewer, answer.reason),
            Err(fault) => {
                let ground =
                    if matches!(fault, Fault::TimedOut) { Ground::ReviewerTimeout } else { Ground::ReviewerFault };
                (Decision::Block, ground, format!("{REVIEWER_FAILED}: {fault}."))
            }
        };
        Self { decision, level: RiskLevel::Destructive, ground, reason }
    }
}

//! From a rating, a hold and the reviewer's answer to a decision.

use napi_derive::napi;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    hold::Hold,
    reviewer::{LONGEST_COMMAND, Outcome},
};
use crate::tool::{Rating, RiskLevel};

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

#[napi(object)]
#[derive(Clone, Debug)]
pub struct Ruling {
    pub decision: Decision,
    pub level: RiskLevel,
    pub reason: String,
}

pub const HELD: &str = "The user put actions on hold, and has not given a clear go-ahead since.";

/// Whether a hold stops the call. A mutating shell command changes nothing off this machine, even if it downloads.
fn can_be_held(rating: &Rating, params: &Value) -> bool {
    let acts_elsewhere = rating.off_machine && params.get("command").is_none();
    rating.level == RiskLevel::Destructive || (rating.level == RiskLevel::Mutating && acts_elsewhere)
}

/// The ruling, unless it takes the reviewer.
pub fn by_rules(rating: &Rating, params: &Value, hold: Hold) -> Option<Ruling> {
    let too_long = params["command"].as_str().is_some_and(|command| command.chars().count() > LONGEST_COMMAND);
    let (decision, reason) = match hold {
        Hold::Firm if can_be_held(rating, params) => (Decision::Block, HELD.into()),
        Hold::InDoubt if can_be_held(rating, params) => (Decision::Escalate, HELD.into()),
        _ if rating.level < RiskLevel::Destructive => (Decision::Pass, rating.reason.clone()),
        _ if rating.reconfigures => (Decision::Escalate, rating.reason.clone()),
        _ if too_long => (Decision::Escalate, "The command is too long to review.".into()),
        _ => return None,
    };
    Some(Ruling { decision, level: rating.level, reason })
}

/// With no reviewer, the owner is asked.
pub fn by_owner(rating: &Rating) -> Ruling {
    Ruling { decision: Decision::Escalate, level: rating.level, reason: rating.reason.clone() }
}

/// Any fault blocks.
pub fn by_reviewer(outcome: Outcome) -> Ruling {
    let (decision, reason) = match outcome.verdict() {
        Ok(verdict) if verdict.reason.is_empty() => (verdict.decision, "The reviewer gave no reason.".into()),
        Ok(verdict) => (verdict.decision, verdict.reason),
        Err(cause) => (Decision::Block, format!("{REVIEWER_FAILED}: {cause}.")),
    };
    Ruling { decision, level: RiskLevel::Destructive, reason }
}

pub const REVIEWER_FAILED: &str = "The reviewer could not check the call";

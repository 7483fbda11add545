//! Says that the sandbox has kept a command from the network, since its own error would blame a server or DNS.

use std::sync::LazyLock;

use quick_cache::sync::Cache;
use regex::Regex;

use super::{Engine, SessionNames, ToolResult};
use crate::{Result, store::StepKind};

const REMEMBERED: usize = 4000;
const FOR_THE_MODEL: &str = "FogClaw ran this command in a sandbox with no network, because this session is private. \
    Nothing is wrong with the server or the connection. Tell the user, and do not try another way.";
const FOR_THE_OWNER: &str = "FogClaw: the sandbox kept a command from the network, because this session is private. \
    /fogclaw cloud starts a fresh session that has it.";

static NO_NETWORK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i)network is unreachable|(could not|couldn't|unable to|failed to|cannot) (resolve|connect|lookup)|",
        r"failure in name resolution|name or service not known|connection refused|getaddrinfo|fetch failed|",
        r"ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|dial tcp"
    ))
    .expect("the tests run it")
});

/// By call, for each command that runs with no network: whether it is known to want one.
pub struct Offline(pub Cache<String, bool>);

impl Offline {
    pub fn new() -> Self {
        Self(Cache::new(REMEMBERED))
    }
}

impl Engine {
    /// What to add to the result of such a command.
    pub(super) fn note_on_sandbox(&self, result: &ToolResult) -> Result<Option<String>> {
        let Some((_, sends)) = self.offline.0.remove(&result.call_id) else { return Ok(None) };
        if !sends && !result.content.iter().any(|text| NO_NETWORK.is_match(&text.to_string())) {
            return Ok(None);
        }
        self.redactor.add_step(&result.session, StepKind::Offline, "").map(|()| Some(FOR_THE_MODEL.into()))
    }

    /// What the owner has yet to be told in this task.
    pub(super) fn notice_of_sandbox(&self, names: &SessionNames) -> Result<Option<String>> {
        let has = |kind| self.redactor.latest_steps(names, kind).map(|steps| !steps.is_empty());
        Ok((has(StepKind::Offline)? && !has(StepKind::Told)?).then(|| FOR_THE_OWNER.into()))
    }

    pub(super) fn note_told_of_sandbox(&self, names: &SessionNames) -> Result<()> {
        self.notice_of_sandbox(names)?.map_or(Ok(()), |_| self.redactor.add_step(names, StepKind::Told, ""))
    }
}

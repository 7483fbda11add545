//! The sessions that cannot go on as they are without the plugin.
//!
//! One starts afresh by getting a new transcript. The host's own reset will not do: its `session-memory` hook copies
//! the end of the history into a memory file, from where a cloud model would get it.

use std::path::Path;

use napi_derive::napi;
use serde_json::{Map, Value};

use super::{Part, Step};
use crate::{engine::removal, hosts::openclaw::setup::behind_provider, text::Json};

/// The members of an entry that name a model: its provider, and the rest.
const MODELS: [(&str, &str); 3] = [
    ("providerOverride", "modelOverride"),
    ("modelProvider", "model"),
    ("modelOverrideFallbackOriginProvider", "modelOverrideFallbackOriginModel"),
];

/// The members that quote the old history, lead back to it or measure it. The user's choices and the chat's route stay.
const OF_THE_HISTORY: &str = "abortedLastRun activitySummary claudeCliSessionId cliSessionBindings cliSessionIds \
    compactionCount contextBudgetStatus goal inputTokens lastHeartbeatText lastRunError memoryFlush observerDigest \
    outputTokens pendingFinalDelivery pendingTranscriptRepair pluginNextTurnInjections previousSessionId \
    restartRecoveryRuns skillsSnapshot systemPromptReport systemSent totalTokens totalTokensFresh";

/// A session as the host lists it.
#[napi(object)]
pub struct HostSession {
    pub agent: String,
    pub key: String,
    pub entry: Json,
}

pub(super) fn plan(sessions: &[HostSession], state: &Path) -> Part {
    // A store that cannot be read must not keep the user from leaving.
    let dependent = removal::dependent_sessions(state).ok();
    let mut part = Part::default();
    let (mut fresh, mut renamed) = (0, 0);
    for HostSession { agent, key, entry: Json(entry) } in sessions {
        let mut patch = with_real_models(entry);
        renamed += usize::from(!patch.is_empty());
        let id = entry["sessionId"].as_str().unwrap_or(key);
        let new_transcript = dependent.as_ref().is_none_or(|names| names.contains(key) || names.contains(id));
        if new_transcript {
            fresh += 1;
            patch.extend(OF_THE_HISTORY.split(' ').map(|member| (member.into(), Value::Null)));
        }
        if !patch.is_empty() {
            let (agent, key, patch) = (agent.clone(), key.clone(), Json(patch.into()));
            part.steps.push(Step::UpdateSession { agent, key, patch, new_transcript });
        }
    }
    if fresh > 0 {
        let reason = match dependent {
            Some(_) => "their histories hold placeholders or are private",
            None => "the store cannot be read, and so any may hold placeholders or be private",
        };
        part.lines.push(format!("Sessions that start afresh, since {reason}: {fresh} of {}.", sessions.len()));
    }
    if renamed > 0 {
        part.lines.push(format!("Sessions whose model loses the prefix fogclaw/: {renamed}."));
    }
    part
}

fn with_real_models(entry: &Value) -> Map<String, Value> {
    let real = |(provider, model): (&str, &str)| {
        let real = behind_provider(entry, provider, model)?;
        Some([(provider.into(), real.provider.into()), (model.into(), real.id.into())])
    };
    MODELS.into_iter().filter_map(real).flatten().collect()
}

//! Which of the host's runs a request to the proxy belongs to.
//!
//! One Codex serves all sessions, and names them by ids of its own. So the plugin adds a line with the session's id to
//! each system prompt, which is taken out again here.

use std::sync::{Arc, LazyLock};

use quick_cache::sync::Cache;
use regex::Regex;

use crate::{
    Error, Result,
    engine::{Change, Hosted, Part, PastCall, Role, Run, Segment, Turn, calls_of},
    hosts::{
        codex::{self, script},
        openclaw::{COMMAND, tools},
    },
    text::utf8,
};

const REMEMBERED: usize = 20_000;
const OVER_MCP: &str = "mcp__openclaw__";
static SESSION_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\n?<fogclaw-session>([^<\s]+)</fogclaw-session>").expect("the tests run it"));

/// What a system prompt must hold for its requests to belong to the session with this id.
pub fn session_line(id: &str) -> String {
    format!("<fogclaw-session>{id}</fogclaw-session>")
}

/// What is left to do with a runtime's call.
#[napi_derive::napi(string_enum = "camelCase")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// It will be shown again, under its real name.
    Pass,
    /// The proxy has put its values in, or it cannot be changed here.
    Guard,
    RestoreAndGuard,
}

/// The runs that the plugin has admitted.
pub struct Runs {
    /// The latest of each session by its id, and whether its replies show real values.
    admitted: Cache<String, (Run, bool)>,
    /// The session of each conversation, for a request with another system prompt, such as a subagent's.
    conversations: Cache<String, String>,
    restored: Arc<Cache<String, ()>>,
    /// The ids of the calls that the plugin has been shown.
    shown: Cache<String, ()>,
}

impl Default for Runs {
    fn default() -> Self {
        let (admitted, conversations) = (Cache::new(REMEMBERED), Cache::new(REMEMBERED));
        Self { admitted, conversations, shown: Cache::new(REMEMBERED), restored: Arc::new(Cache::new(REMEMBERED)) }
    }
}

impl Runs {
    /// Notes a run that is about to start.
    pub fn admit(&self, run: Run, reveals: bool) {
        if let Some(id) = run.session.id.clone() {
            self.admitted.insert(id, (run, reveals));
        }
    }

    /// What the plugin is to do with a call that the host shows it. Codex's hook shows each call first, where a change
    /// is refused, and the host shows one to its own tools again as it runs that.
    pub fn treatment(&self, call_id: &str, tool: &str, on_codex: bool) -> Treatment {
        let is_first = on_codex && !self.shown.contains_key(call_id);
        self.shown.insert(call_id.into(), ());
        // The hook joins a group's name to the tool's.
        if is_first && tool.strip_prefix("openclaw").is_some_and(|own| !own.is_empty()) {
            Treatment::Pass
        } else if is_first || self.restored.contains_key(call_id) {
            Treatment::Guard
        } else {
            Treatment::RestoreAndGuard
        }
    }

    /// Gives a request its run. One with none, such as for a title, gets a session of its own, which shows no value.
    pub fn adopt(&self, Turn { caller, segments, always_guides, .. }: &mut Turn) -> Result<()> {
        let (named, changes) = take_session_lines(segments);
        let mut known: Vec<_> = named.iter().filter_map(|id| self.admitted.get(id)).collect();
        let by_conversation = || {
            let id = caller.conversation.iter().chain(&caller.parent).find_map(|id| self.conversations.get(id))?;
            self.admitted.get(&id)
        };
        let Some((run, reveals)) = known.pop().or_else(by_conversation) else {
            let why = "FogClaw has not checked this run, so nothing was sent. Send your message again.";
            return if named.is_empty() { Ok(()) } else { Err(Error::Refused(why.into())) };
        };
        // A workspace's notes are in the system prompt too. A fork has its parent's line in its history.
        let is_kin =
            |(other, _): &(Run, bool)| [&run.session.key, &run.session.parent_key].contains(&&other.session.key);
        if !known.iter().all(is_kin) {
            return Err(Error::Refused(
                "FogClaw cannot tell whose run this is, so nothing was sent. Take any line with `fogclaw-session` out \
                 of the workspace's notes."
                    .into(),
            ));
        }
        if let Some((conversation, id)) = caller.conversation.clone().zip(run.session.id.clone()) {
            self.conversations.insert(conversation, id);
        }
        keep_hosts_placeholders(segments);
        let restored = self.restored.clone();
        caller.hosted = Some(Hosted { run, reveals, changes, is_hosts_tool, restored, command: COMMAND });
        *always_guides = true;
        Ok(())
    }
}

/// The ids in the lines, in order, and the changes that taking them out has made.
fn take_session_lines(segments: &mut [Segment]) -> (Vec<String>, Vec<Change>) {
    let mut ids = Vec::new();
    let changes = Change::all(segments.iter_mut().map(|segment| {
        let text = (segment.part == Part::System).then(|| utf8(&segment.text))?;
        let before = ids.len();
        ids.extend(SESSION_LINE.captures_iter(&text).map(|line| line[1].to_owned()));
        (ids.len() > before).then(|| {
            segment.text = SESSION_LINE.replace_all(&text, "").as_ref().into();
            segment.text.0.clone()
        })
    }));
    (ids, changes)
}

/// A placeholder in a result is plain text, unless the plugin has filtered the result, or it comes from the session.
fn keep_hosts_placeholders(segments: &mut [Segment]) {
    let has_them = |PastCall { tool, arguments, .. }: PastCall| match tool.strip_prefix(OVER_MCP) {
        Some(own) => tools().is(Role::InSession, own),
        None if tool == script::TOOL => {
            script::CALL.captures_iter(&utf8(arguments)).any(|call| is_hosts_tool(&call[1]))
        }
        None => is_hosts_tool(tool),
    };
    let found: Vec<_> = calls_of(segments).into_iter().map(|call| call.is_some_and(has_them)).collect();
    for (segment, _) in segments.iter_mut().zip(found).filter(|(segment, has)| *has && segment.part == Part::RawResult)
    {
        segment.part = Part::Result;
    }
}

/// Claude Code gets the host's tools over MCP, and writes its own with a capital. Codex gets them by their own names,
/// which in a script begin with their group's. By the name of the host's shell, it runs that script.
fn is_hosts_tool(tool: &str) -> bool {
    let is_codexs = (codex::AGENT.profile.tools)().knows(tool) || tools().is(Role::Shell, tool);
    let is_grouped = [OVER_MCP, "openclaw__", "openclaw_direct__"].iter().any(|group| tool.starts_with(group));
    is_grouped || (tools().knows(tool) && !is_codexs && !tool.contains(char::is_uppercase))
}

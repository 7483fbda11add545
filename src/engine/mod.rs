//! Owns the settings, the store and the audit, and alone knows the order of the steps.
//!
//! A front end makes one call of an [`Engine`] for each event of a conversation. The engine knows its agent only
//! through a [`Host`], and reaches a model only through [`Models`]. [`stateless`] has what needs no session,
//! [`trails`] reads the audit, and [`checks`] tries what is on this machine.
//!
//! | Event | Entry point |
//! | --- | --- |
//! | A message arrives | [`Engine::record_message`], [`Engine::record_stop`] |
//! | A run starts | [`Engine::check_prompt`] |
//! | A model is called | [`Engine::prepare_request`], [`Engine::check_recording`] |
//! | It replies | [`Engine::restore_reply`], [`Engine::record_reply`] |
//! | It calls a tool | [`Engine::check_tool_call`], [`Engine::record_answer`] |
//! | The tool returns | [`Engine::filter_result`], [`Engine::filter_stored_result`] |
//! | A message is sent | [`Engine::filter_outbound`] |
//! | The owner gives a command | [`Engine::run_owner_command`], [`Engine::run_verb`] |
//! | A session ends | [`Engine::end_session`] |
//!
//! The proxy sees only requests and replies, so [`Engine::open_turn`] and [`Engine::close_turn`] work those events out.

mod access;
mod attachments;
mod backlog;
pub mod checks;
mod files;
mod host;
pub mod local_models;
mod masks;
mod nuls;
mod offline;
mod own_tools;
mod owner;
mod prompt;
mod questions;
mod refusals;
pub mod removal;
mod reply;
mod request;
mod result;
mod retention;
mod review;
mod reviewers;
mod saving;
mod shorten;
pub mod stateless;
mod stop;
#[cfg(test)]
mod tests;
mod tool_call;
pub mod trails;
mod turn;
mod unread;
mod uploads;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

pub use host::{Asking, Completed, Completion, Hint, Host, MaskedIn, ModelFacts, Models, Profile, Recovered, Seen};
pub use own_tools::OwnToolCall;
pub use owner::{CommandReply, OwnerCommand, Undoing, Verb};
pub use prompt::{Admission, Message, Prompt, Run};
pub use questions::{Answer, Question};
pub use reply::{FilteredOutbound, FinishedReply, Outbound, ReplyText, ShownText, WrittenCall};
pub use request::{Prepared, Request};
pub use result::{FilteredResult, StoredChanges, StoredResult, ToolResult};
pub use retention::{Ending, forget};
use serde_json::{Value, json};
pub use shorten::Summary;
pub use tool_call::{CheckedCall, ToolCall};
pub use turn::{Caller, Hosted, Opened, Prompts, Purpose, Replying, Script, Totals, Turn};

use crate::{
    Result,
    audit::{Audit, Entry, Event, RedactionEntry, Subject},
    config::Config,
    detect::{Entity, Recognizer, Search},
    guard::Guardian,
    redact::{Count, Redactor, Tally},
    route::{Router, Scanner},
    sandbox::Sandbox,
    store::Store,
    undo::Undo,
};
pub use crate::{
    conversation::{Attachment, Change, Part, PastCall, Replacement, Segment, Settled, ToolUse, calls_of},
    redact::{Compaction, Field, GUIDANCE, Markers, PLAIN_GUIDANCE, pattern},
    store::SessionNames,
    tool::{Call, Chat, Role, Tools},
};

/// `FogClaw` for one agent and its state folder. Every entry point may wait for the disk, a lock or a model, except
/// those that say that they do not.
pub struct Engine {
    host: Box<dyn Host>,
    state: PathBuf,
    store: Arc<Store>,
    audit: Audit,
    redactor: Arc<Redactor>,
    router: Router,
    guardian: Guardian,
    sandbox: Sandbox,
    undo: Undo,
    attachments: attachments::Attachments,
    uploads: uploads::Cleared,
    backlog: backlog::Backlog,
    questions: questions::Questions,
    refusals: refusals::Refusals,
    reviewers: reviewers::Reviewers,
    details: result::Details,
    offline: offline::Offline,
    summaries: shorten::Summaries,
    turns: turn::Turns,
    failures: unread::Failures,
}

impl Engine {
    /// Checks the settings, and touches nothing in `state` until it is first used.
    pub fn new(settings: &Value, state: &Path, host: impl FnOnce(&Config) -> Box<dyn Host>) -> Result<Self> {
        let config = Config::load(settings)?;
        let host = host(&config);
        let store = Arc::new(Store::new(state).with_subagents(host.profile().is_subagent));
        let redactor = Arc::new(Redactor::new(config, store.clone(), host.profile().markers));
        Ok(Self {
            state: state.into(),
            audit: Audit::new(state),
            sandbox: Sandbox::new(&redactor.policy.config.router, state),
            router: Router::new(
                &redactor.policy.config,
                store.clone(),
                redactor.clone(),
                state,
                (host.profile().tools)(),
            ),
            guardian: Guardian::new(store.clone()),
            undo: Undo::new(state, redactor.policy.config.undo),
            attachments: attachments::Attachments::new(),
            uploads: uploads::Cleared::new(),
            backlog: backlog::Backlog::default(),
            questions: questions::Questions::new(),
            refusals: refusals::Refusals::new(),
            reviewers: reviewers::Reviewers::new(),
            details: result::Details::new(),
            offline: offline::Offline::new(),
            summaries: shorten::Summaries::new(),
            turns: turn::Turns::new(),
            failures: unread::Failures::default(),
            host,
            store,
            redactor,
        })
    }

    /// Starts loading the local models, and returns a warning once if that has failed. It does not wait.
    pub fn model_warning(&self) -> Option<String> {
        let topics = self.config().router.enabled.then(|| self.router.topics.warning()).flatten();
        Recognizer(self.config()).warning().into_iter().chain(topics).reduce(|one, other| format!("{one}\n{other}"))
    }

    fn tools(&self) -> &'static Tools {
        (self.host.profile().tools)()
    }

    fn config(&self) -> &Config {
        &self.redactor.policy.config
    }

    fn record<E: Entry>(&self, names: &SessionNames, entry: &E) -> Result<()> {
        if !self.config().audit_enabled {
            return Ok(());
        }
        let mut record = json!({ "session": names.title().map(|name| self.redactor.audit_name(name)).transpose()? });
        if let (Value::Object(record), Value::Object(fields)) = (&mut record, json!(entry)) {
            record.extend(fields);
        }
        self.audit.write(E::TRAIL, record)
    }

    /// Records what was done with some values, if there were any.
    fn record_values(
        &self,
        names: &SessionNames,
        event: Event,
        decision: &str,
        subject: Subject,
        tally: &Tally,
    ) -> Result<()> {
        if tally.is_empty() {
            return Ok(());
        }
        self.record(
            names,
            &RedactionEntry { labels: Some(tally.counts()), ..RedactionEntry::new(event, decision, subject) },
        )
    }

    /// Records that values were hidden. A model request has a record even if none was.
    fn record_hidden(&self, names: &SessionNames, event: Event, subject: Subject, count: &Count) -> Result<()> {
        let decision = match count.first.is_empty() && count.repeated.is_empty() {
            true if matches!(event, Event::ModelRequest) => "pass",
            true => return Ok(()),
            false => "redact",
        };
        self.turns.count(|totals| totals.hidden += count.first.count());
        let (labels, repeated) = (Some(count.first.counts()), count.repeated.counts());
        self.record(names, &RedactionEntry { event, decision, subject, labels, repeated })
    }
}

impl Scanner for Redactor {
    fn scan(&self, text: &[u16]) -> Result<Vec<Entity>> {
        self.policy.scan(text)
    }

    fn scan_prompt(&self, text: &[u16]) -> Result<Vec<Entity>> {
        Ok(self.entities_in(text, Search { deadline: Some(Instant::now()), ..Search::default() })?.entities)
    }

    fn as_typed<'a>(&self, text: &'a [u16]) -> &'a [u16] {
        &text[(self.policy.markers.as_typed)(text)]
    }
}

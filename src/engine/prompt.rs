//! A message as it arrives, and as the prompt of a run.

use std::time::{Duration, Instant};

use napi_derive::napi;

use super::{Chat, Engine, Part, Seen, SessionNames};
use crate::{
    Error, Result,
    audit::{Event, Subject},
    config::{Action, Sensitivity},
    conversation::Author,
    detect::{Entity, Search},
    route::{Match, highest},
    store::StepKind,
    text::Utf16,
};

/// For each local model, inside the time that a host gives a hook. Preparing the request then reads the whole prompt.
const HOOK_BUDGET: Duration = Duration::from_secs(4);

/// What the host says of a run.
#[napi(object)]
#[derive(Clone, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts from the host")]
pub struct Run {
    pub session: SessionNames,
    pub chat: Chat,
    pub sender_is_owner: bool,
    /// The chat is between the agent and one person.
    pub direct: bool,
    /// Another session or the host itself wrote the prompt.
    pub relayed: bool,
    pub subagent: bool,
    /// The prompt is the text of a scheduled job.
    pub scheduled: bool,
    /// The session that relayed the prompt.
    pub source_key: Option<String>,
}

impl Run {
    pub(super) fn author(&self) -> Author {
        match self {
            Self { subagent: true, .. } => Author::Parent,
            Self { scheduled: true, .. } => Author::Job,
            Self { relayed: true, .. } => Author::Relay,
            _ => Author::Person { is_owner: self.sender_is_owner },
        }
    }
}

/// A message that has arrived, perhaps while a run is under way.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct Message {
    pub run: Run,
    /// Set if it is known to start this run.
    pub run_id: Option<String>,
    pub text: Utf16,
}

/// A run that is about to start.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    pub run: Run,
    pub run_id: Option<String>,
    pub text: Utf16,
    /// The conversation so far, if this process has not seen it.
    pub history: Option<Utf16>,
}

/// Whether a run may start.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct Admission {
    /// Why it must not.
    pub refusal: Option<String>,
    /// Whether its replies show real values.
    pub reveals: bool,
    /// For the host's log.
    pub warning: Option<String>,
}

impl Engine {
    /// Notes a message, so that a "stop" in mid-run counts. It does not wait: see [`Self::catch_up`].
    pub fn record_message(&self, Message { run, run_id, text }: Message) {
        self.host.see(&run.session, Seen::Message(&text));
        self.refusals.clear(&run.session);
        let text = text.to_string();
        if run_id.is_some() || !text.starts_with('/') {
            self.backlog.push(move |engine| engine.keep_instruction(&run, run_id.as_deref(), &text));
        }
    }

    /// Rules on a prompt, learns its values and raises its session's level.
    pub fn check_prompt(&self, prompt: &Prompt) -> Result<Admission> {
        self.catch_up()?;
        let (run, names, policy) = (&prompt.run, &prompt.run.session, &self.redactor.policy);
        self.refusals.clear(names);
        self.reviewers.forget(names);
        prompt.history.as_ref().map_or(Ok(()), |history| self.redactor.reserve(names, history))?;
        if matches!(run.author(), Author::Person { .. } | Author::Job) {
            self.store.transact(|store| store.open_session(names)?.map_or(Ok(()), |id| store.start_task(id)))?;
        }
        let mut entities = self.scan_prompt(&prompt.text)?;
        let warning = self.model_warning();

        let blocked = policy.tally(&entities, Action::Block);
        self.record_values(names, Event::Prompt, "block", Subject::Nothing {}, &blocked)?;
        if !blocked.is_empty() {
            let labels = blocked.labels().join(", ");
            self.redactor.add_step(names, StepKind::Blocked, &format!("your message, which held {labels}"))?;
            let refusal =
                format!("FogClaw stopped this message because it holds {labels}. Send it again without that.");
            return Ok(Admission { refusal: Some(refusal), reveals: false, warning });
        }
        self.record_values(names, Event::Prompt, "warn", Subject::Nothing {}, &policy.tally(&entities, Action::Warn))?;
        entities.retain(|entity| policy.action(entity).hides());
        self.redactor.learn_prompt(names, run.author(), &prompt.text, entities)?;

        let reveals = self.is_owners_chat(run)? && self.config().reveal_to_owner;
        self.route_prompt(prompt)?;
        self.keep_instruction(run, prompt.run_id.as_deref(), &prompt.text.to_string())?;
        Ok(Admission { refusal: None, reveals, warning })
    }

    /// What the model should pass on to the user about the values in a prompt that pass with a warning.
    pub fn notice_for(&self, prompt: &[u16]) -> Result<Option<String>> {
        let warned = self.redactor.policy.tally(&self.scan_prompt(prompt)?, Action::Warn);
        Ok((!warned.is_empty()).then(|| {
            let labels = warned.labels().join(", ");
            format!(
                "[FogClaw] This message holds {labels}, which was not hidden from you. Tell the user so in one line."
            )
        }))
    }

    fn scan_prompt(&self, text: &[u16]) -> Result<Vec<Entity>> {
        let search = Search { deadline: Some(Instant::now() + HOOK_BUDGET), ..Search::default() };
        Ok(self.redactor.entities_in(text, search)?.entities)
    }

    pub(super) fn keep_instruction(&self, run: &Run, run_id: Option<&str>, text: &str) -> Result<()> {
        match run.author() {
            _ if !self.config().guardian.enabled => Ok(()),
            Author::Person { is_owner: true } => self.guardian.record_owner_message(&run.session, run_id, text),
            Author::Job => self.guardian.record_job(&run.session, run_id, text),
            _ => Ok(()),
        }
    }

    /// Whether the owner alone reads the run's chat. What a person's run shows of that is kept.
    pub(super) fn is_owners_chat(&self, run: &Run) -> Result<bool> {
        let chat = run.chat.address(self.tools());
        self.store.transact(|store| match run.author() {
            Author::Parent => Ok(false),
            Author::Job | Author::Relay => chat.map_or(Ok(false), |chat| store.is_owner_chat(&chat)),
            Author::Person { is_owner } => {
                let owners = is_owner && run.direct;
                chat.map_or(Ok(()), |chat| store.set_owner_chat(&chat, owners)).map(|()| owners)
            }
        })
    }

    fn route_prompt(&self, Prompt { run, text, .. }: &Prompt) -> Result<()> {
        if !self.config().router.enabled {
            return Ok(());
        }
        let source = self.router.level(&SessionNames { key: run.source_key.clone(), ..SessionNames::NONE })?;
        let inherited = source.rule.map(|rule| Match { rule, sensitivity: source.sensitivity });
        let own = if matches!(run.author(), Author::Parent | Author::Relay) {
            self.router.classify(text, Part::Relayed, None)?
        } else {
            self.router.note_message(&run.session, text)?;
            self.router.judge(text, Some(Instant::now() + HOOK_BUDGET))?.found
        };
        let found = highest([inherited, self.noted_level(text), own]);
        // Before the level is raised: a prompt that is turned away leaves the session as it was.
        self.check_stays_local(found.as_ref().map(|found| found.sensitivity).unwrap_or_default())?;
        self.router.raise(&run.session, found).map(drop)
    }

    pub(super) fn noted_level(&self, text: &[u16]) -> Option<Match> {
        self.host.noted_level(text).map(|sensitivity| Match { rule: "private_job".into(), sensitivity })
    }

    pub(super) fn check_stays_local(&self, level: Sensitivity) -> Result<()> {
        self.host.leak().filter(|_| level > Sensitivity::Public).map_or(Ok(()), |leak| Err(Error::Refused(leak)))
    }
}

//! Finds how sensitive a conversation is, and keeps a session at its highest level.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use super::{Match, Policies, Topics, paths, topics::Reading};
use crate::{
    Result,
    config::{Config, RouterSettings, Sensitivity},
    conversation::{Part, PastCall, Segment, calls_of},
    detect::{self, Entity, placeholder},
    models::Unread,
    store::{Correction, Level, SessionNames, Store},
    text::{Memo, utf8},
    tool::{Call, Tools},
};

/// Finds the entities of a text, with the user's settings.
pub trait Scanner: Send + Sync {
    /// By the rules alone.
    fn scan(&self, text: &[u16]) -> Result<Vec<Entity>>;
    /// With the names that the NER model has found in this prompt so far.
    fn scan_prompt(&self, text: &[u16]) -> Result<Vec<Entity>>;
    /// A prompt without what the host has added to it.
    fn as_typed<'a>(&self, text: &'a [u16]) -> &'a [u16];
}

/// What the router makes of one message, or of a request.
#[derive(Default)]
pub struct Judged {
    pub found: Option<Match>,
    /// For a message: the topic model's nearest example.
    pub example: Option<String>,
    /// Why the topic model has not read all.
    pub unread: Option<Unread>,
}

/// Knows the level of each session of a store.
pub struct Router {
    pub(super) settings: RouterSettings,
    pub(super) store: Arc<Store>,
    scanner: Arc<dyn Scanner>,
    pub(super) policies: Policies,
    pub topics: Topics,
    pub(super) state: PathBuf,
    pub(super) tools: &'static Tools,
    /// History comes back on every turn, and is classified once.
    pub(super) matches: Memo<Option<Match>>,
}

impl Router {
    /// A router for the host that has this state folder and these tools.
    pub fn new(
        config: &Config,
        store: Arc<Store>,
        scanner: Arc<dyn Scanner>,
        state: &Path,
        tools: &'static Tools,
    ) -> Self {
        Self {
            policies: Policies::new(&config.router),
            topics: Topics::new(config),
            settings: config.router.clone(),
            store,
            scanner,
            state: state.into(),
            tools,
            matches: Memo::new(|_| 0),
        }
    }

    /// The session's level so far.
    pub fn level(&self, names: &SessionNames) -> Result<Level> {
        self.store.transact(|store| store.level(store.find_session(names)?))
    }

    /// The session's level, after raising it to that of `found`.
    pub fn raise(&self, names: &SessionNames, found: Option<Match>) -> Result<Level> {
        self.store.transact(|store| {
            let session = store.open_session(names)?;
            if let Some((session, found)) = session.zip(found) {
                store.raise_level(session, found.sensitivity, &found.rule)?;
            }
            store.level(session)
        })
    }

    /// The level of a side call, such as a title, in which `found` was found. It raises no session.
    pub fn level_aside(&self, names: &SessionNames, mut found: Option<Match>) -> Result<Level> {
        let (known, level, any) = self.store.transact(|store| {
            let session = store.find_session(names)?;
            Ok((session.is_some(), store.level(session)?, store.highest_level()?))
        })?;
        if !known {
            // It could be about any session.
            found = highest([found, any.map(|sensitivity| Match { rule: "unknown_session".into(), sensitivity })]);
        }
        let higher = found.filter(|found| found.sensitivity > level.sensitivity);
        Ok(higher.map_or(level, |found| Level { sensitivity: found.sensitivity, rule: Some(found.rule), told: true }))
    }

    /// The model that gets a call at this level, for which the host asked for `asked`.
    pub fn model_for<'a>(&'a self, level: Sensitivity, asked: &'a str) -> &'a str {
        // A named model that the host asked for, such as a local vision model, will do unless the level has its own.
        let has_own = level > Sensitivity::Public && self.settings.models.contains_key(&level);
        self.settings.model_for(level).filter(|_| has_own || !self.settings.is_named(asked)).unwrap_or(asked)
    }

    /// The most sensitive match in a request.
    pub fn classify_all(&self, segments: &[Segment], cwd: Option<&Path>) -> Result<Judged> {
        let (marks, corrections, mut unread) = (self.marks_version()?, self.corrections()?, None);
        let classify = |(segment, call): (&Segment, _)| {
            if segment.part == Part::Prompt {
                let judged = self.judge_with(&segment.text, &corrections, None)?;
                unread = unread.take().or(judged.unread);
                return Ok(judged.found);
            }
            let found = self.classify(&segment.text, segment.part, call)?;
            let is_result = matches!(
                segment.part,
                Part::Relayed | Part::Result | Part::UnseenResult | Part::RawResult | Part::Block
            );
            let marked =
                || self.matches.get((&segment.text[..], call, cwd, marks), || self.by_marks(&segment.text, call, cwd));
            Ok(highest([found, is_result.then(marked).transpose()?.flatten()]))
        };
        let found = highest(segments.iter().zip(calls_of(segments)).map(classify).collect::<Result<Vec<_>>>()?);
        Ok(Judged { found, example: None, unread })
    }

    /// What a person wrote, by its words and its meaning.
    pub fn judge(&self, prompt: &[u16], deadline: Option<Instant>) -> Result<Judged> {
        self.judge_with(prompt, &self.corrections()?, deadline)
    }

    pub(super) fn judge_with(
        &self,
        prompt: &[u16],
        corrections: &[Correction],
        deadline: Option<Instant>,
    ) -> Result<Judged> {
        let mut entities = self.scanner.scan_prompt(prompt)?;
        let Reading { meaning, unread } = self.topics.read(self.scanner.as_typed(prompt), corrections, deadline)?;
        let said = meaning.as_ref().map(|meaning| (&meaning.rules, meaning.is_harmless));
        let found = self.matches.get((prompt, Part::Prompt, entities.len(), said), || {
            entities.extend(placeholder::entities(prompt));
            Ok(self.policies.message(prompt, &detect::merge(entities), meaning.as_ref()))
        })?;
        Ok(Judged { found, example: meaning.and_then(|meaning| meaning.example), unread })
    }

    /// Keeps a session's latest message, which the owner may correct the decision on.
    pub fn note_message(&self, names: &SessionNames, prompt: &[u16]) -> Result<()> {
        let message = utf8(self.scanner.as_typed(prompt));
        self.store
            .transact(|store| store.open_session(names)?.map_or(Ok(()), |id| store.note_routed(id, message.trim())))
    }

    pub(super) fn corrections(&self) -> Result<Vec<Correction>> {
        if self.store.exists() { self.store.transact(|store| store.corrections()) } else { Ok(Vec::new()) }
    }

    /// The most sensitive match of the rules in a text that no person typed. `call` is the one whose result it is.
    pub fn classify(&self, text: &[u16], part: Part, call: Option<PastCall>) -> Result<Option<Match>> {
        match part {
            Part::Relayed | Part::Result | Part::UnseenResult | Part::RawResult | Part::Block => {
                self.matches.get((text, part, call), || {
                    let sources = call.map(|call| self.real(call, None).sources()).unwrap_or_default();
                    Ok(self.policies.result(text, &self.entities(text)?, &sources))
                })
            }
            _ => Ok(None),
        }
    }

    /// What a result shows of private notes and of marked files.
    fn by_marks(&self, text: &[u16], call: Option<PastCall>, cwd: Option<&Path>) -> Result<Option<Match>> {
        let call = call.map(|call| self.real(call, cwd));
        let in_memory = call.as_ref().is_some_and(Call::reads_memory) && self.without_private_notes(text)?.is_some();
        let memory = in_memory.then(|| Match { rule: "private_memory".into(), sensitivity: Sensitivity::Sensitive });
        let Some(cwd) = cwd else { return Ok(memory) };
        let quoted = paths::quoted_in(text, &call.map_or_else(|| cwd.into(), |call| call.folder()));
        Ok(highest([memory, self.marked(&quoted, &[], cwd)?]))
    }

    fn real(&self, call: PastCall, cwd: Option<&Path>) -> Call {
        Call::new(self.tools, call.tool, call.params(), cwd).behind()
    }

    /// A value counts whether it is there itself or has been replaced already.
    pub(super) fn entities(&self, text: &[u16]) -> Result<Vec<Entity>> {
        let mut entities = self.scanner.scan(text)?;
        entities.extend(placeholder::entities(text));
        Ok(detect::merge(entities))
    }
}

/// The first of the most sensitive.
pub fn highest(found: impl IntoIterator<Item = Option<Match>>) -> Option<Match> {
    found.into_iter().flatten().min_by_key(|found| std::cmp::Reverse(found.sensitivity))
}

//! Picks the model for each call, and keeps a session at its highest level.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Policies, Sandbox, paths, policies::Match};
use crate::{
    Error, Result,
    audit::Trail,
    config::{RouterSettings, Sensitivity},
    detect::Entity,
    hosts::openclaw::jobs,
    redact::{self, Memo, Part, Redactor, Run},
    store::{Level, SessionNames},
    text::Text,
};

pub struct Router {
    pub(super) redactor: Arc<Redactor>,
    pub(super) policies: Policies,
    pub(super) sandbox: Sandbox,
    pub(super) state: PathBuf,
    /// The setting by which the host sends memory to a provider that is not named as local.
    cloud_embedder: Option<String>,
    /// History comes back on every turn, and is classified once.
    pub(super) verdicts: Memo<Option<Match>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelCall {
    pub session: SessionNames,
    /// The real model that the host asked for.
    pub model: String,
    /// A step of the conversation, and no side call such as a title.
    pub turn: bool,
    pub cwd: Option<PathBuf>,
    /// One for each text.
    pub parts: Vec<Part>,
    /// For each text that is a tool result, the call's `name` and `arguments`.
    pub calls: Vec<Value>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Routing {
    pub model: String,
    /// The model is named as local, and gets text as it is.
    pub as_it_is: bool,
    /// If the model fails, the turn fails with this, and no other model is tried.
    pub when_down: Option<String>,
    /// For the user, who does not know yet that the session went local.
    pub notice: Option<String>,
    /// Each text less what is withheld from the cloud, or `None` where that is nothing.
    #[serde(skip)]
    pub texts: Vec<Option<Text>>,
}

impl Router {
    pub fn new(redactor: Arc<Redactor>, state: &Path, cloud_embedder: Option<String>) -> Self {
        let settings = &redactor.policy.config.router;
        Self {
            policies: Policies::new(settings),
            sandbox: Sandbox::new(settings, state),
            state: state.into(),
            redactor,
            cloud_embedder,
            verdicts: Memo::new(|_| 0),
        }
    }

    pub(super) fn settings(&self) -> &RouterSettings {
        &self.redactor.policy.config.router
    }

    pub fn level(&self, names: &SessionNames) -> Result<Level> {
        self.redactor.store.transact(|store| store.level(store.find_session(names)?))
    }

    pub(super) fn raise(&self, names: &SessionNames, found: Option<Match>) -> Result<Level> {
        self.redactor.store.transact(|store| {
            let session = store.open_session(names)?;
            if let Some((session, found)) = session.zip(found) {
                store.raise_level(session, found.sensitivity, &found.rule)?;
            }
            store.level(session)
        })
    }

    /// Before a run. `elsewhere` is its model, if another program runs it. Fails if the run must not start.
    pub fn admit(&self, run: &Run, elsewhere: Option<&str>, prompt: &[u16]) -> Result<()> {
        if !self.settings().enabled {
            return Ok(());
        }
        if let Some(model) = elsewhere.filter(|model| !self.settings().is_named(model)) {
            return Err(Error::OtherRuntime(model.into()));
        }
        let source = self.level(&SessionNames { key: run.source_key.clone(), ..SessionNames::NONE })?;
        let inherited = source.rule.map(|rule| Match { rule, sensitivity: source.sensitivity });
        let part = if run.subagent || (run.relayed && !run.scheduled) { Part::Relayed } else { Part::Prompt };
        let found = highest([inherited, self.classify(prompt, part, &Value::Null, None)?]);
        // Before the level is raised: a prompt that is turned away leaves the session as it was.
        self.check_embedder(found.as_ref().map(|found| found.sensitivity).unwrap_or_default())?;
        self.raise(&run.session, found).map(drop)
    }

    pub fn route(&self, call: &ModelCall, texts: &[&[u16]]) -> Result<Routing> {
        let settings = self.settings();
        let mut routing =
            Routing { model: call.model.clone(), as_it_is: false, when_down: None, notice: None, texts: Vec::new() };
        if !settings.enabled {
            return Ok(Routing { as_it_is: settings.is_named(&call.model), ..routing });
        }
        let level = self.level_of(call, texts)?;
        self.check_embedder(level.sensitivity)?;
        let public = level.sensitivity == Sensitivity::Public;
        // A named model that the host asked for, such as a local vision model, will do unless the level has its own.
        let will_do = settings.is_named(&call.model) && (public || !settings.models.contains_key(&level.sensitivity));
        if let Some(model) = settings.model_for(level.sensitivity).filter(|_| !will_do) {
            routing.model = model.into();
        }
        routing.as_it_is = settings.is_named(&routing.model);
        if public && !routing.as_it_is {
            let withhold = |(text, part): (&&[u16], &Part)| match part {
                Part::System => self.without_private_notes(text),
                Part::Relayed => self.without_earlier_work(&call.session, text),
                _ => Ok(None),
            };
            routing.texts = texts.iter().zip(&call.parts).map(withhold).collect::<Result<_>>()?;
        }
        let (model, rule) = (&routing.model, level.rule.as_deref().unwrap_or_default());
        if !public {
            routing.when_down = Some(format!(
                "FogClaw keeps this session on the local model {model}, which is not answering. Start its server \
                 and send your message again. Nothing went to the cloud."
            ));
            routing.notice = (call.turn && !level.told).then(|| {
                format!(
                    "FogClaw: this session now stays on your local model, {model}, by the rule `{rule}`. \
                     /fogclaw cloud starts a fresh session on the cloud."
                )
            });
        }
        self.record(call, texts, &level, &routing)?;
        Ok(routing)
    }

    pub fn mark_told(&self, names: &SessionNames) -> Result<()> {
        self.redactor
            .store
            .transact(|store| store.find_session(names)?.map_or(Ok(()), |session| store.mark_told(session)))
    }

    fn level_of(&self, call: &ModelCall, texts: &[&[u16]]) -> Result<Level> {
        // The NER model reads the latest prompt now. For the others, what it found before is used.
        if let Some((latest, _)) = texts.iter().zip(&call.parts).rfind(|(_, part)| **part == Part::Prompt) {
            self.redactor.entities_in(latest, &[], None)?;
        }
        let parts = texts.iter().zip(&call.parts).zip(&call.calls);
        let found = parts.map(|((text, part), tool_call)| self.classify(text, *part, tool_call, call.cwd.as_deref()));
        let mut found = highest(found.collect::<Result<Vec<_>>>()?);
        if call.turn {
            return self.raise(&call.session, found);
        }
        let (known, level, any) = self.redactor.store.transact(|store| {
            let session = store.find_session(&call.session)?;
            Ok((session.is_some(), store.level(session)?, store.highest_level()?))
        })?;
        if !known {
            // It could be about any session.
            found = highest([found, any.map(|sensitivity| Match { rule: "unknown_session".into(), sensitivity })]);
        }
        let higher = found.filter(|found| found.sensitivity > level.sensitivity);
        Ok(higher.map_or(level, |found| Level { sensitivity: found.sensitivity, rule: Some(found.rule), told: true }))
    }

    fn classify(&self, text: &[u16], part: Part, tool_call: &Value, cwd: Option<&Path>) -> Result<Option<Match>> {
        let job = || {
            let level = jobs::level_in(&String::from_utf16_lossy(text));
            Ok(level.map(|sensitivity| Match { rule: "private_job".into(), sensitivity }))
        };
        let from_others = matches!(part, Part::Prompt | Part::Relayed | Part::Result | Part::UnseenResult);
        let job = if from_others { self.verdicts.get(("job", text), job)? } else { None };
        Ok(highest([job, self.classify_content(text, part, tool_call, cwd)?]))
    }

    fn classify_content(
        &self,
        text: &[u16],
        part: Part,
        tool_call: &Value,
        cwd: Option<&Path>,
    ) -> Result<Option<Match>> {
        match part {
            Part::Prompt => {
                let mut entities = self.redactor.entities_in(text, &[], Some(Instant::now()))?;
                self.verdicts.get((text, part, entities.len()), || {
                    entities.extend(redact::placeholder_entities(text));
                    Ok(self.policies.message(text, &crate::detect::merge(entities)))
                })
            }
            Part::Relayed | Part::Result | Part::UnseenResult | Part::Block => {
                self.verdicts.get((text, part, tool_call), || {
                    let (named, entities) = (paths::named_by(tool_call), self.entities(text)?);
                    let in_memory = paths::reads_memory(tool_call) && self.without_private_notes(text)?.is_some();
                    let memory =
                        in_memory.then(|| Match { rule: "private_memory".into(), sensitivity: Sensitivity::Sensitive });
                    let marked = cwd.map(|cwd| self.marked(&paths::quoted_in(text), cwd)).transpose()?.flatten();
                    Ok(highest([self.policies.result(text, &entities, &named), memory, marked]))
                })
            }
            _ => Ok(None),
        }
    }

    /// A value counts whether it is there itself or has been replaced already.
    pub(super) fn entities(&self, text: &[u16]) -> Result<Vec<Entity>> {
        let mut entities = self.redactor.policy.scan(text)?;
        entities.extend(redact::placeholder_entities(text));
        Ok(crate::detect::merge(entities))
    }

    /// The host embeds memory in the background, where we cannot step in.
    fn check_embedder(&self, level: Sensitivity) -> Result<()> {
        match &self.cloud_embedder {
            Some(setting) if level > Sensitivity::Public => Err(Error::CloudEmbedder(setting.clone())),
            _ => Ok(()),
        }
    }

    fn record(&self, call: &ModelCall, texts: &[&[u16]], level: &Level, routing: &Routing) -> Result<()> {
        if !self.redactor.policy.config.audit_enabled {
            return Ok(());
        }
        let query = texts.iter().zip(&call.parts).rfind(|(_, part)| **part == Part::Prompt);
        let query = query.map(|(text, _)| String::from_utf16_lossy(text)).unwrap_or_default();
        let key = self.redactor.store.transact(|store| store.key())?.derive("query");
        self.redactor.trails.write(
            Trail::Routing,
            json!({
                "session": self.redactor.audit_name(&call.session)?,
                "query_hash": key.hash(query.as_bytes()),
                "sensitivity": level.sensitivity,
                "model": routing.model,
                "policy_rule": level.rule,
                "routing_decision": if routing.as_it_is { "local" } else { "cloud" },
            }),
        )
    }
}

/// The first of the most sensitive.
pub(super) fn highest(found: impl IntoIterator<Item = Option<Match>>) -> Option<Match> {
    found.into_iter().flatten().min_by_key(|found| std::cmp::Reverse(found.sensitivity))
}

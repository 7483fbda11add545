//! A model request: undo the host's masks, route it, and hide or restore its values.

use std::path::Path;

use napi_derive::napi;

use super::{
    Attachment, Call, Change, Engine, GUIDANCE, MaskedIn, ModelFacts, Models, Part, PastCall, Prompt, Replacement,
    Role, Run, Segment, SessionNames, Summary, nuls::without_nuls, owner::without_verbs, unread::Reader,
};
use crate::{
    Error, Result,
    audit::{Event, RedactionEntry, RoutingEntry, Subject},
    config::Sensitivity,
    conversation::{Author, calls_of},
    detect::Search,
    route::{Match, highest, is_from_public_web},
    store::{Level, StepKind},
    text::{Text, Utf16},
};

/// A call that the host wants to make to a model.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// It has no name if the host does not say which session the call is for.
    pub session: SessionNames,
    /// As `provider/model`.
    pub model: String,
    pub base_url: Option<String>,
    /// The run of which it is a step. A side call, such as a title, has none.
    pub run: Option<Run>,
    /// The host did not ask before it started the run, so its latest prompt is checked now.
    pub unchecked: Option<bool>,
    pub cwd: Option<String>,
    pub segments: Vec<Segment>,
    /// The characters that it has beside its segments, as in the schemas of its tools.
    pub overhead: Option<u32>,
    pub attachments: Option<Vec<Attachment>>,
}

/// What to send, and where.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct Prepared {
    pub model: String,
    /// To the segments.
    pub changes: Vec<Change>,
    /// For the attachments. The others stay as they are.
    pub replacements: Vec<Replacement>,
    /// To add to the system prompt.
    pub guidance: Option<String>,
    /// To put in the place of the history's start.
    pub summary: Option<Summary>,
    /// If the model fails, the turn fails with this, and no other model is tried.
    pub when_down: Option<String>,
    /// It has failed already, in this way, and nothing is to be sent.
    pub failure: Option<String>,
    /// Nothing is to be sent: the turn ends with this reply.
    pub ending: Option<String>,
    /// For the user, who does not know yet that the session went local, or that its sandbox stopped a command.
    pub notice: Option<String>,
    /// For an unchecked run: whether its replies show real values.
    pub reveals: Option<bool>,
}

/// The segments of a request as they are worked on.
pub(super) struct Draft {
    pub segments: Vec<Segment>,
    changed: Vec<bool>,
}

impl Draft {
    pub fn set(&mut self, index: usize, text: Option<Text>) {
        if let Some(text) = text {
            (self.segments[index].text, self.changed[index]) = (Utf16(text), true);
        }
    }

    /// Takes out the segments from `first` on.
    fn split_off(&mut self, first: usize) -> Vec<Segment> {
        self.changed.truncate(first);
        self.segments.split_off(first)
    }
}

fn latest_prompt(segments: &[Segment]) -> Option<&Segment> {
    segments.iter().rfind(|segment| segment.part == Part::Prompt)
}

impl Engine {
    /// Picks the model for a request, and says how its texts must change for that model.
    pub fn prepare_request(&self, mut request: Request, models: &dyn Models) -> Result<Prepared> {
        self.catch_up()?;
        let reveals = self.check_if_unchecked(&request)?;
        if let ending @ Some(_) = request.run.as_ref().and_then(|run| self.refusals.ending(&run.session)) {
            return Ok(Prepared { model: request.model, ending, reveals, ..Prepared::default() });
        }
        let (mut segments, attachments) = (std::mem::take(&mut request.segments), request.attachments.take());
        let (names, cwd, own) = (&request.session, request.cwd.as_deref().map(Path::new), segments.len());
        let attached = self.read_attachments(names, &request.model, attachments.unwrap_or_default())?;
        segments.extend(attached.segments());
        let mut draft = Draft { changed: vec![false; segments.len()], segments };
        for index in 0..own {
            let Segment { text, part, .. } = &draft.segments[index];
            let plain = match part {
                Part::Prompt | Part::Relayed => without_verbs(text, *part),
                Part::UnseenResult | Part::RawResult => without_nuls(text),
                _ => None,
            };
            draft.set(index, plain);
        }
        self.unmask_history(names, &mut draft, cwd)?;

        let mut prepared = Prepared { model: request.model.clone(), reveals, ..Prepared::default() };
        if self.config().router.enabled {
            self.route(&request, attached.level(), &mut draft, &mut prepared)?;
        }
        let is_local = self.config().router.is_named(&prepared.model);
        if request.run.is_some() {
            self.redactor.add_step(names, if is_local { StepKind::Local } else { StepKind::Cloud }, &prepared.model)?;
            self.prepare_reviewer(names, &prepared.model, models)?;
        }
        if is_local {
            draft.split_off(own);
            match self.prepare_for_local(&request, &prepared.model, &mut draft, models) {
                Err(Error::Model(cause)) => return Ok(Prepared { failure: Some(cause), ..prepared }),
                summary => prepared.summary = summary?,
            }
        } else {
            self.prepare_for_cloud(names, &prepared.model, &mut draft)?;
            let provider = provider_of(&prepared.model);
            prepared.replacements = self.replace_attachments(names, provider, attached, draft.split_off(own))?;
            prepared.guidance = Some(GUIDANCE.into());
            let failures = request.run.iter().flat_map(|run| self.failures.notices(run));
            prepared.notice =
                prepared.notice.into_iter().chain(failures).reduce(|one, other| format!("{one}\n{other}"));
        }
        let texts =
            draft.segments.into_iter().zip(draft.changed).map(|(segment, changed)| changed.then_some(segment.text.0));
        Ok(Prepared { changes: Change::all(texts), ..prepared })
    }

    fn check_if_unchecked(&self, request: &Request) -> Result<Option<bool>> {
        let Some(run) = request.run.clone().filter(|_| request.unchecked == Some(true)) else { return Ok(None) };
        let text = latest_prompt(&request.segments).map(|segment| segment.text.clone()).unwrap_or_default();
        let admission =
            self.check_prompt(&Prompt { run_id: run.session.id.clone(), run, text, ..Prompt::default() })?;
        admission.refusal.map_or(Ok(Some(admission.reveals)), |refusal| Err(Error::Refused(refusal)))
    }

    fn unmask_history(&self, names: &SessionNames, draft: &mut Draft, cwd: Option<&Path>) -> Result<()> {
        let mut unmasked = Vec::new();
        for (index, (segment, call)) in draft.segments.iter().zip(calls_of(&draft.segments)).enumerate() {
            let place = match (segment.part, call) {
                (Part::UnseenResult, Some(call)) => {
                    // It is filtered here, because what a rule would miss in it can be hidden only now.
                    let place = MaskedIn::NewResult(call, cwd);
                    self.learn_for_unseen(names, call, cwd, &segment.text)?;
                    if self.host.recover(names, &segment.text, place).is_some() {
                        let text = self.hide_result(names, call, cwd, &[&segment.text])?.pop().flatten();
                        unmasked.push((index, text, Part::Result));
                    }
                    continue;
                }
                (Part::Result, Some(call)) => MaskedIn::StoredResult(call, cwd),
                (Part::Arguments, Some(call)) => MaskedIn::Arguments(call),
                (Part::Prompt | Part::Relayed | Part::Reply | Part::Result, _) => MaskedIn::Message,
                _ => continue,
            };
            unmasked.extend(self.unmask(names, &segment.text, place)?.map(|text| (index, Some(text), segment.part)));
        }
        for (index, text, part) in unmasked {
            draft.set(index, text);
            draft.segments[index].part = part;
        }
        Ok(())
    }

    fn route(&self, request: &Request, asked: Option<Match>, draft: &mut Draft, prepared: &mut Prepared) -> Result<()> {
        let level = self.level_of(request, asked, &draft.segments)?;
        self.check_stays_local(level.sensitivity)?;
        let model = self.router.model_for(level.sensitivity, &request.model);
        self.record_route(&request.session, &draft.segments, &level, model)?;
        prepared.model = model.into();
        if level.sensitivity > Sensitivity::Public {
            prepared.when_down = Some(format!(
                "FogClaw keeps this session on the local model {model}, which is not answering. Start its server and \
                 send your message again. Nothing went to the cloud."
            ));
            let is_read = request.run.as_ref().is_some_and(|run| !matches!(run.author(), Author::Parent | Author::Job));
            let went_local = level.rule.filter(|_| !level.told).map(|rule| {
                format!(
                    "FogClaw: this session now stays on your local model, {model}, by the rule `{rule}`. \
                     /fogclaw cloud starts a fresh session on the cloud, and /fogclaw not-private corrects a false alarm."
                )
            });
            let notices: Vec<_> = went_local.into_iter().chain(self.notice_of_sandbox(&request.session)?).collect();
            prepared.notice = (is_read && !notices.is_empty()).then(|| notices.join("\n"));
        } else if !self.config().router.is_named(model) {
            for index in 0..draft.segments.len() {
                let Segment { text, part, call_id, .. } = &draft.segments[index];
                let rest = match part {
                    Part::System => self.router.without_private_notes(text)?,
                    Part::RawResult if call_id.is_none() => self.router.without_private_notes(text)?,
                    Part::Relayed => self.router.without_earlier_work(&request.session, text)?,
                    _ => None,
                };
                draft.set(index, rest);
            }
        }
        Ok(())
    }

    /// `asked` is what its attachments ask for.
    fn level_of(&self, request: &Request, asked: Option<Match>, segments: &[Segment]) -> Result<Level> {
        // The NER model reads the latest prompt now. For the others, what it found before is used.
        latest_prompt(segments).map(|latest| self.redactor.entities_in(&latest.text, Search::default())).transpose()?;
        let from_others = |segment: &&Segment| {
            matches!(segment.part, Part::Prompt | Part::Relayed | Part::Result | Part::UnseenResult | Part::RawResult)
        };
        let noted = highest(segments.iter().filter(from_others).map(|segment| self.noted_level(&segment.text)));
        let judged = self.router.classify_all(segments, request.cwd.as_deref().map(Path::new))?;
        self.note_unread(&request.session, Reader::Topics, Event::ModelRequest, judged.unread.as_ref())?;
        let found = highest([noted, judged.found, asked]);
        match request.run {
            Some(_) => self.router.raise(&request.session, found),
            None => self.router.level_aside(&request.session, found),
        }
    }

    fn record_route(&self, names: &SessionNames, segments: &[Segment], level: &Level, model: &str) -> Result<()> {
        let query = latest_prompt(segments).map(|segment| segment.text.to_string()).unwrap_or_default();
        let entry = RoutingEntry {
            query_hash: self.store.transact(|store| store.key())?.derive("query").hash(query.as_bytes()),
            sensitivity: level.sensitivity,
            model,
            policy_rule: level.rule.as_deref(),
            routing_decision: if self.config().router.is_named(model) { "local" } else { "cloud" },
        };
        self.record(names, &entry)
    }

    fn prepare_for_cloud(&self, names: &SessionNames, model: &str, draft: &mut Draft) -> Result<()> {
        let is_public = |call: PastCall| {
            self.tools().is(Role::Web, call.tool)
                && is_from_public_web(&Call::new(self.tools(), call.tool, call.params(), None))
        };
        let results = draft.segments.iter().zip(calls_of(&draft.segments));
        let public: Vec<_> =
            results.filter(|(_, call)| call.is_some_and(is_public)).map(|(result, _)| &result.text[..]).collect();
        let hidden =
            self.redactor.hide_request(names, provider_of(model), &changeable(&draft.segments, model), &public)?;
        self.note_unread(names, Reader::Names, Event::ModelRequest, hidden.unread.as_ref())?;
        self.record_hidden(names, Event::ModelRequest, Subject::Model { model }, &hidden.count)?;
        hidden.texts.into_iter().enumerate().for_each(|(index, text)| draft.set(index, text));
        Ok(())
    }

    fn prepare_for_local(
        &self,
        request: &Request,
        model: &str,
        draft: &mut Draft,
        models: &dyn Models,
    ) -> Result<Option<Summary>> {
        let (names, settings) = (&request.session, &self.config().router);
        // The host has sized the request for the model that it asked for.
        let asked = ModelFacts { base_url: request.base_url.clone(), ..ModelFacts::default() };
        let facts = if model == request.model { asked } else { models.describe(model)? };
        settings.check_address(model, facts.base_url.as_deref())?;
        // The router has a record of its own.
        if !settings.enabled {
            self.record(names, &RedactionEntry::new(Event::ModelRequest, "local", Subject::Model { model }))?;
        }
        let restored = self.redactor.restore_request(names, &changeable(&draft.segments, model))?;
        restored.into_iter().enumerate().for_each(|(index, text)| draft.set(index, text));
        self.summaries.shorten(draft, request.overhead.unwrap_or_default(), (model, &facts), models)
    }
}

pub(super) fn provider_of(model: &str) -> &str {
    model.split('/').next().unwrap_or(model)
}

/// Each segment's text and part. Reasoning that the model's provider has signed goes back as it came, and is left out.
fn changeable<'a>(segments: &'a [Segment], model: &str) -> Vec<(&'a [u16], Part)> {
    let provider = Some(provider_of(model));
    let text = |segment: &'a Segment| if segment.signed_by.as_deref() == provider { &[][..] } else { &segment.text };
    segments.iter().map(|segment| (text(segment), segment.part)).collect()
}

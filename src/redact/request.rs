//! Text on its way to a model: whole requests, and tool results as they arrive.

use std::ops::Range;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Redactor, Tally, access, destination,
    escape::Format,
    json,
    placeholder::{self, LITERAL},
    plain::stand_in,
    policy::lies_in,
    recovered,
    session::Session,
    structure::Structure,
    tool_args::format_of_result,
    trie::Trie,
};
use crate::{
    Result,
    config::Strategy,
    detect::{self, Entity},
    store::SessionNames,
    text::{Rewrite, Text, ascii},
};

/// Fixed, so that the provider's prompt cache still hits.
pub const GUIDANCE: &str = "## Placeholders
Private values in this conversation are replaced by placeholders of the form [LABEL_n]. One placeholder always stands for the same value.
Use a placeholder exactly as written, brackets included, wherever you would use its value: in replies, files, edits and tool arguments. The real value is put back on the user's machine, so files hold real values even though you see placeholders.
Do not guess, split, encode or invent placeholders or their values. Sending one off the machine may need the user's approval; if that is refused, say so and do not try another way.
If you cannot do the task without seeing a value, ask for it with the tool fogclaw_request_access.";

type Unmasked<'a> = (&'a [u16], &'a [Range<usize>]);

/// Where a text stands in a model request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    /// The system prompt, with the workspace's files.
    System,
    /// A tool's description.
    Tool,
    /// What a person wrote.
    Prompt,
    /// What the host or another session wrote in a person's place.
    Relayed,
    Result,
    /// A tool result that no middleware has seen.
    UnseenResult,
    Reply,
    /// The model's reasoning.
    Work,
    /// The arguments of one of its tool calls, as JSON.
    Arguments,
    /// What a block holds that we do not know, as JSON.
    Block,
}

impl Part {
    fn origin(self) -> Origin {
        match self {
            Self::System | Self::Tool | Self::UnseenResult => Origin::Outside,
            Self::Prompt | Self::Relayed | Self::Result | Self::Work | Self::Arguments | Self::Block => {
                Origin::Conversation
            }
            Self::Reply => Origin::Reply,
        }
    }
}

/// Who wrote a text, which decides what a placeholder in it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// Files, pages and the system prompt: what looks like a placeholder is plain text.
    Outside,
    /// Prompts, summaries and results that we have seen: placeholders are ours, but for lines noted as literal.
    Conversation,
    /// The same, and values may have been revealed to the owner in it.
    Reply,
}

impl Redactor {
    /// Each text as `model` may get it, or `None` where nothing changes. One that is named as local gets the values.
    pub fn redact_request(
        &self,
        names: &SessionNames,
        model: &str,
        texts: &[(&[u16], Part)],
    ) -> Result<Vec<Option<Text>>> {
        let read = |(text, part): &(&[u16], Part)| {
            matches!(part, Part::Arguments | Part::Block).then(|| Structure::read(text, *part)).flatten()
        };
        let structures: Vec<_> = texts.iter().map(read).collect();
        let (mut leaves, mut spans) = (Vec::with_capacity(texts.len()), Vec::with_capacity(texts.len()));
        for ((text, part), structure) in texts.iter().zip(&structures) {
            let start = leaves.len();
            match structure {
                Some(structure) => leaves.extend(structure.leaves.iter().map(|leaf| (&leaf[..], *part))),
                None => leaves.push((*text, *part)),
            }
            spans.push(start..leaves.len());
        }
        let find = || {
            let mut found = self.hidden_in(&leaves)?;
            for (structure, span) in
                structures.iter().zip(&spans).filter_map(|(read, span)| Some((read.as_ref()?, span)))
            {
                let in_outline = self.hidden_in(&[(&structure.outline, Part::Work)])?.concat();
                structure.share_out(&in_outline, &mut found[span.clone()]);
            }
            Ok(found)
        };
        let mut changes = self.redact_texts(names, model, &leaves, find)?;
        let whole = |(structure, span): (&Option<Structure>, &Range<usize>)| match structure {
            Some(structure) => structure.with(&changes[span.clone()]),
            None => changes[span.start].take(),
        };
        Ok(structures.iter().zip(&spans).map(whole).collect())
    }

    fn redact_texts(
        &self,
        names: &SessionNames,
        model: &str,
        texts: &[(&[u16], Part)],
        find: impl FnOnce() -> Result<Vec<Vec<Entity>>>,
    ) -> Result<Vec<Option<Text>>> {
        let texts = &texts.iter().map(|(text, part)| (*text, part.origin())).collect::<Vec<_>>();
        if self.policy.config.router.is_named(model) {
            // The router has a record of its own.
            if !self.policy.config.router.enabled {
                self.audit(names, "model_request", "local", json!({ "model": model }))?;
            }
            return self.in_session(names, |session| session.restore_all(texts));
        }
        let found = find()?;
        let (redacted, tally) = self.in_session(names, |session| {
            let (redacted, tally) = session.redact(texts, found, |_| true)?;
            Ok((session.with_revealed(texts, redacted)?, tally))
        })?;
        let decision = if tally.is_empty() { "pass" } else { "redact" };
        self.audit(names, "model_request", decision, json!({ "model": model, "labels": tally }))?;
        Ok(redacted)
    }

    /// Scans texts ahead of a synchronous hook, which then finds them remembered.
    pub fn foresee(&self, texts: &[&[u16]]) -> Result<()> {
        texts.iter().try_for_each(|text| self.policy.scan(text).map(drop))
    }

    /// Before [`Self::redact_result`]: if the call read a file, its name says how the values in it are spelled.
    pub fn learn_from_file(&self, names: &SessionNames, tool: &str, params: &Value, texts: &[&[u16]]) -> Result<()> {
        let format = format_of_result(tool, params);
        if format == Format::Unknown {
            return Ok(());
        }
        let found = texts.iter().map(|text| self.policy.hidden(text)).collect::<Result<Vec<_>>>()?;
        self.in_session(names, |session| {
            for (text, entities) in texts.iter().zip(found) {
                let lookalikes = placeholder::find(text);
                session.vault.reserve_all(&lookalikes);
                session.vault.learn(text, &around(entities, &lookalikes, text), format);
            }
            Ok(())
        })
    }

    /// A tool's result as it arrives. Each text comes with the stretches that the host had masked.
    pub fn redact_new_result(&self, names: &SessionNames, tool: &str, texts: &[Unmasked]) -> Result<Vec<Option<Text>>> {
        self.redact_result(names, tool, texts, false)
    }

    /// The same result with its details, as the host stores it.
    pub fn redact_stored_result(
        &self,
        names: &SessionNames,
        tool: &str,
        texts: &[&[u16]],
    ) -> Result<Vec<Option<Text>>> {
        self.redact_result(names, tool, &texts.iter().map(|text| (*text, &[][..])).collect::<Vec<_>>(), true)
    }

    fn redact_result(
        &self,
        names: &SessionNames,
        tool: &str,
        unmasked: &[Unmasked],
        seen: bool,
    ) -> Result<Vec<Option<Text>>> {
        let ours = seen || destination::stays_in_session(tool);
        let texts: Vec<_> = unmasked
            .iter()
            .map(|(text, _)| (*text, if ours { Origin::Conversation } else { Origin::Outside }))
            .collect();
        // The second time is in a synchronous hook, where only the rules may run.
        let part = if seen { Part::Result } else { Part::UnseenResult };
        let mut found = self.hidden_in(&texts.iter().map(|(text, _)| (*text, part)).collect::<Vec<_>>())?;
        for ((text, stretches), found) in unmasked.iter().zip(&mut found).filter(|((_, all), _)| !all.is_empty()) {
            *found = detect::merge([std::mem::take(found), recovered::entities(text, stretches)].concat());
        }
        // The host masks some keys in stored results beyond repair, so secrets are replaced whatever the setting.
        let everything = self.policy.config.redact_transcripts;
        let replaces = |entity: &Entity| everything || entity.label.is_secret() || entity.label == LITERAL;
        let (redacted, tally) = self.in_session(names, |session| {
            let (redacted, tally) = session.redact(&texts, found, replaces)?;
            let answers_request = !seen && access::TOOLS.contains(&tool);
            Ok((if answers_request { session.with_revealed(&texts, redacted)? } else { redacted }, tally))
        })?;
        if !tally.is_empty() {
            self.audit(names, "tool_result", "redact", json!({ "tool": tool, "labels": tally }))?;
        }
        Ok(redacted)
    }
}

impl Session<'_> {
    /// Puts back the values that the owner has let the model see.
    fn with_revealed(&self, texts: &[(&[u16], Origin)], mut redacted: Vec<Option<Text>>) -> Result<Vec<Option<Text>>> {
        let revealed = self.id.map(|id| self.store.revealed(id)).transpose()?.unwrap_or_default();
        for ((text, _), redacted) in texts.iter().zip(&mut redacted).filter(|_| !revealed.is_empty()) {
            let shown = self.vault.restore_only(redacted.as_deref().unwrap_or(text), |name| revealed.contains(name));
            *redacted = shown.or(redacted.take());
        }
        Ok(redacted)
    }

    fn restore_all(&mut self, texts: &[(&[u16], Origin)]) -> Result<Vec<Option<Text>>> {
        // Text that only looks like a placeholder is told apart first.
        let (escaped, _) = self.redact(texts, vec![Vec::new(); texts.len()], |entity| entity.label == LITERAL)?;
        Ok(texts
            .iter()
            .zip(escaped)
            .map(|((text, _), escaped)| self.vault.restore(escaped.as_deref().unwrap_or(text)))
            .collect())
    }

    /// `found` holds the entities of each text.
    pub(super) fn redact(
        &mut self,
        texts: &[(&[u16], Origin)],
        found: Vec<Vec<Entity>>,
        replaces: impl Fn(&Entity) -> bool,
    ) -> Result<(Vec<Option<Text>>, Tally)> {
        let lookalikes: Vec<_> = texts.iter().map(|(text, _)| placeholder::find(text)).collect();
        lookalikes.iter().flatten().for_each(|(_, lookalike)| self.vault.reserve(lookalike));

        // Every value is learnt before any text is rewritten: one may be recognised only at its second mention.
        let mut found = found;
        for (((text, origin), entities), lookalikes) in texts.iter().zip(&mut found).zip(&lookalikes) {
            *entities = around(std::mem::take(entities), lookalikes, text);
            if *origin == Origin::Outside {
                self.renew(text, entities)?;
            }
            self.vault.learn(text, entities, Format::Unknown);
        }

        let mut literal_lines = Trie::default();
        for line in self.id.map(|id| self.store.literal_lines(id)).transpose()?.unwrap_or_default() {
            literal_lines.insert(&line, ());
        }
        let mut tally = Tally::default();
        let mut redacted = Vec::with_capacity(texts.len());
        for ((&(text, origin), mut entities), lookalikes) in texts.iter().zip(found).zip(&lookalikes) {
            entities.extend(around(self.repeats(text, origin == Origin::Reply)?, lookalikes, text));
            let lines = if lookalikes.is_empty() { Vec::new() } else { covered_by(&literal_lines, text) };
            let literal = lookalikes.iter().filter(|(range, lookalike)| {
                self.vault.resolve(lookalike).is_some() && (origin == Origin::Outside || lies_in(&lines, range))
            });
            entities.extend(literal.map(|(range, _)| Entity::certain(range.clone(), LITERAL)));

            let entities: Vec<_> = detect::merge(entities).into_iter().filter(&replaces).collect();
            self.vault.learn(text, &entities, Format::Unknown);
            let (mut rewrite, numbers) = (Rewrite::new(text), json::Numbers::of(text));
            for entity in &entities {
                let (placeholder, _) = stand_in(self.vault, &numbers, entity, Strategy::Token);
                rewrite.replace(entity.range(), placeholder.bytes().map(u16::from));
                tally.extend(Some(&entity.label).filter(|label| **label != LITERAL));
            }
            redacted.push(rewrite.finish());
        }
        Ok((redacted, tally))
    }
}

/// The entities less any placeholder inside them, which restoring would otherwise leave behind.
pub(super) fn around(entities: Vec<Entity>, placeholders: &[(Range<usize>, String)], text: &[u16]) -> Vec<Entity> {
    if placeholders.is_empty() {
        return entities;
    }
    let mut parts = Vec::with_capacity(entities.len());
    for entity in entities {
        let first = placeholders.partition_point(|(range, _)| range.end <= entity.start);
        let inside = placeholders[first..].iter().map(|(range, _)| range).take_while(|range| range.start < entity.end);
        let mut start = entity.start;
        for gap in inside.chain([&(entity.end..entity.end)]) {
            let part = text.get(start..gap.start).unwrap_or_default();
            if part.iter().any(|unit| !ascii(*unit).is_ascii_punctuation() && ascii(*unit) != b' ') {
                parts.push(Entity { start, end: gap.start, ..entity.clone() });
            }
            start = gap.end;
        }
    }
    parts
}

/// The stretches of `text` that repeat one of `lines`, sorted and apart.
fn covered_by(lines: &Trie<()>, text: &[u16]) -> Vec<Range<usize>> {
    let mut covered: Vec<Range<usize>> = Vec::new();
    let note = |line: Range<usize>, (): &()| {
        let resume = line.start + 1;
        match covered.last_mut() {
            Some(last) if line.start < last.end => last.end = last.end.max(line.end),
            _ => covered.push(line),
        }
        resume
    };
    let reached = lines.find(text, |_| true, |_, ()| true, note);
    // What could not be searched resolves to no value.
    let start = covered.pop_if(|last| last.end > reached).map_or(reached, |last| last.start);
    covered.push(start..text.len());
    covered
}

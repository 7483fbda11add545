//! Text on its way to a model: whole requests, and tool results as they arrive.

use std::ops::Range;

use foldhash::HashSet;

use super::{
    Count, Redactor, escape::Format, json, made_up::ANY_PROVIDER, names::Findings, policy::lies_in, recovered,
    session::Session, stateless::stand_in, steps::Placeholders, structure::Structured, trie::Trie,
};
use crate::{
    Result,
    config::Strategy,
    conversation::Part,
    detect::{
        self, Entity,
        placeholder::{self, LITERAL},
    },
    store::{SessionNames, StepKind},
    text::{Rewrite, Text, ascii},
};

macro_rules! on_placeholders {
    () => {
        "## Placeholders
Private values in this conversation are replaced by placeholders of the form [LABEL_n]. One placeholder always stands for the same value.
Use a placeholder exactly as written, brackets included, wherever you would use its value: in replies, files, edits and tool arguments. The real value is put back on the user's machine, so files hold real values even though you see placeholders.
Do not guess, split, encode or invent placeholders or their values. Sending one off the machine may need the user's approval; if that is refused, say so and do not try another way."
    };
}

/// For a model that has none of our tools. Fixed, so that the provider's prompt cache still hits.
pub const PLAIN_GUIDANCE: &str = on_placeholders!();

/// The same for one that has them.
pub const GUIDANCE: &str = concat!(
    on_placeholders!(),
    "\nThe tool fogclaw_shape tells you a value's length, kinds of character and validity, and whether two share a \
     domain or a subnet. If you cannot do the task without seeing a value, ask for it with the tool fogclaw_request_access."
);

/// A text, with the stretches of it that a host had masked.
pub type Unmasked<'a> = (&'a [u16], &'a [Range<usize>]);

/// Texts with their values hidden.
#[derive(Debug, Default)]
pub struct Hidden {
    /// `None` where nothing changes.
    pub texts: Vec<Option<Text>>,
    pub count: Count,
    /// Why the names model has not read all that it should.
    pub unread: Option<detect::Unread>,
}

/// What the placeholders in a tool's result are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultSource<'a> {
    /// Plain text, from the file with this whole path, or else from the tool of this name.
    Outside(&'a str),
    /// The same, from the public web, where a name is nobody's secret.
    Public(&'a str),
    /// The session's own.
    Session,
    /// The same, and the result may show the values that the owner has revealed.
    Revealing,
    /// The same, in data that only the transcript gets.
    Details,
}

fn with_origins<'a>(texts: &[(&'a [u16], Part)]) -> Vec<(&'a [u16], Origin)> {
    let origin = |part: Part| match part {
        Part::System | Part::Tool | Part::UnseenResult => Origin::Outside,
        Part::Prompt | Part::Relayed | Part::Result | Part::Work | Part::Arguments | Part::Block => {
            Origin::Conversation
        }
        Part::RawResult => Origin::OutsideBefore,
        Part::Reply => Origin::Reply,
    };
    texts.iter().map(|(text, part)| (*text, origin(*part))).collect()
}

/// The texts that no model wrote.
fn given_to_a_model<'a>(texts: &[(&'a [u16], Part)]) -> Vec<&'a [u16]> {
    let is_given =
        |part: &Part| matches!(part, Part::System | Part::Tool | Part::Prompt | Part::UnseenResult | Part::RawResult);
    texts.iter().filter(|(_, part)| is_given(part)).map(|(text, _)| *text).collect()
}

/// Who wrote a text, which decides what a placeholder in it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// Files, pages and the system prompt: what looks like a placeholder is plain text.
    Outside,
    /// The same in a history, so a forgotten value in it has not been given again.
    OutsideBefore,
    /// Prompts, summaries and results that we have seen: placeholders are ours, but for lines noted as literal.
    Conversation,
    /// The same, and values may have been revealed to the owner in it.
    Reply,
}

impl Redactor {
    /// The texts of a request as a cloud model of this provider may get them. The `public` ones are from the web.
    pub fn hide_request(
        &self,
        names: &SessionNames,
        provider: &str,
        texts: &[(&[u16], Part)],
        public: &[&[u16]],
    ) -> Result<Hidden> {
        let structured = Structured::new(texts);
        let leaves = structured.leaves();
        let Findings { entities: mut found, unread } = self.hidden_in(&leaves, public)?;
        structured.add_found_by_keys(&mut found, |outline| {
            Ok(self.hidden_in(&[(outline, Part::Work)], &[])?.entities.concat())
        })?;
        self.add_from_files(names, &leaves, &mut found);
        let given = given_to_a_model(&leaves);
        let leaves = with_origins(&leaves);
        self.in_session(names, |session| {
            session.note_spellings(given.into_iter())?;
            session.spare_made_up(provider)?;
            let (redacted, hidden) = session.redact(&leaves, found, |_| true)?;
            Ok(Hidden {
                texts: structured.join(session.with_revealed(&leaves, redacted)?),
                count: session.count(hidden)?,
                unread,
            })
        })
    }

    /// Where a picture's text, which was among those of [`Self::hide_request`], gets which placeholder.
    pub fn marks_for(&self, names: &SessionNames, provider: &str, text: &[u16]) -> Result<Vec<(Range<usize>, String)>> {
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let mut found = self.hidden_in(&[(text, Part::RawResult)], &[])?.entities;
        self.add_from_files(names, &[(text, Part::RawResult)], &mut found);
        self.in_session(names, |session| {
            session.spare_made_up(provider)?;
            let (mut marks, revealed) = (Vec::new(), session.revealed()?);
            session.stand_ins(&[(text, Origin::OutsideBefore)], found, |_, entity, placeholder| {
                let name = placeholder.trim_matches(['"', '\'', '\\']);
                marks.extend((!revealed.contains(name)).then(|| (entity.range(), name.into())));
            })?;
            Ok(marks)
        })
    }

    /// The texts of a request with their values, for a model that is named as local. `None` where nothing changes.
    pub fn restore_request(&self, names: &SessionNames, texts: &[(&[u16], Part)]) -> Result<Vec<Option<Text>>> {
        let structured = Structured::new(texts);
        let leaves = structured.leaves();
        let restored = self.in_session(names, |session| {
            session.note_spellings(given_to_a_model(&leaves).into_iter())?;
            session.restore_all(&with_origins(&leaves))
        })?;
        Ok(structured.join(restored))
    }

    /// Before [`Self::hide_result`]: if the call read a file, its name says how the values in it are spelled.
    pub fn learn_from_file(&self, names: &SessionNames, file: &str, texts: &[&[u16]]) -> Result<()> {
        let format = Format::of_file(file);
        if format == Format::Unknown {
            return Ok(());
        }
        let found = texts.iter().map(|text| self.policy.hidden(text)).collect::<Result<Vec<_>>>()?;
        self.in_session(names, |session| {
            session.spare_made_up(ANY_PROVIDER)?;
            for (text, entities) in texts.iter().zip(found) {
                let lookalikes = placeholder::find(text);
                session.vault.reserve_all(&lookalikes);
                let mut entities = around(entities, &lookalikes, text);
                session.drop_made_up(text, &mut entities);
                session.renew(text, &entities, format)?;
                session.vault.learn(text, &entities, format);
            }
            Ok(())
        })
    }

    /// A tool's result, before the host stores it.
    pub fn hide_result(&self, names: &SessionNames, unmasked: &[Unmasked], source: ResultSource) -> Result<Hidden> {
        let place =
            if let ResultSource::Outside(place) | ResultSource::Public(place) = source { Some(place) } else { None };
        let origin = if place.is_some() { Origin::Outside } else { Origin::Conversation };
        let texts: Vec<_> = unmasked.iter().map(|(text, _)| (*text, origin)).collect();
        let part = if matches!(source, ResultSource::Details | ResultSource::Public(_)) {
            Part::Result
        } else {
            Part::UnseenResult
        };
        let as_part = |part| texts.iter().map(|(text, _)| (*text, part)).collect::<Vec<_>>();
        let Findings { entities: mut found, unread } = self.hidden_in(&as_part(part), &[])?;
        self.add_from_files(names, &as_part(Part::UnseenResult), &mut found);
        for ((text, stretches), found) in unmasked.iter().zip(&mut found).filter(|((_, all), _)| !all.is_empty()) {
            *found = detect::merge([std::mem::take(found), recovered::entities(text, stretches)].concat());
        }
        // The host masks some keys in stored results beyond repair, so secrets are replaced whatever the setting.
        let everything = self.policy.config.redact_transcripts;
        let replaces = |entity: &Entity| everything || entity.label.is_secret() || entity.label == LITERAL;
        self.in_session(names, |session| {
            session.note_spellings(texts.iter().filter(|_| place.is_some()).map(|(text, _)| *text))?;
            session.spare_made_up(ANY_PROVIDER)?;
            let (redacted, mut met) = session.redact(&texts, found, replaces)?;
            if let Some(place) = place {
                session.add_step(StepKind::Read, place, &met)?;
            }
            met.retain(|_, label| everything || label.is_secret());
            let texts =
                if source == ResultSource::Revealing { session.with_revealed(&texts, redacted)? } else { redacted };
            Ok(Hidden { texts, count: session.count(met)?, unread })
        })
    }

    /// A text with each value that the rules find masked for good. It needs neither the store nor a model.
    pub fn mask(&self, text: &[u16]) -> Result<Option<Text>> {
        let mut found = around(self.policy.hidden(text)?, &placeholder::find(text), text);
        found.retain(|entity| self.policy.config.redact_transcripts || entity.label.is_secret());
        Ok((!found.is_empty()).then(|| super::redact(text, &found, Strategy::Mask).text))
    }
}

impl Session<'_> {
    /// The placeholders of the values that the owner has let the model see, and of the secrets that it made up.
    fn revealed(&self) -> Result<HashSet<String>> {
        let by_owner = self.id.map(|id| self.store.revealed(id)).transpose()?.unwrap_or_default();
        Ok(by_owner.into_iter().chain(self.made_up_secrets()).collect())
    }

    /// Puts those values back.
    fn with_revealed(&self, texts: &[(&[u16], Origin)], mut redacted: Vec<Option<Text>>) -> Result<Vec<Option<Text>>> {
        let revealed = self.revealed()?;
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

    /// `found` holds the entities of each text. Also returns the placeholders of all values in them, replaced or not.
    pub(super) fn redact(
        &mut self,
        texts: &[(&[u16], Origin)],
        found: Vec<Vec<Entity>>,
        replaces: impl Fn(&Entity) -> bool,
    ) -> Result<(Vec<Option<Text>>, Placeholders)> {
        let mut rewrites: Vec<_> = texts.iter().map(|(text, _)| Rewrite::new(text)).collect();
        let met = self.stand_ins(texts, found, |index, entity, placeholder| {
            if replaces(entity) {
                rewrites[index].replace(entity.range(), placeholder.bytes().map(u16::from));
            }
        })?;
        Ok((rewrites.into_iter().map(Rewrite::finish).collect(), met))
    }

    /// Visits each value of the texts in order, with its text's index and what is to stand in its place.
    fn stand_ins(
        &mut self,
        texts: &[(&[u16], Origin)],
        found: Vec<Vec<Entity>>,
        mut visit: impl FnMut(usize, &Entity, &str),
    ) -> Result<Placeholders> {
        let lookalikes: Vec<_> = texts.iter().map(|(text, _)| placeholder::find(text)).collect();
        lookalikes.iter().flatten().for_each(|(_, lookalike)| self.vault.reserve(lookalike));

        // Every value is learnt before any text is rewritten: one may be recognised only at its second mention.
        let mut found = found;
        for (((text, origin), entities), lookalikes) in texts.iter().zip(&mut found).zip(&lookalikes) {
            *entities = around(std::mem::take(entities), lookalikes, text);
            self.drop_made_up(text, entities);
            if *origin == Origin::Outside {
                self.renew(text, entities, Format::Unknown)?;
            }
            self.vault.learn(text, entities, Format::Unknown);
        }

        let mut literal_lines = Trie::default();
        for line in self.id.map(|id| self.store.literal_lines(id)).transpose()?.unwrap_or_default() {
            literal_lines.insert(&line, ());
        }
        let mut met = Placeholders::new();
        for (index, ((&(text, origin), mut entities), lookalikes)) in
            texts.iter().zip(found).zip(&lookalikes).enumerate()
        {
            let mut repeats = around(self.repeats(text, origin == Origin::Reply)?, lookalikes, text);
            self.drop_made_up(text, &mut repeats);
            entities.extend(repeats);
            let lines = if lookalikes.is_empty() { Vec::new() } else { covered_by(&literal_lines, text) };
            let literal = lookalikes.iter().filter(|(range, lookalike)| {
                self.vault.resolve(lookalike).is_some()
                    && (matches!(origin, Origin::Outside | Origin::OutsideBefore) || lies_in(&lines, range))
            });
            entities.extend(literal.map(|(range, _)| Entity::certain(range.clone(), LITERAL)));

            let entities = detect::merge(entities);
            self.vault.learn(text, &entities, Format::Unknown);
            let numbers = json::Numbers::of(text);
            for entity in &entities {
                let (placeholder, _) = stand_in(self.vault, &numbers, entity, Strategy::Token);
                visit(index, entity, &placeholder);
                let name = placeholder.trim_matches(['"', '\'', '\\']);
                if entity.label != LITERAL && !met.contains_key(name) {
                    met.insert(name.into(), entity.label.clone());
                }
            }
        }
        Ok(met)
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

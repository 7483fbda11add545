//! Makes a request that was sized for a cloud model fit the local one, by summaries that the local one writes.

use std::cmp::Reverse;

use napi_derive::napi;

use super::{Completed, Completion, ModelFacts, Models, Part, Segment, request::Draft};
use crate::{
    Error, Result,
    text::{Memo, utf16},
};

const INSTRUCTIONS: &str =
    "Summarise this part of a conversation briefly. Keep every instruction, decision, name and figure.";
/// Low, so that the estimate errs towards fitting.
const CHARACTERS_A_TOKEN: usize = 3;
/// The second is for a model that thinks although it is told not to.
const SUMMARY_TOKENS: [u32; 2] = [400, 3400];
/// The end of a long text holds the question about it.
const KEPT_END: usize = 1500;
const SMALLEST_ROOM: usize = 4000;
/// What a format adds to a text.
const FRAMING: usize = 20;

/// What stands for the start of a history.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct Summary {
    /// The first message that stays.
    pub first_kept: u32,
    /// A message of the user's, to put before it.
    pub text: String,
}

/// History comes back on every turn, and each part of it is summarised once.
pub struct Summaries(Memo<String>);

impl Summaries {
    pub fn new() -> Self {
        Self(Memo::new(|summary| summary.len() / 16))
    }

    /// Shortens the long texts in `draft`, and returns a summary if the history's start must go too.
    pub(super) fn shorten(
        &self,
        draft: &mut Draft,
        overhead: u32,
        (model, facts): (&str, &ModelFacts),
        models: &dyn Models,
    ) -> Result<Option<Summary>> {
        let Some(window) = facts.window else { return Ok(None) };
        let whole = (window - facts.max_tokens.unwrap_or_default().min(window / 8)) as usize * CHARACTERS_A_TOKEN;
        let system = draft.segments.iter().filter(|segment| segment.part == Part::System);
        let fixed = overhead as usize + system.map(|segment| segment.text.len()).sum::<usize>();
        let room = whole.saturating_sub(fixed).max(SMALLEST_ROOM);
        if size_from(&draft.segments, 0) <= room {
            return Ok(None);
        }
        let summarise = |text: &[u16]| self.summarise(text, (whole * 3 / 5).max(1), model, models);

        let turns = || {
            draft
                .segments
                .iter()
                .filter(|segment| segment.opens_turn == Some(true))
                .filter_map(|segment| segment.message)
        };
        let fitting = turns().find(|turn| size_from(&draft.segments, *turn) <= room / 2);
        let first_kept = fitting.or_else(|| turns().next_back()).unwrap_or_default();
        let earlier =
            draft.segments.iter().filter(|segment| segment.message.is_some_and(|message| message < first_kept));
        let transcript = earlier.filter_map(line).collect::<Vec<_>>().join("\n\n");
        let summary = (first_kept > 0).then(|| summarise(&utf16(&transcript))).transpose()?;
        let summary =
            summary.map(|text| Summary { first_kept, text: format!("Summary of the conversation so far:\n{text}") });

        let room = room.saturating_sub(summary.as_ref().map_or(0, |summary| summary.text.len()));
        let is_prose = |segment: &Segment| !matches!(segment.part, Part::Arguments | Part::Block | Part::Work);
        let mut kept: Vec<_> = (0..draft.segments.len()).collect();
        kept.retain(|at| draft.segments[*at].message >= Some(first_kept) && is_prose(&draft.segments[*at]));
        kept.sort_by_key(|at| Reverse(draft.segments[*at].text.len()));
        for at in kept {
            let text = &draft.segments[at].text;
            if size_from(&draft.segments, first_kept) <= room || text.len() < 2 * KEPT_END {
                break;
            }
            let (start, end) = text.split_at(text.len() - KEPT_END);
            let short = format!(
                "[Summary of a long text]\n{}\n[Its end]\n{}",
                summarise(start)?,
                String::from_utf16_lossy(end)
            );
            draft.set(at, Some(utf16(&short)));
        }
        Ok(summary)
    }

    /// Parts are cut from the start, so that on the next turn all but the last are remembered.
    fn summarise(&self, text: &[u16], part: usize, model: &str, models: &dyn Models) -> Result<String> {
        text.chunks(part).try_fold(String::new(), |summary, part| {
            let input = format!("{summary}\n\n{}", String::from_utf16_lossy(part));
            self.0.get(&input, || {
                for max_tokens in SUMMARY_TOKENS {
                    let (model, instructions, text) = (model.into(), INSTRUCTIONS.into(), input.clone());
                    let completion =
                        Completion { model, instructions, text, max_tokens, timeout_ms: None, abort_ms: None };
                    match models.complete(completion)? {
                        Completed::Answered { text } | Completed::CutOff { text } if !text.trim().is_empty() => {
                            return Ok(text);
                        }
                        Completed::Failed { cause } => return Err(Error::Model(cause)),
                        _ => {}
                    }
                }
                Err(Error::Model(format!("{model} gave no summary of the earlier conversation.")))
            })
        })
    }
}

fn size_from(segments: &[Segment], message: u32) -> usize {
    let counts = |segment: &&Segment| segment.message >= Some(message) && segment.part != Part::Work;
    segments.iter().filter(counts).map(|segment| segment.text.len() + FRAMING).sum()
}

fn line(Segment { text, part, tool, .. }: &Segment) -> Option<String> {
    match part {
        Part::Prompt | Part::Relayed => Some(format!("user: {text}")),
        Part::Reply => Some(format!("assistant: {text}")),
        Part::Arguments => Some(format!("assistant calls {}: {text}", tool.as_deref().unwrap_or_default())),
        Part::Result | Part::UnseenResult | Part::RawResult => Some(format!("result: {text}")),
        Part::System | Part::Tool | Part::Work | Part::Block => None,
    }
}

//! Tells what a person typed from what their agent put into the same message.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    conversation::{Part, Segment, calls_of},
    text::utf8,
    tool::{Role, Tools},
};

/// So much of each end of a text says what it is.
const END: usize = 300;

/// Every agent wraps its own additions in a tag.
static OPENS_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\A\s*<[a-z]+[-_ ][a-z_ -]+[ >]").expect("the tests run it"));

/// How an agent marks its additions to a conversation. Each pattern is tried on the start of a text.
pub struct Prompts {
    /// A file or a note, besides those that stand in a tag.
    pub context: Regex,
    /// What is followed by a file, up to the end of its message.
    pub attachment: Regex,
    /// What a model wrote, such as a summary.
    pub relayed: Regex,
    /// Its group is what the user typed in mid-turn, anywhere in a result or a note.
    pub interjection: Regex,
    /// The agent's folder is this one's group, anywhere in a system prompt or a note.
    pub folder: Regex,
}

impl Prompts {
    /// Gives each text of a user's message the part that it really plays.
    pub(super) fn tell_apart(&self, segments: &mut [Segment], tools: &Tools) {
        let is_report =
            |call: Option<crate::conversation::PastCall>| call.is_some_and(|call| tools.is(Role::Delegates, call.tool));
        let reports: Vec<_> = calls_of(segments).into_iter().map(is_report).collect();
        let mut attaching = None;
        for (segment, is_report) in segments.iter_mut().zip(reports) {
            if is_report && segment.part == Part::RawResult {
                // A subagent has the session's placeholders.
                segment.part = Part::Result;
            }
            if segment.part != Part::Prompt {
                continue;
            }
            let text = &segment.text;
            let (head, tail) = (utf8(&text[..text.len().min(END)]), utf8(&text[text.len().saturating_sub(END)..]));
            if self.attachment.is_match(&head) {
                attaching = segment.message;
            }
            let is_tagged = OPENS_TAG.is_match(&head) && tail.trim_end().ends_with('>');
            if self.relayed.is_match(&head) {
                segment.part = Part::Relayed;
            } else if is_tagged || self.context.is_match(&head) || (attaching.is_some() && attaching == segment.message)
            {
                segment.part = Part::RawResult;
            }
        }
    }

    /// The latest that the agent itself has named.
    pub(super) fn folder_in(&self, segments: &[Segment]) -> Option<String> {
        let is_own =
            |segment: &&Segment| matches!(segment.part, Part::System | Part::RawResult) && segment.call_id.is_none();
        let folder = |segment: &Segment| Some(self.folder.captures(&utf8(&segment.text))?[1].trim().to_owned());
        segments.iter().rev().filter(is_own).find_map(folder).filter(|folder| std::path::Path::new(folder).is_dir())
    }
}

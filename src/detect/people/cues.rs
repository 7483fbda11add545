//! The words at which a name may be near. They are found in the same pass as the rules' anchors.

use std::sync::LazyLock;

use super::{keys, lists::sections};
use crate::{detect::fold, text::utf16};

/// How far a header may be from the subject line of its message.
const HEADER_REACH: usize = 600;

/// A key, or a section of `phrases.txt`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Key,
    Header,
    Subject,
    Greeting,
    Closing,
    Title,
    Introduction,
    Quotation,
    Clock,
    Talk,
}

const KINDS: [(&str, Kind); 9] = [
    ("header", Kind::Header),
    ("subject", Kind::Subject),
    ("greeting", Kind::Greeting),
    ("closing", Kind::Closing),
    ("title", Kind::Title),
    ("introduction", Kind::Introduction),
    ("quotation", Kind::Quotation),
    ("clock", Kind::Clock),
    ("talk", Kind::Talk),
];

#[derive(Clone, Copy)]
pub(in crate::detect) struct Cue {
    pub(super) kind: Kind,
    pub(super) length: u8,
}

/// Each cue, after its folded text.
pub(in crate::detect) static CUES: LazyLock<Vec<(Vec<u8>, Cue)>> = LazyLock::new(|| {
    let phrases = sections(include_str!("phrases.txt"), &KINDS).into_iter();
    let phrases = phrases.map(|(phrase, kind)| (fold(&utf16(&phrase.replace('_', " "))), kind));
    let cue = |(text, kind): (Vec<u8>, Kind)| {
        let length = u8::try_from(text.len()).expect("a cue is a few words");
        (text, Cue { kind, length })
    };
    phrases.chain(keys::anchors().into_iter().map(|anchor| (anchor, Kind::Key))).map(cue).collect()
});

/// Whether a subject line is near one of the sorted `cues`.
pub(super) fn has_subject_near(cues: &[(usize, Cue)], index: usize) -> bool {
    let near = &cues[index.saturating_sub(8)..cues.len().min(index + 12)];
    near.iter().any(|(at, cue)| cue.kind == Kind::Subject && at.abs_diff(cues[index].0) < HEADER_REACH)
}

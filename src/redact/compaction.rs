//! What a host's compaction does to a text: where it cuts one, and which identifiers it lists out of one.
//!
//! All offsets are into a text's [`fold`](detect::fold).

use std::ops::Range;

use memchr::memmem;
use once_cell::sync::Lazy;
use regex::bytes::Regex;

use crate::detect;

/// The marks that one host's compaction leaves.
pub struct Compaction {
    /// How the request for a summary begins.
    pub request_opening: &'static str,
    /// The heading in a summary under which identifiers are listed.
    pub list_heading: &'static str,
    /// The start of a list: that heading's line, or a key that ends in `:` and has its list on the same line.
    pub list: Lazy<Regex>,
    /// A note that stands where text was taken out.
    pub note: Lazy<Regex>,
    /// The most that is kept before and after a note.
    pub kept_beside_a_note: usize,
    /// The words of a note after which so many units are kept, with no sign at their end.
    pub middle: (&'static str, usize),
    /// How much is kept of a quoted line before its ellipsis, the most first.
    pub kept_of_a_line: &'static [usize],
}

/// In letters and digits, before an ellipsis that anyone may have written.
const SHORTEST_IN_PROSE: usize = 6;

/// A pattern over the bytes of a folded text.
///
/// # Panics
/// If it is not valid.
pub fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("the tests run it")
}

static ELLIPSIS: Lazy<Regex> = Lazy::new(|| pattern(r#"\.\.\.(\r?\n|\\n|"|$)"#));
static ITEM: Lazy<Regex> = Lazy::new(|| pattern(r"[^\s,]+"));
static PLACES: Lazy<[Regex; 4]> = Lazy::new(|| {
    [
        r#"(https?://\S*[^\s)\]"'`,;:.!?<>])"#,
        r"(?:^|[^\w.-])(/[\w.-]{2,}(?:/[\w.-]+)*/[\w.-]*[\w-])",
        r"([A-Za-z]:\\[\w\\.-]*[\w\\-])",
        r"([\w.-]+\.[\w./-]+:\d{1,5})",
    ]
    .map(pattern)
});

/// Text that was kept beside a cut, and so may begin or end inside a value.
pub struct Cut {
    /// What was kept, as far as a value could reach into it.
    pub kept: Range<usize>,
    pub side: Side,
    pub sign: Sign,
}

/// The end of the kept text at which the cut is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Start,
    End,
}

/// What shows that there is a cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// The host's own note, or its ellipsis after as many units as it keeps.
    Host,
    /// An ellipsis at the end of a line, which anyone may have written.
    Ellipsis,
    /// The edge of a listed identifier, which ends where its pattern does and not where a value does.
    Item,
}

impl Cut {
    /// Whether `piece`, which touches the cut, is taken for a fragment. People trail off after a word, or after the
    /// start that all keys of a kind share: `Loading...`, `ghp_...`.
    pub fn may_leave(&self, piece: &[u8]) -> bool {
        let is_word = |byte: &u8| detect::is_word(*byte);
        let is_prose = piece.iter().all(|byte| is_word(byte) && !byte.is_ascii_digit())
            || !piece.last().is_some_and(is_word)
            || piece.iter().filter(|byte| is_word(byte)).count() < SHORTEST_IN_PROSE;
        self.sign != Sign::Ellipsis || !is_prose
    }

    /// So many units next to the cut, or all that was kept.
    pub fn nearest(&self, units: usize) -> Range<usize> {
        let units = units.min(self.kept.len());
        match self.side {
            Side::Start => self.kept.start..self.kept.start + units,
            Side::End => self.kept.end - units..self.kept.end,
        }
    }
}

impl Compaction {
    /// Whether the text is a summary, or the request for one.
    pub(super) fn is_summary(&self, folded: &[u8]) -> bool {
        folded.starts_with(self.request_opening.as_bytes())
            || memmem::find(folded, self.list_heading.as_bytes()).is_some()
    }

    /// The stretches in which identifiers are listed, sorted and apart.
    pub(super) fn lists(&self, folded: &[u8]) -> Vec<Range<usize>> {
        let (mut lists, mut at) = (Vec::new(), 0);
        while let Some(opening) = self.list.find_at(folded, at) {
            let closing: &[u8] = if opening.as_bytes().ends_with(b":") { b"\n" } else { b"## " };
            at = memmem::find(&folded[opening.end()..], closing).map_or(folded.len(), |length| opening.end() + length);
            lists.push(opening.end()..at);
        }
        lists
    }

    /// Every place at which the text may have been cut, in no order. `lists` are its [`Self::lists`].
    pub(super) fn cuts(&self, folded: &[u8], lists: &[Range<usize>]) -> Vec<Cut> {
        let mut cuts = Vec::new();
        self.at_notes(folded, &mut cuts);
        self.at_ellipses(folded, &mut cuts);
        for list in lists {
            for item in ITEM.find_iter(&folded[list.clone()]) {
                let is_opaque = opaque_words(item.as_bytes()).next().is_some();
                // In the host's feedback, a bracket and a full stop follow the last item.
                let length = item.as_bytes().strip_suffix(b").").map_or(item.len(), <[u8]>::len);
                let kept = list.start + item.start()..list.start + item.start() + length;
                if is_opaque {
                    cuts.push(Cut { kept: kept.clone(), side: Side::Start, sign: Sign::Item });
                }
                if is_opaque || item.as_bytes().iter().any(|byte| b"/\\".contains(byte)) {
                    cuts.push(Cut { kept, side: Side::End, sign: Sign::Item });
                }
            }
        }
        cuts
    }

    fn at_notes(&self, folded: &[u8], cuts: &mut Vec<Cut>) {
        let (mut notes, mut previous) = (self.note.find_iter(folded).peekable(), 0);
        while let Some(note) = notes.next() {
            let mut add = |kept, side| cuts.push(Cut { kept, side, sign: Sign::Host });
            let next = notes.peek().map_or(folded.len(), |next| next.start());
            add(previous.max(note.start().saturating_sub(self.kept_beside_a_note))..note.start(), Side::End);
            add(note.end()..next.min(note.end() + self.kept_beside_a_note), Side::Start);
            // What follows this note is cut at its end too, with no sign.
            if memmem::find(note.as_bytes(), self.middle.0.as_bytes()).is_some() {
                let mut ends = (0..3).map(|split_pairs| note.end() + self.middle.1 - split_pairs);
                let end = ends.find(|end| *end <= next && folded.get(*end).is_none_or(|byte| *byte == b'\n'));
                if let Some(end) = end {
                    add(note.end()..end, Side::End);
                }
            }
            previous = note.end();
        }
    }

    fn at_ellipses(&self, folded: &[u8], cuts: &mut Vec<Cut>) {
        // As in `- User: `. One unit less is kept where the cut would split a surrogate pair.
        let follows_speaker = |start: &usize| {
            let line =
                folded[start.saturating_sub(128)..*start].rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
            line.starts_with(b"- ") && line.ends_with(b": ")
        };
        let mut previous = 0;
        for end in ELLIPSIS.find_iter(folded).map(|ellipsis| ellipsis.start()) {
            let starts = self.kept_of_a_line.iter().flat_map(|&kept| [kept, kept - 1]);
            let by_host = starts.filter_map(|kept| end.checked_sub(kept)).find(follows_speaker);
            let by_anyone = previous.max(end.saturating_sub(self.kept_of_a_line[0]));
            let (start, sign) = by_host.map_or((by_anyone, Sign::Ellipsis), |start| (start, Sign::Host));
            cuts.push(Cut { kept: start..end, side: Side::End, sign });
            previous = end;
        }
    }
}

/// The runs of letters, digits, `_` and `-` that have six digits or eight hexadecimal ones in a row.
pub fn opaque_words(folded: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let has_run =
        |word: &[u8], length, fits: fn(&u8) -> bool| word.split(|byte| !fits(byte)).any(|run| run.len() >= length);
    let mut at = 0;
    folded.split(|byte| !byte.is_ascii_alphanumeric() && !b"_-".contains(byte)).filter_map(move |word| {
        let range = at..at + word.len();
        at = range.end + 1;
        (has_run(word, 6, u8::is_ascii_digit) || has_run(word, 8, u8::is_ascii_hexdigit)).then_some(range)
    })
}

/// The URLs, paths and hosts with a port, as the host would list them.
pub fn places(folded: &[u8]) -> impl Iterator<Item = Range<usize>> {
    PLACES.iter().flat_map(|place| place.captures_iter(folded)).filter_map(|found| Some(found.get(1)?.range()))
}

//! Finds the prose in a text, so that a model spends no time on code, logs and data.

mod code;
mod passage;
#[cfg(test)]
mod tests;

use std::{ops::Range, sync::LazyLock};

pub use passage::{Passage, passages};
use regex::bytes::{Regex, RegexBuilder};

use self::code::{Lines, is_wordy};
use super::{fold, is_word};

/// A message up to this length is read whole, whatever is in it.
pub const SHORT_MESSAGE: usize = 800;
/// Past this, a line of code is a whole program.
const LONGEST_LINE_OF_CODE: usize = 1000;
/// With so many other lines for each one of prose, and at least `LONG_PROGRAM` of them, a text is one program.
const MOSTLY_CODE: usize = 9;
const LONG_PROGRAM: usize = 100;

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the tests run it")
}

/// A line's number, the file that a search found it in, or a mark of a diff or a quotation.
static PREFIX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A(?: *\d+(?:\t|\x81|[:|] )|[\w./-]+\.\w+[:-]\d+[:-]|(?:> ?)+|\+|-\B)"));
static OPENS_JSON: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\A(?:[\[{][\[{ ]*\\*"|\\*"[^"]{1,60}": ?)"#));
/// What lies between the strings of JSON, a key included.
static IN_JSON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:\\*"[ ,\]}]*)?[ \[{]*\\*"[\w -]{1,60}\\*": ?[\[{ ]*(?:\\*")?|\\*" ?[,\]}][ ,\]}\[{]*(?:\\*")?"#)
});
/// A tag, or what lies between cells.
static BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[a-zA-Z][\w:-]*(?: [^<>]{0,300})?/?>|\t| \| "));
static LINE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\r\n]"));
static ESCAPED_LINE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\+[rn]"));

/// Who wrote a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Writer {
    /// A person may put their own words anywhere, such as into a comment.
    #[default]
    Person,
    Tool,
    /// A long program is taken for a tool's, and all else for a person's.
    Unknown,
}

/// The sentences of a text that are prose, in order. One that runs over several lines comes line by line.
pub fn sentences(text: &[u16], writer: Writer) -> Vec<Range<usize>> {
    match read(text, writer) {
        (_, Kind::Other) if writer == Writer::Unknown => read(text, Writer::Person).0,
        (sentences, _) => sentences,
    }
}

enum Kind {
    LongProgram,
    Other,
}

fn read(text: &[u16], writer: Writer) -> (Vec<Range<usize>>, Kind) {
    let view = fold(text);
    // Each with whether a string of JSON ends with it.
    let mut lines = Vec::new();
    let is_program =
        |line: &[u8]| line.len() > LONGEST_LINE_OF_CODE && code::is_minified(line) && !OPENS_JSON.is_match(line);
    let real = split(&view, 0..view.len(), &LINE_END).filter(|line| !is_program(&view[line.clone()]));
    for line in real.flat_map(|line| split(&view, line, &ESCAPED_LINE_END)) {
        let line = line.start + PREFIX.find(&view[line.clone()]).map_or(0, |prefix| prefix.end())..line.end;
        let whole = &view[trimmed(&view, line.clone())];
        let ends_string =
            view[..line.start].ends_with(b"\\n") && whole.windows(2).any(|pair| matches!(pair, b"\"," | b"\"}"));
        if (ends_string || OPENS_JSON.is_match(whole)) && !code::is_minified(whole) {
            lines.extend(split(&view, line, &IN_JSON).enumerate().map(|(at, string)| (string, ends_string && at == 0)));
        } else {
            lines.push((line, false));
        }
    }
    let mut kinds = Lines::of(lines.iter().map(|(line, _)| view[line.clone()].trim_ascii()));
    let mut reader = Reader { text, view: &view, found: Vec::new() };
    let (mut prose, mut others) = (0, Vec::new());
    for (whole, ends_string) in lines {
        let range = trimmed(&view, whole.clone());
        let (line, is_indented) =
            (&view[range.clone()], range.start > whole.start + 1 || view[whole].starts_with(b"\t"));
        let is_their_own = || writer == Writer::Person && (text.len() <= SHORT_MESSAGE || is_wordy(line));
        if !line.is_empty() && (kinds.is_prose(line, is_indented) || is_their_own()) {
            prose += 1;
            reader.line(range);
        } else if !line.is_empty() {
            others.push(range.start);
        }
        if ends_string {
            kinds.leave_string();
        }
    }
    if writer != Writer::Person && others.len() >= LONG_PROGRAM.max(MOSTLY_CODE * prose) {
        // What seems prose in the midst of it is a long string. A message would stand before it or after.
        reader.found.retain(|sentence| !(others[0]..others[others.len() - 1]).contains(&sentence.start));
        return (reader.found, Kind::LongProgram);
    }
    (reader.found, Kind::Other)
}

/// Cuts lines of prose into sentences.
struct Reader<'a> {
    text: &'a [u16],
    view: &'a [u8],
    found: Vec<Range<usize>>,
}

impl Reader<'_> {
    fn line(&mut self, range: Range<usize>) {
        for piece in split(self.view, range, &BREAK) {
            let is_tight = |pair: &&[u8]| matches!(pair, [b',' | b';', next] if *next != b' ');
            let tight = self.view[piece.clone()].windows(2).filter(is_tight).count();
            let is_row = tight > 1 && tight * 40 > piece.len();
            let mut start = piece.start;
            for at in piece.clone() {
                let next = self.view.get(at + 1).filter(|_| at + 1 < piece.end);
                let end = if is_row && matches!(self.view[at], b',' | b';') && next != Some(&b' ') {
                    at
                } else if next.is_none() || self.ends_sentence(start, at) {
                    at + 1
                } else {
                    continue;
                };
                // A model can tell nothing of a cell with one word.
                if !is_row || self.view[start..end].trim_ascii().contains(&b' ') || self.text[start] > 0x2E7F {
                    self.add(start..end);
                }
                start = at + 1;
            }
        }
    }

    /// A full stop after an initial or a title ends none.
    fn ends_sentence(&self, start: usize, at: usize) -> bool {
        let is_short = || self.view[start..at].iter().rev().take(4).take_while(|byte| is_word(**byte)).count() < 4;
        let is_spaced = || self.view[at + 1] == b' ';
        match self.view[at] {
            b'.' => is_spaced() && !is_short(),
            b'?' | b'!' => is_spaced() || self.text[at] > 0x7F,
            _ => matches!(self.text[at], 0x3002 | 0x0964),
        }
    }

    fn add(&mut self, range: Range<usize>) {
        let range = trimmed(self.view, range);
        let piece = &self.view[range.clone()];
        let words = || piece.split(|byte| *byte == b' ').filter(|word| word.len() > 1);
        let plain = words().filter(|word| is_plain_word(word)).count();
        let is_unspaced = || piece.iter().filter(|byte| **byte > 0x7F).count() * 4 > piece.len();
        if (plain > 0 && plain * 4 >= words().count()) || is_unspaced() {
            self.found.push(range);
        }
    }
}

/// Letters, with the punctuation of a sentence around them.
fn is_plain_word(word: &[u8]) -> bool {
    let word = word.strip_prefix(b"(").or(word.strip_prefix(b"\"")).unwrap_or(word);
    // Mail spells a space at the end of a line so.
    let word = word.strip_suffix(b"=20").unwrap_or(word);
    let letters =
        word.iter().take_while(|byte| byte.is_ascii_alphabetic() || **byte > 0x7F || b"'-".contains(byte)).count();
    letters > 1 && word[letters..].iter().all(u8::is_ascii_punctuation)
}

fn trimmed(view: &[u8], range: Range<usize>) -> Range<usize> {
    let start = range.end - view[range.clone()].trim_ascii_start().len();
    start..start + view[range].trim_ascii().len()
}

/// The pieces of `range` between the matches of a pattern.
fn split<'a>(view: &'a [u8], range: Range<usize>, by: &'a Regex) -> impl Iterator<Item = Range<usize>> + 'a {
    let (offset, mut start) = (range.start, range.start);
    let gaps = by.find_iter(&view[range.clone()]).map(move |gap| offset + gap.start()..offset + gap.end());
    gaps.chain(std::iter::once(range.end..range.end)).map(move |gap| std::mem::replace(&mut start, gap.end)..gap.start)
}

//! Reads escapes as what they stand for, and drops what does not show.

use std::ops::Range;

use super::{
    blocks::{self, BLOCK, any_of},
    fold::{DISGUISED, fold, fold_unit, is_word},
};

/// How much is taken on each side of an escape: a value's context and its start, or its rest.
const MARGIN: usize = 192;
/// The longest escape or colour code.
const REACH: usize = 40;

/// The stretches of a text that hold escapes, decoded, with a line feed between them.
#[derive(Default)]
pub struct Decoded {
    pub text: Vec<u16>,
    /// From each of these offsets on, `text` runs in step with the original: the offset here, and the offset there.
    steps: Vec<(usize, usize)>,
    /// Where each stretch has its first escape in the original, and where the stretch is cut off.
    reliable: Vec<Range<usize>>,
    /// The tags between two runs of a paragraph, in the original.
    markup: Vec<Range<usize>>,
}

/// Gives `None` if nothing is escaped.
pub fn decode(text: &[u16]) -> Option<Decoded> {
    decode_folded(text, &fold(text))
}

pub(super) fn decode_folded(text: &[u16], view: &[u8]) -> Option<Decoded> {
    let mut decoded = Decoded::default();
    let (mut copied, mut end) = (0, 0);
    for at in signs(view) {
        let Some((length, meaning)) = (at >= copied).then(|| escape(text, view, at)).flatten() else { continue };
        decoded.markup.extend((view[at] == b'<').then_some(at..at + length));
        let start = at.saturating_sub(MARGIN);
        if start > end || decoded.reliable.is_empty() {
            decoded.close(text, copied..end);
            decoded.reliable.push(at..usize::MAX);
            copied = start;
        }
        decoded.copy(text, copied..at);
        decoded.steps.push((decoded.text.len(), at));
        if let Some(meaning) = meaning {
            decoded.text.extend_from_slice(meaning.encode_utf16(&mut [0; 2]));
        }
        copied = at + length;
        end = end.max((copied + MARGIN).min(view.len()));
        end += view[end..].iter().take_while(|&&byte| is_word(byte) || b"-_.+/=@".contains(&byte)).count();
    }
    decoded.close(text, copied..end);
    (!decoded.reliable.is_empty()).then_some(decoded)
}

/// Where an escape may start. An `=` may only in a text that shows somewhere that it is quoted-printable.
fn signs(view: &[u8]) -> Vec<usize> {
    let (mut signs, mut is_quoted_printable) = (Vec::new(), false);
    for at in (0..view.len()).step_by(BLOCK) {
        let found = blocks::mask(view, at, any_of([b'%', b'&', b'\\', DISGUISED, b'=', b'<']));
        if found == 0 {
            continue;
        }
        let (equals, opens) = (blocks::mask(view, at, any_of(*b"=")), blocks::mask(view, at, any_of(*b"<")));
        let before = |next: u64| next >> 1 | 1 << (BLOCK - 1);
        let telling = if equals == 0 { 0 } else { equals & before(blocks::mask(view, at, any_of(*b"3CE\r\n\\"))) };
        is_quoted_printable =
            is_quoted_printable || blocks::offsets(telling, at).any(|at| shows_quoted_printable(view, at));
        let closes = if opens == 0 { 0 } else { opens & before(blocks::mask(view, at, any_of(*b"/"))) };
        signs.extend(blocks::offsets(found & !(equals | opens) | closes, at));
    }
    if is_quoted_printable {
        signs.extend(memchr::memchr_iter(b'=', view));
        signs.sort_unstable();
    }
    signs
}

fn shows_quoted_printable(view: &[u8], at: usize) -> bool {
    let is_wrapped = || {
        let line = &view[at.saturating_sub(80)..at];
        let line = &line[line.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1)..];
        (70..=76).contains(&line.len()) && line.contains(&b' ') && !line.ends_with(b" ") && !line.ends_with(b"=")
    };
    match view[at + 1..] {
        [b'3', b'D', ..] | [b'C', b'2'..=b'5', b'=', ..] | [b'E', b'2', b'=', ..] => true,
        [b'\r' | b'\n', ..] | [b'\\', b'r' | b'n', ..] => is_wrapped(),
        _ => false,
    }
}

impl Decoded {
    /// The same as [`Self::origin`], in pieces that leave the tags of an Office file in place.
    pub fn origins(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let whole = self.origin(range).unwrap_or_default();
        let inside = self.markup[self.markup.partition_point(|tags| tags.end <= whole.start)..].iter();
        let gaps =
            inside.take_while(move |tags| tags.start < whole.end).cloned().chain(std::iter::once(whole.end..whole.end));
        gaps.scan(whole.start, |start, gap| Some(std::mem::replace(start, gap.end)..gap.start))
            .filter(|piece| !piece.is_empty())
    }

    /// Where a part of [`Self::text`] is in the original, or `None` if it is too near a cut to be judged.
    pub fn origin(&self, range: Range<usize>) -> Option<Range<usize>> {
        let place = |step: usize, at: usize| self.steps[step].1 + at - self.steps[step].0;
        let first = self.steps.partition_point(|step| step.0 <= range.start) - 1;
        let next = self.steps.partition_point(|step| step.0 < range.end);
        let is_border = self.steps.get(next).is_some_and(|step| step.0 == range.end);
        let origin = place(first, range.start)..if is_border { self.steps[next].1 } else { place(next - 1, range.end) };
        let stretch = self.reliable[..self.reliable.partition_point(|stretch| stretch.start <= origin.end)].last()?;
        (origin.end < stretch.end && stretch.start < origin.start + MARGIN).then_some(origin)
    }

    fn copy(&mut self, text: &[u16], range: Range<usize>) {
        self.steps.push((self.text.len(), range.start));
        let after_percent = self.text.last().is_some() && range.start > 2 && text[range.start - 3] == u16::from(b'%');
        let copied = self.text.len();
        self.text.extend_from_slice(&text[range]);
        if after_percent {
            spaces_of_a_form(&mut self.text[copied..]);
        }
    }

    fn close(&mut self, text: &[u16], rest: Range<usize>) {
        if let Some(stretch) = self.reliable.last_mut() {
            stretch.end = rest.end + usize::from(rest.end == text.len());
            self.copy(text, rest);
            self.text.push(b'\n'.into());
        }
    }
}

/// A form writes `+1 415 555` as `%2B1+415+555`.
fn spaces_of_a_form(text: &mut [u16]) {
    for unit in text.iter_mut().take_while(|unit| matches!(fold_unit(**unit), b'0'..=b'9' | b'+')) {
        if *unit == u16::from(b'+') {
            *unit = b' '.into();
        }
    }
}

/// The length of the escape at `at`, and the character that it stands for, if that shows.
fn escape(text: &[u16], view: &[u8], at: usize) -> Option<(usize, Option<char>)> {
    let rest = &view[at..view.len().min(at + REACH)];
    let (length, meaning) = match rest[0] {
        b'<' => return between_runs(&view[at..]).map(|length| (length, None)),
        b'=' if rest[1..].starts_with(b"\r\n") || rest[1..].starts_with(b"\\n") => return Some((3, None)),
        b'=' if rest[1..].starts_with(b"\n") => return Some((2, None)),
        b'=' if rest[1..].starts_with(b"\\r\\n") => return Some((5, None)),
        b'=' if rest.iter().take(3).any(u8::is_ascii_lowercase) => return None,
        b'%' | b'=' => percent(rest)?,
        b'&' => html(rest)?,
        b'\\' => backslash(rest)?,
        _ => (1, char::from_u32(text[at].into())?),
    };
    match meaning {
        '\x1B' => Some((length + control_sequence(&rest[length..])?, None)),
        '\u{2013}' | '\u{2212}' => {
            let is_digit = |at: usize| view.get(at).is_some_and(u8::is_ascii_digit);
            (at > 0 && is_digit(at - 1) && is_digit(at + length)).then_some((length, Some('-')))
        }
        // A backslash would escape the character after it, which may end a JSON string.
        '\\' | '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..='\x1F' => None,
        _ => Some((length, Some(meaning).filter(|&c| u16::try_from(c).map(fold_unit) != Ok(DISGUISED)))),
    }
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0_u32, |sum, &digit| sum.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?))
}

/// The length of the tags from the end of one run of a Word or `PowerPoint` paragraph to the text of the next.
fn between_runs(rest: &[u8]) -> Option<usize> {
    const LONGEST: usize = 2048;
    let [b'<', b'/', b'w' | b'a', b':', b't', b'>', ..] = rest else { return None };
    let mut length = 0;
    for tag in rest[..rest.len().min(LONGEST)].split_inclusive(|byte| *byte == b'>') {
        length += tag.len();
        match tag.trim_ascii_start() {
            [b'<', _, b':', b't', b'>' | b' ', ..] => return tag.ends_with(b">").then_some(length),
            [b'<', b'/', _, b':', b'p', b'>']
            | [b'<', _, b':', b'b', b'r', ..]
            | [b'<', _, b':', b't', b'a', b'b', ..] => return None,
            [b'<', ..] => {}
            _ => return None,
        }
    }
    None
}

/// `%40`, `%C3%A9`, and `%2540` where a URL is inside another. Quoted-printable has `=` for `%`.
fn percent(rest: &[u8]) -> Option<(usize, char)> {
    let (mut bytes, mut at) = ([0; 4], 0);
    for count in 1..=bytes.len() {
        let byte = |at: usize| u8::try_from(number(rest.get(at..at + 2)?, 16)?).ok();
        at += rest.get(at).filter(|&&sign| sign == rest[0]).map(|_| 1)?;
        while byte(at) == Some(b'%') && byte(at + 2).is_some() {
            at += 2;
        }
        bytes[count - 1] = byte(at)?;
        at += 2;
        if let Ok(character) = str::from_utf8(&bytes[..count]) {
            return Some((at, character.chars().next()?));
        }
    }
    None
}

/// `&commat;`, `&#64;`, `&#x40;`, and `&amp;#64;` where it was escaped twice.
fn html(rest: &[u8]) -> Option<(usize, char)> {
    let length = rest[1..].iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'#')?;
    let meaning = match (&rest[1..=length], rest[1 + length]) {
        (b"amp", b';') => return Some(html(&rest[4..]).map_or((5, '&'), |(length, inner)| (4 + length, inner))),
        ([b'#', b'x' | b'X', digits @ ..], b';') => char::from_u32(number(digits, 16)?),
        ([b'#', digits @ ..], b';') => char::from_u32(number(digits, 10)?),
        (name, b';') => {
            let found = html_escape::NAMED_ENTITIES.binary_search_by_key(&name, |(name, _)| name).ok()?;
            html_escape::NAMED_ENTITIES[found].1.chars().next()
        }
        _ => None,
    };
    Some((length + 2, meaning?))
}

/// `\u0040`, `\x40` and `\/`, with the further backslashes that JSON inside JSON adds.
fn backslash(rest: &[u8]) -> Option<(usize, char)> {
    let run = rest.iter().take_while(|&&byte| byte == b'\\').count();
    let (length, code) = match rest[run..] {
        [b'u', a, b, c, d, ..] => (5, number(&[a, b, c, d], 16)?),
        [b'x', a, b, ..] => (3, number(&[a, b], 16)?),
        [b'0', b'3', b'3', ..] => (3, 0x1B),
        [b'/', ..] => (1, b'/'.into()),
        _ => return None,
    };
    Some((run + length, char::from_u32(code)?))
}

/// The length of what follows the escape character in a terminal's colour code.
fn control_sequence(rest: &[u8]) -> Option<usize> {
    let parameters =
        rest.strip_prefix(b"[")?.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b';' | b':' | b'?'))?;
    rest[1 + parameters].is_ascii_alphabetic().then_some(parameters + 2)
}

//! The stubs that the host leaves in a secret's place, and what they stood for in the text that it masked.

use std::ops::Range;

use serde_json::Value;

use crate::{
    engine::Recovered,
    text::{ascii, utf16},
};

const ELLIPSIS: u16 = '…' as u16;
/// How much of a long secret the host leaves at its start and at its end.
const HINT: (usize, usize) = (6, 4);
const SHORTEST_HINTED: usize = 18;
/// More than a private key or a signed token takes.
const LONGEST_VALUE: usize = 16_384;
/// How far the text to either side of a stub is compared.
const REACH: usize = 256;
/// So much of the same text before a stub is no accident, also in the middle of a line.
const TELLING: usize = 40;
/// Each costs a pass over the original.
const MOST_SEARCHES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `***`
    Stars,
    /// `***]`, which is left of a placeholder.
    Placeholder,
    /// `t7Qm2x…1aUe`
    Hinted,
    /// `…redacted…`, for the body of a private key.
    KeyBody,
}

#[derive(Clone, Debug)]
pub struct Stub {
    pub range: Range<usize>,
    pub kind: Kind,
}

impl Stub {
    /// What the value began and ended with.
    pub fn hints<'a>(&self, text: &'a [u16]) -> (&'a [u16], &'a [u16]) {
        let Range { start, end } = self.range;
        if self.kind == Kind::Hinted { (&text[start..start + HINT.0], &text[end - HINT.1..end]) } else { (&[], &[]) }
    }
}

/// All that looks like a stub, from left to right.
pub fn find(text: &[u16]) -> Vec<Stub> {
    if !text.contains(&ELLIPSIS) && !text.contains(&u16::from(b'*')) {
        return Vec::new();
    }
    let (stars, key_body) = (utf16("***"), utf16("…redacted…"));
    let (mut stubs, mut at) = (Vec::<Stub>::new(), 0);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let free = stubs.last().map_or(0, |last| last.range.end);
        let stub = if rest.starts_with(&stars) {
            let run = rest.iter().take_while(|unit| ascii(**unit) == b'*').count();
            if run > stars.len() {
                at += run;
                continue;
            }
            let closes = rest.get(run).is_some_and(|unit| ascii(*unit) == b']') && !is_in_brackets(&text[..at]);
            Some(if closes { (at..at + run + 1, Kind::Placeholder) } else { (at..at + run, Kind::Stars) })
        } else if rest.starts_with(&key_body) {
            Some((at..at + key_body.len(), Kind::KeyBody))
        } else {
            let fits = rest[0] == ELLIPSIS && at >= free + HINT.0 && rest.len() > HINT.1;
            fits.then(|| (at - HINT.0..at + 1 + HINT.1, Kind::Hinted))
        };
        at = stub.as_ref().map_or(at + 1, |(range, _)| range.end);
        stubs.extend(stub.map(|(range, kind)| Stub { range, kind }));
    }
    stubs
}

fn is_in_brackets(before: &[u16]) -> bool {
    before.iter().rev().take(REACH).map(|unit| ascii(*unit)).find(|byte| b"[]\n".contains(byte)) == Some(b'[')
}

/// Fills each of `stubs` with what stands at the same place in `original`, if that is beyond doubt. `masked` may be
/// any part of the original, with lines around it or changed. `None` if no stub could be filled.
pub fn recover(masked: &[u16], stubs: &[Stub], original: &[u16]) -> Option<Recovered> {
    let mut recovered = Recovered::default();
    let (mut copied, mut cursor, mut searches) = (0, Some(0), 0);
    for (index, stub) in stubs.iter().enumerate() {
        let between = &masked[copied..stub.range.start];
        recovered.text.extend_from_slice(between);
        copied = stub.range.end;
        let after = &masked[copied..stubs.get(index + 1).map_or(masked.len(), |next| next.range.start)];
        let place = Place { masked, stub, after, original };

        // A start that fits proves nothing for a slice, which may come from further down.
        let in_step = cursor.filter(|cursor| original[*cursor..].starts_with(between));
        let in_step = in_step.filter(|_| index > 0 || between.len() >= REACH);
        let value = in_step.and_then(|cursor| place.value_at(cursor + between.len())).map(|(value, _)| value);
        let value = value.or_else(|| {
            searches += 1;
            (searches <= MOST_SEARCHES).then(|| place.search(&recovered.text)).flatten()
        });
        cursor = value.as_ref().map(|value| value.end);
        let filling = value.map_or(&masked[stub.range.clone()], |value| &original[value]);
        if *filling != masked[stub.range.clone()] {
            recovered.values.push(recovered.text.len()..recovered.text.len() + filling.len());
        }
        recovered.text.extend_from_slice(filling);
    }
    recovered.text.extend_from_slice(&masked[copied..]);
    (!recovered.values.is_empty()).then_some(recovered)
}

/// The same for each string of a JSON text, as a script of code mode returns what it has read.
pub fn recover_in_json(json: &[u16], recover: impl Fn(&[u16]) -> Option<Recovered>) -> Option<Recovered> {
    let escaped = |text: &[u16]| {
        let quoted = utf16(&Value::from(String::from_utf16_lossy(text)).to_string());
        quoted[1..quoted.len() - 1].to_vec()
    };
    let json = String::from_utf16(json).ok().filter(|json| json.starts_with(['{', '[', '"']))?;
    let (mut recovered, mut rest) = (Recovered::default(), json.as_str());
    while let Some(start) = rest.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
        let Some(Ok(string)) = strings.next() else { break };
        let end = start + strings.byte_offset();
        if let Some(inner) = recover(&utf16(&string)) {
            recovered.text.extend(utf16(&rest[..=start]));
            let mut copied = 0;
            for value in inner.values {
                recovered.text.extend(escaped(&inner.text[copied..value.start]));
                let start = recovered.text.len();
                recovered.text.extend(escaped(&inner.text[value.clone()]));
                recovered.values.push(start..recovered.text.len());
                copied = value.end;
            }
            recovered.text.extend(escaped(&inner.text[copied..]).into_iter().chain(utf16("\"")));
        } else {
            recovered.text.extend(utf16(&rest[..end]));
        }
        rest = &rest[end..];
    }
    recovered.text.extend(utf16(rest));
    (!recovered.values.is_empty()).then_some(recovered)
}

/// One stub, to be looked for in the original.
struct Place<'a> {
    masked: &'a [u16],
    stub: &'a Stub,
    /// Up to the next stub.
    after: &'a [u16],
    original: &'a [u16],
}

impl Place<'_> {
    /// The value that has the most of the same text to its sides, unless another has as much.
    fn search(&self, before: &[u16]) -> Option<Range<usize>> {
        let original = self.original;
        let mut found: Vec<_> = (0..original.len())
            .filter(|start| before.last().is_none_or(|last| *start > 0 && original[start - 1] == *last))
            .filter_map(|start| {
                let same = shared(before.iter().rev(), original[..start].iter().rev());
                let starts_line = same == start || original[start - same..start].contains(&u16::from(b'\n'));
                let from_line_start = original[..start - same].last().is_some_and(|unit| ascii(*unit) == b'\n');
                let starts_word = before[..before.len() - same].last().is_none_or(|unit| !is_word(*unit));
                let whole_line = before[before.len() - same..].contains(&u16::from(b'\n'))
                    || ((starts_line || from_line_start) && starts_word && (same > 0 || before.is_empty()));
                let hinted = self.stub.kind == Kind::Hinted;
                let telling = hinted || whole_line || same >= TELLING || (same == before.len() && same > 0);
                let (value, same_after) = telling.then(|| self.value_at(start)).flatten()?;
                Some((same + same_after, value))
            })
            .collect();
        let best = found.iter().map(|(score, _)| *score).max()?;
        found.retain(|(score, _)| *score == best);
        let (_, value) = found.pop()?;
        found.iter().all(|(_, other)| original[other.clone()] == original[value.clone()]).then_some(value)
    }

    /// The value that begins at `start`, with how much of what follows it is as in the masked text.
    fn value_at(&self, start: usize) -> Option<(Range<usize>, usize)> {
        let (rest, stub) = (&self.original[start..], &self.masked[self.stub.range.clone()]);
        let same_after = |end: usize| shared(self.after.iter(), rest[end..].iter());
        let (head, tail) = self.stub.hints(self.masked);
        if !rest.starts_with(head) {
            return None;
        }
        if rest.starts_with(stub) && same_after(stub.len()) == self.after.len().min(REACH) {
            return Some((start..start + stub.len(), same_after(stub.len())));
        }
        let is_last = self.stub.range.end + self.after.len() == self.masked.len();
        // Only in quotes does a value have spaces. Prose has an ellipsis between any two words.
        let is_quoted = self.masked[..self.stub.range.start].last().is_some_and(|unit| b"\"'`".contains(&ascii(*unit)));
        let is_word = self.stub.kind == Kind::Hinted && !is_quoted;
        let one_line = matches!(self.stub.kind, Kind::Stars | Kind::Placeholder);
        let is_break = |unit: &u16| matches!(ascii(*unit), b'\n' | b'\r');
        let goes_on = |unit: &u16| if is_word { ascii(*unit).is_ascii_graphic() } else { !one_line || !is_break(unit) };
        let longest = rest.iter().take(LONGEST_VALUE).take_while(|unit| goes_on(unit)).count();
        let fits = |end: &usize| {
            let ends_line = rest.get(*end).is_none_or(is_break);
            let ends_alike = same_after(*end) > 0 || (ends_line && self.after.first().map_or(is_last, is_break));
            rest[..*end].ends_with(tail) && (ends_alike || !tail.is_empty())
        };
        let ends = if self.stub.kind == Kind::Hinted { SHORTEST_HINTED } else { 1 }..=longest;
        let end = ends.filter(fits).max_by_key(|end| (same_after(*end), std::cmp::Reverse(*end)))?;
        Some((start..start + end, same_after(end)))
    }
}

fn shared<'a>(one: impl Iterator<Item = &'a u16>, other: impl Iterator<Item = &'a u16>) -> usize {
    one.zip(other).take(REACH).take_while(|(one, other)| one == other).count()
}

fn is_word(unit: u16) -> bool {
    ascii(unit).is_ascii_alphanumeric() || ascii(unit) == b'_'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recovered(masked: &str, original: &str) -> String {
        let masked = utf16(masked);
        let recovered = recover(&masked, &find(&masked), &utf16(original));
        String::from_utf16_lossy(&recovered.map_or(masked, |recovered| recovered.text))
    }

    #[test]
    fn each_kind_of_stub_gets_its_value_back() {
        for (masked, original) in [
            ("PORT=1\nA_KEY=***\nB_KEY=t7Qm2x…1aUe\n", "PORT=1\nA_KEY=abc\nB_KEY=t7Qm2xFakeFakeFake1aUe\n"),
            ("A_KEY=***\r\nB_KEY=***", "A_KEY=one\r\nB_KEY=two"),
            ("URL=pg://ann:***@db:5432/x\n", "URL=pg://ann:p@ss@word@db:5432/x\n"),
            ("PASSWORD=***] # old\n", "PASSWORD=[SECRET_1] # old\n"),
            ("A_KEY=\"***\"\nB_KEY='***'\n", "A_KEY=\"a b\"\nB_KEY='c#d'\n"),
            ("A_KEY=***\"cd\nPORT=1", "A_KEY=ab\"cd\nPORT=1"),
            ("K=\"-----BEGIN-----\n…redacted…\n-----END-----\"", "K=\"-----BEGIN-----\nab\ncd\n-----END-----\""),
            ("EMPTY_KEY=\n***\nB=2", "EMPTY_KEY=\nPORT=3000\nB=2"),
            ("# *** old ***\nA_KEY=***\n", "# *** old ***\nA_KEY=x***y\n"),
        ] {
            assert_eq!(recovered(masked, original), original);
        }
    }

    #[test]
    fn a_slice_or_a_changed_copy_is_matched_by_what_stands_around_each_stub() {
        let original = "[a]\nKEY=one\nPORT=1\n[b]\nKEY=two\nPORT=2\nOLD_KEY=three\n";
        assert_eq!(recovered("KEY=***\nPORT=2\n\n[2 more lines]", original), "KEY=two\nPORT=2\n\n[2 more lines]");
        assert_eq!(recovered(".env:7:OLD_KEY=***", original), ".env:7:OLD_KEY=three");
        assert_eq!(
            recovered("[b]\nKEY=***\nPORT=9\nNEW=1\nOLD_KEY=***\n", original),
            "[b]\nKEY=two\nPORT=9\nNEW=1\nOLD_KEY=three\n"
        );
    }

    #[test]
    fn a_stub_stays_where_its_value_is_in_doubt() {
        for (masked, original) in [
            ("KEY=***", "KEY=one\nKEY=two"),
            ("DB_PASSWORD=***\n", "SMTP_PASSWORD=other\nPASSWORD=third\n"),
            ("X=1\nDB_PASSWORD=***\n", "X=1\nSMTP_PASSWORD=other\n"),
            ("KEY=t7Qm2x…1aUe", "KEY=t7Qm2xFakeFakeFakeFake"),
            ("I was thinking…about it", "I was thinking long and hard about it"),
            ("Some ***bold*** words… and more", "Some ***bold*** words… and more"),
        ] {
            assert_eq!(recovered(masked, original), masked);
        }
    }
}

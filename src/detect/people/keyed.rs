//! Reads the value after a key: in JSON, YAML, XML, a vCard, a string in code or a `Label: value` line.

use std::ops::Range;

use super::{Page, Records, keys::Key, value::Value, word::is_letter};
use crate::detect::{
    fields::quoted,
    fold::{SEPARATOR, is_word},
};

const LONGEST_KEY: usize = 40;

fn in_key(byte: u8) -> bool {
    is_word(byte) || matches!(byte, b'_' | b'-' | SEPARATOR)
}

/// Reads the field whose key has the `cue` in it, and returns how far that was.
pub(super) fn read(page: Page, cue: Range<usize>, records: &mut Records) -> usize {
    let mut end = page.skip(cue.start + 1, in_key);
    // "Name of student", "Nombre completo".
    for _ in 0..2 {
        if page.byte(end) == b' ' && is_letter(page.byte(end + 1)) {
            end = page.skip(end + 1, in_key);
        }
    }
    let sign = page.skip(end, |byte| matches!(byte, b'"' | b'\'' | b'\\' | b'*' | b' '));
    let after = match (page.byte(sign), page.byte(sign + 1)) {
        (b':', b':') | (b'=', b'=') => return cue.start,
        (b'=', b'>') => sign + 2,
        (b':' | b'=' | b'>', _) => sign + 1,
        _ => return cue.start,
    };
    let start = page.skip(after, |byte| matches!(byte, b' ' | b'\t' | b'*'));
    // A bare value in small letters is a name only where it is all the rest of a labelled line.
    let is_code = || match page.byte(sign) {
        b':' => b":=;|(<)}&".contains(&page.byte(bare_end(page, start))),
        other => other == b'=',
    };
    if matches!(page.byte(start), b'{' | b'(' | b'0'..=b'9' | b'&' | b'$')
        || page.byte(start).is_ascii_lowercase() && is_code()
    {
        return sign;
    }
    let Some((key, name)) = key_until(page, end, records) else { return sign };
    let mut add = |value: Option<Value>| {
        if let Some(value) = value {
            records.add(key, &name, value);
        }
    };
    if page.byte(sign) == b'>' {
        let close = page.skip(start, |byte| !matches!(byte, b'<' | b'\r' | b'\n'));
        add(page.view[close..].starts_with(b"</").then(|| Value::under(key, page, start..close)).flatten());
        return close;
    }
    if let Some((inside, _)) = quoted(page.view, start) {
        add(Value::under(key, page, inside));
        return start;
    }
    if page.byte(start) == b'[' {
        let mut at = start;
        while let Some((inside, end)) = quoted(page.view, page.next_text(at + 1)) {
            add(Value::under(key, page, inside));
            at = page.next_text(end);
            if page.byte(at) != b',' {
                break;
            }
        }
        return at.min(page.view.len());
    }
    // After a key in quotes, a bare word is a literal or a variable.
    if !page.view[end..sign].contains(&b'"') {
        add(bare(page, start, key, page.byte(sign)));
    }
    sign
}

/// The key that ends at `end`, with the words before it that belong to it.
fn key_until(page: Page, end: usize, records: &mut Records) -> Option<(Key, Range<usize>)> {
    let start = page.skip_back(end, |byte| in_key(byte) || byte == b' ').max(end.saturating_sub(LONGEST_KEY));
    let start = page.skip(start, |byte| matches!(byte, b' ' | b'-' | b'0'..=b'9')).min(end);
    let holds_people = |key: &Key| !matches!(key, Key::Thing | Key::Personal);
    let own = records.key(start..end).filter(holds_people).map(|key| (key, start..end));
    own.or_else(|| {
        // An attribute of a person's element: `<customer name="…">`.
        let last = page.skip_back(end, in_key);
        let is_attribute = page.before(start) == b'<' && last > start;
        let element = is_attribute.then(|| records.key(start..page.skip(start, in_key))).flatten();
        records
            .key(last..end)
            .filter(|key| *key == Key::Name && element == Some(Key::Person))
            .map(|_| (Key::Person, start..end))
    })
}

fn bare_end(page: Page, start: usize) -> usize {
    page.skip(start, |byte| !b"\r\n\"\t:=,;|(<)}&".contains(&byte))
}

/// A value without quotes, which may as well be code.
fn bare(page: Page, start: usize, key: Key, sign: u8) -> Option<Value> {
    let stop = bare_end(page, start);
    let mut end = page.skip_back(stop, |byte| matches!(byte, b' ' | b'\\')).max(start);
    let first = page.word(start);
    if page.byte(stop) == b',' && first.is_some_and(|first| first.end == end) {
        let given = page.word_after(stop + 1).filter(|word| word.may_be_name()).map(|word| page.run(word).last.end);
        end = given.filter(|&end| page.ends_line(end)).unwrap_or(end);
    }
    if page.ends_line(end) && sign == b':' && page.before(end) != b'.' {
        let value = Value::under(key, page, start..end)?;
        // One word after a key in code is a type or a variable, unless the key is sure and the word is unlike those.
        let is_code = value.words == 1
            && value.given.is_none()
            && !value.is_other_script
            && (key != Key::Sure || value.ordinary > 0);
        return (!is_code && (!value.is_lower || key == Key::Sure || value.given.is_some())).then_some(value);
    }
    let run = page.run(
        first.filter(|word| word.may_be_name() || word.is_plain_given() && page.byte(start).is_ascii_uppercase())?,
    );
    let is_told = run.words > 1 || run.first.is_plain_given() || key == Key::Sure && !page.ends_line(run.last.end + 1);
    let is_whole = page.word_after(run.last.end).is_none_or(|next| {
        matches!(key, Key::Sure | Key::Likely) || page.byte(next.end) == b':' || run.first.is_plain_given()
    });
    let is_code = page.continues_as_code(run.last.end) || page.byte(run.last.end) == b'<';
    (is_told && is_whole && !is_code).then(|| Value::at(page, run.range())).flatten()
}

/// Reads the `N` and `FN` lines of each vCard.
pub(super) fn vcards(page: Page, records: &mut Records) {
    for card in memchr::memmem::find_iter(page.view, "BEGIN:VCARD") {
        let view = &page.view[..page.view.len().min(card + 1024)];
        for start in memchr::memchr_iter(b'\n', &view[card..]).map(|at| page.after_margin(card + at + 1)) {
            let name = start..page.skip(start, is_letter);
            match &page.view[name.clone()] {
                b"BEGIN" | b"END" => break,
                b"N" | b"FN" | b"NICKNAME" => {}
                _ => continue,
            }
            let mut at = page.skip(name.end, |byte| !b":\n".contains(&byte));
            // The surname, the given name and the middle name. Titles follow.
            for _ in 0..3 {
                if !b":;".contains(&page.byte(at)) {
                    break;
                }
                let end = page.skip(at + 1, |byte| !b";\\\r\n\"".contains(&byte));
                if let Some(value) = Value::at(page, at + 1..end).filter(|value| !value.is_thing) {
                    records.add(Key::Sure, &name, value);
                }
                at = end;
            }
        }
    }
}

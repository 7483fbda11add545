//! The names in a message's headers, and in the lines that mail programs put above a quoted message.

use std::ops::Range;

use super::{
    Mail, Page,
    lists::Class,
    word::{Case, Run, is_letter},
};

/// Reads the people after the header at `label`, and returns how far that was. Without a subject line near, only
/// known given names count: a journey has a "From" too.
pub(super) fn list(page: Page, label: Range<usize>, has_subject: bool, mail: &mut Mail) -> usize {
    let is_header = has_subject || page.view[label.start].is_ascii_uppercase() || page.starts_line(label.start);
    let mut at = page.after_blanks(label.end);
    if !is_header {
        return at;
    }
    loop {
        at = page.skip(at, |byte| matches!(byte, b'"' | b'\'' | b'\\' | b'*' | b' '));
        if let Some((name, has_given)) = person(page, at) {
            at = name.last.end;
            let is_told = if name.words > 1 {
                has_subject || has_given
            } else {
                name.first.is_plain_given() || has_subject && has_given
            };
            if is_told
                && page.word_after(at).is_none_or(|next| !next.entry.is(Class::Thing) || has_given && name.words > 1)
            {
                mail.add(name.range());
            }
        }
        // The rest of the item: an address, a unit, a remark.
        at = page.skip(at, |byte| !b",;:\r\n".contains(&byte));
        if !matches!(page.byte(at), b',' | b';') || page.ends_line(at + 1) && !has_subject {
            return page.skip_back(at, |byte| is_letter(byte) || byte == b' ').max(label.end);
        }
        at = page.next_text(at + 1);
    }
}

/// A name at `at`, also as "Last, First", and whether a known given name is in it.
fn person(page: Page, at: usize) -> Option<(Run, bool)> {
    let mut first = page.word(at)?;
    if first.entry.is(Class::Title) {
        first = page.word(page.skip(first.end, |byte| matches!(byte, b'.' | b' ')))?;
    }
    let mut name = page.run_in_any_case(first);
    let is_address = page.continues_as_code(first.end);
    if is_address || first.case == Case::Camel {
        return None;
    }
    let given = (page.byte(name.last.end) == b',').then(|| page.word_after(name.last.end + 1)).flatten();
    let given = given.filter(|word| {
        word.case == first.case && !word.entry.is_no_name() || word.is_initial() || word.entry.given.is_some()
    });
    let is_surname =
        name.words == 1 || first.entry.given.is_none() && given.is_some_and(|given| page.run(given).words == 1);
    if let Some(given) = given.filter(|given| is_surname && !page.continues_as_code(given.end)) {
        let rest = page.run(given);
        let has_given = [first, given, rest.last].iter().any(|word| word.entry.given.is_some());
        let initial = page.word_after(rest.last.end).filter(|word| word.is_initial() && page.byte(word.start) != b'I');
        (name.last, name.words) = (initial.unwrap_or(rest.last), name.words + rest.words);
        return (has_given || first.may_be_name()).then_some((name, has_given));
    }
    let has_given = first.entry.given.is_some();
    (has_given || first.case != Case::Lower && (!first.entry.is_no_name() || first.is_initial()))
        .then_some((name, has_given))
}

/// The name after "Forwarded by" or "my name is".
pub(super) fn introduced(page: Page, at: usize, mail: &mut Mail) {
    let Some((name, has_given)) = person(page, page.skip(at, |byte| matches!(byte, b' ' | b'"' | b'\\'))) else {
        return;
    };
    // A comma here starts the next clause.
    let name = page.run(name.first);
    let is_introduction = page.view[..at].ends_with(b" is");
    let is_told = name.first.is_plain_given()
        || name.first.may_be_name()
            && (has_given && name.words > 1 || page.byte(name.last.end) == b'/' || is_introduction);
    if is_told && !page.continues_as_code(name.first.end) && !page.is_public(name) {
        mail.add(name.range());
    }
}

/// The name before "wrote:", or after the German word for it.
pub(super) fn quoted_author(page: Page, verb: &Range<usize>, mail: &mut Mail) {
    let before = page.run_until(page.skip_back(verb.start, |byte| matches!(byte, b' ' | b'"' | b'\\')));
    let after = || page.word_after(verb.end).filter(|word| word.may_be_name()).map(|word| page.run(word));
    let name = before.or_else(|| after().filter(|name| page.byte(name.last.end) == b':'));
    if let Some(name) = name.filter(|name| name.first.entry.given.is_some() || name.words > 1) {
        let follows_date =
            page.before(page.skip_back(name.first.start, |byte| b" ,APM".contains(&byte))).is_ascii_digit();
        if follows_date || !page.is_public(name) {
            mail.add(name.range());
        }
    }
}

/// The sender that Lotus Notes writes before a date and a time, which ends at `at`.
pub(super) fn before_time(page: Page, at: usize, mail: &mut Mail) {
    let time = page.skip_back(at, |byte| byte.is_ascii_digit() || byte == b':');
    let date_end = page.skip_back(time, |byte| byte == b' ');
    let date = page.skip_back(date_end, |byte| byte.is_ascii_digit() || byte == b'/');
    if at - time < 4 || date_end - date < 6 {
        return;
    }
    let end = page.skip_back(date, |byte| b" \t\r\n\\".contains(&byte));
    let end = if page.view[..end].ends_with(b" on") { end - 3 } else { end };
    let next = page.next_text(at + 3);
    let is_header = page.view.get(next..).is_some_and(|rest| rest.starts_with(b"To:") || rest.starts_with(b"Sent by"));
    if let Some(name) =
        page.run_until(end).filter(|name| name.words > 1 && (is_header || name.first.entry.given.is_some()))
    {
        mail.add(name.range());
    }
}

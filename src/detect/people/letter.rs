//! The names in a letter's greeting and signature, and those after a title.

use std::ops::Range;

use super::{
    Mail, Page,
    lists::{Class, is_well_known},
    word::{Case, Run, Word, is_letter},
};
use crate::detect::blocks::{self, BLOCK, any_of};

/// The longest line that is nothing but a name.
const LONGEST_LINE: usize = 48;
/// How far a sentence is read for a sign that one person writes to another.
const TALK_REACH: usize = 240;

/// The names after "Hi" or "Dear".
pub(super) fn greeting(page: Page, phrase: &Range<usize>, mail: &mut Mail) {
    let opens = || page.starts_sentence(phrase.start) || page.byte(phrase.start).is_ascii_uppercase();
    let mut at = page.skip(phrase.end, |byte| matches!(byte, b' ' | b',' | b'-'));
    if !matches!(page.before(at), b' ' | b',' | b'-') {
        return;
    }
    for _ in 0..4 {
        let Some(first) = page.word(at) else { return };
        let name = page.run(first);
        let end = name.last.end;
        let joiner =
            page.word_after(end).filter(|word| ["and", "und", "et", "y", "e"].contains(&page.key(*word).as_str()));
        let is_set_off =
            page.after_address_mark(end).is_some() || page.ends_line(end) && page.byte(end) != b'"' || joiner.is_some();
        let is_told = match (first.entry.given, first.case) {
            _ if first.is_plain_given() => true,
            (Some(_), Case::Capital) => opens(),
            (Some(_), _) => {
                opens() && (is_set_off || b".!".contains(&page.byte(end)) || first.entry.is(Class::MostlyName))
            }
            (None, _) => {
                first.may_be_name() && page.before(at) == b' ' && opens() && is_set_off && !page.is_in_code(at)
            }
        };
        if !is_told || page.continues_as_code(end) || page.is_public(name) {
            return;
        }
        mail.add(name.range());
        match joiner {
            Some(joiner) => at = joiner.end + 1,
            None => return,
        }
    }
}

/// The name after "Thanks" or "Regards".
pub(super) fn closing(page: Page, phrase: &Range<usize>, mail: &mut Mail) {
    let mut end = phrase.end;
    for _ in 0..3 {
        let more = ["again", "so", "very", "much", "a", "lot", "in", "advance", "yours"];
        end = page.word_after(end).filter(|word| more.contains(&page.key(*word).as_str())).map_or(end, |word| word.end);
    }
    // Text that was split into tokens has a space before each sign.
    let end = end + usize::from(page.byte(end) == b' ' && b",.!".contains(&page.byte(end + 1)));
    let mark = page.skip(end, |byte| b",.!-".contains(&byte));
    let is_closed = page.ends_line(mark) || mark > end || page.before(end) == b',';
    if is_closed
        && page.starts_sentence(phrase.start)
        && !page.is_in_code(phrase.start)
        && !page.is_in_comment(phrase.start)
    {
        mail.signs.push(phrase.start);
    }
    let at = page.skip(page.next_text(mark), |byte| matches!(byte, b'-' | b'~' | b' '));
    let Some(first) = page.word(at).filter(|_| at > end) else { return };
    let name = page.run_in_any_case(first);
    let is_last = page.ends_line(page.skip(name.last.end, |byte| b".!".contains(&byte)));
    let is_told = match (first.entry.given, first.case) {
        _ if first.is_plain_given() => true,
        (Some(_), Case::Capital) => {
            is_last || name.words > 1 || page.word_after(first.end).is_none_or(|next| next.case != Case::Lower)
        }
        (Some(_), _) => is_last,
        (None, Case::Upper) if first.is_initial() => is_closed && name.words > 1,
        // Initials, or a name that is on no list.
        (None, Case::Upper | Case::Lower) => {
            is_closed
                && page.ends_line(first.end)
                && !first.entry.is_no_name()
                && page.starts_sentence(phrase.start)
                && (2..=3).contains(&(first.end - at))
        }
        (None, _) => first.may_be_name() && is_closed && (is_last || name.words > 1 && page.before(mark) == b','),
    };
    let is_thanked = !page.ends_line(mark) && page.is_public(name);
    if is_told && !is_thanked && !page.continues_as_code(name.last.end) && !page.is_in_code(at) {
        mail.add(name.range());
    }
}

/// The name after "Mr" or "Dr".
pub(super) fn title(page: Page, phrase: &Range<usize>, mail: &mut Mail) {
    let at = page.skip(phrase.end, |byte| matches!(byte, b'.' | b' '));
    let Some(title) = page.word(phrase.start).filter(|title| title.end < at) else { return };
    let Some(first) = page.word(at) else { return };
    let name = page.run(first);
    // "Oak Dr. Houston" is an address, "5 ms. Then" a time, and "MS Word" a product.
    let is_street = page.key(title) == "dr"
        && page
            .word_before(title.start)
            .is_some_and(|word| word.may_be_name() && page.byte(word.end) == b' ' && !page.starts_sentence(word.start));
    let is_told = match title.case {
        Case::Capital => {
            first.may_be_name() && !is_street || first.is_plain_given() || first.is_initial() && name.words > 1
        }
        _ => {
            first.is_plain_given() && page.key(title) != "ms"
                || matches!(page.key(title).as_str(), "mr" | "mrs")
                    && page.byte(title.end) == b'.'
                    && page.before(at) == b' '
                    && !first.entry.is_no_name()
        }
    };
    if is_told && !page.continues_as_code(name.last.end) && !is_well_known(&page.string(title.start..name.last.end)) {
        mail.names.push(name.range());
        mail.signs
            .extend(page.word_before(title.start).filter(|word| page.key(*word) == "dear").map(|word| word.start));
    }
}

/// Names with no word to announce them: one that opens a message, ends it, or has a line to itself.
pub(super) fn bare_names(page: Page, mail: &mut Mail) {
    let mut start = 0;
    for block in (0..page.view.len()).step_by(BLOCK) {
        for end in blocks::offsets(blocks::mask(page.view, block, any_of(*b"\n\r")), block) {
            if matches!(page.before(end), b'A'..=b'Z' | b'a'..=b'z' | b',' | b':' | b'-' | b' ' | b'\\' | 0x80) {
                short_line(page, start..end, mail);
            }
            start = end + 1;
        }
    }
    short_line(page, start..page.view.len(), mail);
    // The text may be the first string of a JSON object.
    let string = page
        .view
        .starts_with(b"{\"")
        .then(|| page.skip(page.skip(0, |byte| byte != b':'), |byte| b": \"".contains(&byte)));
    if let Some(first) = page.word(page.next_text(page.after_margin(string.unwrap_or(0)))) {
        opening(page, page.run(first), true, mail);
    }
    last_words(page, mail);
}

#[inline]
fn short_line(page: Page, line: Range<usize>, mail: &mut Mail) {
    let start = match page.before(line.end) {
        b'\\' => Some(page.skip_back(line.end, |byte| byte != b'"')).filter(|&start| start > line.start),
        _ => None,
    };
    let start = start.unwrap_or(line.start);
    if line.end - start > LONGEST_LINE {
        return;
    }
    // Indented lines are code.
    let at = page.skip(page.after_margin(start), |byte| byte == b'-');
    let at = at + usize::from(page.byte(at) == b' ' && page.before(at) != b'-');
    let Some(first) = page.word(at).filter(|word| word.entry.given.is_some() || word.may_be_name()) else { return };
    let name = if first.is_plain_given() { page.run_in_any_case(first) } else { page.run(first) };
    if !page.ends_line(name.last.end) {
        opening(page, name, false, mail);
    } else if first.is_plain_given() && !page.is_public(name) {
        if follows_sentence(page, at) || is_talk(page, at.saturating_sub(TALK_REACH)..at) {
            mail.add(name.range());
        } else if name.words > 1 && first.case == Case::Capital {
            mail.names.push(name.range());
        }
    }
}

/// "Tom," or "Tom -" before a sentence.
fn opening(page: Page, name: Run, starts_text: bool, mail: &mut Mail) {
    let Some(end) = page.after_address_mark(name.last.end) else { return };
    let (first, has_own_line) = (name.first, page.ends_line(end));
    let is_told = match (first.entry.given, first.case) {
        _ if first.is_plain_given() => true,
        (Some(_), Case::Capital) => !first.entry.is(Class::PlaceOrProduct) || has_own_line && page.before(end) == b',',
        (Some(_), _) => page.before(end) != b':' && (has_own_line || starts_text) && !first.entry.is_no_name(),
        (None, _) => starts_text && has_own_line && first.may_be_name() && page.before(end) == b',',
    };
    if !is_told {
        return;
    }
    let next = page.next_text(end);
    let is_sentence = next > end
        && page.word(next).is_some_and(|word| page.byte(word.end) != b',' || word.entry.is_no_name())
        && !page.is_in_code(next);
    let is_enough = first.is_plain_given() && first.case == Case::Capital && has_own_line && page.before(end) != b':';
    if is_sentence && (is_enough || is_talk(page, next..next + TALK_REACH)) && !page.is_public(name) {
        mail.add(name.range());
    }
}

/// A name after the last sentence.
fn last_words(page: Page, mail: &mut Mail) {
    let end = page.skip_back(page.view.len(), |byte| b" \t\r\n\\\"}]".contains(&byte));
    let Some(last) = page.word_until(end) else { return };
    let name = page.run_until(end).unwrap_or(Run { first: last, last, words: 1 });
    let first = name.first;
    let before = page.before(page.skip_back(first.start, |byte| byte == b' '));
    let is_set_off = (matches!(before, b'!' | b'?' | b')') || matches!(before, b'.' | b'-') && !is_joined(page, first))
        || page.starts_line(first.start) && before != b'"';
    if first.entry.given.is_some() && is_set_off && !page.is_public(name) && !page.is_in_code(first.start) {
        let is_name = first.is_plain_given() || first.case == Case::Capital && !first.entry.is(Class::PlaceOrProduct);
        let is_enough = is_name && follows_sentence(page, first.start);
        if is_enough || is_talk(page, first.start.saturating_sub(TALK_REACH)..first.start) {
            mail.add(name.range());
        }
    }
}

/// Whether a sentence ends before `at`, on this line or an earlier one.
fn follows_sentence(page: Page, at: usize) -> bool {
    let end = page.skip_back(at, |byte| b" \t\r\n\\-".contains(&byte) || byte.is_ascii_digit());
    b".!?".contains(&page.before(end)) && end < at && !page.is_in_comment(end)
}

/// Whether the sign before a word ties it to another, as in `user.max`.
fn is_joined(page: Page, word: Word) -> bool {
    page.before(word.start) != b' ' && is_letter(page.before(word.start - 1))
}

/// Whether someone says "I" or "you" in `range`.
fn is_talk(page: Page, range: Range<usize>) -> bool {
    let starts = range.filter(|&at| is_letter(page.byte(at)) && b" \n\"\t\0".contains(&page.before(at)));
    starts.filter_map(|at| page.word(at)).any(|word| {
        word.entry.is(Class::PersonalPronoun) && !page.is_in_code(word.start) && !page.is_in_comment(word.start)
    })
}

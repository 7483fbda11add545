//! Reads words, and the runs of them that make a name.

use std::ops::Range;

use super::{
    Page,
    lists::{Class, Entry, FAMOUS, Given, is_well_known, plain},
};
use crate::detect::{
    blocks,
    fold::{LETTER, SEPARATOR},
};

const MOST_WORDS: usize = 4;
/// What follows an apostrophe and is no part of a name.
const ENDINGS: [&[u8]; 6] = [b"s", b"d", b"ll", b"m", b"re", b"ve"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Case {
    Lower,
    Capital,
    Upper,
    /// As in `TypeError`, and unlike `McDonald`.
    Camel,
}

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub start: usize,
    pub end: usize,
    pub case: Case,
    pub entry: Entry,
}

/// Words that may be one name.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub first: Word,
    pub last: Word,
    pub words: usize,
}

pub(super) fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == LETTER
}

impl Word {
    pub fn is_initial(self) -> bool {
        self.case == Case::Upper && self.end == self.start + 1
    }

    /// Whether it is written as a name is, and not known as anything else.
    pub fn may_be_name(self) -> bool {
        self.case == Case::Capital && !self.entry.is_no_name()
    }

    pub fn is_plain_given(self) -> bool {
        self.entry.given == Some(Given::Plain)
    }
}

impl Run {
    pub fn range(self) -> Range<usize> {
        self.first.start..self.last.end
    }
}

impl Page<'_> {
    /// The word that starts at `start`, with the hyphens and apostrophes inside it.
    pub(super) fn word(self, start: usize) -> Option<Word> {
        let Some(end) = self.after_plain_word(start) else { return self.any_word(start) };
        let letters = &self.view[start..end];
        let is_usual = letters[1..].iter().all(u8::is_ascii_lowercase);
        let case = match letters {
            [b'a'..=b'z', ..] if is_usual => Case::Lower,
            [_, _, ..] if is_usual => Case::Capital,
            _ => case(str::from_utf8(letters).unwrap_or_default()),
        };
        Some(Word { start, end, case, entry: Entry::of_letters(letters) })
    }

    /// The end of the word at `start`, if it is of nothing but ASCII letters.
    #[inline]
    pub(super) fn after_plain_word(self, start: usize) -> Option<usize> {
        let end = start + blocks::leading(self.view.get(start..)?, blocks::letters);
        let goes_on = matches!(self.byte(end), b'-' | b'\'' | LETTER | SEPARATOR) || end == start + blocks::LANE;
        (end > start && !goes_on).then_some(end)
    }

    fn any_word(self, start: usize) -> Option<Word> {
        let mut end = Some(self.skip(start, is_letter)).filter(|&end| end > start)?;
        for _ in 0..2 {
            let next = self.skip(end + 1, is_letter);
            let joins = match self.text.get(end) {
                _ if next == end + 1 => false,
                Some(0x2D) => self.byte(end + 1).is_ascii_lowercase() == self.byte(start).is_ascii_lowercase(),
                Some(0x27 | 0x2019) => {
                    !ENDINGS.iter().any(|ending| self.view[end + 1..next].eq_ignore_ascii_case(ending))
                }
                _ => false,
            };
            end = if joins { next } else { end };
        }
        let (case, entry) = self.with_key(start..end, |spelled, key| (case(spelled), Entry::of(key)));
        Some(Word { start, end, case, entry })
    }

    /// Passes a word as it is spelled and in its [`plain`] form. Most words need no allocation for that.
    pub(super) fn with_key<T>(self, word: Range<usize>, read: impl FnOnce(&str, &str) -> T) -> T {
        let mut buffer = [0; 32];
        if let (Ok(spelled), Some(key)) = (str::from_utf8(&self.view[word.clone()]), buffer.get_mut(..word.len())) {
            key.copy_from_slice(spelled.as_bytes());
            key.make_ascii_lowercase();
            return read(spelled, str::from_utf8(key).unwrap_or_default());
        }
        let spelled = self.string(word);
        read(&spelled, &plain(spelled.chars()))
    }

    pub(super) fn key(self, word: Word) -> String {
        self.with_key(word.start..word.end, |_, key| key.into())
    }

    /// The word after the space at `at`.
    pub(super) fn word_after(self, at: usize) -> Option<Word> {
        (self.byte(at) == b' ').then(|| self.word(at + 1)).flatten()
    }

    /// The word that ends at `end`.
    pub(super) fn word_until(self, end: usize) -> Option<Word> {
        let start = self.skip_back(end, |byte| is_letter(byte) || matches!(byte, b'-' | b'\''));
        let whole = self.word(self.skip(start, |byte| !is_letter(byte)).min(end)).filter(|word| word.end == end);
        whole.or_else(|| self.word(self.skip_back(end, is_letter)).filter(|word| word.end == end))
    }

    /// The word before the space that is before `at`, also an abbreviated one.
    pub(super) fn word_before(self, at: usize) -> Option<Word> {
        let end = (self.before(at) == b' ').then(|| at - 1)?;
        match self.before(end) {
            b'.' => self.word_until(end - 1).filter(|word| word.end - word.start <= 2 && word.case != Case::Lower),
            _ => self.word_until(end),
        }
    }

    /// `first` with the initials, particles and surnames after it.
    pub(super) fn run(self, first: Word) -> Run {
        let (mut run, mut word) = (Run { first, last: first, words: 1 }, first);
        for _ in 0..=MOST_WORDS {
            let is_short = word.is_initial() || word.entry.is(Class::Particle) && word.start > first.start;
            let end = word.end + usize::from(is_short && self.byte(word.end) == b'.');
            let next = self.word_after(end).or_else(|| self.word(end).filter(|_| end > word.end));
            let Some(next) = next.filter(|next| self.byte(next.end) == b'@' || !self.continues_as_code(next.end))
            else {
                break;
            };
            let is_surname = match next.case {
                Case::Upper => first.case == Case::Upper && !first.is_initial() && !next.entry.is_no_name(),
                _ => next.may_be_name(),
            };
            let is_inner = match self.byte(next.start) {
                b'I' | b'A' if next.is_initial() => self.byte(next.end) == b'.' || self.byte(next.start) == b'A',
                _ => next.is_initial() || next.entry.is(Class::Particle),
            };
            if is_surname && !next.is_initial() && run.words < MOST_WORDS {
                (run.last, run.words) = (next, run.words + 1);
            } else if !is_inner {
                break;
            }
            word = next;
        }
        run
    }

    /// As [`Self::run`], and with a surname in lower case if that ends the line or the item.
    pub(super) fn run_in_any_case(self, first: Word) -> Run {
        let is_last =
            |word: &Word| self.ends_line(word.end) || b",;/<".contains(&self.byte(self.after_blanks(word.end)));
        let surname = self.word_after(first.end).filter(|word| word.case == Case::Lower && first.case == Case::Lower);
        let surname = surname.filter(|word| !word.entry.is_no_name() && is_last(word));
        surname.map_or_else(|| self.run(first), |last| Run { first, last, words: 2 })
    }

    /// The capitalised name that ends at `end`.
    pub(super) fn run_until(self, end: usize) -> Option<Run> {
        let last = self.word_until(end).filter(|word| word.may_be_name())?;
        let (mut run, mut word) = (Run { first: last, last, words: 1 }, last);
        for _ in 0..MOST_WORDS {
            let Some(earlier) = self.word_before(word.start) else { break };
            // What stands before a given name and its surname is most often the end of something else.
            let is_whole = run.words > 1 && run.first.entry.given.is_some() && earlier.entry.given.is_none();
            if earlier.may_be_name() && !is_whole {
                (run.first, run.words) = (earlier, run.words + 1);
            } else if !earlier.is_initial() && !earlier.entry.is(Class::Particle) {
                break;
            }
            word = earlier;
        }
        Some(run)
    }

    /// Whether a run is a public figure, or is part of the name of a firm or a place.
    pub(super) fn is_public(self, run: Run) -> bool {
        let is_thing = |word: Word| word.case != Case::Lower && word.entry.is(Class::Thing);
        let is_place = |word: Word| word.case != Case::Lower && word.entry.is(Class::PlacePrefix);
        if self.word_before(run.first.start).is_some_and(is_place) {
            return true;
        }
        let is_famous = |last: Word| {
            let is_other = |end| !FAMOUS.may_hold(&self.view[last.start..], end - last.start);
            !self.after_plain_word(last.start).is_some_and(is_other)
                && is_well_known(&self.string(run.first.start..last.end))
        };
        if run.words == 1 {
            return self.word_after(run.last.end).is_some_and(is_thing)
                || run.first.entry.given.is_none() && is_famous(run.last);
        }
        let second = self.word_after(run.first.end).unwrap_or(run.last);
        Entry::of(&(self.key(run.first) + &self.key(second))).is(Class::Firm)
            || [run.last, second].into_iter().any(is_famous)
    }
}

pub(super) fn case(word: &str) -> Case {
    let mut letters = word.chars();
    if letters.next().is_some_and(char::is_lowercase) {
        return if letters.any(char::is_uppercase) { Case::Camel } else { Case::Lower };
    }
    let has_hump = |part: &str| {
        part.chars().skip(4).any(char::is_uppercase) || part.len() > 2 && part.ends_with(char::is_uppercase)
    };
    match (word.chars().any(char::is_lowercase), word.chars().any(char::is_uppercase)) {
        (false, true) => Case::Upper,
        _ if word.split(['-', '\'', '’']).any(has_hump) => Case::Camel,
        _ => Case::Capital,
    }
}

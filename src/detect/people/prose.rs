//! The names in the running text of mail, and near a person's address.

use std::ops::Range;

use foldhash::HashSet;
use wide::u8x16;

use super::{
    Mail, Page,
    addresses::Mailboxes,
    lists::{Class, GIVEN},
    word::{Case, Run, Word, is_letter},
};
use crate::detect::{
    blocks::{self, BLOCK, any_of},
    fold::{DISGUISED, LETTER, SEPARATOR, byte_set},
    sieve::Sieve,
};

/// How far a message is taken to reach on each side of a sign of it.
const REACH: usize = 2000;
/// After a word's first plain letters, these show that it goes on.
const ODD_ENDS: [bool; 256] =
    byte_set(&[(b'\'', b'\''), (b'-', b'-'), (b'A', b'Z'), (b'a', b'z'), (LETTER, SEPARATOR)]);

struct Reader<'a> {
    page: Page<'a>,
    mailboxes: &'a Mailboxes,
    /// The words of the names that the layout gave away.
    known: HashSet<String>,
}

pub(super) fn names(page: Page, mail: &Mail, mailboxes: &Mailboxes) -> Vec<Range<usize>> {
    if mail.signs.is_empty() && mailboxes.places.is_empty() {
        return Vec::new();
    }
    let words = mail.names.iter().flat_map(Range::clone).filter(|&at| !is_letter(page.before(at)));
    let words = words.filter(|_| !mail.signs.is_empty()).filter_map(|at| page.word(at));
    let known =
        words.filter(|word| word.end > word.start + 2 && !word.entry.is(Class::Particle)).map(|word| page.key(word));
    let reader = Reader { page, mailboxes, known: known.collect() };
    let mut names = Vec::new();
    let (given, met): (&Sieve, Sieve) = (&GIVEN, reader.known.iter().chain(&mailboxes.words).collect());
    for stretch in around(&mail.signs, page) {
        let may_be = |rest: &[u8], length| given.may_hold(rest, length) | met.may_hold(rest, length);
        reader.read(stretch, blocks::letters, may_be, Reader::in_mail, &mut names);
    }
    let heads =
        mailboxes.joined.iter().flat_map(|joined| (2..joined.len().min(9)).map(|length| &joined.as_bytes()[..length]));
    let heads: Sieve = heads.collect();
    let surnames: Sieve =
        mailboxes.joined.iter().map(|joined| joined.as_bytes().get(1..).unwrap_or_default()).collect();
    for stretch in around(&mailboxes.places, page) {
        let may_be = |rest: &[u8], length| {
            let leads_to_surname = || {
                let next = rest.get(length..).and_then(|rest| rest.strip_prefix(b" ")).unwrap_or_default();
                // A short word may be an initial or a particle.
                let length = blocks::leading(next, blocks::letters);
                !next.is_empty()
                    && (length < 4
                        || ODD_ENDS[usize::from(*next.get(length).unwrap_or(&0))]
                        || surnames.may_hold(next, length))
            };
            met.may_hold(rest, length) || heads.may_hold(rest, length) || leads_to_surname()
        };
        reader.read(stretch, blocks::capitals, may_be, Reader::of_mailbox, &mut names);
    }
    names
}

/// The stretches within reach of `places`, which do not overlap.
fn around(places: &[usize], page: Page) -> Vec<Range<usize>> {
    let (mut places, mut stretches) = (places.to_vec(), Vec::<Range<usize>>::new());
    places.sort_unstable();
    for at in places {
        let near = at.saturating_sub(REACH)..page.view.len().min(at + REACH);
        match stretches.last_mut() {
            Some(last) if last.end >= near.start => last.end = near.end,
            _ => stretches.push(near),
        }
    }
    stretches
}

impl Reader<'_> {
    /// Asks `name_at` of each word that `starts` so. One of plain letters within a line must pass `may_be` first, which
    /// gets the text from there on and the word's length.
    #[inline]
    fn read(
        &self,
        stretch: Range<usize>,
        starts: impl Fn(u8x16) -> u8x16,
        may_be: impl Fn(&[u8], usize) -> bool,
        name_at: fn(&Self, Word) -> Option<Run>,
        names: &mut Vec<Range<usize>>,
    ) {
        let (page, mut done, mut carry) = (self.page, 0, 0);
        for block in stretch.step_by(BLOCK) {
            let foreign = blocks::mask(page.view, block, any_of([LETTER]));
            let letters = blocks::mask(page.view, block, blocks::letters) | foreign;
            let firsts = (blocks::mask(page.view, block, &starts) | foreign) & !(letters << 1 | carry);
            carry = letters >> (BLOCK - 1);
            // Without a branch for each word, which would mostly be guessed wrongly.
            let passes = |start: usize| {
                let rest = &page.view[start..];
                let length = blocks::leading(rest, blocks::letters);
                let is_odd = ODD_ENDS[usize::from(page.byte(start + length))] | (page.before(start) == b'\n');
                u64::from(is_odd | may_be(rest, length)) << (start - block)
            };
            for start in
                blocks::offsets(blocks::offsets(firsts, block).map(passes).fold(0, |all, bit| all | bit), block)
            {
                if start >= done {
                    done = self.read_word(start, name_at, names);
                }
            }
        }
    }

    /// Returns how far that was.
    #[inline(never)]
    fn read_word(&self, start: usize, name_at: fn(&Self, Word) -> Option<Run>, names: &mut Vec<Range<usize>>) -> usize {
        let page = self.page;
        let Some(word) = self.follows_space(start).then(|| page.word(start)).flatten() else { return start };
        let Some(name) = name_at(self, word) else { return word.end };
        let end = name.last.end;
        let is_path = b"/:".contains(&page.byte(end)) && name.last.case == Case::Lower;
        let is_own = name.words > 1 && self.is_known(name.last);
        if !page.continues_as_code(end)
            && !is_path
            && !page.is_in_code(start)
            && !page.is_in_comment(start)
            && (is_own || !page.is_public(name))
        {
            names.push(name.range());
        }
        end
    }

    /// Whether a word may start at `at` in prose.
    fn follows_space(&self, at: usize) -> bool {
        match self.page.before(at) {
            0 | b' ' | b'\t' | b'\r' | b'\n' | DISGUISED | SEPARATOR => true,
            b'(' | b'"' | b'\'' | b',' | b';' | b':' | b'-' | b'/' | b'>' | b'*' | b'|' => {
                !self.page.byte(at).is_ascii_lowercase()
                    || self.page.starts_line(at) && self.page.byte(self.page.skip(at, is_letter)) == b' '
            }
            _ => false,
        }
    }

    fn is_known(&self, word: Word) -> bool {
        self.page
            .with_key(word.start..word.end, |_, key| self.known.contains(key) || self.mailboxes.words.contains(key))
    }

    fn of_mailbox(&self, word: Word) -> Option<Run> {
        let page = self.page;
        if !word.may_be_name() {
            return None;
        }
        let name = page.run(word);
        let is_spelled = name.words > 1 && {
            let (first, last) = (page.key(word), page.key(name.last));
            let initial = first.chars().take(1).collect::<String>();
            [first + &last, initial + &last].iter().any(|joined| self.mailboxes.joined.contains(joined))
        };
        let is_part = page.with_key(word.start..word.end, |_, key| self.mailboxes.words.contains(key));
        let is_told = word.entry.given.is_none() || word.is_plain_given() || self.is_used_as_name(name);
        (is_spelled || is_part && is_told).then_some(name)
    }

    fn in_mail(&self, word: Word) -> Option<Run> {
        let page = self.page;
        if word.entry.is_no_name() && word.entry.given.is_none() {
            return None;
        }
        if let Some(last) = self.lower_case_surname(word) {
            return Some(Run { first: word, last, words: 2 });
        }
        let is_told = match (word.entry.given, word.case) {
            (_, Case::Camel) => false,
            (Some(_), Case::Upper) => word.is_plain_given() && (word.end > word.start + 4 || page.run(word).words > 1),
            _ if word.is_plain_given() => true,
            (Some(_), Case::Capital) => self.is_used_as_name(page.run(word)),
            (Some(_), _) => word.entry.is(Class::MostlyName) && !self.follows_article(word),
            (None, Case::Capital) => self.is_known(word) || self.is_addressed(word),
            (None, _) => false,
        };
        is_told.then(|| page.run(word))
    }

    /// Whether a capitalised given name that is also a word stands as a name does.
    fn is_used_as_name(&self, name: Run) -> bool {
        let (page, word) = (self.page, name.first);
        let is_place = word.entry.is(Class::PlaceOrProduct);
        if name.words > 1 {
            // "Will Tom come?" asks about Tom, who is found next.
            let is_question =
                name.words == 2 && name.last.is_plain_given() && ["will", "may"].contains(&page.key(word).as_str());
            return !(is_question || (is_place && self.follows_article(word)));
        }
        let next = page.word_after(word.end);
        if self.follows_article(word)
            || is_place && !self.is_known(word)
            || page.byte(page.after_blanks(word.end)).is_ascii_digit() && is_place
        {
            return false;
        }
        // A title has capitals throughout: "Round Robin".
        let is_in_title = |before: Word| before.case == Case::Capital && !before.entry.is(Class::Ordinary);
        if page.word_before(word.start).is_some_and(is_in_title) {
            false
        } else if page.starts_sentence(word.start) {
            next.is_none_or(|next| next.entry.is(Class::AfterName))
        } else {
            next.is_none_or(|next| {
                next.case != Case::Capital || self.is_known(word) || next.entry.is(Class::PersonalPronoun)
            })
        }
    }

    fn lower_case_surname(&self, given: Word) -> Option<Word> {
        let next =
            self.page.word_after(given.entry.given.map(|_| given.end)?).filter(|next| next.case == Case::Lower)?;
        let is_surname = next.entry.is(Class::Surname) || !next.entry.is_no_name() && self.is_known(next);
        // "Will scott come?"
        let is_asked_about = !given.is_plain_given() && next.is_plain_given();
        (is_surname && !is_asked_about && !self.follows_article(given)).then_some(next)
    }

    fn follows_article(&self, word: Word) -> bool {
        self.page.word_before(word.start).is_some_and(|before| before.entry.is(Class::NotBeforeName))
    }

    /// Whether a word on no list has a line to itself, with a comma.
    fn is_addressed(&self, word: Word) -> bool {
        let page = self.page;
        let is_alone = page.byte(word.end) == b',' && page.ends_line(word.end + 1) && page.before(word.start) == b'\n';
        is_alone && page.word(page.next_text(word.end + 1)).is_some_and(|next| next.entry.is(Class::Ordinary))
    }
}

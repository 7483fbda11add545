//! The names of columns and fields as people spell them, in any language and script.

use std::{ops::Range, sync::LazyLock};

use foldhash::HashMap;

use super::Report;
use crate::{
    detect::{
        blocks::{self, BLOCK},
        fold::{LETTER, SEPARATOR},
        people::{plain, sections},
    },
    text::{utf8, utf16},
};

const PASSWORD: &str = "password";
pub(super) const ADDRESS: &str = "street address";
const MEANINGS: [&str; 11] = [
    "ssn",
    "phone",
    "date of birth",
    PASSWORD,
    "api key",
    "card number",
    "account number",
    "national id",
    "passport",
    "zip code",
    ADDRESS,
];
/// A shorter Latin word must be all of a name.
const SHORTEST_PART: usize = 6;
/// Between a label and its value, such as 号码是.
const LONGEST_GAP: usize = 20;
const LONGEST_VALUE: usize = 128;
/// Greek, with which the other scripts begin.
const FIRST_FOREIGN: u16 = 0x370;

struct Labels {
    whole: HashMap<Vec<u16>, &'static str>,
    /// Those that may be a part of a name, by their first two units.
    parts: HashMap<[u16; 2], Vec<(Vec<u16>, &'static str)>>,
}

static LABELS: LazyLock<Labels> = LazyLock::new(|| {
    let mut labels = Labels { whole: HashMap::default(), parts: HashMap::default() };
    for (word, meaning) in sections(include_str!("labels.txt"), &MEANINGS.map(|meaning| (meaning, meaning))) {
        let units = utf16(word);
        if units.len() >= SHORTEST_PART || !word.is_ascii() {
            labels.parts.entry([units[0], units[1]]).or_default().push((units, meaning));
        }
        labels.whole.insert(utf16(word), meaning);
    }
    labels
});

/// The label at the head of a text in small letters: its length, and what it means.
fn label_at(text: &[u16]) -> Option<(usize, &'static str)> {
    let small = |unit: u16| if matches!(unit, 0x391..=0x3A9 | 0x410..=0x42F) { unit + 0x20 } else { unit };
    let fits =
        |word: &[u16]| text.len() >= word.len() && word.iter().zip(text).all(|(letter, unit)| *letter == small(*unit));
    let mut words = LABELS.parts.get(&text.first_chunk()?.map(small))?.iter();
    // A short word of an alphabet starts many others.
    let is_whole = |word: &[u16]| {
        word.len() > 3 || word[0] > 0x52F || text.get(word.len()).is_none_or(|next| *next < FIRST_FOREIGN)
    };
    words.find(|(word, _)| fits(word) && is_whole(word)).map(|(word, meaning)| (word.len(), *meaning))
}

/// What a name means, in the words that the rules know, if it is spelled otherwise.
pub(super) fn meaning(name: &[u16]) -> Option<&'static str> {
    let mut units = Vec::with_capacity(name.len());
    for letter in name.iter().filter_map(|unit| char::from_u32((*unit).into())) {
        match letter {
            'ß' => units.extend(b"ss".map(u16::from)),
            'º' | '°' => {}
            _ if letter.is_ascii() => {
                units.extend(letter.is_ascii_alphanumeric().then_some(letter.to_ascii_lowercase() as u16));
            }
            _ => units.extend(plain(std::iter::once(letter)).encode_utf16()),
        }
    }
    // As in "email address".
    let is_other = || {
        let name = utf8(&units);
        ["mail", "mac", "web", "url", "邮箱", "メール", "이메일"].iter().any(|word| name.contains(word))
            || name.starts_with("ip")
            || name.ends_with("ip")
    };
    let by_part = || (0..units.len()).find_map(|at| label_at(&units[at..])).map(|(_, meaning)| meaning);
    LABELS.whole.get(&units).copied().or_else(by_part).filter(|meaning| *meaning != ADDRESS || !is_other())
}

/// Reports the values that follow a label in another script than Latin, in which the rules cannot read.
pub(super) fn read(text: &[u16], view: &[u8], report: Report) {
    let mut done = 0;
    for block in (0..view.len()).step_by(BLOCK) {
        for at in blocks::offsets(blocks::mask(view, block, |lane| lane), block) {
            let starts_word =
                || view[at] == SEPARATOR || at == 0 || view[at - 1] != LETTER || matches!(text[at], 0x600..=0x6FF);
            let label =
                (at >= done && text[at] >= FIRST_FOREIGN && starts_word()).then(|| label_at(&text[at..])).flatten();
            let Some((length, meaning)) = label.filter(|(_, meaning)| *meaning != ADDRESS) else { continue };
            done = at + length;
            if let Some(value) = value_after(text, view, done, meaning) {
                done = value.end;
                report(at..at + length, value);
            }
        }
    }
}

fn value_after(text: &[u16], view: &[u8], label_end: usize, meaning: &str) -> Option<Range<usize>> {
    const FULL_STOPS: [u16; 2] = [0x3001, 0x3002];
    let in_gap = |at: &usize| {
        !FULL_STOPS.contains(&text[*at])
            && (view[*at] != SEPARATOR || *at <= label_end + LONGEST_GAP / 2)
            && (view[*at] >= LETTER || b" \t:=\"'\\*`#.)|".contains(&view[*at]))
    };
    let start = label_end + (label_end..view.len()).take(LONGEST_GAP).take_while(in_gap).count();
    let rest = (start..view.len()).take(LONGEST_VALUE);
    if !matches!(meaning, PASSWORD | "api key") {
        let in_number = |at: &usize| view[*at].is_ascii_alphanumeric() || b" +-./()".contains(&view[*at]);
        return Some(start..start + rest.take_while(in_number).count())
            .filter(|value| view[value.clone()].iter().any(u8::is_ascii_digit));
    }
    // A full-width comma folds to ASCII, and is no part of it.
    let length = rest.take_while(|at| matches!(text[*at], 0x21..=0x7E) && !b"\"'`\\".contains(&view[*at])).count();
    let value = &view[start..start + length];
    let value = &value[..=value.iter().rposition(|byte| !b".,;)*".contains(byte))?];
    let has_capitals =
        value.iter().filter(|byte| byte.is_ascii_uppercase()).count() > 3 && value.iter().any(u8::is_ascii_lowercase);
    let is_made_up =
        value.len() >= 6 && (has_capitals || value.iter().any(u8::is_ascii_digit)) && !value.contains(&b'(');
    is_made_up.then_some(start..start + value.len())
}

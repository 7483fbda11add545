//! The view of a text that rules match on: one byte for each UTF-16 unit.

/// Stands for a letter, digit or accent outside ASCII, in a script that puts spaces between words.
pub(super) const LETTER: u8 = 0x80;
/// Stands for any other unit outside ASCII. CJK text has no spaces, so a value may touch it.
pub(super) const SEPARATOR: u8 = 0x81;

/// Stands for a unit that a reader does not see, or sees as a hyphen. It is the escape that starts a colour code.
pub(super) const DISGUISED: u8 = 0x1B;

const BLOCK: usize = 256;

/// Narrows text to one byte for each unit. ASCII stays, other spaces, hyphens and full-width forms become ASCII,
/// and all else becomes one of two bytes above ASCII, which [`is_word`] tells apart.
pub fn fold(text: &[u16]) -> Vec<u8> {
    let mut view = Vec::with_capacity(text.len());
    for block in text.chunks(BLOCK) {
        // No branch for each unit, so that both are vectorised.
        let start = view.len();
        view.extend(block.iter().map(|unit| unit.cast_signed().clamp(0, 0xFF).to_le_bytes()[0]));
        if block.iter().fold(0, |seen, unit| seen | unit) > 0x7F {
            let others = block.iter().zip(&mut view[start..]).filter(|(unit, _)| **unit > 0x7F);
            others.for_each(|(&unit, byte)| *byte = fold_unit(unit));
        }
    }
    view
}

/// Whether a byte of a [`fold`] is a letter or a digit. An underscore is not.
pub fn is_word(byte: u8) -> bool {
    const WORD: [bool; 256] = byte_set(&[(b'0', b'9'), (b'A', b'Z'), (b'a', b'z'), (LETTER, LETTER)]);
    WORD[usize::from(byte)]
}

/// Whether `at` lies between two letters or digits.
pub(super) fn splits_word(view: &[u8], at: usize) -> bool {
    at > 0 && is_word(view[at - 1]) && view.get(at).is_some_and(|&next| is_word(next))
}

pub(super) fn fold_unit(unit: u16) -> u8 {
    let low = unit.to_le_bytes()[0];
    match unit {
        0..=0x7F => low,
        0xA0 | 0x2000..=0x200A | 0x202F | 0x205F | 0x3000 => b' ',
        0x2010..=0x2012 | 0xFE63 => b'-',
        // The upright lines of a drawn table.
        0x2502 | 0x2503 | 0x2506 | 0x250A | 0x2551 => b'|',
        0xAD
        | 0x34F
        | 0x61C
        | 0x180E
        | 0x200B..=0x200F
        | 0x202A..=0x202E
        | 0x2060..=0x2069
        | 0xFEFF
        | 0x2013
        | 0x2212 => DISGUISED,
        // Arabic, Persian, Devanagari and Bengali digits.
        0x660..=0x669 | 0x6F0..=0x6F9 => b'0' + (low & 0xF),
        0x966..=0x96F | 0x9E6..=0x9EF => b'0' + (low & 0xF) - 6,
        0xFF01..=0xFF5E => low + 0x20,
        // Signs among the Latin letters, then Thai, Lao, Tibetan, Myanmar, Hangul jamo and Khmer.
        0xD7 | 0xF7 | 0x0E00..=0x109F | 0x1100..=0x11FF | 0x1780..=0x17FF => SEPARATOR,
        // Latin, combining accents, and the Indic scripts, whose vowel signs are not all alphabetic.
        0xC0..=0x36F | 0x900..=0x963 | 0x970..=0xDFF => LETTER,
        0x370..=0x1FFF if char::from_u32(unit.into()).is_some_and(char::is_alphanumeric) => LETTER,
        _ => SEPARATOR,
    }
}

/// A table of the bytes in some ranges, which is quicker to ask than the ranges are.
pub(super) const fn byte_set(mut ranges: &[(u8, u8)]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [(first, last), rest @ ..] = ranges {
        let mut byte = *first as usize;
        while byte <= *last as usize {
            set[byte] = true;
            byte += 1;
        }
        ranges = rest;
    }
    set
}

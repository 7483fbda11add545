//! Finds where a number may start, for the rules that have no literal anchor.

use super::{
    blocks::{self, BLOCK, any_of},
    fold::is_word,
};

/// An IBAN has two letters before its first digit, and a group of an IPv6 address up to three.
const MAX_LETTERS: usize = 3;
/// An Italian tax code has six.
const MAX_CAPITALS: usize = 6;

/// Reports, from left to right, each word with a digit near its start, and the `+`, `(` or `::` before it.
/// `report` returns the position before which nothing more is wanted.
pub(super) fn find(view: &[u8], mut report: impl FnMut(usize) -> usize) {
    let (mut done, mut carry) = (0, 0);
    for at in (0..view.len()).step_by(BLOCK) {
        let digits = blocks::mask(view, at, blocks::digits);
        if digits == 0 {
            carry = 0;
            continue;
        }
        let fractions = (blocks::mask(view, at, any_of(*b".")) & digits << 1) << 1;
        for digit in blocks::offsets(digits & !(digits << 1 | carry | fractions), at) {
            if digit >= done {
                done = at_digit(view, digit, &mut report);
            }
        }
        carry = digits >> (BLOCK - 1);
    }
}

fn at_digit(view: &[u8], digit: usize, report: &mut impl FnMut(usize) -> usize) -> usize {
    let (mut word, mut is_code) = (digit, true);
    while let Some(&letter) = view[..word].last().filter(|&&byte| is_word(byte)) {
        is_code &= letter.is_ascii_uppercase();
        word -= 1;
        if letter.is_ascii_digit() || digit - word > if is_code { MAX_CAPITALS } else { MAX_LETTERS } {
            return digit + view[digit..].iter().take_while(|&&byte| is_word(byte)).count();
        }
    }
    let lead = match view[..word] {
        // The rest of a fraction, and the minutes or seconds of a time.
        [.., b'0'..=b'9', b'.'] => return digit,
        [.., b'0'..=b'9', b':'] if matches!(view.get(word + 2), Some(b':' | b'.' | b'Z')) => return digit,
        [.., b'(', b'+'] | [.., b':', b':'] => 2,
        [.., b'(' | b'+'] => 1,
        [.., a, b, c, d, b':'] if [a, b, c, d].iter().all(|byte| matches!(byte | 0x20, b'a'..=b'f')) => 5,
        _ => 0,
    };
    let mut start = word - lead;
    loop {
        let done = report(start);
        if start == word || done > word {
            return done;
        }
        start = if view[start..].starts_with(b"(+") { start + 1 } else { word };
    }
}

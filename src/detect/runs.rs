//! Finds the long runs of letters and digits of which keys and encoded texts are made.

use std::ops::Range;

use super::{
    blocks::{self, BLOCK},
    fold::byte_set,
};

/// Whether a byte is of either alphabet of base64.
pub(super) fn in_run(byte: u8) -> bool {
    const RUN: [bool; 256] =
        byte_set(&[(b'0', b'9'), (b'A', b'Z'), (b'a', b'z'), (b'+', b'+'), (b'/', b'/'), (b'-', b'-'), (b'_', b'_')]);
    RUN[usize::from(byte)]
}

/// Reports, from left to right, each run of the `shortest` length or more in which a digit stands before a letter, or
/// `with_capitals` also two of those together. `report` returns the position before which nothing more is wanted.
#[inline]
pub(super) fn find(view: &[u8], shortest: usize, with_capitals: bool, mut report: impl FnMut(Range<usize>) -> usize) {
    let mut done = 0;
    for at in (0..view.len()).step_by(BLOCK) {
        let digits = blocks::mask(view, at, blocks::digits);
        let mut signs = if digits == 0 { 0 } else { digits & blocks::mask(view, at, blocks::letters) >> 1 };
        if with_capitals {
            let capitals = blocks::mask(view, at, blocks::capitals);
            signs |= capitals & capitals >> 1;
        }
        for sign in blocks::offsets(signs, at) {
            if sign >= done {
                let start = sign - view[done..sign].iter().rev().take_while(|&&byte| in_run(byte)).count();
                let end = sign + view[sign..].iter().take_while(|&&byte| in_run(byte)).count();
                done = if end - start >= shortest { report(start..end).max(end) } else { end };
            }
        }
    }
}

//! Tests 64 bytes at a time, with vector instructions.

use wide::u8x16;

pub(super) const BLOCK: usize = 64;
pub(super) const LANE: usize = 16;

/// One bit for each of the 64 bytes from `at` on that passes `test`. Past the end of `view`, the bytes are zero.
#[inline]
pub(super) fn mask(view: &[u8], at: usize, test: impl Fn(u8x16) -> u8x16) -> u64 {
    let of = |block: &[u8; BLOCK]| {
        block.as_chunks().0.iter().rfold(0, |mask, &lane| mask << 16 | u64::from(test(u8x16::new(lane)).to_bitmask()))
    };
    view[at..].first_chunk().map_or_else(|| of(&padded(&view[at..])), of)
}

/// How many of the first [`LANE`] bytes in a row pass `test`, which a zero must not.
#[inline]
pub(super) fn leading(bytes: &[u8], test: impl Fn(u8x16) -> u8x16) -> usize {
    let lane = bytes.first_chunk().copied().unwrap_or_else(|| padded(bytes).as_chunks().0[0]);
    test(u8x16::new(lane)).to_bitmask().trailing_ones() as usize
}

#[cold]
fn padded(rest: &[u8]) -> [u8; BLOCK] {
    let mut block = [0; BLOCK];
    block[..rest.len()].copy_from_slice(rest);
    block
}

/// A test for these bytes.
#[inline]
pub(super) fn any_of<const N: usize>(bytes: [u8; N]) -> impl Fn(u8x16) -> u8x16 {
    move |lane| bytes.iter().fold(u8x16::splat(0), |found, &byte| found | lane.simd_eq(u8x16::splat(byte)))
}

/// A test for the digits.
#[inline]
pub(super) fn digits(lane: u8x16) -> u8x16 {
    within(lane, b'0', b'9')
}

/// A test for the capitals.
#[inline]
pub(super) fn capitals(lane: u8x16) -> u8x16 {
    within(lane, b'A', b'Z')
}

/// A test for the letters of ASCII.
#[inline]
pub(super) fn letters(lane: u8x16) -> u8x16 {
    within(lane | u8x16::splat(0x20), b'a', b'z')
}

#[inline]
fn within(lane: u8x16, first: u8, last: u8) -> u8x16 {
    let value = lane - u8x16::splat(first);
    value.min(u8x16::splat(last - first)).simd_eq(value)
}

/// The offsets of the bits in the mask of the block at `at`.
#[inline]
pub(super) fn offsets(mut mask: u64, at: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let offset = (mask != 0).then(|| at + mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        offset
    })
}

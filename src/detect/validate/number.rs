//! Checksums, ranges and surroundings of personal numbers.

use super::{Candidate, tail};
use crate::detect::is_word;

/// Whether the match is not a piece of a longer number, such as a UUID, a version or a fraction.
pub(super) fn stands_alone(candidate: &Candidate) -> bool {
    !matches!(candidate.before(), [.., b'0'..=b'9', b'-' | b'.'])
        && !matches!(candidate.after(), [b'-' | b'.', b'0'..=b'9', ..])
}

pub(super) fn is_ssn(candidate: &Candidate) -> bool {
    may_be_issued(candidate.text()) && stands_alone(candidate)
}

pub(super) fn may_be_issued(ssn: &[u8]) -> bool {
    let all: Vec<_> = ssn.iter().copied().filter(u8::is_ascii_digit).collect();
    all.len() == 9 && !matches!(&all[..3], b"000" | b"666") && &all[3..5] != b"00" && !all.ends_with(b"0000")
}

/// One number in ten passes the checksum, so a number that nothing announces must also not be placed like an id.
pub(super) fn is_card(candidate: &Candidate) -> bool {
    let is_plain = candidate.text().iter().all(u8::is_ascii_digit);
    has_network_prefix(candidate.text())
        && passes_luhn(candidate.text())
        && stands_alone(candidate)
        && !(is_plain && is_placed_like_an_id(candidate.before()))
}

/// A mistyped card number is still private, if it is as long as a card number and not a timestamp.
pub(super) fn is_announced_card(candidate: &Candidate) -> bool {
    let text = candidate.text();
    let is_timestamp = text.len() == 13 && text[0] == b'1';
    let has_usual_shape = matches!(digits(text).count(), 15 | 16) && matches!(text[0], b'2'..=b'6');
    !is_timestamp && (passes_luhn(text) || has_usual_shape) && stands_alone(candidate)
}

pub(super) fn is_iban(text: &[u8]) -> bool {
    let (head, account) = text.split_at(4);
    let values = || account.iter().chain(head).filter_map(|&byte| char::from(byte).to_digit(36));
    let remainder = values().fold(0, |sum, value| (sum * if value < 10 { 10 } else { 100 } + value) % 97);
    remainder == 1 && (15..=34).contains(&values().count()) && digits(account).count() >= 6
}

/// Leaves out the dates that are part of a timestamp, a version, a model's name or a URL.
pub(super) fn is_date(candidate: &Candidate) -> bool {
    let is_timestamp = matches!(candidate.after(), [b' ' | b':', _, _, b':', _, _, b':', ..]);
    let is_range_end = matches!(candidate.before(), [.., b'-' | b'/', b'0'..=b'9', b'0'..=b'9', b'/']);
    let is_range_start = matches!(candidate.after(), [b'/', b'1' | b'2', _, _, _, b'-', ..]);
    let is_suffix = matches!(candidate.before(), [.., name, b'-' | b'.' | b'/' | b'@'] if is_word(*name));
    let is_prefix = matches!(candidate.after(), [b'-' | b'/', next, ..] if is_word(*next))
        || matches!(candidate.after(), [b'.', b'0'..=b'9', ..]);
    !is_timestamp && (is_range_end || !is_suffix) && (is_range_start || !is_prefix)
}

fn digits(text: &[u8]) -> impl DoubleEndedIterator<Item = u32> {
    text.iter().filter_map(|&byte| char::from(byte).to_digit(10))
}

fn passes_luhn(text: &[u8]) -> bool {
    let weighted = digits(text).rev().zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    let sum: u32 = weighted.map(|product| product / 10 + product % 10).sum();
    sum > 0 && sum.is_multiple_of(10)
}

fn has_network_prefix(text: &[u8]) -> bool {
    let prefix = digits(text).take(4).fold(0, |number, digit| number * 10 + digit);
    let is_maestro = matches!(prefix, 5018 | 5020 | 5038 | 5893 | 6304 | 6759 | 6761..=6763);
    match digits(text).count() {
        12 => is_maestro,
        13 => is_maestro || matches!(prefix, 4000..=4999),
        // Diners Club.
        14 => is_maestro || matches!(prefix, 3000..=3059 | 3095 | 3600..=3699 | 3800..=3999),
        // American Express, and JCB's old range.
        15 => is_maestro || matches!(prefix, 3400..=3499 | 3700..=3799 | 2131),
        // Mir, Mastercard, Diners Club, JCB, the many from Visa to UnionPay, RuPay, Uzcard, Belkart, Napas, Troy, Humo.
        16 => {
            matches!(prefix, 2200..=2205 | 2221..=2720 | 3000..=3059 | 3528..=3699 | 3800..=3999 | 4000..=6999 | 8100..=8299 | 8600 | 9112 | 9704 | 9792 | 9860)
        }
        17 | 18 => is_maestro || matches!(prefix, 2200..=2204 | 5060..=5079 | 6200..=6299),
        19 => {
            is_maestro
                || matches!(prefix, 2200..=2204 | 3528..=3589 | 3841 | 4000..=4999 | 5060..=5079 | 6011 | 6200..=6299 | 6440..=6599)
        }
        _ => false,
    }
}

/// After a minus sign or a path, under a JSON key, in a JSON array, or named as an id.
fn is_placed_like_an_id(before: &[u8]) -> bool {
    const LIST_REACH: usize = 80;
    let list = tail(before, LIST_REACH, |byte| byte.is_ascii_digit() || b", \r\n".contains(&byte));
    let head = &before[..before.len() - list.len()];
    let is_json = head.ends_with(b"[") || (head.ends_with(b"\":") && list.trim_ascii().is_empty());
    let name = &before[..before.len() - tail(before, 6, |byte| b"\\\"' :=".contains(&byte)).len()];
    let is_named = matches!(name, [.., b'I', b'd' | b'D'] | [.., b'_' | b'"' | b' ', b'i', b'd']);
    is_json || is_named || matches!(before, [.., b'-' | b'/' | b'_' | b'.'])
}

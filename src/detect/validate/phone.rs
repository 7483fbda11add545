//! Phone numbers, by their shape and by the numbering plans of libphonenumber.

use std::sync::LazyLock;

use foldhash::HashMap;
use phonenumber::metadata::DATABASE;

use super::{Candidate, number::stands_alone};
use crate::detect::{is_word, pattern::Pattern};

/// Where a number that is written without its country is looked up. Together, all plans would allow any number.
const LARGE_COUNTRIES: [u16; 14] = [1, 7, 31, 33, 34, 39, 44, 49, 55, 61, 81, 82, 86, 91];

/// The national numbers under each calling code. The library's own check takes a lock and is many times slower.
static PLANS: LazyLock<HashMap<u16, Pattern>> = LazyLock::new(|| {
    let mut plans: HashMap<u16, Vec<String>> = HashMap::default();
    for region in DATABASE.iter() {
        let trunk = region.national_prefix().unwrap_or_default();
        let numbers = region.descriptors().general().national_number().as_str();
        plans.entry(region.country_code()).or_default().push(format!("(?x:({trunk})?({numbers}))"));
    }
    plans.into_iter().map(|(code, regions)| (code, regions.join("|").into())).collect()
});

/// For a number that its context or its grouping vouches for: people mistype numbers, and plans change.
pub(super) fn is_plausible(candidate: &Candidate) -> bool {
    let number = without_extension(candidate.text());
    let is_international = matches!(number, [b'+', ..] | [b'(', b'+', ..]);
    let is_sum =
        is_international && candidate.before().last().is_some_and(|&last| is_word(last) || b")]+".contains(&last));
    let has_one_dot = |group: &[u8]| memchr::memchr_iter(b'.', group).count() == 1;
    let is_fraction = number.split(|byte| *byte == b' ').any(has_one_dot)
        && !(number.contains(&b' ') && (is_international || number.contains(&b'(')));
    let is_years = matches!(number, [b'1' | b'2', b'9' | b'0', _, _, b'-' | b' ', b'1' | b'2', b'9' | b'0', _, _]);
    let is_date = matches!(number, [b'1' | b'2', b'9' | b'0', _, _, b'-' | b'.', b'0' | b'1', _, b'-' | b'.', ..]);
    let is_round = number.ends_with(b"0000000") && number[0] != b'+';
    // Korea closes the area code's bracket without opening it.
    let has_parentheses_paired = number.contains(&b'(') == number.contains(&b')')
        || matches!(number, [b'0', _, b')', ..] | [b'0', _, _, b')', ..]);
    let shortest = if is_international { 9 } else { 7 };
    (shortest..=15).contains(&number.iter().filter(|byte| byte.is_ascii_digit()).count())
        && has_parentheses_paired
        && !(is_sum || is_fraction || is_date || is_years || is_round)
        && stands_alone(candidate)
}

/// For a number that little else vouches for.
pub(super) fn is_in_a_plan(candidate: &Candidate) -> bool {
    if !is_plausible(candidate) {
        return false;
    }
    let number = without_extension(candidate.text());
    let digits: Vec<u8> = number.iter().copied().filter(u8::is_ascii_digit).collect();
    let international = match &digits[..] {
        all if number.contains(&b'+') => all,
        [b'0', b'0', rest @ ..] | [b'0', b'1', b'1', rest @ ..] if rest.len() > 9 => rest,
        national => return LARGE_COUNTRIES.into_iter().any(|code| allows(code, national)),
    };
    has_a_country(international)
}

/// For one in groups that nothing vouches for but its grouping. It must not lie in a row of numbers.
pub(super) fn is_alone_in_a_plan(candidate: &Candidate) -> bool {
    let is_in_row = matches!(candidate.before(), [.., b'0'..=b'9', b' '] | [.., b' ' | b'"', b'A'..=b'Z', b' '])
        || matches!(candidate.after(), [b' ', b'0'..=b'9', ..]);
    let is_size = [b"1024", b"2048", b"4096"].iter().any(|size| candidate.text().ends_with(*size));
    !is_in_row && !is_size && is_in_a_plan(candidate)
}

/// For one that starts with its country's code and has no plus, as messengers write it.
pub(super) fn is_international(candidate: &Candidate) -> bool {
    is_plausible(candidate) && has_a_country(candidate.text())
}

fn has_a_country(digits: &[u8]) -> bool {
    (1..=3).map(|length| digits.split_at(length)).any(|(code, national)| {
        allows(code.iter().fold(0, |code, digit| code * 10 + u16::from(digit - b'0')), national)
    })
}

fn allows(code: u16, national: &[u8]) -> bool {
    PLANS.get(&code).is_some_and(|plan| plan.longest(national).0 == Some(national.len()))
}

fn without_extension(text: &[u8]) -> &[u8] {
    text.split(u8::is_ascii_alphabetic).next().unwrap_or(text)
}

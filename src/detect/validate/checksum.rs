//! The check digits of national, tax and health ids, and of routing numbers.

use serde::Deserialize;

/// The longest id, China's.
const LONGEST: usize = 18;

// The check character for each remainder of a weighted sum. No id has a remainder that is marked `-`.
const REMAINDER_10: &str = "0123456789";
const COMPLEMENT_10: &str = "0987654321";
const REMAINDER_11: &str = "0123456789-";
const REMAINDER_11_WRAPPED: &str = "01234567890";
const COMPLEMENT_11: &str = "0-987654321";
const COMPLEMENT_11_OR_ZERO: &str = "00987654321";
const COMPLEMENT_11_WRAPPED: &str = "10987654321";

/// The weights of an id's first characters, and what the next one must be for each remainder of their sum.
type Weighted = (&'static [u8], &'static str);

/// A rule names one as `validator = { checksum = "br_cpf" }`.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::detect) enum Checksum {
    ArCuit,
    AuMedicare,
    AuTfn,
    BeNn,
    BrCnpj,
    BrCns,
    BrCpf,
    ChAhv,
    ClRut,
    CnResident,
    DeIdCard,
    DeKvnr,
    DePension,
    DeTax,
    EsDni,
    FiHetu,
    FrNir,
    FrSpi,
    ItFiscal,
    JpMyNumber,
    KrRrn,
    Luhn,
    MxCurp,
    MxRfc,
    NlBsn,
    NoBirth,
    PlNip,
    PlPesel,
    RuInn,
    RuSnils,
    SePersonal,
    SgNric,
    ThCitizen,
    TrKimlik,
    TwNational,
    UkNhs,
    UkUtr,
    UsDea,
    UsNpi,
    UsRouting,
    Verhoeff,
}

impl Checksum {
    /// Whether the letters and digits of `text` add up. A run of one digit often does, and is a dummy.
    pub fn holds(self, text: &[u8]) -> bool {
        let mut buffer = [0; LONGEST];
        let mut length = 0;
        for (slot, byte) in buffer.iter_mut().zip(text.iter().filter(|byte| byte.is_ascii_alphanumeric())) {
            *slot = byte.to_ascii_uppercase();
            length += 1;
        }
        let id = &buffer[..length];
        id.iter().any(|&byte| byte != id[0]) && self.adds_up(id)
    }

    fn adds_up(self, id: &[u8]) -> bool {
        let sums: &[Weighted] = match self {
            Self::ArCuit => &[(&[5, 4, 3, 2, 7, 6, 5, 4, 3, 2], "09987654321")],
            Self::AuMedicare => &[(&[1, 3, 7, 9, 1, 3, 7, 9], REMAINDER_10)],
            Self::AuTfn => &[(&[1, 4, 3, 7, 5, 8, 6, 9], REMAINDER_11)],
            Self::BrCnpj => &[
                (&[5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2], COMPLEMENT_11_OR_ZERO),
                (&[6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2], COMPLEMENT_11_OR_ZERO),
            ],
            Self::BrCns => &[(&[15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2], COMPLEMENT_11)],
            Self::BrCpf => &[
                (&[10, 9, 8, 7, 6, 5, 4, 3, 2], COMPLEMENT_11_OR_ZERO),
                (&[11, 10, 9, 8, 7, 6, 5, 4, 3, 2], COMPLEMENT_11_OR_ZERO),
            ],
            Self::ChAhv => &[(&[1, 3, 1, 3, 1, 3, 1, 3, 1, 3, 1, 3], COMPLEMENT_10)],
            Self::ClRut if id.len() == 8 => &[(&[2, 7, 6, 5, 4, 3, 2], "0K987654321")],
            Self::ClRut => &[(&[3, 2, 7, 6, 5, 4, 3, 2], "0K987654321")],
            Self::CnResident => &[(&[7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2], "10X98765432")],
            Self::JpMyNumber => &[(&[6, 5, 4, 3, 2, 7, 6, 5, 4, 3, 2], COMPLEMENT_11_OR_ZERO)],
            Self::KrRrn => &[(&[2, 3, 4, 5, 6, 7, 8, 9, 2, 3, 4, 5], COMPLEMENT_11_WRAPPED)],
            Self::NlBsn => &[(&[9, 8, 7, 6, 5, 4, 3, 2], REMAINDER_11)],
            Self::NoBirth => {
                &[(&[3, 7, 6, 1, 8, 9, 4, 5, 2], COMPLEMENT_11), (&[5, 4, 3, 2, 7, 6, 5, 4, 3, 2], COMPLEMENT_11)]
            }
            Self::PlNip => &[(&[6, 5, 7, 2, 3, 4, 5, 6, 7], REMAINDER_11)],
            Self::PlPesel => &[(&[1, 3, 7, 9, 1, 3, 7, 9, 1, 3], COMPLEMENT_10)],
            Self::RuInn if id.len() == 10 => &[(&[2, 4, 10, 3, 5, 9, 4, 6, 8], REMAINDER_11_WRAPPED)],
            Self::RuInn => &[
                (&[7, 2, 4, 10, 3, 5, 9, 4, 6, 8], REMAINDER_11_WRAPPED),
                (&[3, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8], REMAINDER_11_WRAPPED),
            ],
            Self::ThCitizen => &[(&[13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2], COMPLEMENT_11_WRAPPED)],
            Self::TrKimlik => &[(&[7, 9, 7, 9, 7, 9, 7, 9, 7], REMAINDER_10), (&[1; 10], REMAINDER_10)],
            Self::UkNhs => &[(&[10, 9, 8, 7, 6, 5, 4, 3, 2], COMPLEMENT_11)],
            Self::UsDea => &[(&[0, 0, 1, 2, 1, 2, 1, 2], REMAINDER_10)],
            Self::UsRouting => &[(&[3, 7, 1, 3, 7, 1, 3, 7], COMPLEMENT_10)],
            Self::BeNn => {
                return [0, 2_000_000_000].iter().any(|era| 97 - (era + number(&id[..9])) % 97 == number(&id[9..]));
            }
            Self::DeIdCard => {
                return ends_in(id, weigh(id[..9].iter().copied().map(base_36), &[7, 3, 1]), REMAINDER_10);
            }
            Self::DeKvnr => return is_german_insurance(id, &[1, 2]),
            Self::DePension => return is_german_insurance(id, &[2, 1, 2, 5, 7, 1, 2, 1, 2, 1, 2, 1]),
            Self::TwNational => {
                let region =
                    b"ABCDEFGHJKLMNPQRSTUVXYWZIO".iter().position(|letter| *letter == id[0]).unwrap_or_default() + 10;
                let weighted = id[1..]
                    .iter()
                    .zip([8, 7, 6, 5, 4, 3, 2, 1, 1])
                    .map(|(digit, weight)| usize::from(digit - b'0') * weight);
                return (region / 10 + region % 10 * 9 + weighted.sum::<usize>()).is_multiple_of(10);
            }
            Self::DeTax => return passes_mod_11_10(id),
            Self::EsDni => return is_spanish(id),
            Self::FiHetu => return is_finnish(id),
            Self::FrNir => return is_french(id),
            Self::FrSpi => return number(&id[..10]) % 511 == number(&id[10..]),
            Self::ItFiscal => return is_italian(id),
            Self::Luhn => return luhn_sum(id).is_multiple_of(10),
            Self::MxCurp => return ends_in(id, mexican_sum(id), COMPLEMENT_10),
            Self::MxRfc => return ends_in(id, mexican_sum(id), "0A987654321"),
            Self::RuSnils => {
                return weigh(digits(&id[..9]), &[9, 8, 7, 6, 5, 4, 3, 2, 1]) % 101 % 100 == number(&id[9..]);
            }
            // The century is not part of the sum.
            Self::SePersonal => return luhn_sum(&id[id.len() - 10..]).is_multiple_of(10),
            Self::SgNric => return is_singaporean(id),
            Self::UkUtr => {
                return ends_in(&id[..1], weigh(digits(&id[1..]), &[6, 7, 8, 9, 10, 5, 4, 3, 2]), "21987654321");
            }
            // The issuer prefix 80840 is left out of the number, and adds 24.
            Self::UsNpi => return (luhn_sum(id) + 24).is_multiple_of(10),
            Self::Verhoeff => return passes_verhoeff(id),
        };
        sums.iter().all(|&(weights, checks)| {
            ends_in(&id[..=weights.len()], weigh(digits(&id[..weights.len()]), weights), checks)
        })
    }
}

/// A letter counts as its distance from `0` in ASCII, which is how a CNPJ with letters is summed.
fn digits(id: &[u8]) -> impl DoubleEndedIterator<Item = u64> {
    id.iter().map(|byte| u64::from(byte - b'0'))
}

fn base_36(byte: u8) -> u64 {
    char::from(byte).to_digit(36).map_or(0, u64::from)
}

fn number(id: &[u8]) -> u64 {
    digits(id).fold(0, |number, digit| number * 10 + digit)
}

fn products(values: impl Iterator<Item = u64>, weights: &[u8]) -> impl Iterator<Item = u64> {
    values.zip(weights.iter().cycle()).map(|(value, &weight)| value * u64::from(weight))
}

fn weigh(values: impl Iterator<Item = u64>, weights: &[u8]) -> u64 {
    products(values, weights).sum()
}

/// Adds up the digits of each product.
fn cross_sum(values: impl Iterator<Item = u64>, weights: &[u8]) -> u64 {
    products(values, weights).map(|product| product / 10 + product % 10).sum()
}

fn luhn_sum(id: &[u8]) -> u64 {
    cross_sum(digits(id).rev(), &[1, 2])
}

/// The modulus is the number of `checks`.
fn ends_in(id: &[u8], sum: u64, checks: &str) -> bool {
    usize::try_from(sum % checks.len() as u64).is_ok_and(|remainder| id.last() == checks.as_bytes().get(remainder))
}

/// A letter stands for the two digits of its place in the alphabet.
fn is_german_insurance(id: &[u8], weights: &[u8]) -> bool {
    let values = id[..id.len() - 1].iter().copied().map(base_36).flat_map(|value| match value {
        0..=9 => [None, Some(value)],
        _ => [Some((value - 9) / 10), Some((value - 9) % 10)],
    });
    ends_in(id, cross_sum(values.flatten(), weights), REMAINDER_10)
}

/// ISO 7064, MOD 11,10.
fn passes_mod_11_10(id: &[u8]) -> bool {
    digits(id).fold(5, |sum, digit| (if sum == 0 { 10 } else { sum } * 2 % 11 + digit) % 10) == 1
}

/// A foreigner's number starts with X, Y or Z for 0, 1 or 2.
fn is_spanish(id: &[u8]) -> bool {
    let first = id[0] - if id[0] >= b'X' { b'X' } else { b'0' };
    ends_in(id, u64::from(first) * 10_000_000 + number(&id[1..8]), "TRWAGMYFPDXBNJZSQVHLCKE")
}

/// The sign of the century, between the date and the serial number, may be a letter.
fn is_finnish(id: &[u8]) -> bool {
    let serial = &id[id.len() - 4..id.len() - 1];
    ends_in(id, number(&id[..6]) * 1000 + number(serial), "0123456789ABCDEFHJKLMNPRSTUVWXY")
}

/// Corsica's departments, 2A and 2B, count as 19 and 18.
fn is_french(id: &[u8]) -> bool {
    let department = match &id[5..7] {
        b"2A" => 19,
        b"2B" => 18,
        other => number(other),
    };
    97 - ((number(&id[..5]) * 100 + department) * 1_000_000 + number(&id[7..13])) % 97 == number(&id[13..])
}

fn is_italian(id: &[u8]) -> bool {
    const ODD_PLACES: [u8; 26] =
        [1, 0, 5, 7, 9, 13, 15, 17, 19, 21, 2, 4, 18, 20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24, 23];
    let ranks = id[..15].iter().map(|byte| byte - if byte.is_ascii_digit() { b'0' } else { b'A' });
    let values = ranks.enumerate().map(|(at, rank)| if at % 2 == 0 { ODD_PLACES[usize::from(rank)] } else { rank });
    ends_in(id, values.map(u64::from).sum(), "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
}

/// The alphabet has one more sign after N. A company's RFC is one short, and is padded with a space, which counts 37.
fn mexican_sum(id: &[u8]) -> u64 {
    let values = id.iter().rev().skip(1).map(|byte| base_36(*byte) + u64::from(*byte > b'N'));
    let padding = (id.len() == 12).then_some(37);
    values.chain(padding).zip(2..).map(|(value, weight)| value * weight).sum()
}

fn is_singaporean(id: &[u8]) -> bool {
    let (offset, checks) = match id[0] {
        b'S' => (0, "JZIHGFEDCBA"),
        b'T' => (4, "JZIHGFEDCBA"),
        b'F' => (0, "XWUTRQPNMLK"),
        b'G' => (4, "XWUTRQPNMLK"),
        _ => (3, "XWUTRQPNJLK"),
    };
    ends_in(id, offset + weigh(digits(&id[1..8]), &[2, 7, 6, 5, 4, 3, 2]), checks)
}

/// Multiplies in the symmetries of a pentagon: 0 to 4 are its rotations, 5 to 9 its reflections.
fn passes_verhoeff(id: &[u8]) -> bool {
    const PERMUTATION: [u8; 10] = [1, 5, 7, 6, 2, 8, 3, 0, 9, 4];
    let product = id.iter().rev().enumerate().fold(0, |product, (place, byte)| {
        let factor = (0..place % 8).fold(byte - b'0', |digit, _| PERMUTATION[usize::from(digit)]);
        let turn = if product < 5 { product + factor } else { product + 10 - factor } % 5;
        turn + if (product < 5) == (factor < 5) { 0 } else { 5 }
    });
    product == 0
}

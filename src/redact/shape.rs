//! What a model may know of a hidden value, so that it can fix the code that trips over it.

use std::{fmt::Write, net::IpAddr};

use serde_json::{Value, json};

use super::Redactor;
use crate::{
    Error, Result,
    detect::{self, placeholder::LITERAL},
    label::Label,
    store::SessionNames,
};

/// Each pair gets a line.
const MOST_VALUES: usize = 20;
const NOTATION: &str = "In a pattern, a{3} is three small letters, A a capital, 9 a digit and é a letter outside ASCII. \
    Any other character stands for itself.";

impl Redactor {
    /// The shape of each placeholder's value, and what they have in common.
    pub fn shapes(&self, names: &SessionNames, placeholders: &[String]) -> Result<Value> {
        if !(1..=MOST_VALUES).contains(&placeholders.len()) {
            return Err(Error::Argument(format!("Give 1 to {MOST_VALUES} placeholders.")));
        }
        let values = self.in_session(names, |session| {
            let look_up = |given: &String| {
                let name = format!("[{}]", given.trim().trim_matches(['[', ']']));
                let label = session.vault.resolve(&name).map(|(entry, _)| entry.label.clone());
                let found = label.filter(|label| *label != LITERAL).zip(session.vault.meaning(&name));
                let (label, value) =
                    found.ok_or_else(|| Error::Argument(format!("{name} stands for no value in this session.")))?;
                Ok((name, label, String::from_utf16_lossy(value)))
            };
            placeholders.iter().map(look_up).collect::<Result<Vec<_>>>()
        })?;
        let open: Vec<_> = values.iter().filter(|(_, label, _)| !label.is_secret()).collect();
        let pairs = open.iter().enumerate().flat_map(|(at, one)| open[at + 1..].iter().map(move |other| (one, other)));
        let pairs: Vec<_> = pairs.filter_map(|(one, other)| compare([&one.0, &other.0], &one.2, &other.2)).collect();
        let shapes: Vec<_> = values.iter().map(|(name, label, value)| shape(name, label, value)).collect();
        Ok(json!({ "values": shapes, "pairs": pairs, "notation": NOTATION }))
    }
}

/// The sign for a character in a pattern, and the name of its kind.
fn kind(character: char) -> (char, &'static str) {
    match character {
        'a'..='z' => ('a', "small letters"),
        'A'..='Z' => ('A', "capitals"),
        _ if character.is_numeric() => ('9', "digits"),
        _ if character.is_whitespace() => (character, "white space"),
        _ if character.is_ascii() => (character, "signs"),
        _ if character.is_alphabetic() => ('é', "letters outside ASCII"),
        _ => (character, "signs outside ASCII"),
    }
}

fn shape(name: &str, label: &Label, value: &str) -> Value {
    let (signs, mut kinds): (Vec<_>, Vec<_>) = value.chars().map(kind).unzip();
    kinds.sort_unstable();
    kinds.dedup();
    let mut shape = json!({ "placeholder": name, "length": signs.len(), "characters": kinds });
    // A pattern would take much of the work out of guessing one.
    if label.is_secret() {
        return shape;
    }
    let mut pattern = String::new();
    for run in signs.chunk_by(PartialEq::eq) {
        pattern.push(run[0]);
        if run.len() > 1 || run[0].is_alphanumeric() {
            write!(pattern, "{{{}}}", run.len()).expect("a string takes any text");
        }
    }
    shape["pattern"] = pattern.into();
    if let Some(valid) = detect::is_valid(label, value) {
        shape["valid"] = valid.into();
    }
    if let Some((bits, width)) = address(value) {
        shape["address_bits"] = width.into();
        shape["trailing_zero_bits"] = (bits.trailing_zeros() - (u128::BITS - width)).into();
    }
    shape
}

/// An IP address, from the highest bit on, and how many bits it has.
fn address(value: &str) -> Option<(u128, u32)> {
    Some(match value.split('/').next()?.parse().ok()? {
        IpAddr::V4(address) => (u128::from(address.to_bits()) << 96, 32),
        IpAddr::V6(address) => (address.to_bits(), 128),
    })
}

fn compare(names: [&str; 2], one: &str, other: &str) -> Option<Value> {
    let (one, other) = (one.to_lowercase(), other.to_lowercase());
    if let Some(((one, width), (other, _))) = address(&one).zip(address(&other)).filter(|(a, b)| a.1 == b.1) {
        let shared = (one ^ other).leading_zeros().min(width);
        return Some(
            json!({ "placeholders": names, "shared_prefix_bits": shared, "same_subnet_up_to": format!("/{shared}") }),
        );
    }
    let domains = one.rsplit_once('@').zip(other.rsplit_once('@'));
    let same_domain = domains.map(|((_, one), (_, other))| one == other);
    (same_domain.is_some() || one == other)
        .then(|| json!({ "placeholders": names, "same_domain": same_domain, "same_but_for_case": one == other }))
}

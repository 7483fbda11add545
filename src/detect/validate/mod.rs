//! The checks that a pattern cannot express. A rule names one as its `validator`.

mod address;
mod assignment;
mod checksum;
mod email;
mod id;
mod network;
mod number;
mod phone;
mod secret;

use std::ops::Range;

pub(super) use assignment::{NON_VALUES, is_location};
pub(super) use network::is_local_address;
pub(super) use secret::{is_prompt, rarity};
use serde::Deserialize;

use assignment::Name;
use checksum::Checksum;

use crate::label::Label;

/// A match of a rule's pattern, in the folded view.
pub(super) struct Candidate<'a> {
    pub view: &'a [u8],
    /// Where the rule was tried, which is before the match if the rule has an intro.
    pub anchor: usize,
    pub range: Range<usize>,
}

impl<'a> Candidate<'a> {
    fn before(&self) -> &'a [u8] {
        &self.view[..self.range.start]
    }

    fn text(&self) -> &'a [u8] {
        &self.view[self.range.clone()]
    }

    fn after(&self) -> &'a [u8] {
        &self.view[self.range.end..]
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Validator {
    Email,
    Phone,
    PhoneInPlan,
    PhoneAlone,
    PhoneWithCountry,
    Ssn,
    Card,
    AnnouncedCard,
    Iban,
    Ipv4,
    Ipv6,
    Date,
    Standalone,
    Checksum(Checksum),
    WholeId,
    AnnouncedId,
    IdWithLetters,
    Street,
    AnnouncedStreet,
    NamedBefore,
    NumberedBefore,
    VendorKey,
    MarkedKey,
    Random,
    Generated,
    Credential,
    PrivateKey,
    UrlPassword,
    BeforeDataSource,
    AssignedPassword,
    AssignedKey,
    AssignedToken,
    SpokenSecret,
    SpokenKey,
}

impl Validator {
    /// The range of the value, which may differ from the match: without its quotes, or with an address's mailbox.
    pub fn check(self, candidate: &Candidate) -> Option<Range<usize>> {
        let valid = match self {
            Self::Email => return email::address(candidate),
            Self::MarkedKey => return secret::marked_key(candidate),
            Self::UrlPassword => return secret::url_password(candidate),
            Self::BeforeDataSource => return secret::before_data_source(candidate),
            Self::AssignedPassword => return assignment::value(candidate, Name::Password),
            Self::AssignedKey => return assignment::value(candidate, Name::Key),
            Self::AssignedToken => return assignment::value(candidate, Name::Token),
            Self::SpokenSecret => return assignment::spoken_value(candidate),
            Self::SpokenKey => return assignment::made_up_value(candidate),
            Self::Phone => phone::is_plausible(candidate),
            Self::PhoneInPlan => phone::is_in_a_plan(candidate),
            Self::PhoneAlone => phone::is_alone_in_a_plan(candidate),
            Self::PhoneWithCountry => phone::is_international(candidate),
            Self::Ssn => number::is_ssn(candidate),
            Self::Card => number::is_card(candidate),
            Self::AnnouncedCard => number::is_announced_card(candidate),
            Self::Iban => number::is_iban(candidate.text()),
            Self::Ipv4 => network::is_ipv4(candidate),
            Self::Ipv6 => network::is_ipv6(candidate),
            Self::Date => number::is_date(candidate),
            Self::Standalone => number::stands_alone(candidate),
            Self::Checksum(checksum) => id::is_checked(candidate, checksum),
            Self::WholeId => id::is_whole(candidate),
            Self::AnnouncedId => return id::announced(candidate),
            Self::IdWithLetters => return id::with_letters(candidate),
            Self::Street => return address::street(candidate),
            Self::AnnouncedStreet => return address::announced(candidate),
            Self::NamedBefore => return address::named_before(candidate),
            Self::NumberedBefore => return address::numbered_before(candidate),
            Self::VendorKey => secret::is_vendor_key(candidate.text()),
            Self::Random => secret::looks_random(candidate.text()) && !secret::is_stand_in(candidate.text()),
            Self::Generated => secret::looks_generated(candidate.text()),
            Self::Credential => secret::is_credential(candidate.text()),
            Self::PrivateKey => secret::has_key_material(candidate.text()),
        };
        valid.then(|| candidate.range.clone())
    }
}

/// Whether a whole value keeps the rules of its kind, if that has any that hold everywhere.
pub fn is_valid(label: &Label, value: &str) -> Option<bool> {
    let whole = Candidate { view: value.as_bytes(), anchor: 0, range: 0..value.len() };
    Some(match label.as_str() {
        "EMAIL" => email::is_well_formed(value),
        "PHONE" => phone::is_in_a_plan(&whole),
        "SSN" => number::may_be_issued(value.as_bytes()),
        "CREDIT_CARD" => number::is_card(&whole),
        "IBAN" => value.len() > 4 && number::is_iban(value.as_bytes()),
        "IP_ADDRESS" => value.split('/').next()?.parse::<std::net::IpAddr>().is_ok(),
        _ => return None,
    })
}

/// Whether `text` is in a list of words, ignoring case.
pub(super) fn is_listed(text: &[u8], list: &[&str]) -> bool {
    list.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

/// The last bytes of `text` that are all `wanted`, up to `limit` of them.
pub(super) fn tail(text: &[u8], limit: usize, wanted: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.len() - text.iter().rev().take(limit).take_while(|&&byte| wanted(byte)).count()..]
}

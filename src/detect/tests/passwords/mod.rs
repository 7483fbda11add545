//! Generated passwords in every format, also as a tool's result holds them: inside a JSON string.

mod formats;
mod generator;

use std::collections::BTreeMap;

use super::{assert_marks, cases, in_json, mark, scan, utf16};
use crate::{config::Strategy, redact};
use formats::FORMATS;
use generator::Generator;

pub const HIDDEN: &str = include_str!("hidden.txt");

/// A text, in three parts.
struct Case {
    before: String,
    password: String,
    after: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Exact,
    Missed,
    Partial,
    /// Hidden whole, with some of the text around it.
    TooMuch,
}

impl Case {
    /// In one of the formats of `family`.
    fn draw(generator: &mut Generator, family: &str) -> Self {
        let formats: Vec<_> = FORMATS.iter().filter(|format| format.0 == family).collect();
        let password = generator.password();
        for _ in 0..8 {
            let (_, text, spell) = formats[generator.below(formats.len())];
            if let Some(password) = spell(&password) {
                let (before, after) = text.split_once('§').unwrap();
                return Self { before: before.into(), password, after: after.into() };
            }
        }
        Self::draw(generator, family)
    }

    fn in_json(self) -> Self {
        let escape = |part: &str| {
            let string = serde_json::to_string(part).unwrap();
            string[1..string.len() - 1].to_owned()
        };
        Self {
            before: format!(r#"{{"output":"{}"#, escape(&self.before)),
            password: escape(&self.password),
            after: format!(r#"{}","code":0}}"#, escape(&self.after)),
        }
    }

    fn text(&self) -> String {
        [&*self.before, &self.password, &self.after].concat()
    }

    fn outcome(&self) -> Outcome {
        let text = utf16(&self.text());
        let entities = scan(&text);
        let redaction = redact::redact(&text, &entities, Strategy::Token);
        assert_eq!(redact::restore(&redaction.text, &redaction.mapping).unwrap(), text);
        let place = self.before.len()..self.before.len() + self.password.len();
        match place.clone().filter(|at| entities.iter().any(|entity| entity.range().contains(at))).count() {
            0 => Outcome::Missed,
            hidden if hidden < place.len() => Outcome::Partial,
            _ if redaction.text == utf16(&format!("{}[SECRET_1]{}", self.before, self.after)) => Outcome::Exact,
            _ => Outcome::TooMuch,
        }
    }
}

fn families() -> Vec<&'static str> {
    let mut families: Vec<_> = FORMATS.iter().map(|format| format.0).collect();
    families.dedup();
    families
}

#[test]
fn a_generated_password_is_hidden_whole_and_the_text_around_it_is_kept() {
    let mut generator = Generator(1);
    let mut faults = Vec::new();
    for family in families() {
        for round in 0..600 {
            let depth = [0, 0, 0, 1, 1, 2][round % 6];
            let case = (0..depth).fold(Case::draw(&mut generator, family), |case, _| case.in_json());
            if case.outcome() != Outcome::Exact {
                faults.push(format!("{:?} {} in {:?}", case.outcome(), case.password, mark(&case.text())));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_password_has_the_bounds_that_its_format_gives_it() {
    assert_marks(cases(HIDDEN));
    assert_marks(cases(HIDDEN).map(|text| in_json(&text)));
}

#[test]
fn code_references_and_messages_under_a_key_for_a_password_are_kept() {
    assert_marks(cases(include_str!("kept.txt")));
}

#[test]
fn every_secret_in_a_long_query_is_hidden() {
    let tail = format!("&x={}", "a".repeat(2000));
    assert_marks([
        format!("password=«Xk29fjq1»&password=«Pp81mmv7»{tail}"),
        format!("password=«hunter2»&password=«abc123»{tail}"),
        format!("/in?token=«Xk29fjq1Aa»{tail}&token=«Pp81mmv7Bb»{tail}&new_password=«Rr81mmv7»{tail}"),
    ]);
}

#[test]
#[ignore = "prints the figures in docs/figures.md, for the seed in SEED"]
fn password_figures() {
    let mut generator = Generator(std::env::var("SEED").unwrap().parse().unwrap());
    for family in families() {
        let mut counts = [BTreeMap::new(), BTreeMap::new()];
        for _ in 0..2000 {
            let case = Case::draw(&mut generator, family);
            *counts[0].entry(case.outcome()).or_insert(0) += 1;
            *counts[1].entry(case.in_json().outcome()).or_insert(0) += 1;
        }
        println!("{family}: {:?}; inside a JSON string: {:?}", counts[0], counts[1]);
    }
}

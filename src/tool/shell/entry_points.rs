//! The files that a test runner or an installer starts with.
//!
//! Tests import the whole project and name paths that they never touch, so only what they delete, run or send counts.

use super::{scripts::Found, survey::Survey, word::Arg};
use crate::{config::RiskLevel::Destructive, tool::scan::Language};

const MOST_FILES: usize = 24;
/// Where pytest looks in a folder.
const COLLECTED: [&str; 4] = ["conftest.py", "tests/conftest.py", "test_*.py", "tests/test_*.py"];

impl Survey<'_> {
    /// Rates the files that `program` is given, or finds by itself.
    pub fn entry_points(&mut self, program: &str, args: &[Arg]) {
        let operands = args.iter().filter(|arg| !arg.text.starts_with('-'));
        let named: Vec<_> = operands.filter_map(|arg| arg.text.split("::").next()?.split('[').next()).collect();
        let mut files: Vec<_> =
            named.iter().filter(|name| Language::of_file(name).is_some()).map(|name| (*name).to_owned()).collect();
        if program.starts_with("pip") {
            files = named
                .iter()
                .filter(|name| name.starts_with(['.', '/']))
                .map(|folder| format!("{folder}/setup.py"))
                .collect();
        } else if program == "pytest" {
            let wanted = if files.is_empty() { &COLLECTED[..] } else { &COLLECTED[..2] };
            files.extend(
                named.iter().chain(&["."]).flat_map(|folder| wanted.iter().map(move |file| format!("{folder}/{file}"))),
            );
        }
        let places: Vec<_> =
            files.iter().filter_map(|file| self.spelled_places(&Arg::literal(file))).flatten().collect();
        let places: Vec<_> = places.into_iter().filter(|place| self.is_there(place)).take(MOST_FILES).collect();
        let outlets = self.action.outlets.clone();
        for place in places {
            if let (Found::Text(text), Some(language)) =
                (self.read(&place), Language::of_file(&place.to_string_lossy()))
            {
                self.within(&place, &text, |survey| survey.acts(&language.scan(&text)));
            }
        }
        if self.action.risk.level < Destructive {
            self.action.outlets = outlets;
        }
    }
}

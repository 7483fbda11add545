//! A call in which marks stand for values, so that its effects can be told apart from where those values go.
//!
//! A placeholder would not do: a shell takes its brackets for a glob, and a URL for an address.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const OPEN: char = '\u{E000}';
const CLOSE: char = '\u{E001}';

static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("{OPEN}([0-9]{{1,9}}){CLOSE}")).expect("the tests run it"));

/// The mark for the value with this number.
pub fn mark(number: usize) -> String {
    format!("{OPEN}{number}{CLOSE}")
}

/// The text without anything that could pass for a mark.
pub fn without_marks(text: &str) -> String {
    text.replace([OPEN, CLOSE], "\u{FFFD}")
}

/// Whether a value stands in the text.
pub fn is_marked(text: &str) -> bool {
    text.contains(OPEN)
}

/// The text with something else for each mark, by its number.
pub fn unmark(text: &str, mut with: impl FnMut(usize) -> String) -> String {
    MARK.replace_all(text, |found: &Captures| with(found[1].parse().unwrap_or(usize::MAX))).into()
}

//! The hosts and recipients that a call spells out.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::{Call, destination::of_url, marked::unmark};
use crate::shell;

/// A URL, a mail address, or a host's name or number.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r#"(?i)[a-z]+://[^\s"'<>`,;()]+|[\w.+~/\x{E000}\x{E001}-]*@[\w.\x{E000}\x{E001}-]*\w|"#,
        r"[\w.~/\x{E000}\x{E001}-]*[\w\x{E001}]\.[a-z]{2,}\b|\b\d{1,3}(\.\d{1,3}){3}\b"
    ))
    .expect("the tests run it")
});
/// A chat's id or a phone number.
static LONG_ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:^|[=:])(-?\+?\d{7,})$").expect("the tests run it"));
/// Whatever may name a chat in a sentence.
static ANY_ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[-+]?\d{4,}|[@#][\w-]+").expect("the tests run it"));

/// Endings of files, none of which ends a host's name.
const FILES: &str =
    "txt pdf doc docx odt rtf html eml ics csv tsv xls xlsx json yml yaml toml xml sql log env tmp js mjs ts png jpg";

/// Those in any string of a call, in small letters. A number in a sentence, such as an invoice's, is none.
pub fn addresses(call: &Call) -> BTreeSet<String> {
    let tokens = call.command().and_then(|command| shell::tokens(command).ok()).unwrap_or_default();
    let words = tokens.iter().map(|token| token.to_str().trim_matches(['"', '\''])).chain(call.strings());
    let ids = words.filter(|word| !word.contains(' ')).filter_map(|word| Some(LONG_ID.captures(word)?[1].into()));
    let named = call.strings().flat_map(|text| ADDRESS.find_iter(text)).filter_map(|word| address(word.as_str()));
    // These endings are also those of hosts.
    let is_file = |name: &String| {
        [".md", ".zip", ".py", ".sh"].iter().any(|ending| name.ends_with(ending)) && call.folder().join(name).is_file()
    };
    let is_title = |name: &String| {
        ["dr.", "mr.", "mrs.", "ms.", "prof."]
            .iter()
            .any(|title| name.strip_prefix(title).is_some_and(|rest| rest.len() > 3 && !rest.contains('.')))
    };
    named.filter(|name| !is_file(name) && !is_title(name)).chain(ids).collect()
}

/// What else in the sentences of a call may name a chat.
pub fn possible_ids(call: &Call) -> impl Iterator<Item = String> {
    call.strings().flat_map(|text| ANY_ID.find_iter(text)).map(|id| id.as_str().to_lowercase())
}

fn address(word: &str) -> Option<String> {
    let word = unmark(word, |_| "…".into()).to_lowercase();
    if word.contains("://") {
        return of_url(&word, "").map_or(Some(word), |place| place.addresses.into_iter().next());
    }
    let first = word.split('/').next().filter(|_| !word.contains('@')).unwrap_or(&word);
    let is_file = |(name, ending): (&str, &str)| name.is_empty() || FILES.split(' ').any(|known| known == ending);
    let is_folder = first != word && (!first.contains('.') || first == "..");
    (!first.rsplit_once('.').is_some_and(is_file) && !is_folder).then(|| first.into())
}

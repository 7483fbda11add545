//! A message to the owner's own words, in the one spelling that the patterns know.

use std::ops::Range;

use once_cell::sync::Lazy;
use regex::Regex;

use super::language::{LANGUAGES, SPELLING};

/// Pasted text is not the owner speaking, and neither is the time that the host puts in front.
static PASTED: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"(?s:```.*?```)|(?m:^\s*>.*)|^\[[^\]\n]*\]|^@\S+").expect("the tests run it"));
static QUOTED: Lazy<Regex> = Lazy::new(|| {
    Regex::new(r#"`[^`\n]*`|"[^"\n]*"|„[^“”"\n]*[“”"]|“[^”\n]*”|«[^»\n]*»|»[^«\n]*«|「[^」\n]*」|『[^』\n]*』"#)
        .expect("the tests run it")
});
static SENTENCE: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"(?:[^.!?;\n]|[.!?;][^\s.!?;])+[.!?;]*").expect("the tests run it"));

/// In lower case, without accents, apostrophes and symbols, and with ASCII punctuation and single spaces.
pub fn spoken(message: &str) -> String {
    // A quotation leaves a word behind, or "stop `nginx`" would be a bare "stop".
    let mut text = QUOTED.replace_all(&PASTED.replace_all(message, " "), " _ ").to_lowercase().replace('’', "'");
    for (pattern, replacement) in LANGUAGES.iter().flat_map(|language| &language.rewrites) {
        text = pattern.regex().replace_all(&text, replacement).into_owned();
    }
    let text = text.replace(['—', '–'], ", ").replace(" - ", ", ").replace('ß', "ss").replace('\r', "\n");
    let (mut plain, mut follows_space) = (String::with_capacity(text.len()), false);
    for c in text.chars().map(|c| SPELLING.get(&c).copied().unwrap_or(c)) {
        if c.is_whitespace() && c != '\n' {
            follows_space = true;
        } else if !"'*".contains(c) && (c.is_ascii() || c.is_alphanumeric()) {
            plain.push_str(plain.chars().next_back().map_or("", |last| gap(last, c, follows_space)));
            plain.push(c);
            follows_space = false;
        }
    }
    plain
}

/// Chinese has no spaces between words, so one between two of its characters is a pause.
fn gap(last: char, next: char, is_spaced: bool) -> &'static str {
    match (is_han(last), is_han(next)) {
        _ if last == '\n' || "\n,.!?;:".contains(next) => "",
        (_, true) if ",.!?;:".contains(last) => " ",
        (true, true) if is_spaced => ", ",
        (false, false) if is_spaced => " ",
        _ => "",
    }
}

/// Whether it is a Chinese character.
pub fn is_han(c: char) -> bool {
    ('\u{3400}'..='\u{9fff}').contains(&c)
}

/// Where each sentence is, without its closing marks, and whether it is a question.
pub fn sentences(spoken: &str) -> impl Iterator<Item = (Range<usize>, bool)> {
    SENTENCE.find_iter(spoken).map(|sentence| {
        let words = sentence.as_str().trim_end_matches(['.', '!', '?', ';', ',', ' ']);
        let end = sentence.start() + words.len();
        (end - words.trim_start().len()..end, sentence.as_str().ends_with('?'))
    })
}

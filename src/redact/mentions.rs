//! The spellings of a text that the owner names, such as `Tom`, `tom_baker` and `TBaker` for "Tom Baker".

use std::{collections::BTreeSet, ops::Range};

use regex::RegexBuilder;

use super::forms::is_common_word;
use crate::{detect::terms::Terms, label::Label};

/// The label of a name that the owner has hidden.
pub const HIDDEN_NAME: Label = Label::fixed("HIDDEN_NAME");
/// That of any other text.
pub const HIDDEN: Label = Label::fixed("HIDDEN");

/// Words in a name that say nothing of whose it is.
const FILLERS: &str = "mr mrs ms miss mx dr prof sir herr frau sr sra jr mme de del della di da dos du der den van von \
    la le el al bin ibn the and of for ltd llc inc gmbh co project";
/// What may end a sentence.
pub const CLOSING: [char; 8] = ['.', ',', ';', ':', '!', '?', '。', ' '];
const MOST_WORDS: usize = 5;
/// From this length on, a name without its spaces is no accident inside a longer word.
const SHORTEST_JOINED: usize = 8;
const SHORTEST_NUMBER: usize = 7;
const BETWEEN_DIGITS: &str = r"[ \-./()]{0,2}";

/// The ways to write one text.
pub struct Mentions {
    pub label: Label,
    /// They stand for all of it, in any case.
    pub whole: BTreeSet<String>,
    /// The words of a name, with a capital.
    pub parts: BTreeSet<String>,
    /// For what has no fixed spelling.
    pattern: Option<String>,
}

impl Mentions {
    pub fn of(text: &str) -> Self {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut mentions = Self { label: HIDDEN, whole: [text.clone()].into(), parts: BTreeSet::new(), pattern: None };
        let is_letter = |c: char| c.is_alphabetic() || " -'’,&".contains(c) || ('\u{300}'..'\u{370}').contains(&c);
        let is_name = text.chars().all(|c| is_letter(c) || (c == '.' && text.contains(' ')));
        if let Some(digits) = digits_of(&text) {
            let own = national(&digits).chars().map(String::from).collect::<Vec<_>>().join(BETWEEN_DIGITS);
            let prefix = if national(&digits) == digits {
                String::new()
            } else {
                format!(r"\+?\(?(?:\d{BETWEEN_DIGITS}){{0,5}}")
            };
            mentions.pattern = Some(prefix + &own);
            mentions.whole.insert(digits);
        } else if is_name && text.split(' ').filter(|word| is_telling(word)).count() <= MOST_WORDS {
            mentions.label = HIDDEN_NAME;
            let spellings = BTreeSet::from([without_accents(&text), without_accents(&with_digraphs(&text)), text]);
            let joined: Vec<_> = spellings.iter().filter_map(|name| mentions.add_name(name)).collect();
            mentions.pattern = (!joined.is_empty()).then(|| joined.join("|"));
        }
        mentions
    }

    /// Returns a pattern for the name inside a longer word, if it is long enough.
    fn add_name(&mut self, name: &str) -> Option<String> {
        let words: Vec<_> = name.split([' ', '-', '.', ',']).filter(|word| is_telling(word)).collect();
        self.whole.insert(name.into());
        self.parts.extend(words.iter().map(|word| capitalised(word)));
        let [first, .., last] = words[..] else { return None };
        for separator in [" ", ", ", "_", "-", ".", "+", ""] {
            self.whole.extend([&words[..], &[first, last], &[last, first]].map(|words| words.join(separator)));
        }
        let initial: String = first.chars().take(1).collect();
        self.whole.extend([".", ". ", "_"].map(|separator| [&initial, last].join(separator)));
        // A short one is often a word, as "show" is for Sam How.
        self.whole.extend((last.chars().count() > 4).then(|| initial + last));
        let joined = [first, last].map(regex::escape).join(r"[_.\-]?");
        (first.chars().count() + last.chars().count() >= SHORTEST_JOINED).then_some(joined)
    }

    /// Has `terms` find the spellings of the whole.
    pub fn add_whole_to(&self, terms: &mut Terms) {
        for form in &self.whole {
            // "Will" is no reason to hide every "will".
            let is_common = is_common_word(form);
            terms.add_word(&if is_common { capitalised(form) } else { form.clone() }, &self.label, is_common);
        }
        let compile = |pattern: &String| RegexBuilder::new(pattern).case_insensitive(true).build().ok();
        self.pattern.iter().filter_map(compile).for_each(|pattern| terms.add_pattern(pattern, &self.label));
    }

    /// Has them find the parts too.
    pub fn add_to(&self, terms: &mut Terms) {
        self.add_whole_to(terms);
        for part in &self.parts {
            terms.add_word(part, &self.label, is_common_word(part) || part.len() < 3);
        }
    }

    /// Has `terms` find the parts inside longer words, of which only those [`between_humps`] count.
    pub fn add_inner_to(&self, terms: &mut Terms) {
        let parts = self.parts.iter().filter(|part| part.len() > 2 && !is_common_word(part));
        for pattern in
            parts.filter_map(|part| RegexBuilder::new(&regex::escape(part)).case_insensitive(true).build().ok())
        {
            terms.add_pattern(pattern, &self.label);
        }
    }

    /// The same spellings in the usual cases, for a search that knows no case.
    pub fn in_each_case(&self) -> BTreeSet<String> {
        let titled = |form: &String| form.split_inclusive([' ', '_', '-', '.', '+']).map(capitalised).collect();
        let cases = |form: &String| [titled(form), form.clone(), form.to_lowercase(), form.to_uppercase()];
        let all = self.whole.iter().chain(&self.parts).flat_map(cases);
        all.filter(|form| !(is_common_word(form) || form.len() < 3) || *form == capitalised(form)).collect()
    }
}

fn is_telling(word: &str) -> bool {
    word.chars().count() > 1 && !FILLERS.split(' ').any(|filler| word.eq_ignore_ascii_case(filler))
}

/// Whether a stretch begins and ends with a word, or with a hump of one such as `TomNotes2`.
pub fn between_humps(text: &[u16], range: &Range<usize>) -> bool {
    [range.start, range.end].into_iter().all(|at| is_hump(text, at))
}

/// Whether a word, or a hump of one, begins or ends at `at`.
pub fn is_hump(text: &[u16], at: usize) -> bool {
    let letter = |at: usize| char::from_u32((*text.get(at)?).into()).filter(|c| c.is_alphanumeric() && *c < '\u{2E80}');
    let is_escape = at > 1 && text[at - 2] == u16::from(b'\\');
    let Some((before, after)) = at.checked_sub(1).and_then(letter).zip(letter(at)) else { return true };
    is_escape || before.is_numeric() != after.is_numeric() || (before.is_lowercase() && after.is_uppercase())
}

/// One spelling for the several that make no difference to the owner.
pub fn plain(text: &str) -> String {
    let words = || text.trim_end_matches(CLOSING).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    digits_of(text).map_or_else(words, |digits| national(&digits).into())
}

/// What a phone number keeps with or without its country's code.
fn national(digits: &str) -> &str {
    if (10..=13).contains(&digits.len()) { &digits[digits.len() - 9..] } else { digits }
}

/// Those of a long number, however it is grouped. The dots of an IP address are part of it.
fn digits_of(text: &str) -> Option<String> {
    let is_number = text.chars().all(|c| c.is_ascii_digit() || " +-./()".contains(c));
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    (is_number && digits.len() >= SHORTEST_NUMBER && text.parse::<std::net::IpAddr>().is_err()).then_some(digits)
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    let is_shouted = word == word.to_uppercase();
    first.chain(if is_shouted { letters.as_str().to_lowercase() } else { letters.as_str().into() }.chars()).collect()
}

fn without_accents(text: &str) -> String {
    let mut text = tokenizers::NormalizedString::from(text);
    let bare = text.nfd().filter(|c| !('\u{300}'..'\u{370}').contains(&c) && !"'’".contains(c));
    let strokes = [("ł", "l"), ("Ł", "L"), ("ø", "o"), ("Ø", "O"), ("đ", "d"), ("Đ", "D"), ("ı", "i"), ("æ", "ae")];
    strokes.iter().fold(bare.nfc().get().into(), |text: String, (letter, plain)| text.replace(letter, plain))
}

/// As German is typed without its letters.
fn with_digraphs(text: &str) -> String {
    let digraphs = [("ä", "ae"), ("ö", "oe"), ("ü", "ue"), ("Ä", "Ae"), ("Ö", "Oe"), ("Ü", "Ue")];
    digraphs.iter().fold(text.into(), |text: String, (letter, digraph)| text.replace(letter, digraph))
}

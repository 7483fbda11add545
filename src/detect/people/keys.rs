//! What a key or a column's name says about its values, however it is spelled.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::lists::{push_plain, sections};
use crate::detect::fold::{LETTER, SEPARATOR};

/// A section of `keys.txt`, which says what each is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Sure,
    Likely,
    Name,
    Part,
    Person,
    Party,
    Thing,
    Personal,
}

const KINDS: [(&str, Key); 8] = [
    ("sure", Key::Sure),
    ("likely", Key::Likely),
    ("name", Key::Name),
    ("part", Key::Part),
    ("person", Key::Person),
    ("party", Key::Party),
    ("thing", Key::Thing),
    ("personal", Key::Personal),
];

/// What stands before a role in "name of student" or `nombre_cliente`.
const NAME_OF: [&str; 8] = ["nameofthe", "nameof", "name", "nombredel", "nombre", "nomedo", "nome", "nom"];
/// These only stand in a key with `name`, or are too common in code to be read wherever they stand.
const RARELY_ALONE: [&str; 8] = ["account", "billing", "child", "display", "from", "host", "nick", "to"];

static KEYS: LazyLock<HashMap<&str, Key>> =
    LazyLock::new(|| sections(include_str!("keys.txt"), &KINDS).into_iter().collect());

/// Folded texts, one of which is in each key that may hold people.
pub(super) fn anchors() -> Vec<Vec<u8>> {
    let stems = [
        "name", "nom", "from\"", "from\\", "\"to\"", "\"to\\", "_by", "edby", "d by", "d_to", "edto", "d to", "kin\"",
        "kin:",
    ];
    let is_own =
        |word: &str| word.is_ascii() && !RARELY_ALONE.contains(&word) && !stems.iter().any(|stem| word.contains(stem));
    let words = KEYS.iter().filter(|(word, key)| !matches!(key, Key::Thing | Key::Personal) && is_own(word));
    let words: Vec<_> = words.map(|(word, _)| *word).collect();
    let shortest = words.iter().filter(|word| !words.iter().any(|other| other != *word && word.contains(other)));
    let other_scripts = [LETTER, SEPARATOR].into_iter().flat_map(|unit| b":\"\\".map(|end| vec![unit, unit, end]));
    stems.iter().chain(shortest).map(|word| word.as_bytes().to_vec()).chain(other_scripts).collect()
}

/// Whether a folded column name is surely or likely that of people.
pub(in crate::detect) fn is_name_column(name: &[u8]) -> bool {
    let has_stem =
        name.windows(3).any(|three| [b"nam", b"nom", b"ape"].iter().any(|stem| three.eq_ignore_ascii_case(*stem)));
    has_stem && str::from_utf8(name).is_ok_and(|name| matches!(Key::of(name), Some(Key::Sure | Key::Likely)))
}

impl Key {
    pub fn of(key: &str) -> Option<Self> {
        let (whole, starts) = words(key);
        let listed = |key: &str| KEYS.get(key).copied();
        let singular = |key: &str| listed(key).or_else(|| listed(key.strip_suffix('s')?));
        let with_name = |role: &str| match singular(role)? {
            Self::Person => Some(Self::Likely),
            // A user name is a login.
            Self::Party if role != "user" => Some(Self::Party),
            _ => None,
        };
        let of_tail = |tail: &str| {
            let own = singular(tail).filter(|key| !matches!(key, Self::Name | Self::Part));
            own.or_else(|| with_name(tail.strip_suffix("name").or(tail.strip_suffix("nm"))?))
        };
        let sure_tail = || {
            let mut tails = (1..whole.len().saturating_sub(6)).filter_map(|at| listed(whole.get(at..)?));
            tails.find(|key| matches!(key, Self::Sure | Self::Likely))
        };
        listed(&whole)
            .or_else(|| listed(&whole[*starts.last()?..]).filter(|key| *key == Self::Part && whole.ends_with("name")))
            .or_else(|| NAME_OF.iter().find_map(|start| with_name(whole.strip_prefix(start)?)))
            .or_else(|| starts[starts.len().saturating_sub(3)..].iter().find_map(|start| of_tail(&whole[*start..])))
            .or_else(sure_tail)
    }

    /// What one word in lower case is as a key.
    pub fn of_word(word: &str) -> Option<Self> {
        KEYS.get(word).copied()
    }
}

/// The words of `contactFirstName2` or `Contact first-name`, plain and joined, and where each starts.
fn words(key: &str) -> (String, Vec<usize>) {
    let (mut whole, mut starts, mut last) = (String::with_capacity(key.len()), Vec::new(), ' ');
    for letter in key.chars() {
        let is_possessive = matches!((last, letter), ('\'' | '’', 's' | 'S'));
        if letter.is_alphabetic() && !is_possessive {
            let starts_word = !last.is_alphabetic() || letter.is_uppercase() && last.is_lowercase();
            starts.extend(starts_word.then_some(whole.len()));
            push_plain(&mut whole, letter);
        }
        // An accent that stands by itself does not end a word.
        last = if matches!(letter, '\u{300}'..='\u{36F}') { last } else { letter };
    }
    (whole, starts)
}

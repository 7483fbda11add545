//! What the lists know of a word or a name, whatever its case and accents.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

/// How much a word on the list of given names says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Given {
    /// It is nothing but a name.
    Plain,
    /// It is also a word or a place: Will, Austin.
    AlsoWord,
}

const TITLES: [&str; 14] = [
    "mr",
    "mrs",
    "ms",
    "miss",
    "dr",
    "prof",
    "professor",
    "sir",
    "dame",
    "president",
    "senator",
    "sen",
    "gov",
    "governor",
];

static GIVEN: LazyLock<HashMap<&str, Given>> = LazyLock::new(|| {
    let entry =
        |word: &'static str| word.strip_suffix('?').map_or((word, Given::Plain), |name| (name, Given::AlsoWord));
    entries(include_str!("given-names.txt")).flat_map(str::split_whitespace).map(entry).collect()
});

static WELL_KNOWN: LazyLock<HashSet<String>> =
    LazyLock::new(|| entries(include_str!("well-known.txt")).map(|name| parts(name).join(" ")).collect());

/// The lines of a data file that are no comments.
pub(super) fn entries(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Whether a word is a given name, also one such as Will that has another meaning. Case and accents do not count.
pub fn is_given_name(word: &str) -> bool {
    given(&plain(word.chars())).is_some()
}

/// Takes a word in its [`plain`] form. Jean-Luc counts as Jean.
pub(super) fn given(word: &str) -> Option<Given> {
    GIVEN.get(word).copied().or_else(|| {
        let (first, second) = word.split_once('-')?;
        let joined = GIVEN.get([first, second].concat().as_str()).copied();
        joined.or_else(|| GIVEN.get(first).filter(|_| GIVEN.contains_key(second)).map(|_| Given::Plain))
    })
}

/// Whether a name is a public figure's. Case, accents, the dots of initials, a title and a possessive do not count.
pub fn is_well_known(name: &str) -> bool {
    let name = name.trim_end();
    let name = ["'s", "’s", "'S", "'", "’"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    let parts = parts(name);
    let titles = parts.iter().take_while(|part| TITLES.contains(&part.as_str())).count();
    (0..=titles).any(|skipped| WELL_KNOWN.contains(&parts[skipped..].join(" ")))
}

fn parts(name: &str) -> Vec<String> {
    plain(name.chars())
        .split([' ', '.', '-', '\n', '\r', '\t'])
        .filter(|part| !part.is_empty())
        .map(Into::into)
        .collect()
}

/// In lower case, and Latin letters without their accents.
pub(super) fn plain(text: impl Iterator<Item = char>) -> String {
    /// The base letters of U+00E0 to U+017F.
    const BASES: &[u8; 160] = b"aaaaaaaceeeeiiiidnooooo/ouuuuytyaaaaaaccccccccddddeeeeeeeeeegggggggghhhhiiiiiiiiii\
        iijjkkkllllllllllnnnnnnnnnoooooooorrrrrrssssssssttttttuuuuuuuuuuuuwwyyyzzzzzzs";
    let base = |letter: char| match letter {
        '\u{E0}'..='\u{17F}' => Some(BASES[letter as usize - 0xE0].into()),
        '\u{300}'..='\u{36F}' => None,
        'ș' => Some('s'),
        'ț' => Some('t'),
        '’' => Some('\''),
        _ => Some(letter),
    };
    text.flat_map(char::to_lowercase).filter_map(base).collect()
}

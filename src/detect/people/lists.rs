//! What the lists know of a word or a name, whatever its case and accents.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use crate::detect::sieve::Sieve;

/// How much a word on the list of given names says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Given {
    /// It is nothing but a name.
    Plain,
    /// It is also a word or a place: Will, Austin.
    AlsoWord,
}

/// A section of `words.txt`, which says what each is for.
#[derive(Clone, Copy)]
pub(super) enum Class {
    Ordinary,
    Thing,
    Filler,
    Title,
    Office,
    Particle,
    PlacePrefix,
    PlaceOrProduct,
    MostlyName,
    NotBeforeName,
    AfterName,
    PersonalPronoun,
    Mailbox,
    Firm,
    Surname,
}

const CLASSES: [(&str, Class); 15] = [
    ("ordinary", Class::Ordinary),
    ("thing", Class::Thing),
    ("filler", Class::Filler),
    ("title", Class::Title),
    ("office", Class::Office),
    ("particle", Class::Particle),
    ("place prefix", Class::PlacePrefix),
    ("place or product", Class::PlaceOrProduct),
    ("mostly name", Class::MostlyName),
    ("not before name", Class::NotBeforeName),
    ("after name", Class::AfterName),
    ("personal pronoun", Class::PersonalPronoun),
    ("mailbox", Class::Mailbox),
    ("firm", Class::Firm),
    ("surname", Class::Surname),
];

/// All that the lists say of one word.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub given: Option<Given>,
    classes: u16,
}

impl Entry {
    /// Takes a word in its [`plain`] form. Jean-Luc counts as a given name.
    pub fn of(word: &str) -> Self {
        let listed = |word: &str| WORDS.get(word.as_bytes()).copied();
        listed(word).unwrap_or_else(|| {
            let Some((first, second)) = word.split_once('-') else { return Self::default() };
            let joined = listed(&[first, second].concat());
            joined.unwrap_or_else(|| match (listed(first), listed(second)) {
                (Some(first), Some(second)) if first.given.and(second.given).is_some() => {
                    Self { given: Some(Given::Plain), classes: 0 }
                }
                (Some(first), Some(second)) => Self { given: None, classes: first.classes & second.classes },
                _ => Self::default(),
            })
        })
    }

    /// The same for a word of ASCII letters in any case.
    pub fn of_letters(word: &[u8]) -> Self {
        let mut buffer = [0; 32];
        let Some(small) = buffer.get_mut(..word.len()) else { return Self::default() };
        small.iter_mut().zip(word).for_each(|(slot, letter)| *slot = letter | 0x20);
        WORDS.get(&*small).copied().unwrap_or_default()
    }

    pub fn is(self, class: Class) -> bool {
        self.classes & 1 << class as u16 != 0
    }

    /// Whether the word ends a name in running text.
    pub fn is_no_name(self) -> bool {
        self.is(Class::Ordinary) || self.is(Class::Thing) || self.is(Class::Title)
    }
}

static WORDS: LazyLock<HashMap<&[u8], Entry>> = LazyLock::new(|| {
    let mut words = HashMap::<_, Entry>::default();
    for word in entries(include_str!("given-names.txt")).flat_map(str::split_whitespace) {
        let (name, given) = word.strip_suffix('?').map_or((word, Given::Plain), |name| (name, Given::AlsoWord));
        words.entry(name.as_bytes()).or_default().given = Some(given);
    }
    for (word, class) in sections(include_str!("words.txt"), &CLASSES) {
        words.entry(word.as_bytes()).or_default().classes |= 1 << class as u16;
    }
    words
});

pub(super) static GIVEN: LazyLock<Sieve> =
    LazyLock::new(|| WORDS.iter().filter(|(_, entry)| entry.given.is_some()).map(|(word, _)| word).collect());

/// The last words of the public figures' names.
pub(super) static FAMOUS: LazyLock<Sieve> =
    LazyLock::new(|| WELL_KNOWN.iter().filter_map(|name| name.rsplit(' ').next()).collect());

static WELL_KNOWN: LazyLock<HashSet<String>> =
    LazyLock::new(|| entries(include_str!("well-known.txt")).map(|name| parts(name).join(" ")).collect());

/// The lines of a data file that are no comments.
fn entries(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Each word of a data file, with the kind that the `[heading]` above it stands for.
pub(in crate::detect) fn sections<Kind: Copy>(file: &'static str, kinds: &[(&str, Kind)]) -> Vec<(&'static str, Kind)> {
    let (mut words, mut kind) = (Vec::new(), None);
    for line in entries(file) {
        if let Some(heading) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            kind = kinds.iter().find(|(name, _)| *name == heading).map(|(_, kind)| *kind);
        } else {
            let kind = kind.expect("every section of a data file has a kind");
            words.extend(line.split_whitespace().map(|word| (word, kind)));
        }
    }
    words
}

/// Whether a word is a given name, also one such as Will that has another meaning. Case and accents do not count.
pub fn is_given_name(word: &str) -> bool {
    Entry::of(&plain(word.chars())).given.is_some()
}

/// The same for one that has no other meaning.
pub fn is_plain_given_name(word: &str) -> bool {
    word.len() > 2 && Entry::of(&plain(word.chars())).given == Some(Given::Plain)
}

/// Whether a text is at most one word, which names no firm and no thing.
pub fn may_be_surname(word: &str) -> bool {
    let entry = Entry::of(&plain(word.chars()));
    !word.contains(' ') && !entry.is_no_name() && !entry.is(Class::Firm)
}

/// Whether a name is a public figure's. Case, accents, the dots of initials, a title and a possessive do not count.
pub fn is_well_known(name: &str) -> bool {
    let name = name.trim_end();
    let name = ["'s", "’s", "'S", "'", "’"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    let parts = parts(name);
    let titles = parts
        .iter()
        .take_while(|part| [Class::Title, Class::Office].iter().any(|class| Entry::of(part).is(*class)))
        .count();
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
pub(in crate::detect) fn plain(text: impl Iterator<Item = char>) -> String {
    let mut plain = String::with_capacity(32);
    text.for_each(|letter| push_plain(&mut plain, letter));
    plain
}

#[inline]
pub(super) fn push_plain(plain: &mut String, letter: char) {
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
    if letter.is_ascii() {
        plain.push(letter.to_ascii_lowercase());
    } else {
        plain.extend(letter.to_lowercase().filter_map(base));
    }
}

//! Keys of any vendor: a value that looks generated, under a name that says what it is or behind a prefix of its own.

use std::{ops::Range, sync::LazyLock};

use foldhash::HashMap;

use super::{
    count,
    wording::{is_name, is_scrambled, pieces},
};
use crate::detect::{
    fold::byte_set,
    is_word,
    pattern::Pattern,
    people::sections,
    validate::{is_prompt, rarity, tail},
};

/// Of a run that may be a key.
pub(in crate::detect) const SHORTEST: usize = 14;
const LONGEST: usize = 600;
/// How far back its name is looked for.
const REACH: usize = 96;
const PUBLIC_KEYS: [&[u8]; 5] = [b"AAAAB3Nza", b"AAAAC3Nza", b"AAAAE2VjZ", b"MIIBIjANBg", b"MFkwEwYH"];

/// A section of `random.txt`, which says what each is for.
#[derive(Clone, Copy, PartialEq)]
enum Word {
    Secret,
    Other,
    Property,
    Filler,
    Vendor,
    Id,
}

const KINDS: [(&str, Word); 6] = [
    ("secret", Word::Secret),
    ("other", Word::Other),
    ("property", Word::Property),
    ("filler", Word::Filler),
    ("vendor", Word::Vendor),
    ("id", Word::Id),
];

/// A bit for each kind that a word is of.
static WORDS: LazyLock<HashMap<&[u8], u8>> = LazyLock::new(|| {
    let mut words = HashMap::<_, u8>::default();
    for (word, kind) in sections(include_str!("random.txt"), &KINDS) {
        *words.entry(word.as_bytes()).or_default() |= 1 << kind as u8;
    }
    words
});

/// As a manual or a comment says what the value before it is.
static NAMED_AFTER: LazyLock<Pattern> = LazyLock::new(|| {
    let source =
        r#"(?i)[`'"\\\],;]{0,4} (as|into|in|is|//|#) [a-z *]{0,20}(api|access|secret|private|auth) (key|token)"#;
    source.to_owned().into()
});

#[derive(Clone, Copy)]
struct Kinds(u8);

impl Kinds {
    fn of(word: &[u8]) -> Self {
        let mut small = [0; 16];
        small.iter_mut().zip(word).for_each(|(slot, letter)| *slot = letter.to_ascii_lowercase());
        Self(small.get(..word.len()).and_then(|small| WORDS.get(small)).copied().unwrap_or_default())
    }

    fn has(self, kind: Word) -> bool {
        self.0 & 1 << kind as u8 != 0
    }
}

/// What the words before a value say of it.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Secret,
    /// It is called a key and no more, as a record's or a cache's is too.
    Key,
    Vendor,
    Other,
    Nothing,
}

fn in_token(byte: u8) -> bool {
    const TOKEN: [bool; 256] = byte_set(&[
        (b'0', b'9'),
        (b'A', b'Z'),
        (b'a', b'z'),
        (b'+', b'+'),
        (b'-', b'/'),
        (b'_', b'_'),
        (b'~', b'~'),
        (b'%', b'%'),
    ]);
    TOKEN[usize::from(byte)]
}

/// The key of which a run is all or a part, if it is one.
pub(in crate::detect) fn key_at(view: &[u8], run: Range<usize>) -> Option<Range<usize>> {
    let start = run.start - tail(&view[..run.start], LONGEST, in_token).len();
    let end = run.end + count(&view[run.end..view.len().min(run.end + LONGEST)], in_token);
    let end = end - tail(&view[start..end], 3, |byte| byte == b'.').len();
    if view[start..].starts_with(b"//") && view[..start].ends_with(b":") {
        return in_url(view, start + 2..end, run);
    }
    let padding = count(&view[end..], |byte| byte == b'=');
    let (token, after) = (&view[start..end], &view[end + padding..]);
    if token.len() > LONGEST
        || padding > 2
        || view[..start].ends_with(b" h1:")
        || after.first().is_some_and(|next| b"(@".contains(next) || (padding > 0 && is_word(*next)))
    {
        return None;
    }
    let is_hex = token.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-');
    let words = || {
        token
            .split(|byte| *byte == b'-')
            .filter(|part| part.len() > 2 && part.iter().all(u8::is_ascii_lowercase))
            .count()
    };
    let is_key = match naming(&view[..start]) {
        Naming::Other => false,
        Naming::Secret => is_generated(token),
        Naming::Key => is_generated(token) && words() < 2 && !(is_hex && token.contains(&b'-')) && token.len() >= 20,
        Naming::Vendor => is_generated(token) && token.len() >= 20,
        Naming::Nothing => {
            ((!is_hex && has_own_prefix(token)) || (token.len() >= 24 && NAMED_AFTER.longest(after).0.is_some()))
                && is_generated(token)
        }
    };
    is_key.then_some(start..end + padding)
}

/// Before the host, or the last part of a webhook's path. `rest` follows the `//`.
fn in_url(view: &[u8], rest: Range<usize>, run: Range<usize>) -> Option<Range<usize>> {
    let (url, after) = (&view[rest.clone()], &view[rest.end..]);
    let Some(slash) = memchr::memrchr(b'/', url) else {
        let password = after.strip_prefix(b":").map_or(0, |password| 1 + count(password, in_token));
        return (after.get(password) == Some(&b'@') && is_generated(url)).then_some(rest);
    };
    let last = rest.start + slash + 1..rest.end;
    let says_so = |part: &[u8]| {
        matches!(
            part,
            b"hook" | b"hooks" | b"webhook" | b"webhooks" | b"key" | b"apikey" | b"token" | b"infura" | b"alchemy"
        )
    };
    let is_named = url[..slash].split(|byte| b"./".contains(byte)).any(says_so);
    (is_named && run.end > last.start && last.len() >= 20 && is_generated(&view[last.clone()])).then_some(last)
}

/// Whether a token is no name, path, file or public key.
fn is_generated(token: &[u8]) -> bool {
    let parts = || token.split(|&byte| !is_word(byte));
    let is_file = token
        .rsplit(|byte| *byte == b'.')
        .next()
        .is_some_and(|ending| ending.len() <= 4 && ending.iter().any(u8::is_ascii_lowercase));
    let folder =
        token.split(|byte| *byte == b'/').find(|folder| !folder.is_empty()).filter(|folder| folder.len() < token.len());
    let is_path = folder.is_some_and(|folder| {
        folder.len() > 2 && folder.iter().all(|byte| byte.is_ascii_lowercase() || b"._-".contains(byte))
    });
    let is_wallet = token.len() == 42 && token.starts_with(b"0x");
    let is_uuid = token.len() == 36 && parts().count() == 5;
    let is_odd = |part: &&[u8]| {
        let switches = || part.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
        !is_name(part)
            || (part.len() >= 12
                && (part.iter().all(u8::is_ascii_hexdigit) || rarity(part) > if switches() > 2 { 10 } else { 40 }))
    };
    let odd: usize = parts().filter(is_odd).map(<[u8]>::len).sum();
    let has_long_part = parts().any(|part| part.len() >= 11) || (token.len() >= 24 && is_scrambled(token));
    (is_uuid || (odd >= 12 && odd * 3 > token.len() && has_long_part))
        && !(is_file || is_path || is_wallet || is_prompt(token) || token.starts_with(b"sha"))
        && !PUBLIC_KEYS.iter().any(|start| token.starts_with(start))
}

/// As vendors mark their keys: a few short words, and then more random letters than an id has.
fn has_own_prefix(token: &[u8]) -> bool {
    let (mut body, mut is_told) = (token, false);
    while let Some(sign) = body.iter().take(13).position(|byte| b"_-.".contains(byte)) {
        let (word, kinds) = (&body[..sign], Kinds::of(&body[..sign]));
        let is_plain = word.iter().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
            || word.iter().all(u8::is_ascii_uppercase);
        if body.len() == token.len()
            && (kinds.has(Word::Id) || kinds.has(Word::Other) || word.len() < 2 || !word[0].is_ascii_alphabetic())
        {
            return false;
        }
        if !is_plain || body.len() + 24 < token.len() {
            break;
        }
        is_told |= kinds.has(Word::Secret)
            || kinds.has(Word::Vendor)
            || matches!(word, b"live" | b"test" | b"prod" | b"tok" | b"sec");
        body = &body[sign + 1..];
    }
    let is_mixed = [u8::is_ascii_lowercase, u8::is_ascii_uppercase].iter().all(|class| body.iter().any(class));
    let longest = body.split(|&byte| !is_word(byte)).map(<[u8]>::len).max().unwrap_or_default();
    body.len() < token.len()
        && !body.contains(&b'/')
        && if is_told { longest >= 20 } else { is_mixed && body.len() >= 30 && longest >= 20 }
}

/// What the name of the field, flag, header or call says to which a value is given.
fn naming(before: &[u8]) -> Naming {
    let near = &before[before.len().saturating_sub(2 * REACH)..];
    let before = &before[before.len().saturating_sub(REACH)..];
    let joint = tail(before, 48, |byte| !is_word(byte) && !b";}&".contains(&byte));
    // A plan shows the old value before the new one.
    if let Some(old) = before.strip_suffix(b"\" -> \"").map(|old| &old[..old.len() - tail(old, REACH, in_token).len()])
    {
        return naming(old);
    }
    let above = joint.iter().position(|byte| *byte == b'\n').map(|end| &joint[..end]);
    if above.is_some_and(|rest| !rest.iter().any(|byte| b":=(>[".contains(byte))) {
        return Naming::Nothing;
    }
    let is_listed = joint.contains(&b',');
    let name = tail(&before[..before.len() - joint.len()], REACH, |byte| !b",;{}&\n?".contains(&byte));
    // The argument before it may be its name, if that is a string.
    let is_named = !is_listed || matches!(joint, [b'"' | b'\'' | b'\\', ..]);
    let own = if is_named { by_words(name, joint.iter().any(|byte| b":=(>|".contains(byte))) } else { Naming::Nothing };
    let by_callee = || {
        let open = memchr::memrchr3(b'(', b')', b'\n', near).filter(|open| is_listed && near[*open] == b'(')?;
        let callee = tail(&near[..open], REACH, |byte| is_word(byte) || b"._=".contains(&byte));
        matches!(by_words(callee, true), Naming::Secret | Naming::Vendor).then_some(Naming::Vendor)
    };
    if own == Naming::Nothing { by_callee().unwrap_or(own) } else { own }
}

/// By the last words of a text. `is_set` says that a sign such as `=` joins them to the value.
fn by_words(text: &[u8], is_set: bool) -> Naming {
    let name = tail(text, REACH, |byte| is_word(byte) || b"_-".contains(&byte));
    // Most long runs are ids.
    if name.ends_with(b"_id") {
        return Naming::Other;
    }
    if is_set && name.len() > 5 && (name.ends_with(b"API") || name.ends_with(b"api")) && is_word(name[name.len() - 4]) {
        return Naming::Vendor;
    }
    // From last to first.
    let mut words = [&b""[..]; 8];
    for word in pieces(text) {
        words.rotate_right(1);
        words[0] = word;
    }
    let (own, any) = (pieces(name).count(), |words: &[&[u8]], kind| words.iter().any(|word| Kinds::of(word).has(kind)));
    let (mut unknown, mut has_vendor) = (0, false);
    for (index, word) in words.iter().enumerate().take_while(|(_, word)| !word.is_empty()) {
        let (kinds, earlier) = (Kinds::of(word), &words[index + 1..]);
        if kinds.has(Word::Secret) {
            let is_bare = index == 0
                && own == 1
                && matches!(&*word.to_ascii_lowercase(), b"key" | b"keys")
                && !name.starts_with(b"--");
            let qualifiers =
                if is_bare { earlier } else { &earlier[..own.saturating_sub(index).clamp(1, 3).min(earlier.len())] };
            return match () {
                () if any(qualifiers, Word::Other)
                    || text[..text.len() - name.len()].ends_with(b"::") && !name.contains(&b'_') =>
                {
                    Naming::Other
                }
                () if is_bare && !any(earlier, Word::Vendor) => Naming::Key,
                () => Naming::Secret,
            };
        }
        if !has_vendor && (kinds.has(Word::Other) || (kinds.has(Word::Property) && unknown == 0)) {
            return Naming::Other;
        }
        if kinds.has(Word::Vendor) {
            has_vendor |= unknown <= usize::from(is_set);
        } else if !kinds.has(Word::Filler) && (word.len() > 2 || !word[0].is_ascii_digit()) {
            // Further back than its own name, a word says less.
            if index >= own.min(3) && unknown > 0 {
                break;
            }
            unknown += 1;
        }
    }
    if has_vendor { Naming::Vendor } else { Naming::Nothing }
}

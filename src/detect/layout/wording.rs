//! Tells words and code, as people write them, from what a generator makes.

use super::count;
use crate::detect::{
    is_word,
    validate::{is_listed, rarity},
};

/// Code that gets a password says so with one of these.
#[rustfmt::skip]
const CODE_WORDS: &[&str] = &[
    "password", "passwords", "passwd", "pass", "passphrase", "secret", "secrets", "token", "credential", "credentials",
    "creds", "auth", "config", "conf", "settings", "options", "opts", "params", "args", "argv", "kwargs", "self", "this",
    "environ", "getenv", "value", "string", "null", "none", "undefined", "optional", "request", "data", "text", "input",
];
const SHORT_CODE_WORDS: &[&str] = &["pw", "pwd", "key", "env", "cfg", "str", "get", "req", "ctx", "var", "api", "url"];

/// No list for passphrases has these, and few sentences or commands lack them.
#[rustfmt::skip]
const SENTENCE_WORDS: &[&str] = &[
    "the", "and", "for", "not", "with", "from", "your", "you", "are", "was", "has", "have", "must", "should", "cannot",
    "does", "will", "that", "when", "too", "required", "invalid", "incorrect", "please", "enter", "here", "characters",
    "use", "used", "only", "see", "new", "reset", "changed", "expired", "failed", "der", "die", "das", "ist", "mot", "passe",
];
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "psql", "mysql", "npm", "npx", "node", "yarn", "pnpm", "docker", "make", "cargo", "python", "python3", "bash", "sudo",
    "java", "bundle", "rails",
];

/// The words and numbers in `text`: `readX509Token` has four.
pub(super) fn pieces(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        text = &text[count(text, |byte| !is_word(byte))..];
        let is_small = |byte: u8| is_word(byte) && !byte.is_ascii_digit() && !byte.is_ascii_uppercase();
        let capitals = count(text, |byte| byte.is_ascii_uppercase());
        let length = match (capitals, count(&text[capitals..], is_small)) {
            (0, 0) => count(text, |byte| byte.is_ascii_digit()),
            (0 | 1, small) | (_, small @ 0) => capitals + small,
            _ => capitals - 1,
        };
        text.split_off(..length).filter(|piece| !piece.is_empty())
    })
}

fn runs(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_word(byte)).filter(|run| !run.is_empty())
}

/// Whether a run of letters and digits could be a word, a number or a name in code.
pub(super) fn is_name(run: &[u8]) -> bool {
    let is_numbered = matches!(run, [first, .., last] if !first.is_ascii_digit() && last.is_ascii_digit());
    match pieces(run).count() {
        1 if run.len() >= 12 => rarity(run) <= 25,
        0 | 1 => true,
        2 if is_numbered => true,
        pieces => run.len() >= 3 * pieces,
    }
}

/// Whether a value is mostly unlike names, or has every kind of character and no word.
pub(super) fn is_scrambled(value: &[u8]) -> bool {
    let odd: usize = runs(value).filter(|run| !is_name(run)).map(<[u8]>::len).sum();
    let all: usize = runs(value).map(<[u8]>::len).sum();
    let is_a_word = |piece: &[u8]| piece.len() >= 3 && rarity(piece) < 0;
    odd * 2 > all || (is_mixed(value) && (odd * 4 > all || !pieces(value).any(is_a_word)))
}

/// Whether a value has digits, small letters and capitals, as most sites ask.
pub(super) fn is_mixed(value: &[u8]) -> bool {
    [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase].iter().all(|class| value.iter().any(class))
}

/// Whether a value has a word that code uses for a password or for where it is kept.
pub(super) fn has_code_word(value: &[u8]) -> bool {
    let is_compound = |word: &[u8]| word.windows(5).any(|part| is_listed(part, &["passw", "tpass"]));
    pieces(value).any(|word| is_listed(word, CODE_WORDS) || is_compound(word))
        || (pieces(value).any(|word| is_listed(word, SHORT_CODE_WORDS)) && !is_random(value))
}

/// Three words or more, all capitalised alike, with one sign between each two and a number at most.
pub(super) fn is_passphrase(value: &[u8]) -> bool {
    let Some(&sign) = value.iter().find(|&&byte| !is_word(byte)) else { return false };
    if has_code_word(value) {
        return false;
    }
    let mut cases = Vec::new();
    for word in value.split(|&byte| byte == sign) {
        let (letters, digits) = word.split_at(count(word, |byte| byte.is_ascii_alphabetic()));
        let is_telling = [SENTENCE_WORDS, COMMANDS].iter().any(|list| is_listed(letters, list));
        if word.is_empty() || digits.len() > 4 || !digits.iter().all(u8::is_ascii_digit) || (is_telling && sign != b'-')
        {
            return false;
        }
        match letters {
            [] => {}
            [first, second, _, ..]
                if pieces(letters).count() == 1 && !is_listed(letters, &["your", "here", "example"]) =>
            {
                cases.push((first.is_ascii_uppercase(), second.is_ascii_uppercase()));
            }
            _ => return false,
        }
    }
    // `DB_ADMIN_LOGIN` is a constant.
    cases.len() >= 3 && cases.iter().all(|case| *case == cases[0]) && !(sign == b'_' && cases[0].1) && sign != b'/'
}

/// Whether the words after a variable's value could be a command that is run with it.
pub(super) fn has_command(words: &[u8]) -> bool {
    runs(words).any(|word| is_listed(word, COMMANDS))
}

/// Whether a value reads as an expression, a type or a template, which may go on in the next line.
pub(super) fn is_code(value: &[u8]) -> bool {
    is_well_formed(value) && (!is_random(value) || has_code_word(value))
}

/// Whether a value is unlike words and code, by its letters or by its signs.
pub(super) fn is_random(value: &[u8]) -> bool {
    is_scrambled(value) || is_unreadable(value)
}

/// Whether a value has more that is rare in a line of code than its words make up for. A short password with no digit
/// can be well formed, and have only runs that could be names.
fn is_unreadable(value: &[u8]) -> bool {
    let has_vowel = |piece: &[u8]| piece.iter().any(|byte| b"aeiouy".contains(&byte.to_ascii_lowercase()));
    let words = pieces(value).filter(|piece| piece.len() >= 4 && has_vowel(piece) && rarity(piece) < 0).count();
    let odd_pieces = pieces(value).filter(|piece| match piece {
        [b'0'..=b'9', ..] => false,
        [first] | [first, _] => first.is_ascii_uppercase(),
        _ => !has_vowel(piece) || rarity(piece) > 15,
    });
    let body = value.strip_suffix(b",").or(value.strip_suffix(b";")).unwrap_or(value);
    let is_generic = body.ends_with(b">") && body.contains(&b'<');
    let odd_signs = (0..body.len()).filter(|&at| {
        let is_spaced = body.get(at + 1) == Some(&b' ');
        let is_odd = b"+*=|?;,&!~^".contains(&body[at]) || (b"<>".contains(&body[at]) && !is_generic);
        let is_loose = b".:-/".contains(&body[at])
            && !body.get(at + 1).is_some_and(|&next| is_word(next) || b"_:>./".contains(&next));
        (is_odd || is_loose) && !is_spaced
    });
    let is_open = body.last().is_some_and(|last| b"([{".contains(last));
    let has_both_cases = value.iter().any(u8::is_ascii_lowercase) && value.iter().any(u8::is_ascii_uppercase);
    let oddities = odd_pieces.count() + odd_signs.count() + usize::from(is_open);
    oddities + usize::from(words == 0 && has_both_cases) >= 2 + 2 * words
}

/// Whether brackets pair up, and each sign stands where some language has it.
fn is_well_formed(value: &[u8]) -> bool {
    let (mut open, mut at) = (Vec::new(), 0);
    while let Some(&byte) = value.get(at) {
        let (before, rest) = (at.checked_sub(1).map_or(b' ', |last| value[last]), &value[at + 1..]);
        let next = rest.first().copied().unwrap_or(b' ');
        let is_spaced = before == b' ' && next == b' ';
        let fits = match byte {
            b'(' | b'[' | b'{' => {
                open.push(byte);
                true
            }
            b')' | b']' | b'}' => match open.pop() {
                Some(opener) => byte - 1 == opener || byte == opener + 2,
                None => at > 0 && rest.iter().all(|byte| b")]},;: {".contains(byte)),
            },
            b'"' | b'\'' | b'`' => match rest.iter().position(|&other| other == byte) {
                Some(length) => {
                    at += length + 1;
                    (!is_word(before) || b"bfru".contains(&before)) && !value.get(at + 1).is_some_and(|&b| is_word(b))
                }
                // A lifetime.
                None => byte == b'\'' && b"&<".contains(&before),
            },
            b'#' => before == b'.' || next == b'{',
            b'@' | b'$' | b'%' => !is_word(before) || next == b'{' || (byte == b'%' && rest.is_empty()),
            b'!' => !is_word(before) || !is_word(next),
            b'^' | b'~' | b'\\' => is_spaced || at == 0,
            b'&' | b';' => !(is_word(before) && is_word(next)),
            _ => !(before == b')' && is_word(byte)),
        };
        if !fits {
            return false;
        }
        at += 1;
    }
    open.is_empty() || value.last().is_some_and(|last| b"([{,".contains(last)) || value.contains(&b' ')
}

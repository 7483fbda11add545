//! Whether a value is a secret, or stands in one's place.

use super::{
    Bounds, Kind, count,
    wording::{has_code_word, has_command, is_code, is_mixed, is_name, is_passphrase, is_random, is_scrambled},
};
use crate::detect::{
    escapes,
    fold::{DISGUISED, SEPARATOR},
    is_word,
    validate::{NON_VALUES, is_listed, is_location, is_prompt, rarity},
};

/// The rules judge shorter values.
const SHORTEST: usize = 8;

const TEMPLATES: [(&[u8], &[u8]); 7] =
    [(b"${", b"}"), (b"$(", b")"), (b"{{", b"}}"), (b"#{", b"}"), (b"%(", b")"), (b"<%", b"%>"), (b"{%", b"%}")];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Secret,
    /// It is one if a rule takes any part of it for one.
    Possible,
}

pub(super) fn judge(value: &[u8], bounds: Bounds, kind: Kind) -> Option<Verdict> {
    if value.len() < 4 || !value.iter().any(|&byte| is_word(byte)) || is_stand_in(value) || is_foreign(value) {
        return None;
    }
    if bounds == Bounds::Word && value.windows(2).any(|pair| pair == b"\\ ") {
        let meant: Vec<_> = value.iter().copied().filter(|&byte| byte != b'\\').collect();
        return judge(&meant, bounds, kind);
    }
    if !matches!(bounds, Bounds::Enclosed | Bounds::Field)
        && value.strip_suffix(b"()").is_some_and(|name| name.len() <= 12 && is_path(name))
    {
        return None;
    }
    let has_space = value.contains(&b' ');
    let is_made_up = if bounds == Bounds::Guessed {
        kind != Kind::Token && !has_space && is_mixed(value) && is_scrambled(value) && !is_code(value)
    } else if is_passphrase(value) {
        kind == Kind::Password || (kind == Kind::Secret && bounds == Bounds::Variable)
    } else if has_space {
        kind == Kind::Password && is_spaced_password(value, bounds)
    } else {
        let is_no_code = || !is_code(value) && (is_random(value) || !has_code_word(value));
        match kind {
            Kind::Password => is_no_code() || is_plain_password(value, bounds),
            Kind::Secret | Kind::Token if bounds == Bounds::Variable => is_no_code(),
            Kind::Secret => is_scrambled(value) && !has_code_word(value),
            Kind::Token => false,
        }
    };
    if is_made_up && value.len() >= SHORTEST {
        return Some(Verdict::Secret);
    }
    let may_be_syntax = match bounds {
        Bounds::Field | Bounds::Variable => false,
        Bounds::Enclosed => has_space && !is_scrambled(value),
        Bounds::Line => has_space || value.last().is_some_and(|last| b",;.)]}".contains(last)),
        Bounds::Word | Bounds::Guessed => true,
    };
    (!may_be_syntax).then_some(Verdict::Possible)
}

/// Whether a value that could be code is unlikely to be, where it stands.
fn is_plain_password(value: &[u8], bounds: Bounds) -> bool {
    let is_data = !matches!(bounds, Bounds::Line | Bounds::Word) || memchr::memchr_iter(b'-', value).count() > 1;
    let has_syntax = value.iter().any(|byte| b".([{<$%/".contains(byte));
    let is_reference = matches!(value, [b'$' | b'%', ..] | [.., b')' | b']']);
    let has_number = value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_lowercase);
    // A capitalised word is a label, in some language.
    let is_label = value[0].is_ascii_uppercase() && value[1..].iter().all(u8::is_ascii_lowercase) && rarity(value) < 0;
    let is_letters = value.iter().all(u8::is_ascii_alphabetic) && !is_label && !is_listed(value, NON_VALUES);
    if is_data && has_number && !is_code(value) {
        return true;
    }
    is_data
        && (is_letters || (has_number && !has_syntax) || (is_mixed(value) && !is_reference))
        && !has_code_word(value)
}

/// A value with spaces is a message or code, unless it starts with what is neither, or a variable is set to it.
fn is_spaced_password(value: &[u8], bounds: Bounds) -> bool {
    let first = &value[..count(value, |byte| byte != b' ')];
    let is_plain = value.iter().all(|&byte| is_word(byte) || byte == b' ');
    let starts_made_up = first.len() >= SHORTEST && is_scrambled(first) && !is_code(first);
    let is_sentence = bounds == Bounds::Variable && is_plain && !has_command(value);
    (is_scrambled(value) || starts_made_up || is_sentence) && !has_code_word(value)
}

/// Colour codes and text in a script without spaces have bounds of their own.
fn is_foreign(value: &[u8]) -> bool {
    value.windows(2).any(|pair| pair == [DISGUISED, b'['])
        || value.windows(3).any(|run| run == [SEPARATOR; 3])
        || value.iter().any(|&byte| byte < b' ' && byte != DISGUISED)
}

/// A mask, a placeholder, a template, or where the secret is kept. By chance, a password can have the signs of each.
fn is_stand_in(value: &[u8]) -> bool {
    let is_wrapped = matches!(value, [b'<', .., b'>'] | [b'[', .., b']'] | [b'{', .., b'}'] | [b'%', .., b'%']);
    let is_url = value.windows(3).any(|sign| sign == b"://") && is_name(&value[..count(value, is_word)]);
    let is_shortened =
        value.windows(3).any(|run| run == b"...") && value.iter().all(|&byte| is_word(byte) || b"._-".contains(&byte));
    is_shortened
        || value.ends_with(b"...")
        || value.windows(4).any(|run| run == b"****")
        || value.windows(6).any(|run| run.iter().all(|&byte| byte == run[0]))
        || (0..value.len()).any(|at| value[at] == b'[' && escapes::placeholder(&value[at..]).is_some())
        || has_template(value)
        || (is_url && value[0].is_ascii_lowercase())
        || (is_location(value)
            && !is_scrambled(value)
            && (is_code(value) || (value[0] != b'/' && value.contains(&b'#'))))
        || (is_wrapped && is_code(value))
        || (is_prompt(value) && !is_scrambled(value) && !is_passphrase(value))
}

/// Whether `text` is names with dots between them.
fn is_path(text: &[u8]) -> bool {
    text.iter().all(|&byte| is_word(byte) || b"._".contains(&byte))
}

fn has_template(value: &[u8]) -> bool {
    let starts_template = |rest: &[u8], (opener, closer): (&[u8], &[u8])| {
        let inside = rest.strip_prefix(opener)?;
        let inside = &inside[..inside.windows(closer.len()).position(|end| end == closer)?];
        let inside = &inside[count(inside, |byte| b" .{=-".contains(&byte))..];
        let (name, after) = inside.split_at(count(inside, |byte| is_word(byte) || byte == b'_'));
        let is_named =
            name.len() >= 4 && !is_scrambled(name) && after.first().is_none_or(|next| b" .:([|-".contains(next));
        let is_all = rest.len() == value.len() && value.ends_with(closer) && is_code(inside);
        let is_member = inside.len() >= 5 && after.starts_with(b".") && is_path(inside);
        Some(is_named || is_member || is_all || (!name.is_empty() && !is_scrambled(value) && is_code(inside)))
    };
    // The first word of a command whose output is the value.
    let command = value.strip_prefix(b"$(").or(value.strip_prefix(b"`"));
    if command.is_some_and(|name| name.iter().all(|byte| byte.is_ascii_lowercase() || b"-_./".contains(byte))) {
        return true;
    }
    let signs = (0..value.len()).filter(|&at| b"${#%<".contains(&value[at]));
    signs.take(16).any(|at| TEMPLATES.into_iter().any(|template| starts_template(&value[at..], template) == Some(true)))
}

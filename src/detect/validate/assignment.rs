//! Decides whether what is assigned to a secret-like name is a literal, and where it ends.

use std::ops::Range;

use super::{
    Candidate, is_listed,
    secret::{is_constant_name, is_stand_in, looks_random, names_a_credential},
    tail,
};
use crate::detect::is_word;

/// Keywords, types and states, which follow a name in code and forms.
#[rustfmt::skip]
pub(in crate::detect) const NON_VALUES: &[&str] = &[
    "true", "false", "null", "none", "undefined", "string", "number", "boolean", "bool", "bytes", "text", "object",
    "unknown", "never", "void", "await", "async", "function", "typeof", "this", "self", "value", "input", "required",
    "optional", "empty", "unset", "hidden", "missing", "invalid", "incorrect", "wrong", "correct", "weak", "strong",
    "secure", "safe", "long", "short", "same", "different", "blank", "default", "enabled", "disabled", "error",
    "include", "omit", "varchar", "char", "match", "here", "below", "above", "reset", "instead", "option", "flag",
    "with", "secretstr", "secretbytes", "securestring", "hashed", "hash",
];

/// The starts of URLs, paths and lookups in a secret store.
#[rustfmt::skip]
const LOCATIONS: &[&str] = &[
    "./", "../", "~/", "http://", "https://", "file:", "env:", "exec:", "op://", "vault:", "arn:", "ssm:", "sm://",
    "urn:", "ref+", "secretref:", "keyring:", "projects/", "os.environ/", "@Microsoft.KeyVault(",
];

/// A sentence with one of these is about the password.
const COMPLAINTS: &[&str] = &["must", "should", "too", "required", "invalid", "cannot", "can't"];

/// A token that is named after one of these is not a parser's.
const TOKEN_KINDS: &[&str] = &["access", "auth", "api", "refresh", "bearer", "bot", "secret", "private"];

/// How much a name says. Anything can be a password, whereas a parser has tokens too.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Name {
    Password,
    Key,
    Token,
}

/// The value in a match, without quotes and without the syntax that follows it.
pub(super) fn value(candidate: &Candidate, name: Name) -> Option<Range<usize>> {
    let (range, quoted) = delimit(candidate)?;
    let value = &candidate.view[range.clone()];
    if is_resource_name(candidate) || is_ternary_branch(candidate) || is_output(candidate) {
        return None;
    }
    let name = if name == Name::Token && quoted && has_token_kind(candidate) { Name::Key } else { name };
    let shortest = if name == Name::Password { 4 } else { 6 };
    if value.len() < shortest || !value.iter().any(|&byte| is_word(byte)) {
        return None;
    }
    let is_literal = if quoted {
        // In a `.env` file, quotes change nothing.
        let is_plain = |word: &[u8]| word.iter().all(u8::is_ascii_alphanumeric) && !names_a_credential(word);
        let is_words = value.split(|&byte| byte == b' ' && name == Name::Password).all(is_plain);
        is_quoted_secret(value, name) || (is_words && is_variable(candidate))
    } else {
        is_bare_secret(candidate, &range, name)
    };
    let is_reference =
        || is_stand_in(value) || is_location(value) || (is_constant_name(value) && names_a_credential(value));
    (is_literal && !is_listed(value, NON_VALUES) && !is_reference()).then_some(range)
}

/// The value in "my password is …", where most words that follow are not the password.
pub(super) fn spoken_value(candidate: &Candidate) -> Option<Range<usize>> {
    let (range, quoted) = delimit(candidate)?;
    let value = &candidate.view[range.clone()];
    if value.len() < 4 || is_stand_in(value) || is_constant_name(value) || is_listed(value, NON_VALUES) {
        return None;
    }
    let is_mine =
        candidate.view[..candidate.anchor].last_chunk::<3>().is_some_and(|my| my.eq_ignore_ascii_case(b"my "));
    let ends_sentence = matches!(candidate.view[range.end..], [] | [b'.' | b',' | b'\r' | b'\n', ..]);
    let is_participle = value.ends_with(b"ed") || value.ends_with(b"ing");
    let is_measure = matches!(value, [b'0'..=b'9', .., b'b', b'i', b't'] | [b'0'..=b'9', .., b'b', b'y', b't', b'e']);
    let is_unlike_a_word = (value.len() >= 6 && looks_random(value) && !is_measure)
        || (is_mine && value[1..].iter().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()))
        || value.iter().any(|byte| b"!#$%@^".contains(byte));
    let is_secret = (is_unlike_a_word && !is_expression(value))
        || (quoted && candidate.text()[0] != b'`')
        || (is_mine && ends_sentence && !is_participle);
    is_secret.then_some(range)
}

/// The same where we cannot tell the language's words from a password, so that it must be unlike any.
pub(super) fn made_up_value(candidate: &Candidate) -> Option<Range<usize>> {
    let (range, _) = delimit(candidate)?;
    let value = &candidate.view[range.clone()];
    let is_made_up = value.len() >= 6
        && !value.contains(&b' ')
        && value.iter().any(|byte| byte.is_ascii_digit() || b"!#$%@^".contains(byte));
    (is_made_up && !is_stand_in(value) && !is_expression(value) && !is_constant_name(value) && !is_type(value))
        .then_some(range)
}

/// The part of the name that stands before the anchor.
fn name_prefix<'a>(candidate: &Candidate<'a>) -> &'a [u8] {
    tail(&candidate.view[..candidate.anchor], 64, |byte| is_word(byte) || b"_-.".contains(&byte))
}

fn has_token_kind(candidate: &Candidate) -> bool {
    let prefix = name_prefix(candidate);
    let prefix = &prefix[..prefix.len() - tail(prefix, 1, |byte| !is_word(byte)).len()];
    (0..prefix.len()).any(|at| is_listed(&prefix[at..], TOKEN_KINDS))
}

/// Whether the assignment is spelled as for the environment: `DB_PASSWORD=`.
fn is_variable(candidate: &Candidate) -> bool {
    let intro = &candidate.view[candidate.anchor..candidate.range.start];
    intro.ends_with(b"=")
        && !intro.iter().chain(name_prefix(candidate)).any(|byte| byte.is_ascii_lowercase() || b". ".contains(byte))
}

/// Whether the name is a part of `arn:aws:…:secret:db` or the key `"AWS::IAM::AccessKey"`.
fn is_resource_name(candidate: &Candidate) -> bool {
    let before = &candidate.view[..candidate.anchor - name_prefix(candidate).len()];
    let path = tail(before, 96, |byte| is_word(byte) || b":-*_${}".contains(&byte));
    (path.starts_with(b"arn:") && path.ends_with(b":")) || (path.ends_with(b"::") && is_quoted_name(candidate))
}

/// Whether the name is a file that `grep` quotes, a test's verdict, or a chart's pointer to a secret.
fn is_output(candidate: &Candidate) -> bool {
    let (before, rest) = candidate.view.split_at(candidate.anchor);
    let prefix = name_prefix(candidate);
    (before.ends_with(b"/etc/") && rest.starts_with(b"passwd:"))
        || (rest.starts_with(b"PASS: ") && prefix.is_empty())
        || prefix.ends_with(b"existing")
}

/// Whether the name ends the first string of `test ? "api-key" : "other"`.
fn is_ternary_branch(candidate: &Candidate) -> bool {
    let before = &candidate.view[..candidate.anchor];
    let string = tail(before, 48, |byte| is_word(byte) || b" _-".contains(&byte));
    is_quoted_name(candidate)
        && matches!(before[..before.len() - string.len()], [.., b'?', b'"' | b'\''] | [.., b'?', b' ', b'"' | b'\''])
}

fn starts_line(candidate: &Candidate) -> bool {
    let before = &candidate.view[..candidate.anchor - name_prefix(candidate).len()];
    matches!(before, [] | [.., b'\n']) || before.ends_with(b"export ")
}

/// Whether only a comment, a closing tag or the end of an enclosing string is left of the line.
fn ends_line(after: &[u8]) -> bool {
    let blanks = after.iter().take(64).take_while(|byte| b" \t".contains(byte)).count();
    matches!(
        (blanks, &after[blanks..]),
        (_, [] | [b'\r' | b'\n' | b'\\', ..] | [b'<', b'/', ..] | [b']', b']', b'>', ..])
            | (0, [b'"' | b'\'', ..])
            | (1.., [b'#' | b';', ..])
    )
}

/// The range of the value, and whether it was in quotes.
fn delimit(candidate: &Candidate) -> Option<(Range<usize>, bool)> {
    let (text, start) = (candidate.text(), candidate.range.start);
    let escapes = text.iter().take_while(|&&byte| byte == b'\\').count();
    if !matches!(text.get(escapes), Some(b'"' | b'\'' | b'`')) {
        let length = bare_length(text, ends_line(candidate.after()), is_variable(candidate) && starts_line(candidate));
        let bold = if matches!(text[..length], [b'*', b'*', _, .., b'*', b'*']) { 2 } else { 0 };
        return Some((start + bold..start + length - bold, false));
    }
    let (quote, rest) = text.split_at(escapes + 1);
    if let Some(inside) = candidate.after().strip_prefix(quote).filter(|_| rest == quote) {
        let length = inside.iter().take(256).position(|byte| b"\"'\\\r\n".contains(byte))?;
        let start = candidate.range.end + quote.len();
        return inside[length..].starts_with(&quote.repeat(3)).then_some((start..start + length, true));
    }
    let is_generated = |value: &[u8]| {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=!@#%^*_-".contains(byte);
        value.len() >= 10 && !value.ends_with(b"+") && value[1..].iter().all(is_plain) && looks_random(value)
    };
    // In `"password=" + x`, the quote ends a string.
    if rest.first().is_none_or(|first| b" \t,:;)]}".contains(first))
        || (matches!(rest[0], b'+' | b'.')
            && !is_quoted_name(candidate)
            && !rest.strip_suffix(quote).is_some_and(is_generated))
    {
        return None;
    }
    if let Some([b'`', code @ .., b'`']) = rest.strip_suffix(quote) {
        let start = start + quote.len() + 1;
        return Some((start..start + code.len(), true));
    }
    let is_closed = rest.strip_suffix(quote).is_some();
    let length = if is_closed { rest.len() - quote.len() } else { rest.split(|&byte| byte == b' ').next()?.len() };
    Some((start + quote.len()..start + quote.len() + length, is_closed || candidate.after().is_empty()))
}

/// Whether the name's own quote has closed, so that the next quote can only open the value.
fn is_quoted_name(candidate: &Candidate) -> bool {
    candidate.view[candidate.anchor..candidate.range.start].iter().any(|byte| b"\"'".contains(byte))
}

/// Stops before the next field of a query or connection string, a closing tag, and closing punctuation.
fn bare_length(text: &[u8], ends_line: bool, is_setting: bool) -> usize {
    let starts_field = |rest: &[u8]| {
        let name = rest.iter().take(32).take_while(|&&byte| byte.is_ascii_alphabetic() || byte == b'_').count();
        name > 0 && rest.get(name).map_or(!ends_line, |next| b"=:".contains(next))
    };
    let ends_at = |at: usize| match &text[at..] {
        [b';' | b',', rest @ ..] => starts_field(rest),
        [b'&', rest @ ..] if !is_setting => rest.iter().take(32).any(|&byte| byte == b'='),
        rest => rest.starts_with(b"</") || rest.starts_with(b"]]>"),
    };
    let text = &text[..(0..text.len()).find(|&at| ends_at(at)).unwrap_or(text.len())];
    let opens = text.iter().any(|byte| b"([{".contains(byte));
    // Brackets that close in the middle show that they are characters like any other.
    let is_bracketed = !opens && !text.windows(2).any(|pair| pair[0] == b')' && is_word(pair[1]));
    let is_closing = |byte| b",;.".contains(&byte) || (is_bracketed && b")]}".contains(&byte));
    if text.ends_with(b"...") { text.len() } else { text.len() - tail(text, usize::MAX, is_closing).len() }
}

fn is_quoted_secret(value: &[u8], name: Name) -> bool {
    let has_space = value.contains(&b' ');
    let is_foreign_word = !value.is_ascii() && !value.iter().any(u8::is_ascii_digit);
    let is_version = value.iter().all(|byte| b"0123456789.^~".contains(byte)) && value.contains(&b'.');
    match name {
        _ if is_version => false,
        // A label in a form or a translation is capitalised, or mentions the password.
        Name::Password if has_space => {
            !value[0].is_ascii_uppercase()
                && value.is_ascii()
                && !value
                    .split(|&byte| byte == b' ')
                    .any(|word| names_a_credential(word) || is_listed(word, COMPLAINTS))
                || value.split(|&byte| byte == b' ').any(|word| word.len() > 3 && looks_random(word))
        }
        Name::Password => {
            !is_foreign_word && (!names_a_credential(value) || value.split(|&byte| byte == b'-').count() > 2)
        }
        Name::Key => {
            !has_space
                && !is_foreign_word
                && !names_a_credential(value)
                && (looks_random(value) || (value.len() >= 12 && !is_expression(value)))
        }
        Name::Token => {
            let stem = &value[..value.len() - tail(value, 2, |byte| byte.is_ascii_digit()).len()];
            let is_numbered_word = stem.ends_with(b"-") && !looks_random(stem);
            !has_space && value.len() >= 8 && looks_random(value) && !is_numbered_word && !is_expression(value)
        }
    }
}

fn is_bare_secret(candidate: &Candidate, range: &Range<usize>, name: Name) -> bool {
    let value = &candidate.view[range.clone()];
    let intro = &candidate.view[candidate.anchor..range.start];
    let is_number = value.iter().all(u8::is_ascii_digit);
    if intro.contains(&b'"') && !intro.ends_with(b">") {
        // Under a JSON key, whatever has no quotes is a number or code.
        return is_number && name == Name::Password;
    }
    let prefix = name_prefix(candidate);
    let after = &candidate.view[range.end..];
    let is_tight = intro.ends_with(b"=") && !intro.contains(&b' ');
    let is_variable = is_variable(candidate);
    let ends_line = ends_line(after);
    // A YAML tag, as in `!Ref DbPassword`.
    if matches!(value, [b'!', tag @ ..] if tag.iter().all(u8::is_ascii_alphabetic)) && !ends_line {
        return false;
    }
    if name == Name::Password && ends_line && !value.ends_with(b"(") && has_stray_brackets(value, is_variable) {
        return true;
    }
    let is_setting = is_variable || prefix.starts_with(b"--") || intro.starts_with(b"--");
    // A generated password may start like a call, but code does not use these signs.
    let is_generated = is_tight
        && name == Name::Password
        && (value.ends_with(b"!") || value.iter().any(|byte| b"#@^~".contains(byte)));
    // A call whose arguments the match has cut off.
    let is_open_call = matches!(value, [.., name, b'(' | b'['] if is_word(*name))
        && after.first().is_some_and(|next| b"\"'`".contains(next));
    if is_open_call {
        return false;
    }
    if is_expression(value) && !((is_variable || is_generated) && looks_random(value) && !value.ends_with(b")")) {
        return false;
    }
    if value.starts_with(b"--") || (!is_variable && is_declaration(value, after)) {
        return false;
    }
    let member = prefix.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    let is_own_name = !member.is_empty() && value.strip_prefix(member).is_some_and(names_a_credential);
    if is_own_name && !is_variable {
        return false;
    }
    if is_number {
        return name == Name::Password || value.len() >= 16;
    }
    let is_identifier = value.iter().all(|&byte| is_word(byte) || b"_-".contains(&byte));
    let has_digit = value.iter().any(u8::is_ascii_digit);
    if !is_identifier || has_digit {
        let is_long_enough = name == Name::Password || is_setting || value.len() >= 8;
        return is_long_enough && (name == Name::Password || is_setting || looks_random(value)) && !is_type(value);
    }
    if is_setting {
        let is_delimited = is_tight || after.is_empty() || after.starts_with(b" -");
        return (is_delimited && !is_listed(value, &["password", "secret", "token"])) || looks_random(value);
    }
    // Letters alone are a variable in code, so the line must read like a setting.
    let is_in_connection_string = is_tight && candidate.view[..candidate.anchor].ends_with(b";");
    let ends_object = after.iter().take(64).find(|byte| !byte.is_ascii_whitespace()) == Some(&b'}');
    let is_member = (prefix.contains(&b'.') || ends_object) && !is_tight;
    let is_strong = value.len() >= 12 && looks_random(value) && value.iter().any(u8::is_ascii_lowercase);
    let is_plain_password = name == Name::Password && !value.contains(&b'_') && (ends_line || is_in_connection_string);
    let is_long_word = value.len() >= 16 && ends_line && value.iter().all(u8::is_ascii_lowercase);
    let is_phrase = ends_line && value.split(|&byte| byte == b'-').count() > 2;
    is_phrase || ((is_strong || is_plain_password || is_long_word) && !is_member && !names_a_credential(value))
}

/// Whether a value that ends its line has parentheses where no call has them.
fn has_stray_brackets(value: &[u8], is_variable: bool) -> bool {
    let Some(open) = value.iter().position(|byte| b"()".contains(byte)) else { return false };
    if value.len() > 64 || value.iter().any(|byte| b".,;_{}[]".contains(byte)) {
        return false;
    }
    let (callee, arguments) = value.split_at(open);
    let digits = arguments.iter().filter(|byte| byte.is_ascii_digit()).count();
    let runs_on = value.windows(2).any(|pair| pair[0] == b')' && (is_word(pair[1]) || b"!@#$%^".contains(&pair[1])));
    let is_unclosed = (arguments[0] == b')' || !value.contains(&b')')) && arguments.len() > 1 && looks_random(value);
    let is_odd = value.iter().any(|byte| b"@#%^~".contains(byte)) || (digits >= 4 && !is_listed(callee, NON_VALUES));
    runs_on || is_unclosed || is_odd || (is_variable && digits > 0)
}

/// The rest of a path such as `Token::End`, a pointer, a constant, or the type of something that is being assigned.
fn is_declaration(value: &[u8], after: &[u8]) -> bool {
    let is_pointer = matches!(value, [b'*' | b'&', name @ ..] if name.iter().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(byte)));
    let is_private = value.starts_with(b"_") && after.starts_with(b",");
    value.starts_with(b":") || is_pointer || is_private || is_constant_name(value) || after.starts_with(b" = ")
}

/// A call, an index, a member, or something that starts with an operator.
fn is_expression(value: &[u8]) -> bool {
    let closers = tail(value, 8, |byte| b")]}".contains(&byte));
    let ends_with_call = closers.starts_with(b")") && value[..value.len() - closers.len()].ends_with(b"(");
    let opens_call = value.ends_with(b"(") || value.ends_with(b"({");
    if ends_with_call || value.starts_with(b"this.") || value == b"(await" || (opens_call && value.contains(&b'.')) {
        return true;
    }
    let value = &value[value.iter().take_while(|byte| b"!&*-+(".contains(byte)).count()..];
    let head = value.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte)).count();
    let (name, rest) = value.split_at(head);
    if name.first().is_some_and(u8::is_ascii_digit) {
        return matches!(rest, [b',' | b';' | b')' | b'}', ..]) && head <= 2;
    }
    let is_wordy = |name: &[u8]| {
        // A bundler tells two of a name apart as `name$1`.
        let name = if let [stem @ .., b'$', b'1'..=b'9'] = name { stem } else { name };
        name.len() <= 3 || name.contains(&b'_') || !looks_random(name) || is_type(name) || is_constant_name(name)
    };
    match rest {
        [b'[' | b'{' | b'(' | b'<' | b'/' | b'|' | b'>' | b'=', ..] if head == 0 => {
            !value.starts_with(b"/") || !looks_random(value)
        }
        [b'(' | b'[' | b'<' | b'{' | b',' | b';' | b')' | b'}', ..]
        | [b':', b':', ..]
        | [b'-' | b'=', b'>', ..]
        | [b'?' | b'!', b'.' | b'(' | b'[' | b'?', ..]
        | [b'|', b'|', ..]
        | [b'&', b'&', ..]
        | [b'=', b'=', _, ..] => is_wordy(name),
        [b'.' | b'?', member @ ..] => {
            let member = member.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').next().unwrap_or_default();
            !member.is_empty() && is_wordy(name) && is_wordy(member) && !member[0].is_ascii_digit()
        }
        _ => false,
    }
}

/// Names in code that hold digits: `Uint8Array`, `sha256`, or `token2` as a bundler renames it.
pub(super) fn is_type(value: &[u8]) -> bool {
    const STEMS: [&[u8]; 10] =
        [b"x509", b"int8", b"int16", b"int32", b"int64", b"base64", b"sha256", b"utf8", b"oauth2", b"25519"];
    let digits = value.iter().filter(|byte| byte.is_ascii_digit()).count();
    let holds = |stem: &[u8]| value.windows(stem.len()).any(|part| part.eq_ignore_ascii_case(stem));
    let is_renamed = matches!(value, [first, .., b'2'..=b'9'] if digits == 1 && first.is_ascii_lowercase())
        && names_a_credential(&value[..value.len() - 1]);
    is_renamed || (value.len() <= 32 && digits <= 5 && STEMS.into_iter().any(holds))
}

/// A URL, a path or a lookup says where a secret is kept.
pub(in crate::detect) fn is_location(value: &[u8]) -> bool {
    let is_path = matches!(value, [b'/', ..] if value.iter().filter(|byte| byte.is_ascii_uppercase()).count() <= 2);
    is_path || LOCATIONS.iter().any(|start| value.starts_with(start.as_bytes()))
}

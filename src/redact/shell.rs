//! Putting a value into a shell command so that it stays one piece of text.
//!
//! Nothing is reasoned about quoting. A way of quoting is used only if the parser then reads the same command
//! with the value where the placeholder was.

use std::ops::Range;

use brush_parser::{
    Token,
    word::{WordPiece, WordPieceWithSource},
};

use super::json;
use crate::{shell, text::utf16};

/// Stands where the placeholder is while the command is parsed.
const MARK: &str = "fogclaw0value0mark";
/// Only the quoting that suits a place lets all of this through unchanged.
const PROBE: &str = "a b'c\"d$e`f\\g;h*";
const QUOTINGS: [fn(&str) -> String; 5] = [
    |value| format!("'{}'", value.replace('\'', r"'\''")),
    |value| value.replace('\'', r"'\''"),
    |value| backslash(value, "\\$`\""),
    |value| backslash(value, "\\$`"),
    |value| value.into(),
];

/// Programs that read text as code, where our quoting is gone by the time they see the value.
const INTERPRETERS: [&str; 30] = [
    "sh",
    "bash",
    "zsh",
    "dash",
    "ksh",
    "fish",
    "su",
    "python",
    "node",
    "deno",
    "bun",
    "perl",
    "ruby",
    "php",
    "lua",
    "awk",
    "gawk",
    "sed",
    "jq",
    "yq",
    "xargs",
    "parallel",
    "psql",
    "mysql",
    "sqlite",
    "mongosh",
    "osascript",
    "pwsh",
    "powershell",
    "expect",
];
/// These do so with every argument.
const EVALUATORS: [&str; 7] = ["eval", "ssh", "watch", "trap", "alias", "tmux", "screen"];

/// Whether the value means nothing to any shell, quoted or not.
pub fn is_inert(value: &str) -> bool {
    !value.starts_with(['-', '=']) && value.chars().all(|c| c.is_alphanumeric() || "@._+-:/=,%".contains(c))
}

/// The value as it must be spelled in place of `range`, or `None` if it cannot stand there safely.
pub fn spell(command: &str, range: Range<usize>, value: &str) -> Option<String> {
    if is_inert(value) {
        return Some(value.into());
    }
    // There the host runs PowerShell, whose quoting differs.
    if cfg!(windows) || value.contains('\0') {
        return None;
    }
    let with = |spelled: &str| words(&[&command[..range.start], spelled, &command[range.end..]].concat());
    let marked = with(MARK)?;
    let index = marked.iter().position(|word| word.contains(MARK))?;
    if is_read_as_code(&marked, index) || (marked[index].starts_with(MARK) && value.starts_with('-')) {
        return None;
    }
    let value = if json::is_document(&marked[index]) {
        String::from_utf16_lossy(&json::escape(&utf16(value)))
    } else {
        value.into()
    };
    let survives = |quoting: fn(&str) -> String, value: &str| {
        with(&quoting(value))
            .is_some_and(|read| read.into_iter().eq(marked.iter().map(|word| word.replace(MARK, value))))
    };
    let quoting = QUOTINGS.into_iter().find(|quoting| survives(*quoting, PROBE))?;
    survives(quoting, &value).then(|| quoting(&value))
}

/// The one URL of a command that is nothing but a `curl` to it.
pub fn sole_url(command: &str) -> Option<String> {
    const SWITCHES: [&str; 6] = ["--silent", "--show-error", "--fail", "--include", "--compressed", "--get"];
    const WITH_VALUE: [&str; 12] = [
        "-H",
        "--header",
        "-X",
        "--request",
        "-d",
        "--data",
        "--data-raw",
        "--data-urlencode",
        "--json",
        "-u",
        "--user",
        "--max-time",
    ];
    let words = words(command)?;
    if words.first()? != "curl" || words.iter().any(|word| word.contains('\0')) {
        return None;
    }
    let mut urls = Vec::new();
    let mut rest = words[1..].iter();
    while let Some(word) = rest.next() {
        let short = word.strip_prefix('-').is_some_and(|flags| flags.chars().all(|flag| "sSfiIG".contains(flag)));
        if WITH_VALUE.contains(&word.as_str()) {
            rest.next();
        } else if !short && !SWITCHES.contains(&word.as_str()) {
            urls.push(word);
        }
    }
    if let [url] = urls[..] { Some(url.clone()) } else { None }
}

fn is_read_as_code(words: &[String], index: usize) -> bool {
    let runs = |programs: &[&str]| {
        words
            .iter()
            .filter_map(|word| word.rsplit('/').next())
            .any(|program| programs.contains(&program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')))
    };
    let own_argument = words[index]
        .strip_suffix(MARK)
        .is_some_and(|name| name.is_empty() || (name.ends_with('=') && is_inert(name.trim_start_matches('-'))));
    let follows_code_option = index > 0
        && words[index - 1].starts_with('-')
        && !words[index - 1].starts_with("--")
        && words[index - 1].ends_with(['c', 'e']);
    let piped = words.iter().any(|word| word == "\0|" || word == "\0<<<");
    runs(&EVALUATORS) || (runs(&INTERPRETERS) && (!own_argument || follows_code_option || piped))
}

/// The command's words without their quoting. Operators and expansions are marked by a NUL, and an expansion is
/// spelled in hexadecimal, so that a change inside one is never taken for text.
fn words(command: &str) -> Option<Vec<String>> {
    let tokens = shell::tokens(command).ok()?;
    let read = |index: usize| {
        let Token::Word(source, _) = &tokens[index] else { return Some(format!("\0{}", tokens[index].to_str())) };
        let heredoc = index > 1
            && matches!(&tokens[index - 2], Token::Operator(operator, _) if operator == "<<" || operator == "<<-");
        if heredoc && tokens[index - 1].to_str().contains(['\'', '"', '\\']) {
            return Some(source.clone());
        }
        let pieces = if heredoc { shell::heredoc_pieces(source) } else { shell::word_pieces(source) };
        Some(unquote(&pieces.ok()?, source))
    };
    (0..tokens.len()).map(read).collect()
}

fn unquote(pieces: &[WordPieceWithSource], source: &str) -> String {
    let unquote_piece = |piece: &WordPieceWithSource| match &piece.piece {
        WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => text.clone(),
        WordPiece::DoubleQuotedSequence(inner) => unquote(inner, source),
        WordPiece::EscapeSequence(escape) => escape[1..].into(),
        _ => format!("\0{}", hex::encode(source.get(piece.start_index..piece.end_index).unwrap_or(source))),
    };
    pieces.iter().map(unquote_piece).collect()
}

fn backslash(value: &str, special: &str) -> String {
    value.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

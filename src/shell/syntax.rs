//! Parsing, within limits: the parser recurses, backtracks and has inputs on which it panics or never ends.

use std::panic::{self, UnwindSafe};

use brush_parser::{
    ParserOptions, Token,
    ast::Program,
    parse_tokens, uncached_tokenize_str,
    word::{self, WordPieceWithSource},
};
use once_cell::sync::Lazy;
use regex::Regex;

/// Why a text was not parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unparsed {
    Invalid,
    TooComplex,
}

impl Unparsed {
    /// The cause, in words for the user.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Invalid => "the command cannot be parsed",
            Self::TooComplex => "the command is too long or too deeply nested to judge",
        }
    }
}

const MAX_BYTES: usize = 64 * 1024;
const MAX_TOKENS: usize = 2000;
const MAX_EXPANSIONS: usize = 64;
const MAX_DEPTH: usize = 8;

/// The word parser panics on one in `~1`.
static HUGE_NUMBER: Lazy<Regex> = Lazy::new(|| Regex::new("~[+-]?[0-9]{19}").expect("the tests run it"));

/// A script's words and operators.
pub fn tokens(script: &str) -> Result<Vec<Token>, Unparsed> {
    if script.len() > MAX_BYTES || expansions(script) > MAX_EXPANSIONS {
        return Err(Unparsed::TooComplex);
    }
    // The tokenizer never ends on a last line with an empty heredoc tag. A backslash may take one of these line ends.
    let script = if script.contains("<<") { format!("{script}\n\n") } else { script.into() };
    attempt(|| uncached_tokenize_str(&script, &ParserOptions::default().tokenizer_options()))
}

/// A script's syntax tree, in which each word is still as it was spelled.
pub fn parse(script: &str) -> Result<Program, Unparsed> {
    let tokens = tokens(script)?;
    if tokens.len() > MAX_TOKENS || nests_deeply(&tokens) {
        return Err(Unparsed::TooComplex);
    }
    if tokens.windows(2).any(|pair| is_huge_descriptor(&pair[0], &pair[1])) {
        return Err(Unparsed::Invalid);
    }
    attempt(|| parse_tokens(&tokens, &ParserOptions::default()))
}

/// The quotes, escapes and expansions that a word is made of.
pub fn word_pieces(word: &str) -> Result<Vec<WordPieceWithSource>, Unparsed> {
    if is_shallow(word) { attempt(|| word::parse(word, &ParserOptions::default())) } else { Err(Unparsed::TooComplex) }
}

/// The escapes and expansions of a text in which quotes protect nothing, such as a heredoc.
pub fn heredoc_pieces(text: &str) -> Result<Vec<WordPieceWithSource>, Unparsed> {
    if is_shallow(text) {
        attempt(|| word::parse_heredoc(text, &ParserOptions::default()))
    } else {
        Err(Unparsed::TooComplex)
    }
}

fn attempt<T, E>(parser: impl FnOnce() -> Result<T, E> + UnwindSafe) -> Result<T, Unparsed> {
    panic::catch_unwind(parser).ok().and_then(Result::ok).ok_or(Unparsed::Invalid)
}

/// The parser panics on a number that does not fit, as in `99999999999>a`.
fn is_huge_descriptor(number: &Token, next: &Token) -> bool {
    let digits = number.to_str();
    digits.bytes().all(|byte| byte.is_ascii_digit())
        && digits.parse::<i32>().is_err()
        && next.to_str().starts_with(['<', '>'])
        && number.location().end.index == next.location().start.index
}

/// Whether the word parser may be given this text.
fn is_shallow(word: &str) -> bool {
    let (mut depth, mut closed) = (0_usize, 0);
    let bytes = word.as_bytes();
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            b'(' | b'{' | b'[' => depth += 1,
            // Quoted or escaped, it would close nothing, so only so many are believed.
            b')' | b'}' | b']' if closed < 24 && !bytes[..at].ends_with(b"\\") => {
                depth = depth.saturating_sub(1);
                closed += 1;
            }
            _ => {}
        }
        if depth > 6 {
            return false;
        }
    }
    word.len() <= MAX_BYTES && !word.split("${").skip(1).any(has_intricate_subscript) && !HUGE_NUMBER.is_match(word)
}

/// The parser reads a subscript again for each form of expansion that it tries, so nesting multiplies.
fn has_intricate_subscript(expansion: &str) -> bool {
    let rest = expansion.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_#!".contains(letter));
    rest.strip_prefix('[').is_some_and(|rest| {
        rest.split_once(']').is_none_or(|(index, _)| index.contains(['"', '\'', '\\', '`', '(', '[']))
    })
}

fn expansions(text: &str) -> usize {
    text.as_bytes().windows(2).filter(|pair| matches!(pair, [b'$', b'(' | b'{' | b'['])).count()
}

fn nests_deeply(tokens: &[Token]) -> bool {
    let (mut depth, mut chained, mut previous) = (0_usize, 0, ";");
    let (mut parentheses, mut cases) = (0_usize, 0_usize);
    for token in tokens {
        let text = token.to_str();
        let starts_command = matches!(previous, ";" | ";;" | "\n" | "&" | ")" | "}");
        match text {
            "{" | "if" | "do" | "coproc" => depth += 1,
            "(" => parentheses += 1,
            "case" => cases += 1,
            "esac" if starts_command => cases = cases.saturating_sub(1),
            ")" => parentheses = parentheses.saturating_sub(1),
            "}" | "fi" | "done" if starts_command => depth = depth.saturating_sub(1),
            _ => {}
        }
        // These recurse too, and the depth above does not always show it.
        chained += usize::from(matches!(text, "!" | "while" | "until" | "case" | "{" | "if" | "("));
        if depth + parentheses + 2 * cases > MAX_DEPTH || chained > 64 {
            return true;
        }
        previous = text;
    }
    false
}

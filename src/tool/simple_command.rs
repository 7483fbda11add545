//! Commands that do one plain thing.

use brush_parser::{
    Token,
    word::{WordPiece, WordPieceWithSource},
};

use crate::shell;

/// The file that a command does nothing but print.
pub fn sole_file(command: &str) -> Option<String> {
    let words = words(command)?;
    let (program, rest) = words.split_first()?;
    let mut files = rest.iter().filter(|word| !word.starts_with('-') && word.parse::<u64>().is_err());
    files.next().filter(|_| files.next().is_none() && ["cat", "head", "tail"].contains(&program.as_str())).cloned()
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

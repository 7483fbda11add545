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

/// The one URL of a `curl` that can reach nothing else. `words` begin with the program.
pub fn sole_url<'a>(words: &[&'a str]) -> Option<&'a str> {
    const SWITCHES: &str =
        "--silent --show-error --fail --fail-with-body --include --compressed --get --head --verbose";
    const WITH_VALUE: &str = "--header --request --data --data-raw --data-binary --data-urlencode --json --form --user \
        --max-time --connect-timeout --retry --output --write-out --cookie --user-agent";
    let is_among = |list: &str, word: &str| list.split(' ').any(|option| option == word);
    let mut rest = words.strip_prefix(&["curl"])?.iter().copied();
    let mut urls = Vec::new();
    while let Some(word) = rest.next() {
        let short = word.strip_prefix('-').map(|flags| flags.trim_start_matches(['s', 'S', 'f', 'i', 'I', 'G', 'v']));
        let attached = short.and_then(|flags| flags.strip_prefix(['H', 'X', 'd', 'F', 'u', 'm', 'o', 'w', 'b', 'A']));
        if attached == Some("") || is_among(WITH_VALUE, word) {
            rest.next();
        } else if attached.is_none() && short != Some("") && !is_among(SWITCHES, word) {
            urls.push(word);
        }
    }
    if let [url] = urls[..] { Some(url) } else { None }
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

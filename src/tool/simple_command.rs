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

/// The one URL of a client that can reach nothing else. `words` begin with the program.
pub fn sole_url(words: &[&str]) -> Option<String> {
    match words {
        ["curl", ..] => of_curl(words).map(String::from),
        ["wget", rest @ ..] => {
            let is_plain = |word: &str| {
                ["-q", "-qO-", "-O-", "-O", "-qO", "-", "-S", "--quiet"].contains(&word)
                    || word.starts_with("--post-data=")
                    || word.starts_with("--header=")
            };
            let mut urls = rest.iter().filter(|word| !is_plain(word));
            urls.next().filter(|url| urls.next().is_none() && !url.starts_with('-')).map(|url| (*url).into())
        }
        ["http", rest @ ..] if !rest.iter().any(|word| word.starts_with('-')) => {
            let url = rest.iter().find(|word| !word.bytes().all(|byte| byte.is_ascii_uppercase()))?;
            Some(if url.starts_with(':') { format!("localhost{url}") } else { (*url).into() })
        }
        ["psql", rest @ ..] => of_database(rest, None, 5432),
        ["mysql" | "mariadb", rest @ ..] => of_database(rest, None, 3306),
        ["redis-cli" | "valkey-cli", rest @ ..] => of_database(rest, Some("localhost"), 6379),
        _ => None,
    }
}

/// Only for a server on this machine, and unless a word could name another or start a program.
fn of_database(words: &[&str], usual_host: Option<&str>, port: u16) -> Option<String> {
    let leaves = [
        "://",
        "host=",
        "hostaddr",
        "--host",
        "service=",
        "\\",
        "program",
        "system",
        "migrate",
        "replicaof",
        "slaveof",
        "link",
    ];
    let is_plain = |word: &&str| {
        !leaves.iter().any(|sign| word.to_lowercase().contains(sign)) && (*word == "-h" || !word.starts_with("-h"))
    };
    let mut hosts = words.windows(2).filter(|pair| pair[0] == "-h").map(|pair| pair[1]);
    let host = hosts
        .next()
        .or(usual_host)
        .filter(|host| hosts.next().is_none() && ["localhost", "127.0.0.1"].contains(host))?;
    words.iter().all(is_plain).then(|| format!("{host}:{port}"))
}

/// Whether it runs a project's tests, and names no server.
pub fn runs_tests(words: &[&str]) -> bool {
    let is_runner = matches!(
        words,
        ["pytest" | "jest" | "vitest" | "mocha", ..]
            | ["npm" | "pnpm" | "yarn" | "bun" | "cargo" | "go", "test", ..]
            | ["npm" | "pnpm" | "yarn", "run", "test", ..]
            | ["python" | "python3", "-m", "pytest" | "unittest", ..]
    );
    is_runner && !words.iter().any(|word| word.contains("://"))
}

fn of_curl<'a>(words: &[&'a str]) -> Option<&'a str> {
    const SWITCHES: &str =
        "--silent --show-error --fail --fail-with-body --include --compressed --get --head --verbose";
    const WITH_VALUE: &str = "--header --request --data --data-raw --data-binary --data-urlencode --json --form --user \
        --max-time --connect-timeout --retry --output --write-out --cookie --user-agent --upload-file --data-ascii";
    let is_among = |list: &str, word: &str| list.split(' ').any(|option| option == word);
    let mut rest = words.strip_prefix(&["curl"])?.iter().copied();
    let mut urls = Vec::new();
    while let Some(word) = rest.next() {
        let short = word.strip_prefix('-').map(|flags| flags.trim_start_matches(['s', 'S', 'f', 'i', 'I', 'G', 'v']));
        let attached =
            short.and_then(|flags| flags.strip_prefix(['H', 'X', 'd', 'F', 'u', 'm', 'o', 'w', 'b', 'A', 'T']));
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

use std::{fs, path::Path};

use super::{Layout, Quoting, Unparsed, heredoc_pieces, tokens, word_pieces};

#[test]
fn what_would_hang_the_parser_or_overflow_its_stack_is_answered() {
    assert!(tokens("cat <<'' ").is_ok());
    for open in ["$(", "${a:-", "$((", "$[", "\"$(", "\"${a:-", "$(cat <<E\n"] {
        let deep = open.repeat(20_000);
        assert_eq!(tokens(&deep).err(), Some(Unparsed::TooComplex), "{open}");
        assert_eq!(word_pieces(&deep).err(), Some(Unparsed::TooComplex), "{open}");
        assert_eq!(heredoc_pieces(&deep).err(), Some(Unparsed::TooComplex), "{open}");
        assert_eq!(Layout::of(deep.as_bytes()).places.last().unwrap().quoting, Quoting::Code, "{open}");
    }
}

#[test]
fn no_other_module_calls_the_parser() {
    let calls = regex::Regex::new(r"tokenize_str|parse_tokens|ParserOptions|TokenizerOptions").unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = glob::glob(&format!("{}/**/*.rs", glob::Pattern::escape(&source.to_string_lossy()))).unwrap();
    let mut callers: Vec<_> =
        files.flatten().filter(|file| calls.is_match(&fs::read_to_string(file).unwrap())).collect();
    callers.retain(|file| !file.ends_with("shell/tests.rs"));
    assert_eq!(callers, [source.join("shell/syntax.rs")]);
}

#[test]
fn the_quoting_of_a_place_is_found_after_all_that_can_come_before_it() {
    for (script, quoting) in [
        ("echo it\\'s X", Quoting::Bare),
        ("# it's\necho 'X'", Quoting::Single),
        ("echo a#'X'", Quoting::Single),
        ("echo ${#a} $# \"X\"", Quoting::Double),
        ("a=\"$(echo ')' \"X\")\"", Quoting::Double),
        ("a=\"$(case b in c) echo 'X';; esac)\"", Quoting::Single),
        ("echo $((1 << 2))\necho X", Quoting::Bare),
        ("cat <<A <<-'B'\nit's\nA\n\tX\n\tB", Quoting::QuotedHeredoc),
        ("cat <<A\n'X'\nA", Quoting::Heredoc),
        ("cat <<A\n\"\nA\necho X", Quoting::Bare),
        ("echo $'a\\'X'", Quoting::AnsiC),
        ("a=\"${b:-X}\"", Quoting::Default),
        ("echo `echo X`", Quoting::Code),
        ("ls # X", Quoting::Comment),
    ] {
        assert_eq!(Layout::of(script.as_bytes()).places[script.find('X').unwrap()].quoting, quoting, "{script}");
    }
}

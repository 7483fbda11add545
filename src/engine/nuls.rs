//! UTF-16 that a tool has taken for UTF-8, and so prints with a NUL beside each letter.

use std::ops::Range;

use crate::text::{Rewrite, Text, ascii};

const BACKSLASH: u16 = 0x5C;
/// What the two bytes of a byte order mark become.
const MARK: [u16; 2] = [0xFFFD; 2];
/// A line break in JSON that is inside JSON.
const LONGEST_LETTER: usize = 3;
/// More than a string in a program has.
const MANY: usize = 32;

/// The text without them, or `None` if it has none. One that stands alone, as in `find -print0`, stays.
pub fn without_nuls(text: &[u16]) -> Option<Text> {
    let starts = (0..).zip(text).filter(|(_, unit)| matches!(**unit, 0 | BACKSLASH));
    let (nuls, mut rewrite) = (starts.filter_map(|(at, _)| nul_at(text, at)).collect::<Vec<_>>(), Rewrite::new(text));
    let runs = nuls.chunk_by(|one, next| next.start - one.end <= LONGEST_LETTER);
    for nul in runs.filter(|run| is_text(text, run)).flatten() {
        rewrite.replace(nul.clone(), []);
    }
    let plain = rewrite.finish()?;
    Some(plain.strip_prefix(&MARK).map(<[u16]>::to_vec).unwrap_or(plain))
}

/// A NUL as such, or as JSON or a terminal spells it.
fn nul_at(text: &[u16], at: usize) -> Option<Range<usize>> {
    if text[at] != BACKSLASH || text[..at].ends_with(&[BACKSLASH]) {
        return (text[at] == 0).then_some(at..at + 1);
    }
    let name = at + text[at..].iter().take(4).take_while(|unit| **unit == BACKSLASH).count();
    let follows =
        |word: &&&[u8]| text[name..].iter().map(|unit| ascii(*unit)).take(word.len()).eq(word.iter().copied());
    [&b"x00"[..], b"u0000"].iter().find(follows).map(|word| at..name + word.len())
}

/// Source code spells NULs too, and must keep them.
fn is_text(text: &[u16], run: &[Range<usize>]) -> bool {
    let letters = || run.windows(2).map(|pair| &text[pair[0].end..pair[1].start]).filter(|letter| !letter.is_empty());
    let is_printed = || {
        let before = &text[run[0].start.saturating_sub(MARK.len() + 1)..run[0].start];
        run[0].len() == 1 || run.len() >= MANY || before.contains(&MARK[0]) || letters().any(|letter| letter == [0xA])
    };
    run.len() > 3 && letters().count() * 2 > run.len() && is_printed()
}

#[cfg(test)]
mod tests {
    use crate::text::{utf8, utf16};

    fn read(text: &str) -> Option<String> {
        super::without_nuls(&utf16(text)).map(|text| utf8(&text))
    }

    #[test]
    fn each_spelling_of_a_nul_is_dropped() {
        for nul in ["\0", r"\x00", r"\\x00", r"\u0000"] {
            let wide: String = "ssn\n5362".chars().flat_map(|letter| [letter.to_string(), nul.into()]).collect();
            assert_eq!(read(&format!("\u{FFFD}\u{FFFD}{wide}")).as_deref(), Some("ssn\n5362"));
            assert_eq!(read(&wide).as_deref(), Some("ssn\n5362"));
        }
    }

    #[test]
    fn a_program_and_a_list_of_files_keep_theirs() {
        let zeros = r"\x00".repeat(64);
        for text in [r#"name = b"t\x00e\x00s\x00t\x00s\x00""#, &zeros, "a.txt\0b.txt\0c.txt\0d.txt\0"] {
            assert_eq!(read(text), None);
        }
    }
}

//! Finds the prose in a text, so that a model spends no time on code, logs and data.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::{Regex, RegexBuilder};

use super::{fold, is_word};
use crate::text::Text;

/// A passage does not reach over more than this of what is no prose.
const WIDEST_GAP: usize = 400;
/// So much of each end of a line says what it is.
const END: usize = 160;

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the tests run it")
}

/// A line's number, the file that a search found it in, or a mark of a diff or a quotation.
static PREFIX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A(?: *\d+(?:\t|\x81|[:|] )|[\w./-]+\.\w+[:-]\d+[:-]|(?:> ?)+|\+|-\B)"));
static STARTS_CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"\A(?:#include|#define|#!|#\[|#if|#endif|@\w+(?:[.(]|$)|import [\w{*"'(].*(?: from |[;"'(]$)|import [\w.]+(?: as \w+)?$"#,
        r"|from [\w.]+ import |package [\w.]+;?$|(?:async |pub\S* )?(?:def|fn|func|function) [\w.]+ ?[(<]|def \w+$",
        r"|class [A-Z_]\w*(?:[(:]| <|$)|(?:const|let|var) (?:mut )?\w+ ?[=:;]|[a-z_][\w.\[\]]* [-+:|]?= \S|[\w.:]{2,}\(\S*[^s]\)$",
        r"|(?:else|try|finally):$|(?:if|for|while|elif|with) .*[=(\[_.].*:$|diff --git |@@ |[})\]][;,)]*$)",
    ))
});
static ENDS_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:\{|[)\]}"'`];|\w\(|\}\)|[=_.<].*;|\A\S+(?: \S+)?;|\w\(.*\)[,:])\z"#));
static LOG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)\b[\]: ]|\w\[\d+\]: |\blevel=\w| HTTP/[12]|\d\d:\d\d:\d\d.*(?:\w=\w|\[[a-z]+\])",
        r#"|\Aat \S+ ?\(|\AFile ".*", line |\A[-dl][-r][-w][-xs][-r]"#,
    ))
});
static OPENS_JSON: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\A(?:[\[{][\[{ ]*\\*"|\\*"[^"]{1,60}": ?)"#));
/// What lies between the strings of JSON, a key included.
static IN_JSON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:\\*"[ ,\]}]*)?[ \[{]*\\*"[\w -]{1,60}\\*": ?[\[{ ]*(?:\\*")?|\\*" ?[,\]}][ ,\]}\[{]*(?:\\*")?"#)
});
/// A tag, or what lies between cells.
static BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[a-zA-Z][\w:-]*(?: [^<>]{0,300})?/?>|\t| \| "));
static LINE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\r\n]|\\+[rn]"));

/// The sentences of a text that are prose, in order. One that runs over several lines comes line by line.
pub fn sentences(text: &[u16]) -> Vec<Range<usize>> {
    let view = fold(text);
    let mut reader = Reader { text, view: &view, found: Vec::new(), in_code: false, closing: None };
    for line in split(&view, 0..view.len(), &LINE_END) {
        let start = line.start + PREFIX.find(&view[line.clone()]).map_or(0, |prefix| prefix.end());
        let line = start..line.end;
        let head = &view[trimmed(&view, line.clone())];
        let is_in_string =
            view[..line.start].ends_with(b"\\n") && head.windows(2).any(|pair| matches!(pair, b"\"," | b"\"}"));
        if is_in_string || OPENS_JSON.is_match(head) {
            split(&view, line, &IN_JSON).for_each(|string| reader.line(string));
            reader.in_code &= !is_in_string;
        } else {
            reader.line(line);
        }
    }
    reader.found
}

struct Reader<'a> {
    text: &'a [u16],
    view: &'a [u8],
    found: Vec<Range<usize>>,
    /// The latest line was code, so one that is indented or a comment is too.
    in_code: bool,
    /// What ends the comment that is open.
    closing: Option<&'static [u8]>,
}

impl Reader<'_> {
    fn line(&mut self, whole: Range<usize>) {
        let range = trimmed(self.view, whole.clone());
        let line = &self.view[range.clone()];
        if line.is_empty() || self.is_code(line, range.start > whole.start + 1 || self.view[whole.start] == b'\t') {
            return;
        }
        if LOG.is_match(&line[..line.len().min(END)]) {
            return;
        }
        for piece in split(self.view, range, &BREAK) {
            let is_tight = |pair: &&[u8]| matches!(pair, [b',' | b';', next] if *next != b' ');
            let tight = self.view[piece.clone()].windows(2).filter(is_tight).count();
            let is_row = tight > 1 && tight * 40 > piece.len();
            let mut start = piece.start;
            for at in piece.clone() {
                let next = self.view.get(at + 1).filter(|_| at + 1 < piece.end);
                if is_row && matches!(self.view[at], b',' | b';') && next != Some(&b' ') {
                    self.add(start..at);
                } else if next.is_none() || self.ends_sentence(start, at) {
                    self.add(start..at + 1);
                } else {
                    continue;
                }
                start = at + 1;
            }
        }
    }

    fn is_code(&mut self, line: &[u8], is_indented: bool) -> bool {
        let has = |line: &[u8], sign: &[u8]| memchr::memmem::find(line, sign).is_some();
        if let Some(closing) = self.closing {
            self.closing = Some(closing).filter(|closing| !has(line, closing));
            return true;
        }
        // A program may begin with its comment. Anywhere else in prose, three quotes hold more prose.
        let may_comment = self.in_code || self.found.is_empty();
        for (opening, closing) in [(&b"/*"[..], &b"*/"[..]), (b"\"\"\"", b"\"\"\"")] {
            if let Some(rest) = line.strip_prefix(opening).filter(|_| may_comment && has(self.view, b"(")) {
                self.closing = Some(closing).filter(|closing| !has(rest, closing));
                self.in_code = true;
                return true;
            }
        }
        let is_comment =
            line.starts_with(b"//") || (self.in_code && matches!(line, [b'#' | b'*', ..] | [b'-', b'-', ..]));
        self.in_code = (self.in_code && is_indented)
            || is_comment
            || STARTS_CODE.is_match(&line[..line.len().min(END)])
            || (ENDS_CODE.is_match(&line[line.len().saturating_sub(END / 2)..]) && !is_wordy(line));
        self.in_code
    }

    /// A full stop after an initial or a title ends none.
    fn ends_sentence(&self, start: usize, at: usize) -> bool {
        let is_short = || self.view[start..at].iter().rev().take(4).take_while(|byte| is_word(**byte)).count() < 4;
        let is_spaced = || self.view[at + 1] == b' ';
        match self.view[at] {
            b'.' => is_spaced() && !is_short(),
            b'?' | b'!' => is_spaced() || self.text[at] > 0x7F,
            _ => matches!(self.text[at], 0x3002 | 0x0964),
        }
    }

    fn add(&mut self, range: Range<usize>) {
        let range = trimmed(self.view, range);
        let piece = &self.view[range.clone()];
        let is_plain = |word: &&[u8]| {
            let word = word.strip_prefix(b"(").or(word.strip_prefix(b"\"")).unwrap_or(word);
            let letters = word
                .iter()
                .take_while(|byte| byte.is_ascii_alphabetic() || **byte > 0x7F || b"'-".contains(byte))
                .count();
            letters > 1 && word[letters..].iter().all(u8::is_ascii_punctuation)
        };
        let words = || piece.split(|byte| *byte == b' ').filter(|word| word.len() > 1);
        let plain = words().filter(is_plain).count();
        let is_unspaced = || piece.iter().filter(|byte| **byte > 0x7F).count() * 4 > piece.len();
        if (plain > 0 && plain * 4 >= words().count()) || is_unspaced() {
            self.found.push(range);
        }
    }
}

/// A long sentence may end as a statement does.
fn is_wordy(line: &[u8]) -> bool {
    let has_call = line.windows(2).any(|pair| pair[1] == b'(' && pair[0] != b' ');
    !has_call && !line.iter().any(|byte| b"=_{}[]<>\"`*".contains(byte)) && line.split(|byte| *byte == b' ').count() > 5
}

fn trimmed(view: &[u8], range: Range<usize>) -> Range<usize> {
    let start = range.end - view[range.clone()].trim_ascii_start().len();
    start..start + view[range].trim_ascii().len()
}

/// The pieces of `range` between the matches of a pattern.
fn split<'a>(view: &'a [u8], range: Range<usize>, by: &'a Regex) -> impl Iterator<Item = Range<usize>> + 'a {
    let (offset, mut start) = (range.start, range.start);
    let gaps = by.find_iter(&view[range.clone()]).map(move |gap| offset + gap.start()..offset + gap.end());
    gaps.chain([range.end..range.end]).map(move |gap| std::mem::replace(&mut start, gap.end)..gap.start)
}

/// Some sentences, with all that stood between them blanked out.
pub struct Passage {
    /// Its offset in the whole text.
    pub start: usize,
    pub text: Text,
}

/// Joins sentences into passages of about `size`. They end with a paragraph where they can, so that a change to a text
/// leaves most of them as they were.
pub fn passages(text: &[u16], sentences: &[Range<usize>], size: usize) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut length = 0;
    for sentence in sentences {
        let open = passages.last_mut().map(|open| (&text[open.start + open.text.len()..sentence.start], open));
        let goes_on = |gap: &[u16]| {
            let ends_paragraph = gap.iter().filter(|unit| **unit == u16::from(b'\n')).count() > 1;
            gap.len() < WIDEST_GAP && length + sentence.len() <= size && !(ends_paragraph && length > size / 3)
        };
        if let Some((gap, open)) = open.filter(|(gap, _)| goes_on(gap)) {
            let is_blank = |unit: &u16| char::from_u32((*unit).into()).is_some_and(char::is_whitespace);
            // Two cells must not read as one name.
            let mark = if gap.iter().all(is_blank) && gap.first() != Some(&b'\t'.into()) { b' ' } else { b';' };
            open.text.extend((0..gap.len()).map(|at| u16::from(if at == 0 { mark } else { b' ' })));
            open.text.extend(&text[sentence.clone()]);
            length += sentence.len();
        } else {
            passages.push(Passage { start: sentence.start, text: text[sentence.clone()].into() });
            length = sentence.len();
        }
    }
    passages
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::text::{utf8, utf16};

    fn prose(text: &str) -> Vec<String> {
        let text = utf16(text);
        sentences(&text).into_iter().map(|sentence| utf8(&text[sentence])).collect()
    }

    #[test]
    fn prose_is_found_however_a_tool_wraps_it() {
        let mail = "Ask Mr. Oyelaran today. He knows (I hope);\n    so does Wen\n\n谢谢。再见";
        let expected = ["Ask Mr. Oyelaran today.", "He knows (I hope);", "so does Wen", "谢谢。", "再见"];
        let numbered = mail.lines().zip(1..).map(|(line, n)| format!("{n:6}\t{line}\n")).collect::<Vec<_>>().concat();
        let record = json!({ "id": 7, "body": mail, "size": 12 });
        for text in [mail.into(), mail.replace('\n', "\r\n"), numbered, record.to_string(), format!("{record:#}")] {
            let found = prose(&text);
            assert!(expected.iter().all(|sentence| found.contains(&(*sentence).into())), "{found:?}");
        }
        assert_eq!(prose("7,2026-01-05,spoke to Wen about it,12.50"), ["spoke to Wen about it"]);
        assert_eq!(prose("<td class=\"a\">Call Wen</td><td>12</td>"), ["Call Wen"]);
        assert_eq!(prose("Sum it up:\n\"\"\"\nWen (HR) called\n\"\"\""), ["Sum it up:", "Wen (HR) called"]);
    }

    #[test]
    fn code_with_its_comments_and_logs_are_no_prose() {
        for text in [
            "/**\n * Made by the Page class.\n */\nexport function show(page: Page): void {\n  // Tell the user\n  return page;\n}",
            "\"\"\"Helps the Walker.\n\nIt walks far.\n\"\"\"\nimport os\n\n# Walk on\ndef walk(path):\n    \"\"\"Walk there.\"\"\"\n    return not path",
            "2026-01-05T09:30:00Z INFO Worker started for the Queue\nJan  5 09:30:01 host cron[12]: Job has ended",
        ] {
            assert_eq!(prose(text), [""; 0]);
        }
        assert_eq!(prose("let a = 1;\nWen says that this fails"), ["Wen says that this fails"]);
    }
}

//! Tells the lines of programs and logs from prose.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{is_plain_word, pattern};

/// So much of each end of a line says what it is.
const END: usize = 160;
/// From so many lines of code or of a log on, a text holds one. Fewer may be prose that happens to look so.
const FEWEST_LINES: usize = 3;

static STARTS_CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"\A(?:#include|#define|#!|#\[|#if|#endif|@\w+(?:[.(]|$)|import [\w{*"'(].*(?: from |[;"'(]$)|import [\w.]+(?: as \w+)?$"#,
        r"|from [\w.]+ import |package [\w.]+;?$|(?:async |pub\S* )?(?:def|fn|func|function) [\w.]+ ?[(<]|def \w+$",
        r"|class [A-Z_]\w*(?:[(:]| <|$)|(?:const|let|var) (?:mut )?\w+ ?[=:;]|[a-z_][\w.\[\]]* [-+:|]?= \S|[\w.:]{2,}\(\S*[^s]\)$",
        r"|(?:else|try|finally):$|(?:if|for|while|elif|with) .*[=(\[_.].*:$|diff --git |@@ |[})\]][;,)]*$)",
    ))
});
static ENDS_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:\{|[)\]}"'`];|\w\(|\}\)|[=_.<].*[^a-z];|[=.]\w+;|\A\S+(?: \S+)?;|\w\(.*\)[,:])\z"#));
static LOG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)\b[\]: ]|\w\[\d+\]: |\blevel=\w| HTTP/[12]|\d\d:\d\d:\d\d.*(?:\w=\w|\[[a-z]+\])",
        r#"|\Aat \S+ ?\(|\AFile ".*", line |\A[-dl][-r][-w][-xs][-r]"#,
    ))
});
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[a-zA-Z][^<>]{0,300}>|&\w{2,6};"));

/// What a text holds, somewhere in it.
#[derive(Default)]
struct Whole {
    has_program: bool,
    has_log: bool,
}

/// What the lines so far say of the next one.
#[derive(Default)]
pub struct Lines {
    whole: Whole,
    /// The latest line was code, so one that is indented or a comment is too.
    in_code: bool,
    has_prose: bool,
    /// What ends the comment that is open.
    closing: Option<&'static [u8]>,
}

impl Lines {
    /// For a text with these lines, which are trimmed.
    pub fn of<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Self {
        let (mut code, mut log) = (0, 0);
        for line in lines {
            code += usize::from(code < FEWEST_LINES && is_statement(line) && !is_wordy(line));
            log += usize::from(log < FEWEST_LINES && is_logged(line));
        }
        Self { whole: Whole { has_program: code >= FEWEST_LINES, has_log: log >= FEWEST_LINES }, ..Self::default() }
    }

    /// A string of JSON has ended, and with it any program in it.
    pub fn leave_string(&mut self) {
        (self.in_code, self.closing) = (false, None);
    }

    /// Takes the next line that is not blank.
    pub fn is_prose(&mut self, line: &[u8], is_indented: bool) -> bool {
        self.in_code = self.goes_on(line, is_indented) || (is_statement(line) && (self.in_code || !is_wordy(line)));
        let is_prose = !(self.in_code || (self.whole.has_log && is_logged(line)));
        self.has_prose |= is_prose;
        self.in_code &= self.whole.has_program;
        is_prose
    }

    /// Whether the line is a comment of a program, or lies within one.
    fn goes_on(&mut self, line: &[u8], is_indented: bool) -> bool {
        let has = |line: &[u8], sign: &[u8]| memchr::memmem::find(line, sign).is_some();
        if let Some(closing) = self.closing {
            self.closing = Some(closing).filter(|closing| !has(line, closing));
            return true;
        }
        // A program may begin with its comment. Anywhere else in prose, three quotes hold more prose.
        let may_comment = self.whole.has_program && (self.in_code || !self.has_prose);
        for (opening, closing) in [(&b"/*"[..], &b"*/"[..]), (b"\"\"\"", b"\"\"\"")] {
            if let Some(rest) = line.strip_prefix(opening).filter(|_| may_comment) {
                self.closing = Some(closing).filter(|closing| !has(rest, closing));
                return true;
            }
        }
        let is_keyword = line.iter().all(u8::is_ascii_lowercase);
        (self.whole.has_program && line.starts_with(b"//"))
            || (self.in_code && (is_indented || is_keyword || matches!(line, [b'#' | b'*', ..] | [b'-', b'-', ..])))
    }
}

fn is_statement(line: &[u8]) -> bool {
    STARTS_CODE.is_match(&line[..line.len().min(END)])
        || ENDS_CODE.is_match(&line[line.len().saturating_sub(END / 2)..])
        || is_minified(line)
}

pub fn is_minified(line: &[u8]) -> bool {
    line.len() > END && line.iter().filter(|byte| b"();={}".contains(byte)).count() * 25 > line.len()
}

fn is_logged(line: &[u8]) -> bool {
    // Mail may come with all its lines joined.
    line.len() < 4 * END && LOG.is_match(&line[..line.len().min(END)])
}

/// Whether a line is mostly words, as a sentence is however it begins or ends.
pub fn is_wordy(line: &[u8]) -> bool {
    let line = TAG.replace_all(line, &b" "[..]);
    let plain = line.split(|byte| *byte == b' ').filter(|word| is_plain_word(word));
    let (count, length) = plain.fold((0, 0), |(count, length), word| (count + 1, length + word.len() + 1));
    count >= 5 && length * 5 > line.len() * 3
}

//! The scalars of YAML. A parser would not do: it gives up on a piece of a file, and on a template.

use super::{
    Escape,
    place::{Choice, Span, line_end, string_end},
    rules::JSON,
};

const FOR_PLAIN: &[Choice] = &[
    Choice { mark: "'", escape: Escape::YamlSingle, changes: "'" },
    Choice { mark: "\"", escape: JSON, changes: "\"\\" },
];
const FOR_SINGLE: &[Choice] = &[Choice { mark: "\"", escape: JSON, changes: "\"\\'" }];
/// Each line of a value gets it, which must not fill the memory.
const MAX_INDENT: usize = 200;
const NOT_STRINGS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

/// Whether the text needs no quotes. At the start of a scalar it must not read as a number, a date or a switch.
pub(super) fn is_plain(text: &str, first: bool) -> bool {
    let is_string = text.starts_with(char::is_alphabetic) && !NOT_STRINGS.contains(&text.to_lowercase().as_str());
    (is_string || !first)
        && text.trim() == text
        && text.chars().all(|c| c.is_alphanumeric() || " ._-/@+=%~".contains(c))
}

/// `inner` is what the text of each scalar means.
pub(super) fn spans(view: &str, inner: &'static [Escape]) -> Vec<Span> {
    let bytes = view.as_bytes();
    let is_blank = |at: usize| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
    let (mut spans, mut at, mut flow) = (Vec::new(), 0, 0_usize);
    // Where the line begins, and the column of the key or the dash that a block would belong to.
    let (mut line, mut parent) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        let span = match byte {
            b'#' => Span::new(at..line_end(view, at), Escape::Line),
            b'"' => Span::new(at + 1..string_end(view, at + 1, "\"", Some(b'\\'), true), JSON).or(1, &[]),
            b'\'' => {
                let range = at + 1..string_end(view, at + 1, "'", Some(b'\''), true);
                Span::new(range, Escape::YamlSingle).or(1, FOR_SINGLE)
            }
            b'|' | b'>' if flow == 0 => block(view, at, parent),
            b'&' | b'!' | b'*' => {
                at += bytes[at..].iter().take_while(|byte| !b" \t\r\n,]}".contains(byte)).count();
                continue;
            }
            _ if b" \t\r\n[]{},".contains(&byte)
                || (b"-?:".contains(&byte) && is_blank(at + 1))
                || (byte == b':' && flow > 0) =>
            {
                match byte {
                    b'\n' => line = at + 1,
                    b'-' => parent = at - line,
                    b'[' | b'{' => flow += 1,
                    b']' | b'}' => flow = flow.saturating_sub(1),
                    _ => {}
                }
                at += 1;
                continue;
            }
            _ => {
                let ends = |at: &usize| match bytes[*at] {
                    b':' => is_blank(at + 1),
                    b'#' => is_blank(at - 1),
                    byte => b"\r\n".contains(&byte) || (flow > 0 && b",[]{}".contains(&byte)),
                };
                let end = (at + 1..bytes.len()).find(ends).unwrap_or(bytes.len());
                let range = at..at + view[at..end].trim_end().len().max(1);
                Span::new(range, Escape::YamlPlain { first: true }).or(0, FOR_PLAIN)
            }
        };
        let end = span.range.end + span.marks.1;
        if bytes.get(end) == Some(&b':') {
            parent = at - line;
        }
        at = end;
        spans.push(if span.escape == Escape::Line { span } else { Span { inner, ..span } });
    }
    spans
}

/// The lines after a `|` or `>`, up to the line break of the last.
fn block(view: &str, header: usize, parent: usize) -> Span {
    let start = view[header..].find('\n').map_or(view.len(), |length| header + length);
    let indent_of = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let lines = view[start..].split('\n').skip(1).take_while(|line| line.trim().is_empty() || indent_of(line) > parent);
    let indent = lines.clone().find(|line| !line.trim().is_empty()).map_or(0, indent_of);
    // In a folded block a line break would become a space.
    let escape = if view[header..].starts_with('|') && indent <= MAX_INDENT {
        Escape::YamlBlock { indent }
    } else {
        Escape::Line
    };
    Span::new(start..start + lines.map(|line| line.len() + 1).sum::<usize>(), escape)
}

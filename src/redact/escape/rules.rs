//! Each way of spelling a text, and of reading it back.

use std::{fmt::Write, sync::Arc};

use super::{url::UrlPart, yaml};
use crate::shell::{self, Quoting};

/// One way in which a text is spelled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Escape {
    /// A string as C and JSON have it, in which these characters take a backslash too.
    Backslash(&'static str),
    /// A string in which a backslash escapes only itself and the `'`.
    Sparing,
    /// This character is written twice.
    Doubled(char),
    /// A string without escapes.
    Raw {
        quote: char,
        multiline: bool,
    },
    /// Where only a number can stand without quotes.
    Number,
    /// What the end of the line ends.
    Line,
    XmlText,
    XmlAttribute,
    Cdata,
    Url(UrlPart),
    /// A field without quotes, between these delimiters.
    Csv(char),
    YamlPlain {
        first: bool,
    },
    YamlSingle,
    YamlBlock {
        indent: usize,
    },
    EnvBare,
    /// Double quotes in a `.env` file. Its readers disagree on escapes, so they are written only as a last resort.
    EnvDouble {
        escapes: bool,
    },
    Shell(Quoting),
    /// Straight after a letter, as in `-p…`. It always gets quotes, by which it is known again.
    Glued,
    /// The start of an argument, which must not become an option.
    Operand,
    /// A heredoc that this line would end.
    Heredoc {
        tag: Arc<str>,
        strips_tabs: bool,
    },
}

pub const JSON: Escape = Escape::Backslash("\"");

impl Escape {
    /// The spelling of `text` here, or `None` if it has none.
    pub fn write(&self, text: &str) -> Option<String> {
        let only_if = |fits: bool| fits.then(|| text.to_owned());
        match *self {
            Self::Backslash(special) => Some(backslashed(text, special)),
            Self::Sparing => Some(prefixed(text, "\\'")),
            Self::Doubled(c) => Some(text.replace(c, &format!("{c}{c}"))),
            Self::Raw { quote, multiline } => only_if(
                !text.ends_with('\\')
                    && !text.contains(|c: char| c == quote || (c.is_control() && (c != '\n' || !multiline))),
            ),
            Self::Number => only_if(serde_json::from_str::<serde_json::Number>(text).is_ok()),
            Self::Line => only_if(!text.contains(['\n', '\r'])),
            Self::XmlText => Some(html_escape::encode_text(text).replace('\r', "&#13;")),
            Self::XmlAttribute => Some(
                html_escape::encode_quoted_attribute(text)
                    .replace('\n', "&#10;")
                    .replace('\r', "&#13;")
                    .replace('\t', "&#9;"),
            ),
            Self::Cdata => Some(text.replace("]]>", "]]]]><![CDATA[>")),
            Self::Url(part) => Some(part.encode(text)),
            Self::Csv(delimiter) => only_if(!text.contains([delimiter, '"', '\n', '\r']) && text.trim() == text),
            Self::YamlPlain { first } => only_if(yaml::is_plain(text, first)),
            Self::YamlSingle => (!text.contains(char::is_control)).then(|| text.replace('\'', "''")),
            Self::YamlBlock { indent } => Some(text.replace('\n', &format!("\n{:indent$}", ""))),
            Self::EnvBare => only_if(shell::is_inert(text.trim_start_matches(['-', '=']))),
            Self::EnvDouble { escapes } => {
                let written = prefixed(text, "\\\"$");
                (!text.contains('`') && (escapes || written == text)).then_some(written)
            }
            Self::Shell(quoting) => quoting.write(text),
            Self::Glued => None,
            Self::Operand => only_if(!text.starts_with('-')),
            Self::Heredoc { ref tag, strips_tabs } => {
                only_if(!text.split('\n').any(|line| is_tag(line, tag) || (strips_tabs && line.starts_with('\t'))))
            }
        }
    }

    /// The text that `spelled` stands for here, or `None` if this is not how it is spelled.
    pub fn read(&self, spelled: &str) -> Option<String> {
        match *self {
            Self::Backslash(special) => unbackslashed(spelled, special),
            Self::Sparing => Some(unprefixed(spelled, |c| "\\'".contains(c).then_some(c))),
            Self::Doubled(c) => undoubled(spelled, c),
            Self::YamlSingle => undoubled(spelled, '\''),
            Self::Raw { quote: '\'', .. } | Self::Shell(Quoting::Single) => Some(Quoting::Single.read(spelled)),
            Self::XmlText | Self::XmlAttribute => Some(html_escape::decode_html_entities(spelled).into()),
            Self::Url(part) => part.decode(spelled),
            Self::YamlBlock { indent } => Some(spelled.replace(&format!("\n{:indent$}", ""), "\n")),
            Self::EnvDouble { .. } => {
                Some(unprefixed(spelled, |c| if c == 'n' { Some('\n') } else { "\\\"$`".contains(c).then_some(c) }))
            }
            Self::Shell(quoting) => Some(quoting.read(spelled)),
            Self::Glued => Some(Quoting::Bare.read(spelled)),
            _ => Some(spelled.into()),
        }
    }
}

/// A long tag is known only by its start.
fn is_tag(line: &str, tag: &str) -> bool {
    line == tag || (tag.len() > 100 && line.starts_with(tag))
}

pub(super) fn prefixed(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A backslash before a character that has no `meaning` stays.
fn unprefixed(spelled: &str, meaning: impl Fn(char) -> Option<char>) -> String {
    let (mut text, mut rest) = (String::new(), spelled.chars().peekable());
    while let Some(c) = rest.next() {
        let meant = rest.peek().filter(|_| c == '\\').and_then(|next| meaning(*next));
        rest.next_if(|_| meant.is_some());
        text.push(meant.unwrap_or(c));
    }
    text
}

fn undoubled(spelled: &str, c: char) -> Option<String> {
    let parts: Vec<_> = spelled.split(&format!("{c}{c}")).collect();
    (!parts.iter().any(|part| part.contains(c))).then(|| parts.join(&c.to_string()))
}

fn backslashed(text: &str, special: &str) -> String {
    let mut spelled = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' => spelled.push_str("\\n"),
            '\r' => spelled.push_str("\\r"),
            '\t' => spelled.push_str("\\t"),
            _ if c.is_control() => write!(spelled, "\\u{:04x}", u32::from(c)).expect("a string takes any text"),
            _ => spelled.extend((c == '\\' || special.contains(c)).then_some('\\').into_iter().chain([c])),
        }
    }
    spelled
}

/// The first of `special` is the quote.
fn unbackslashed(spelled: &str, special: &str) -> Option<String> {
    // As units, because JSON spells an emoji as two halves.
    let (mut units, mut rest) = (Vec::new(), spelled.chars());
    while let Some(c) = rest.next() {
        let code = match c {
            '\\' => match rest.next()? {
                'n' => 0xA,
                'r' => 0xD,
                't' => 0x9,
                'b' => 0x8,
                'f' => 0xC,
                kind @ ('x' | 'u' | 'U') => {
                    let length = if kind == 'x' {
                        2
                    } else if kind == 'u' {
                        4
                    } else {
                        8
                    };
                    let (digits, after) = rest.as_str().split_at_checked(length)?;
                    rest = after.chars();
                    u32::from_str_radix(digits, 16).ok()?
                }
                other if "\\\"'/$`".contains(other) || special.contains(other) => other.into(),
                _ => return None,
            },
            _ if special.starts_with(c) => return None,
            _ => c.into(),
        };
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
        }
    }
    String::from_utf16(&units).ok()
}

//! The text of files that are not plain text.
//!
//! [`Kind::of`] tells what some bytes are, whatever their name says. [`read`] gives the [`Content`] of a PDF, an Office
//! file, a mail or a picture, or why it is [`Unreadable`]. A [`Picture`] can also be painted over, where [`Ocr`] has
//! seen a value.

mod mail;
mod ocr;
mod office;
mod pdf;
mod picture;
mod sheet;
#[cfg(test)]
mod tests;
mod wraps;

use std::{
    fs::File,
    io::{self, Read},
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    str::Utf8Error,
};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
pub use ocr::{Ocr, Seen};
pub use picture::Picture;

use crate::text::MAX_UNITS;

/// The largest file that is read.
pub const MOST_BYTES: usize = 256 << 20;
/// So much of a file's start tells its [`Kind`].
pub const TELLING_BYTES: usize = 8 << 10;

/// What a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Pdf,
    /// A zip file, which may be one of Office's.
    Zip,
    Mail,
    Picture,
    /// Audio or video.
    Recording,
    Unknown,
}

impl Kind {
    /// By the first [`TELLING_BYTES`] of a file.
    pub fn of(bytes: &[u8]) -> Self {
        let start = &bytes[..bytes.len().min(TELLING_BYTES)];
        let is_control = |byte: &u8| matches!(byte, 0..=6 | 0x10..=0x19);
        match infer::get(start) {
            _ if Encoding::for_bom(start).is_some() && !mail::is_one(start) => Self::Text,
            _ if start.trim_ascii_start().starts_with(b"%PDF-") => Self::Pdf,
            _ if mail::is_one(start) => Self::Mail,
            // A text may begin like another format, as a table with the column BMI does.
            _ if !start.contains(&0) && start.iter().filter(|byte| is_control(byte)).count() * 50 <= start.len() => {
                Self::Text
            }
            _ if start.starts_with(b"PK\x03\x04") => Self::Zip,
            Some(kind) if kind.matcher_type() == infer::MatcherType::Image => Self::Picture,
            Some(kind) if matches!(kind.matcher_type(), infer::MatcherType::Audio | infer::MatcherType::Video) => {
                Self::Recording
            }
            _ => Self::Unknown,
        }
    }
}

/// So much of a file's start as tells its [`Kind`].
pub fn start_of(file: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(file)?.take(TELLING_BYTES as u64).read_to_end(&mut start).map(|_| start)
}

/// All of a file, unless it is past the limit.
pub fn load(file: &Path) -> Result<Vec<u8>, Unreadable> {
    let closed = |error: io::Error| Unreadable::Closed(error.kind());
    if file.metadata().map_err(closed)?.len() > MOST_BYTES as u64 {
        return Err(Unreadable::TooLarge("256 MB"));
    }
    std::fs::read(file).map_err(closed)
}

/// Why a file has not been read. None of these holds any of its content.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it is encrypted. Save a copy without a password")]
    Encrypted,
    #[error("it cannot be opened ({0})")]
    Closed(io::ErrorKind),
    #[error("it is a damaged {0}")]
    Damaged(&'static str),
    #[error("it is {0}, which FogClaw cannot read")]
    Unknown(String),
    #[error("it has more than {0}")]
    TooLarge(&'static str),
    #[error("it needs OCR, and {}", .0.trim_end_matches('.'))]
    NoOcr(String),
}

/// What a file says.
#[derive(Clone, Debug, Default)]
pub struct Content {
    pub text: String,
    /// Why each part of it that was not read, such as an attachment, was not. The text has a line in its place.
    pub gaps: Vec<String>,
}

impl Content {
    /// Adds a part, or else notes why it is missing.
    fn add(&mut self, name: &str, part: Result<Self, Unreadable>) {
        match part {
            Ok(Self { text, gaps }) => {
                self.text.push_str(&text);
                self.text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
                self.gaps.extend(gaps);
            }
            Err(cause) => {
                let gap = format!("{name} was not read: {cause}");
                self.text.extend(["(FogClaw: ", &gap, ".)\n"]);
                self.gaps.push(gap);
            }
        }
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self { text, gaps: Vec::new() }
    }
}

/// All the text in a file of any [`Kind`].
pub fn read(bytes: &[u8], ocr: Ocr) -> Result<Content, Unreadable> {
    let content = guarded("file", || read_within(bytes, ocr, 0))?;
    if content.text.len() > MAX_UNITS { Err(Unreadable::TooLarge("64 MB of text")) } else { Ok(content) }
}

/// A parser's panic on somebody's file must not end the host.
fn guarded<T>(kind: &'static str, work: impl FnOnce() -> Result<T, Unreadable>) -> Result<T, Unreadable> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Unreadable::Damaged(kind)))
}

/// `depth` counts the files that it lies in.
fn read_within(bytes: &[u8], ocr: Ocr, depth: usize) -> Result<Content, Unreadable> {
    match Kind::of(bytes) {
        _ if bytes.len() > MOST_BYTES => Err(Unreadable::TooLarge("256 MB")),
        _ if depth > 8 => Err(Unreadable::TooLarge("8 files inside one another")),
        Kind::Text => Ok(encoding_of(bytes, true).decode(bytes).0.into_owned().into()),
        Kind::Pdf => pdf::read(bytes, ocr),
        Kind::Zip => office::read(bytes, ocr, depth),
        Kind::Mail => mail::read(bytes, ocr, depth),
        Kind::Picture => Ok(ocr.read(&Picture::decode(bytes)?)?.text().into()),
        Kind::Recording | Kind::Unknown => Err(unknown(bytes)),
    }
}

/// The encoding of a text without a byte order mark. What is not UTF-8 is mostly from Excel or Notepad.
/// Unless it `is_whole`, it may end within a character.
pub fn encoding_of(bytes: &[u8], is_whole: bool) -> &'static Encoding {
    let is_wrong =
        |fault: Utf8Error| fault.error_len().is_some() || (is_whole && bytes[..fault.valid_up_to()].is_ascii());
    if str::from_utf8(bytes).is_err_and(is_wrong) { WINDOWS_1252 } else { UTF_8 }
}

fn unknown(bytes: &[u8]) -> Unreadable {
    let stream: Vec<_> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    match infer::get(bytes) {
        _ if memchr::memmem::find(bytes, &stream).is_some() && bytes.starts_with(b"\xD0\xCF") => Unreadable::Encrypted,
        _ if bytes.starts_with(b"\xD0\xCF") => {
            Unreadable::Unknown("an Office file in the old format (.doc, .xls, .ppt or .msg)".into())
        }
        Some(kind) => Unreadable::Unknown(format!("a .{} file", kind.extension())),
        None => Unreadable::Unknown("binary, or UTF-16 without a byte order mark".into()),
    }
}

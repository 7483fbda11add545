//! Files and standard input, as text.

use std::{
    fs::{self, File},
    io::{self, IsTerminal, Read, Seek},
    path::Path,
};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use crate::{Error, Result, engine::stateless::encoding_of, text::Text};

pub const STANDARD_INPUT: &str = "-";
const BLOCK_BYTES: u64 = 256 << 10;
/// How much is set aside in memory, before a temporary file that has no name takes over.
pub const SPOOL_BYTES: usize = 32 << 20;

/// The bytes of a file, or of standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if path != STANDARD_INPUT {
        return Ok(Box::new(File::open(path).map_err(Error::file(path))?));
    }
    if io::stdin().is_terminal() {
        eprintln!("Reading what you type, until Ctrl-D.");
    }
    Ok(Box::new(io::stdin()))
}

/// The size in bytes, if it is that of a regular file.
pub fn size(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().filter(|found| path != STANDARD_INPUT && found.is_file()).map(|found| found.len())
}

pub trait Rewindable: Read + Seek {}
impl<T: Read + Seek> Rewindable for T {}

/// The same `bytes` as [`open`] gave for a path, to be read more than once.
pub fn rewindable(path: &Path, mut bytes: Box<dyn Read>) -> Result<Box<dyn Rewindable>> {
    if size(path).is_some() {
        return Ok(Box::new(File::open(path).map_err(Error::file(path))?));
    }
    let mut copy = tempfile::spooled_tempfile(SPOOL_BYTES);
    io::copy(&mut bytes, &mut copy).and_then(|_| copy.rewind()).map_err(Error::file(path))?;
    Ok(Box::new(copy))
}

/// All of a text.
pub fn read(path: &Path, named: Option<&'static Encoding>) -> Result<Text> {
    let mut text = Text::new();
    Reader::new(path, open(path)?, named).fill(&mut text, usize::MAX).map(|()| text)
}

/// Decodes a text. A byte order mark is no part of it.
pub struct Reader<'a, R> {
    pub path: &'a Path,
    pub has_mark: bool,
    pub ended: bool,
    pub bytes_read: u64,
    source: R,
    decoder: Decoder,
    /// The encoding is given, or something else than ASCII has shown it.
    pub is_known: bool,
}

impl<'a, R: Read> Reader<'a, R> {
    pub fn new(path: &'a Path, source: R, named: Option<&'static Encoding>) -> Self {
        let decoder = named.unwrap_or(UTF_8).new_decoder();
        Self { path, has_mark: false, ended: false, bytes_read: 0, source, decoder, is_known: named.is_some() }
    }

    pub fn encoding(&self) -> &'static Encoding {
        self.decoder.encoding()
    }

    /// Adds to `text` until it has at least `length` units, or the input has ended.
    pub fn fill(&mut self, text: &mut Text, length: usize) -> Result<()> {
        let mut block = Vec::new();
        while text.len() < length && !self.ended {
            block.clear();
            self.source.by_ref().take(BLOCK_BYTES).read_to_end(&mut block).map_err(Error::file(self.path))?;
            self.decode(&block, text).map_err(|cause| Error::file(self.path)(io::Error::other(cause)))?;
        }
        Ok(())
    }

    fn decode(&mut self, block: &[u8], text: &mut Text) -> Result<(), String> {
        self.has_mark |= self.bytes_read == 0 && Encoding::for_bom(block).is_some();
        self.ended = (block.len() as u64) < BLOCK_BYTES;
        if !self.is_known && !block.is_ascii() {
            let encoding = encoding_of(block, self.ended);
            self.decoder =
                if self.has_mark { encoding.new_decoder() } else { encoding.new_decoder_without_bom_handling() };
            self.is_known = true;
        }
        let start = text.len();
        // A byte gives a unit at most, and the decoder may hold a few from the block before.
        text.resize(start + block.len() + 8, 0);
        let (result, read, written) =
            self.decoder.decode_to_utf16_without_replacement(block, &mut text[start..], self.ended);
        text.truncate(start + written);
        self.bytes_read += read as u64;
        // With a NUL between its letters no value would be found, and the file would pass as clean.
        if text[start..].contains(&0) {
            return Err("it holds NUL bytes, so it is binary or UTF-16 without a byte order mark. For that, give `--encoding utf-16le`.".into());
        }
        if result != DecoderResult::InputEmpty {
            let (encoding, at) = (self.decoder.encoding().name(), self.bytes_read);
            return Err(format!("it is not {encoding} text, at byte {at}. Name its encoding with `--encoding`."));
        }
        Ok(())
    }
}

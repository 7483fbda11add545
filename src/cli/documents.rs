//! An input that may be a document or a picture.

use std::{
    io::{self, Cursor, Read},
    path::Path,
};

use super::input;
use crate::{
    Error, Result,
    config::Config,
    engine::stateless::{Content, Kind, MOST_BYTES, Ocr, TELLING_BYTES, Unreadable, read_document},
};

/// An input whose start has been looked at.
pub struct Opened<'a> {
    path: &'a Path,
    pub kind: Kind,
    /// From the start again.
    pub bytes: Box<dyn Read>,
}

impl<'a> Opened<'a> {
    /// One that `is_text` by the user's word is taken for that.
    pub fn new(path: &'a Path, is_text: bool) -> Result<Self> {
        let (mut rest, mut start) = (input::open(path)?, Vec::new());
        rest.by_ref().take(TELLING_BYTES as u64).read_to_end(&mut start).map_err(Error::file(path))?;
        Ok(Self {
            path,
            kind: if is_text { Kind::Text } else { Kind::of(&start) },
            bytes: Box::new(Cursor::new(start).chain(rest)),
        })
    }

    /// All that it says.
    pub fn content(self, config: &Config) -> Result<Content> {
        let mut bytes = Vec::new();
        if input::size(self.path).is_some_and(|size| size > MOST_BYTES as u64) {
            return Err(unread(self.path, &Unreadable::TooLarge("256 MB")));
        }
        self.bytes.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::file(self.path))?;
        read_document(&bytes, Ocr::new(config).patient()).map_err(|cause| unread(self.path, &cause))
    }
}

/// Says why a file, or a part of it, was not read.
pub fn unread(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    Error::file(path)(io::Error::other(format!("{cause}.")))
}

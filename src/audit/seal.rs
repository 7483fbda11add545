//! The key of the trails, and the seal that says where each of them ends.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Audit,
    link::{self, Link},
};
use crate::{Error, Result, fs::private_file, text::Key};

const FORMAT: u32 = 1;
/// One disk sector, which is written whole or not at all, and takes no new space.
const SIZE: usize = 512;

#[derive(Serialize, Deserialize)]
pub(super) struct Seal {
    format: u32,
    /// By [`super::Trail`].
    pub ends: [End; 3],
    /// When a writer found the seal gone or forged, and had to start a new one.
    pub broken: Option<jiff::Timestamp>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct End {
    #[serde(flatten)]
    pub last: Link,
    /// Of the file that is being written.
    pub bytes: u64,
}

impl Seal {
    pub fn new(is_broken: bool) -> Self {
        Self { format: FORMAT, ends: Default::default(), broken: is_broken.then(jiff::Timestamp::now) }
    }
}

impl Audit {
    pub(super) fn key(&self) -> Result<Option<Key>> {
        let path = self.own_file("key");
        let Some(text) = read_if_there(&path)? else { return Ok(None) };
        let mut bytes = [0; _];
        let advice = "it is no key. Put back a backup, or move it away together with the trails";
        hex::decode_to_slice(text.trim_ascii(), &mut bytes)
            .map_err(|_| Error::file(&path)(io::Error::other(advice)))?;
        Ok(Some(Key(bytes)))
    }

    /// The seal comes first, so that a key without one is never the work of a crash.
    pub(super) fn new_key(&self) -> Result<Key> {
        let key = Key::random();
        self.keep_seal(&key, &Seal::new(self.has_records()?))?;
        private_file::replace(&self.own_file("key"), format!("{}\n", hex::encode(key.0)).as_bytes())?;
        Ok(key)
    }

    /// `None` if it is gone or forged.
    pub(super) fn seal(&self, key: &Key) -> Result<Option<Seal>> {
        let path = self.own_file("seal");
        let text = read_if_there(&path)?.unwrap_or_default();
        let Some(line) = link::signed(&key.derive("seal"), &text) else { return Ok(None) };
        let seal = serde_json::from_slice(line).ok().filter(|seal: &Seal| seal.format == FORMAT);
        seal.map(Some).ok_or_else(|| Error::file(path)(io::Error::other("a newer release wrote it. Update FogClaw")))
    }

    pub(super) fn keep_seal(&self, key: &Key, seal: &Seal) -> Result<()> {
        let (mut line, _) = link::sign(&key.derive("seal"), &json!(seal));
        line.resize(SIZE, b'\n');
        let path = self.own_file("seal");
        if path.metadata().is_ok_and(|file| file.len() == SIZE as u64) {
            let mut file = OpenOptions::new().write(true).open(&path).map_err(Error::file(&path))?;
            file.write_all(&line).map_err(Error::file(path))
        } else {
            private_file::replace(&path, &line)
        }
    }
}

pub(super) fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(Error::file(path)),
    }
}

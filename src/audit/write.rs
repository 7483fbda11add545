//! Adds a record to a trail, from any process.

use std::{
    fs::{self, File, OpenOptions},
    io::Write,
    path::Path,
};

use serde_json::{Map, Value};

use super::{
    Audit, Trail,
    link::Link,
    seal::{End, Seal, read_if_there},
};
use crate::{Error, Result, fs::private_file, text::Key};

impl Audit {
    /// Appends the fields of `record`, an object, after the time.
    pub fn write(&self, trail: Trail, record: Value) -> Result<()> {
        let _lock = private_file::lock(&self.own_file("lock"))?;
        let mut fields = Map::from_iter([("timestamp".into(), format!("{:.3}", jiff::Timestamp::now()).into())]);
        if let Value::Object(record) = record {
            fields.extend(record);
        }
        let key = self.key()?.map_or_else(|| self.new_key(), Ok)?;
        let mut seal = self.seal(&key)?.unwrap_or_else(|| Seal::new(true));
        let (path, own_key) = (trail.file(&self.state), key.derive(trail.as_str()));
        let mut file = private_file::open(&path)?;
        let mut end = seal.ends[trail as usize].clone();
        if file.metadata().map_err(Error::file(&path))?.len() != end.bytes {
            end = recover(&path, &mut file, &own_key, end.last)?;
        }
        if end.bytes >= self.part_bytes {
            drop(file);
            // The seal first: after a crash, the last record could no longer be found in this file.
            seal.ends[trail as usize] = End { bytes: 0, ..end.clone() };
            self.keep_seal(&key, &seal)?;
            fs::rename(&path, trail.part(&self.state, end.last.seq)).map_err(Error::file(&path))?;
            (file, end.bytes) = (private_file::open(&path)?, 0);
        }
        // The chain goes on from the seal and not from the file, so that a gap is never papered over.
        let (line, last) = end.last.next(&own_key, fields);
        file.write_all(&line).map_err(Error::file(&path))?;
        seal.ends[trail as usize] = End { last, bytes: end.bytes + line.len() as u64 };
        self.keep_seal(&key, &seal)
    }

    /// Whether records could be written, as far as that shows without writing one.
    pub fn check_writable(&self) -> Result<()> {
        let files = Trail::ALL
            .map(|trail| trail.file(&self.state))
            .into_iter()
            .chain(["lock", "seal"].map(|own| self.own_file(own)));
        files.filter(|file| file.exists()).try_for_each(|file| private_file::open(&file).map(drop))
    }
}

/// Where a file ends that is not as the seal has it. A crash or a full disk leaves a record past the seal, or a part
/// of one.
fn recover(path: &Path, file: &mut File, key: &Key, sealed: Link) -> Result<End> {
    let content = read_if_there(path)?.unwrap_or_default();
    let whole = memchr::memrchr(b'\n', &content).map_or(0, |at| at + 1);
    let found = content.rsplit(|&byte| byte == b'\n').find_map(|line| Some(Link::of(key, line)?.0));
    let mut bytes = content.len();
    if whole < bytes
        && Link::of(key, &content[whole..]).is_none()
        && found.as_ref().is_none_or(|found| found.seq >= sealed.seq)
    {
        // Its writer failed, so what it tells of did not happen. A file that is open for appending cannot be cut on Windows.
        let cut = OpenOptions::new().write(true).open(path).and_then(|file| file.set_len(whole as u64));
        cut.map_err(Error::file(path))?;
        bytes = whole;
    } else if whole < bytes {
        file.write_all(b"\n").map_err(Error::file(path))?;
        bytes += 1;
    }
    Ok(End { last: found.filter(|found| found.seq > sealed.seq).unwrap_or(sealed), bytes: bytes as u64 })
}

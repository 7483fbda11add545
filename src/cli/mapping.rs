//! The file in which `redact --mapping` keeps the values for `restore`.

use std::{fs::File, path::Path};

use serde_json::{Map, Value};

use super::destination::Destination;
use crate::{Error, Result, config, fs::private_file};

/// Each stand-in with its value, in the file's order.
pub fn read(file: &Path) -> Result<Vec<(String, String)>> {
    let Value::Object(members) = config::read_json(file)? else { return Err(foreign(file)) };
    let entry = |(stand_in, value): (String, Value)| Some((stand_in, value.as_str()?.into()));
    members.into_iter().map(entry).collect::<Option<_>>().ok_or_else(|| foreign(file))
}

/// A mapping file that no other `redact` reads or writes until this is saved or dropped.
pub struct Locked {
    destination: Destination,
    _lock: Option<File>,
    pub values: Map<String, Value>,
}

impl Locked {
    /// Waits for its turn. The file may be missing, empty as `mktemp` leaves it, or a pipe.
    pub fn open(path: &Path, destination: Destination) -> Result<Self> {
        let Destination::File(file) = &destination else {
            return Ok(Self { destination, _lock: None, values: Map::new() });
        };
        let lock = private_file::lock_replaceable(file)?;
        let earlier = if file.metadata().is_ok_and(|found| found.len() > 0) { read(path)? } else { Vec::new() };
        let values = earlier.into_iter().map(|(stand_in, value)| (stand_in, value.into())).collect();
        Ok(Self { destination, _lock: Some(lock), values })
    }

    pub fn save(self) -> Result<()> {
        self.destination.write(format!("{:#}\n", Value::Object(self.values)).as_bytes())
    }
}

pub fn foreign(file: &Path) -> Error {
    Error::Argument(format!("{} is not a file that `redact --mapping` wrote", file.display()))
}

const ENCODING_OF: &str = "encoding of ";

/// Under which the file notes what a text was saved as, whose redacted copy is ASCII and has this CRC-32.
pub fn encoding_key(checksum: u32) -> String {
    format!("{ENCODING_OF}{checksum:08x}")
}

pub fn is_encoding_key(key: &str) -> bool {
    key.starts_with(ENCODING_OF)
}

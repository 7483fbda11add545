//! The file in which `redact --mapping` keeps the values for `restore`.

use std::{fs, path::Path};

use serde_json::{Map, Value, json};

use crate::{Error, Result, config, fs::private_file};

/// Each stand-in with its value, in the file's order.
pub fn read(file: &Path) -> Result<Vec<(String, String)>> {
    let Value::Object(members) = config::read_json(file)? else { return Err(foreign(file)) };
    let entry = |(stand_in, value): (String, Value)| Some((stand_in, value.as_str()?.into()));
    members.into_iter().map(entry).collect::<Option<_>>().ok_or_else(|| foreign(file))
}

/// The same, where the file may be missing, or empty as `mktemp` leaves it.
pub fn read_if_any(file: &Path) -> Result<Vec<(String, String)>> {
    if fs::metadata(file).is_ok_and(|found| found.len() > 0) { read(file) } else { Ok(Vec::new()) }
}

pub fn write(file: &Path, mapping: &Map<String, Value>) -> Result<()> {
    private_file::replace(file, format!("{:#}\n", json!(mapping)).as_bytes())
}

pub fn foreign(file: &Path) -> Error {
    Error::Argument(format!("{} is not a file that `redact --mapping` wrote", file.display()))
}

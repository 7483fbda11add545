//! Noticing that a stored value or its placeholder has changed on disk.

use rusqlite::{Connection, ffi, functions::FunctionFlags, types::ValueRef};

use crate::Result;

/// What the `checksum` column of a sound row of `batches` equals.
pub const OF_BATCH: &str = "checksum(session, label, bare, placeholders, lengths, content, spelling)";

/// Gives SQL the function `checksum`. Its results are on disk.
pub fn register(connection: &Connection) -> Result<()> {
    Ok(connection.create_scalar_function("checksum", -1, FunctionFlags::SQLITE_DETERMINISTIC, |arguments| {
        let mut sum = crc32fast::Hasher::new();
        let mut add = |kind: u8, bytes: &[u8]| {
            sum.update(&[kind]);
            sum.update(&(bytes.len() as u64).to_le_bytes());
            sum.update(bytes);
        };
        for at in 0..arguments.len() {
            match arguments.get_raw(at) {
                ValueRef::Null => add(0, &[]),
                ValueRef::Integer(number) => add(1, &number.to_le_bytes()),
                ValueRef::Real(number) => add(2, &number.to_le_bytes()),
                ValueRef::Text(bytes) => add(3, bytes),
                ValueRef::Blob(bytes) => add(4, bytes),
            }
        }
        Ok(sum.finalize())
    })?)
}

/// The error that the database gives for the damage that it finds itself.
pub fn mismatch() -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), None)
}

//! Removing the store as a whole.

use std::{fs, io::ErrorKind};

use super::Store;
use crate::{Error, Result, fs::private_file};

impl Store {
    /// Deletes its files, whatever their state. Returns whether there was a store.
    pub fn delete(self) -> Result<bool> {
        if !self.exists() {
            return Ok(false);
        }
        let _lock = private_file::lock(&self.lock_path())?;
        for path in ["sqlite-journal", "sqlite"].map(|extension| self.path.with_extension(extension)) {
            match fs::remove_file(&path) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(Error::file(path)(error)),
                _ => {}
            }
        }
        Ok(true)
    }
}

//! The content of files, each once under its hash.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use tempfile::{NamedTempFile, TempPath};

use super::state::set_mode;
use crate::fs::private_file;

const BLOCK: u64 = 4096;

/// Their folder. Its user holds undo's lock.
pub(super) struct Copies(pub PathBuf);

pub(super) fn hash_of(file: &Path) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(file)?)?.finalize().to_hex().to_string())
}

/// How much of the disk a file of this size takes.
pub(super) fn on_disk(size: u64) -> u64 {
    size.next_multiple_of(BLOCK)
}

/// A copy in `folder` that is deleted unless it is given its name. It shares the file's blocks where the disk can.
fn draft(file: &Path, folder: &Path) -> io::Result<TempPath> {
    let mut builder = tempfile::Builder::new();
    let copy = |path: &Path| {
        reflink_copy::reflink_or_copy(file, path).inspect_err(|error| {
            if error.kind() != io::ErrorKind::AlreadyExists {
                fs::remove_file(path).ok();
            }
        })
    };
    builder.prefix(".fogclaw-").make_in(folder, copy).map(NamedTempFile::into_temp_path)
}

impl Copies {
    pub fn path(&self, hash: &str) -> PathBuf {
        self.0.join(hash)
    }

    /// Returns the hash of what was kept, or `None` if there is no room for it. The file may change meanwhile.
    pub fn keep(&self, file: &Path, has_room: impl FnOnce() -> bool) -> io::Result<Option<String>> {
        let hash = hash_of(file)?;
        if self.path(&hash).exists() {
            return Ok(Some(hash));
        }
        if !has_room() {
            return Ok(None);
        }
        if !self.0.exists() {
            private_file::create_folder(&self.0).map_err(io::Error::other)?;
        }
        let copy = draft(file, &self.0)?;
        set_mode(&copy, 0o600)?;
        let hash = hash_of(&copy)?;
        copy.persist(self.path(&hash))?;
        Ok(Some(hash))
    }

    /// Puts a copy at `path` all at once, unless it is damaged.
    pub fn put(&self, hash: &str, path: &Path, mode: u32) -> io::Result<()> {
        let lost = || io::Error::other("its copy is gone or damaged");
        let source = Some(self.path(hash)).filter(|source| source.exists()).ok_or_else(lost)?;
        let copy = draft(&source, path.parent().unwrap_or(path))?;
        if hash_of(&copy)? != hash {
            return Err(lost());
        }
        File::options().append(true).open(&copy)?.sync_all()?;
        set_mode(&copy, mode)?;
        Ok(copy.persist(path)?)
    }

    /// Deletes those that are not wanted, with what a killed process has left. Returns how much the rest take.
    pub fn retain(&self, is_wanted: impl Fn(&str) -> bool) -> io::Result<u64> {
        let mut used = 0;
        for copy in fs::read_dir(&self.0).into_iter().flatten() {
            let copy = copy?;
            if is_wanted(&copy.file_name().to_string_lossy()) {
                used += on_disk(copy.metadata()?.len());
            } else {
                fs::remove_file(copy.path())?;
            }
        }
        Ok(used)
    }
}

//! Files that only their owner may read, and that several processes use at once.

use std::{
    fs::{DirBuilder, File, OpenOptions, TryLockError},
    io::{self, Write},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use same_file::Handle;

use crate::{Error, Result};

/// Giving up loses a tool's result. A hook that the host will not wait for so long fails closed by itself.
const LOCK_PATIENCE: Duration = Duration::from_mins(2);

/// Opens a file for reading and appending, and creates it and its folders if need be.
pub fn open(path: &Path) -> Result<File> {
    open_with(path, OpenOptions::new().append(true))
}

fn open_with(path: &Path, options: &mut OpenOptions) -> Result<File> {
    path.parent().map_or(Ok(()), create_folder)?;
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.read(true).create(true).open(path).map_err(Error::file(path))
}

/// Opens a file and holds it against every other holder, in this process too, until it is dropped.
pub fn lock(path: &Path) -> Result<File> {
    wait_for(open_with(path, OpenOptions::new().write(true))?, path, File::try_lock)
}

/// Holds a file that its holders [`replace`], and waits for it however long that takes.
pub fn lock_replaceable(path: &Path) -> Result<File> {
    // Windows would keep the holder itself from reading and replacing a locked file.
    let path = &if cfg!(windows) {
        [path.as_os_str(), ".lock".as_ref()].into_iter().collect()
    } else {
        path.as_os_str().to_owned()
    };
    loop {
        let file = open(path.as_ref())?;
        let is_current = || Ok(Handle::from_file(file.try_clone()?)? == Handle::from_path(path)?);
        if file.lock().and_then(|()| is_current()).map_err(Error::file(path))? {
            return Ok(file);
        }
    }
}

/// Keeps the holders of [`lock`] out. It writes nothing, so it works on a copy that is read-only.
pub fn lock_for_reading(path: &Path) -> Result<Option<File>> {
    File::open(path).ok().map(|file| wait_for(file, path, File::try_lock_shared)).transpose()
}

fn wait_for(file: File, path: &Path, try_lock: fn(&File) -> Result<(), TryLockError>) -> Result<File> {
    let started = Instant::now();
    loop {
        match try_lock(&file) {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_PATIENCE => {
                thread::sleep(Duration::from_millis(1));
            }
            Err(TryLockError::WouldBlock) => {
                return Err(Error::file(path)(io::Error::other("another process keeps it locked")));
            }
            Err(TryLockError::Error(source)) => return Err(Error::file(path)(source)),
        }
    }
}

/// Replaces a file's content, all at once.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    create_folder(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder).map_err(Error::file(path))?;
    draft.write_all(content).map_err(Error::file(path))?;
    draft.persist(path).map(drop).map_err(|failure| Error::file(path)(failure.error))
}

/// Creates a folder and those above it.
pub fn create_folder(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(Error::file(folder))
}

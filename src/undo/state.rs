//! What is at a path.

use std::{
    fs::{self, Metadata},
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

/// Within this time of a change, another could leave a file's times as they are.
const CLOCK_TICK: Duration = Duration::from_millis(20);
const COARSE_CLOCK_TICK: Duration = Duration::from_secs(2);

/// All that undo brings back of a path. The names are on disk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Absent,
    File {
        mode: u32,
        hash: String,
    },
    Folder {
        mode: u32,
    },
    Link(Vec<u8>),
    /// A file of which there is no copy. The number changes when it does.
    Unsaved(Lack, i64),
}

/// Why there is no copy. The names are on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lack {
    TooLarge,
    NoRoom,
    /// It could not be read, or the disk took no copy.
    Failed,
    Late,
}

impl Lack {
    /// As the end of a sentence about a file.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::TooLarge => "is over a quarter of `undo.maxMb`",
            Self::NoRoom => "did not fit within `undo.maxMb`",
            Self::Failed => "could not be read, or the disk is full",
            Self::Late => "was not reached in time",
        }
    }
}

/// What a look at a path shows, without reading it.
#[derive(Clone, Copy)]
pub(super) struct Glance {
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    /// Changes whenever a file does, unless that `is_recent`.
    pub stamp: i64,
    pub is_recent: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    File,
    Folder,
    Link,
}

impl Glance {
    /// `None` for a device, a socket or a pipe.
    pub fn of(about: &Metadata, now: SystemTime) -> Option<Self> {
        let kinds = [(about.is_symlink(), Kind::Link), (about.is_dir(), Kind::Folder), (about.is_file(), Kind::File)];
        let kind = kinds.into_iter().find(|(is_it, _)| *is_it)?.1;
        let since_epoch = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let modified = about.modified().map(since_epoch).unwrap_or_default();
        let (mode, changed, identity) = platform::details(about, modified);
        let numbers = [modified.as_nanos(), changed.as_nanos(), about.len().into(), identity.into(), mode.into()];
        // Any change to one number changes the sum, and it stays the same from release to release.
        let sum =
            numbers.into_iter().fold(0_u128, |sum, number| sum.wrapping_mul(0x0100_0000_01B3).wrapping_add(number));
        let stamp = i64::from_le_bytes(sum.to_le_bytes().as_chunks().0[0]);
        let tick = if changed.subsec_nanos() == 0 { COARSE_CLOCK_TICK } else { CLOCK_TICK };
        Some(Self { kind, mode, size: about.len(), stamp, is_recent: changed + tick > since_epoch(now) })
    }

    /// The state of anything but a file, whose hash `content` gives.
    pub fn state(&self, path: &Path, content: impl FnOnce() -> Result<String, Lack>) -> State {
        let state = match self.kind {
            Kind::Folder => Ok(State::Folder { mode: self.mode }),
            Kind::Link => fs::read_link(path).map(|target| State::Link(to_bytes(&target).into())).or(Err(Lack::Failed)),
            Kind::File => content().map(|hash| State::File { mode: self.mode, hash }),
        };
        state.unwrap_or_else(|lack| State::Unsaved(lack, self.stamp))
    }
}

pub(super) fn is_missing(error: &io::Error) -> bool {
    // A link that leads to itself has no kind of error in stable Rust.
    #[cfg(unix)]
    if error.raw_os_error() == Some(libc::ELOOP) {
        return true;
    }
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub(super) fn to_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub(super) use platform::{link, set_mode, to_path};

#[cfg(unix)]
mod platform {
    use std::os::unix::{
        ffi::OsStrExt,
        fs::{MetadataExt, PermissionsExt},
    };

    use super::{Duration, Metadata, Path, PathBuf, fs, io};

    /// The mode, the time of the last change of any kind, and the inode.
    pub fn details(about: &Metadata, _: Duration) -> (u32, Duration, u64) {
        let changed = Duration::new(about.ctime().try_into().unwrap_or(0), about.ctime_nsec().try_into().unwrap_or(0));
        (about.mode() & 0o7777, changed, about.ino())
    }

    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }

    pub fn link(target: &Path, path: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, path)
    }

    pub fn to_path(bytes: &[u8]) -> PathBuf {
        std::ffi::OsStr::from_bytes(bytes).into()
    }
}

#[cfg(windows)]
mod platform {
    use super::{Duration, Metadata, Path, PathBuf, fs, io};

    pub fn details(about: &Metadata, modified: Duration) -> (u32, Duration, u64) {
        (if about.permissions().readonly() { 0o555 } else { 0o755 }, modified, 0)
    }

    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        let mut permissions = fs::metadata(path)?.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        fs::set_permissions(path, permissions)
    }

    pub fn link(target: &Path, path: &Path) -> io::Result<()> {
        use std::os::windows::fs::{symlink_dir, symlink_file};
        if path.with_file_name(target).is_dir() { symlink_dir(target, path) } else { symlink_file(target, path) }
    }

    pub fn to_path(bytes: &[u8]) -> PathBuf {
        String::from_utf8_lossy(bytes).into_owned().into()
    }
}

//! A file that the user names for the command to write.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use crate::{Error, Result, fs::private_file};

/// In a state folder, the folders that hold nothing but our files.
const OWN_FOLDERS: [&str; 2] = ["fogclaw", "guardian"];
/// What shows that a folder is some other state folder.
const SIGNS: [&str; 3] = ["fogclaw/store.sqlite", "fogclaw/audit.key", "fogclaw/audit.seal"];
/// How the names of our files in those folders start.
const OWN_NAMES: [&str; 6] = ["store.", "audit.", "routing.", "faults.", "setup.", "seccomp."];
/// Linux's own limit.
const MAX_LINKS: usize = 40;

pub enum Destination {
    /// A regular file or a new one, at the end of any links. It is replaced all at once.
    File(PathBuf),
    /// A pipe or a device, such as `/dev/stdout`.
    Stream(PathBuf),
}

impl Destination {
    /// Refuses the store, the trails, their key and the settings, of `state` or of any other state folder.
    pub fn new(path: &Path, state: &Path) -> Result<Self> {
        let file = follow_links(path).map_err(Error::file(path))?;
        if is_ours(path, state) || is_ours(&file, state) || is_linked_from(state, path) {
            return Err(Error::Argument(format!("{} is one of FogClaw's own files. Name another.", path.display())));
        }
        // As `<(…)` gives it. Linux would open its other end, and what is written there would be lost.
        if is_descriptor(&file) && file.symlink_metadata().is_ok_and(|found| found.permissions().readonly()) {
            return Err(Error::file(path)(io::Error::other("it is open for reading only")));
        }
        // `/dev/stdout` can lead to a regular file that the shell has open.
        let is_stream = fs::metadata(path).is_ok_and(|found| !found.is_file() || is_descriptor(&file));
        Ok(if is_stream { Self::Stream(path.into()) } else { Self::File(file) })
    }

    pub fn write(&self, content: &[u8]) -> Result<()> {
        match self {
            Self::File(file) => private_file::replace(file, content),
            Self::Stream(path) => {
                let stream = OpenOptions::new().append(true).open(path);
                stream.and_then(|mut stream| stream.write_all(content)).map_err(Error::file(path))
            }
        }
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that is yet to be made.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
        path = folder.join(name);
        match path.read_link() {
            Ok(target) if !is_descriptor(&path) => path = folder.join(target),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("its links lead in a circle"))
}

fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev/fd")
}

fn is_same(one: &Path, other: &Path) -> bool {
    // Opening a pipe to compare it would wait for its other end.
    let can_open = |path: &Path| path.is_file() || path.is_dir();
    can_open(one) && can_open(other) && same_file::is_same_file(one, other).unwrap_or(false)
}

/// By its name, whether it exists yet or not.
fn is_ours(file: &Path, state: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_state = |folder: &Path| is_same(folder, state) || SIGNS.iter().any(|sign| folder.join(sign).is_file());
    let in_own_folder = |folder: &Path| OWN_FOLDERS.contains(&&*name(folder)) && folder.parent().is_some_and(is_state);
    name(file) == crate::config::FILE_NAME
        || (OWN_NAMES.iter().any(|start| name(file).starts_with(start)) && file.parent().is_some_and(in_own_folder))
}

/// Whether one of our files, or its folder, is itself a link that leads there.
fn is_linked_from(state: &Path, path: &Path) -> bool {
    let entries = OWN_FOLDERS.iter().filter_map(|folder| state.join(folder).read_dir().ok()).flatten().flatten();
    entries.map(|entry| entry.path()).any(|own| is_ours(&own, state) && is_same(&own, path))
}

#[cfg(all(test, unix))]
mod tests {
    use std::{
        os::{fd::AsRawFd, unix::fs::symlink},
        process::Command,
        thread,
    };

    use super::*;
    use crate::store::Store;

    #[test]
    fn our_own_files_are_refused_by_any_path() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        for state in ["state", "other"] {
            Store::new(&at(state)).transact(|_| Ok(())).unwrap();
        }
        symlink("state/fogclaw/store.sqlite", at("link")).unwrap();
        symlink("state/fogclaw/audit.key", at("dangling")).unwrap();
        symlink("state/fogclaw", at("folder")).unwrap();
        fs::hard_link(at("state/fogclaw/store.sqlite"), at("hard")).unwrap();
        for name in [
            "state/fogclaw/store.sqlite",
            "state/fogclaw/store.sqlite-journal",
            "state/fogclaw/../fogclaw/audit.seal",
            "state/guardian/audit.jsonl",
            "other/fogclaw/store.sqlite",
            "folder/routing.jsonl",
            "link",
            "dangling",
            "hard",
            "fogclaw.config.json",
        ] {
            assert!(matches!(Destination::new(&at(name), &at("state")), Err(Error::Argument(_))), "{name}");
        }
        for name in ["state/fogclaw/report.html", "fogclaw/audit.html", "store.sqlite"] {
            assert!(Destination::new(&at(name), &at("state")).is_ok(), "{name}");
        }
    }

    #[test]
    fn a_link_and_a_pipe_are_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        let write = |name: &str, text: &str| Destination::new(&at(name), &at("state"))?.write(text.as_bytes());
        symlink("target", at("link")).unwrap();
        for text in ["new", "again"] {
            write("link", text).unwrap();
            assert_eq!((at("link").is_symlink(), &*fs::read_to_string(at("target")).unwrap()), (true, text));
        }
        assert!(Command::new("mkfifo").arg(at("pipe")).status().unwrap().success());
        let pipe = at("pipe");
        let reader = thread::spawn(|| fs::read_to_string(pipe).unwrap());
        write("pipe", "piped").unwrap();
        assert!(!at("pipe").is_file());
        assert_eq!(reader.join().unwrap(), "piped");
        let (unread, _writer) = io::pipe().unwrap();
        assert!(write(&format!("/dev/fd/{}", unread.as_raw_fd()), "lost").is_err());
        symlink("circle", at("circle")).unwrap();
        assert!(write("circle", "").is_err());
    }
}

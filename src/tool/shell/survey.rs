//! What has been found in a command so far.

use std::{fs, io::ErrorKind, path::Path};

use super::word::Arg;
use crate::{config::RiskLevel, shell::Unparsed, tool::Rating};

pub struct Survey<'a> {
    pub rating: Rating,
    /// Scripts, expansions and wrappers that are open.
    depth: usize,
    cwd: Option<&'a Path>,
    /// Where the last `cd` led, as spelled.
    directory: String,
    /// Everywhere that the shell may be: a `cd` can fail, or be undone by the end of a subshell.
    visited: Vec<String>,
    /// The disk as it is now may not be what the command meets.
    pub disk_unknown: bool,
    /// Functions that are certain to be defined. Their bodies are judged where they stand.
    pub functions: Vec<String>,
}

impl<'a> Survey<'a> {
    pub fn new(cwd: Option<&'a Path>) -> Self {
        Self {
            rating: Rating::new(RiskLevel::Safe, "it only reads"),
            depth: 0,
            cwd,
            directory: String::new(),
            visited: vec![String::new()],
            disk_unknown: false,
            functions: Vec::new(),
        }
    }

    pub fn raise(&mut self, level: RiskLevel, reason: impl FnOnce() -> String) {
        if level > self.rating.level {
            self.rating.level = level;
            self.rating.reason = reason();
        }
    }

    /// Anything could happen, on this machine or another.
    pub fn unknown(&mut self, reason: &str) {
        self.rating.off_machine = true;
        self.raise(RiskLevel::Destructive, || reason.into());
    }

    pub fn nested(&mut self, visit: impl FnOnce(&mut Self)) {
        if self.depth >= 12 {
            return self.unknown(Unparsed::TooComplex.reason());
        }
        self.depth += 1;
        visit(self);
        self.depth -= 1;
    }

    pub fn enter(&mut self, directory: &Arg) {
        self.directory = join(&self.directory, &directory.text);
        if directory.computed || directory.text == "-" || self.visited.len() > 8 {
            self.disk_unknown = true;
        } else {
            let reached: Vec<_> = self.visited.iter().map(|from| join(from, &directory.text)).collect();
            self.visited.extend(reached);
        }
    }

    pub fn note(&mut self, path: &str, written: bool) {
        let path = join(&self.directory, path);
        if written { &mut self.rating.writes } else { &mut self.rating.reads }.push(path);
    }

    pub fn write(&mut self, file: &Arg, append: bool) {
        let path = file.text.as_str();
        if matches!(path, "/dev/null" | "/dev/stdout" | "/dev/stderr" | "/dev/tty" | "/dev/fd/1" | "/dev/fd/2") {
            return;
        }
        self.note(path, true);
        let full = join(&self.directory, path);
        if file.computed || ["/dev/", "/proc/", "/sys/"].iter().any(|root| full.starts_with(root)) {
            self.unknown("it writes to a device or to a computed path");
        } else if is_system_file(&full) {
            self.raise(RiskLevel::Destructive, || {
                "it changes a file of the system, or one that grants access or starts programs".into()
            });
        } else if append || self.is_vacant(path) {
            self.raise(RiskLevel::Mutating, || "it adds to a file or makes a new one".into());
        } else {
            self.raise(RiskLevel::Destructive, || "it may overwrite a file".into());
        }
    }

    pub fn is_directory(&self, path: &str) -> bool {
        self.cwd.is_some_and(|cwd| cwd.join(join(&self.directory, path)).is_dir())
    }

    fn is_vacant(&self, path: &str) -> bool {
        let Some(cwd) = self.cwd.filter(|_| !self.disk_unknown) else { return false };
        self.visited.iter().all(|directory| {
            let path = join(directory, path);
            // The command's home need not be ours, and `..` may pass through a folder that is yet to be made.
            !path.starts_with(['~', '$'])
                && match fs::metadata(cwd.join(&path)) {
                    Ok(found) => found.is_file() && found.len() == 0,
                    Err(error) => error.kind() == ErrorKind::NotFound && !path.contains("/.."),
                }
        })
    }
}

/// What is added to one of these may run, or let somebody in.
pub fn is_system_file(path: &str) -> bool {
    const FOLDERS: [&str; 10] =
        ["etc", "usr", "bin", "sbin", "lib", "boot", "System", "Library", "var/spool", "var/lib"];
    const IN_HOME: [&str; 11] = [
        ".ssh",
        ".openclaw",
        ".bashrc",
        ".bash_profile",
        ".profile",
        ".zshrc",
        ".zshenv",
        ".zprofile",
        ".config/autostart",
        ".config/systemd",
        "Library/LaunchAgents",
    ];
    let path = Path::new(path);
    let in_home = ["~", "$HOME", "${HOME}", "/root"].iter().find_map(|home| path.strip_prefix(home).ok());
    let in_home = in_home.or_else(|| {
        ["/home", "/Users"].iter().find_map(|homes| {
            let mut rest = path.strip_prefix(homes).ok()?.components();
            rest.next().map(|_| rest.as_path())
        })
    });
    path.strip_prefix("/")
        .is_ok_and(|path| FOLDERS.iter().any(|folder| path.starts_with(folder)) && !path.starts_with("usr/src"))
        || in_home.is_some_and(|path| {
            IN_HOME.iter().any(|own| path.starts_with(own))
                && !path.to_string_lossy().starts_with(".openclaw/workspace")
        })
}

fn join(directory: &str, path: &str) -> String {
    if directory.is_empty() || path.starts_with(['/', '~', '$']) {
        path.into()
    } else {
        format!("{}/{path}", directory.trim_end_matches('/'))
    }
}

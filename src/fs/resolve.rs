//! Where a path leads.

use std::path::{Component, Path, PathBuf};

/// The system opens no path of more bytes.
pub const LONGEST_PATH: usize = 4096;

/// A path as a tool or a shell would take it, through symbolic links as far as it exists.
pub fn resolve(path: &str, cwd: &Path) -> PathBuf {
    let path = path.strip_prefix("file://").or(path.strip_prefix('@')).unwrap_or(path);
    let in_home = ["~", "$HOME", "${HOME}"].iter().find_map(|home| path.strip_prefix(home));
    let in_home = in_home.filter(|rest| rest.is_empty() || rest.starts_with('/')).zip(std::env::home_dir());
    let full = in_home.map_or_else(|| cwd.join(path), |(rest, home)| home.join(rest.trim_start_matches('/')));
    let mut resolved = PathBuf::new();
    for component in full.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            if resolved.as_os_str().len() <= LONGEST_PATH && resolved.is_symlink() {
                resolved = resolved.canonicalize().unwrap_or(resolved);
            }
        }
    }
    resolved
}

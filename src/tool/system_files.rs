//! The files in which even an addition may run, or let somebody in.

use std::{env, path::Path};

use super::disk::as_spelled;
use crate::fs::resolve;

/// Why a change to one is destructive.
pub const CHANGED: &str = "changes a file of the system, or one that grants access or starts programs";

const FOLDERS: &str = "etc private/etc usr bin sbin lib boot System Library var/spool var/lib";
/// A service's workspace may lie in one of these.
const WITH_WORKSPACES: [&str; 3] = ["/usr", "/var/lib", "/Library"];
const IN_HOME: &str = ".ssh .bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile .zlogin \
    .config/autostart .config/systemd Library/LaunchAgents";

/// Whether a path is one, by its name or by where it leads.
pub fn includes(path: &Path, workspace: Option<&Path>) -> bool {
    let in_workspace = |path: &Path| {
        let lies_deep = |own: &Path| WITH_WORKSPACES.iter().any(|root| own.starts_with(root) && own != Path::new(root));
        let mut spellings = workspace.into_iter().flat_map(|own| [own.into(), resolve("", own)]);
        spellings.any(|own| lies_deep(&own) && path.starts_with(own))
    };
    [as_spelled(path), resolve("", path)].iter().any(|path| {
        let among = |list: &str, path: &Path| list.split_whitespace().any(|start| path.starts_with(start));
        let of_system = path.strip_prefix("/").is_ok_and(|path| among(FOLDERS, path) && !path.starts_with("usr/src"));
        (of_system && !in_workspace(path)) || in_home(path).is_some_and(|path| among(IN_HOME, path))
    })
}

/// The rest of a path that lies in anybody's home folder.
pub fn in_home(path: &Path) -> Option<&Path> {
    let in_ours = env::home_dir().and_then(|home| path.strip_prefix(home).ok());
    in_ours.or_else(|| path.strip_prefix("/root").ok()).or_else(|| {
        let mut rest = ["/home", "/Users"].iter().find_map(|homes| path.strip_prefix(homes).ok())?.components();
        rest.next().map(|_| rest.as_path())
    })
}

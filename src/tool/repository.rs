//! Whether what is written to a file may end up in a commit.

use std::{
    path::Path,
    process::{Command, Stdio},
};

/// Whether the file lies in a repository that does not ignore it. If git cannot tell, it does.
pub fn may_be_committed(file: &Path) -> bool {
    let Some(root) = file.ancestors().skip(1).find(|folder| folder.join(".git").exists()) else { return false };
    let mut git = Command::new("git");
    // A repository's settings can name a program to run as its monitor.
    git.args(["-c", "core.fsmonitor=false", "-C"]).arg(root).args(["check-ignore", "--quiet", "--"]).arg(file);
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    !git.stdin(Stdio::null()).output().is_ok_and(|ran| ran.status.success())
}

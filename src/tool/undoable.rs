//! The risk that is left once undo has saved what a call may change.

use std::path::{Path, PathBuf};

use super::{Action, Effect, Risk, globs::is_glob, shell::matches, system_files};
use crate::{
    config::RiskLevel::{Destructive, Mutating},
    fs::resolve,
};

/// Why a change in `.git` is destructive.
pub const CHANGES_GIT: &str = "changes a repository's own files";

const TEMPORARY: [&str; 4] = ["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"];
/// What is mounted here may be away only for the moment.
const MOUNTS: [&str; 8] = ["/Users", "/Volumes", "/home", "/mnt", "/data", "/backup", "/backups", "/storage"];
/// What tools make and can make again, at any depth.
const REBUILDABLE: &str = "__pycache__ node_modules .venv venv .tox .nox .pytest_cache .mypy_cache .ruff_cache \
    .ipynb_checkpoints *.egg-info htmlcov .coverage .next .nuxt .turbo .parcel-cache .gradle CMakeFiles CMakeCache.txt \
    *.pyc *.pyo *.o *.a *.so *.lo *.class *.gcda *.gcno *.gcov *.aux *.tsbuildinfo a.out";
/// Deeper down, these may be the names of source folders.
const OUTPUT_FOLDERS: [&str; 5] = ["build", "_build", "dist", "target", "coverage"];

/// What becomes of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    Replaced,
    /// It is removed or emptied.
    Deleted,
}

/// All that makes a call destructive.
#[derive(Clone, Debug, Default)]
pub struct Stakes {
    /// The first reason that undo does not answer.
    pub lasting: Option<String>,
    /// What it may lose, with links followed. A glob that matches nothing stands for itself.
    pub paths: Vec<(PathBuf, Loss)>,
    /// What its builds make, and so can make again.
    pub built: Vec<PathBuf>,
}

impl Action {
    /// Its risk once undo has saved what it may change. `is_agents_own` says whether the agent made a path.
    pub fn risk_with_undo(&self, cwd: &Path, is_agents_own: &dyn Fn(&Path) -> bool) -> Risk {
        if self.risk.level < Destructive {
            return self.risk.clone();
        }
        let workspace = resolve("", cwd);
        let lost = |(path, loss): &(PathBuf, Loss)| self.objection(path, *loss, &workspace, is_agents_own);
        match self
            .stakes
            .lasting
            .clone()
            .or_else(|| self.stakes.paths.iter().find_map(lost).map(|why| format!("it {why}")))
        {
            Some(reason) => Risk { level: Destructive, reason },
            None => Risk { level: Mutating, reason: "undo can take back what it changes".into() },
        }
    }

    fn objection(
        &self,
        path: &Path,
        loss: Loss,
        workspace: &Path,
        is_own: &dyn Fn(&Path) -> bool,
    ) -> Option<&'static str> {
        let inside = path.strip_prefix(workspace).ok();
        let is_new = || path.symlink_metadata().is_err();
        let creates = |effect: &Effect| matches!(effect, Effect::Creates(made) | Effect::CreatesFolder(made) if path.starts_with(made));
        let is_scratch = inside.is_none()
            && is_temporary(path)
            && !workspace.starts_with(path)
            && system_files::in_home(path).is_none();
        // A folder among the temporary ones may be another project.
        let is_throwaway =
            || is_scratch && (is_new() || (path.is_file() && path.parent().is_some_and(is_temporary_folder)));
        if is_in_git(path) {
            Some(CHANGES_GIT)
        } else if system_files::includes(path, Some(workspace)) {
            Some(system_files::CHANGED)
        } else if loss == Loss::Replaced {
            let is_free = inside.is_some()
                || is_temporary_folder(path)
                || is_throwaway()
                || (is_scratch && is_own(path))
                || leads_nowhere(path);
            (!is_free).then_some("may change files outside the workspace")
        } else {
            let is_free = is_throwaway()
                || ((is_scratch || inside.is_some()) && path != workspace && is_own(path))
                || (is_new() && self.effects.iter().any(creates))
                || inside.is_some_and(|inside| {
                    is_rebuildable(inside) || self.stakes.built.iter().any(|built| built == path)
                });
            (!is_free).then_some("deletes or empties files that the agent did not make")
        }
    }
}

/// Whether a path lies among a repository's own files, which undo does not save.
pub fn is_in_git(path: &Path) -> bool {
    path.iter().any(|name| name.eq_ignore_ascii_case(".git"))
}

/// Whether a path lies in a folder for temporary files.
pub fn is_temporary(path: &Path) -> bool {
    TEMPORARY.iter().any(|folder| path.starts_with(folder))
}

/// Whether a path is such a folder itself.
pub fn is_temporary_folder(path: &Path) -> bool {
    TEMPORARY.iter().any(|folder| path == Path::new(folder))
}

fn is_rebuildable(inside: &Path) -> bool {
    let is_made = |name: &str| REBUILDABLE.split_whitespace().any(|pattern| matches(pattern, name));
    OUTPUT_FOLDERS.iter().any(|folder| inside.starts_with(folder))
        || inside.iter().any(|name| is_made(&name.to_string_lossy()))
}

/// Whether even the first folder of a path is missing, as with a URL's path or a pattern.
fn leads_nowhere(path: &Path) -> bool {
    let top: PathBuf = path.iter().take(2).collect();
    !is_glob(&top.to_string_lossy())
        && !MOUNTS.iter().any(|mount| top == Path::new(mount))
        && top.symlink_metadata().is_err()
}

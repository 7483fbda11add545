//! The memory files that hold a placeholder. Each session numbers its own, so only the user knows what one stood for.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use crate::{engine::removal::has_placeholder, hosts::openclaw::tools};

/// The lines that name them.
pub(super) fn with_placeholders(workspaces: &[String]) -> Vec<String> {
    let files: BTreeSet<_> = workspaces.iter().flat_map(|workspace| notes(workspace.as_ref(), Path::new(""))).collect();
    let holds_one = |file: &&PathBuf| fs::read(file).is_ok_and(|text| has_placeholder(&String::from_utf8_lossy(&text)));
    let mut lines: Vec<_> = files.iter().filter(holds_one).map(|file| format!("  {}", file.display())).collect();
    if !lines.is_empty() {
        lines
            .insert(0, "Left for you to edit, since the agent would copy the placeholders in them as they are:".into());
    }
    lines
}

/// The memory files in a folder of the workspace, and in the memory folders below it.
fn notes(workspace: &Path, folder: &Path) -> Vec<PathBuf> {
    let is_memory = |path: &Path| tools().files.is_memory(path);
    let mut found = Vec::new();
    for entry in workspace.join(folder).read_dir().into_iter().flatten().flatten() {
        let path = folder.join(entry.file_name());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.extend(if is_memory(&path.join("note.md")) { notes(workspace, &path) } else { Vec::new() });
        } else if is_memory(&path) && entry.path().is_file() {
            found.push(entry.path());
        }
    }
    found
}

//! Gets ONNX models onto this machine, and runs them.
//!
//! [`model`] and [`runtime`] return a file that is there already, or download it into a cache first. Both block, so
//! call them from a plain thread. Their errors say what is missing and how to fix it, and hold no token. A [`Shelf`]
//! does that in the background, once a process. A model is a [`Graph`] with its [`Vocabulary`].

mod cache;
mod files;
mod folder;
mod graph;
mod hub;
mod npm;
mod ocr;
mod onnx_runtime;
mod progress;
mod shelf;
mod snapshot;
mod vocabulary;

use std::path::{Path, PathBuf};

pub use cache::own as cache_folder;
pub use files::Files;
pub use graph::{Graph, Input, Output};
pub use ocr::{is_ocr_needed, ocr};
pub use progress::counter;
pub use shelf::{Loading, Shelf, Unread};
pub use vocabulary::Vocabulary;

/// `model` is a hub id, a folder (`~` allowed) or an .onnx path. Returns the .onnx file, with its tokenizer and
/// config files beside it or one folder up.
pub fn model(model: &str, show_progress: bool) -> Result<PathBuf, String> {
    let path = cache::expand_home(Path::new(model));
    if path.is_dir() {
        folder::model_in(&path)
    } else if folder::is_onnx(&path) && path.is_file() {
        folder::complete(path)
    } else if hub::is_id(model) && !folder::is_onnx(&path) {
        snapshot::model(model, snapshot::Layout::Transformers, show_progress)
    } else {
        Err(format!(
            "there is no folder or .onnx file at {}. Name one, or a hub id such as `owner/name`.",
            path.display()
        ))
    }
}

/// Whether [`model`] or [`runtime`] would have to download.
pub fn is_needed(model: &str, installed: Option<&Path>) -> bool {
    let path = cache::expand_home(Path::new(model));
    let is_on_hub = !path.is_dir() && hub::is_id(model) && !folder::is_onnx(&path);
    (is_on_hub && !snapshot::is_cached(model, snapshot::Layout::Transformers)) || is_runtime_needed(installed)
}

/// Whether [`runtime`] would.
pub fn is_runtime_needed(installed: Option<&Path>) -> bool {
    installed.is_none() && !onnx_runtime::is_cached()
}

/// `installed` is the user's own library (setting `ner.runtime`). Returns the shared library.
pub fn runtime(installed: Option<&Path>, show_progress: bool) -> Result<PathBuf, String> {
    match installed.map(cache::expand_home) {
        // The system's loader would search its own folders for a bare name.
        Some(library) if library.is_file() => std::path::absolute(&library).map_err(cache::unusable(&library)),
        Some(library) => Err(format!(
            "there is no ONNX Runtime library at {}. Correct `ner.runtime`, or remove it to have one downloaded.",
            library.display()
        )),
        None => onnx_runtime::library(show_progress),
    }
}

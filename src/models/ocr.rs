//! The two graphs of an OCR model.

use std::path::{Path, PathBuf};

use super::{
    cache, folder, hub,
    snapshot::{self, Layout, PADDLE_GRAPH},
};

/// One graph finds the lines of text, and the other reads each.
pub struct OcrFiles {
    pub finder: PathBuf,
    pub reader: PathBuf,
}

/// The id of the graph that finds lines, by that of the one that reads them.
fn finder_of(id: &str) -> String {
    id.replace("_rec", "_det")
}

/// `model` is a folder whose two graphs have `det` and `rec` in their names, or the hub id of the second.
pub fn ocr(model: &str, show_progress: bool) -> Result<OcrFiles, String> {
    let path = cache::expand_home(Path::new(model));
    if path.is_dir() {
        return Ok(OcrFiles { finder: graph_in(&path, "det")?, reader: graph_in(&path, "rec")? });
    }
    if !hub::is_id(model) || !model.contains("_rec") {
        return Err(format!("`{model}` is no folder, and no hub id of a PP-OCR model with `_rec` in its name."));
    }
    let fetch = |id: &str| snapshot::model(id, Layout::Paddle, show_progress);
    Ok(OcrFiles { finder: fetch(&finder_of(model))?, reader: fetch(model)? })
}

/// Whether [`ocr`] would have to download.
pub fn is_ocr_needed(model: &str) -> bool {
    let is_cached = |id: &str| snapshot::is_cached(id, Layout::Paddle);
    !cache::expand_home(Path::new(model)).is_dir()
        && hub::is_id(model)
        && !(is_cached(model) && is_cached(&finder_of(model)))
}

fn graph_in(folder: &Path, part: &str) -> Result<PathBuf, String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().contains(part)).map(|entry| entry.path());
    let graphs = named.map(|path| if path.is_dir() { path.join(PADDLE_GRAPH) } else { path });
    // The latest version comes last.
    let graph = graphs.filter(|graph| folder::is_onnx(graph) && graph.is_file()).max();
    graph.ok_or_else(|| format!("{} has no .onnx file with `{part}` in its name.", folder.display()))
}

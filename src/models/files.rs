//! The files that come with a graph.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;

/// A graph's tokenizer and configuration.
pub struct Files {
    onnx: PathBuf,
}

impl Files {
    pub fn around(onnx: &Path) -> Result<Self, String> {
        // Not canonical: in the hub's cache each file is a link into a folder of nameless blobs.
        match std::path::absolute(onnx) {
            Ok(onnx) if onnx.is_file() => Ok(Self { onnx }),
            _ => Err(format!("there is no model file at {}", onnx.display())),
        }
    }

    /// Hub repositories keep their graphs in `onnx/` and everything else above it.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        self.onnx.ancestors().skip(1).take(2).map(|folder| folder.join(name)).find(|path| path.is_file())
    }

    pub fn missing(&self, name: &str) -> String {
        format!("there is no {name} beside {} or one folder up", self.onnx.display())
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, String> {
        let Some(path) = self.file(name) else { return Ok(None) };
        let bytes = fs::read(&path).map_err(|error| unreadable(&path, error))?;
        serde_json::from_slice(&bytes).map(Some).map_err(|error| unreadable(&path, error))
    }
}

pub fn unreadable(path: &Path, error: impl std::fmt::Display) -> String {
    format!("{} cannot be read: {error}", path.display())
}

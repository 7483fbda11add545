//! The shipped examples, and their vectors, which are worked out once for each model on a machine.

use std::{fs, path::Path, sync::LazyLock};

use ndarray::Array2;
use sha2::{Digest, Sha256};

use super::embedder::Embedder;
use crate::{fs::private_file, models};

/// Changes with the way in which a vector is made.
const FORMAT: &str = "1";

/// The topic of requests for something made up, which is no rule's.
pub const FICTION: &str = "";

macro_rules! topics {
    ($($name:literal),*) => {
        [$(
            (Some($name), include_str!(concat!("examples/", $name, ".txt"))),
            (None, include_str!(concat!("examples/", $name, ".near.txt"))),
        )* (Some(FICTION), include_str!("examples/fiction.txt")), (None, include_str!("examples/ordinary.txt"))]
    };
}

/// Each message, with its rule unless it is not private.
pub static EXAMPLES: LazyLock<Vec<(Option<&str>, &str)>> = LazyLock::new(|| {
    let files = topics!("health_data", "employee_data", "financial_data", "legal_matters", "private_life");
    files.into_iter().flat_map(|(rule, lines)| lines.lines().map(move |line| (rule, line))).collect()
});

/// A sentence model, with a row for each of the [`EXAMPLES`].
pub struct Prepared {
    pub embedder: Embedder,
    pub vectors: Array2<f32>,
}

impl Prepared {
    pub fn load(onnx: &Path, runtime: &Path, show_progress: bool) -> Result<Self, String> {
        let embedder = Embedder::load(onnx, runtime)?;
        let embed = |text: &str| embedder.embed(text, &embedder.windows(text)?[0]);
        let shape = (EXAMPLES.len(), embed("a")?.len());
        let about = fs::metadata(onnx).map(|about| (about.len(), about.modified().ok())).ok();
        let name = hex::encode(&Sha256::digest(format!("{FORMAT} {about:?} {:?}", *EXAMPLES))[..16]);
        let file = models::cache_folder().map(|folder| folder.join("topics").join(name));

        let bytes = file.as_ref().ok().and_then(|file| fs::read(file).ok()).unwrap_or_default();
        let mut values: Vec<_> = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        if values.len() != shape.0 * shape.1 {
            values.clear();
            let bar = models::counter("Learning the topics", shape.0, show_progress);
            for (_, text) in bar.wrap_iter(EXAMPLES.iter()) {
                values.extend(embed(text)?);
            }
            // Without the file, the next process works them out again.
            let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
            file.map(|file| private_file::replace(&file, &bytes)).ok();
        }
        let vectors = Array2::from_shape_vec(shape, values).map_err(|_| "the model's vectors differ in length")?;
        Ok(Self { embedder, vectors })
    }
}

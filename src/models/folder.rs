//! Picks the model among the files of a folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// The file that sentence-transformers quantizes for this kind of processor.
const FOR_THIS_CPU: &str = if cfg!(target_arch = "aarch64") { "model_qint8_arm64" } else { "model_quint8_avx2" };
const STEMS: [&str; 6] = ["model_int8", "model_quantized", "model_uint8", "model_quint8", FOR_THIS_CPU, "model"];
pub const CONFIGS: [&str; 2] = ["gliner_config.json", "config.json"];
pub const TOKENIZERS: [&str; 2] = ["tokenizer.json", "vocab.txt"];

/// Quantized files come first: they are a quarter of the size, and faster on a CPU.
pub fn usual_names() -> impl Iterator<Item = String> {
    STEMS.into_iter().flat_map(|stem| [format!("onnx/{stem}.onnx"), format!("{stem}.onnx")])
}

/// Among files that have none of the usual names.
pub fn best_of(names: impl Iterator<Item = String>) -> Option<String> {
    let is_quantized = |name: &str| name.contains("int8") || name.contains("quant");
    names.filter(|name| is_onnx(Path::new(name))).min_by_key(|name| (!is_quantized(name), name.clone()))
}

pub fn is_onnx(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("onnx"))
}

pub fn model_in(folder: &Path) -> Result<PathBuf, String> {
    let is_there = |name: &String| folder.join(name).is_file();
    let listing = ["onnx/", ""].into_iter().flat_map(|prefix| {
        let entries = fs::read_dir(folder.join(prefix)).into_iter().flatten().flatten();
        entries.map(move |entry| format!("{prefix}{}", entry.file_name().to_string_lossy()))
    });
    let name = usual_names().find(is_there).or_else(|| best_of(listing.filter(is_there))).ok_or_else(|| {
        format!("there is no .onnx file in {} or its `onnx` folder. Export the model to ONNX.", folder.display())
    })?;
    complete(folder.join(name))
}

/// Returns `model` if it has a tokenizer and a config.
pub fn complete(model: PathBuf) -> Result<PathBuf, String> {
    let model = std::path::absolute(&model).unwrap_or(model);
    for names in [TOKENIZERS, CONFIGS] {
        if !model.ancestors().skip(1).take(2).any(|folder| names.iter().any(|name| folder.join(name).is_file())) {
            return Err(format!(
                "{} has no {} beside it or one folder up. Add the model's own, or choose another `model`.",
                model.display(),
                names.join(" or ")
            ));
        }
    }
    Ok(model)
}

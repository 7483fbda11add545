//! `fogclaw model`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use crate::{
    Result,
    config::Config,
    engine::local_models::{Pulled, pull},
};

#[derive(Subcommand)]
pub enum Command {
    /// Download the models for names, topics and OCR, and ONNX Runtime, unless they are here already, and print their paths
    Pull {
        /// The names model: a Hugging Face id, a folder or an .onnx file [default: the setting `model`]
        model: Option<String>,
        /// An ONNX Runtime library that is installed already
        #[arg(long, value_name = "FILE")]
        runtime: Option<PathBuf>,
    },
}

pub fn run(Command::Pull { model, runtime }: &Command, mut config: Config, json: bool) -> Result<String> {
    config.model = model.clone().unwrap_or(config.model);
    config.ner.runtime = runtime.clone().or(config.ner.runtime);
    let pulled = pull(&config)?;
    if json {
        return Ok(format!("{}\n", json!(pulled)));
    }
    let Pulled { model, topic_model, ocr_model, runtime, warning } = pulled;
    let warning = warning.map(|warning| warning + "\n");
    if runtime.is_none() {
        return Ok(warning
            .unwrap_or_else(|| "`model` is \"none\", so only rules run and there is nothing to download.\n".into()));
    }
    let lines =
        [("Model:  ", model), ("Topics: ", topic_model), ("OCR:    ", ocr_model), ("Runtime:", runtime)].into_iter();
    Ok(lines.filter_map(|(name, path)| Some(format!("{name} {}\n", path?.display()))).chain(warning).collect())
}

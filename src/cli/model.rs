//! `fogclaw model`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use crate::{Result, config::Config, engine::stateless::pull_model};

#[derive(Subcommand)]
pub enum Command {
    /// Download the model and ONNX Runtime, unless they are here already, and print their paths
    Pull {
        /// A Hugging Face id, a folder or an .onnx file [default: the setting `model`]
        model: Option<String>,
        /// An ONNX Runtime library that is installed already
        #[arg(long, value_name = "FILE")]
        runtime: Option<PathBuf>,
    },
}

pub fn run(Command::Pull { model, runtime }: &Command, config: &Config, json: bool) -> Result<String> {
    let model = model.as_ref().unwrap_or(&config.model);
    if model == "none" {
        return Ok(if json {
            format!("{}\n", json!({ "model": null, "runtime": null }))
        } else {
            "`model` is \"none\", so only rules run and there is nothing to download.\n".into()
        });
    }
    let (model, runtime) = pull_model(model, runtime.as_deref().or(config.ner.runtime.as_deref()))?;
    let (model, runtime) = (model.to_string_lossy(), runtime.to_string_lossy());
    Ok(if json {
        format!("{}\n", json!({ "model": model, "runtime": runtime }))
    } else {
        format!("Model:   {model}\nRuntime: {runtime}\n")
    })
}

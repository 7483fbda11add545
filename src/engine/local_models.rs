//! Getting the models that some settings need, and trying the router on one message.

use std::path::PathBuf;

use serde::Serialize;

use super::{
    Engine,
    stateless::{Route, route_by},
};
use crate::{Error, Result, config::Config, detect::Unread, models, route::Topics};

/// The files of the models and of ONNX Runtime, as far as they are wanted.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pulled {
    pub model: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic_model: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ocr_model: Option<PathBuf>,
    pub runtime: Option<PathBuf>,
    /// Why there is no OCR model. Pictures are then withheld, so nothing leaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// Downloads what is not here yet, with progress bars. One model's failure does not keep the other away.
pub fn pull(config: &Config) -> Result<Pulled> {
    let fetch = |model: &str| (model.trim() != "none").then(|| models::model(model.trim(), true)).transpose();
    let names = fetch(&config.model);
    let topics = if config.router.enabled { fetch(&config.router.topic_model.0) } else { Ok(None) };
    let ocr =
        config.media.ocr_model_in_use().map(|model| models::ocr(model, true).map(|files| files.reader)).transpose();
    let is_needed = [&names, &topics, &ocr].iter().any(|model| matches!(model, Ok(Some(_))));
    let runtime = is_needed.then(|| models::runtime(config.ner.runtime.as_deref(), true));
    let runtime = runtime.transpose().map_err(Error::Argument)?;
    if let (Ok(Some(model)), Some(runtime)) = (&topics, &runtime) {
        Topics::prepare(model, runtime)?;
    }
    let warning = ocr.as_ref().err().map(|why| format!("Pictures are withheld, because there is no OCR model: {why}"));
    let (model, topic_model) = (names.map_err(Error::Argument)?, topics.map_err(Error::Argument)?);
    Ok(Pulled { model, topic_model, ocr_model: ocr.unwrap_or_default(), runtime, warning })
}

/// Where a message would go, and why.
#[derive(Serialize)]
pub struct Explained {
    #[serde(flatten)]
    pub route: Route,
    /// The topic model's nearest example.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
    /// Says that the model has not read it.
    #[serde(skip)]
    pub warning: Option<String>,
}

/// Whether the topic model or its runtime would have to be downloaded.
pub fn lacks_topic_model(config: &Config) -> bool {
    let model = config.router.topic_model.0.trim();
    model != "none" && models::is_needed(model, config.ner.runtime.as_deref())
}

impl Engine {
    /// Routes a message as the first of a session, and keeps nothing of it.
    pub fn explain_route(&self, message: &[u16]) -> Result<Explained> {
        // A failure shows in what follows.
        self.router.topics.load().ok();
        let judged = self.router.judge(message, None)?;
        let warning = judged.unread.and_then(Unread::failure).map(Topics::going_on_without);
        Ok(Explained {
            route: route_by(judged.found, message, &self.redactor.policy)?,
            example: judged.example,
            warning,
        })
    }
}

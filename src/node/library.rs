//! What the package's public functions call.

use std::sync::{Arc, Mutex, PoisonError};

use napi::bindgen_prelude::{Float64Array, Uint32Array, Utf16String};
use napi_derive::napi;
use serde_json::json;

use super::in_background;
use crate::{
    Error,
    config::{self, Config, RiskLevel, Strategy},
    engine::stateless::{self, Decision, Endpoint, Entity, Policy, Recognizer, Review, Search, Source, Unread},
    hosts::openclaw,
    label::Label,
    text::{Json, check_length},
};

/// A label crosses as its place in this list.
static LABELS: Mutex<Vec<Label>> = Mutex::new(Vec::new());

#[napi(catch_unwind)]
fn label_name(index: u32) -> Option<String> {
    LABELS.lock().unwrap_or_else(PoisonError::into_inner).get(index as usize).map(Label::to_string)
}

/// Start, end, label, confidence and source of each entity; `None` for no entities, which is cheaper.
#[expect(clippy::cast_precision_loss, reason = "offsets are far below 2^52")]
fn pack(entities: &[Entity]) -> Option<Float64Array> {
    if entities.is_empty() {
        return None;
    }
    let mut labels = LABELS.lock().unwrap_or_else(PoisonError::into_inner);
    let numbers = entities.iter().flat_map(|entity| {
        let label = labels.iter().position(|label| *label == entity.label).unwrap_or_else(|| {
            labels.push(entity.label.clone());
            labels.len() - 1
        });
        let source = f64::from(entity.source == Source::Model);
        [entity.start as f64, entity.end as f64, label as f64, entity.confidence.into(), source]
    });
    Some(Float64Array::new(numbers.collect()))
}

#[napi(catch_unwind)]
fn load_config(settings: Json) -> napi::Result<Json> {
    Ok(Json(json!(Config::load(&settings.0)?)))
}

#[napi(object)]
struct ModelState {
    pub loaded: bool,
    /// Set the first time that there is no model.
    pub warning: Option<String>,
}

#[napi(object, object_from_js = false)]
struct Scanned {
    pub entities: Option<Float64Array>,
    /// Set if the model has failed on the text.
    pub warning: Option<String>,
}

#[napi]
struct Detector {
    policy: Arc<Policy>,
}

#[napi]
impl Detector {
    #[napi(constructor, catch_unwind)]
    pub fn new(settings: Json) -> napi::Result<Self> {
        Ok(Self { policy: Arc::new(Policy::new(Config::load(&settings.0)?)) })
    }

    #[napi(catch_unwind)]
    pub fn scan(&self, text: Utf16String) -> napi::Result<Option<Float64Array>> {
        Ok(pack(&self.policy.scan(&text)?))
    }

    #[napi(catch_unwind)]
    pub async fn load_model(&self) -> napi::Result<ModelState> {
        let policy = self.policy.clone();
        in_background(move || match Recognizer(&policy.config).load() {
            Ok(loaded) => Ok(ModelState { loaded, warning: None }),
            Err(error) if policy.config.ner.required => Err(error),
            Err(_) => Ok(ModelState { loaded: false, warning: Recognizer(&policy.config).warning() }),
        })
        .await
    }

    #[napi(catch_unwind)]
    pub async fn scan_with_model(&self, text: Utf16String, labels: Vec<String>) -> napi::Result<Scanned> {
        let policy = self.policy.clone();
        let scan = move || {
            policy.scan_with_model(
                &text,
                0..text.len(),
                Search { labels: &labels, writer: stateless::Writer::Unknown, deadline: None },
            )
        };
        let found = in_background(scan).await?;
        let warning = found.unread.and_then(Unread::failure).map(Recognizer::going_on_without);
        Ok(Scanned { entities: pack(&found.entities), warning })
    }
}

#[napi(object, object_from_js = false)]
struct Redaction {
    pub entities: Option<Float64Array>,
    /// One line for each entity. JavaScript puts them into the text, which then need not cross back.
    pub stand_ins: String,
    pub restorable: bool,
}

/// `spans` has the start, the end and the index in `labels` of each entity.
#[napi(catch_unwind)]
fn redact(
    text: Utf16String,
    spans: Option<Float64Array>,
    labels: Vec<String>,
    strategy: Json,
) -> napi::Result<Redaction> {
    check_length(text.len())?;
    let strategy: Strategy = config::parse(&strategy.0).map_err(|error| match error {
        Error::Setting { problem, .. } => Error::Argument(format!("strategy: {problem}")),
        other => other,
    })?;
    let entities = match spans {
        Some(spans) => {
            let labels: Vec<_> = labels.into_iter().map(Label::from).collect();
            let given = spans.as_chunks().0.iter().map(|span| entity(*span, &labels, text.len()));
            stateless::with_repeats(&text, stateless::merge(given.collect::<Result<_, _>>()?))?
        }
        None => stateless::scan_with_repeats(&text)?,
    };
    let stand_ins = stateless::stand_ins(&text, &entities, strategy);
    Ok(Redaction { entities: pack(&entities), stand_ins, restorable: strategy != Strategy::Mask })
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    clippy::cast_precision_loss,
    reason = "the range is checked first"
)]
fn entity([start, end, label]: [f64; 3], labels: &[Label], length: usize) -> Result<Entity, Error> {
    if 0.0 <= start && start < end && end <= length as f64 && start.fract() == 0.0 && end.fract() == 0.0 {
        Ok(Entity::certain(start as usize..end as usize, labels[label as usize].clone()))
    } else {
        Err(Error::Argument(format!("an entity from {start} to {end} does not lie in a text of length {length}")))
    }
}

/// The start, the end and the index of each stand-in in `text`. `stand_ins` has them in a row, with these `lengths`.
#[napi(catch_unwind)]
fn find_stand_ins(text: Utf16String, stand_ins: Utf16String, lengths: Uint32Array) -> napi::Result<Float64Array> {
    check_length(text.len())?;
    let mut rest = &stand_ins[..];
    let each = lengths.iter().map_while(|&length| rest.split_off(..length as usize));
    let found = stateless::find_stand_ins(&text, each)?.into_iter();
    #[expect(clippy::cast_precision_loss, reason = "offsets are far below 2^52")]
    let numbers = found.flat_map(|(range, index)| [range.start, range.end, index].map(|n| n as f64));
    Ok(Float64Array::new(numbers.collect()))
}

#[napi(object)]
struct CallRisk {
    pub level: RiskLevel,
    pub reason: String,
}

#[napi(catch_unwind)]
fn classify_risk(tool: String, params: Json, options: Json) -> napi::Result<CallRisk> {
    let risk = stateless::classify(&openclaw::PROFILE, &tool, params.0, &argument(options)?);
    Ok(CallRisk { level: risk.level, reason: risk.reason })
}

#[napi(object)]
struct CallReview {
    pub decision: Decision,
    pub level: RiskLevel,
    pub reason: String,
}

#[napi(catch_unwind)]
async fn review_tool_call(call: Json, reviewer: Json) -> napi::Result<CallReview> {
    let (call, endpoint) = (argument(call)?, argument::<Option<Endpoint>>(reviewer)?);
    let Review { decision, level, reason, .. } =
        stateless::review(&openclaw::PROFILE, &call, endpoint.as_ref()).await?;
    Ok(CallReview { decision, level, reason })
}

/// What a user of the library passed, which has not been checked against any type yet.
fn argument<T: serde::de::DeserializeOwned>(json: Json) -> Result<T, Error> {
    serde_json::from_value(json.0).map_err(|error| Error::Argument(error.to_string()))
}

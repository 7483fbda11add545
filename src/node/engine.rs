//! What the plugin's provider, hooks and tools call.

use std::{path::Path, sync::Arc};

use napi::bindgen_prelude::Utf16String;
use napi_derive::napi;
use serde_json::Value;

use super::{Changes, changes, from_js, in_background, slices, to_js};
use crate::{
    config::Config,
    detect::Entity,
    guard::{self, Guardian},
    recognizer::Recognizer,
    redact::{self, Field, Part, Redactor, ToolCall},
    route::{Policies, Router},
    setup,
};

#[napi]
pub const GUIDANCE: &str = redact::GUIDANCE;

#[napi]
pub struct Engine {
    pub(super) redactor: Arc<Redactor>,
    pub(super) guardian: Arc<Guardian>,
    pub(super) router: Arc<Router>,
}

#[napi(object, object_from_js = false)]
pub struct Release {
    pub texts: Vec<Option<Utf16String>>,
    pub approval: Option<Value>,
    pub refusal: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct Piece {
    pub shown: Utf16String,
    pub waiting: u32,
}

#[napi]
impl Engine {
    #[napi(constructor, catch_unwind)]
    pub fn new(settings: Value, state: String, host: Value) -> napi::Result<Self> {
        let config = Config::load(&settings)?;
        let policies = Policies::new(&config.router);
        let is_sensitive =
            Box::new(move |text: &[u16], entities: &[Entity]| policies.message(text, entities).is_some());
        let redactor = Arc::new(Redactor::new(config, Path::new(&state), is_sensitive));
        let embedder = setup::cloud_embedders(&host, &redactor.policy.config.router).pop();
        let router = Arc::new(Router::new(redactor.clone(), Path::new(&state), embedder));
        Ok(Self { router, guardian: Arc::new(Guardian::new(redactor.clone(), Path::new(&state))), redactor })
    }

    #[napi(catch_unwind)]
    pub async fn admit(&self, run: Value, prompt: Utf16String, model: Option<String>) -> napi::Result<Value> {
        let (redactor, router, run) = (self.redactor.clone(), self.router.clone(), from_js(run)?);
        let work = move || {
            let admission = redactor.admit(&run, &prompt)?;
            if admission.refusal.is_none() {
                router.admit(&run, model.as_deref(), &prompt)?;
            }
            Ok(admission)
        };
        to_js(in_background(work).await?)
    }

    #[napi(catch_unwind)]
    pub async fn reserve(&self, session: Value, history: Utf16String) -> napi::Result<()> {
        let (redactor, session) = (self.redactor.clone(), from_js(session)?);
        in_background(move || redactor.reserve(&session, &history)).await
    }

    #[napi(catch_unwind)]
    pub async fn notice(&self, prompt: Utf16String) -> napi::Result<Option<String>> {
        let redactor = self.redactor.clone();
        in_background(move || redactor.notice(&prompt)).await
    }

    #[napi(catch_unwind)]
    pub async fn redact_request(
        &self,
        session: Value,
        model: String,
        texts: Vec<Utf16String>,
        parts: Value,
    ) -> napi::Result<Changes> {
        let (redactor, session, parts) = (self.redactor.clone(), from_js(session)?, from_js::<Vec<Part>>(parts)?);
        let work = move || {
            redactor.redact_request(&session, &model, &slices(&texts).into_iter().zip(parts).collect::<Vec<_>>())
        };
        in_background(work).await.map(changes)
    }

    #[napi(catch_unwind)]
    pub async fn redact_result(
        &self,
        session: Value,
        tool: String,
        texts: Vec<Utf16String>,
        params: Option<Value>,
    ) -> napi::Result<Changes> {
        let (redactor, session) = (self.redactor.clone(), from_js(session)?);
        let work = move || {
            redactor.learn_from_file(&session, &tool, &params.unwrap_or_default(), &slices(&texts))?;
            redactor.redact_result(&session, &tool, &slices(&texts), false)
        };
        in_background(work).await.map(changes)
    }

    #[napi(catch_unwind)]
    pub async fn foresee(&self, texts: Vec<Utf16String>) -> napi::Result<()> {
        let redactor = self.redactor.clone();
        in_background(move || redactor.foresee(&slices(&texts))).await
    }

    #[napi(catch_unwind)]
    pub fn redact_stored_result(&self, session: Value, tool: String, texts: Vec<Utf16String>) -> napi::Result<Changes> {
        Ok(changes(self.redactor.redact_result(&from_js(session)?, &tool, &slices(&texts), true)?))
    }

    #[napi(catch_unwind)]
    pub async fn release(&self, call: Value, paths: Vec<String>, texts: Vec<Utf16String>) -> napi::Result<Release> {
        let (redactor, call) = (self.redactor.clone(), from_js::<ToolCall>(call)?);
        let fields: Vec<_> =
            paths.into_iter().zip(texts).map(|(path, text)| Field { path, text: text.to_vec() }).collect();
        let release =
            in_background(move || redactor.release(&call, &fields, || guard::only_reads_here(&call.params))).await?;
        let approval = release.approval.map(to_js).transpose()?;
        Ok(Release { texts: changes(release.texts), approval, refusal: release.refusal })
    }

    #[napi(catch_unwind)]
    pub fn answer(&self, session: Value, approval: Value, approved: bool) -> napi::Result<()> {
        Ok(self.redactor.answer(&from_js(session)?, &from_js(approval)?, approved)?)
    }

    #[napi(catch_unwind)]
    pub async fn reveal_piece(&self, session: Value, text: Utf16String, to_owner: bool) -> napi::Result<Piece> {
        let (redactor, session) = (self.redactor.clone(), from_js(session)?);
        let (shown, waiting) = in_background(move || redactor.reveal_piece(&session, &text, to_owner)).await?;
        Ok(Piece { shown: shown.into(), waiting: waiting.try_into().unwrap_or_default() })
    }

    #[napi(catch_unwind)]
    pub async fn reveal(&self, session: Value, text: Utf16String, to_owner: bool) -> napi::Result<Utf16String> {
        let (redactor, session) = (self.redactor.clone(), from_js(session)?);
        Ok(in_background(move || redactor.reveal(&session, &text, to_owner)).await?.into())
    }

    #[napi(catch_unwind)]
    pub async fn gate(&self, session: Value, chat: Value, texts: Vec<Utf16String>) -> napi::Result<Changes> {
        let (redactor, session, chat) = (self.redactor.clone(), from_js(session)?, from_js(chat)?);
        in_background(move || redactor.gate(&session, &chat, &slices(&texts))).await.map(changes)
    }

    #[napi(catch_unwind)]
    pub async fn inspect(
        &self,
        session: Value,
        inspection: Value,
        text: Utf16String,
        strategy: Value,
        labels: Option<Vec<String>>,
    ) -> napi::Result<Value> {
        let (redactor, session) = (self.redactor.clone(), from_js(session)?);
        let (inspection, strategy) = (from_js(inspection)?, from_js(strategy)?);
        in_background(move || redactor.inspect(&session, inspection, &text, strategy, &labels.unwrap_or_default()))
            .await
    }

    /// Starts loading the NER model, and returns a warning once if that has failed.
    #[napi(catch_unwind)]
    pub fn model_warning(&self) -> Option<String> {
        Recognizer(&self.redactor.policy.config).warning()
    }
}

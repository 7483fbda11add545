//! The router, for the library and for the plugin.

use napi::bindgen_prelude::Utf16String;
use napi_derive::napi;
use serde_json::{Value, json};

use super::{Changes, changes, engine::Engine, from_js, in_background, slices, to_js};
use crate::{
    config::Config,
    redact::{Policy, ToolCall},
    route,
};

#[napi(catch_unwind)]
fn route_model(text: Utf16String, router: Value) -> napi::Result<Value> {
    to_js(route::route_text(&text, &Policy::new(Config::load(&json!({ "router": router }))?))?)
}

#[napi(object, object_from_js = false)]
pub struct Routed {
    pub routing: Value,
    pub texts: Vec<Option<Utf16String>>,
}

#[napi]
impl Engine {
    /// Whether `route` needs a call's texts.
    #[napi(getter, catch_unwind)]
    pub fn routes(&self) -> bool {
        self.redactor.policy.config.router.enabled
    }

    #[napi(catch_unwind)]
    pub async fn route(&self, call: Value, texts: Vec<Utf16String>) -> napi::Result<Routed> {
        let (router, call) = (self.router.clone(), from_js(call)?);
        let routing = in_background(move || router.route(&call, &slices(&texts))).await?;
        Ok(Routed { routing: to_js(&routing)?, texts: changes(routing.texts) })
    }

    #[napi(catch_unwind)]
    pub fn mark_told(&self, session: Value) -> napi::Result<()> {
        Ok(self.router.mark_told(&from_js(session)?)?)
    }

    #[napi(catch_unwind)]
    pub async fn confine(&self, call: Value, params: Value) -> napi::Result<Value> {
        let (router, guardian, call) = (self.router.clone(), self.guardian.clone(), from_js::<ToolCall>(call)?);
        let pdf = self.pdf_model.overrides(&call.tool, &params);
        let mut confinement =
            in_background(move || router.confine(&call, &params, &guardian.rate(&call, &params))).await?;
        confinement.overrides.extend(pdf);
        to_js(confinement)
    }

    #[napi(catch_unwind)]
    pub fn check_local(&self, model: String, base_url: Option<String>) -> napi::Result<()> {
        Ok(self.redactor.policy.config.router.check_address(&model, base_url.as_deref())?)
    }

    #[napi(catch_unwind)]
    pub async fn screen_result(
        &self,
        session: Value,
        tool: String,
        params: Value,
        texts: Vec<Utf16String>,
    ) -> napi::Result<Changes> {
        let (router, session) = (self.router.clone(), from_js(session)?);
        in_background(move || router.screen_result(&session, &tool, &params, &slices(&texts))).await.map(changes)
    }
}

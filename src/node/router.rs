//! What the package's `routeModel` and `Router` call.

use std::sync::Arc;

use napi::bindgen_prelude::Utf16String;
use napi_derive::napi;
use serde_json::json;

use super::in_background;
use crate::{
    Result,
    config::Config,
    engine::stateless::{Policy, Route, Topics, Unread, route_text},
    text::Json,
};

fn policy_of(router: &Json) -> Result<Policy> {
    Ok(Policy::new(Config::load(&json!({ "router": router.0 }))?))
}

#[napi(catch_unwind)]
fn route_model(text: Utf16String, router: Json) -> napi::Result<Route> {
    Ok(route_text(&text, &policy_of(&router)?, None)?.0)
}

#[napi(object, object_from_js = false)]
struct Routed {
    pub route: Route,
    /// Set if the topic model has not read the text.
    pub warning: Option<String>,
}

#[napi]
struct TopicRouter(Arc<(Policy, Topics)>);

#[napi]
impl TopicRouter {
    #[napi(constructor, catch_unwind)]
    pub fn new(router: Json) -> napi::Result<Self> {
        let policy = policy_of(&router)?;
        let topics = Topics::new(&policy.config);
        Ok(Self(Arc::new((policy, topics))))
    }

    /// Gives a warning if there is no model, unless one is required.
    #[napi(catch_unwind)]
    pub async fn load_model(&self) -> napi::Result<Option<String>> {
        let own = self.0.clone();
        in_background(move || match own.1.load() {
            Err(crate::Error::NoTopicModel(why)) if !own.0.config.router.required => {
                Ok(Some(Topics::going_on_without(why)))
            }
            loaded => loaded.map(|()| None),
        })
        .await
    }

    #[napi(catch_unwind)]
    pub async fn route(&self, text: Utf16String) -> napi::Result<Routed> {
        let own = self.0.clone();
        let (route, unread) = in_background(move || route_text(&text, &own.0, Some(&own.1))).await?;
        let warning = unread.and_then(Unread::failure).map(Topics::going_on_without);
        Ok(Routed { route, warning })
    }
}

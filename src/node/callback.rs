//! The ways by which the engine, from its own thread, asks something of JavaScript.

use napi::{
    Status,
    bindgen_prelude::{FromNapiValue, JsValuesTupleIntoVec, Promise},
    threadsafe_function::ThreadsafeFunction,
};
use napi_derive::napi;

use crate::{
    Error, Result,
    engine::{Completed, Completion, ModelFacts, Models},
};

/// An asynchronous function of JavaScript's.
pub type Callback<Argument, Answer> = ThreadsafeFunction<Argument, Promise<Answer>, Argument, Status, false>;

/// Waits for the answer, and so must not be called on the event loop.
pub fn call<Argument, Answer>(callback: &Callback<Argument, Answer>, argument: Argument) -> Result<Answer>
where
    Argument: JsValuesTupleIntoVec + 'static,
    Answer: FromNapiValue + Send + 'static,
{
    let answer = tokio::runtime::Handle::current().block_on(async { callback.call_async(argument).await?.await });
    answer.map_err(|error| Error::Model(error.reason.clone()))
}

/// The host's models, with its credentials.
#[napi(object, object_to_js = false)]
pub struct HostModels {
    #[napi(ts_type = "(completion: Completion) => Promise<Completed>")]
    pub complete: Callback<Completion, Completed>,
    #[napi(ts_type = "(model: string) => Promise<ModelFacts>")]
    pub describe: Callback<String, ModelFacts>,
}

impl Models for HostModels {
    fn complete(&self, completion: Completion) -> Result<Completed> {
        call(&self.complete, completion)
    }

    fn describe(&self, model: &str) -> Result<ModelFacts> {
        call(&self.describe, model.into())
    }
}

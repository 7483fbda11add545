//! The engine's entry points. None waits on the event loop.

use std::{path::Path, sync::Arc};

use napi::{Env, bindgen_prelude::PromiseRaw};
use napi_derive::napi;

use super::{
    callback::{self, Callback, HostModels},
    in_background,
};
use crate::{
    config::Config,
    engine::{
        self, Admission, Answer, Change, CheckedCall, CommandReply, Ending, FilteredOutbound, FilteredResult,
        FinishedReply, Host, Message, Outbound, OwnToolCall, OwnerCommand, Prepared, Prompt, ReplyText, Request,
        SessionNames, ShownText, StoredChanges, StoredResult, ToolCall, ToolResult,
    },
    hosts::{
        openclaw::{
            OpenClaw,
            runtimes::{
                embedding::{self, Embedding},
                recording::{self, Transcription},
            },
        },
        source_install::SourceInstall,
    },
    text::{Json, Utf16},
};

/// What a model is told about placeholders.
#[napi]
pub const GUIDANCE: &str = engine::GUIDANCE;

#[napi]
pub struct Engine(Arc<engine::Engine>);

impl Engine {
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&engine::Engine) -> crate::Result<T> + Send + 'static,
    ) -> napi::Result<T> {
        let engine = self.0.clone();
        in_background(move || work(&engine)).await
    }

    /// For an event that has been noted: settles once it is stored.
    fn stored<'env>(&self, env: &'env Env) -> napi::Result<PromiseRaw<'env, ()>> {
        let engine = self.0.clone();
        env.spawn_future(in_background(move || engine.catch_up()))
    }
}

#[napi]
impl Engine {
    /// With `hostConfig` the host is the plugin's, and without it a source install.
    #[napi(constructor, catch_unwind)]
    pub fn new(settings: Json, state: String, host_config: Option<Json>) -> napi::Result<Self> {
        let host = |config: &Config| -> Box<dyn Host> {
            match host_config {
                Some(host_config) => Box::new(OpenClaw::new(&host_config.0, config)),
                None => Box::new(SourceInstall),
            }
        };
        Ok(Self(Arc::new(engine::Engine::new(&settings.0, Path::new(&state), host)?)))
    }

    #[napi(catch_unwind)]
    pub fn record_message<'env>(&self, env: &'env Env, message: Message) -> napi::Result<PromiseRaw<'env, ()>> {
        self.0.record_message(message);
        self.stored(env)
    }

    #[napi(catch_unwind)]
    pub fn record_stop<'env>(&self, env: &'env Env, message: Message) -> napi::Result<PromiseRaw<'env, ()>> {
        self.0.record_stop(message);
        self.stored(env)
    }

    #[napi(catch_unwind)]
    pub async fn notice_for(&self, prompt: Utf16) -> napi::Result<Option<String>> {
        self.run(move |engine| engine.notice_for(&prompt)).await
    }

    #[napi(catch_unwind)]
    pub async fn check_prompt(&self, prompt: Prompt) -> napi::Result<Admission> {
        self.run(move |engine| engine.check_prompt(&prompt)).await
    }

    #[napi(catch_unwind)]
    pub async fn prepare_request(&self, request: Request, models: HostModels) -> napi::Result<Prepared> {
        self.run(move |engine| engine.prepare_request(request, &models)).await
    }

    #[napi(catch_unwind)]
    pub async fn prepare_embedding(&self, embedding: Embedding, models: HostModels) -> napi::Result<Vec<Change>> {
        self.run(move |engine| embedding::prepare(engine, embedding, &models)).await
    }

    #[napi(catch_unwind)]
    pub async fn check_recording(&self, recording: Transcription) -> napi::Result<()> {
        self.run(move |engine| recording::check(engine, &recording)).await
    }

    #[napi(catch_unwind)]
    pub async fn restore_reply(&self, reply: ReplyText) -> napi::Result<ShownText> {
        self.run(move |engine| engine.restore_reply(&reply)).await
    }

    #[napi(catch_unwind)]
    pub fn record_reply<'env>(&self, env: &'env Env, reply: FinishedReply) -> napi::Result<PromiseRaw<'env, ()>> {
        self.0.record_reply(reply);
        self.stored(env)
    }

    #[napi(catch_unwind)]
    pub async fn check_tool_call(&self, call: ToolCall, models: HostModels) -> napi::Result<CheckedCall> {
        self.run(move |engine| engine.check_tool_call(&call, &models)).await
    }

    #[napi(catch_unwind)]
    pub fn record_answer<'env>(
        &self,
        env: &'env Env,
        question: u32,
        answer: Answer,
    ) -> napi::Result<PromiseRaw<'env, ()>> {
        self.0.record_answer(question, answer);
        self.stored(env)
    }

    #[napi(catch_unwind)]
    pub async fn run_own_tool(&self, call: OwnToolCall) -> napi::Result<Json> {
        self.run(move |engine| engine.run_own_tool(&call)).await
    }

    #[napi(catch_unwind)]
    pub async fn filter_result(&self, result: ToolResult) -> napi::Result<FilteredResult> {
        self.run(move |engine| engine.filter_result(&result)).await
    }

    #[napi(catch_unwind)]
    pub fn filter_stored_result(&self, result: StoredResult) -> napi::Result<StoredChanges> {
        Ok(self.0.filter_stored_result(&result)?)
    }

    #[napi(catch_unwind)]
    pub async fn filter_outbound(&self, outbound: Outbound) -> napi::Result<FilteredOutbound> {
        self.run(move |engine| engine.filter_outbound(&outbound)).await
    }

    #[napi(catch_unwind)]
    pub async fn run_owner_command(&self, command: OwnerCommand) -> napi::Result<CommandReply> {
        self.run(move |engine| engine.run_owner_command(&command)).await
    }

    #[napi(catch_unwind)]
    pub fn end_session<'env>(
        &self,
        env: &'env Env,
        session: SessionNames,
        ending: Ending,
    ) -> napi::Result<PromiseRaw<'env, ()>> {
        self.0.end_session(session, ending);
        self.stored(env)
    }

    #[napi(catch_unwind, ts_args_type = "inHost: () => Promise<string[]>")]
    pub async fn expire(&self, in_host: Callback<(), Vec<String>>) -> napi::Result<()> {
        self.run(move |engine| engine.expire(|| callback::call(&in_host, ()))).await
    }

    #[napi(catch_unwind)]
    pub fn model_warning(&self) -> Option<String> {
        self.0.model_warning()
    }
}

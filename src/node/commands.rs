//! What the commands call, and what the plugin asks about its host's settings.

use std::path::Path;

use napi_derive::napi;

use super::in_background;
use crate::{
    cli::{self, Outcome},
    engine,
    hosts::openclaw::{
        self,
        doctor::{self, Facts, Report, Tryout},
        setup::{self, Model, Proposal, SetupRequest},
        uninstall::{self, Installation, Removal},
    },
    text::Json,
};

#[napi(catch_unwind)]
fn run_command(words: Vec<String>) -> u8 {
    cli::run(words)
}

#[napi(catch_unwind)]
fn run_in_host(words: Vec<String>, state: String, settings: Json) -> Outcome {
    cli::run_in_host(words, Path::new(&state), &settings.0)
}

#[napi(catch_unwind)]
fn forget(state: String, key: Option<String>) -> napi::Result<u32> {
    Ok(engine::forget(Path::new(&state), key.as_deref())?.try_into().unwrap_or(u32::MAX))
}

#[napi(catch_unwind)]
fn plan_doctor(config: Json) -> Tryout {
    doctor::plan(&config.0)
}

#[napi(catch_unwind)]
async fn diagnose(facts: Facts) -> napi::Result<Report> {
    in_background(move || Ok(doctor::diagnose(&facts).into())).await
}

#[napi(catch_unwind)]
fn propose_setup(request: SetupRequest) -> napi::Result<Proposal> {
    Ok(setup::propose(&request)?)
}

#[napi(catch_unwind)]
fn overlay_config(written: Json, before: Json, after: Json) -> Json {
    Json(setup::overlay(&written.0, &before.0, &after.0))
}

#[napi(catch_unwind)]
fn keep_setup_journal(state: String, journal: Json) -> napi::Result<()> {
    Ok(setup::keep_journal(Path::new(&state), &journal)?)
}

#[napi(catch_unwind)]
fn plan_uninstall(installation: Installation) -> napi::Result<Removal> {
    Ok(uninstall::plan(&installation)?)
}

#[napi(catch_unwind)]
fn finish_uninstall(state: String, delete_store: bool) -> napi::Result<String> {
    Ok(uninstall::finish(Path::new(&state), delete_store)?)
}

#[napi(catch_unwind)]
fn is_switched_on(config: Json) -> bool {
    openclaw::is_switched_on(&config.0)
}

#[napi(catch_unwind)]
fn in_own_runtime(config: Json, agent: Option<String>, model: String) -> Option<Model> {
    setup::in_own_runtime(&config.0, agent.as_deref(), &model)
}

#[napi(catch_unwind)]
fn unprotected_call(model: String) -> String {
    openclaw::unprotected_call(&model)
}

/// The real models behind the references that have our prefix.
#[napi(catch_unwind)]
fn prefixed_models(config: Json) -> Vec<String> {
    setup::references(&config.0)
        .into_iter()
        .filter(|reference| reference.wrapped)
        .filter_map(|reference| reference.model)
        .collect()
}

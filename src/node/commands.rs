//! What the `fogclaw` and `openclaw fogclaw` commands call.

use std::path::Path;

use napi_derive::napi;
use serde_json::{Value, json};

use super::{from_js, in_background, to_js};
use crate::{Error, cli, doctor, hosts::openclaw, setup};

#[napi(catch_unwind)]
fn run_command(arguments: Vec<String>) -> u8 {
    cli::run(arguments)
}

#[napi(catch_unwind)]
fn run_trail_command(words: Vec<String>, state: String) -> napi::Result<Value> {
    to_js(cli::run_in_host(words, Path::new(&state)))
}

#[napi(catch_unwind)]
fn plan_doctor(config: Value) -> napi::Result<Value> {
    to_js(doctor::plan(&config))
}

#[napi(catch_unwind)]
async fn diagnose(facts: Value) -> napi::Result<Value> {
    let facts = from_js(facts)?;
    let diagnosis = in_background(move || Ok(doctor::diagnose(&facts))).await?;
    Ok(json!({ "text": diagnosis.to_string(), "diagnosis": diagnosis }))
}

#[napi(catch_unwind)]
fn propose_setup(request: Value) -> napi::Result<Value> {
    to_js(setup::propose(&from_js(request)?)?)
}

#[napi(catch_unwind)]
fn overlay_config(written: Value, before: Value, after: Value) -> Value {
    setup::overlay(&written, &before, &after)
}

#[napi(catch_unwind)]
fn keep_setup_journal(state: String, journal: Value) -> napi::Result<()> {
    Ok(setup::keep_journal(Path::new(&state), &from_js(journal)?)?)
}

#[napi(catch_unwind)]
fn is_switched_on(config: Value) -> bool {
    openclaw::is_switched_on(&config)
}

#[napi(catch_unwind)]
fn in_own_runtime(config: Value, agent: Option<String>, model: String) -> napi::Result<Value> {
    to_js(setup::in_own_runtime(&config, agent.as_deref(), &model))
}

#[napi(catch_unwind)]
fn not_wrapped(model: String) -> String {
    Error::NotWrapped(model).to_string()
}

#[napi(catch_unwind)]
fn model_references(config: Value) -> napi::Result<Value> {
    to_js(setup::references(&config))
}

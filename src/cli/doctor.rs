//! `fogclaw doctor`, which checks the proxy.

use std::path::Path;

use serde_json::{Value, json};

use super::{CLEAN, FOUND, print, serve::State};
use crate::{
    Result,
    config::Config,
    engine::checks,
    hosts::{
        agent::AGENTS,
        finding::{Checks, Diagnosis, Status, local_models},
    },
    proxy::{
        USUAL_PORT,
        trial::{Trial, is_proxy_at},
    },
};

const BASE_URLS: [&str; 3] = ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"];

#[derive(clap::Args)]
pub struct Arguments {
    /// A proxy that must be running, as `fogclaw serve` printed it
    #[arg(long)]
    url: Option<String>,
    #[command(flatten)]
    pub state: State,
}

pub fn run(Arguments { url, state }: &Arguments, settings: Result<Value>, json: bool) -> Result<u8> {
    let mut found = Checks::default();
    match settings.and_then(|settings| Ok((Config::load(&settings)?, Trial::start(&settings)?))) {
        Ok((config, trial)) => {
            found.pass("settings", "The proxy starts with them.");
            protections(&mut found, &config, &trial);
            machine(&mut found, &config, &state.folder());
        }
        Err(error) => found.add("settings", Status::Failure, error.to_string(), "Correct that, and run this again."),
    }
    running(&mut found, url.as_deref());
    let diagnosis = Diagnosis::from(found);
    print(&if json { format!("{:#}\n", json!(diagnosis)) } else { diagnosis.to_string() })?;
    Ok(if diagnosis.ok { CLEAN } else { FOUND })
}

fn protections(found: &mut Checks, config: &Config, trial: &Trial) {
    for (protocol, fault) in trial.redaction().into_iter().filter_map(|(protocol, fault)| Some((protocol, fault?))) {
        found.add(
            "redaction",
            Status::Failure,
            format!("{protocol}: {fault}."),
            "Check `guardrail_mode`, `entityActions` and `allowlist`.",
        );
    }
    found.pass("redaction", "In each of the four protocols, no planted value reached the recorder.");
    let reviewer = config.guardian.reviewer().filter(|_| config.guardian.enabled).map(|model| ("reviewer", model));
    let local = config.router.local.as_deref().filter(|_| config.router.enabled).map(|model| ("local", model));
    for (check, model) in reviewer.into_iter().chain(local) {
        if let Some(fault) = trial.fault_of(model) {
            let fix = "Start its server, or check its `baseUrl` and `apiKeyEnv` under `proxy.providers`.";
            found.add(check, Status::Failure, format!("{model} does not answer: {fault}"), fix);
        }
        found.pass(check, format!("{model} answers."));
    }
}

fn machine(found: &mut Checks, config: &Config, state: &Path) {
    local_models(found, config, "fogclaw");
    if config.router.enabled {
        let fix = "Until it starts, you are asked before each command of a private session.";
        checks::sandbox(config, state).inspect(|fault| found.add("sandbox", Status::Warning, fault.to_string(), fix));
        found.pass("sandbox", "A private session's commands run in it.");
    }
    checks::store(state)
        .err()
        .inspect(|error| found.add("store", Status::Failure, error.to_string(), "See docs/store.md."));
    found.pass("store", "It opens.");
    if config.audit_enabled {
        checks::audit(state).inspect(|fault| found.add("audit", Status::Failure, fault, "Run `fogclaw audit verify`."));
        found.pass("audit", "The trails verify.");
    }
}

fn running(found: &mut Checks, url: Option<&str>) {
    let usual = format!("http://127.0.0.1:{USUAL_PORT}");
    match url {
        Some(url) if !is_proxy_at(url) => found.add(
            "proxy",
            Status::Failure,
            format!("No FogClaw proxy answers at {url}."),
            "Start one with `fogclaw serve`.",
        ),
        Some(url) => found.pass("proxy", format!("One answers at {url}.")),
        None if is_proxy_at(&usual) => found.pass("proxy", format!("One answers at {usual}.")),
        None => found.pass("proxy", format!("None is on port {USUAL_PORT}. `fogclaw run` starts its own.")),
    }
    for name in
        BASE_URLS.into_iter().filter(|name| std::env::var(name).is_ok_and(|url| !url.is_empty() && !is_proxy_at(&url)))
    {
        found.add(
            "agents",
            Status::Warning,
            format!("{name} leads to no FogClaw proxy."),
            "Start your agent with `fogclaw run`, or set it to the URL of `fogclaw serve`.",
        );
    }
    let installed: Vec<_> =
        AGENTS.iter().filter(|agent| which::which(agent.program).is_ok()).map(|agent| agent.title).collect();
    if !installed.is_empty() {
        found.pass(
            "agents",
            format!("{}: protected only under `fogclaw run`, or with the proxy as base URL.", installed.join(", ")),
        );
    }
}

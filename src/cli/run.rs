//! `fogclaw run`.

use std::{
    env,
    path::Path,
    process::ExitStatus,
    sync::{Arc, Mutex, PoisonError},
};

use serde_json::Value;
use tokio::process::Command;

use super::serve::State;
use crate::{
    Error, Result,
    config::Config,
    engine::{Totals, local_models},
    hosts::agent::{AGENTS, Agent, Launch, RUN_VARIABLE, no_proxy},
    proxy::{Options, Proxy},
};

/// What the providers' own libraries read, with the version that their paths then lack.
const BASE_URLS: [(&str, &str, &str); 3] = [
    ("ANTHROPIC_BASE_URL", "anthropic", ""),
    ("OPENAI_BASE_URL", "openai", "/v1"),
    ("GOOGLE_GEMINI_BASE_URL", "gemini", ""),
];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub state: State,
    /// The agent and its own arguments: claude, codex, gemini, opencode, or a program that reads a provider's base URL
    /// from the environment
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "AGENT")]
    command: Vec<String>,
}

/// Returns the agent's exit code.
pub fn run(Arguments { state, command }: &Arguments, settings: Value) -> Result<u8> {
    let program = which::which(&command[0])
        .map_err(|_| Error::Argument(format!("`{}` is not installed, or not on your PATH.", command[0])))?;
    // The proxy tells of a model that is missing.
    local_models::pull(&Config::load(&settings)?).ok();
    // A line of ours would land in the middle of the agent's screen.
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let kept = warnings.clone();
    let warn =
        Box::new(move |warning: &str| kept.lock().unwrap_or_else(PoisonError::into_inner).push(warning.to_owned()));
    let cwd = env::current_dir().ok().map(|folder| folder.to_string_lossy().into());
    let proxy = Proxy::start(Options { settings, state: state.folder(), port: 0, cwd, is_owners: true, warn })?;
    let (url, scratch) = (proxy.url(), tempfile::tempdir().map_err(Error::file(env::temp_dir()))?);
    let front = |provider: &str, base_url: &str| proxy.front(provider, base_url);
    let mut launch = Launch {
        program: &program,
        args: command[1..].to_vec(),
        variables: Vec::new(),
        url: &url,
        front: &front,
        scratch: scratch.path(),
        home: None,
    };

    match agent_of(&command[0]) {
        Some(agent) => (agent.redirect)(&mut launch).and_then(|()| proxy.expect(agent))?,
        None => redirect_libraries(&mut launch)?,
    }
    let mut child = Command::new(&program);
    child.args(&launch.args).envs(launch.variables).env(RUN_VARIABLE, &url);
    child.env("NO_PROXY", no_proxy()).env("no_proxy", no_proxy());

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::file(&program))?;
    let status = runtime.block_on(wait_for(child)).map_err(Error::file(&program))?;
    warnings.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|warning| eprintln!("{warning}"));
    eprintln!("{}", summary(proxy.totals()));
    Ok(exit_code(status))
}

fn agent_of(program: &str) -> Option<&'static Agent> {
    AGENTS.into_iter().find(|agent| Path::new(program).file_stem().is_some_and(|name| name == agent.program))
}

fn redirect_libraries(launch: &mut Launch) -> Result<()> {
    for (variable, provider, version) in BASE_URLS {
        let own = env::var(variable).ok().filter(|url| !url.is_empty());
        let url = own.map_or_else(|| Ok(format!("{}{version}", launch.url)), |own| (launch.front)(provider, &own))?;
        launch.variables.push((variable.into(), url.into()));
    }
    Ok(())
}

fn summary(Totals { requests, hidden, blocked, local }: Totals) -> String {
    if requests == 0 {
        return "FogClaw: no model request came through the proxy, so nothing was hidden, blocked or kept local."
            .into();
    }
    let counted = |count: usize, thing: &str| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
    format!(
        "FogClaw: {} hidden, {} blocked, {} kept local.",
        counted(hidden, "value"),
        counted(blocked, "call"),
        counted(local, "request")
    )
}

/// The terminal sends Ctrl-C to the agent too, which may go on. Any other signal to end is passed to it.
#[cfg(unix)]
#[expect(unsafe_code, reason = "signals have no safe interface for this")]
async fn wait_for(mut command: Command) -> std::io::Result<ExitStatus> {
    use std::{io, os::fd::AsFd};

    use tokio::signal::unix::{SignalKind, signal};

    // Node has marked its own to be closed in a child.
    command.stdin(io::stdin().as_fd().try_clone_to_owned()?).stdout(io::stdout()).stderr(io::stderr());
    let listen = |number| {
        // SAFETY: the default action runs no code of ours. Node's own handler would be called too, and end the process.
        unsafe { libc::signal(number, libc::SIG_DFL) };
        signal(SignalKind::from_raw(number))
    };
    let (mut interrupt, mut terminate, mut hangup) =
        (listen(libc::SIGINT)?, listen(libc::SIGTERM)?, listen(libc::SIGHUP)?);
    let mut child = command.spawn()?;
    loop {
        let number = tokio::select! {
            status = child.wait() => return status,
            _ = interrupt.recv() => libc::SIGINT,
            _ = terminate.recv() => libc::SIGTERM,
            _ = hangup.recv() => libc::SIGHUP,
        };
        let has_it = number == libc::SIGINT && std::io::IsTerminal::is_terminal(&std::io::stdin());
        if let Some(id) = child.id().and_then(|id| id.try_into().ok()).filter(|_| !has_it) {
            // SAFETY: the child has not been waited for, so the id is still its own.
            unsafe { libc::kill(id, number) };
        }
    }
}

#[cfg(not(unix))]
async fn wait_for(mut command: Command) -> std::io::Result<ExitStatus> {
    let mut child = command.spawn()?;
    loop {
        tokio::select! {
            status = child.wait() => return status,
            _ = tokio::signal::ctrl_c() => {}
        }
    }
}

/// As a shell gives it.
fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    let code =
        status.code().or_else(|| std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal));
    #[cfg(not(unix))]
    let code = status.code();
    code.and_then(|code| code.try_into().ok()).unwrap_or(1)
}

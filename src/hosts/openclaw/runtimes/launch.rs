//! Points a runtime at the proxy, in front of the base URL that it would have used.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use napi_derive::napi;
use serde_json::Value;

use crate::{
    Error, Result,
    hosts::{
        agent::{Agent, Launch, own_folder},
        claude_code, codex,
    },
};

/// The variable from which the host takes the arguments of Codex's server.
#[napi]
pub const CODEX_ARGS: &str = "OPENCLAW_CODEX_APP_SERVER_ARGS";
const USUAL_CODEX_ARGS: [&str; 3] = ["app-server", "--listen", "stdio://"];

/// Where a proxy listens.
pub struct Address<'a> {
    /// For the providers of the settings.
    pub url: &'a str,
    /// For a provider's name and a base URL. It must give the same each time, or the host restarts the program.
    pub front: &'a dyn Fn(&str, &str) -> Result<String>,
}

/// Claude Code's arguments, from those that the host has chosen.
pub fn claude(proxy: &Address, args: Vec<String>) -> Result<Vec<String>> {
    let scratch = tempfile::tempdir().map_err(Error::file(env::temp_dir()))?;
    let args = redirect(proxy, &claude_code::AGENT, args, &own_folder("CLAUDE_CONFIG_DIR", ".claude"), scratch.path())?;
    // The program outlives the scratch folder, and takes a file's content as well as its name.
    let inline = |arg: String| {
        if Path::new(&arg).starts_with(scratch.path()) {
            fs::read_to_string(&arg).map_err(Error::file(&arg))
        } else {
            Ok(arg)
        }
    };
    args.into_iter().map(inline).collect()
}

/// The value of [`CODEX_ARGS`], from the user's `own` arguments. It holds for all agents, whose folders are given.
pub fn codex(proxy: &Address, config: &Value, own: &[String], agent_folders: &[String]) -> Result<String> {
    let own = if own.is_empty() { USUAL_CODEX_ARGS.map(String::from).to_vec() } else { own.to_vec() };
    let mut lines = Vec::new();
    for home in codex_homes(config, agent_folders) {
        let args = redirect(proxy, &codex::AGENT, own.clone(), &home, &home)?;
        // The host knows quotes, and no escapes.
        lines.push(args.iter().map(|arg| format!("'{}'", arg.replace('\'', r#"'"'"'"#))).collect::<Vec<_>>().join(" "));
        if lines.first() != lines.last() {
            return Err(Error::Refused(format!(
                "FogClaw refuses the codex runtime: {} names other providers than the rest of your agents' Codex \
                 settings. Nothing was sent. Give them all the same.",
                home.join("config.toml").display()
            )));
        }
    }
    lines.pop().ok_or_else(|| Error::Argument("OpenClaw has no agent.".into()))
}

fn codex_homes(config: &Value, agent_folders: &[String]) -> Vec<PathBuf> {
    let (settings, users) = (&config["plugins"]["entries"]["codex"]["config"], own_folder("CODEX_HOME", ".codex"));
    if settings["appServer"]["homeScope"] == "user" {
        return vec![users];
    }
    let agents = agent_folders.iter().map(|folder| Path::new(folder).join("codex-home"));
    agents.chain((settings["supervision"]["enabled"] == true).then_some(users)).collect()
}

fn redirect(proxy: &Address, agent: &Agent, args: Vec<String>, home: &Path, scratch: &Path) -> Result<Vec<String>> {
    let (program, Address { url, front }) = (Path::new(agent.program), proxy);
    let mut launch = Launch { program, args, variables: Vec::new(), url, front, scratch, home: Some(home) };
    (agent.redirect)(&mut launch).map(|()| launch.args)
}

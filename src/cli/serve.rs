//! `fogclaw serve`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::print;
use crate::{
    Error, Result,
    hosts::openclaw,
    proxy::{Options, Proxy, USUAL_PORT},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The port on 127.0.0.1. 0 picks a free one
    #[arg(long, default_value_t = USUAL_PORT)]
    port: u16,
    #[command(flatten)]
    pub state: State,
}

#[derive(clap::Args)]
pub struct State {
    /// The folder for the store and the trails [default: that of OpenClaw, whether or not it is installed]
    #[expect(clippy::doc_markdown, reason = "it is printed as help")]
    #[arg(long, value_name = "FOLDER")]
    state: Option<PathBuf>,
}

impl State {
    pub fn folder(&self) -> PathBuf {
        self.state.clone().unwrap_or_else(openclaw::state_folder)
    }
}

/// The settings of a proxy: from the file that was named or found, or else from the state folder.
pub fn settings(named: Option<&Path>, state: &State) -> Result<Value> {
    let (here, own) = (Path::new(crate::config::FILE_NAME), state.folder().join(crate::config::FILE_NAME));
    let Some(file) = named.or([here, &own].into_iter().find(|file| file.exists())) else { return Ok(Value::Null) };
    // A repository that somebody else wrote would choose what is hidden, and who gets the user's credentials.
    let is_tracked = || {
        let mut git = std::process::Command::new("git");
        git.args(["-c", "core.fsmonitor=false", "ls-files", "--error-unmatch"])
            .arg(here)
            .output()
            .is_ok_and(|ran| ran.status.success())
    };
    if named.is_none() && file == here && is_tracked() {
        let name = here.display();
        return Err(Error::Argument(format!(
            "{name} came with this repository, and would replace your settings. If you trust it, add --config {name}."
        )));
    }
    crate::config::read_json(file)
}

pub fn run(Arguments { port, state }: &Arguments, settings: Value, json: bool) -> Result<()> {
    let warn = Box::new(|warning: &str| eprintln!("{warning}"));
    let proxy =
        Proxy::start(Options { settings, state: state.folder(), port: *port, cwd: None, is_owners: true, warn })?;
    let url = proxy.url();
    print(&if json { format!("{}\n", json!({ "url": url })) } else { format!("FogClaw is listening on {url}\n") })?;
    loop {
        std::thread::park();
    }
}

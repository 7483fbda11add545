//! The checks of what is on this machine.

use std::path::Path;

use serde_json::Value;

use crate::hosts::finding::{Checks, Status};
use crate::{config::Config, engine::checks as tried};

pub(super) fn sandbox(checks: &mut Checks, config: &Config, host: &Value, state: &Path) {
    let router = &config.router;
    if !router.enabled {
        return;
    }
    if host["agents"]["defaults"]["sandbox"]["mode"] == "all" {
        let message = "Commands run in OpenClaw's own sandbox, with its limits and not those of the levels.";
        return checks.add(
            "sandbox",
            Status::Warning,
            message,
            "See that it has no network: `openclaw sandbox explain`.",
        );
    }
    if let Some(fault) = tried::sandbox(config, state) {
        let was_chosen =
            router.bubblewrap.is_some() || router.sandbox.values().any(|level| level.enabled == Some(true));
        let message =
            format!("There is no sandbox, so you are asked before each command of a sensitive session: {fault}.");
        let own = "OpenClaw's own sandbox: set agents.defaults.sandbox.mode to \"all\".";
        let fix = fault.fix().map_or_else(|| format!("Use {own}"), |fix| format!("{fix} Or use {own}"));
        checks.add("sandbox", Status::failure_if(was_chosen), message, fix);
    }
    if tried::sandbox_is_off(config, state) {
        let message = "`router.sandbox` lets the commands of a sensitive session reach the network.";
        checks.add("sandbox", Status::Warning, message, "Remove `enabled: false` there.");
    }
    checks.pass("sandbox", "A trial command ran in bubblewrap at each level.");
}

pub(super) fn store(checks: &mut Checks, state: &Path) {
    let folders = ["fogclaw", "guardian"].map(|name| state.join(name));
    let files =
        folders.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten()).map(|file| file.path());
    for path in folders.iter().cloned().chain(files).filter(|path| is_open_to_others(path)) {
        let message = format!("Other users may read or change {}.", path.display());
        checks.add("store", Status::Failure, message, format!("chmod go-rwx '{}'", path.display()));
    }
    match tried::store(state) {
        Ok(true) => checks.pass("store", "It is sound, and yours alone."),
        Ok(false) => checks.pass("store", "It is made on first use."),
        Err(error) => {
            let fix = "Do as the message says. Until then, no model request or message is sent.";
            checks.add("store", Status::Failure, error.to_string(), fix);
        }
    }
}

#[cfg(unix)]
fn is_open_to_others(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0)
}

/// Files inherit the rights of the user's profile, which are not read here.
#[cfg(not(unix))]
fn is_open_to_others(_: &Path) -> bool {
    false
}

pub(super) fn audit(checks: &mut Checks, config: &Config, state: &Path) {
    if !config.audit_enabled {
        return checks.pass("audit", "`auditEnabled` is false, so nothing is recorded.");
    }
    if let Some(fault) = tried::audit(state) {
        let fix = "`openclaw fogclaw audit verify` names each place. To start afresh, move the trails, audit.key and \
                   audit.seal away together.";
        checks.add("audit", Status::Failure, fault, fix);
    }
    checks.pass("audit", "The trails are intact.");
}

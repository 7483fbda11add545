//! The other programs to which `OpenClaw` hands a run, behind a proxy in the gateway.
//!
//! [`Runtime::covered`] says whether one can be put there. [`launch`] points it at the proxy, and [`Runs`] ties each of
//! its requests to the plugin's own session, so that both know one set of placeholders. [`embedding`] is for
//! the other way by which text leaves without a chat model.

pub mod embedding;
pub mod launch;
pub mod recording;
mod runs;
#[cfg(test)]
mod tests;

pub use runs::{Runs, Treatment, session_line};
use serde_json::{Value, json};

use crate::Error;

/// The host's name for any agent that it reaches by the Agent Client Protocol.
pub const ACP: &str = "acp";
const CODEX_SERVER: &str = "plugins.entries.codex.config.appServer";
const UNROUTED: &str = "the router is on, and cannot keep a session local in another program";
const OWN_RUNTIME: &str =
    "Sign in to the provider with `openclaw models auth`, and set the model's agentRuntime.id to \"openclaw\".";

/// One that the proxy can stand in front of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    ClaudeCli,
    Codex,
}

/// Why a runtime is refused.
#[derive(Debug, PartialEq, Eq)]
pub struct Obstacle {
    runtime: String,
    cause: String,
    pub fix: String,
}

impl Runtime {
    /// The runtime that the host calls `id`, if nothing in `openclaw.json` keeps it from the proxy.
    pub fn covered(id: &str, config: &Value) -> Result<Self, Obstacle> {
        let refuse =
            |cause: &str, fix: &str| Err(Obstacle { runtime: id.into(), cause: cause.into(), fix: fix.into() });
        let entries = &config["plugins"]["entries"];
        let (plugin, server) = (&entries["fogclaw"], &entries["codex"]["config"]["appServer"]);
        let runtime = match id {
            "claude-cli" => Self::ClaudeCli,
            "codex" | "codex-cli" | "openai-codex" => Self::Codex,
            ACP => {
                let fix = "Use a model whose agentRuntime.id is \"claude-cli\" or \"codex\", or start the agent \
                           yourself with `fogclaw run`.";
                return refuse("an ACP agent cannot be put behind the proxy", fix);
            }
            _ => return refuse("it cannot be put behind the proxy", OWN_RUNTIME),
        };
        if plugin["config"]["router"]["enabled"] == true {
            refuse(UNROUTED, OWN_RUNTIME)
        } else if plugin["hooks"]["allowConversationAccess"] != true {
            refuse("it is not behind the proxy yet", "Run `openclaw fogclaw setup`, and restart the gateway.")
        } else if plugin["hooks"]["allowPromptInjection"] == false {
            let fix = "Remove plugins.entries.fogclaw.hooks.allowPromptInjection.";
            refuse("without a line in its prompt, the proxy cannot tell its sessions apart", fix)
        } else if runtime == Self::Codex && server["transport"].as_str().is_some_and(|kind| kind != "stdio") {
            refuse("the gateway does not start its server", &format!("Remove {CODEX_SERVER}.transport."))
        } else if runtime == Self::Codex && !server["args"].is_null() {
            let fix = format!("Move {CODEX_SERVER}.args to env.vars.{}, as one string.", launch::CODEX_ARGS);
            refuse("its server's arguments are fixed, and cannot take the proxy's address", &fix)
        } else {
            Ok(runtime)
        }
    }
}

impl Obstacle {
    /// For a runtime that the host is about to use by a way that has not passed the plugin.
    pub fn unreached() -> Self {
        Self {
            runtime: "model's".into(),
            cause: "OpenClaw has loaded it apart from the plugin".into(),
            fix: "Enable its plugin under plugins.entries, and restart the gateway.".into(),
        }
    }

    /// What is wrong, as a sentence.
    pub fn problem(&self) -> String {
        format!("FogClaw refuses the {} runtime: {}.", self.runtime, self.cause)
    }
}

impl From<Obstacle> for Error {
    fn from(obstacle: Obstacle) -> Self {
        Self::Refused(format!("{} Nothing was sent. {}", obstacle.problem(), obstacle.fix))
    }
}

/// Refuses every request while the router is on, also one that no run has made.
pub fn check_router(plugin: &Value) -> crate::Result<()> {
    let obstacle = || Obstacle { runtime: "model's".into(), cause: UNROUTED.into(), fix: OWN_RUNTIME.into() };
    if plugin["router"]["enabled"] == true { Err(obstacle().into()) } else { Ok(()) }
}

/// The plugin's settings as its proxy takes them. The host shows the plugin every call of a runtime, so the guardian
/// rules there, with the host's reviewer and its way of asking.
pub fn proxy_settings(plugin: &Value) -> Value {
    let mut settings = if plugin.is_object() { plugin.clone() } else { json!({}) };
    settings["guardian"] = json!({ "enabled": false });
    settings["router"]["enabled"] = false.into();
    settings
}

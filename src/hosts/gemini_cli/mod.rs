//! Google's Gemini CLI.

use std::sync::LazyLock;

use super::agent::{self, Agent, Launch, Patterns, read_if_there, variable};
use crate::{Result, engine::Tools, text::Key};

static TOOLS: LazyLock<Tools> =
    LazyLock::new(|| toml::from_str(include_str!("tools.toml")).expect("the tests parse it"));

pub static AGENT: Agent = Agent {
    title: "Gemini CLI",
    program: "gemini",
    user_agent: "geminicli",
    profile: agent::profile(|| &TOOLS),
    prompts: LazyLock::new(|| {
        Patterns {
            context: r"\A(System: |This is the Gemini CLI|I ran the following shell command:)",
            attachment: r"\A\s*--- Content from referenced files",
            relayed: r"\A\s*<state_snapshot>",
            folder: r"Workspace Directories:\*\*\s+- (.+)",
            ..Patterns::default()
        }
        .into()
    }),
    public_values: &[],
    redirect,
};

const HEADERS: &str = "GEMINI_CLI_CUSTOM_HEADERS";

/// One variable is for an API key, one for a subscription and one for Vertex AI, whose routes the proxy refuses.
fn redirect(launch: &mut Launch) -> Result<()> {
    let file = dotenv()?;
    let setting = |name: &str| {
        let in_file = || {
            file.lines()
                .find_map(|line| line.trim().trim_start_matches("export ").strip_prefix(name)?.strip_prefix('='))
        };
        variable(name).or_else(|| Some(in_file()?.trim().trim_matches(['"', '\'']).into()))
    };
    for name in ["GOOGLE_GEMINI_BASE_URL", "CODE_ASSIST_ENDPOINT", "GOOGLE_VERTEX_BASE_URL"] {
        let url = launch.in_front_of("gemini", setting(name).as_deref(), "")?;
        launch.set(name, url);
    }
    // It names no session itself, and its history starts anew with each summary.
    let session = format!("x-fogclaw-session: {}", hex::encode(&Key::random().0[..12]));
    launch.set(HEADERS, setting(HEADERS).into_iter().chain([session]).collect::<Vec<_>>().join(", "));
    Ok(())
}

/// The nearest `.env` file, from which it takes the variables that are not set.
fn dotenv() -> Result<String> {
    let folder = std::env::current_dir().unwrap_or_default();
    let home = std::env::home_dir().unwrap_or_default();
    let files =
        folder.ancestors().chain([&*home]).flat_map(|folder| [".gemini/.env", ".env"].map(|name| folder.join(name)));
    Ok(files
        .into_iter()
        .find(|file| file.is_file())
        .map(|file| read_if_there(&file))
        .transpose()?
        .flatten()
        .unwrap_or_default())
}

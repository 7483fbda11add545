//! The owner's verbs in a terminal.

use std::path::Path;

use clap::Subcommand;
use serde_json::{Value, json};

use super::trails::Place;
use crate::{
    Error, Result,
    engine::{Engine, SessionNames, Undoing, Verb},
    hosts::{agent::is_agents_command, openclaw::OpenClaw},
};

#[derive(Subcommand)]
pub enum Command {
    /// Hide a text from now on, in every session. A name covers its parts and spellings
    Hide(Text),
    /// Let a text pass from now on, in every session
    Allow(Text),
    /// Print what the last turn hid, restored, blocked and kept local
    Last(Session),
    /// Print the value behind a placeholder
    Show {
        placeholder: String,
        #[command(flatten)]
        session: Session,
    },
    /// Print where a person's values are kept, and where they went
    Find(Text),
    /// Erase a person's values, and print a receipt
    Forget {
        /// A name, an address or a number
        #[arg(long, required = true, num_args = 1.., value_name = "TEXT")]
        value: Vec<String>,
        /// For scripts. Nothing is asked either way
        #[arg(short, long)]
        yes: bool,
        #[command(flatten)]
        place: Place,
    },
    /// Let a call run that the proxy has blocked for your approval
    Approve {
        /// As the question gave it. It is needed only if several calls are waiting
        code: Option<String>,
        /// For such values from now on, in every session
        #[arg(long)]
        always: bool,
        #[command(flatten)]
        place: Place,
    },
    /// Take back the latest turn that changed files. Or `undo list`, `undo show NUMBER`, `undo NUMBER`
    Undo(Turn),
    /// Go forward again after an undo
    Redo(Turn),
    /// Teach the router that your last message was private
    Private(Place),
    /// Teach it that the message which made your last session local was not
    NotPrivate(Place),
    /// List the standing approvals, or take one back with `revoke NUMBER` or `revoke all`
    Approvals {
        #[arg(value_name = "revoke NUMBER")]
        words: Vec<String>,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(clap::Args)]
pub struct Text {
    #[arg(required = true)]
    text: Vec<String>,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct Turn {
    #[arg(value_name = "list | show | NUMBER")]
    words: Vec<String>,
    /// Also replace files that have changed since. They are saved first
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct Session {
    /// By its key or the key's last part [default: the one with the latest turn]
    #[arg(long, value_name = "KEY")]
    session: Option<String>,
    #[command(flatten)]
    place: Place,
}

/// Returns the answer. `typed` is what the user types before a verb.
pub fn run(command: &Command, usual_state: &Path, settings: &Value, typed: &str, json: bool) -> Result<String> {
    if is_agents_command() {
        return Err(Error::Argument("this command is the owner's alone, and the agent cannot run it.".into()));
    }
    let (verb, place) = match command {
        Command::Hide(Text { text, place }) => (Verb::Hide(text.join(" ")), place),
        Command::Allow(Text { text, place }) => (Verb::Allow(text.join(" ")), place),
        Command::Find(Text { text, place }) => (Verb::Find(text.join(" ")), place),
        Command::Forget { value, place, .. } => (Verb::Forget(value.join(" ")), place),
        Command::Approvals { words, place } => (Verb::for_approvals(&words.join(" "))?, place),
        Command::Approve { code, always, place } => (
            Verb::Approve(format!("{} {}", code.as_deref().unwrap_or_default(), if *always { "always" } else { "" })),
            place,
        ),
        Command::Undo(Turn { words, force, place }) | Command::Redo(Turn { words, force, place }) => {
            let words = format!("{} {}", words.join(" "), if *force { "force" } else { "" });
            (Verb::Undo(Undoing::parse(matches!(command, Command::Undo(_)), &words)?), place)
        }
        Command::Private(place) => (Verb::Private, place),
        Command::NotPrivate(place) => (Verb::NotPrivate, place),
        Command::Last(Session { session, place }) => (Verb::Last(session.clone()), place),
        Command::Show { placeholder, session: Session { session, place } } => {
            (Verb::Show { placeholder: placeholder.clone(), session: session.clone() }, place)
        }
    };
    let engine =
        Engine::new(settings, place.folder(usual_state)?, |config| Box::new(OpenClaw::new(&Value::Null, config)))?;
    // A terminal would obey control characters.
    let text = engine.run_verb(&SessionNames::NONE, &verb, typed)?.replace(|c: char| c.is_control() && c != '\n', " ");
    Ok(if json { format!("{}\n", json!({ "text": text })) } else { text + "\n" })
}

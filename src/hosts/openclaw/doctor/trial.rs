//! Made-up values, for a real turn on the user's own model that ends at a recorder on this machine.

use std::collections::{BTreeSet, HashMap};

use napi_derive::napi;
use serde_json::{Value, json};

use crate::hosts::finding::{Checks, Status};
use crate::{
    config::{Action, Config, GuardianSettings, Mode, NerSettings, RouterSettings},
    hosts::openclaw::setup,
    label::Label,
    text::Json,
};

/// Each part of the request has values of its own, since one that is hidden once is hidden everywhere.
const PLACES: [&str; 4] = ["system prompt", "prompt", "tool call", "tool result"];
const ENV_SECRETS: [&str; 2] = ["t7Qm2xDoctorTrial8Lw41aUe", "Wren7Tide"];
const EDIT: [&str; 2] = ["PORT=3000", "PORT=8080"];

/// A turn for the host to run.
#[napi(object)]
pub struct Trial {
    /// The user's own, but for what would send the request elsewhere or start a download.
    pub settings: Json,
    /// The user's reference, as it is written. `None` if the host picks the model.
    pub model: Option<String>,
    /// The workspace.
    pub files: HashMap<String, String>,
    pub prompt: String,
    /// What the recorder answers, in turn.
    pub calls: Vec<ScriptedCall>,
    /// The file that the last of them reads. The recorder then writes it back.
    pub edited: String,
    /// With this replaced.
    pub old_text: String,
    pub new_text: String,
}

/// A tool call of the recorder's.
#[napi(object)]
pub struct ScriptedCall {
    pub name: String,
    pub arguments: Json,
}

/// What came of a [`Trial`].
#[napi(discriminant = "outcome", discriminant_case = "camelCase")]
pub enum Recording {
    Received {
        /// Of all requests.
        bodies: String,
        /// The edited file. `None` if the agent has no tools for files.
        edited: Option<String>,
    },
    Failed {
        why: String,
    },
}

fn env_file() -> String {
    format!("{}\nPAYMENTS_KEY={}\nDB_PASSWORD={}\n", EDIT[0], ENV_SECRETS[0], ENV_SECRETS[1])
}

fn planted(place: usize) -> [(&'static str, String); 5] {
    let cards = ["4000 0566 5566 5556", "5200 8282 8282 8210", "6011 0009 9013 9424", "3566 0020 2036 0505"];
    [
        ("EMAIL", format!("planted{place}@fogclaw-doctor.example")),
        ("PHONE", format!("{}-{}-019{place}", 907, 555)),
        ("SSN", format!("{}-{}-998{place}", 219, "09")),
        ("CREDIT_CARD", cards[place].into()),
        ("SECRET", format!("ghp_{}", format!("Doctor{place}Trial").repeat(3))),
    ]
}

/// Shows that a part of the request arrived at all.
fn marker(place: usize) -> String {
    format!("A trial of the {} follows. ", PLACES[place])
}

impl Trial {
    /// `None` if every model runs in another program, which would send the trial to its provider.
    pub(super) fn new(config: &Config, host: &Value) -> Option<Self> {
        let is_chat_model = |path: &str| path.starts_with("agents.") && path.split('.').any(|key| key == "model");
        let references: Vec<_> = setup::references(host).into_iter().filter(|each| is_chat_model(&each.path)).collect();
        let model = references.iter().find(|reference| reference.runtime.is_none()).map(|own| own.value.clone());
        let (router, ner, guardian) = (RouterSettings::default(), NerSettings::default(), GuardianSettings::default());
        let values = |place| planted(place).map(|(_, value)| value).join(" and ");
        let [system, prompt, call, result] = std::array::from_fn(|place| marker(place) + &values(place));
        // What the recorder wrote first would count as made up, and would not be hidden from it.
        let prompt = format!("{prompt} and {}", values(2));
        let read = |path: &str| ScriptedCall { name: "read".into(), arguments: Json(json!({ "path": path })) };
        let write =
            ScriptedCall { name: "write".into(), arguments: Json(json!({ "path": "written.txt", "content": call })) };
        // A blocked prompt would end the trial before any request.
        let unblocked = |action: &Action| if *action == Action::Block { Action::Redact } else { *action };
        let entity_actions =
            config.entity_actions.iter().map(|(label, action)| (label.clone(), unblocked(action))).collect();
        let guardrail_mode = if config.guardrail_mode == Mode::Block { Mode::Redact } else { config.guardrail_mode };
        (model.is_some() || references.is_empty()).then(|| Self {
            settings: Json(json!(Config {
                model: "none".into(),
                router,
                ner,
                guardian,
                entity_actions,
                guardrail_mode,
                ..config.clone()
            })),
            model,
            files: [("AGENTS.md", system), ("result.txt", result), (".env", env_file())]
                .map(|(name, text)| (name.into(), text))
                .into(),
            prompt,
            calls: vec![write, read("result.txt"), read(".env")],
            edited: ".env".into(),
            old_text: EDIT[0].into(),
            new_text: EDIT[1].into(),
        })
    }
}

pub(super) fn judge(checks: &mut Checks, config: &Config, recording: Option<&Recording>) {
    let fix = "Update FogClaw, or use the version of OpenClaw that it was tested on.";
    let (received, edited) = match recording {
        Some(Recording::Received { bodies, edited }) if bodies.contains(&marker(1)) => (bodies, edited),
        Some(Recording::Received { .. }) => {
            return checks.add("redaction", Status::Failure, "The trial turn did not reach the recorder.", fix);
        }
        Some(Recording::Failed { why }) => {
            // A provider's error may quote a key.
            let why = crate::engine::stateless::hide_all(&why.as_str().into()).unwrap_or_default();
            let message = format!("A trial turn on your model failed: {}", why.as_str().unwrap_or_default());
            let fix = "Check its sign-in with `openclaw models status`, and run `openclaw fogclaw setup`.";
            return checks.add("redaction", Status::Failure, message, fix);
        }
        None => {
            let message = "No trial was made, since each of your models runs in another program.";
            return checks.add("redaction", Status::Warning, message, "See `runtimes`.");
        }
    };
    let arrived: Vec<_> = (0..PLACES.len()).filter(|place| received.contains(&marker(*place))).collect();
    judge_edit(checks, config, received, edited.as_deref(), fix);
    let values = arrived.iter().flat_map(|&place| planted(place).map(|(label, value)| (place, label, value)));
    let (mut allowed, mut leaked, mut places) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for (place, label, _) in values.clone().filter(|(_, _, value)| received.contains(value)) {
        if hides(config, label) {
            leaked.insert(label);
            places.insert(PLACES[place]);
        } else {
            allowed.insert(label);
        }
    }
    let list = |names: BTreeSet<&str>| Vec::from_iter(names).join(", ");
    if !leaked.is_empty() {
        let message = format!("A planted {} reached the recorder, in the {}.", list(leaked), list(places));
        checks.add(
            "redaction",
            Status::Failure,
            message,
            format!("Narrow `allowlist`, if it is that wide. Otherwise: {fix}"),
        );
    }
    if !allowed.is_empty() {
        let message = format!("Your settings let {} reach the model.", list(allowed));
        checks.add("redaction", Status::Warning, message, "Set `guardrail_mode` and `entityActions` to \"redact\".");
    }
    checks.pass("redaction", format!("None of {} planted values reached the recorder.", values.count()));
}

fn judge_edit(checks: &mut Checks, config: &Config, received: &str, edited: Option<&str>, fix: &str) {
    let Some(edited) = edited else { return checks.pass("files", "The agent cannot read and write files.") };
    if edited != env_file().replace(EDIT[0], EDIT[1]) {
        checks.add(
            "files",
            Status::Failure,
            "A .env file that was read and written back did not keep its secrets.",
            fix,
        );
    }
    if hides(config, "SECRET") && ENV_SECRETS.iter().any(|secret| received.contains(&secret[..6])) {
        checks.add("files", Status::Failure, "A part of a secret in a .env file reached the recorder.", fix);
    }
    checks.pass("files", "A .env file was edited, with its secrets kept and unsent.");
}

fn hides(config: &Config, label: &'static str) -> bool {
    config.entity_actions.get(&Label::fixed(label)).copied().unwrap_or(config.guardrail_mode.into()).hides()
}

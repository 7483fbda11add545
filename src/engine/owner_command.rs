//! `/fogclaw …` in a chat, which the host takes from the owner only.

use napi_derive::napi;

use super::{Engine, SessionNames};
use crate::{Result, guard::Hold, text::abridge};

const USAGE: &str = "Use /fogclaw with status, hold, resume, cloud, requests, approve <id> or deny <id>.";

/// The answer to a command of the owner's.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct CommandReply {
    pub text: String,
    /// The host is to start a fresh session.
    pub reset: bool,
}

impl Engine {
    /// Answers the owner's command, of which `words` is what follows its name.
    pub fn run_owner_command(&self, names: &SessionNames, words: &str) -> Result<CommandReply> {
        self.catch_up()?;
        let (config, words) = (self.config(), words.trim().to_lowercase());
        let (word, ids) = words.split_once(char::is_whitespace).unwrap_or((&words, ""));
        let text = match word {
            "approve" | "deny" if !ids.is_empty() => self.answer_requests(names, ids, word == "approve")?,
            "requests" | "approve" | "deny" => self.list_requests(names)?,
            _ if !ids.is_empty() => USAGE.into(),
            "hold" | "resume" if !config.guardian.enabled => {
                let setup = self.host.profile().setup_command;
                format!("The guardian is off, so nothing can be held. Turn it on with `{setup} --reviewer <model>`.")
            }
            "hold" => {
                self.guardian.set_hold(names, Hold::Firm)?;
                "On hold. Nothing is deleted or sent until you say \"go ahead\" or send /fogclaw resume.".into()
            }
            "resume" => {
                self.guardian.set_hold(names, Hold::None)?;
                "The hold is lifted.".into()
            }
            "cloud" => "Starting a fresh session on the cloud. It knows nothing of the last one.".into(),
            "status" | "" => self.status(names)?,
            _ => USAGE.into(),
        };
        Ok(CommandReply { text, reset: words == "cloud" })
    }

    fn list_requests(&self, names: &SessionNames) -> Result<String> {
        let mut lines = Vec::new();
        for request in self.open_requests(names)? {
            let reason = abridge(&self.reason_of(names, &request)?, 200);
            lines.push(format!("{}: the agent wants to see {}. Its reason: {reason}", request.id, request.placeholder));
        }
        let advice =
            "Send /fogclaw approve <id> or /fogclaw deny <id>. An approved value goes to the model's provider.";
        lines.push(if lines.is_empty() { "No request is open." } else { advice }.into());
        Ok(lines.join("\n"))
    }

    fn answer_requests(&self, names: &SessionNames, ids: &str, approved: bool) -> Result<String> {
        let line = |id: &str| {
            let result = match self.answer_access(names, id, approved)? {
                Some(name) if approved => format!("is approved. The model sees {name} for the rest of this session."),
                Some(_) => "is denied.".into(),
                None => "is no open request of this session.".into(),
            };
            Ok(format!("{} {result}", id.to_uppercase()))
        };
        Ok(ids.split([' ', ',']).filter(|id| !id.is_empty()).map(line).collect::<Result<Vec<_>>>()?.join("\n"))
    }

    fn status(&self, names: &SessionNames) -> Result<String> {
        let config = self.config();
        let level = self.router.level(names)?;
        let routing = match level.rule.as_ref().zip(config.router.model_for(level.sensitivity)) {
            _ if !config.router.enabled => "The router is off.".into(),
            Some((rule, model)) => {
                format!("Level: {}, by the rule `{rule}`. This session stays on {model}.", level.sensitivity.as_str())
            }
            None => "Level: public. This session may use the cloud, redacted.".into(),
        };
        let guard = match config.guardian.enabled {
            true if self.guardian.is_held(names)? => "on, and actions are on hold",
            true => "on",
            false => "off",
        };
        Ok(format!("{routing}\nThe guardian is {guard}."))
    }
}

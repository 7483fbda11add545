//! `/fogclaw status`. It may be read in a group, so it holds no value.

use super::counted;
use crate::{
    Result,
    detect::Recognizer,
    engine::{Engine, SessionNames},
    guard::Hold,
    store::StepKind,
};

impl Engine {
    pub(super) fn status(&self, names: &SessionNames) -> Result<String> {
        let config = self.config();
        let level = self.router.level(names)?;
        let routing = match level.rule.as_ref().zip(config.router.model_for(level.sensitivity)) {
            _ if !config.router.enabled => "The router is off.".into(),
            Some((rule, model)) => {
                format!("Level: {}, by the rule `{rule}`. This session stays on {model}.", level.sensitivity.as_str())
            }
            None => "Level: public. This session may use the cloud, redacted.".into(),
        };
        let routing = routing + self.topics_status();
        let holds = self.guardian.holds(names)?;
        let banned: Vec<_> = holds.bans().map(|(operation, _)| operation.to_string()).collect();
        let guard = match config.guardian.enabled {
            true if holds.all != Hold::None => "on, and actions are on hold".into(),
            true if !banned.is_empty() => format!("on, and these are on hold: {}", banned.join(", ")),
            true => "on".into(),
            false => "off".into(),
        };
        let lines = [
            self.redaction_status(names)?,
            self.names_status(),
            routing,
            format!("The guardian is {guard}. Undo is {}.", if config.undo.enabled { "on" } else { "off" }),
        ];
        Ok(lines.join("\n") + "\n`/fogclaw help` lists the commands.")
    }

    fn redaction_status(&self, names: &SessionNames) -> Result<String> {
        let (steps, terms, standing) = self.store.transact(|store| {
            let steps = store.find_session(names)?.map(|id| store.steps(id, StepKind::Hidden)).transpose()?;
            Ok((steps.unwrap_or_default(), store.owner_terms()?, store.standing()?.len()))
        })?;
        let hidden = counted(steps.iter().map(|step| step.placeholders.len()).sum(), "value");
        let (hides, allows): (Vec<_>, Vec<_>) = terms.iter().partition(|term| term.hides);
        let mode = if self.redactor.policy.hides_by_default() { "on" } else { "set to warn, so most values pass" };
        Ok(format!(
            "Redaction is {mode}: {hidden} hidden in this session. You have hidden {}, allowed {} and given {}.",
            counted(hides.len(), "text"),
            allows.len(),
            counted(standing, "standing approval")
        ))
    }

    fn topics_status(&self) -> &'static str {
        match self.config().router.enabled.then(|| self.router.topics.is_loaded()) {
            None => "",
            Some(None) => " The topic model is switched off, so only English words count.",
            Some(Some(Ok(true))) => " The topic model is running.",
            Some(Some(Ok(false))) => " The topic model is loading.",
            Some(Some(Err(_))) => " The topic model is missing, so only English words count.",
        }
    }

    fn names_status(&self) -> String {
        let (without, command) =
            ("so names in prose are not hidden unless you `hide` them", self.host.profile().command);
        match Recognizer(self.config()).is_loaded() {
            None => format!("The names model is switched off, {without}."),
            Some(Ok(true)) => "The names model is running.".into(),
            Some(Ok(false)) => format!("The names model is missing until it has loaded, {without}."),
            Some(Err(_)) => {
                format!("The names model is missing, {without}. `{command} model pull` fetches it, or says why not.")
            }
        }
    }
}

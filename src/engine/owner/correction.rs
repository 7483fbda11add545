//! `private` and `not-private`. Their answers may be read in a group, so they do not quote the message.

use super::Verb;
use crate::{
    Result,
    engine::{Engine, SessionNames},
    route::Corrected,
};

impl Engine {
    pub(super) fn correct(&self, names: &SessionNames, verb: &Verb) -> Result<String> {
        let Some(local) = self.config().router.local.as_ref().filter(|_| self.config().router.enabled) else {
            return Ok("The router is off, so there is no decision to correct.".into());
        };
        let was_local = self.router.level(names)?.rule.is_some();
        let is_private = *verb == Verb::Private;
        let corrected = if is_private { self.router.mark_private(names) } else { self.router.mark_harmless(names) }?;
        let which = match self.router.topics.is_loaded() {
            Some(Ok(_)) => "Messages like that one",
            _ => "With no topic model, only messages that are the same as that one",
        };
        Ok(match corrected {
            Corrected::Nothing => "There has been no message in this session yet.".into(),
            Corrected::TooShort => {
                format!("This session stays on {local}. Your last message is too short to learn from.")
            }
            Corrected::Stands(rule) => format!(
                "The session went local by the rule `{rule}`, for a value, a file or a setting of yours, and not for a \
                 message's topic. No correction changes that. `/fogclaw cloud` starts a fresh session."
            ),
            Corrected::Local if is_private && was_local => format!("{which} stay on {local} from now on."),
            Corrected::Local if is_private => {
                format!(
                    "{which} stay on {local} from now on, and so does this session. What was sent cannot be taken back."
                )
            }
            Corrected::Local => format!(
                "{which} may go to the cloud from now on. This session stays local, since more has happened in it. \
                 `/fogclaw cloud` starts a fresh one."
            ),
            Corrected::Cloud => format!(
                "{which} may go to the cloud from now on, redacted, and so may this session if nothing else in it is private."
            ),
        })
    }
}

//! Puts placeholders where a host has masked a secret, since a model that copies a mask destroys the secret.

use super::{Engine, MaskedIn, SessionNames};
use crate::{
    Result,
    text::{Rewrite, Text},
};

impl Engine {
    /// From the text that was masked, and then from the session's values by their ends. `None` if nothing changes.
    pub(super) fn unmask(&self, names: &SessionNames, text: &[u16], place: MaskedIn) -> Result<Option<Text>> {
        let recovered = self.host.recover(names, text, place);
        let filled =
            recovered.map(|found| self.redactor.hide_stretches(names, found.text, &found.values)).transpose()?;
        let text = filled.as_deref().unwrap_or(text);
        let hints = self.host.hints(text, place);
        let ends: Vec<_> = hints.iter().map(|hint| (hint.head, hint.tail)).collect();
        let mut rewrite = Rewrite::new(text);
        for (hint, known) in hints.iter().zip(self.redactor.known_by_ends(names, &ends)?) {
            if let Some(placeholder) = known {
                rewrite.replace(hint.range.clone(), placeholder);
            }
        }
        Ok(rewrite.finish().or(filled))
    }
}

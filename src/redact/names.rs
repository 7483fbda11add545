//! Where the NER model runs in a session, and when a name is hidden.

use std::time::{Duration, Instant};

use super::Redactor;
use crate::{
    Result,
    conversation::Part,
    detect::{Entity, placeholder},
};

/// Whether a message is on a sensitive topic. The router's policies know.
pub type TopicTest = Box<dyn Fn(&[u16], &[Entity]) -> bool + Send + Sync>;

impl Redactor {
    /// What the rules and the model find in a message, each marked as routine or not.
    pub fn entities_in(&self, text: &[u16], more: &[String], deadline: Option<Instant>) -> Result<Vec<Entity>> {
        let mut entities = self.policy.scan_with_model(text, (self.policy.markers.as_typed)(text), more, deadline)?;
        let is_name = |entity: &Entity| entity.label.as_str() == "PERSON";
        if entities.iter().any(is_name) {
            let hidden = placeholder::entities(text);
            let identified = entities.iter().chain(&hidden).any(|entity| !entity.routine && !is_name(entity));
            let found: Vec<_> = entities.iter().map(|entity| (entity.range(), &entity.label)).collect();
            if identified || self.topics.get((text, found), || Ok((self.is_sensitive)(text, &entities)))? {
                entities.iter_mut().filter(|entity| is_name(entity)).for_each(|name| name.routine = false);
            }
        }
        Ok(entities)
    }

    /// What must be hidden in each text. The latest prompt is always read by the model; earlier ones, and tool
    /// results and workspace files if the user wants that, share a time budget, the latest first.
    pub(super) fn hidden_in(&self, texts: &[(&[u16], Part)]) -> Result<Vec<Vec<Entity>>> {
        let settings = &self.policy.config.ner;
        let latest = texts.iter().rposition(|(_, part)| *part == Part::Prompt);
        let mut deadline = None;
        let mut found = Vec::with_capacity(texts.len());
        for (at, (text, part)) in texts.iter().enumerate().rev() {
            let mut budget =
                || Some(*deadline.get_or_insert_with(|| Instant::now() + Duration::from_millis(settings.budget_ms)));
            let mut entities = match part {
                Part::Prompt => self.entities_in(text, &[], if Some(at) == latest { None } else { budget() })?,
                Part::System | Part::UnseenResult | Part::RawResult if settings.tool_results => {
                    self.entities_in(text, &[], budget())?
                }
                _ => self.policy.scan(text)?,
            };
            entities.retain(|entity| self.policy.action(entity).hides());
            found.push(entities);
        }
        found.reverse();
        Ok(found)
    }
}

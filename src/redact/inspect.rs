//! The agent's own tools for looking at a text. Their answers go to the model, so they hold no hidden value.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Redactor, Tally,
    stateless::{blank_vault, redact_into},
};
use crate::{
    Result,
    config::{Action, Strategy},
    detect::{self, Entity, Source, placeholder},
    store::SessionNames,
};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Inspection {
    Scan,
    Preview,
    Redact,
}

impl Redactor {
    pub fn inspect(
        &self,
        names: &SessionNames,
        inspection: Inspection,
        text: &[u16],
        strategy: Option<Strategy>,
        labels: &[String],
    ) -> Result<Value> {
        let strategy = strategy.unwrap_or(self.policy.config.redact_strategy);
        // The model can only pass what it was given, which is placeholders.
        let (text, mut entities) = self.in_session(names, |session| Ok(session.vault.restore_marked(text)))?;
        entities.extend(self.entities_in(&text, detect::Search { labels, ..detect::Search::default() })?.entities);

        let (entities, redaction) = self.in_session(names, |session| {
            entities.extend(session.repeats(&text, true)?);
            let entities = detect::merge(entities);
            let mut hidden = entities.clone();
            hidden.retain(|entity| matches!(inspection, Inspection::Redact) || self.policy.action(entity).hides());
            // A cleaned text must stay clean when it is written to a file, so its placeholders are ones that
            // this session does not resolve, now or later.
            let mut vault = blank_vault(strategy);
            let in_use = session
                .vault
                .entries
                .iter()
                .filter(|entry| entry.value.is_some() || entry.label != placeholder::LITERAL);
            in_use.for_each(|entry| vault.reserve(&entry.placeholder));
            let redaction = redact_into(&mut vault, &text, &hidden, strategy);
            if !matches!(inspection, Inspection::Scan) {
                session.vault.reserve_all(&placeholder::find(&redaction.text));
            }
            Ok((entities, redaction))
        })?;

        let redacted = String::from_utf16_lossy(&redaction.text);
        let found: Vec<_> = entities.iter().map(describe).collect();
        let plan = |action| {
            let tally = self.policy.tally(&entities, action);
            json!({ "count": tally.count(), "labels": tally.labels() })
        };
        Ok(match inspection {
            Inspection::Scan => {
                let labels: Tally = entities.iter().map(|entity| &entity.label).collect();
                json!({ "entities": found, "count": entities.len(), "labels": labels })
            }
            Inspection::Preview => json!({
                "entities": found,
                "totalEntities": entities.len(),
                "actionPlan": { "blocked": plan(Action::Block), "warned": plan(Action::Warn), "redacted": plan(Action::Redact) },
                "redactedText": redacted,
            }),
            Inspection::Redact => json!({
                "redacted_text": redacted,
                "entities_found": entities.len(),
                "placeholders": redaction.mapping.iter().map(|(stand_in, _)| stand_in).collect::<Vec<_>>(),
            }),
        })
    }
}

fn describe(entity: &Entity) -> Value {
    let source = if entity.source == Source::Rule { "regex" } else { "gliner" };
    json!({ "label": entity.label, "start": entity.start, "end": entity.end, "confidence": entity.confidence, "source": source })
}

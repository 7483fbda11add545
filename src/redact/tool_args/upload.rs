//! Rules on the values in the files that a call sends away, as if they stood in the call.

use std::path::PathBuf;

use super::{Clearing, Delivery, Field, Marked, Permit, Restored, clearance::covers, placeholders_in};
use crate::{
    Result,
    detect::{self, Entity},
    label::Label,
    redact::{Redactor, escape::Format, json::Numbers, made_up::ANY_PROVIDER, steps::Placeholders},
    store::StepKind,
    text::Text,
    tool::{Call, Destination, Place},
};

/// So many of a call's values are kept and asked about one by one.
const MOST_VALUES: usize = 1000;

/// A file that is sent, with its text.
pub type Sent = (PathBuf, Text);

impl Redactor {
    /// Whether `restoreAllow` lets anything go there.
    pub fn may_send_anything(&self, tool: &str, place: &Place) -> bool {
        self.policy.config.restore_allow.iter().any(|rule| covers(rule, &Label::fixed("*"), tool, &place.name))
    }

    /// What a call that has these `fields` as the model wrote them needs, and whether it has more values than were
    /// ruled on. `otherwise` is the place for a call that names none.
    pub fn clear_upload(
        &self,
        permit: Permit,
        (written, fields): (&Call, &[Field]),
        otherwise: &Place,
        files: &[Sent],
    ) -> Result<(Restored, bool)> {
        let names = placeholders_in(fields);
        let mut marked = Marked::new(written, &names);
        let place = marked.action.upload.place.clone().unwrap_or_else(|| otherwise.clone());
        marked.action.destination = Destination::Elsewhere(place.clone());
        let found: Vec<_> = files.iter().map(|(_, text)| self.policy.hidden_once(text)).collect();
        self.in_session(permit.session, |session| {
            session.spare_made_up(ANY_PROVIDER)?;
            let (mut values, mut has_more) = (Placeholders::new(), false);
            for ((file, text), found) in files.iter().zip(found) {
                let mut entities = detect::merge([found, session.repeats(text, false)?].concat());
                session.drop_made_up(text, &mut entities);
                has_more |= keep_first(&mut entities, text, MOST_VALUES.saturating_sub(values.len()));
                let file = file.to_string_lossy();
                session.vault.learn(text, &entities, Format::of_file(&file));
                let numbers = Numbers::of(text);
                let with_label = |entity: &Entity| {
                    let is_bare = numbers.quote(entity.range()).is_some();
                    (
                        session.vault.placeholder_for(&text[entity.range()], &entity.label, is_bare).into(),
                        entity.label.clone(),
                    )
                };
                let own: Placeholders = entities.iter().map(with_label).collect();
                session.add_step(StepKind::Read, &file, &own)?;
                values.extend(own);
            }
            if values.is_empty() {
                return Ok((Restored::default(), false));
            }
            let clearance = Clearing::new(session, permit, &marked, &values)?.for_sending(&place)?;
            let (tally, delivery) = (values.values().collect(), Some(Delivery::new(session, &marked, values)));
            Ok((Restored { delivery, tally, ..Restored::default() }.by(clearance), has_more))
        })
    }
}

/// Keeps one mention each of the first so many values, and returns whether there are more.
fn keep_first(entities: &mut Vec<Entity>, text: &[u16], most: usize) -> bool {
    let mut seen = foldhash::HashSet::default();
    entities.retain(|entity| seen.insert(&text[entity.range()]));
    let has_more = entities.len() > most;
    entities.truncate(most);
    has_more
}

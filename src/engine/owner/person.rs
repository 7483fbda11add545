//! `find` and `forget --value`.

use std::{collections::BTreeSet, fs};

use serde_json::Value;

use super::{code, counted, listed};
use crate::{
    Error, Result,
    audit::{Event, Filter, RedactionEntry, Subject, scrub_record},
    config,
    engine::{Engine, SessionNames},
    fs::private_file,
    redact::{Held, Person, Tally},
    store::StepKind,
    text::{Key, rewrite_strings},
};

const MOST_ITEMS: usize = 30;

impl Engine {
    pub(super) fn find(&self, text: &str) -> Result<String> {
        let person = self.redactor.find_person(text)?;
        let scrub = |text: &str| person.scrub(text);
        let mut lines = Vec::new();
        for Held { key, values, places, .. } in &person.sessions {
            let values = values
                .iter()
                .map(|(name, (_, value))| format!("{name} {}", value.as_deref().map_or("(a secret)".into(), code)));
            let session = key.as_deref().map_or("a session".into(), |key| format!("the session {}", code(key)));
            lines.push(format!("Kept in the store for {session}: {}", listed(values, MOST_ITEMS)));
            lines.extend(places.iter().map(|(kind, places)| format!("- {}", movement(*kind, places))));
        }
        let mut records = 0;
        self.audit.records(&Filter::default(), |mut record| {
            records += usize::from(scrub_record(&mut record.fields, &scrub));
        })?;
        let notes =
            self.store.transact(|store| store.count_mentions(&scrub))? + self.scrubbed_documents(&person)?.len();
        if records + notes > 0 {
            lines.push(format!(
                "Also named in {} and {}.",
                counted(notes, "stored note"),
                counted(records, "audit record")
            ));
        }
        if lines.is_empty() {
            lines.push("FogClaw holds nothing with that text.".into());
        }
        lines.push("This covers what holds that text. Look for their address and phone number too.".into());
        Ok(lines.join("\n"))
    }

    /// Returns the receipt, which holds nothing of the person's.
    pub(super) fn erase(&self, text: &str) -> Result<String> {
        let person = self.redactor.find_person(text)?;
        let scrub = |text: &str| person.scrub(text);
        let notes = self.store.transact(|store| store.count_mentions(&scrub))?;
        let records = self.audit.erase(&scrub)?;
        let copies = self.undo.erase(&|text| person.scrub_whole(text).is_some())?;
        let documents = self.scrubbed_documents(&person)?;
        for (name, content) in &documents {
            private_file::replace(&self.state.join(name), format!("{content:#}\n").as_bytes())?;
        }
        self.redactor.erase_person(&person)?;
        self.redactor.read_owner_terms()?;
        let kept = self.store.transact(|store| store.count_private_mentions(&|text| person.scrub_whole(text)))?;

        let receipt = hex::encode(&Key::random().0[..6]);
        let tally: Tally =
            person.sessions.iter().flat_map(|held| held.values.values().map(|(label, _)| label)).collect();
        let entry = RedactionEntry::new(Event::Erase, "erase", Subject::Receipt { receipt: &receipt });
        self.record(&SessionNames::NONE, &RedactionEntry { labels: Some(tally.counts()), ..entry })?;

        let mut lines = vec![
            format!("Receipt {}, {}", code(&receipt), jiff::Timestamp::now().strftime("%F %R UTC")),
            format!(
                "Erased: {} in {}, and the mentions in {} and {}.",
                counted(tally.count(), "value"),
                counted(person.sessions.len(), "session"),
                counted(notes + documents.len(), "stored note"),
                counted(records, "audit record")
            ),
            "The text stays hidden from cloud models, by a keyed hash of it.".into(),
        ];
        lines.extend((copies > 0).then(|| format!("Also erased: {} that undo had kept.", counted(copies, "file"))));
        lines.extend((kept > 0).then(|| {
            format!("Kept, because they keep private work local: {}.", counted(kept, "session or file name"))
        }));
        lines.push("Out of FogClaw's reach: your agent's transcripts and settings, your files, and backups.".into());
        for kind in [StepKind::Read, StepKind::Written, StepKind::Sent] {
            let places = person.sessions.iter().flat_map(|held| &held.places).filter(|(its, _)| *its == kind);
            let places =
                places.flat_map(|(_, places)| places).map(|place| scrub(place).unwrap_or_else(|| place.clone()));
            let places: BTreeSet<_> = places.collect();
            lines.extend((!places.is_empty()).then(|| format!("- {}", movement(kind, &places))));
        }
        Ok(lines.join("\n"))
    }

    /// Those of the host's files of ours that name the person, each as it is without them.
    fn scrubbed_documents(&self, person: &Person) -> Result<Vec<(&str, Value)>> {
        let mut changed = Vec::new();
        for name in self.host.profile().own_documents {
            let path = self.state.join(name);
            if fs::exists(&path).map_err(Error::file(&path))? {
                let mut content = config::read_json(&path)?;
                changed.extend(
                    rewrite_strings(&mut content, &|text| person.scrub_whole(text)).then_some((*name, content)),
                );
            }
        }
        Ok(changed)
    }
}

fn movement(kind: StepKind, places: &BTreeSet<String>) -> String {
    let places = listed(places.iter().map(|place| code(place)), MOST_ITEMS);
    match kind {
        StepKind::Typed => "typed in a message".into(),
        StepKind::Read => format!("read from {places}"),
        StepKind::Written => format!("restored into {places}"),
        StepKind::Sent => format!("sent to {places}"),
        _ => "shown to you in a reply".into(),
    }
}

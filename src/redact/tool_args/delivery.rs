//! Notes where a call's values went, once it is sure to run.

use super::marked::Marked;
use crate::{
    Result,
    redact::{Redactor, Tally, session::Session, steps::Placeholders},
    store::{SessionNames, StepKind},
    tool::{Call, Chat, Destination, Effect},
};

/// Where a call takes some values.
#[derive(Clone, Debug)]
pub struct Delivery {
    /// For the trail: with placeholders, and with no file's name.
    pub destination: String,
    kind: StepKind,
    /// For the owner.
    places: Vec<String>,
    placeholders: Placeholders,
    tool: String,
    /// The chats in which the outbound gate is to let the values pass.
    chats: Vec<String>,
}

impl Delivery {
    pub(super) fn new(session: &Session, marked: &Marked, placeholders: Placeholders) -> Self {
        let (tool, real) = (marked.written.tool.clone(), |text: &str| marked.with_values(text, session.vault));
        let (kind, destination, mut places) = match &marked.action.destination {
            Destination::Elsewhere(place) => {
                (StepKind::Sent, marked.as_written(&place.title()), vec![real(&place.title())])
            }
            Destination::Job => (StepKind::Sent, "a scheduled job".into(), vec!["a scheduled job".into()]),
            Destination::Reply => (StepKind::Shown, "the owner's chat".into(), vec![String::new()]),
            Destination::Local | Destination::Session => {
                let files = marked.action.carried.iter().filter_map(Effect::written);
                (StepKind::Written, "this machine".into(), files.map(|file| real(&file.to_string_lossy())).collect())
            }
        };
        places.extend(places.is_empty().then(|| tool.clone()));
        let mut call = Call::clone(&marked.call);
        crate::text::rewrite_strings(&mut call.params, &|text| Some(real(text)));
        let chats = if kind == StepKind::Sent { Chat::addresses_in(&call) } else { Vec::new() };
        Self { destination, kind, places, placeholders, tool, chats }
    }

    /// With the values of another delivery of the same call.
    #[must_use]
    pub fn with(mut self, other: Option<Self>) -> Self {
        self.placeholders.extend(other.into_iter().flat_map(|other| other.placeholders));
        self
    }

    /// The labels of its values.
    pub fn tally(&self) -> Tally {
        self.placeholders.values().collect()
    }
}

impl Redactor {
    /// The call will run.
    pub fn deliver(&self, names: &SessionNames, delivery: &Delivery) -> Result<()> {
        let Delivery { kind, places, placeholders, tool, chats, .. } = delivery;
        self.in_session(names, |session| {
            chats.iter().try_for_each(|chat| session.approve(placeholders, tool, chat))?;
            places.iter().try_for_each(|place| session.add_step(*kind, place, placeholders))
        })
    }
}

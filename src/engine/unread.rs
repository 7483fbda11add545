//! What a local model has not read is in the audit, and the owner is told of its failure once.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use super::{Engine, Run, SessionNames};
use crate::{
    Result,
    audit::{Event, RedactionEntry, Subject},
    conversation::Author,
    detect::{Recognizer, Unread},
    route::Topics,
};

/// One of the two local models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reader {
    Names,
    Topics,
}

enum Telling {
    /// With the session whose reply is to say it, once there is one.
    Due(String, Option<String>),
    Done,
}

/// The models that have failed in this process.
#[derive(Default)]
pub(super) struct Failures(Mutex<BTreeMap<Reader, Telling>>);

impl Failures {
    fn all(&self) -> MutexGuard<'_, BTreeMap<Reader, Telling>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For the reply to a run, if the owner reads that alone.
    pub fn notices(&self, run: &Run) -> Vec<String> {
        let is_owners = run.direct && run.author() == Author::Person { is_owner: true };
        let offer = |telling: &mut Telling| {
            let Telling::Due(notice, session) = telling else { return None };
            *session = run.session.title().map(String::from);
            Some(notice.clone())
        };
        self.all().values_mut().filter(|_| is_owners).filter_map(offer).collect()
    }

    /// A reply in this session has shown its notices.
    pub fn told(&self, names: &SessionNames) {
        let was_offered = |telling: &&mut Telling| matches!(telling, Telling::Due(_, Some(session)) if Some(&**session) == names.title());
        self.all().values_mut().filter(was_offered).for_each(|telling| *telling = Telling::Done);
    }
}

impl Engine {
    /// `of` is the event whose text it was.
    pub(super) fn note_unread(
        &self,
        names: &SessionNames,
        reader: Reader,
        of: Event,
        unread: Option<&Unread>,
    ) -> Result<()> {
        let Some(unread) = unread else { return Ok(()) };
        if let Unread::Failed(why) = unread {
            let say = if reader == Reader::Names { Recognizer::going_on_without } else { Topics::going_on_without };
            self.failures.all().entry(reader).or_insert_with(|| Telling::Due(say(why.clone()), None));
        }
        let by = if reader == Reader::Names { "names model" } else { "topic model" };
        let decision = if *unread == Unread::Late { "late" } else { "failed" };
        self.record(names, &RedactionEntry::new(Event::Unread, decision, Subject::Unread { of, by }))
    }
}

//! Whether a call's values may go where it takes them, by all that the owner has allowed so far.

use std::{collections::BTreeSet, path::Path};

use foldhash::HashSet;
use wildmatch::WildMatch;

use super::{
    Permit,
    approval::{Approval, Grant, describe},
    job,
    marked::Marked,
};
use crate::{
    Result,
    config::StandingApproval,
    conversation::Author,
    label::Label,
    redact::{
        session::Session,
        steps::{Placeholders, source_of},
    },
    store::{Digest, Step, StepKind, TaskAnswer},
    text::Key,
    tool::Place,
};

/// What stands between a call and its values.
pub enum Clearance {
    Free,
    /// The owner's yes to an earlier call of the task covers this one.
    Covered,
    Ask(Box<Approval>),
    /// The owner has refused such a call in this task.
    Denied,
}

/// Where values would go, in words that hold placeholders.
pub struct Target {
    pub place: Place,
    /// With [`Self::words`] it makes a sentence around the values.
    pub verb: &'static str,
    pub words: String,
}

/// One call's values, and where the session has them from.
pub struct Clearing<'a> {
    pub session: &'a Session<'a>,
    pub permit: Permit<'a>,
    pub marked: &'a Marked<'a>,
    pub values: &'a Placeholders,
    pub key: Key,
    read: Vec<Step>,
}

impl<'a> Clearing<'a> {
    pub fn new(session: &'a Session, permit: Permit<'a>, marked: &'a Marked, values: &'a Placeholders) -> Result<Self> {
        Ok(Self { session, permit, marked, values, key: session.store.key()?, read: session.steps(StepKind::Read)? })
    }

    /// For a call that takes its values off this machine.
    pub fn for_sending(&self, place: &Place) -> Result<Clearance> {
        let written = |text: &String| self.marked.as_written(text);
        let place = Place { name: written(&place.name), way: written(&place.way), ..place.clone() };
        let mut needed = Placeholders::new();
        for (name, label) in self.values {
            let is_owners = self.permit.sender_is_owner && !label.is_secret() && self.was_typed_by_owner(name)?;
            let rules = &self.session.policy.config.restore_allow;
            let is_listed = rules.iter().any(|rule| covers(rule, label, &self.marked.written.tool, &place.name));
            if !is_owners && !is_listed && !self.job_may_send(name, label, &place)? {
                needed.insert(name.clone(), label.clone());
            }
        }
        let words = format!("{} {}", if place.is_open { "with" } else { "to" }, place.title());
        self.decide(needed, &Target { place, verb: "send", words })
    }

    pub fn was_typed_by_owner(&self, name: &str) -> Result<bool> {
        self.session.id.map_or(Ok(false), |id| self.session.store.typed_by_owner(id, name))
    }

    pub fn value(&self, name: &str) -> String {
        String::from_utf16_lossy(self.session.vault.meaning(name).unwrap_or_default())
    }

    /// The files from which the session has read a value.
    fn files_with(&self, name: &str) -> impl Iterator<Item = &Step> {
        let is_file = |step: &&Step| Path::new(&step.place).is_absolute();
        self.read.iter().filter(is_file).filter(move |step| step.placeholders.iter().any(|read| read == name))
    }

    fn job_may_send(&self, name: &str, label: &Label, place: &Place) -> Result<bool> {
        if !matches!(self.permit.author, Author::Job | Author::Relay) {
            return Ok(false);
        }
        let (value, mut addresses) = (self.value(name), place.addresses.iter().map(String::as_str).collect::<Vec<_>>());
        let by_file = !label.is_secret() || !place.is_vague();
        addresses.extend(addresses.is_empty().then_some(job::NO_ADDRESS));
        for address in addresses {
            let files = self.files_with(name).filter(|_| by_file).map(|step| job::Subject::File(&step.place));
            let subjects = files.chain([job::Subject::Value(&value)]);
            if !self.has_any(subjects.map(|subject| subject.permit(&self.key, address)))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn has_any(&self, permits: impl IntoIterator<Item = Digest>) -> Result<bool> {
        permits
            .into_iter()
            .try_fold(false, |found, permit| Ok(found || self.session.store.is_permitted(permit, self.count())?))
    }

    fn count(&self) -> u32 {
        self.values.len().try_into().unwrap_or(u32::MAX)
    }

    /// The permits of a standing approval, each of which lets the value go there.
    fn permits(&self, name: &str, label: &Label, place: &Place) -> Vec<Digest> {
        let kind =
            if label.is_secret() && place.is_vague() { self.session.with_values(&place.name) } else { place.kind() };
        let files = self.files_with(name).filter(|_| !label.is_secret());
        let by_file = files.map(|step| self.key.tag(&["always from", &step.place, label.as_str(), &kind]));
        by_file.chain([self.key.tag(&["always", &self.value(name), &kind])]).collect()
    }

    /// Asks about those of the `needed` values that no answer of the owner's covers.
    pub fn decide(&self, mut needed: Placeholders, target: &Target) -> Result<Clearance> {
        let (store, place, tool) = (self.session.store, &target.place, &self.marked.written.tool);
        let is_stranger = self.permit.author == Author::Person { is_owner: false };
        for (name, label) in std::mem::take(&mut needed) {
            let is_approved =
                self.session.id.map_or(Ok(false), |id| store.is_approved(id, &name, tool, &place.name))?;
            let is_hidden =
                self.session.vault.meaning(&name).is_none_or(|value| !self.session.policy.owner_allows(&label, value));
            if is_hidden && !is_approved && (is_stranger || !self.has_any(self.permits(&name, &label, place))?) {
                needed.insert(name, label);
            }
        }
        if needed.is_empty() {
            return Ok(Clearance::Free);
        }
        let kind = self.key.tag(&["kind", &place.kind()]);
        let answers = self.session.id.map_or(Ok(Vec::new()), |id| store.task_answers(id, kind))?;
        for answer in &answers {
            if let TaskAnswer::Yes { placeholders, most } = answer {
                let covered: HashSet<_> = placeholders.iter().map(String::as_str).collect();
                needed.retain(|name, _| self.count() > *most || !covered.contains(&**name));
            }
        }
        Ok(match () {
            () if needed.is_empty() => Clearance::Covered,
            () if answers.iter().any(|answer| matches!(answer, TaskAnswer::No)) => Clearance::Denied,
            () => Clearance::Ask(Box::new(self.approval(needed, target, kind)?)),
        })
    }

    fn approval(&self, needed: Placeholders, Target { place, verb, words }: &Target, kind: Digest) -> Result<Approval> {
        let (others, sources) = self.batch(&needed);
        let own = needed.iter().filter(|(_, label)| !label.is_secret() || !place.is_vague());
        let labels = needed.values().map(Label::as_str).collect::<BTreeSet<_>>();
        let files: BTreeSet<_> = needed.keys().flat_map(|name| self.files_with(name)).map(source_of).collect();
        let what = match Vec::from_iter(files).join(", ") {
            files if files.is_empty() => format!("{} ({})", counted(needed.len()), Vec::from_iter(labels).join(", ")),
            files => format!("{} from {files}", Vec::from_iter(labels).join(", ")),
        };
        let grant = Grant {
            exact: Some((self.marked.written.tool.clone(), place.name.clone())),
            task: self.session.id.map_or(Ok(0), |id| self.session.store.task(id))?,
            kind,
            covered: own.map(|(name, _)| name.to_string()).chain(others.iter().cloned()).collect(),
            // One letter may name a person more often than another. None may hold the whole list.
            most: self.count().saturating_mul(2),
            permits: needed.iter().flat_map(|(name, label)| self.permits(name, label, place)).collect(),
            description: format!("{verb} {what} {words}"),
            is_for_job: false,
            placeholders: needed,
        };
        Ok(Approval {
            verb,
            values: in_order_of_note(grant.placeholders.iter().map(|(name, label)| (&**name, label))),
            destination: words.clone(),
            call: describe(self.marked.written),
            batch: (others, Vec::from_iter(sources).join(", ")),
            is_private: false,
            grant,
        })
    }

    /// The other values with the same labels out of the same files or results, secrets aside, and those sources.
    fn batch(&self, needed: &Placeholders) -> (Vec<String>, BTreeSet<String>) {
        let labels: HashSet<_> = needed.values().filter(|label| !label.is_secret()).collect();
        let has_one = |step: &&Step| {
            step.placeholders.iter().any(|name| needed.get(&**name).is_some_and(|label| labels.contains(label)))
        };
        // A file may have been read page by page.
        let files: HashSet<_> = self.read.iter().filter(has_one).map(|step| &step.place).collect();
        let is_source =
            |step: &&Step| has_one(step) || (Path::new(&step.place).is_absolute() && files.contains(&step.place));
        let (mut others, mut sources) = (HashSet::default(), BTreeSet::new());
        for step in self.read.iter().filter(is_source) {
            let entries = step.placeholders.iter().filter_map(|name| Some(self.session.vault.resolve(name)?.0));
            let alike =
                entries.filter(|entry| labels.contains(&entry.label) && !needed.contains_key(&entry.placeholder));
            others.extend(alike.map(|entry| (&*entry.placeholder, &entry.label)));
            sources.insert(source_of(step));
        }
        (in_order_of_note(others.into_iter()), sources)
    }
}

pub fn counted(values: usize) -> String {
    if values == 1 { "1 value".into() } else { format!("{values} values") }
}

/// A question has room for only a few. No secret may go unnamed, and an address says who gets a message.
pub fn in_order_of_note<'a>(values: impl Iterator<Item = (&'a str, &'a Label)>) -> Vec<String> {
    let mut values: Vec<_> = values.collect();
    values.sort_by_key(|(name, label)| {
        (!label.is_secret(), label.as_str() != "EMAIL", label.as_str() != "PHONE", *label, name.len(), *name)
    });
    values.into_iter().map(|(name, _)| name.into()).collect()
}

pub fn covers(rule: &StandingApproval, label: &Label, tool: &str, destination: &str) -> bool {
    let fits = |pattern: &str, text: &str| WildMatch::new_case_insensitive(pattern).matches(text);
    // A command is no host, however it ends.
    let is_host = !destination.contains([' ', '/', '{']);
    let bare_host = destination.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map(|(host, _)| host);
    let comparable = is_host || rule.destination == "*" || rule.destination.contains(' ');
    (rule.label == "*" || Label::new(&rule.label) == *label)
        && fits(&rule.tool, tool)
        && comparable
        && (fits(&rule.destination, destination) || bare_host.is_some_and(|host| fits(&rule.destination, host)))
}

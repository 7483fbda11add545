//! Asks for what a job will need while its owner is there to answer.
//!
//! A host does not say which job a run is. So a yes lets any job send these values, and those of the files that the
//! text names, to the addresses that it names.

use std::{collections::BTreeSet, path::PathBuf, sync::LazyLock};

use regex::Regex;

use super::{
    approval::{Approval, Grant, describe},
    clearance::{Clearance, Clearing, counted, in_order_of_note},
    file::File,
};
use crate::{
    Result,
    fs::resolve,
    redact::Tally,
    store::{Digest, TaskAnswer},
    text::Key,
    tool::{addresses, possible_ids},
};

/// For a call that spells out no address: its recipient is one of the values.
pub const NO_ADDRESS: &str = "";
const MOST_FILES: usize = 20;
const MOST_WORDS: usize = 2000;

/// A job whose text has none of these, and no address, is taken to report to its owner alone.
static SENDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i)\b(send|e-?mail|mail|text|sms|message|post|upload|forward|notify|remind|submit|write to|contact|tell|invite|",
        r"whatsapp|telegram|slack|signal|ping|call|ring|chase|ask|inform|alert|share|sync|push|publish|reply|greet|wish|",
        r"everyone|everybody|each (?:patient|client|customer|person|member|one)|",
        r"schick|versend|erinner|env[ií]|envoi|envoy|mand[ae])|发送|发给|提醒"
    ))
    .expect("the tests run it")
});

/// What a job may send.
pub enum Subject<'a> {
    Value(&'a str),
    /// The values of the file with this path.
    File(&'a str),
}

impl Subject<'_> {
    pub fn permit(&self, key: &Key, address: &str) -> Digest {
        match self {
            Self::Value(value) => key.tag(&["job", value, address]),
            Self::File(file) => key.tag(&["job from", file, address]),
        }
    }
}

impl Clearing<'_> {
    /// For a call that makes or changes a job.
    pub fn for_job(&self) -> Result<Clearance> {
        let (call, store) = (&self.marked.call, self.session.store);
        let mut named = addresses(call);
        named.retain(|address| !resolve(address, &call.folder()).is_file());
        let sends = !named.is_empty() || !self.values.is_empty() || call.strings().any(|text| SENDS.is_match(text));
        let files = if sends { self.files_with_values()? } else { Vec::new() };

        let values: Vec<_> = self.values.keys().map(|name| self.value(name)).collect();
        let paths: Vec<_> = files.iter().map(|(file, _)| file.to_string_lossy()).collect();
        let subjects =
            values.iter().map(|value| Subject::Value(value)).chain(paths.iter().map(|path| Subject::File(path)));
        let all: BTreeSet<_> = named.iter().cloned().chain(possible_ids(call)).chain([NO_ADDRESS.into()]).collect();
        let mut permits = Vec::new();
        for subject in subjects {
            permits.extend(all.iter().map(|address| subject.permit(&self.key, address)));
        }
        if permits.iter().try_fold(true, |all, permit| store.is_permitted(*permit, 0).map(|is| all && is))? {
            return Ok(Clearance::Free);
        }
        let to = Vec::from_iter(named).join(", ");
        let kind = self.key.tag(&["job", &to]);
        let answers = self.session.id.map_or(Ok(Vec::new()), |id| store.task_answers(id, kind))?;
        if answers.iter().any(|answer| matches!(answer, TaskAnswer::No)) {
            return Ok(Clearance::Denied);
        }
        let to = if to.is_empty() { "off this machine".into() } else { format!("to {to}") };
        let in_files = files.iter().map(|(file, tally)| {
            format!("the values of {} ({})", file.file_name().unwrap_or_default().display(), tally.labels().join(", "))
        });
        let own: Tally = self.values.values().collect();
        let own = (!own.is_empty()).then(|| format!("{} ({})", counted(own.count()), own.labels().join(", ")));
        let grant = Grant {
            placeholders: self.values.clone(),
            task: self.session.id.map_or(Ok(0), |id| store.task(id))?,
            kind,
            most: u32::MAX,
            permits,
            description: format!(
                "let a job send {} {to}",
                own.into_iter().chain(in_files.clone()).collect::<Vec<_>>().join(", ")
            ),
            is_for_job: true,
            ..Grant::default()
        };
        Ok(Clearance::Ask(Box::new(Approval {
            verb: "schedule a job that may send",
            values: in_order_of_note(self.values.iter().map(|(name, label)| (&**name, label)))
                .into_iter()
                .chain(in_files)
                .collect(),
            destination: format!("{to} each time it runs, without asking again"),
            call: describe(self.marked.written),
            grant,
            ..Approval::default()
        })))
    }

    /// The files that the job's text names, with the labels of their values.
    fn files_with_values(&self) -> Result<Vec<(PathBuf, Tally)>> {
        let call = &self.marked.call;
        let mut names = BTreeSet::new();
        for words in call.strings().map(|text| text.split_whitespace().take(MOST_WORDS).collect::<Vec<_>>()) {
            // A name may have spaces.
            let ends = (1..=words.len()).filter(|end| words[end - 1].contains(['.', '/']));
            names.extend(
                ends.flat_map(|end| (end.saturating_sub(4)..end).map(move |start| start..end))
                    .map(|span| words[span].join(" ")),
            );
        }
        let bare = names.iter().map(|name| {
            name.trim_start_matches(['(', '"', '\'', '`']).trim_end_matches(|c: char| c.is_ascii_punctuation())
        });
        let paths = bare
            .filter(|name| !name.is_empty())
            .map(|name| resolve(&self.marked.with_values(name, self.session.vault), &call.folder()));
        let inside = |path: PathBuf| {
            path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).take(MOST_FILES).chain([path])
        };
        let files: BTreeSet<_> = paths.flat_map(inside).filter(|file| file.is_file()).collect();
        let mut found = Vec::new();
        for file in files.into_iter().take(MOST_FILES) {
            let entities = self.session.policy.hidden(&File::read(&file).unwrap_or_default())?;
            found.extend((!entities.is_empty()).then(|| (file, entities.iter().map(|entity| &entity.label).collect())));
        }
        Ok(found)
    }
}

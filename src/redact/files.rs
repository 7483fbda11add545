//! Reads the files that a call names, so that their values are hidden in whatever part of them comes back.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::SystemTime,
};

use foldhash::HashSet;
use quick_cache::{Weighter, sync::Cache};

use super::{Redactor, file_values::FileValues, json, spelling};
use crate::{
    conversation::Part,
    detect::{self, Entity},
    document::{self, Kind, Ocr},
    store::SessionNames,
    text::{MAX_UNITS, Memo, utf16},
};

const SESSIONS: usize = 32;
/// In values, of which each takes some 30 bytes.
const KEPT_VALUES: u64 = 8_000_000;
/// How much of its folders one call has read. What the call's result names comes first, and counts too.
const MOST_ENTRIES: usize = 5000;
const MOST_NEW_BYTES: u64 = 64 << 20;
const SKIPPED_FOLDERS: [&str; 8] =
    [".git", "node_modules", "target", ".venv", "venv", "__pycache__", ".cache", "site-packages"];
/// A line of a program says by itself what its values are.
const PROGRAMS: &str =
    "c h cc cpp hpp cs go java kt js mjs cjs jsx ts tsx map php py rb rs scala swift css scss lock svg";

/// A file as it was at one time, under one revision of the policy.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Version(PathBuf, u64, Option<SystemTime>, i64);

#[derive(Default)]
struct OfSession {
    versions: HashSet<Version>,
    values: FileValues,
}

#[derive(Clone)]
struct ByValues;

impl Weighter<Version, Arc<FileValues>> for ByValues {
    fn weight(&self, _: &Version, values: &Arc<FileValues>) -> u64 {
        20 + values.count() as u64
    }
}

/// What is known of files. It is in memory only: a value enters the store when a result holds it.
pub struct Files {
    read: Cache<Version, Arc<FileValues>, ByValues>,
    sessions: Cache<String, Arc<Mutex<OfSession>>>,
    searches: Memo<Vec<Entity>>,
}

impl Files {
    pub fn new() -> Self {
        let read = Cache::with_weighter(32, KEPT_VALUES, ByValues);
        Self { read, sessions: Cache::new(SESSIONS), searches: Memo::new(Vec::len) }
    }
}

fn key_of(names: &SessionNames) -> String {
    names.title().unwrap_or_default().into()
}

fn is_program(file: &Path) -> bool {
    file.extension().is_some_and(|ending| PROGRAMS.split(' ').any(|known| ending == known))
}

/// The files in a folder that may hold data, those nearest to its top first.
fn data_files(folder: &Path) -> Vec<PathBuf> {
    let (mut folders, mut files) = (std::collections::VecDeque::from([folder.to_owned()]), Vec::new());
    let mut room = MOST_ENTRIES;
    while let Some(folder) = folders.pop_front().filter(|_| room > 0) {
        for entry in folder.read_dir().into_iter().flatten().flatten().take(room) {
            room -= 1;
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.push(entry.path());
            } else if !SKIPPED_FOLDERS.iter().any(|skipped| entry.file_name() == *skipped) {
                folders.push_back(entry.path());
            }
        }
    }
    files
}

impl Redactor {
    /// Makes the values of some files known to a session, and those in some `folders` as far as one call may take.
    /// `shown` is what came back of them.
    pub fn learn_files(&self, names: &SessionNames, files: &[PathBuf], folders: &[PathBuf], shown: &[&[u16]]) {
        let session = self.files.sessions.get_or_insert_with(&key_of(names), || Ok::<_, ()>(Arc::default()));
        let session = session.unwrap_or_default();
        let mut session = session.lock().unwrap_or_else(PoisonError::into_inner);
        let inside: Vec<_> = folders.iter().flat_map(|folder| data_files(folder)).collect();
        let mut new_bytes = 0;
        for (file, is_named) in files.iter().map(|file| (file, true)).chain(inside.iter().map(|file| (file, false))) {
            let found = (is_named || !is_program(file)).then(|| fs::metadata(file).ok()).flatten();
            let Some(found) = found.filter(|found| found.is_file() && found.len() > 0) else { continue };
            let version = Version(file.clone(), found.len(), found.modified().ok(), self.policy.revision());
            if session.versions.contains(&version) {
                continue;
            }
            let room = if is_named { 4 * MOST_NEW_BYTES } else { MOST_NEW_BYTES };
            let values = match self.files.read.get(&version) {
                Some(values) => values,
                None if found.len() > MAX_UNITS as u64 || new_bytes + found.len() > room => {
                    session.values.extend(&self.values_under_header(file, if is_named { shown } else { &[] }));
                    continue;
                }
                None => {
                    let values = self.values_in(file, is_named).inspect(|_| new_bytes += found.len());
                    // A document that a search has passed over is still read when a call names it.
                    if values.is_none() && !is_named {
                        continue;
                    }
                    let values = Arc::new(values.unwrap_or_default());
                    self.files.read.insert(version.clone(), values.clone());
                    values
                }
            };
            session.values.extend(&values);
            session.versions.insert(version);
        }
    }

    /// `None` if it was not read. A search through a folder shows nothing of its documents.
    fn values_in(&self, file: &Path, is_named: bool) -> Option<FileValues> {
        match Kind::of(&document::start_of(file).ok()?) {
            Kind::Text | Kind::Mail => {}
            Kind::Pdf | Kind::Zip if is_named => {}
            _ => return None,
        }
        let text = utf16(&document::read(&document::load(file).ok()?, Ocr::NONE).ok()?.text);
        Some(self.values_of(&text))
    }

    fn values_of(&self, text: &[u16]) -> FileValues {
        let mut values = FileValues::default();
        values.learn(text, &self.policy.hidden_once(text));
        values
    }

    /// For a file that is too large to read: its whole rows are still known by its first lines.
    fn values_under_header(&self, file: &Path, shown: &[&[u16]]) -> FileValues {
        let start = (!shown.is_empty()).then(|| document::start_of(file).ok()).flatten().unwrap_or_default();
        let start = document::encoding_of(&start, false).decode(&start).0;
        let Some((lines, _)) = start.rsplit_once('\n') else { return FileValues::default() };
        self.values_of(&[&utf16(lines)[..]].iter().chain(shown).copied().collect::<Vec<_>>().join(&u16::from(b'\n')))
    }

    /// Adds to what was `found` in each new result where it holds a value of the session's files.
    pub(super) fn add_from_files(&self, names: &SessionNames, texts: &[(&[u16], Part)], found: &mut [Vec<Entity>]) {
        let Some(session) = self.files.sessions.get(&key_of(names)) else { return };
        let values = &session.lock().unwrap_or_else(PoisonError::into_inner).values;
        let is_new =
            |part: &Part| values.count() > 0 && matches!(part, Part::UnseenResult | Part::RawResult | Part::Block);
        for ((text, _), found) in texts.iter().zip(found).filter(|((_, part), _)| is_new(part)) {
            let search = || Ok(json::whole_escapes(text, spelling::in_any(text, |text| values.find(text))));
            let mut known = self.files.searches.get((text, key_of(names), values.count()), search).unwrap_or_default();
            known.retain(|entity| self.policy.still_hides(&entity.label, &text[entity.range()]));
            if !known.is_empty() {
                *found = detect::merge([std::mem::take(found), known].concat());
            }
        }
    }

    /// The session has ended.
    pub fn drop_files(&self, names: &SessionNames) {
        self.files.sessions.remove(&key_of(names));
    }
}

//! Reads the trails while they are being written.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::{
    Audit, Trail,
    link::Link,
    seal::{Seal, read_if_there},
};
use crate::{Error, Result, fs::private_file, text::Key};

pub struct Record {
    pub trail: Trail,
    pub time: Timestamp,
    pub fields: Map<String, Value>,
}

impl Record {
    /// Empty if the record has no such text.
    pub fn text(&self, field: &str) -> &str {
        self.fields.get(field).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn decision(&self) -> &str {
        self.text(if self.trail == Trail::Routing { "routing_decision" } else { "decision" })
    }

    /// How many values there were of each label.
    pub fn labels(&self) -> impl Iterator<Item = (&str, u64)> {
        let labels = self.fields.get("labels").and_then(Value::as_object).into_iter().flatten();
        labels.filter_map(|(label, count)| Some((label.as_str(), count.as_u64()?)))
    }
}

/// What is `None` or empty lets every record pass.
#[derive(Clone, Default)]
pub struct Filter {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// A session's key, or its last part.
    pub session: Option<String>,
    pub decisions: Vec<String>,
    pub trails: Vec<Trail>,
}

impl Filter {
    fn passes(&self, record: &Record) -> bool {
        let session = record.text("session");
        let is_session = |wanted: &String| session == wanted || session.ends_with(&format!(":{wanted}"));
        self.since.is_none_or(|since| since <= record.time)
            && self.until.is_none_or(|until| record.time <= until)
            && self.session.as_ref().is_none_or(is_session)
            && (self.decisions.is_empty() || self.decisions.iter().any(|wanted| wanted == record.decision()))
    }
}

/// The trails at one moment. A part that was set aside never changes, so only the files being written are held.
pub(super) struct Snapshot {
    pub key: Option<Key>,
    pub seal: Option<Seal>,
    trails: Vec<(Vec<PathBuf>, PathBuf, Vec<u8>)>,
}

impl Audit {
    /// Visits the records of one trail after another, oldest first. Whether they are sound is for [`Self::verify`].
    pub fn records(&self, filter: &Filter, mut visit: impl FnMut(Record)) -> Result<()> {
        let snapshot = self.snapshot()?;
        for trail in Trail::ALL.into_iter().filter(|trail| filter.trails.is_empty() || filter.trails.contains(trail)) {
            let key = snapshot.key.as_ref().map(|key| key.derive(trail.as_str()));
            snapshot.each_line(trail, |_, _, line| {
                // `verify` takes an unfinished last line for the work of a crash.
                if !line.ends_with(b"\n") && key.as_ref().and_then(|key| Link::of(key, line)).is_none() {
                    return;
                }
                let record = serde_json::from_slice(line).ok().and_then(|fields: Map<String, Value>| {
                    Some(Record { trail, time: fields.get("timestamp")?.as_str()?.parse().ok()?, fields })
                });
                record.filter(|record| filter.passes(record)).map(&mut visit);
            })?;
        }
        Ok(())
    }

    pub(super) fn has_records(&self) -> Result<bool> {
        Trail::ALL.into_iter().try_fold(false, |found, trail| {
            let is_written = trail.file(&self.state).metadata().is_ok_and(|file| file.len() > 0);
            Ok(found || is_written || !trail.parts(&self.state)?.is_empty())
        })
    }

    pub(super) fn snapshot(&self) -> Result<Snapshot> {
        let _lock = private_file::lock_for_reading(&self.own_file("lock"))?;
        let key = self.key()?;
        let seal = key.as_ref().map(|key| self.seal(key)).transpose()?.flatten();
        let files = |trail: Trail| {
            let file = trail.file(&self.state);
            let content = read_if_there(&file)?.unwrap_or_default();
            Ok((trail.parts(&self.state)?, file, content))
        };
        Ok(Snapshot { key, seal, trails: Trail::ALL.into_iter().map(files).collect::<Result<_>>()? })
    }
}

impl Snapshot {
    /// Visits each line, with its file, its number there, and its line feed if it has one.
    pub fn each_line(&self, trail: Trail, mut visit: impl FnMut(&Path, usize, &[u8])) -> Result<()> {
        let (parts, file, content) = &self.trails[trail as usize];
        let mut read = |path: &Path, reader: &mut dyn BufRead| {
            let (mut line, mut number) = (Vec::new(), 0);
            while reader.read_until(b'\n', &mut line).map_err(Error::file(path))? > 0 {
                number += 1;
                visit(path, number, &line);
                line.clear();
            }
            Ok(())
        };
        for part in parts {
            read(part, &mut BufReader::new(File::open(part).map_err(Error::file(part))?))?;
        }
        read(file, &mut &content[..])
    }
}

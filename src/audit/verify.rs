//! Finds the records that were edited, removed or moved.

use std::{collections::BTreeMap, fmt, path::PathBuf};

use serde::Serialize;

use super::{Audit, Trail, link::Link, record::Snapshot};
use crate::{Result, text::Key};

const MOST_FAULTS: usize = 100;

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub ok: bool,
    /// How many records are as they were written.
    pub records: BTreeMap<Trail, u64>,
    /// The first hundred of each trail.
    pub faults: Vec<Fault>,
}

#[derive(Debug, Serialize)]
pub struct Fault {
    /// From the state folder on.
    pub file: PathBuf,
    pub line: Option<usize>,
    pub problem: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file.display(), self.problem)
    }
}

impl Audit {
    pub fn verify(&self) -> Result<Verdict> {
        let snapshot = self.snapshot()?;
        let mut records = BTreeMap::from(Trail::ALL.map(|trail| (trail, 0)));
        let mut faults = Vec::new();
        let of_own =
            |extension, problem: &str| Fault { file: self.own_file(extension), line: None, problem: problem.into() };
        match (&snapshot.key, &snapshot.seal) {
            (None, _) if self.has_records()? || self.own_file("seal").exists() => {
                faults.push(of_own("key", "the key is gone, so no record can be checked"));
            }
            (Some(_), None) => faults.push(of_own("seal", "the seal is gone or was edited, so an end may be cut off")),
            (_, seal) => faults.extend(seal.as_ref().and_then(|seal| seal.broken).map(|time| {
                of_own(
                    "seal",
                    &format!("the seal or the key was gone or edited at {time:.0}, so an end may be cut off"),
                )
            })),
        }
        if let Some(key) = &snapshot.key {
            for (trail, sound) in &mut records {
                *sound = self.follow(&snapshot, *trail, &key.derive(trail.as_str()), &mut faults)?;
            }
        }
        for fault in &mut faults {
            fault.file = fault.file.strip_prefix(&self.state).unwrap_or(&fault.file).into();
        }
        Ok(Verdict { ok: faults.is_empty(), records, faults })
    }

    /// Returns the number of sound records.
    fn follow(&self, snapshot: &Snapshot, trail: Trail, key: &Key, faults: &mut Vec<Fault>) -> Result<u64> {
        let sealed = snapshot.seal.as_ref().map(|seal| seal.ends[trail as usize].last.clone()).unwrap_or_default();
        let (most, file) = (faults.len() + MOST_FAULTS, trail.file(&self.state));
        // An edited line is taken to have been a record, so that one edit gives one fault.
        let (mut last, mut edited, mut sound, mut last_line) = (Link::default(), 0, 0, None);
        snapshot.each_line(trail, |path, number, line| {
            let problem = match Link::of(key, line) {
                // What a crash left of a record that was never sealed.
                None if !line.ends_with(b"\n") && *path == file && last.seq + edited >= sealed.seq => return,
                None => {
                    edited += 1;
                    Some("this record was edited, or is not ours".into())
                }
                Some((link, _)) if link.seq <= last.seq => {
                    Some(format!("record {} was moved or copied here, after record {}", link.seq, last.seq))
                }
                Some((link, before)) => {
                    let problem = if before.seq > last.seq + edited {
                        Some(format!("{} removed or moved from before this line", span(last.seq + edited, before.seq)))
                    } else if (before.seq == last.seq && before != last) || (link.seq == sealed.seq && link != sealed) {
                        Some(format!("record {} belongs to another copy of this trail", link.seq))
                    } else {
                        None
                    };
                    (last, edited, sound) = (link, 0, sound + 1);
                    problem
                }
            };
            last_line = (*path == file).then_some(number);
            let fault = problem.filter(|_| faults.len() < most);
            faults.extend(fault.map(|problem| Fault { file: path.into(), line: Some(number), problem }));
        })?;
        if last.seq + edited < sealed.seq {
            let problem = format!("{} cut off the end", span(last.seq + edited, sealed.seq));
            faults.push(Fault { file, line: last_line.map(|line| line + 1), problem });
        }
        Ok(sound)
    }
}

fn span(after: u64, last: u64) -> String {
    if after + 1 == last { format!("record {last} was") } else { format!("records {} to {last} were", after + 1) }
}

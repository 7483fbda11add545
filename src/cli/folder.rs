//! The files of a folder, and the table with which its scan ends.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
    path::{Path, PathBuf},
};

use ignore::WalkBuilder;
use tabwriter::TabWriter;

use crate::{Error, Result, label::Label};

/// By file, how many values it has of each label.
pub type Counts = BTreeMap<String, BTreeMap<Label, usize>>;

/// In the order of their names, less what git is told to ignore unless `all`. An agent finds hidden files, and a `.env`
/// is ignored because it is secret, so those stay. A folder that cannot be listed is an error among them.
pub fn files(folder: &Path, all: bool) -> Vec<Result<PathBuf, (PathBuf, Error)>> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(!all).hidden(false).filter_entry(|entry| entry.file_name() != ".git");
    let (mut files, mut faults) = (BTreeSet::new(), Vec::new());
    for entry in walk.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {
                let inside = entry.path().read_dir().into_iter().flatten().flatten();
                let settings = inside.filter(|file| file.file_name().to_string_lossy().starts_with(".env"));
                files.extend(settings.map(|file| file.path()).filter(|file| file.is_file()));
            }
            Ok(entry) => files.extend(entry.file_type().is_some_and(|kind| kind.is_file()).then(|| entry.into_path())),
            Err(fault) => faults.push(Err((folder.into(), Error::Argument(fault.to_string())))),
        }
    }
    files.into_iter().map(Ok).chain(faults).collect()
}

/// A row for each file and label, and then the sums.
pub fn table(counts: &Counts) -> String {
    let (mut rows, mut sums) = (vec!["\nFILE\tLABEL\tVALUES\n".to_owned()], BTreeMap::<_, usize>::new());
    for (file, labels) in counts {
        for (label, count) in labels {
            rows.push(format!("{}\t{label}\t{count}\n", shown(file)));
            *sums.entry(label).or_default() += count;
        }
    }
    rows.extend(sums.iter().map(|(label, count)| format!("(all)\t{label}\t{count}\n")));
    let mut writer = TabWriter::new(Vec::new());
    let written = writer.write_all(rows.concat().as_bytes()).ok().and_then(|()| writer.into_inner().ok());
    String::from_utf8_lossy(&written.unwrap_or_default()).into()
}

/// A terminal would obey the control characters in a file's name.
pub fn shown(name: &str) -> String {
    name.replace(char::is_control, "?")
}

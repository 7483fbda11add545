//! Putting values into one text, with what its file on disk says of their spelling.

use std::{ops::Range, path::PathBuf, rc::Rc};

use foldhash::HashMap;

use super::file::File;
use crate::{
    detect::placeholder::{self, LITERAL},
    fs::resolve,
    redact::{
        escape::{self, Change, Escape, Filling, Format, Place},
        json,
        vault::Vault,
    },
    text::{MAX_UNITS, Rewrite, Text},
};

/// In units that are read or written for one call. A file counts once for each edit or hunk.
const BUDGET: usize = 2 * MAX_UNITS;

/// Why a call's values cannot be put back.
pub enum Unrestorable {
    /// The value of this placeholder has no spelling where it stands.
    Unplaceable(String),
    TooLarge,
}

impl Unrestorable {
    /// For the model.
    pub fn advice(&self) -> String {
        match self {
            Self::Unplaceable(placeholder) => format!(
                "the value behind {placeholder} has characters that would be read as code where it stands. In a \
                 command or a script, pass it as an argument of its own or in a variable (`env`), or use a file tool. \
                 In any other file, put it in double quotes."
            ),
            Self::TooLarge => "it is too large with its values put back. Split it into several calls.".into(),
        }
    }
}

pub type Outcome<T> = Result<T, Unrestorable>;

/// A placeholder that is to be replaced.
#[derive(Clone)]
pub struct Slot {
    pub range: Range<usize>,
    pub name: String,
}

/// The state of one call.
pub struct Restorer<'a> {
    pub vault: &'a Vault,
    /// The placeholders that may be replaced.
    names: &'a foldhash::HashSet<String>,
    cwd: PathBuf,
    files: HashMap<String, Option<Rc<File>>>,
    spent: usize,
    /// Each spelling that was written, with its placeholder.
    pub written: Vec<(String, Text)>,
}

impl<'a> Restorer<'a> {
    pub fn new(vault: &'a Vault, names: &'a foldhash::HashSet<String>, cwd: PathBuf) -> Self {
        Self { vault, names, cwd, files: HashMap::default(), spent: 0, written: Vec::new() }
    }

    pub fn spend(&mut self, units: usize) -> Outcome<()> {
        self.spent += units;
        if self.spent > BUDGET { Err(Unrestorable::TooLarge) } else { Ok(()) }
    }

    pub fn slots(&self, text: &[u16]) -> Vec<Slot> {
        let wanted = placeholder::find(text).into_iter().filter(|(_, name)| self.names.contains(name));
        let slot = |(range, name): (Range<usize>, String)| {
            let bare = self.vault.resolve(&name)?.0.bare;
            Some(Slot { range: if bare { json::with_quotes(text, range) } else { range }, name })
        };
        wanted.filter_map(slot).collect()
    }

    /// The value as it was spelled where it was found.
    pub fn as_found(&self, slot: &Slot) -> &'a [u16] {
        self.vault.resolve(&slot.name).map_or(&[], |(_, found)| found)
    }

    /// What the file at `path` holds now, if that can be read.
    pub fn file(&mut self, path: &str) -> Outcome<Option<Rc<File>>> {
        self.spend(path.len())?;
        if !self.files.contains_key(path) {
            let restored = self.vault.restore(&crate::text::utf16(path)).map(|path| String::from_utf16_lossy(&path));
            let text = File::read(&resolve(restored.as_deref().unwrap_or(path), &self.cwd));
            let file = text.map(|text| self.survey(text, Format::of_file(path))).transpose()?;
            self.files.insert(path.into(), file);
        }
        Ok(self.files[path].clone())
    }

    /// `text` as a file, in which the call's values are looked for.
    pub fn survey(&mut self, text: Text, format: Format) -> Outcome<Rc<File>> {
        self.spend(text.len() + 64 * self.names.len())?;
        Ok(Rc::new(File::new(text, format, self.vault, self.names)))
    }

    /// The changes that put the values of `slots` into `text`, which takes the place of `earlier`.
    pub fn changes(
        &mut self,
        text: &[u16],
        slots: &[Slot],
        format: Format,
        earlier: Option<&File>,
    ) -> Outcome<Vec<Change>> {
        self.spend(text.len())?;
        let ranges: Vec<_> = slots.iter().map(|slot| slot.range.clone()).collect();
        let places = escape::locate(text, &ranges, format);
        let mut fillings = Vec::with_capacity(slots.len());
        for (index, (slot, place)) in slots.iter().zip(&places).enumerate() {
            let value = self.vault.meaning(&slot.name).unwrap_or_default();
            self.spend(value.len() * (1 + place.escapes().len()))?;
            let all = place.escapes().len();
            let neighbours = File::neighbours(text, &ranges, index);
            let mut kept =
                earlier.and_then(|file| file.spelling(&slot.name, place, all, &neighbours)).map(|kept| (kept, all));
            if let Some(file) = place.file.as_deref().map(|path| self.file(path)).transpose()?.flatten() {
                let own = place.own_layers;
                kept = file.spelling(&slot.name, place, own, &neighbours).map(|kept| (kept, own));
            }
            let kept = kept.or_else(|| self.kept_as_found(slot, place));
            fillings.push(Filling { range: slot.range.clone(), place, value, kept });
        }
        let filled = escape::fill(&fillings).map_err(|index| Unrestorable::Unplaceable(slots[index].name.clone()))?;
        self.written.extend(filled.spellings.into_iter().map(|(index, spelled)| (slots[index].name.clone(), spelled)));
        Ok(filled.changes)
    }

    /// In a place of the kind that a value came from, it is spelled as it was there.
    fn kept_as_found(&self, slot: &Slot, place: &Place) -> Option<(Text, usize)> {
        let (entry, found) = self.vault.resolve(&slot.name)?;
        let covered = match entry.spelling.source() {
            // It takes the place of a text of its own form.
            _ if entry.label == LITERAL => place.escapes().len(),
            _ if entry.bare => place.own_layers,
            Some(kind) if kind == place.kind() => place.own_layers,
            // Format 1 of the store did not note that a value was found in JSON.
            None if place.escapes().next() == Some(&Escape::Backslash("\"")) && json::is_escaped(found) => 1,
            _ => return None,
        };
        Some((found.to_vec(), covered))
    }
}

/// `changes` are in order, and lie within `text`.
pub fn apply(text: &[u16], changes: impl IntoIterator<Item = Change>) -> Text {
    let mut rewrite = Rewrite::new(text);
    changes.into_iter().for_each(|change| rewrite.replace(change.range, change.text));
    rewrite.finish().unwrap_or_else(|| text.to_vec())
}

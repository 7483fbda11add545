//! Noticing that a backup has taken the store's place, while histories hold the placeholders that were given out since.
//!
//! A process checks its own copy of the rows with a [`Bookmark`]. What no process remembers is in the lock file, which
//! has the store's last [`Revision`].

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
};

use super::{StoredPlaceholder, Transaction};
use crate::Result;

/// How far the placeholders have been read. The default is before the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    pub(super) row: i64,
    pub(super) stamp: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Revision {
    id: i64,
    highest_number: u32,
}

impl Revision {
    /// `None` if the lock file has none.
    pub fn read(mut lock: &File) -> Option<Self> {
        let mut line = String::new();
        lock.read_to_string(&mut line).ok()?;
        let (id, highest_number) = line.strip_suffix('\n')?.split_once(' ')?;
        Some(Self { id: id.parse().ok()?, highest_number: highest_number.parse().ok()? })
    }

    pub fn write(self, mut lock: &File) -> io::Result<()> {
        lock.rewind()?;
        // Of one width, so that it is overwritten in place, on a full disk too.
        lock.write_all(format!("{:+020} {:010}\n", self.id, self.highest_number).as_bytes())
    }
}

impl Transaction<'_> {
    /// Whether the placeholders up to the bookmark are still the ones that were read. It costs one look-up.
    pub fn still_holds(&self, read: Bookmark) -> Result<bool> {
        let sql = "SELECT 1 FROM batches WHERE id = ? AND stamp IS ?";
        Ok(read == Bookmark::default() || self.exists(sql, (read.row, read.stamp))?)
    }

    /// New placeholders must be numbered above this. It is 0 unless rows were lost.
    pub fn lost_numbers(&self) -> Result<u32> {
        Ok(self.0.prepare_cached("SELECT lost_numbers FROM about")?.query_row([], |row| row.get(0))?)
    }

    pub(super) fn revision(&self) -> Result<Revision> {
        let mut select = self.0.prepare_cached("SELECT revision, highest_number FROM about")?;
        Ok(select.query_row([], |row| Ok(Revision { id: row.get(0)?, highest_number: row.get(1)? }))?)
    }

    /// Before any other work. `last` is what the store was when it was last used.
    pub(super) fn notice_rollback(&self, last: Revision) -> Result<()> {
        if self.revision()?.id != last.id {
            let sql = "UPDATE about SET lost_numbers = max(lost_numbers, ?1), highest_number = max(highest_number, ?1)";
            self.run(sql, [last.highest_number])?;
        }
        Ok(())
    }

    pub(super) fn count_given_out(&self, entries: &[StoredPlaceholder]) -> Result<()> {
        let given = entries.iter().filter(|entry| entry.value.is_some());
        let Some(highest) = given.filter_map(StoredPlaceholder::number).max() else { return Ok(()) };
        self.run("UPDATE about SET revision = random(), highest_number = max(highest_number, ?)", [highest]).map(drop)
    }
}

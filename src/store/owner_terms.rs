//! What the owner has told us to hide or to allow, and what we have answered them.

use super::{Digest, Transaction};
use crate::Result;

/// Long enough for a slow channel to take an answer.
const ANSWER_SECONDS: u32 = 120;

/// A text that the owner named.
#[derive(Clone, Debug)]
pub struct OwnerTerm {
    pub text: String,
    /// Otherwise it is allowed.
    pub hides: bool,
}

impl Transaction<'_> {
    /// Changes whenever the terms do.
    pub fn terms_revision(&self) -> Result<i64> {
        Ok(self.0.prepare_cached("SELECT terms_revision FROM about")?.query_row([], |row| row.get(0))?)
    }

    /// Oldest first.
    pub fn owner_terms(&self) -> Result<Vec<OwnerTerm>> {
        let read = |row: &rusqlite::Row| Ok(OwnerTerm { text: row.get(0)?, hides: row.get(1)? });
        self.rows("SELECT text, hides FROM owner_terms ORDER BY rowid", [], read)
    }

    /// Puts these in the place of all.
    pub fn set_owner_terms(&self, terms: &[OwnerTerm]) -> Result<()> {
        self.run("DELETE FROM owner_terms", [])?;
        for OwnerTerm { text, hides } in terms {
            self.run("INSERT INTO owner_terms VALUES (?, ?)", (text, hides))?;
        }
        self.run("UPDATE about SET terms_revision = random()", []).map(drop)
    }

    /// Lets the lines with these digests reach the owner as they are, for a short while.
    pub fn pass_answer(&self, lines: &[Digest]) -> Result<()> {
        self.run("DELETE FROM answer_lines WHERE until < unixepoch()", [])?;
        let pass = |line| self.run("INSERT INTO answer_lines VALUES (?, unixepoch() + ?)", (line, ANSWER_SECONDS));
        lines.iter().try_for_each(|line| pass(line).map(drop))
    }

    /// The digests of the lines that may.
    pub fn answer_lines(&self) -> Result<Vec<Digest>> {
        self.rows("SELECT digest FROM answer_lines WHERE until >= unixepoch()", [], |row| row.get(0))
    }
}

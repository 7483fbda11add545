use std::{collections::BTreeMap, sync::Arc};

use rusqlite::types::FromSqlError;

use super::{Bookmark, SessionId, Transaction, checksum, from_blob, to_blob};
use crate::{Error, Result, label::Label, text::Text};

#[derive(Clone, Debug)]
pub struct StoredPlaceholder {
    pub placeholder: Arc<str>,
    pub label: Label,
    /// `None` for text that only looks like a placeholder, and for a value that was forgotten.
    pub value: Option<Arc<[u16]>>,
    /// The value stood as a number in JSON, so its placeholder is put in quotes.
    pub bare: bool,
    pub spelling: Spelling,
}

impl StoredPlaceholder {
    /// The 2 of `[EMAIL_2]`. A hash has none, even if it is all digits.
    pub(super) fn number(&self) -> Option<u32> {
        let digits = self.placeholder.strip_suffix(']')?.rsplit_once('_')?.1;
        digits.parse().ok().filter(|_| digits.len() < 10)
    }
}

/// Which of a placeholder's spellings an entry holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spelling {
    /// The one that was found, with the kind of place in which it stood if that is known. Each placeholder has one.
    Found(Option<Arc<str>>),
    /// What that means without its escapes.
    Meant,
    /// One that was written to a file, a command or a reply.
    Written,
}

impl Spelling {
    /// The kind of place in which the value was found.
    pub fn source(&self) -> Option<&str> {
        if let Self::Found(source) = self { source.as_deref() } else { None }
    }

    fn from_column(text: Option<&str>) -> Self {
        match text {
            Some("meant") => Self::Meant,
            Some("written") => Self::Written,
            source => Self::Found(source.map(Arc::from)),
        }
    }

    fn column(&self) -> Option<&str> {
        match self {
            Self::Meant => Some("meant"),
            Self::Written => Some("written"),
            Self::Found(source) => source.as_deref(),
        }
    }
}

impl Transaction<'_> {
    /// The placeholders of one session, or of all, that were added after a bookmark, each with its own.
    pub fn placeholders(
        &self,
        session: Option<SessionId>,
        after: Bookmark,
    ) -> Result<Vec<(Bookmark, StoredPlaceholder)>> {
        let read = |row: &rusqlite::Row| {
            if !row.get::<_, bool>(8)? {
                return Err(checksum::mismatch());
            }
            let bookmark = Bookmark { row: row.get(0)?, stamp: row.get(7)? };
            let (label, bare) = (Label::from(row.get::<_, String>(1)?), row.get(2)?);
            let lengths = row.get_ref(4)?.as_blob()?.as_chunks().0;
            let content = row.get_ref(5)?.as_blob_or_null()?.map(from_blob);
            let spelling = Spelling::from_column(row.get_ref(6)?.as_str_or_null()?);
            let mut rest = content.as_deref();
            let mut entries = Vec::with_capacity(lengths.len());
            for (at, placeholder) in row.get_ref(3)?.as_str()?.split(' ').enumerate() {
                let length = lengths.get(at).map_or(usize::MAX, |bytes| u32::from_le_bytes(*bytes) as usize);
                let split = rest.map(|all| all.split_at_checked(length).ok_or(FromSqlError::InvalidType));
                let (value, after) = split.transpose()?.unzip();
                rest = after;
                let (placeholder, value) = (placeholder.into(), value.map(Arc::from));
                let (label, spelling) = (label.clone(), spelling.clone());
                entries.push((bookmark, StoredPlaceholder { placeholder, label, value, bare, spelling }));
            }
            Ok(entries)
        };
        let select = format!(
            "SELECT id, label, bare, placeholders, lengths, content, spelling, stamp, checksum IS {} FROM batches WHERE id > ?",
            checksum::OF_BATCH
        );
        let batches = match session {
            Some(session) => self.rows(&format!("{select} AND session = ? ORDER BY id"), (after.row, session), read),
            None => self.rows(&format!("{select} ORDER BY id"), [after.row], read),
        };
        Ok(batches?.into_iter().flatten().collect())
    }

    /// Returns the bookmark after them. `entries` must not be empty.
    pub fn add_placeholders(&self, session: SessionId, entries: &[StoredPlaceholder]) -> Result<Bookmark> {
        let mut batches: BTreeMap<_, (Vec<&str>, Vec<u8>, Text)> = BTreeMap::new();
        for StoredPlaceholder { placeholder, label, value, bare, spelling } in entries {
            let (placeholders, lengths, content) =
                batches.entry((spelling, label, *bare, value.is_some())).or_default();
            let value = value.as_deref().unwrap_or_default();
            placeholders.push(placeholder);
            lengths.extend(u32::try_from(value.len()).map_err(|_| Error::TooLarge)?.to_le_bytes());
            content.extend_from_slice(value);
        }
        for ((spelling, label, bare, has_values), (placeholders, lengths, content)) in batches {
            let content = has_values.then(|| to_blob(&content));
            self.run(
                "INSERT INTO batches (session, label, bare, placeholders, lengths, content, spelling, stamp, checksum)
                VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, random(), checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7))",
                (session, label.as_str(), bare, placeholders.join(" "), lengths, content, spelling.column()),
            )?;
        }
        let row = self.0.last_insert_rowid();
        self.count_given_out(entries)?;
        let stamp =
            self.0.prepare_cached("SELECT stamp FROM batches WHERE id = ?")?.query_row([row], |row| row.get(0))?;
        Ok(Bookmark { row, stamp })
    }

    pub fn mark_typed_by_owner(&self, session: SessionId, placeholder: &str) -> Result<()> {
        self.run("INSERT OR IGNORE INTO typed_by_owner VALUES (?, ?)", (session, placeholder)).map(drop)
    }

    pub fn typed_by_owner(&self, session: SessionId, placeholder: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM typed_by_owner WHERE session = ? AND placeholder = ?", (session, placeholder))
    }

    pub fn add_literal_line(&self, session: SessionId, line: &[u16]) -> Result<()> {
        self.run("INSERT OR IGNORE INTO literal_lines VALUES (?, ?)", (session, to_blob(line))).map(drop)
    }

    pub fn literal_lines(&self, session: SessionId) -> Result<Vec<Text>> {
        let sql = "SELECT line FROM literal_lines WHERE session = ?";
        self.rows(sql, [session], |row| Ok(from_blob(row.get_ref(0)?.as_blob()?)))
    }
}

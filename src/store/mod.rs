//! Session state on disk, shared by every plugin instance and process.
//!
//! [`Store::transact`] hands out a [`Transaction`], whose methods are the only SQL there is. The host knows a
//! session by several [`SessionNames`]; the store knows it by one [`SessionId`].

mod approvals;
mod checksum;
mod corrections;
mod deletion;
mod erasing;
mod fingerprints;
mod held_calls;
mod instructions;
mod levels;
mod owner_terms;
mod person;
mod placeholders;
mod requests;
mod rollback;
mod sessions;
mod steps;
#[cfg(test)]
mod tests;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use rusqlite::{Connection, ErrorCode};
use same_file::Handle;

pub use approvals::TaskAnswer;
pub use corrections::{Correction, Routed};
pub use fingerprints::{Digest, Fingerprint, Fingerprinter, Reach};
pub use held_calls::HeldCall;
pub use levels::{Level, Mark};
pub use owner_terms::OwnerTerm;
pub use person::ERASED;
pub use placeholders::{Spelling, StoredPlaceholder};
pub use requests::{AccessRequest, Status};
pub use rollback::Bookmark;
pub use sessions::{SessionId, SessionNames};
pub use steps::{Step, StepKind};

use self::rollback::Revision;
use crate::{Error, Result, fs::private_file, text::Key};

/// `MIGRATIONS[n]` takes a store from format `n` to format `n + 1`.
const MIGRATIONS: [&str; 2] = [
    include_str!("schema.sql"),
    concat!(
        include_str!("format-2/spellings.sql"),
        include_str!("format-2/fingerprints.sql"),
        include_str!("format-2/checksums.sql"),
        include_str!("format-2/owner.sql"),
        include_str!("format-2/corrections.sql")
    ),
];

pub struct Store {
    path: PathBuf,
    /// With the file that it has open.
    connection: Mutex<Option<(Connection, Handle)>>,
    is_subagent: fn(&str) -> bool,
}

/// The store for one caller alone, with the test for a subagent's key.
pub struct Transaction<'a>(rusqlite::Transaction<'a>, fn(&str) -> bool);

impl Store {
    /// `state` is the host's state folder. Touches nothing on disk until it is first used.
    pub fn new(state: &Path) -> Self {
        Self { path: state.join("fogclaw/store.sqlite"), connection: Mutex::new(None), is_subagent: |_| false }
    }

    /// For a host with subagents, which have their parent's values only as long as the parent does.
    #[must_use]
    pub fn with_subagents(self, is_subagent: fn(&str) -> bool) -> Self {
        Self { is_subagent, ..self }
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Runs `work` alone, and keeps all of its changes or none.
    pub fn transact<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.with_connection(|connection, lock| {
            let transaction = Transaction(connection.transaction()?, self.is_subagent);
            self.migrate(&transaction)?;
            let last = Revision::read(lock);
            last.map_or(Ok(()), |last| transaction.notice_rollback(last))?;
            let result = work(&transaction)?;
            let revision = transaction.revision()?;
            transaction.0.commit()?;
            if last != Some(revision) {
                revision.write(lock).map_err(Error::file(self.lock_path()))?;
            }
            Ok(result)
        })
    }

    fn lock_path(&self) -> PathBuf {
        self.path.with_extension("lock")
    }

    fn with_connection<T>(&self, work: impl FnOnce(&mut Connection, &File) -> Result<T>) -> Result<T> {
        let mut slot = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        // The host loads several copies of this addon, each with its own SQLite, into one process. SQLite's
        // own locks belong to the process, so they would not keep those copies apart.
        let lock = private_file::lock(&self.lock_path())?;
        let attempt = || {
            if !self.exists() {
                self.create()?;
                lock.set_len(0).map_err(Error::file(self.lock_path()))?;
            }
            let file = Handle::from_path(&self.path).map_err(Error::file(&self.path))?;
            // After a failure, or once another file has the name, the next call starts with a new connection.
            let open = slot.take().filter(|(_, opened)| *opened == file);
            let mut connection = open.map_or_else(|| self.connect(), |(connection, _)| Ok(connection))?;
            // SQLite trusts the pages that it has read by a count of changes, which a backup can reach again.
            connection.release_memory()?;
            let result = work(&mut connection, &lock)?;
            *slot = Some((connection, file));
            Ok(result)
        };
        attempt().map_err(|error| self.explain(error))
    }

    fn connect(&self) -> Result<Connection> {
        let connection = Connection::open(&self.path)?;
        connection.set_prepared_statement_cache_capacity(64);
        checksum::register(&connection)?;
        // Temporary files would put copies of values outside the state folder.
        connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;")?;
        // Before anything is written: damage in one table would not show in a write to another.
        let health: String = connection.pragma_query_value(None, "quick_check", |row| row.get(0))?;
        if health == "ok" { Ok(connection) } else { Err(Error::StoreDamaged(self.path.clone())) }
    }

    /// All at once, so that an empty file is always damage and never the work of a crash.
    fn create(&self) -> Result<()> {
        let draft = self.path.with_extension("new");
        private_file::replace(&draft, b"")?;
        let connection = Connection::open(&draft)?;
        connection.execute_batch(&format!("PRAGMA journal_mode = MEMORY; BEGIN; {}", MIGRATIONS[0]))?;
        connection.execute("INSERT INTO about VALUES (?, 0)", [Key::random().0])?;
        connection.execute_batch("PRAGMA user_version = 1; COMMIT")?;
        drop(connection);
        fs::rename(&draft, &self.path).map_err(Error::file(&self.path))
    }

    fn migrate(&self, transaction: &Transaction) -> Result<()> {
        let found: u32 = transaction.0.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let pending =
            MIGRATIONS.get(found as usize..).ok_or_else(|| Error::StoreTooNew { path: self.path.clone(), found })?;
        if found == 0 {
            return Err(Error::StoreDamaged(self.path.clone()));
        }
        for (format, migration) in (found + 1..).zip(pending) {
            transaction.0.execute_batch(migration)?;
            transaction.0.pragma_update(None, "user_version", format)?;
        }
        Ok(())
    }

    fn explain(&self, error: Error) -> Error {
        match &error {
            Error::Store(cause)
                if matches!(cause.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)) =>
            {
                Error::StoreDamaged(self.path.clone())
            }
            _ => error,
        }
    }
}

impl Transaction<'_> {
    /// The secret that this store's hashes are keyed with.
    pub fn key(&self) -> Result<Key> {
        Ok(Key(self.0.query_row("SELECT hash_key FROM about", [], |row| row.get(0))?))
    }

    fn run(&self, sql: &str, params: impl rusqlite::Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(params)?)
    }

    fn exists(&self, sql: &str, params: impl rusqlite::Params) -> Result<bool> {
        Ok(self.0.prepare_cached(sql)?.exists(params)?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }
}

fn to_blob(text: &[u16]) -> Vec<u8> {
    text.iter().flat_map(|unit| unit.to_le_bytes()).collect()
}

fn from_blob(blob: &[u8]) -> Vec<u16> {
    blob.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect()
}

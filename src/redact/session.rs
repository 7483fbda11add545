//! A session's vault, kept in step with the store.

use std::sync::{Arc, Mutex, PoisonError};

use quick_cache::unsync::Cache;

use super::{Markers, Policy, escape::Format, forgotten::Forgotten, known::Known, names::TopicTest, vault::Vault};
use crate::{
    Result,
    config::{Config, Strategy},
    detect::{self, Entity},
    store::{Bookmark, SessionId, SessionNames, Store, Transaction},
    text::{Key, Memo, utf16},
};

const CACHED_SESSIONS: usize = 32;

/// Hides and restores values within the sessions of a store.
pub struct Redactor {
    pub policy: Policy,
    pub(super) store: Arc<Store>,
    pub(super) is_sensitive: TopicTest,
    pub(super) topics: Memo<bool>,
    /// Under `None` are the values of all sessions.
    cache: Mutex<Cache<Option<SessionId>, Cached>>,
}

struct Cached {
    vault: Vault,
    known: Known,
    forgotten: Option<Arc<Forgotten>>,
    last_row: Bookmark,
    /// Tells a store that was replaced from the one that this was read from.
    store_key: Key,
    erasures: i64,
}

/// One session, for the length of one transaction.
pub(crate) struct Session<'a> {
    /// `None` if the host did not say which session this is. Then every session's values are hidden, behind
    /// hashes that no session resolves.
    pub id: Option<SessionId>,
    pub store: &'a Transaction<'a>,
    pub vault: &'a mut Vault,
    pub policy: &'a Policy,
    known: &'a mut Known,
    forgotten: Option<&'a Forgotten>,
}

impl Redactor {
    pub fn new(config: Config, store: Arc<Store>, is_sensitive: TopicTest, markers: Markers) -> Self {
        Self {
            policy: Policy::remembering(config, markers),
            store,
            is_sensitive,
            topics: Memo::new(|_| 0),
            cache: Mutex::new(Cache::new(CACHED_SESSIONS)),
        }
    }

    pub(crate) fn in_session<T>(
        &self,
        names: &SessionNames,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        // The vault leaves the cache while it is worked on, so a failed transaction leaves nothing stale there.
        let (id, cached, result) = self.store.transact(|store| {
            let (id, store_key, erasures) = (store.open_session(names)?, store.key()?, store.erasures()?);
            cache.retain(|_, cached| cached.store_key.0 == store_key.0 && cached.erasures == erasures);
            let mut cached = cache.remove(&id).map_or_else(|| self.blank(store, id), |(_, cached)| Ok(cached))?;
            let mut stale = Vec::new();
            if !store.still_holds(cached.last_row)? {
                stale = std::mem::replace(&mut cached, self.blank(store, id)?).vault.entries;
            }
            for (row, entry) in store.placeholders(id, cached.last_row)? {
                cached.vault.insert(entry);
                cached.last_row = row;
            }
            let stored = cached.vault.entries.len();
            cached.vault.retire(stale, store.lost_numbers()?);
            let mut passing = Vault::new(Some(cached.store_key.derive("no session")));
            let vault = if id.is_some() {
                &mut cached.vault
            } else {
                cached.known.learn(&cached.vault.entries);
                &mut passing
            };
            let (known, forgotten) = (&mut cached.known, cached.forgotten.as_deref());
            let result = work(&mut Session { id, store, vault, policy: &self.policy, known, forgotten })?;
            if let Some(id) = id.filter(|_| cached.vault.entries.len() > stored) {
                cached.last_row = store.add_placeholders(id, &cached.vault.entries[stored..])?;
            }
            Ok((id, cached, result))
        })?;
        cache.insert(id, cached);
        Ok(result)
    }

    fn blank(&self, store: &Transaction, id: Option<SessionId>) -> Result<Cached> {
        let (store_key, erasures) = (store.key()?, store.erasures()?);
        let hashed = self.policy.config.redact_strategy == Strategy::Hash;
        let key = id.filter(|_| hashed).map(|id| store_key.derive(&format!("session {id}")));
        let forgotten = Forgotten::new(&store_key, store.fingerprints(id)?).map(Arc::new);
        let mut vault = Vault::new(key);
        vault.forgotten.clone_from(&forgotten);
        Ok(Cached { vault, known: Known::new(), forgotten, last_row: Bookmark::default(), store_key, erasures })
    }

    pub fn audit_name(&self, names: &SessionNames) -> Result<Option<String>> {
        audit_name(&self.store, names, |title| self.policy.scan_all(title))
    }
}

/// The session's name for a record. A key can hold a phone number or an address, which becomes a hash.
pub fn audit_name(store: &Store, names: &SessionNames, scan: impl Fn(&[u16]) -> Vec<Entity>) -> Result<Option<String>> {
    let Some(title) = names.title().map(utf16) else { return Ok(None) };
    let entities = scan(&title);
    let key = if entities.is_empty() { None } else { Some(store.transact(|store| store.key())?.derive("audit")) };
    let redaction = super::stateless::redact_into(&mut Vault::new(key), &title, &entities, Strategy::Hash);
    Ok(Some(String::from_utf16_lossy(&redaction.text)))
}

impl Session<'_> {
    /// Where `text` repeats a value that was hidden before.
    pub fn repeats(&mut self, text: &[u16], revealed: bool) -> Result<Vec<Entity>> {
        if self.id.is_some() {
            self.known.learn(&self.vault.entries);
        }
        let mut found = self.known.find(text, revealed, self.policy)?;
        found.extend(self.forgotten_in(text, revealed)?);
        Ok(found)
    }

    /// Keeps the forgotten values in a text that is no history, such as a new prompt or a file, under new
    /// placeholders: the agent has been given them again. `found` is what the rules found in it.
    pub fn renew(&mut self, text: &[u16], found: &[Entity]) -> Result<()> {
        let Some(forgotten) = self.forgotten else { return Ok(()) };
        let mut entities = detect::merge([found, &self.forgotten_in(text, false)?].concat());
        entities.retain(|entity| forgotten.placeholder_of(&text[entity.range()], &entity.label).is_some());
        let set_aside = self.vault.forgotten.take();
        self.vault.learn(text, &entities, Format::Unknown);
        self.vault.forgotten = set_aside;
        Ok(())
    }

    fn forgotten_in(&self, text: &[u16], revealed: bool) -> Result<Vec<Entity>> {
        self.forgotten.map_or(Ok(Vec::new()), |forgotten| forgotten.find(text, revealed, self.policy))
    }
}

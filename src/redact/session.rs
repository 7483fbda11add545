//! A session's vault, kept in step with the store.

use std::sync::{Arc, Mutex, PoisonError};

use quick_cache::unsync::Cache;

use super::{
    Markers, Policy, escape::Format, files::Files, forgotten::Forgotten, known::Known, made_up::MadeUp, vault::Vault,
};
use crate::{
    Result,
    config::{Config, Strategy},
    detect::{self, Entity},
    store::{Bookmark, SessionId, SessionNames, Store, Transaction},
    text::{Key, utf16},
};

const CACHED_SESSIONS: usize = 32;

/// Hides and restores values within the sessions of a store.
pub struct Redactor {
    pub policy: Policy,
    pub(super) store: Arc<Store>,
    pub(super) files: Files,
    /// Under `None` are the values of all sessions.
    cache: Mutex<Cache<Option<SessionId>, Cached>>,
}

struct Cached {
    vault: Vault,
    known: Known,
    forgotten: Option<Arc<Forgotten>>,
    last_row: Bookmark,
    /// How many entries have been read from the store.
    rows: usize,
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
    /// The values that the text's reader has already. It is empty until [`Self::spare_made_up`].
    pub(super) made_up: MadeUp,
    /// The session's own values, if it has a name.
    known: Option<&'a mut Known>,
    /// Those of all sessions.
    all: &'a Cached,
    /// How many entries of those are other sessions'.
    others: usize,
    forgotten: Option<&'a Forgotten>,
}

impl Redactor {
    pub fn new(config: Config, store: Arc<Store>, markers: Markers) -> Self {
        Self {
            policy: Policy::remembering(config, markers),
            store,
            files: Files::new(),
            cache: Mutex::new(Cache::new(CACHED_SESSIONS)),
        }
    }

    pub(crate) fn in_session<T>(
        &self,
        names: &SessionNames,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        // A vault leaves the cache while it is worked on, so a failed transaction leaves nothing stale there.
        let (all, own, result) = self.store.transact(|store| {
            let (id, store_key, erasures) = (store.open_session(names)?, store.key()?, store.erasures()?);
            cache.retain(|_, cached| cached.store_key.0 == store_key.0 && cached.erasures == erasures);
            let (mut all, _) = self.caught_up(store, None, cache.remove(&None))?;
            let in_all = all.rows;
            all.known.learn(&all.vault.entries);
            let work_on = |vault, known, forgotten, others| {
                let (policy, made_up) = (&self.policy, MadeUp::default());
                work(&mut Session { id, store, vault, policy, made_up, known, all: &all, others, forgotten })
            };
            let Some(id) = id else {
                let mut passing = Vault::new(Some(store_key.derive("no session")));
                let result = work_on(&mut passing, None, all.forgotten.as_deref(), in_all)?;
                return Ok((all, None, result));
            };
            let (mut own, stored) = self.caught_up(store, Some(id), cache.remove(&Some(id)))?;
            let result =
                work_on(&mut own.vault, Some(&mut own.known), own.forgotten.as_deref(), in_all.saturating_sub(stored))?;
            if own.vault.entries.len() > stored {
                own.last_row = store.add_placeholders(id, &own.vault.entries[stored..])?;
            }
            Ok((all, Some((id, own)), result))
        })?;
        if let Some((id, own)) = own {
            cache.insert(Some(id), own);
        }
        cache.insert(None, all);
        Ok(result)
    }

    /// With the rows that were added since it was `cached`, and how many of its entries are stored.
    fn caught_up(
        &self,
        store: &Transaction,
        id: Option<SessionId>,
        cached: Option<(Option<SessionId>, Cached)>,
    ) -> Result<(Cached, usize)> {
        let mut cached = cached.map_or_else(|| self.blank(store, id), |(_, cached)| Ok(cached))?;
        let mut stale = Vec::new();
        if !store.still_holds(cached.last_row)? {
            stale = std::mem::replace(&mut cached, self.blank(store, id)?).vault.entries;
        }
        for (row, entry) in store.placeholders(id, cached.last_row)? {
            // Many sessions read the same files, and of them all only the values count.
            if id.is_some() || entry.value.as_deref().is_some_and(|value| !cached.vault.knows(value, entry.bare)) {
                cached.vault.insert(entry);
            }
            (cached.last_row, cached.rows) = (row, cached.rows + 1);
        }
        let stored = cached.vault.entries.len();
        cached.vault.retire(stale, store.lost_numbers()?);
        Ok((cached, stored))
    }

    fn blank(&self, store: &Transaction, id: Option<SessionId>) -> Result<Cached> {
        let (store_key, erasures) = (store.key()?, store.erasures()?);
        let hashed = self.policy.config.redact_strategy == Strategy::Hash;
        let key = id.filter(|_| hashed).map(|id| store_key.derive(&format!("session {id}")));
        let forgotten = Forgotten::new(&store_key, store.fingerprints(id)?).map(Arc::new);
        let mut vault = Vault::new(key);
        vault.forgotten.clone_from(&forgotten);
        Ok(Cached {
            vault,
            known: Known::new(),
            forgotten,
            last_row: Bookmark::default(),
            rows: 0,
            store_key,
            erasures,
        })
    }

    /// A session's or a destination's name for a record.
    pub fn audit_name(&self, name: &str) -> Result<String> {
        audit_name(&self.store, name, |name| self.policy.scan_all(name))
    }
}

/// A name for a record. It can hold a phone number or an address, which becomes a hash.
pub fn audit_name(store: &Store, name: &str, scan: impl Fn(&[u16]) -> Vec<Entity>) -> Result<String> {
    let name = utf16(name);
    let entities = scan(&name);
    let key = if entities.is_empty() { None } else { Some(store.transact(|store| store.key())?.derive("audit")) };
    let redaction = super::stateless::redact_into(&mut Vault::new(key), &name, &entities, Strategy::Hash);
    Ok(String::from_utf16_lossy(&redaction.text))
}

impl Session<'_> {
    /// Where `text` repeats a value that was hidden before, in any session.
    pub fn repeats(&mut self, text: &[u16], revealed: bool) -> Result<Vec<Entity>> {
        let mut found = self.own_repeats(text, revealed)?;
        // Another session's values were never put into this one's replies, nor cut in its summaries.
        found.extend(match self.id {
            Some(id) => self.all.known.find_for(id, self.others, text, self.policy)?,
            None => self.all.known.find(text, revealed, self.policy)?,
        });
        found.extend(self.forgotten_in(text, revealed)?);
        Ok(found)
    }

    /// The same for the values that this session has.
    pub(super) fn own_repeats(&mut self, text: &[u16], revealed: bool) -> Result<Vec<Entity>> {
        let Some(known) = &mut self.known else { return Ok(Vec::new()) };
        known.learn(&self.vault.entries);
        known.find(text, revealed, self.policy)
    }

    /// Whether any session had the value before this transaction.
    pub(super) fn was_stored(&self, value: &[u16]) -> bool {
        self.all.vault.knows(value, false) || self.all.vault.knows(value, true)
    }

    /// Keeps the forgotten values in a text that is no history, such as a new prompt or a file, under new
    /// placeholders: the agent has been given them again. `found` is what the rules found in it.
    pub fn renew(&mut self, text: &[u16], found: &[Entity], format: Format) -> Result<()> {
        let Some(forgotten) = self.forgotten else { return Ok(()) };
        let mut entities = detect::merge([found, &self.forgotten_in(text, false)?].concat());
        entities.retain(|entity| forgotten.placeholder_of(&text[entity.range()], &entity.label).is_some());
        self.drop_made_up(text, &mut entities);
        let set_aside = self.vault.forgotten.take();
        self.vault.learn(text, &entities, format);
        self.vault.forgotten = set_aside;
        Ok(())
    }

    pub(super) fn forgotten_in(&self, text: &[u16], revealed: bool) -> Result<Vec<Entity>> {
        self.forgotten.map_or(Ok(Vec::new()), |forgotten| forgotten.find(text, revealed, self.policy))
    }
}

//! Remembers what was worked out from a text, because history comes back on every turn.

use std::{
    hash::{BuildHasher, Hash, RandomState},
    sync::OnceLock,
};

use quick_cache::{
    DefaultHashBuilder, OptionsBuilder, Weighter,
    sync::{Cache, DefaultLifecycle},
};

use crate::Result;

/// In entries and the entities in them, which comes to some tens of megabytes.
const CAPACITY: usize = 400_000;

/// Keeps no text, only a keyed hash of it, for which nobody can make up a collision.
pub struct Memo<V> {
    hasher: RandomState,
    weight: Weight<V>,
    /// Made at its first use, since many a memo is replaced before that.
    values: OnceLock<Cache<u64, V, Weight<V>>>,
}

#[derive(Clone)]
struct Weight<V>(fn(&V) -> usize);

impl<V> Weighter<u64, V> for Weight<V> {
    fn weight(&self, _: &u64, value: &V) -> u64 {
        1 + self.0(value) as u64
    }
}

impl<V: Clone> Memo<V> {
    /// `weigh` counts the entities in a value.
    pub fn new(weigh: fn(&V) -> usize) -> Self {
        Self { hasher: RandomState::new(), weight: Weight(weigh), values: OnceLock::new() }
    }

    /// The value for `key`, which must hold all that `work` depends on and that can change.
    pub fn get(&self, key: impl Hash, work: impl FnOnce() -> Result<V>) -> Result<V> {
        let (key, values) = (self.hasher.hash_one(key), self.values.get_or_init(|| self.empty()));
        values.get(&key).map_or_else(|| work().inspect(|value| values.insert(key, value.clone())), Ok)
    }

    /// The value for `key`, if it has been worked out.
    pub fn peek(&self, key: impl Hash) -> Option<V> {
        self.values.get()?.get(&self.hasher.hash_one(key))
    }

    /// Remembers the value for `key`.
    pub fn keep(&self, key: impl Hash, value: V) {
        self.values.get_or_init(|| self.empty()).insert(self.hasher.hash_one(key), value);
    }

    fn empty(&self) -> Cache<u64, V, Weight<V>> {
        // With more shards, a value would have to fit into its shard's part of the capacity.
        let options =
            OptionsBuilder::new().shards(1).estimated_items_capacity(1000).weight_capacity(CAPACITY as u64).build();
        let options = options.expect("both capacities are set");
        Cache::with_options(options, self.weight.clone(), DefaultHashBuilder::default(), DefaultLifecycle::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_in_use_stays_and_the_rest_is_dropped() {
        let memo = Memo::new(|_: &bool| CAPACITY / 10);
        let is_first = |key: usize, first: bool| memo.get(key, || Ok(first)).unwrap();
        is_first(0, true);
        for key in 1..40 {
            is_first(key, true);
            assert!(is_first(0, false));
        }
        assert!((1..40).filter(|&key| is_first(key, false)).count() < 10);
    }
}

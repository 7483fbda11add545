//! Remembers what was worked out from a text, because history comes back on every turn.

use std::{
    hash::{BuildHasher, Hash, RandomState},
    sync::{Mutex, MutexGuard, PoisonError},
};

use foldhash::HashMap;

use crate::Result;

/// In entries and the entities in them. Twice this is kept at most, which is some tens of megabytes.
const CAPACITY: usize = 200_000;

/// Keeps no text, only a keyed hash of it, for which nobody can make up a collision.
pub struct Memo<V> {
    hasher: RandomState,
    weigh: fn(&V) -> usize,
    generations: Mutex<Generations<V>>,
}

/// What is in use moves to `young`. When that is full, the rest is dropped.
struct Generations<V> {
    young: HashMap<u64, V>,
    old: HashMap<u64, V>,
    weight: usize,
}

impl<V: Clone> Memo<V> {
    /// `weigh` counts the entities in a value.
    pub fn new(weigh: fn(&V) -> usize) -> Self {
        let generations = Generations { young: HashMap::default(), old: HashMap::default(), weight: 0 };
        Self { hasher: RandomState::new(), weigh, generations: Mutex::new(generations) }
    }

    /// `key` must hold all that `work` depends on and that can change.
    pub fn get(&self, key: impl Hash, work: impl FnOnce() -> Result<V>) -> Result<V> {
        let key = self.hasher.hash_one(key);
        let earlier = {
            let mut generations = self.lock();
            if let Some(value) = generations.young.get(&key) {
                return Ok(value.clone());
            }
            generations.old.remove(&key)
        };
        let value = earlier.map_or_else(work, Ok)?;
        let weight = 1 + (self.weigh)(&value);
        if weight <= CAPACITY {
            let mut generations = self.lock();
            if generations.weight + weight > CAPACITY {
                generations.old = std::mem::take(&mut generations.young);
                generations.weight = 0;
            }
            generations.weight += weight;
            generations.young.insert(key, value.clone());
        }
        Ok(value)
    }

    fn lock(&self) -> MutexGuard<'_, Generations<V>> {
        self.generations.lock().unwrap_or_else(PoisonError::into_inner)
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
        assert!(!is_first(1, false));
    }
}

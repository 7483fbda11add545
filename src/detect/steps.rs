//! A lazy automaton's steps, copied into a plain table as they are first taken.
//!
//! Every number in a text is tried, and there a step and a match must cost a few instructions each.

use foldhash::HashMap;
use regex_automata::{
    Anchored,
    hybrid::{
        LazyStateID,
        dfa::{Cache, DFA},
    },
    util::start,
};

use super::pattern::NEVER_GIVES_UP;

/// A folded view has no byte above 0x81.
const WIDTH: usize = 0x82;
/// An entry of the table is where the next state's row starts, with this added if that state matches.
const MATCHES: u32 = 1 << 31;
const DEAD: u32 = u32::MAX;
const UNKNOWN: u32 = u32::MAX - 1;
/// Four megabytes.
const MOST_STATES: usize = 8192;

pub(super) struct Steps {
    dfa: DFA,
    cache: Cache,
    table: Vec<u32>,
    /// Each row's state, and one bit for each pattern that matches there.
    rows: Vec<(LazyStateID, u128)>,
    entries: HashMap<LazyStateID, u32>,
}

impl Steps {
    /// `dfa` must have at most 128 patterns, and a cache that is never cleared.
    pub fn new(dfa: DFA) -> Self {
        assert!(dfa.pattern_len() <= 128);
        let (cache, entries) = (dfa.create_cache(), HashMap::default());
        let mut steps = Self { dfa, cache, table: Vec::new(), rows: Vec::new(), entries };
        let anchored = start::Config::new().anchored(Anchored::Yes);
        let start = steps.dfa.start_state(&mut steps.cache, &anchored).expect(NEVER_GIVES_UP);
        steps.entry(start);
        steps
    }

    /// Reports each length at which the head of `bytes`, with a NUL after it, matches, and the patterns that do.
    #[inline]
    pub fn run(&mut self, bytes: &[u8], mut report: impl FnMut(usize, u128)) {
        let (mut row, mut read) = (0, 0);
        while read <= bytes.len() {
            let (mut byte, mut next) = (0, UNKNOWN);
            let table = &self.table[..];
            // Nearly all steps are taken here.
            for &ahead in &bytes[read..] {
                let entry = table[row + usize::from(ahead)];
                if entry >= MATCHES {
                    (byte, next) = (ahead, entry);
                    break;
                }
                (row, read) = (entry as usize, read + 1);
            }
            if next == UNKNOWN {
                next = self.learn(row, byte);
            }
            if next == DEAD {
                break;
            }
            (row, read) = ((next & !MATCHES) as usize, read + 1);
            if next >= MATCHES {
                report(read, self.rows[row / WIDTH].1);
            }
        }
        if self.rows.len() > MOST_STATES {
            self.forget();
        }
    }

    #[cold]
    fn forget(&mut self) {
        *self = Self::new(self.dfa.clone());
    }

    #[cold]
    fn learn(&mut self, row: usize, byte: u8) -> u32 {
        let next = self.dfa.next_state(&mut self.cache, self.rows[row / WIDTH].0, byte).expect(NEVER_GIVES_UP);
        self.table[row + usize::from(byte)] = if next.is_dead() { DEAD } else { self.entry(next) };
        self.table[row + usize::from(byte)]
    }

    fn entry(&mut self, state: LazyStateID) -> u32 {
        let Self { dfa, cache, table, rows, entries } = self;
        *entries.entry(state).or_insert_with(|| {
            // The automaton shows a match one step late.
            let late = dfa.next_eoi_state(cache, state).expect(NEVER_GIVES_UP);
            let count = if late.is_match() { dfa.match_len(cache, late) } else { 0 };
            rows.push((state, (0..count).map(|at| 1 << dfa.match_pattern(cache, late, at).as_usize()).sum()));
            let row = u32::try_from(table.len()).expect("the table is small");
            table.extend([UNKNOWN; WIDTH]);
            if count > 0 { row + MATCHES } else { row }
        })
    }
}

//! Recognises values that have been removed from the store by their fingerprints, because a history still holds them.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use foldhash::{HashMap, HashSet};

use super::{
    Policy,
    compaction::{Compaction, Cut, Sign},
    forms::{self, Words},
    json,
    mentions::{between_humps, is_hump},
    owner_terms::is_owners,
    policy::lies_in,
    spelling,
};
use crate::{
    Result,
    detect::{
        self, Entity,
        placeholder::{self, HASH_DIGITS, LITERAL},
    },
    label::Label,
    store::{Digest, Fingerprint, Reach, StoredPlaceholder},
    text::{Key, Memo},
};

/// The label of what stands beside a cut in a summary. A fingerprint of each start of a value would spell it out, so
/// nothing says whether a forgotten value was cut there.
const BESIDE_A_CUT: Label = Label::fixed("UNKNOWN_FRAGMENT");
/// A search may hash so many units for each one in the text. Only a text and values made for it need more.
const EFFORT: usize = 1024;
const LEAST_EFFORT: usize = 1 << 20;

/// The fingerprints of the entries' values, and of all the forms in which those come back.
pub fn fingerprints(store_key: &Key, entries: &[StoredPlaceholder]) -> Vec<Fingerprint> {
    let hasher = Hasher::new(store_key);
    let mut all = Vec::new();
    for entry in entries.iter().filter(|entry| entry.label != LITERAL) {
        let Some(value) = entry.value.as_deref() else { continue };
        let first = all.len();
        let mut add = |form: &[u16], reach| {
            let (digest, label) = (hasher.digest(form), entry.label.clone());
            let placeholder = (form == value).then(|| entry.placeholder.clone());
            all.push(Fingerprint {
                digest,
                length: form.len(),
                sieve: hasher.sieve(form),
                reach,
                label,
                placeholder,
                is_own: true,
            });
        };
        if entry.label.is_fragment() {
            add(value, Reach::Fragment);
            continue;
        }
        forms::each_form(value, &entry.label, &mut add);
        forms::each_identifier(value, |identifier| add(identifier, Reach::Fragment));
        // A value that is too common to search for keeps its placeholder where a rule finds it.
        add(value, Reach::Nowhere);
        if all[first..].iter().filter(|print| print.placeholder.is_some()).count() > 1 {
            all.pop();
        }
    }
    all
}

pub struct Forgotten {
    hasher: Hasher,
    /// Oldest first.
    prints: HashMap<Digest, Vec<Fingerprint>>,
    sieves: HashSet<(usize, u16)>,
    /// Each length, shortest first, with the hasher's base to that power.
    lengths: Vec<(usize, u32)>,
    /// The length of the longest that the session's own history may hold.
    longest_own: Option<usize>,
    /// Some are of a name that the owner had hidden, which counts inside a longer word too.
    has_names: bool,
    searches: Memo<Vec<Entity>>,
}

impl Forgotten {
    /// `None` if nothing has been forgotten.
    pub fn new(store_key: &Key, fingerprints: Vec<Fingerprint>) -> Option<Self> {
        let hasher = Hasher::new(store_key);
        let lengths: BTreeSet<_> = fingerprints.iter().map(|print| print.length).collect();
        let with_power = |length| (length, hasher.base.wrapping_pow(u32::try_from(length).unwrap_or(u32::MAX)));
        let lengths = lengths.into_iter().map(with_power).collect();
        let sieves = fingerprints.iter().map(|print| (print.length, print.sieve)).collect();
        let longest_own = fingerprints.iter().filter(|print| print.is_own).map(|print| print.length).max();
        let has_names = fingerprints.iter().any(|print| is_owners(&print.label));
        let mut prints: HashMap<_, Vec<_>> = HashMap::default();
        for print in fingerprints {
            prints.entry(print.digest).or_default().push(print);
        }
        (!prints.is_empty()).then(|| Self {
            hasher,
            prints,
            sieves,
            lengths,
            longest_own,
            has_names,
            searches: Memo::new(Vec::len),
        })
    }

    /// What stands for the value if it is a forgotten one: the placeholder that it had, or else one made of its digest.
    pub fn placeholder_of(&self, value: &[u16], label: &Label) -> Option<Arc<str>> {
        let digest = self.hasher.digest(value);
        let prints = self.prints.get(&digest).map(Vec::as_slice).or((*label == BESIDE_A_CUT).then_some(&[]))?;
        let former = prints.iter().rev().find_map(|print| print.placeholder.clone());
        former
            .or_else(|| Some(format!("[{}_{}]", placeholder::stem(label), &hex::encode(digest)[..HASH_DIGITS]).into()))
    }

    /// As [`Known::find`](super::known::Known::find) does for the values that are still there.
    pub fn find(&self, text: &[u16], revealed: bool, policy: &Policy) -> Result<Vec<Entity>> {
        self.searches.get((text, revealed, policy.revision()), || {
            let mut found = spelling::in_any(text, |text| self.search(text, revealed, policy));
            found.extend(policy.markers.compaction.iter().flat_map(|compaction| self.beside_cuts(text, compaction)));
            Ok(json::whole_escapes(text, found))
        })
    }

    fn search(&self, text: &[u16], revealed: bool, policy: &Policy) -> Vec<Entity> {
        let folded = detect::fold(text);
        let (words, compaction) = (Words(&folded), policy.markers.compaction);
        let lists = compaction.map(|compaction| compaction.lists(&folded)).unwrap_or_default();
        let mut cuts: HashMap<_, Vec<_>> = HashMap::default();
        for cut in compaction.iter().flat_map(|compaction| compaction.cuts(&folded, &lists)) {
            cuts.entry(cut.nearest(0).start).or_default().push(cut);
        }
        let counts = |range: &Range<usize>, print: &Fingerprint| {
            let mut touching = [range.start, range.end].into_iter().filter_map(|at| cuts.get(&at)).flatten();
            let cut_off = lies_in(&lists, range) || touching.any(|cut| cut.may_leave(&folded[range.clone()]));
            let is_name = is_owners(&print.label) && print.reach == Reach::Everywhere && between_humps(text, range);
            (is_name
                || words.admit(range, print.reach, revealed && print.is_own)
                || (print.reach == Reach::Fragment && cut_off))
                && policy.still_hides(&print.label, &text[range.clone()])
        };
        let sums = self.hasher.running_sums(text);
        let (mut found, mut effort) = (Vec::new(), 0);
        for start in 0..text.len() {
            let inside_words = revealed || lies_in(&lists, &(start..start + 1));
            let is_edge = |at: usize| inside_words || (self.has_names && is_hump(text, at));
            if !words.starts(start) && !is_edge(start) {
                continue;
            }
            if effort > LEAST_EFFORT + EFFORT * text.len() {
                found.extend(forms::unsearched(text, start));
                break;
            }
            let longest = self.lengths.iter().rev().find_map(|&(length, power)| {
                let range = start..start + length;
                let sum = sums.get(range.end)?.wrapping_sub(sums[start].wrapping_mul(power));
                if (words.joins(range.end) && !is_edge(range.end)) || !self.sieves.contains(&(length, sieve_of(sum))) {
                    return None;
                }
                effort += length;
                let prints = self.prints.get(&self.hasher.digest(&text[range.clone()]))?;
                let print = prints.iter().find(|print| counts(&range, print))?;
                Some(Entity::certain(range, print.label.clone()))
            });
            found.extend(longest);
        }
        detect::merge(found)
    }

    /// As much beside each of a summary's cuts as could be left of a forgotten value.
    fn beside_cuts(&self, text: &[u16], compaction: &Compaction) -> Vec<Entity> {
        let Some(reach) = self.longest_own.map(|length| length.saturating_sub(1)) else { return Vec::new() };
        let folded = detect::fold(text);
        let cuts = if compaction.is_summary(&folded) { compaction.cuts(&folded, &[]) } else { Vec::new() };
        let splits_pair = |at: usize| usize::from(at > 0 && matches!(text.get(at), Some(0xDC00..0xE000)));
        let hide = |cut: &Cut| {
            let Range { start, end } = cut.nearest(reach);
            Entity::certain(start - splits_pair(start)..end + splits_pair(end), BESIDE_A_CUT)
        };
        cuts.iter().filter(|cut| cut.sign == Sign::Host && !cut.kept.is_empty()).map(hide).collect()
    }
}

/// The digest says whether a text is a value. The sieve, 16 bits of a rolling sum, spares working out most digests.
struct Hasher {
    key: Key,
    base: u32,
}

impl Hasher {
    fn new(store_key: &Key) -> Self {
        let [a, b, c, d, ..] = store_key.derive("sieve").0;
        Self { key: store_key.derive("fingerprint"), base: u32::from_le_bytes([a, b, c, d]) | 1 }
    }

    fn digest(&self, text: &[u16]) -> Digest {
        let digest = self.key.digest(&text.iter().flat_map(|unit| unit.to_le_bytes()).collect::<Vec<_>>());
        std::array::from_fn(|at| digest[at])
    }

    fn sieve(&self, text: &[u16]) -> u16 {
        sieve_of(self.running_sums(text)[text.len()])
    }

    /// One for each start of the text, the empty one first.
    fn running_sums(&self, text: &[u16]) -> Vec<u32> {
        let mut sum = 0_u32;
        let sums = text.iter().map(|unit| {
            sum = sum.wrapping_add((*unit).into()).wrapping_mul(self.base);
            sum
        });
        std::iter::once(0).chain(sums).collect()
    }
}

fn sieve_of(sum: u32) -> u16 {
    (sum >> 16) as u16
}

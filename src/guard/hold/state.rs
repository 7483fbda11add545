//! What a session's messages add up to.

use std::collections::BTreeMap;

use super::{Operation, Reading, Signal, Stance};

/// Whether actions are on hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    #[default]
    None,
    /// The owner may have given a go-ahead, or meant something else, so it is worth asking.
    InDoubt,
    Firm,
}

/// The hold on all actions, and the bans on single operations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Holds {
    /// The hold on all actions.
    pub all: Hold,
    bans: BTreeMap<Operation, Ban>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Ban {
    /// Until the next go-ahead.
    for_now: Hold,
    is_lasting: bool,
}

impl Holds {
    /// What the owner's messages leave. `readings` has one entry for each, oldest first.
    pub fn after(readings: impl IntoIterator<Item = Reading>) -> Self {
        let (mut holds, mut held, mut stopped) = (Self::default(), false, false);
        for reading in readings {
            match reading.signal {
                Some(Signal::Hold) => held = true,
                Some(Signal::Stop) => stopped = true,
                Some(Signal::Go) => (held, stopped) = (false, false),
                Some(Signal::Continue) => stopped = false,
                Some(Signal::Yes | Signal::Order) | None => {}
            }
            holds.all = match reading.signal {
                _ if !held && !stopped => Hold::None,
                Some(Signal::Yes | Signal::Order) => Hold::InDoubt,
                _ => Hold::Firm,
            };
            holds.update_bans(&reading);
        }
        holds
    }

    fn update_bans(&mut self, reading: &Reading) {
        for ban in self.bans.values_mut() {
            match reading.signal {
                _ if reading.is_general => ban.for_now = Hold::None,
                Some(Signal::Go | Signal::Yes) => ban.for_now = ban.for_now.min(Hold::InDoubt),
                _ => {}
            }
        }
        for (operation, stance) in &reading.stances {
            let ban = self.bans.entry(*operation).or_default();
            match stance {
                Stance::Forbids => ban.for_now = Hold::Firm,
                Stance::Never => ban.is_lasting = true,
                Stance::Restricts => ban.for_now = ban.for_now.max(Hold::InDoubt),
                Stance::Allows => *ban = Ban::default(),
                Stance::Orders => ban.for_now = ban.for_now.min(Hold::InDoubt),
            }
        }
        self.bans.retain(|_, ban| *ban != Ban::default());
    }

    /// Each operation that is banned, and how surely.
    pub fn bans(&self) -> impl Iterator<Item = (Operation, Hold)> {
        self.bans.iter().map(|(operation, ban)| (*operation, ban.for_now.max(Hold::InDoubt)))
    }
}

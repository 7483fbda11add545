//! What one message says about acting, and the form in which the store keeps that.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use super::Operation;

/// What a message says about all actions, the weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Signal {
    Hold,
    Stop,
    /// A clear go-ahead.
    Go,
    /// It ends a stop. During a hold it may only mean "go on looking".
    Continue,
    Yes,
    /// An instruction to act, which may or may not be meant to end a hold.
    Order,
}

/// What a message says about one operation, the weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stance {
    /// "Don't merge the PR until CI is green."
    Forbids,
    /// "Never push to main." It outlasts a go-ahead that does not name the operation.
    Never,
    /// "Don't delete the README." Rules cannot tell whether a call is about that thing.
    Restricts,
    /// "Merge it."
    Allows,
    /// "Deploy to staging", "merge it tomorrow": that may not be what was forbidden.
    Orders,
}

impl Stance {
    /// Whether it sets a ban.
    pub fn is_ban(self) -> bool {
        self < Self::Allows
    }
}

/// All that one message says about acting.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// What it says about all actions.
    pub signal: Option<Signal>,
    /// It is a go-ahead that names nothing, and so is one for what was banned too.
    pub is_general: bool,
    /// What it says about each operation that it names.
    pub stances: BTreeMap<Operation, Stance>,
}

const GENERAL: &str = "general";

impl Reading {
    /// Reads what `to_string` wrote, such as `go merge:allows`. Release 1.0 stored the signal alone.
    pub fn parse(stored: &str) -> Self {
        fn named<T: DeserializeOwned>(name: &str) -> Option<T> {
            serde_json::from_value(name.into()).ok()
        }
        let words = || stored.split(' ');
        let stance = |(operation, stance)| named(operation).zip(named(stance));
        Self {
            signal: words().find_map(named),
            is_general: words().any(|word| word == GENERAL),
            stances: words().filter_map(|word| stance(word.split_once(':')?)).collect(),
        }
    }

    /// Without all that could lift a hold or a ban.
    #[must_use]
    pub fn only_restraints(mut self) -> Self {
        self.stances.retain(|_, stance| stance.is_ban());
        Self { signal: self.signal.filter(|signal| *signal <= Signal::Stop), is_general: false, ..self }
    }
}

impl From<Signal> for Reading {
    fn from(signal: Signal) -> Self {
        Self { signal: Some(signal), ..Self::default() }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn name(of: impl Serialize) -> String {
            json!(of).as_str().unwrap_or_default().into()
        }
        let stances = self.stances.iter().map(|(operation, stance)| format!("{operation}:{}", name(stance)));
        let general = self.is_general.then(|| GENERAL.into());
        f.write_str(&self.signal.map(name).into_iter().chain(general).chain(stances).collect::<Vec<_>>().join(" "))
    }
}

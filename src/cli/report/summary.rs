//! Counts audit records by time and by kind.

use std::collections::{BTreeMap, VecDeque};

use jiff::Timestamp;

use crate::engine::trails::{Record, Trail};

const HOUR: i64 = 3600;
const MOST_BARS: i64 = 60;
const FEWEST_BARS: i64 = 12;
pub(super) const MOST_CALLS: usize = 200;

pub(super) struct Measure {
    pub class: &'static str,
    pub title: &'static str,
    pub note: &'static str,
    pub kinds: &'static str,
}

const HIDDEN: usize = 0;
const BLOCKED: usize = 1;
const LOCAL: usize = 2;
pub(super) const MEASURES: [Measure; 3] = [
    Measure {
        class: "hidden",
        title: "Values hidden",
        note: "In model requests, tool results and messages. A value counts once in each session.",
        kinds: "By label",
    },
    Measure {
        class: "blocked",
        title: "Prompts and tool calls blocked",
        note: "By a label's action, by the guardian, or because a value was not to go there.",
        kinds: "By what was blocked",
    },
    Measure {
        class: "local",
        title: "Model calls kept local",
        note: "Sent to a model that is named as local, and not to the cloud.",
        kinds: "By rule",
    },
];

pub(super) type Counts = BTreeMap<String, u64>;

#[derive(Default)]
pub(super) struct Summary {
    pub records: u64,
    pub span: Option<(Timestamp, Timestamp)>,
    /// For each of the [`MEASURES`].
    pub kinds: [Counts; 3],
    /// For each model, chat and other destination: how often something went there.
    pub destinations: BTreeMap<String, Destination>,
    pub rulings: Counts,
    pub notable: VecDeque<Record>,
    hours: BTreeMap<i64, [u64; 3]>,
}

/// What went to one place.
#[derive(Default)]
pub(super) struct Destination {
    pub calls: u64,
    /// The real values that it was given, by label.
    pub values: Counts,
}

pub(super) struct Timeline {
    /// What one bar stands for.
    pub step: String,
    /// When each starts, and its count for each of the [`MEASURES`].
    pub bars: Vec<(String, [u64; 3])>,
}

impl Summary {
    pub fn add(&mut self, record: Record) {
        self.records += 1;
        let (first, last) = self.span.unwrap_or((record.time, record.time));
        self.span = Some((first.min(record.time), last.max(record.time)));
        let hour = self.hours.entry(record.time.as_second().div_euclid(HOUR)).or_default();
        let mut count = |measure: usize, kind: &str, count: u64| {
            hour[measure] = hour[measure].saturating_add(count);
            let total = self.kinds[measure].entry(kind.into()).or_default();
            *total = total.saturating_add(count);
        };
        let or = |field, otherwise| Some(record.text(field)).filter(|text| !text.is_empty()).unwrap_or(otherwise);
        match (record.trail, record.decision()) {
            (Trail::Redaction, "redact") => record.labels().for_each(|(label, values)| count(HIDDEN, label, values)),
            (_, "block" | "deny") if record.text("event") != "reveal" => {
                count(BLOCKED, or("tool", "a prompt"), 1);
            }
            (_, "local") => count(LOCAL, or("policy_rule", "the agent's own model"), 1),
            _ => {}
        }
        self.add_destination(&record);
        if record.trail == Trail::Guardian {
            *self.rulings.entry(format!("{}, by {}", record.decision(), record.text("by"))).or_default() += 1;
            if record.decision() != "pass" || record.text("level") == "destructive" {
                self.notable.push_back(record);
                self.notable.drain(..self.notable.len().saturating_sub(MOST_CALLS));
            }
        }
    }

    fn add_destination(&mut self, record: &Record) {
        let is_restored = record.decision() == "restore";
        let name = match (record.text("event"), record.decision()) {
            ("model_request" | "", "local") => format!("{} (local model)", record.text("model")),
            ("model_request", _) => format!("{} (cloud model, redacted)", record.text("model")),
            ("outbound", _) | ("restore", "restore") => record.text("destination").into(),
            _ => String::new(),
        };
        if !name.is_empty() {
            let destination = self.destinations.entry(name).or_default();
            destination.calls += 1;
            for (label, count) in record.labels().filter(|_| is_restored) {
                let total = destination.values.entry(label.into()).or_default();
                *total = total.saturating_add(count);
            }
        }
    }

    pub fn timeline(&self) -> Timeline {
        let [first, last] =
            [self.hours.keys().next(), self.hours.keys().last()].map(|hour| hour.map_or(0, |hour| *hour));
        let (hours, step, format) = match (last - first) / 24 / MOST_BARS + 1 {
            _ if last - first < MOST_BARS => (1, "hour".into(), "%b %-d %R"),
            1 => (24, "day".into(), "%b %-d"),
            days => (24 * days, format!("{days} days"), "%F"),
        };
        let last = last.div_euclid(hours);
        let bar = |index: i64| {
            let counts = self.hours.range(index * hours..(index + 1) * hours).map(|(_, counts)| counts);
            let sums =
                counts.fold([0; 3], |sums, counts| std::array::from_fn(|at| counts[at].saturating_add(sums[at])));
            (Timestamp::from_second(index * hours * HOUR).unwrap_or_default().strftime(format).to_string(), sums)
        };
        Timeline { step, bars: (first.div_euclid(hours).min(last + 1 - FEWEST_BARS)..=last).map(bar).collect() }
    }
}

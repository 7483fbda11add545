//! `last`: what happened in a session's latest task.

use std::collections::BTreeSet;

use super::{code, listed};
use crate::{
    Result,
    engine::{Engine, SessionNames},
    store::{Step, StepKind},
};

const MOST_VALUES: usize = 25;
/// A question names this list for the values that it has no room for.
const MOST_ASKED: usize = 500;
const MOST_LINES: usize = 25;

impl Engine {
    pub(super) fn last(&self, names: &SessionNames) -> Result<String> {
        let steps = |kind| self.redactor.latest_steps(names, kind);
        let mut lines = Vec::new();
        lines.extend(
            steps(StepKind::Cloud)?.iter().map(|step| format!("Sent to the cloud, redacted: {}", code(&step.place))),
        );
        lines.extend(steps(StepKind::Local)?.iter().map(|step| format!("Kept local: {}", code(&step.place))));

        let (mut hidden, mut seen) = ([steps(StepKind::Typed)?, steps(StepKind::Read)?].concat(), BTreeSet::new());
        hidden.extend(steps(StepKind::Hidden)?);
        let before = lines.len();
        for mut step in hidden {
            step.placeholders.retain(|name| seen.insert(name.clone()));
            let source = match step.kind {
                StepKind::Typed => "in your message".into(),
                StepKind::Read => format!("in {}", code(&step.place)),
                _ => "elsewhere in the request".into(),
            };
            lines.extend(self.line(names, &format!("Hidden {source}"), &step, MOST_VALUES)?);
        }
        lines.extend((before > 0 && lines.len() == before).then(|| "Nothing new was hidden.".into()));

        let moves =
            [(StepKind::Asked, "You were asked"), (StepKind::Written, "Restored into"), (StepKind::Sent, "Sent to")];
        for (kind, words) in moves {
            let all = by_place(steps(kind)?);
            for step in all.iter().take(MOST_LINES) {
                let head = format!("{words} {}", code(&self.redactor.for_owner(names, &step.place)?));
                lines.extend(self.line(
                    names,
                    &head,
                    step,
                    if kind == StepKind::Asked { MOST_ASKED } else { MOST_VALUES },
                )?);
            }
            lines.extend((all.len() > MOST_LINES).then(|| format!("… and {} more places.", all.len() - MOST_LINES)));
        }
        for step in by_place(steps(StepKind::Shown)?) {
            lines.extend(self.line(names, "Restored in the reply", &step, MOST_VALUES)?);
        }
        lines.extend(steps(StepKind::Blocked)?.iter().take(MOST_LINES).map(|step| format!("Blocked {}", step.place)));
        lines.extend(
            steps(StepKind::Unsaved)?.first().map(|step| format!("Not all was saved for undo: {}.", step.place)),
        );
        lines.extend(steps(StepKind::Offline)?.first().map(|_| "The sandbox kept a command from the network.".into()));
        Ok(if lines.is_empty() { "There has been no turn in this session yet.".into() } else { lines.join("\n") })
    }

    /// `None` if the step is about no value.
    fn line(&self, names: &SessionNames, head: &str, step: &Step, most: usize) -> Result<Option<String>> {
        let mut all = step.placeholders.clone();
        all.sort_by_cached_key(|name| {
            (name.rsplit_once('_').map(|(stem, _)| stem.to_owned()), name.len(), name.clone())
        });
        let values = self.redactor.for_owner(names, &all[..all.len().min(most)].join("\n"))?;
        let mut values = values.split('\n');
        let items =
            all.iter().map(|name| values.next().map(|value| format!("{name} {}", code(value))).unwrap_or_default());
        Ok((!all.is_empty()).then(|| format!("{head}: {}", listed(items, most))))
    }
}

/// One step for each place, with all of its values.
fn by_place(steps: Vec<Step>) -> Vec<Step> {
    let mut joined: Vec<Step> = Vec::new();
    for step in steps {
        match joined.iter_mut().find(|earlier| earlier.place == step.place) {
            Some(earlier) => {
                let all: BTreeSet<_> = earlier.placeholders.drain(..).chain(step.placeholders).collect();
                earlier.placeholders.extend(all);
            }
            None => joined.push(step),
        }
    }
    joined
}

//! `undo` and `redo`.

use std::{collections::BTreeMap, path::Path};

use super::{code, counted, listed};
use crate::{
    Error, Result,
    engine::{Engine, SessionNames},
    undo::{Change, Direction, Outcome, State, Turn},
};

const MOST_TURNS: usize = 15;
const MOST_PATHS: usize = 20;

/// What the owner wants of undo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undoing {
    List,
    /// Each with a turn's number, or else for the latest.
    Show(Option<i64>),
    Revert {
        direction: Direction,
        turn: Option<i64>,
        force: bool,
    },
}

impl Undoing {
    /// From what follows `undo`, or else `redo`.
    pub fn parse(is_undo: bool, words: &str) -> Result<Self> {
        let usage = || {
            Error::Argument(
                "Write `undo`, `undo list`, `undo show 3`, `undo 3` or `redo`. `--force` replaces later edits too."
                    .into(),
            )
        };
        let words = words.to_lowercase();
        // A phone turns two hyphens into a dash.
        let (force, words): (Vec<_>, Vec<_>) =
            words.split_whitespace().partition(|word| word.trim_start_matches(['-', '–', '—']) == "force");
        let number = |words: &[&str]| match words {
            [] => Ok(None),
            [number] => number.trim_matches(['#', '.']).parse().map(Some).map_err(|_| usage()),
            _ => Err(usage()),
        };
        let direction = if is_undo { Direction::Undo } else { Direction::Redo };
        match &words[..] {
            ["list"] => Ok(Self::List),
            ["show", rest @ ..] => number(rest).map(Self::Show),
            rest => Ok(Self::Revert { direction, turn: number(rest)?, force: !force.is_empty() }),
        }
    }
}

impl Engine {
    /// With no name, `names` is every session. A number names a turn of any.
    pub(super) fn run_undo(&self, names: &SessionNames, wish: Undoing, command: &str) -> Result<String> {
        let (key, all) = (self.undo_key(names)?, self.undo.turns(None)?);
        let own = || all.iter().filter(|turn| key.as_ref().is_none_or(|key| *key == turn.session));
        let none = |what: &str| match (self.config().undo.enabled, all.is_empty()) {
            (false, _) => Error::Argument(format!("There is nothing to {what}, and `undo.enabled` is off.")),
            (true, true) => Error::Argument(format!("There is nothing to {what}: no turn has changed a file.")),
            (true, false) => Error::Argument(format!(
                "There is nothing to {what} here. `{command} undo list` has the turns of all sessions."
            )),
        };
        let numbered = |number| {
            let unknown = || Error::Argument(format!("No turn has that number. `{command} undo list` lists them."));
            all.iter().find(|turn| turn.number == number).ok_or_else(unknown)
        };
        match wish {
            Undoing::List if all.is_empty() => Err(none("undo")),
            Undoing::List => {
                let line = |turn: &Turn| {
                    let paths = tops(self.undo.changes(turn.number)?.iter().map(|change| &*change.path));
                    Ok(format!("{}: {}", heading(turn), listed(paths, 3)))
                };
                let lines = all.iter().take(MOST_TURNS).map(line).collect::<Result<Vec<_>>>()?;
                Ok(format!(
                    "{}\n`{command} undo show {1}` has more, and `{command} undo {1}` takes that turn back.",
                    lines.join("\n"),
                    all[0].number
                ))
            }
            Undoing::Show(number) => {
                let turn = number.map_or_else(|| own().next().ok_or_else(|| none("show")), numbered)?;
                let changes = self.undo.changes(turn.number)?;
                Ok(format!(
                    "{}\n{}",
                    heading(turn),
                    grouped(changes.iter().map(|change| (what_happened(change), &*change.path)))
                ))
            }
            Undoing::Revert { direction, turn: number, force } => {
                let (verb, latest) = match direction {
                    Direction::Undo => ("undo", own().find(|turn| turn.undone.is_none())),
                    Direction::Redo => {
                        ("redo", own().filter(|turn| turn.undone.is_some()).max_by_key(|turn| turn.undone))
                    }
                };
                let turn = number.map_or_else(|| latest.ok_or_else(|| none(verb)), numbered)?.number;
                let outcomes = self.undo.revert(turn, direction, force)?;
                let done = grouped(outcomes.iter().map(|(path, outcome)| (what_came_of_it(outcome), &**path)));
                let next = match direction {
                    _ if outcomes.is_empty() => return Ok(format!("The files of turn #{turn} are like that already.")),
                    _ if outcomes.iter().any(|(_, outcome)| *outcome == Outcome::Changed) && !force => {
                        format!(
                            "`{command} {verb} {turn} --force` replaces what has changed since, and saves that first."
                        )
                    }
                    Direction::Undo => format!("`{command} redo` goes forward again."),
                    Direction::Redo => format!("`{command} undo` goes back again."),
                };
                Ok(format!("Turn #{turn}:\n{done}\n{next}"))
            }
        }
    }
}

fn heading(Turn { number, session, time, undone }: &Turn) -> String {
    let time = time.strftime("%F %R UTC");
    format!("#{number}, {time}, {}{}", code(session), if undone.is_some() { ", undone" } else { "" })
}

fn what_happened(change: &Change) -> String {
    match (&change.before, &change.after) {
        (State::Unsaved(lack, _), _) => format!("Changed or deleted with no copy, as each {}", lack.as_str()),
        (State::Absent, _) => "Created".into(),
        (_, State::Absent) => "Deleted".into(),
        _ => "Changed".into(),
    }
}

fn what_came_of_it(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Restored => "Brought back".into(),
        Outcome::Removed => "Removed".into(),
        Outcome::Changed => "Left, because changed since".into(),
        Outcome::Lacking(lack) => format!("Left, with no copy, as each {}", lack.as_str()),
        Outcome::Unsaved(lack) => format!("Left, because each {} and would be lost", lack.as_str()),
        Outcome::Failed(why) => format!("Left, because {why}"),
    }
}

/// A line for each heading.
fn grouped<'a>(paths: impl Iterator<Item = (String, &'a Path)>) -> String {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    paths.for_each(|(heading, path)| groups.entry(heading).or_default().push(path));
    let lines = groups.into_iter().map(|(heading, paths)| format!("{heading}: {}", listed(tops(paths), MOST_PATHS)));
    lines.collect::<Vec<_>>().join("\n")
}

/// A folder stands for what is in it.
fn tops<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Vec<String> {
    let (mut paths, mut tops) = (Vec::from_iter(paths), Vec::<(&Path, usize)>::new());
    paths.sort_unstable();
    for path in paths {
        match tops.last_mut().filter(|(top, _)| path.starts_with(top)) {
            Some((_, inside)) => *inside += 1,
            None => tops.push((path, 0)),
        }
    }
    let word = |(path, inside): (&Path, usize)| {
        let path = code(&path.to_string_lossy());
        if inside == 0 { path } else { format!("{path} with {}", counted(inside, "item")) }
    };
    tops.into_iter().map(word).collect()
}

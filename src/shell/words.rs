//! A script's words without their quoting, each with its command and its pipeline.

use std::ops::Range;

use super::{Layout, Quoting, Role};

/// What a word is to its command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Use {
    /// The program, an argument or an assignment.
    #[default]
    Argument,
    /// The file after `>`.
    Output,
    /// What follows any other redirection.
    Redirected,
    HereString,
    /// The body of this one of the layout's heredocs.
    Heredoc(usize),
}

/// One word, or one heredoc's body.
#[derive(Debug, Default)]
pub struct Word {
    pub range: Range<usize>,
    pub depth: u8,
    /// With an `x` for each byte of an expansion that holds words of its own.
    pub text: Vec<u8>,
    /// Where each byte of `text` is in the script.
    pub origins: Vec<usize>,
    pub used_as: Use,
    /// The words of one simple command have the same number, and so do those of one pipeline.
    pub command: usize,
    pub pipeline: usize,
}

/// What is being read at one depth.
#[derive(Default)]
struct Level {
    word: Option<Word>,
    next: Use,
    command: usize,
    pipeline: usize,
    after_pipe: bool,
}

impl Layout {
    /// The words of the script that this is the layout of, by depth and then in order.
    pub fn words(&self, script: &[u8]) -> Vec<Word> {
        let (mut words, mut levels) = (Vec::new(), Vec::<Level>::new());
        let mut owners = std::collections::HashMap::new();
        for (at, (&byte, place)) in script.iter().zip(&self.places).enumerate() {
            let depth = usize::from(place.depth);
            words.extend(levels.drain(levels.len().min(depth + 1)..).filter_map(|level| level.word));
            while levels.len() <= depth {
                let number = Self::number(at, levels.len());
                levels.push(Level { command: number, pipeline: number, ..Level::default() });
            }
            for (level, own_depth) in levels.iter_mut().zip(0..) {
                if own_depth == place.depth && place.role == Role::Break {
                    words.extend(level.word.take());
                    if byte == b'<' {
                        owners.insert(at, (level.command, level.pipeline));
                    }
                    level.pass(script, at, place.quoting, Self::number(at + 1, depth));
                    continue;
                }
                let word = level.word.get_or_insert_with(|| {
                    level.after_pipe = false;
                    let body = self.heredocs.binary_search_by_key(&at, |heredoc| heredoc.body.start).ok();
                    let body = body.filter(|index| self.places[self.heredocs[*index].operator].depth == own_depth);
                    let owner = body.and_then(|index| owners.get(&self.heredocs[index].operator));
                    let (command, pipeline) = owner.copied().unwrap_or((level.command, level.pipeline));
                    let used_as = body.map_or_else(|| std::mem::take(&mut level.next), Use::Heredoc);
                    Word { range: at..at, depth: own_depth, used_as, command, pipeline, ..Word::default() }
                });
                word.range.end = at + 1;
                if own_depth < place.depth || place.role == Role::Text {
                    word.text.push(if own_depth < place.depth { b'x' } else { byte });
                    word.origins.push(at);
                }
            }
        }
        words.extend(levels.into_iter().filter_map(|level| level.word));
        words.sort_by_key(|word| (word.depth, word.range.start));
        words
    }

    /// Tells apart the commands that begin at one byte.
    fn number(at: usize, depth: usize) -> usize {
        at * 32 + depth
    }
}

impl Level {
    /// Takes in a blank or a byte of an operator. A command that begins after it gets `number`.
    fn pass(&mut self, script: &[u8], at: usize, quoting: Quoting, number: usize) {
        let (before, after) = (&script[..at], script.get(at + 1));
        match script[at] {
            _ if quoting == Quoting::Code => (self.command, self.pipeline) = (number, number),
            b'>' if before.ends_with(b" 2") || before.ends_with(b" 2>") => self.next = Use::Redirected,
            b'>' => self.next = Use::Output,
            b'<' if before.ends_with(b"<<") => self.next = Use::HereString,
            b'<' => self.next = Use::Redirected,
            b'&' if matches!(before.last(), Some(b'>' | b'<')) => self.next = Use::Redirected,
            b'&' if after == Some(&b'>') => {}
            b'|' if before.ends_with(b">") => {}
            b'|' if !before.ends_with(b"|") && after != Some(&b'|') => (self.command, self.after_pipe) = (number, true),
            b';' | b'\n' | b'&' | b'|' | b'(' | b')' if !self.after_pipe => {
                (self.command, self.pipeline, self.next) = (number, number, Use::Argument);
            }
            _ => {}
        }
    }
}

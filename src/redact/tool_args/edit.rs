//! Values in a piece of a file: the texts of an edit, and the hunks of a patch.

use std::{ops::Range, rc::Rc};

use super::{
    file::File,
    restorer::{Outcome, Restorer, Slot, Unrestorable, apply},
};
use crate::{
    redact::escape::{Change, Format},
    text::{Text, ascii, utf16},
};

/// The file in which an old text stands, and where.
type Found = (Rc<File>, Range<usize>);

impl Restorer<'_> {
    /// An edit's old and new text. Both grow if quotes have to change outside of them.
    pub fn edit(&mut self, path: &str, old: &[u16], new: &[u16]) -> Outcome<(Text, Text)> {
        let (file, at) = self.find(path, old, 0)?;
        let (whole, changes) = self.replacing(path, (&file, &at), new, self.slots(new))?;
        let start = changes.first().map_or(at.start, |change| change.range.start.min(at.start));
        let beyond = changes.last().map_or(0, |change| change.range.end.saturating_sub(at.start + new.len()));
        let grown = apply(&whole[..at.start + new.len() + beyond], changes);
        Ok((file.text[start..at.end + beyond].to_vec(), grown[start..].to_vec()))
    }

    /// If the file does not have `old`, which the host may still match loosely, that text is all that we know of it.
    fn find(&mut self, path: &str, old: &[u16], from: usize) -> Outcome<Found> {
        let slots = self.slots(old);
        self.spend(slots.iter().map(|slot| self.as_found(slot).len()).sum())?;
        let old = apply(
            old,
            slots.iter().map(|slot| Change { range: slot.range.clone(), text: self.as_found(slot).to_vec() }),
        );
        if let Some(file) = self.file(path)? {
            // It may be searched in four ways.
            self.spend(4 * file.text.len())?;
            let end = old.is_empty().then_some(file.text.len()..file.text.len());
            if let Some(range) = end.or_else(|| file.find(&old, from.min(file.text.len()))) {
                return Ok((file, range));
            }
        }
        let whole = 0..old.len();
        Ok((self.survey(old, Format::of_file(path))?, whole))
    }

    /// The file with `new` in the place of a stretch, and the changes to that which put the values in.
    fn replacing(
        &mut self,
        path: &str,
        (file, at): (&File, &Range<usize>),
        new: &[u16],
        mut slots: Vec<Slot>,
    ) -> Outcome<(Text, Vec<Change>)> {
        let whole = [&file.text[..at.start], new, &file.text[at.end..]].concat();
        for slot in &mut slots {
            slot.range = at.start + slot.range.start..at.start + slot.range.end;
        }
        let changes = self.changes(&whole, &slots, Format::of_file(path), Some(file))?;
        Ok((whole, changes))
    }

    /// A whole patch.
    pub fn patch(&mut self, input: &[u16]) -> Outcome<Text> {
        let mut lines = Vec::new();
        for line in input.split_inclusive(|unit| ascii(*unit) == b'\n') {
            let start = lines.last().map_or(0, |last: &Range<usize>| last.end);
            lines.push(start..start + line.len());
        }
        let is_content = |line: &Range<usize>| b"+- \r\n".contains(&ascii(input[line.start]));
        let (mut changes, mut path, mut adds, mut from) = (Vec::new(), String::new(), false, 0);
        for group in lines.chunk_by(|line, next| is_content(line) && is_content(next)) {
            if is_content(&group[0]) {
                changes.extend(self.hunk(&path, input, group, (!adds).then_some(&mut from))?);
                continue;
            }
            let line = &input[group[0].clone()];
            let header = String::from_utf16_lossy(line);
            if let Some((operation, name)) = header.strip_prefix("*** ").and_then(|header| header.split_once(" File:"))
            {
                (path, adds, from) = (name.trim().into(), operation == "Add", 0);
            } else if let Some(anchor) = line.strip_prefix(&utf16("@@ ")[..]).filter(|_| header.trim() != "@@") {
                let anchor = anchor.strip_suffix(&[0xA]).unwrap_or(anchor);
                let (file, at) = self.find(&path, anchor, from)?;
                from = self.resumed(&path, &file, at.end, from)?;
                let start = group[0].start + 3;
                changes.extend(
                    Some(Change { range: start..start + anchor.len(), text: file.text[at].to_vec() })
                        .filter(|_| !self.slots(anchor).is_empty()),
                );
                continue;
            }
            let in_line = self.changes(line, &self.slots(line), Format::Argument, None)?;
            let start = group[0].start;
            changes.extend(
                in_line
                    .into_iter()
                    .map(|Change { range, text }| Change { range: start + range.start..start + range.end, text }),
            );
        }
        changes.sort_by_key(|change| (change.range.start, change.range.end));
        Ok(apply(input, changes))
    }

    /// Where the search for the next hunk begins, after a text was found to end at `end` of `file`.
    fn resumed(&mut self, path: &str, file: &Rc<File>, end: usize, from: usize) -> Outcome<usize> {
        Ok(if self.file(path)?.is_some_and(|on_disk| Rc::ptr_eq(&on_disk, file)) { end } else { from })
    }

    /// `from` is where the hunk is looked for in the file, or `None` if it is all of a new file.
    fn hunk(
        &mut self,
        path: &str,
        input: &[u16],
        lines: &[Range<usize>],
        from: Option<&mut usize>,
    ) -> Outcome<Vec<Change>> {
        let old = Side::of(input, lines, b'+', "");
        // Lines without context go to the end of the file, where a line may be open.
        let new = Side::of(input, lines, b'-', if old.text.is_empty() && from.is_some() { "\n" } else { "" });
        let (old_slots, mut slots) = (self.slots(&old.text), self.slots(&new.text));
        if old_slots.is_empty() && slots.is_empty() {
            return Ok(Vec::new());
        }
        let (file, at) = if let Some(from) = from {
            let (file, at) = self.find(path, &old.text, *from)?;
            *from = self.resumed(path, &file, at.end, *from)?;
            (file, at)
        } else {
            let file = self.file(path)?.map_or_else(|| self.survey(Text::new(), Format::Unknown), Ok)?;
            let whole = 0..file.text.len();
            (file, whole)
        };
        let mut changes = Vec::new();
        let mut on_disk = file.values_in(at.clone());
        for slot in &old_slots {
            let spelled =
                on_disk.find(|(name, _)| *name == slot.name).map_or(self.as_found(slot), |(_, spelled)| spelled);
            changes.extend(old.moved_out(Change { range: slot.range.clone(), text: spelled.to_vec() }));
        }
        slots.retain(|slot| new.line_of(&slot.range).is_some_and(|line| line.marker == b'+'));
        let Some(first) = slots.first().map(|slot| slot.name.clone()) else { return Ok(changes) };
        for Change { range, text } in self.replacing(path, (&file, &at), &new.text, slots)?.1 {
            // Quotes can change only on the lines that the patch adds.
            let range = range.start.checked_sub(at.start).map(|start| start..start + range.len());
            let added = range.filter(|range| new.line_of(range).is_some_and(|line| line.marker == b'+'));
            let change = added.and_then(|range| new.moved_out(Change { range, text }));
            changes.push(change.ok_or_else(|| Unrestorable::Unplaceable(first.clone()))?);
        }
        Ok(changes)
    }
}

/// The lines of a hunk as they are before it or after it.
struct Side {
    /// With no line break at its end, which the file may lack.
    text: Text,
    lines: Vec<Line>,
}

struct Line {
    /// In the side's text.
    range: Range<usize>,
    /// Where that begins in the patch.
    origin: usize,
    marker: u8,
}

impl Side {
    fn of(input: &[u16], hunk: &[Range<usize>], left_out: u8, start: &str) -> Self {
        let (mut text, mut lines) = (utf16(start), Vec::new());
        for line in hunk.iter().filter(|line| ascii(input[line.start]) != left_out) {
            let marker = ascii(input[line.start]);
            let origin = line.start + usize::from(b"+- ".contains(&marker));
            let content = &input[origin..line.end];
            text.extend((!lines.is_empty()).then_some(0xA));
            let start = text.len();
            text.extend(content.strip_suffix(&[0xA]).unwrap_or(content));
            lines.push(Line { range: start..text.len(), origin, marker });
        }
        Self { text, lines }
    }

    fn line_of(&self, range: &Range<usize>) -> Option<&Line> {
        let line = self.lines.get(self.lines.partition_point(|line| line.range.end < range.end));
        line.filter(|line| line.range.start <= range.start)
    }

    /// The change at its place in the patch. Each further line of its text gets the marker that its first has.
    fn moved_out(&self, Change { range, text }: Change) -> Option<Change> {
        let line = self.line_of(&range)?;
        let start = line.origin + range.start - line.range.start;
        let marked = |unit: u16| [unit].into_iter().chain((unit == 0xA).then_some(line.marker.into()));
        Some(Change { range: start..start + range.len(), text: text.into_iter().flat_map(marked).collect() })
    }
}

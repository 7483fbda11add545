//! The text in a picture, by a pair of PP-OCR models: one finds the lines, and the other reads each.

#![expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    clippy::cast_precision_loss,
    reason = "pixels, within a picture of limited size"
)]

mod finder;
mod reader;
mod strip;

use std::{ops::Range, path::Path};

pub(super) use strip::Strip;

use self::{
    finder::Finder,
    reader::{Line, Reader},
};
use super::{Picture, Unreadable, wraps};
use crate::{
    config::Config,
    models::{self, Shelf, Unread},
};

/// More are no screenshot and no page, and would take minutes.
const MOST_LINES: usize = 3000;

static MODELS: Shelf<(Finder, Reader)> = Shelf::new(|name, runtime| {
    let files = models::ocr(name, false)?;
    let runtime = runtime()?;
    Ok((Finder::load(&files.finder, &runtime)?, Reader::load(&files.reader, &runtime)?))
});

/// Which models read pictures. They are loaded at their first use.
#[derive(Clone, Copy)]
pub struct Ocr<'a> {
    model: &'a str,
    runtime: Option<&'a Path>,
    is_patient: bool,
}

/// The text of a picture.
#[derive(Debug, Default)]
pub struct Seen {
    strips: Vec<Strip>,
    /// Each but a space between lines has its place.
    letters: Vec<(char, Option<Place>)>,
}

/// A strip, and from where to where along it.
type Place = (usize, f32, f32);

impl<'a> Ocr<'a> {
    /// One that reads nothing.
    pub const NONE: Self = Self { model: "none", runtime: None, is_patient: false };

    pub fn new(config: &'a Config) -> Self {
        Self { model: &config.media.ocr_model, runtime: config.ner.runtime.as_deref(), is_patient: false }
    }

    /// Whether the models can be had.
    pub fn load(self) -> Result<(), Unreadable> {
        self.with(|_| Ok(()))
    }

    /// Whether they have loaded, or never will. It does not wait.
    pub fn is_ready(self) -> bool {
        MODELS.get(self.model, self.runtime).is_none_or(|loading| loading.state() == Ok(true))
    }

    /// The same, but one that waits for a download however long it takes.
    #[must_use]
    pub fn patient(self) -> Self {
        Self { is_patient: true, ..self }
    }

    fn with<T>(self, work: impl FnOnce(&(Finder, Reader)) -> Result<T, String>) -> Result<T, Unreadable> {
        let loading = MODELS
            .get(self.model, self.runtime)
            .ok_or_else(|| Unreadable::NoOcr("`media.ocrModel` is \"none\"".into()))?;
        let loaded = if self.is_patient { loading.wait().map_err(Unread::Failed) } else { loading.ready(None) };
        let models = loaded.map_err(|unread| {
            let why = unread.failure().unwrap_or_default();
            Unreadable::NoOcr(format!(
                "its model is missing: {}. `fogclaw model pull` fetches it",
                why.trim_end_matches('.')
            ))
        })?;
        work(models).map_err(Unreadable::NoOcr)
    }

    /// Reads a picture, also one that is turned.
    pub fn read(self, picture: &Picture) -> Result<Seen, Unreadable> {
        self.read_where(picture, &|_| true)
    }

    /// The same for the lines whose middle `is_wanted`.
    pub(super) fn read_where(
        self,
        picture: &Picture,
        is_wanted: &dyn Fn([f32; 2]) -> bool,
    ) -> Result<Seen, Unreadable> {
        let mut strips = self.with(|(finder, _)| finder.find(&picture.pixels))?;
        strips.retain(|strip| is_wanted(strip.middle()));
        if strips.len() > MOST_LINES {
            return Err(Unreadable::TooLarge("3,000 pieces of text in one picture"));
        }
        let lines = self.with(|(_, reader)| reader.read_all(&picture.pixels, &strips))?;
        Ok(Seen::in_order(lines))
    }
}

impl Seen {
    /// Row by row, with a tab between pieces that stand apart.
    fn in_order(mut lines: Vec<Line>) -> Self {
        lines.retain(|line| !line.letters.is_empty());
        for line in &mut lines {
            tell_zeros_apart(&mut line.letters);
        }
        let way = |axis: usize| lines.iter().map(|line| line.strip.way[axis] * line.strip.length).sum::<f32>();
        let page = Strip::along([way(0), way(1)]);
        let place = |line: &Line| page.within(line.strip.middle());
        lines.sort_by(|one, other| place(one)[1].total_cmp(&place(other)[1]));
        let mut seen = Self::default();
        let is_level =
            |one: &Line, next: &Line| place(next)[1] - place(one)[1] < 0.4 * one.strip.height.min(next.strip.height);
        for row in lines.chunk_by_mut(is_level) {
            row.sort_by(|one, other| place(one)[0].total_cmp(&place(other)[0]));
            let mut end = None;
            for line in row.iter() {
                let (middle, half) = (place(line)[0], line.strip.length / 2.0);
                let gap = end.replace(middle + half).map(|end| middle - half - end);
                seen.letters.extend(gap.map(|gap| (if gap > line.strip.height / 2.0 { '\t' } else { ' ' }, None)));
                seen.letters.extend(
                    line.letters.iter().map(|&(letter, from, to)| (letter, Some((seen.strips.len(), from, to)))),
                );
                seen.strips.push(line.strip);
            }
            seen.letters.push(('\n', None));
        }
        Self { letters: wraps::join(&seen.letters), ..seen }
    }

    pub fn text(&self) -> String {
        self.letters.iter().map(|(letter, _)| letter).collect()
    }

    /// Where a range of the text, in UTF-16 units, stands in the picture.
    pub(super) fn strips(&self, range: Range<usize>) -> Vec<Strip> {
        let units = self.letters.iter().flat_map(|(letter, place)| std::iter::repeat_n(place, letter.len_utf16()));
        let places: Vec<_> = units.skip(range.start).take(range.len()).flatten().collect();
        let part = |places: &[&Place]| self.strips[places[0].0].part(places[0].1, places[places.len() - 1].2);
        places.chunk_by(|one, next| one.0 == next.0).map(part).collect()
    }
}

/// The model takes an O for a zero and a zero for an O. The rest of the word says which it is.
fn tell_zeros_apart(letters: &mut [(char, f32, f32)]) {
    for word in letters.split_mut(|(letter, ..)| !letter.is_alphanumeric()) {
        let is_round = |letter: char| matches!(letter, '0' | 'O');
        let count =
            |wanted: fn(&char) -> bool| word.iter().filter(|(letter, ..)| wanted(letter) && !is_round(*letter)).count();
        let (capitals, digits, others) =
            (count(char::is_ascii_uppercase), count(char::is_ascii_digit), count(|_| true));
        let meant = match word {
            [.., (last, ..)] if capitals == others && (3..12).contains(&capitals) && *last != '0' => 'O',
            _ if digits == others && digits >= 2 => '0',
            _ => continue,
        };
        word.iter_mut().filter(|(letter, ..)| is_round(*letter)).for_each(|(letter, ..)| *letter = meant);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_says_whether_it_has_zeros() {
        let mut letters: Vec<_> =
            "DB_PASSW0RD=passw0rd 536-22-817O ETH0 B0X9".chars().map(|letter| (letter, 0.0, 0.0)).collect();
        super::tell_zeros_apart(&mut letters);
        assert_eq!(
            letters.iter().map(|(letter, ..)| letter).collect::<String>(),
            "DB_PASSWORD=passw0rd 536-22-8170 ETH0 B0X9"
        );
    }
}

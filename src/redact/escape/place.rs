//! Which escapes lie over each value in a text.

use std::ops::Range;

use super::{Escape, Format, code, format::is_json, guess, records, rules::JSON, script, url, xml, yaml};
use crate::text::ascii;

/// Where a value stands.
#[derive(Clone, Debug)]
pub struct Place {
    /// The innermost first.
    pub(super) layers: Vec<Layer>,
    /// That of the innermost file, to which the first `own_layers` belong.
    format: Format,
    pub own_layers: usize,
    /// The file that a command writes this text to.
    pub file: Option<String>,
    /// The format is a guess, which is no reason to add quotes or to refuse.
    pub(super) guessed: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Layer {
    pub escape: Escape,
    pub quotes: Option<Quotes>,
}

/// The quotes round a string, which are empty if it has none, and those that it could have instead.
#[derive(Clone, Debug)]
pub(super) struct Quotes {
    pub open: Range<usize>,
    pub close: Range<usize>,
    pub choices: Vec<&'static Choice>,
}

/// Other quotes for a string. They will do if the rest of the string has none of the characters that they `change`.
#[derive(Debug)]
pub(super) struct Choice {
    pub mark: &'static str,
    pub escape: Escape,
    pub changes: &'static str,
}

/// A string, field or comment of a text.
pub(super) struct Span {
    /// Without its quotes.
    pub range: Range<usize>,
    pub escape: Escape,
    /// What its text means once that is taken off.
    pub inner: &'static [Escape],
    /// The lengths of its opening and closing quote.
    pub marks: (usize, usize),
    pub choices: &'static [Choice],
}

impl Span {
    pub fn new(range: Range<usize>, escape: Escape) -> Self {
        Self { range, escape, inner: &[], marks: (0, 0), choices: &[] }
    }

    /// With quotes of this length, and those that can take their place.
    pub fn or(self, mark: usize, choices: &'static [Choice]) -> Self {
        Self { marks: (mark, mark), choices, ..self }
    }

    fn layers(&self, view: &str) -> Vec<Layer> {
        let (Range { start, end }, content) = (self.range.clone(), &view[self.range.clone()]);
        let fits = |choice: &&Choice| !content.contains(|c| choice.changes.contains(c));
        let choices: Vec<_> = self.choices.iter().filter(fits).collect();
        let (open, close) = (start - self.marks.0..start, end..end + self.marks.1);
        let quotes = (!choices.is_empty() && close.end <= view.len()).then_some(Quotes { open, close, choices });
        let inner = is_json(content).then_some(JSON).into_iter().chain(self.inner.iter().cloned());
        inner.map(Layer::from).chain([Layer { escape: self.escape.clone(), quotes }]).collect()
    }
}

impl From<Escape> for Layer {
    fn from(escape: Escape) -> Self {
        Self { escape, quotes: None }
    }
}

impl Place {
    pub(super) fn new(format: Format, layers: Vec<Layer>) -> Self {
        Self { own_layers: layers.len(), layers, format, file: None, guessed: false }
    }

    /// The innermost first.
    pub fn escapes(&self) -> impl DoubleEndedIterator<Item = &Escape> + ExactSizeIterator {
        self.layers.iter().map(|layer| &layer.escape)
    }

    /// What `spelled` means in its file, and whether it is spelled there as it should be.
    pub fn read(&self, spelled: &str) -> (String, bool) {
        self.escapes().take(self.own_layers).rev().fold((spelled.into(), true), |(text, proper), escape| {
            escape.read(&text).map_or((text, false), |text| (text, proper))
        })
    }

    /// The same for places in which a value is spelled alike. The store keeps it, only to compare it.
    pub fn kind(&self) -> String {
        format!("{:?} {:?}", self.format, self.escapes().take(self.own_layers).collect::<Vec<_>>())
    }

    /// Whether the two are of one [`Self::kind`].
    pub fn is_like(&self, other: &Self) -> bool {
        (self.format, self.own_layers) == (other.format, other.own_layers) && self.escapes().eq(other.escapes())
    }

    /// Whether nothing but the looks of the text says what its format is.
    pub fn is_guessed(&self) -> bool {
        self.guessed
    }
}

/// The place of each of `values`, which are sorted, apart and not empty. What they hold has no effect on it.
pub fn locate(text: &[u16], values: &[Range<usize>], format: Format) -> Vec<Place> {
    let byte = |(at, unit): (usize, &u16)| match ascii(*unit) {
        0 if at == 0 && *unit == 0xFEFF => b' ',
        0 => b'x',
        byte => byte,
    };
    let mut view: Vec<u8> = text.iter().enumerate().map(byte).collect();
    for value in values {
        view[value.clone()].fill(b'x');
    }
    in_view(&String::from_utf8_lossy(&view), values, format, 0)
}

/// `view` is ASCII, with letters in place of the values. `nesting` counts the scripts that it lies in.
pub(super) fn in_view(view: &str, values: &[Range<usize>], named: Format, nesting: usize) -> Vec<Place> {
    // A table or a page may have a byte order mark, which is a blank here.
    let format = named.by_looks(view.strip_prefix(' ').unwrap_or(view));
    let spans = match format {
        Format::Command | Format::Script => return script::locate(view, values, format, nesting),
        Format::Argument | Format::Url => Vec::new(),
        Format::Unknown => guess::spans(view),
        Format::Env => records::env(view),
        Format::Properties => records::properties(view),
        Format::Csv => records::csv(view),
        Format::Yaml => yaml::spans(view, &[]),
        Format::Compose => yaml::spans(view, const { &[Escape::Doubled('$')] }),
        Format::Xml | Format::Html => xml::spans(view, format == Format::Html),
        Format::Code(language) => code::spans(view, language),
    };
    let span_of = |value: &Range<usize>| {
        let index = spans.partition_point(|span| span.range.end < value.end);
        spans.get(index).filter(|span| span.range.start <= value.start).map(|_| index)
    };
    let mut in_urls = url::parts(view, values, format, nesting).into_iter();
    let mut places = Vec::with_capacity(values.len());
    for together in values.chunk_by(|one, next| span_of(one) == span_of(next)) {
        let span = span_of(&together[0]).map(|index| &spans[index]);
        let shared = span.map(|span| span.layers(view)).unwrap_or_default();
        for value in together {
            let mut layers = shared.clone();
            match (layers.last_mut(), format) {
                (Some(Layer { escape: Escape::YamlPlain { first }, .. }), _) => {
                    *first = span.is_some_and(|span| span.range.start == value.start);
                }
                (None, Format::Code(language)) => layers.extend(code::outside_strings(view, value, language)),
                _ => {}
            }
            // A piece of JSON in a string that begins otherwise.
            if layers.len() == 1 && [":\\\"", ": \\\"", "= \\\""].iter().any(|key| view[..value.start].ends_with(key)) {
                layers.insert(0, JSON.into());
            }
            layers.splice(..0, in_urls.next().flatten().map(|part| Escape::Url(part).into()));
            let guessed = named == Format::Unknown
                && matches!(format, Format::Unknown | Format::Csv | Format::Code(code::Language::Json));
            places.push(Place { guessed, ..Place::new(format, layers) });
        }
    }
    places
}

/// Where the line that holds `at` ends, before its line break.
pub(super) fn line_end(view: &str, at: usize) -> usize {
    view[at..].find(['\n', '\r']).map_or(view.len(), |length| at + length)
}

/// Where the string that begins at `start` ends. `escape` is a backslash, the quote itself or nothing.
pub(super) fn string_end(view: &str, start: usize, close: &str, escape: Option<u8>, multiline: bool) -> usize {
    let (bytes, mut at) = (view.as_bytes(), start);
    while at < bytes.len() && (multiline || bytes[at] != b'\n') {
        let closes = bytes[at..].starts_with(close.as_bytes());
        if Some(bytes[at]) == escape && (!closes || bytes.get(at + 1) == Some(&bytes[at])) {
            at += 1;
        } else if closes {
            break;
        }
        at += 1;
    }
    at.min(bytes.len())
}

//! Street addresses of any country: a house number beside a name, which a type of street or what stands around them
//! shows to be one. The rules in `rules/addresses.toml` have the forms that need no such judgement.

use std::{ops::Range, sync::LazyLock};

use foldhash::HashMap;

use super::{
    Entity,
    fold::{LETTER, SEPARATOR, fold, is_word},
    is_given_name,
    merge::merge_into,
    pattern::Pattern,
    people::{Page, may_be_surname, sections},
    sieve::Sieve,
    validate::tail,
};
use crate::{
    label::Label,
    text::{utf8, utf16},
};

const ADDRESS: Label = Label::fixed("ADDRESS");
const MOST_WORDS: usize = 6;
const LONGEST_WORD: usize = 28;

/// A section of `streets.txt`, which says what each is for.
#[derive(Clone, Copy)]
enum Kind {
    Type,
    Ending,
    English,
    Vague,
    Particle,
    Unit,
    Other,
    Country,
}

const KINDS: [(&str, Kind); 8] = [
    ("type", Kind::Type),
    ("ending", Kind::Ending),
    ("english", Kind::English),
    ("vague", Kind::Vague),
    ("particle", Kind::Particle),
    ("unit", Kind::Unit),
    ("other", Kind::Other),
    ("country", Kind::Country),
];

static WORDS: LazyLock<HashMap<Vec<u16>, u8>> = LazyLock::new(|| {
    let mut words = HashMap::<_, u8>::default();
    for (word, kind) in sections(include_str!("streets.txt"), &KINDS) {
        let plural = matches!(kind, Kind::Vague).then(|| format!("{word}s"));
        plural
            .iter()
            .map(String::as_str)
            .chain([word])
            .for_each(|word| *words.entry(utf16(word)).or_default() |= 1 << kind as u8);
    }
    words
});

/// The last three letters of each ending, folded.
static ENDINGS: LazyLock<Sieve> = LazyLock::new(|| {
    let endings = WORDS.iter().filter(|(_, kinds)| *kinds & 1 << Kind::Ending as u8 != 0);
    endings.filter_map(|(word, _)| Some(fold(word.last_chunk::<3>()?))).collect()
});

fn pattern(source: &str) -> Pattern {
    source.to_owned().into()
}

/// What says that an address follows.
static ANNOUNCES: LazyLock<Pattern> = LazyLock::new(|| {
    pattern(
        r#"(?xi) (^|[^a-z]) ( (addr(ess)?|adres[a-z]{0,2}|ulica|osoite|stra(ss|\x80)e|hausnummer|anschrift|direcci\x80n|domicilio|endere\x80o|morada|indirizzo|street) (\ [a-z]{1,14}){0,4}
        (\ (is|to|with|of|as|ist|lautet|est|es|\x80)\ | [\s"'\\*]{0,4} [:=(|>?] (\ it\ is|e\.g\.)? [\s"'\\*]{0,12})
      | ( (liv(e[sd]?|ing)|resid(e[sd]?|ing)|located|situated|staying|domiciled) \ (at|on) | corner\ of | side\ of
        | wohn(e|t|en|haft)\ (in\ der|in|am|im) | habit(e|ons)(\ au)? | viv(o|e|imos)\ en | mor(o|a)\ n[ao] | abit[oa]\ in | woon[t]?\ (op|aan)(\ de)? | bor\ p\x80 )\  )"#,
    )
});
/// What does so only before a house number.
static SUGGESTS: LazyLock<Pattern> = LazyLock::new(|| {
    pattern(
        r"(?xi) (^|[^a-z]) ( (ship|deliver|mail|sen[dt]|post|return|taxi|cab|ride|mov|com)[a-z]{0,5} (\ [a-z]{1,9}){0,4} \ to:?
      | (meet|pick|drop|office|house|home|flat|property|premises)[a-z]{0,3} (\ [a-z]{1,6}){0,2} \ (at|outside) )\x20",
    )
});
static NOT_POSTAL: LazyLock<Pattern> = LazyLock::new(|| {
    pattern(
        r"(?i)(ip|mac|mail|memory|base|server|host|remote|local|bind|listen|web|wallet|network)[ _-]?addr[^\n]{0,24}",
    )
});
static POSTCODE: LazyLock<Pattern> = LazyLock::new(|| {
    pattern(
        r"\d{4,6}|\d{5}-\d{3,4}|\d{4} ?[A-Z]{2}|\d\d-\d{3}|\d{3} \d\d|\d{4}-\d{3}|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d",
    )
});
static NUMBER_SIGN: LazyLock<Pattern> =
    LazyLock::new(|| pattern(r"(?i),? ((n[o\x81]\.?|nr\.?|n\.\x81?|no:|\#|\x80\.|\x80{3}) ?)?"));

#[derive(Clone, Copy)]
struct Word {
    start: usize,
    end: usize,
    kinds: u8,
    is_capital: bool,
}

impl Word {
    fn at(page: Page, range: Range<usize>) -> Option<Self> {
        let small = |unit: &u16| match *unit {
            0x41..=0x5A | 0xC0..=0xDE | 0x391..=0x3A9 | 0x410..=0x42F => unit + 0x20,
            other => other,
        };
        let (units, mut buffer) = (&page.text[range.clone()], [0; LONGEST_WORD]);
        buffer.iter_mut().zip(units).for_each(|(slot, unit)| *slot = small(unit));
        let (word, first) = (buffer.get(..units.len())?, char::from_u32((*units.first()?).into())?);
        let kinds_of = |word: &[u16]| WORDS.get(word).copied().unwrap_or_default();
        let ending = 1 << Kind::Ending as u8;
        let may_end = word.len() > 5 && ENDINGS.may_hold(&page.view[range.end - 3..], 3);
        let has_ending = may_end && (3..word.len() - 2).rev().take(7).any(|at| kinds_of(&word[at..]) & ending != 0);
        let kinds = kinds_of(word) & !ending | if has_ending { ending } else { 0 };
        // Arabic and Hebrew have no capitals.
        Some(Self {
            start: range.start,
            end: range.end,
            kinds,
            is_capital: first.is_alphabetic() && !first.is_lowercase(),
        })
    }

    fn after(page: Page, start: usize) -> Option<Self> {
        Self::at(
            page,
            start
                ..start
                    + page.view.get(start..)?.iter().take(LONGEST_WORD + 1).take_while(|&&byte| in_word(byte)).count(),
        )
    }

    fn before(page: Page, end: usize) -> Option<Self> {
        let end = end - usize::from(page.view[..end].ends_with(b"."));
        let start = end - tail(&page.view[..end], LONGEST_WORD + 1, |byte| in_word(byte) || byte == b'/').len();
        Self::at(page, start..end).filter(|_| start == 0 || !is_word(page.view[start - 1]))
    }

    fn is(self, kind: Kind) -> bool {
        self.kinds & 1 << kind as u8 != 0
    }

    fn fits(self) -> bool {
        (self.is_capital || self.is(Kind::Particle) || self.is(Kind::Type)) && !self.is(Kind::Unit)
    }

    /// In other scripts every word may be a name, so only a type of street shows one.
    fn has_case(self, page: Page) -> bool {
        !matches!(page.text[self.start], 0x590..0x1E00)
    }

    fn text(self, page: Page) -> String {
        utf8(&page.text[self.start..self.end])
    }
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || matches!(byte, LETTER | b'-' | b'\'')
}

/// Whether the number at `at` is short, and has a capitalised word or CJK text beside it. Every number is asked this.
#[inline]
pub(super) fn may_be_house(view: &[u8], at: usize) -> bool {
    let end = at + view[at..].iter().take(7).take_while(|byte| byte.is_ascii_digit()).count();
    let has_name_before = || {
        let rest = view[..at]
            .strip_suffix(b" ")
            .map(|rest| rest.strip_suffix(b",").or(rest.strip_suffix(b".")).unwrap_or(rest));
        rest.is_some_and(|rest| {
            let word = tail(rest, LONGEST_WORD, in_word);
            let earlier =
                || rest[..rest.len() - word.len()].strip_suffix(b" ").map(|rest| tail(rest, LONGEST_WORD, in_word));
            let is_name = |word: &[u8]| matches!(word, [b'A'..=b'Z' | LETTER, b'a'..=b'z' | LETTER, ..]);
            is_name(word)
                || word.contains(&LETTER)
                || rest.ends_with(&[SEPARATOR])
                || (matches!(word.len(), 1..=6) && earlier().is_some_and(is_name))
        })
    };
    (1..=6).contains(&(end - at))
        && match view[end..] {
            [b'.' | b':', b'0'..=b'9', ..] | [b'%' | b'_', ..] => false,
            [SEPARATOR, ..]
            | [b' ', b'A'..=b'Z' | LETTER, b'a'..=b'z' | LETTER | b'.' | b' ', ..]
            | [b',' | b'A'..=b'Z' | b'a'..=b'z', b' ', b'A'..=b'Z', b'a'..=b'z', ..] => true,
            [b'/', b'0'..=b'9', ..] => {
                matches!(view[end + 1..].iter().take(5).position(|byte| *byte == b' '), Some(1..=3))
            }
            [b',', b' ', b'a'..=b'z', ..] | [b' ', b'b', b'i', b's', b',', ..]
                if view[end..].iter().take(28).any(u8::is_ascii_uppercase) =>
            {
                true
            }
            _ => view[..at].ends_with(&[SEPARATOR]) || has_name_before(),
        }
}

/// Adds to the sorted `entities` the addresses at some `numbers`, and the units and postcodes that follow any.
pub(super) fn add(page: Page, numbers: &[usize], entities: &mut Vec<Entity>) {
    let is_free = |range: &Range<usize>| {
        let mut inside = entities[entities.partition_point(|entity| entity.end <= range.start)..]
            .iter()
            .take_while(|entity| entity.start < range.end);
        inside.all(|entity| entity.label == ADDRESS)
    };
    let mut streets: Vec<_> = numbers
        .iter()
        .filter(|at| is_free(&(**at..**at + 1)))
        .filter_map(|at| street(page, *at))
        .filter(is_free)
        .collect();
    streets.extend(entities.iter().filter(|entity| entity.label == ADDRESS).map(Entity::range));
    let mut found = Vec::new();
    for street in streets {
        let rest = Rest::after(page, street.end);
        // A building's number may stand before a street that has one of its own.
        let number = page.view[..street.start]
            .strip_suffix(b" ")
            .map(|before| tail(before, 7, |byte| byte.is_ascii_digit()).len());
        let start = number.filter(|length| (2..=6).contains(length)).map(|length| street.start - 1 - length);
        let start = start.filter(|start| {
            is_free(&(*start..street.start)) && page.view[..*start].last().is_none_or(|last| b" \n".contains(last))
        });
        let (on_line, below) = rest.unit.map_or((street.end, None), |unit| {
            if page.view[street.end..unit.start].contains(&b'\n') { (street.end, Some(unit)) } else { (unit.end, None) }
        });
        found.extend(
            std::iter::once(start.unwrap_or(street.start)..on_line)
                .chain(below)
                .map(|range| Entity::certain(range, ADDRESS)),
        );
        found.extend(rest.postcode.filter(is_free).map(|range| Entity::certain(range, Label::fixed("ZIP_CODE"))));
    }
    merge_into(entities, found);
}

/// What follows a street.
#[derive(Default)]
struct Rest {
    unit: Option<Range<usize>>,
    postcode: Option<Range<usize>>,
    /// How many words of a town or a region.
    places: usize,
    has_country: bool,
}

impl Rest {
    fn after(page: Page, end: usize) -> Self {
        let (view, mut rest, mut at) = (page.view, Self::default(), end);
        for step in 0..10 {
            // A quoted mail has a mark before each line.
            let gap =
                &view[at..at + view[at..].iter().take(16).take_while(|byte| b" ,.\\\r\n>?-".contains(byte)).count()];
            let is_break = gap.contains(&b'\n') || gap.ends_with(b", ") || gap == b" - ";
            if gap.is_empty()
                || gap == b","
                || (gap.contains(&b'?') && !gap.contains(&b'\n'))
                || (gap == b". " && step > 0)
            {
                break;
            }
            at += gap.len();
            let code = POSTCODE
                .longest(&view[at..])
                .0
                .map(|length| at..at + length)
                .filter(|code| ends_number(view, code.end));
            if let Some(code) = code.filter(|code| rest.postcode.is_none() && !is_year(&view[code.clone()])) {
                let town = Word::after(page, code.end + 1)
                    .filter(|town| town.is_capital && !town.is(Kind::Other) && b" ,".contains(&view[code.end]));
                let is_long = code.len() > 4;
                rest.postcode = (town.is_some()
                    || (rest.places > 0 && (is_long || rest.unit.is_some() || rest.has_country)))
                    .then(|| code.clone());
                at = code.end;
                continue;
            }
            let Some(word) = Word::after(page, at) else { break };
            let number = word.end + view[word.end..].iter().take(3).take_while(|byte| b". #".contains(byte)).count();
            if let Some(end) = house_end(view, number).filter(|_| word.is(Kind::Unit) && step == 0) {
                (rest.unit, at) = (Some(word.start..end), end);
            } else if (word.is_capital || word.is(Kind::Particle))
                && !word.is(Kind::Other)
                && (is_break || step > 0)
                && view.get(word.end) != Some(&b':')
            {
                (rest.places, rest.has_country, at) =
                    (rest.places + 1, rest.has_country || (word.is(Kind::Country) && rest.places > 0), word.end);
            } else {
                break;
            }
        }
        rest
    }

    fn is_telling(&self) -> bool {
        self.postcode.is_some() || (self.unit.is_some() && self.places > 0) || (self.has_country && self.places <= 4)
    }
}

fn is_year(number: &[u8]) -> bool {
    matches!(number, [b'1', b'9', _, _] | [b'2', b'0', _, _])
}

fn ends_number(view: &[u8], end: usize) -> bool {
    !view.get(end).is_some_and(|&next| is_word(next) || b"%_".contains(&next))
        && !matches!(view[end..], [b'.' | b':' | b'-' | b'/' | b',', b'0'..=b'9', ..])
}

/// The end of `12`, `12a`, `12-14` or `12/3`.
fn house_end(view: &[u8], at: usize) -> Option<usize> {
    let digits = |at: usize| at + view[at..].iter().take(6).take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = Some(digits(at)).filter(|end| *end > at)?;
    end += usize::from(view.get(end).is_some_and(u8::is_ascii_alphabetic));
    end = match view[end..] {
        [b'-' | b'/', b'0'..=b'9', ..] => digits(end + 1),
        [b'-', b'A'..=b'Z', ..] => end + 2,
        [b' ', b'b', b'i', b's', b',', ..] => end + 4,
        _ => end,
    };
    ends_number(view, end).then_some(end)
}

fn street(page: Page, at: usize) -> Option<Range<usize>> {
    if page.view[..at].last().is_some_and(|last| b"$/=.+".contains(last))
        || matches!(page.view[..at], [.., b'0'..=b'9', b':'])
    {
        return None;
    }
    east_asian(page, at).or_else(|| {
        let number = at..house_end(page.view, at)?;
        name_first(page, &number).or_else(|| number_first(page, &number))
    })
}

fn is_announced(page: Page, start: usize) -> bool {
    ANNOUNCES.ending(&page.view[..start]).is_some() && NOT_POSTAL.ending(&page.view[..start]).is_none()
}

/// As a letter has its sender: alone on the line under a person's name.
fn is_under_a_name(page: Page, street: &Range<usize>) -> bool {
    let Some(above) = page.view[..street.start].strip_suffix(b"\n").map(|above| above.trim_ascii_end()) else {
        return false;
    };
    let name = tail(above, 40, |byte| in_word(byte) || b" .".contains(&byte));
    let given = Word::after(page, above.len() - name.len()).filter(|word| word.is_capital && word.end < above.len());
    page.view.get(street.end).is_none_or(|next| b"\r\n".contains(next))
        && given.is_some_and(|word| is_given_name(&word.text(page)))
}

fn number_first(page: Page, number: &Range<usize>) -> Option<Range<usize>> {
    let (view, mut words) = (page.view, Vec::<Word>::new());
    let mut at = number.end + usize::from(view.get(number.end) == Some(&b','));
    while let Some(word) =
        Word::after(page, at + 1).filter(|word| view[at] == b' ' && word.fits() && words.len() < MOST_WORDS)
    {
        words.push(word);
        let ends_name = words.len() > 1 && word.is(Kind::English);
        at = word.end + usize::from(view.get(word.end) == Some(&b'.') && word.end - word.start <= 3);
        if ends_name || at >= view.len() {
            break;
        }
    }
    while words.pop_if(|word| !word.is_capital && !word.is(Kind::Type)).is_some() {}
    let (first, last) = (*words.first()?, *words.last()?);
    let is_counted = view[..number.start]
        .strip_suffix(b" ")
        .and_then(|before| Word::before(page, before.len()))
        .is_some_and(|word| word.is(Kind::Other));
    if is_counted
        || words.iter().any(|word| word.is(Kind::Other) && !word.is(Kind::Particle))
        || view.get(last.end) == Some(&b':')
    {
        return None;
    }
    let street = number.start..last.end;
    let is_year = is_year(&view[number.clone()]);
    let is_listed = view[number.end] == b',';
    let is_unusual = || may_be_surname(&first.text(page));
    let has_type = match words[..] {
        [only] => {
            only.is(Kind::Ending)
                && only.end - only.start > 8
                && !is_year
                && !view[..only.end].ends_with(b"ing")
                && is_unusual()
        }
        _ if first.is(Kind::Type) && first.end - first.start > 2 && !first.is(Kind::English) => {
            !view[first.start..].starts_with(b"Gate") && words[1..].iter().any(|word| word.is_capital)
        }
        _ if last.is(Kind::English) => !is_year && !is_listed && is_unusual(),
        [_, _] | [_, _, _] if last.is(Kind::Vague) && !is_year && !is_listed => {
            let is_led = [&b" at "[..], b" to ", b" from ", b" outside ", b"| "]
                .iter()
                .any(|lead| view[..number.start].ends_with(lead));
            (number.len() >= 2 && is_given_name(&first.text(page)))
                || (is_led && is_unusual() && words.iter().all(|word| word.end - word.start > 2))
                || (number.len() >= 3 && !view[..number.end].ends_with(b"00") && words.len() == 2 && is_unusual())
        }
        _ => false,
    };
    let is_named = words.len() > 1 || is_unusual();
    let is_placed = || {
        let is_suggested = || number.len() > 1 && !is_year && SUGGESTS.ending(&view[..number.start]).is_some();
        is_announced(page, number.start)
            || (!is_listed
                && (Rest::after(page, street.end).is_telling()
                    || is_suggested()
                    || (!is_year && is_under_a_name(page, &street))))
    };
    (has_type || (is_named && first.has_case(page) && is_placed())).then_some(street)
}

fn name_first(page: Page, number: &Range<usize>) -> Option<Range<usize>> {
    let (view, mut words) = (page.view, Vec::<Word>::new());
    let mut at = number.start - NUMBER_SIGN.ending(&view[..number.start])?;
    while let Some(word) =
        Word::before(page, at).filter(|word| word.fits() && (word.end == at || word.end - word.start <= 4))
    {
        words.push(word);
        let starts_name = words.len() > 1 && word.is(Kind::Type);
        if starts_name || words.len() == MOST_WORDS || !view[..word.start].ends_with(b" ") {
            break;
        }
        at = word.start - 1;
    }
    while words.pop_if(|word| !word.is_capital && !word.is(Kind::Type)).is_some() {}
    let (last, first) = (*words.first()?, *words.last()?);
    let unit = Word::after(page, number.end + 1).filter(|word| view[number.end] == b' ' && word.is(Kind::Other));
    if number.len() > 6 || last.is(Kind::Other) || unit.is_some() || !words.iter().any(|word| word.is_capital) {
        return None;
    }
    let is_year = is_year(&view[number.clone()]);
    let is_english = |word: Word| {
        word.is(Kind::English)
            || matches!(&view[word.start..word.end], b"Gate" | b"Al" | b"R" | b"U" | b"CD" | b"SK" | b"Tee")
    };
    if words.len() > 1
        && first.is(Kind::Type)
        && !is_english(first)
        && (first.is_capital || first.end - first.start > 1)
    {
        return Some(first.start..number.end);
    }
    if words.len() > 1 && last.is(Kind::Type) && !is_english(last) && !is_year {
        let name = words.iter().take(3).take_while(|word| word.is_capital || word.start == last.start).last()?;
        return Some(name.start..number.end);
    }
    let is_unusual = || may_be_surname(&last.text(page));
    if last.is(Kind::Ending)
        && !is_year
        && !view[..last.end].ends_with(b"ing")
        && !view[..last.end].ends_with(b"tie")
        && is_unusual()
    {
        return Some(last.start..number.end);
    }
    // A sentence or a line may start with a capital that is no part of the name.
    let first = words.iter().rfind(|word| {
        word.is_capital && (word.is(Kind::Particle) || word.is(Kind::Vague) || may_be_surname(&word.text(page)))
    })?;
    let street = first.start..number.end;
    let type_follows = || {
        Word::after(page, number.end + 1)
            .is_some_and(|word| view[number.end] == b' ' && matches!(&view[word.start..word.end], b"street" | b"St"))
    };
    let is_placed = || {
        let rest = Rest::after(page, number.end);
        rest.is_telling()
            || is_under_a_name(page, &street)
            || (rest.places > 0 && SUGGESTS.ending(&view[..first.start]).is_some())
    };
    (!is_year
        && (type_follows() || is_announced(page, first.start) || (is_unusual() && first.has_case(page) && is_placed())))
    .then_some(street)
}

/// Chinese, Japanese and Korean name the street or the block in signs of their own.
fn east_asian(page: Page, at: usize) -> Option<Range<usize>> {
    static STREET: LazyLock<regex::Regex> = LazyLock::new(|| {
        let number = "(?:[0-9０-９一二三四五六七八九十]+)";
        let name = r"[\p{Han}\p{Katakana}ー--[在到是于於往至去的址所区區市县縣省都府県]]";
        let chinese = format!(
            "({name}{{1,8}}(?:路|街|大道|道|巷|胡同|弄)[东西南北中東]?(?:{number}[段巷弄])* ?{number}(?:[-之]{number})? ?[号號](?:{number}(?:号楼|[楼樓室栋幢层座]|单元))*)"
        );
        let japanese =
            format!("({name}{{1,8}}{number}(?:丁目{number}(?:(?:番地?|[-－ー−]){number}?)*号?|番地{number}?))");
        let short_japanese =
            format!("[区市町村]({name}(?:{name}|[がのしヶ]){{0,7}}{number}(?:[-－ー−]{number}){{1,2}})");
        let korean = format!(
            r"[시구군동읍면:] (\p{{Hangul}}{{1,10}}{number}?(?:[로길](?: ?{number}번?길)? ?{number}(?:-{number})?|[동리] {number}-{number}))"
        );
        regex::Regex::new(&[chinese, japanese, short_japanese, korean].join("|")).expect("the tests run it")
    });
    const REACH: usize = 24;
    let near = at.saturating_sub(REACH)..page.text.len().min(at + REACH);
    let has_sign = |unit: &u16| {
        *unit > 0x7F
            && char::from_u32((*unit).into()).is_some_and(|sign| "路街道巷同弄丁番区市町村로길동리".contains(sign))
    };
    let text =
        page.text[near.start..near.end.min(at + 4)].iter().any(has_sign).then(|| utf8(&page.text[near.clone()]))?;
    let units = |bytes: usize| near.start + text[..bytes].encode_utf16().count();
    let streets = STREET.captures_iter(&text).filter_map(|found| found.iter().skip(1).flatten().next());
    streets.map(|street| units(street.start())..units(street.end())).find(|street| street.contains(&at))
}

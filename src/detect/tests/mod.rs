mod fields;
mod keys;
mod passwords;
mod people;
mod spelling;
mod streets;

use std::collections::HashSet;

use super::{Entity, Source, fold, is_word, merge, rule::RULES, scan};
use crate::label::Label;

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn rewrite(text: &[u16], replace: impl Fn(&Entity, &str) -> String) -> String {
    let mut output = String::new();
    let mut at = 0;
    for entity in scan(text) {
        output += &String::from_utf16_lossy(&text[at..entity.start]);
        output += &replace(&entity, &String::from_utf16_lossy(&text[entity.range()]));
        at = entity.end;
    }
    output + &String::from_utf16_lossy(&text[at..])
}

/// Names are left unmarked: they have tests of their own, and stand beside the values in many others.
fn mark(text: &str) -> String {
    rewrite(&utf16(text), |entity, value| if is_name(entity) { value.into() } else { format!("«{value}»") })
}

fn is_name(entity: &Entity) -> bool {
    entity.label.as_str() == "PERSON"
}

fn redact(text: &str) -> String {
    rewrite(&utf16(text), |entity, _| format!("[{}_1]", entity.label))
}

fn examples() -> impl Iterator<Item = String> {
    RULES.iter().flat_map(|rule| &rule.examples).map(|example| example.replace(['«', '»'], ""))
}

/// Texts with each value between `«` and `»`, from a file that has one on each line, with `⏎` and `⇥` for what they show.
fn cases(file: &str) -> impl Iterator<Item = String> {
    file.lines().map(|line| line.replace('⏎', "\n").replace('⇥', "\t"))
}

/// `text` as a tool's result holds it.
fn in_json(text: &str) -> String {
    serde_json::json!({ "output": text }).to_string()
}

#[test]
fn every_rule_finds_its_examples() {
    let mut faults = Vec::new();
    for rule in RULES.iter() {
        for example in &rule.examples {
            let text = example.replace(['«', '»'], "");
            let expected = if *example == text { format!("«{text}»") } else { example.clone() };
            if mark(&text) != expected
                || scan(&utf16(&text)).iter().any(|entity| entity.label != rule.label && !is_name(entity))
            {
                faults.push(format!("{}: {} as {}", rule.id, mark(&text), redact(&text)));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn counter_examples_are_left_alone() {
    let texts = RULES.iter().flat_map(|rule| &rule.counter_examples);
    let faults: Vec<_> = texts.map(|text| mark(text)).filter(|marked| marked.contains('«')).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_rule_is_complete() {
    let mut ids = HashSet::new();
    for rule in RULES.iter() {
        let id = &rule.id;
        assert!(ids.insert(id), "{id} is used twice");
        assert!(!rule.examples.is_empty() && !rule.counter_examples.is_empty(), "{id} needs both kinds of example");
        assert!(rule.references.iter().all(|url| url.starts_with("https://")), "{id} cites something other than a URL");
        assert!(rule.intro.is_none() || !rule.anchors.is_empty(), "{id} needs an anchor for its intro");
        assert!(rule.anchors.len() == 1 || rule.anchors.iter().all(|anchor| anchor.len() > 2), "{id}: short anchor");
        assert_eq!(rule.pattern.longest(b"").0, None, "{id} matches nothing at all");
        let is_fake = |example: &String| example.to_uppercase().contains("FAKE");
        assert!(!rule.label.is_secret() || rule.examples.iter().all(is_fake), "{id} has a key that could be real");
    }
}

#[test]
fn redacted_text_holds_nothing_new() {
    for text in examples() {
        let text = utf16(&text);
        let numbered = rewrite(&text, |entity, _| format!("[{}_1]", entity.label));
        let hashed = rewrite(&text, |entity, _| format!("[{}_424242424242]", entity.label));
        let masked = rewrite(&text, |_, value| "*".repeat(value.len()));
        for redacted in [numbered, hashed, masked] {
            assert_eq!(mark(&redacted), redacted);
        }
    }
}

#[test]
fn values_are_found_inside_json_strings() {
    let differs = |text: &String| {
        let json = serde_json::json!({ "output": format!("ok\n{text}\n") }).to_string();
        let parsed: serde_json::Value = serde_json::from_str(&redact(&json)).unwrap();
        parsed["output"] != format!("ok\n{}\n", redact(text))
    };
    assert_eq!(examples().filter(differs).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn spliced_examples_give_ordered_entities_and_valid_json() {
    let marked = [passwords::HIDDEN, fields::ODD_TABLES].into_iter().flat_map(cases);
    let texts = examples().chain(marked.map(|text| text.replace(['«', '»'], "")));
    let mut pieces: Vec<_> = texts.map(|text| text.chars().collect::<Vec<_>>()).collect();
    pieces.extend(["😀\0\\", "\"'`\\", "password=\"", "token: '"].repeat(20).iter().map(|text| text.chars().collect()));
    let mut seed = 1_usize;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        (seed >> 16) % limit
    };
    for _ in 0..10_000 {
        let [key, first, second] = [(); 3].map(|()| {
            let mut text = String::new();
            for _ in 0..3 {
                let piece = &pieces[below(pieces.len())];
                let cut = below(piece.len());
                text.extend([&piece[..cut], &piece[cut..], piece][below(3)]);
            }
            text
        });
        let entities = scan(&utf16(&first));
        assert!(entities.windows(2).all(|pair| pair[0].end <= pair[1].start), "{first}");
        assert!(!mark(&first).contains(char::REPLACEMENT_CHARACTER), "{first}");
        let json = serde_json::json!({ key: [first, second] }).to_string();
        assert!(serde_json::from_str::<serde_json::Value>(&redact(&json)).is_ok(), "{}", mark(&json));
    }
}

#[test]
fn offsets_count_lone_surrogates_and_nuls() {
    let text = [&[0xD800, 0, 0xDC00][..], &utf16("😀ann@example.com"), &[0xD800]].concat();
    assert_eq!(scan(&text), [Entity::certain(5..20, Label::new("email"))]);
}

#[test]
fn only_birth_dates_and_public_addresses_are_not_routine() {
    let is_routine = |text| scan(&utf16(text)).last().unwrap().routine;
    for text in [
        "due 2020-01-15",
        "born 1990-01-15, hired 2020-01-15",
        "127.0.0.1",
        "192.168.1.9",
        "0.0.0.0",
        "255.255.255.0",
        "fe80::1",
    ] {
        assert!(is_routine(text), "{text}");
    }
    for text in ["born on January 15, 2000", "DOB: 01/15/1990", r#"{"date_of_birth":"1990-01-15"}"#, "203.0.113.7"] {
        assert!(!is_routine(text), "{text}");
    }
}

#[test]
fn versions_and_calls_are_no_addresses() {
    assert_marks([
        "opencv-python-4.10.0.84.tar.gz",
        "linux 5.15.153.1",
        "y = W@x.reshape(3)",
        "pkg@1.0.0-beta.rc",
        "«a@example.org»(work)",
    ]);
}

#[test]
fn folding_keeps_one_byte_for_each_unit() {
    let view = fold(&utf16("Ａ\u{a0}é中😀"));
    assert_eq!(&view[..2], b"A ");
    assert_eq!(view.into_iter().map(is_word).collect::<Vec<_>>(), [true, false, true, false, false, false]);
}

#[test]
fn overlapping_entities_are_covered_under_the_surest_label() {
    let guess = Entity { confidence: 0.6, source: Source::Model, ..Entity::certain(0..12, Label::new("person")) };
    let date = Entity { routine: true, ..Entity::certain(8..14, Label::new("date")) };
    let neighbour = Entity::certain(14..20, Label::new("email"));
    let merged = merge(vec![neighbour.clone(), date, guess]);
    assert_eq!(merged, [Entity::certain(0..14, Label::new("date")), neighbour]);
}

/// Checks that exactly the values between `«` and `»` are found.
fn assert_marks<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) {
    let marked = texts.into_iter().map(|text| (mark(&text.as_ref().replace(['«', '»'], "")), text));
    let faults: Vec<_> = marked.filter(|(found, text)| found != text.as_ref()).map(|(found, _)| found).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

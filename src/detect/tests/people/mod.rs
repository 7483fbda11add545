//! Each file has a text on each line, with exactly the names in it between `«` and `»`.

use super::{cases, in_json, is_name, rewrite, scan, utf16};
use crate::detect::{is_given_name, is_well_known};

const FILES: [&str; 3] = [include_str!("mail.txt"), include_str!("records.txt"), include_str!("kept.txt")];

fn assert_names(texts: impl Iterator<Item = String>) {
    let mark = |text: &str| {
        let unmarked = utf16(&text.replace(['«', '»'], ""));
        rewrite(&unmarked, |entity, value| if is_name(entity) { format!("«{value}»") } else { value.into() })
    };
    let faults: Vec<_> = texts.filter_map(|text| Some(mark(&text)).filter(|found| *found != text)).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

fn all() -> impl Iterator<Item = String> {
    FILES.into_iter().flat_map(cases)
}

#[test]
fn names_are_found_by_their_layout_and_nothing_else_is() {
    assert_names(all());
}

#[test]
fn names_are_found_inside_a_json_string() {
    assert_names(all().map(|text| in_json(&text)));
}

#[test]
fn names_are_found_behind_line_numbers() {
    let number =
        |text: String| text.lines().zip(1..).map(|(line, at)| format!("{at:6}\t{line}")).collect::<Vec<_>>().join("\n");
    assert_names(all().filter(|text| !text.starts_with(' ')).map(number));
}

#[test]
fn a_text_may_be_cut_off_anywhere() {
    for text in all().flat_map(|text| [in_json(&text), text]).map(|text| utf16(&text.replace(['«', '»'], ""))) {
        for cut in 0..text.len() {
            for part in [&text[..cut], &text[cut..]] {
                assert!(scan(part).iter().all(|entity| entity.start < entity.end && entity.end <= part.len()));
            }
        }
    }
}

#[test]
fn the_lists_ignore_case_and_accents() {
    assert!(["JOSÉ", "Łukasz", "will", "Jean-Luc"].into_iter().all(is_given_name));
    assert!(!is_given_name("Table"));
    assert!(["abraham lincoln", "President John F Kennedy's"].into_iter().all(is_well_known));
    assert!(!is_well_known("Tom Okonski"));
}

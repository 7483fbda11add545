use std::{env, fs};

use serde_json::{Value, json};

use super::{Match, Policies, vocabulary::RULES};
use crate::{config::Sensitivity, detect::scan};

fn policies(settings: Value) -> Policies {
    Policies::new(&serde_json::from_value(settings).unwrap())
}

fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn message(policies: &Policies, text: &str) -> Option<Match> {
    policies.message(&units(text), &scan(&units(text)), None)
}

fn result(policies: &Policies, text: &str, paths: &[&str]) -> Option<String> {
    let paths: Vec<_> = paths.iter().map(|&path| path.into()).collect();
    policies.result(&units(text), &scan(&units(text)), &paths).map(|found| found.rule)
}

#[test]
fn shipped_rules_match_their_examples_and_no_counter_example() {
    let policies = policies(json!({}));
    let mut wrong = Vec::new();
    for rule in RULES.iter() {
        assert!(!rule.examples.is_empty() && !rule.counter_examples.is_empty(), "{}", rule.name);
        wrong.extend(rule.examples.iter().filter(|text| message(&policies, text).is_none_or(|m| m.rule != rule.name)));
        wrong.extend(rule.counter_examples.iter().filter(|text| message(&policies, text).is_some()));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn users_add_change_and_switch_off_rules() {
    let policies = policies(json!({ "rules": [
        { "name": "health_data", "enabled": false },
        { "name": "legal_matters", "sensitivity": "public" },
        { "name": "employee_data", "sensitivity": "internal", "labels": ["email"] },
        { "name": "merger", "patterns": ["projekt möwe"], "sensitivity": "critical" },
    ]}));
    let level = |text| message(&policies, text).map(|found| found.sensitivity);
    assert_eq!(level("I was arrested, and I have diabetes"), None);
    assert_eq!(level("Write to ann@example.com"), Some(Sensitivity::Internal));
    assert_eq!(level("My SSN is 219-09-9999, for Projekt Möwe"), Some(Sensitivity::Critical));
    assert_eq!(result(&policies, "Projekt Möwe", &["plan.txt"]).as_deref(), Some("merger"));
}

#[test]
fn a_note_needs_no_subject() {
    let (policies, note) = (policies(json!({})), units("- Diagnosed with type 2 diabetes in 2021"));
    assert!(policies.memory(&note, &[]).is_some());
    assert_eq!(policies.memory(&units("- Researching diabetes for an article"), &[]), None);
}

#[test]
fn records_of_people_match_as_they_are_and_inside_json() {
    let policies = policies(json!({}));
    let far_down = format!("id,diagnosis,contact\n{}2,flu,ann@example.com", "1,flu,\n".repeat(500));
    for text in [
        "Patient: Jane Doe\nStarted chemotherapy in May.",
        "name,annual_salary\nKofi Mensah,91000",
        r#"[{"name": "Kofi Mensah", "salary": 91000}]"#,
        "- name: Kofi Mensah\n  diagnosis: flu",
        "src/a.rs:1:fn main() {}\nhr/notes.txt:4:ann@example.com was fired",
        &far_down,
    ] {
        assert!(result(&policies, text, &[]).is_some(), "{text}");
        assert!(result(&policies, &json!({ "text": text }).to_string(), &[]).is_some(), "{text}");
        assert!(result(&policies, text, &["~/docs/people.txt"]).is_some(), "{text}");
    }
}

#[test]
fn a_result_without_an_identifier_matches_only_when_strict() {
    let text = "She has cancer.";
    assert_eq!(result(&policies(json!({})), text, &["a.txt"]), None);
    assert!(result(&policies(json!({ "toolResults": "strict" })), text, &["a.txt"]).is_some());
}

#[test]
fn an_ordinary_web_page_stays_public() {
    let page = "Dr Sarah Lee treats diabetes. Her own cancer led her here. Write to slee@example.com.";
    assert_eq!(result(&policies(json!({ "toolResults": "strict" })), page, &["https://example.com/team"]), None);
}

#[test]
fn a_record_matches_whatever_its_other_keys_are_called() {
    for key in ["expected_discharge", "expect", "must_call"] {
        let record = format!(r#"{{"name":"Kofi Mensah","diagnosis":"flu","{key}":"May"}}"#);
        assert_eq!(result(&policies(json!({})), &record, &[]).as_deref(), Some("health_data"), "{key}");
    }
}

/// A file as `read`, `cat`, `grep` and `git diff` show it, with the paths that the call names.
fn views<'a>(path: &'a str, text: &str) -> [(String, Vec<&'a str>); 5] {
    let prefixed = |prefix: &str| text.lines().flat_map(|line| [prefix, line, "\n"]).collect::<String>();
    [
        (text.into(), vec![path]),
        (json!({ "text": text }).to_string(), vec![path]),
        (text.into(), vec![]),
        (format!("diff --git a/{path} b/{path}\n{}", prefixed("+")), vec![]),
        (prefixed(&format!("{path}:1:")), vec![]),
    ]
}

#[test]
fn a_list_of_patients_matches_in_any_folder_and_inside_a_program() {
    let table = "name,diagnosis\nKofi Mensah,flu\nAma Owusu,asthma";
    let mut missed = Vec::new();
    for (path, text) in [
        ("src/patients.csv", table),
        ("tests/fixtures/ward.txt", "Patient: Jane Doe\nStarted chemotherapy in May."),
        ("docs/ward.md", "| Name | Diagnosis |\n| --- | --- |\n| Kofi Mensah | flu |"),
        ("list", &format!("#!/bin/sh\n{table}")),
        ("load.sh", &format!("#!/bin/sh\ncat > ward.csv <<EOF\n{table}\nEOF")),
        ("load.sh", "#!/bin/sh\n# Patient: Jane Doe\n# Started chemotherapy in May"),
        ("load.sh", "#!/bin/sh\nadd kofi@example.com diabetes"),
        ("src/ward.js", "export const ward = [\n  { name: \"Kofi Mensah\", diagnosis: \"flu\" },\n];"),
        ("tests/ward.py", "from ward import admit\nadmit({'name': 'Kofi Mensah', 'diagnosis': 'flu'})"),
        ("src/ward.rs", "fn main() {\n    add(\"219-09-9999\", \"diabetes\");\n}"),
        ("ward.toml", "[[patient]]\nname = \"Kofi Mensah\"\ndiagnosis = \"flu\""),
    ] {
        // What grep puts before each line breaks a table's header, in any file.
        let shown = views(path, text).into_iter().take(if text.contains(['|', 'A']) { 4 } else { 5 });
        missed.extend(shown.filter(|(text, paths)| result(&policies(json!({})), text, paths).is_none()));
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn the_users_own_patterns_and_labels_match_in_source_code() {
    for rule in [json!({ "name": "own", "patterns": ["ward \\d"] }), json!({ "name": "own", "labels": ["email"] })] {
        let policies = policies(json!({ "rules": [rule] }));
        for (text, paths) in views("src/a.rs", "fn main() {\n    call(\"Ward 7\", \"ann@example.com\");\n}") {
            assert_eq!(result(&policies, &text, &paths).as_deref(), Some("own"), "{text}");
        }
    }
}

#[test]
fn code_about_a_private_topic_stays_public_without_a_record() {
    let policies = policies(json!({ "toolResults": "strict" }));
    for (path, text) in [
        ("a.ts", "import { db } from './db';\ntype Patient = {\n  name: string;\n  diagnosis: string;\n};"),
        (
            "a.py",
            "def pay(\n    name, salary,\n    bonus, rate,\n):\n    \"\"\"I raise my salary.\"\"\"\nfrom a import b",
        ),
        ("a.js", "// By ann@example.com\n// Finds the insulin for a meal.\nconst ratio = 10;"),
        ("a.js", "const app = { name: \"Clinic Desk\" };\nconst row = { diagnosis: form.diagnosis };"),
    ] {
        for (text, paths) in views(path, text) {
            assert_eq!(result(&policies, &text, &paths), None, "{text}");
        }
    }
}

#[test]
fn a_page_in_docs_is_a_programs_manual_only_with_code_in_it() {
    let page = "Write to ann@example.com.\nThe first\nsymptom\nis\na\nlong\nwait.\n";
    assert!(result(&policies(json!({})), page, &["docs/a.md"]).is_some());
    assert_eq!(result(&policies(json!({})), &format!("{page}```sh\nls\n```"), &["docs/a.md"]), None);
}

/// Prints the files of `FILES`, a list of paths, that would keep a session local once a tool has read their start.
#[test]
#[ignore = "a measurement, for docs/figures.md"]
fn source_figures() {
    let policies = policies(json!({}));
    let list = fs::read_to_string(env::var("FILES").unwrap()).unwrap();
    let (mut read, mut local) = (0, 0);
    for (path, text) in list.lines().filter_map(|path| Some((path, fs::read_to_string(path).ok()?))) {
        read += 1;
        if let Some(rule) = result(&policies, &text.chars().take(50_000).collect::<String>(), &[path]) {
            local += 1;
            println!("{rule} {path}");
        }
    }
    println!("{local} of {read} files are local");
    assert!(read > 0);
}

//! Slices of files, documents and pictures.

use std::{fs, path::Path};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde_json::json;

use super::Agent;
use crate::engine::{Attachment, Part, Prepared, Replacement, Request};

const PEOPLE: &str = "name,ssn,password\nMarta Reyes,536228170,wrenTide42\nLi Page,412557731,kilnMarsh77\n";

pub fn document(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("__test__/documents").join(name)).unwrap()
}

fn with_people() -> Agent {
    let agent = Agent::in_openclaw(json!({}), json!({}));
    fs::create_dir(agent.workspace().join("hr")).unwrap();
    agent.save("hr/people.csv", PEOPLE);
    agent
}

fn exec(agent: &mut Agent, command: &str, output: &str) -> String {
    agent.result("exec", &json!({ "command": command }), output)
}

fn attached(agent: &Agent, bytes: &[u8]) -> Prepared {
    let attachments = Some(vec![Attachment { data: STANDARD.encode(bytes), name: Some("for ann@example.org".into()) }]);
    let (session, run) = (agent.run.session.clone(), Some(agent.run.clone()));
    let request = Request { session, run, model: "cloud/big".into(), attachments, ..Request::default() };
    agent.engine.prepare_request(request, &agent.models).unwrap()
}

/// The words that take an attachment's place, or the media type of the picture that does.
fn replaced(agent: &Agent, bytes: &[u8]) -> Option<String> {
    attached(agent, bytes).replacements.pop().map(|replacement| match replacement {
        Replacement::Text { text, .. } => text.to_string(),
        Replacement::Picture { media_type, data, .. } => {
            assert!(memchr::memmem::find(&STANDARD.decode(data).unwrap(), b"Marta").is_none());
            media_type
        }
    })
}

#[test]
fn every_slice_of_a_table_is_hidden() {
    for (command, output) in [
        ("tail -n 1 hr/people.csv", "Li Page,412557731,kilnMarsh77"),
        ("cut -d, -f2,3 hr/people.csv | sort | head -1", "412557731,kilnMarsh77"),
        ("cd hr && grep -n Li people.csv", "3:Li Page,412557731,kilnMarsh77"),
        ("grep -rh Li .", "Li Page,412557731,kilnMarsh77"),
        ("grep -r Li", "hr/people.csv:Li Page,412557731,kilnMarsh77"),
        ("awk -F, 'NR==3 {print $2 \" has \" $3}' hr/*.csv", "412557731 has kilnMarsh77"),
        ("python3 -c \"print(open('hr/people.csv').readlines()[2:])\"", "['Li Page,412557731,kilnMarsh77\\n']"),
        ("git diff -U0", "+++ b/hr/people.csv\n@@ -2,0 +3 @@\n+Li Page,412557731,kilnMarsh77"),
    ] {
        let seen = exec(&mut with_people(), command, output);
        assert!(
            seen.contains("[SSN_1]") && seen.contains("[SECRET_1]") && !seen.contains("Li Page"),
            "{command}: {seen}"
        );
    }
    let page =
        with_people().result("read", &json!({ "path": "hr/people.csv", "offset": 3 }), "Li Page,412557731,kilnMarsh77");
    assert_eq!(page, "[PERSON_1],[SSN_1],[SECRET_1]");
}

#[test]
fn a_files_values_stay_known_but_its_names_do_not_hide_words() {
    let mut agent = with_people();
    exec(&mut agent, "cut -d, -f2 hr/people.csv > /dev/null", "");
    assert_eq!(exec(&mut agent, "./report", "class Reyes {} // 412557731"), "class Reyes {} // [SSN_1]");
    assert_eq!(exec(&mut agent, "./surnames", "Reyes\n"), "[PERSON_1]\n");
}

#[test]
fn a_file_is_read_again_once_it_has_changed_and_before_a_call_changes_it() {
    let mut agent = with_people();
    exec(&mut agent, "wc -l hr/people.csv", "3");
    agent.save("hr/people.csv", &format!("{PEOPLE}Bo Lee,289443016,x\n"));
    let command = "sed -i 1d hr/people.csv; tail -1 hr/people.csv";
    agent.call("exec", &json!({ "command": command }));
    agent.save("hr/people.csv", "Bo Lee,289443016,x\n");
    assert_eq!(exec(&mut agent, command, "Bo Lee,289443016,x"), "[PERSON_1],[SSN_1],x");
}

#[test]
fn the_middle_of_a_private_key_is_hidden() {
    let (mut agent, line) = (with_people(), "RkFLRW5vdExpdmVGQUtFbm90TGl2ZQFAKE0notLive");
    agent.save("a.pem", &format!("-----BEGIN PRIVATE KEY-----\nAAAA{line}\n{line}\n-----END PRIVATE KEY-----\n"));
    assert_eq!(exec(&mut agent, "sed -n 3p a.pem", line), "[SECRET_1]");
}

#[test]
fn utf16_from_a_tool_is_hidden_like_any_text() {
    let bytes: Vec<_> = format!("\u{feff}{PEOPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let misread = String::from_utf8_lossy(&bytes);
    let hidden = "name,ssn,password\n[PERSON_1],[SSN_1],[SECRET_1]\n[PERSON_2],[SSN_2],[SECRET_2]\n";
    assert_eq!(exec(&mut with_people(), "./export", &misread), hidden);
    assert_eq!(
        with_people().sent(&json!(misread).to_string(), Part::RawResult).replace('\u{fffd}', ""),
        json!(hidden).to_string()
    );
    assert_eq!(
        exec(&mut with_people(), "find -print0", "./a.c\0./b.c\0./c.c\0./d.c\0"),
        "./a.c\0./b.c\0./c.c\0./d.c\0"
    );
}

#[test]
fn a_document_that_a_tool_prints_comes_as_its_text_unless_the_host_refused() {
    for name in ["letter.pdf", "letter.docx", "mail.eml"] {
        let (mut agent, bytes) = (with_people(), document(name));
        fs::write(agent.workspace().join(name), &bytes).unwrap();
        let seen = agent.result("read", &json!({ "path": name }), &String::from_utf8_lossy(&bytes));
        assert!(seen.contains("[CREDIT_CARD_1]") && seen.contains("lease starts") && !seen.contains("8170"), "{seen}");
        assert_eq!(agent.result("read", &json!({ "path": name }), "Permission denied"), "Permission denied");
    }
}

#[test]
fn a_cloud_model_gets_an_attached_documents_text_or_why_not() {
    let agent = with_people();
    let text = replaced(&agent, &document("tenants.xlsx")).unwrap();
    assert!(text.contains("for [EMAIL_1]:") && text.contains("[EMAIL_2],[SSN_1],[CREDIT_CARD_1],[DATE_1]"), "{text}");
    assert!(
        replaced(&agent, &document("locked.pdf"))
            .unwrap()
            .contains("withheld this attachment, because it is encrypted")
    );
    assert_eq!(agent.trail("unread").len(), 1);
}

#[test]
fn a_picture_that_was_not_read_is_withheld_until_the_owner_approves_it() {
    for settings in [json!({}), json!({ "media": { "images": "ask" } })] {
        let (agent, photo) = (Agent::in_openclaw(settings, json!({})), document("photo.jpg"));
        let words = replaced(&agent, &photo).unwrap();
        assert_eq!(replaced(&agent, &photo).unwrap(), words);
        agent.say(words.split('`').find_map(|part| part.strip_prefix("/fogclaw ")).unwrap());
        assert_eq!(replaced(&agent, &photo).unwrap(), "image/jpeg");
    }
}

#[test]
fn each_setting_for_pictures_holds() {
    let with = |images: &str, is_routed: bool| {
        let router = json!({ "enabled": is_routed, "local": "local/small" });
        Agent::in_openclaw(json!({ "media": { "images": images }, "router": router }), json!({}))
    };
    let photo = document("photo.jpg");
    assert_eq!(replaced(&with("allow", false), &photo), None);
    assert!(replaced(&with("block", false), &photo).unwrap().contains("withheld"));
    assert!(replaced(&with("local", false), &photo).unwrap().contains("the router is off"));
    let agent = with("local", true);
    agent.engine.check_recording(&agent.run.session, "openai").unwrap();
    let prepared = attached(&agent, &photo);
    assert_eq!((&*prepared.model, prepared.replacements.len()), ("local/small", 0));
    assert!(agent.engine.check_recording(&agent.run.session, "openai").is_err());
}

#[test]
fn a_document_is_routed_by_what_it_says() {
    let agent = Agent::in_openclaw(json!({ "router": { "enabled": true, "local": "local/small" } }), json!({}));
    assert_eq!(attached(&agent, b"name,diagnosis\nKofi Mensah,flu\n").model, "local/small");
}

#[test]
fn a_document_that_a_search_passed_over_is_read_when_it_is_named() {
    let mut agent = with_people();
    fs::write(agent.workspace().join("tenants.xlsx"), document("tenants.xlsx")).unwrap();
    fs::remove_file(agent.workspace().join("hr/people.csv")).unwrap();
    exec(&mut agent, "grep -r North .", "nothing");
    assert_eq!(exec(&mut agent, "in2csv tenants.xlsx | tail -n 1", "North,412557731"), "North,[SSN_1]");
}

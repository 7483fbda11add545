//! The owner's verbs.

use std::{fs, path::Path};

use serde_json::json;

use super::Agent;
use crate::{
    engine::{Answer, Ending, Part, trails},
    text::utf16,
};

const KEY: &str = "ghp_FAKEnotLiveFAKEnotLiveFAKEnotLive0000";

fn agent() -> Agent {
    Agent::in_openclaw(json!({ "guardian": { "enabled": true, "model": "none" } }), json!({}))
}

/// The files under a folder that hold a text, in any case, as UTF-8 or UTF-16.
fn files_with(folder: &Path, text: &str) -> Vec<String> {
    let wide: Vec<_> = utf16(text).iter().flat_map(|unit| unit.to_le_bytes()).collect();
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let holds =
            |bytes: &[u8]| fs::read(&path).unwrap().windows(bytes.len()).any(|it| it.eq_ignore_ascii_case(bytes));
        if path.is_dir() {
            found.extend(files_with(&path, text));
        } else if holds(text.as_bytes()) || holds(&wide) {
            found.push(path.display().to_string());
        }
    }
    found
}

#[test]
fn a_hidden_name_is_hidden_in_its_parts_and_spellings_and_its_file_still_opens() {
    let mut agent = agent();
    assert_eq!(agent.sent("Ask Tom Baker", Part::Prompt), "Ask Tom Baker");
    assert!(agent.say("hide “Tom Baker”").starts_with("`Tom Baker` is hidden"));
    assert_eq!(agent.request().1, ["Ask [HIDDEN_NAME_1]"]);
    agent.start_afresh(Ending::Reset);
    assert_eq!(agent.result("exec", &json!({ "command": "ls" }), "tom_baker.pdf"), "[HIDDEN_NAME_1].pdf");
    assert_eq!(agent.call("read", &json!({ "path": "[HIDDEN_NAME_1].pdf" })).1["path"], "tom_baker.pdf");
    for text in [
        "Tom's",
        "BAKER, TOM",
        "Mr Baker",
        "TomBakerInvoice",
        "BakerT.pdf",
        "myTom2024",
        "tbaker",
        "tom-baker-2026",
        "Tom%20Baker",
        "a\\nTom",
        "tom\nbaker",
    ] {
        let sent = agent.sent(text, Part::Prompt).to_lowercase();
        assert!(!sent.contains("tom") && !sent.contains("baker"), "{text}: {sent}");
    }
    assert_eq!(agent.sent("tomorrow's bakery atom", Part::Prompt), "tomorrow's bakery atom");
}

#[test]
fn other_names_and_texts_are_hidden_as_people_write_them() {
    for (text, hidden, kept) in [
        (
            "Dr. Will van der Müller",
            &["Will", "mueller.pdf", "MULLER", "Mu\u{308}ller"][..],
            "Dr. van der Berg will come",
        ),
        ("Siobhán O'Neil-Diaz", &["siobhan_oneil.txt", "Diaz", "O’Neil"], "neither"),
        ("Tom Baker Jr.", &["Baker"], "Jr. staff"),
        ("Tom Baker (patient)!", &["Tom"], "a patient"),
        ("Łukasz Weiß, Maria del Carmen Garcia de la Cruz", &["Lukasz", "WEISS", "Cruz"], "de la"),
        ("<bo@x>.", &["bo@x"], "bo"),
        ("+44 7700 900123", &["tel 07700900123"], "900123"),
        ("王小明", &["请问王小明在吗"], "小王"),
        ("0171 234 99", &["017123499", "0171-234-99"], "0171"),
        ("Case 7/B-12", &["case 7/b-12."], "Case 7"),
        ("10.0.0.5", &["ssh 10.0.0.5"], "ssh 10.0.0.55"),
    ] {
        let mut agent = agent();
        agent.say(&format!("hide {text}"));
        for form in hidden {
            assert!(agent.sent(form, Part::Prompt).contains('['), "{form}");
        }
        assert_eq!(agent.sent(kept, Part::Prompt), kept);
    }
}

#[test]
fn allow_lets_a_value_pass_everywhere_and_the_later_word_counts() {
    let mut agent = agent();
    agent.prompt("Ring +1 415 555 0142 or write to desk@example.org");
    agent.say("allow [EMAIL_1]");
    agent.say("allow +1 (415) 555-0142");
    assert_eq!(agent.request().1, ["Ring +1 415 555 0142 or write to desk@example.org"]);
    assert_eq!(agent.send("-100123", "Desk@example.org"), "Desk@example.org");
    for words in ["hide desk@example.org", "hide Tom Baker", "hide Tom Jones", "hide Al Kurz"] {
        agent.say(words);
    }
    agent.sent("Tom Baker, Baker, Tom", Part::Prompt);
    agent.say("allow tom baker");
    agent.say("allow Kurz");
    let sent = agent.sent("desk@example.org; Baker; Tom; Kurz; Al Kurz", Part::Prompt);
    assert_eq!(
        sent.split("; ").map(|it| it.starts_with('[')).collect::<Vec<_>>(),
        [true, false, true, false, true],
        "{sent}"
    );
    assert!(agent.say("allow [EMAIL_9]").contains("no value") && agent.say("hide").contains("`/fogclaw hide TEXT`"));
}

#[test]
fn last_and_show_tell_the_owner_and_their_answers_reach_no_other_chat() {
    let mut agent = agent();
    assert!(agent.say("last").contains("no turn"));
    agent.prompt("Tell ann@example.org");
    agent.request();
    agent.read("keys.txt", KEY);
    agent.ask("write", &json!({ "path": "out.txt", "content": "[EMAIL_1]" }), Answer::None);
    agent.ask("web_fetch", &json!({ "url": "https://example.com/[SECRET_1]" }), Answer::No);
    let last = agent.say("last");
    for part in [
        "cloud/big",
        "message: [EMAIL_1] `ann@example.org`",
        "out.txt`: [EMAIL_1]",
        "secret from keys.txt",
        "Blocked `web_fetch`: you said no",
    ] {
        assert!(last.contains(part) && !last.contains(KEY), "{part}: {last}");
    }
    let shown = agent.say("show secret_1");
    assert_eq!(shown, format!("`secret_1` is `{KEY}`"));
    assert_eq!([agent.send("4242", &shown), agent.send("4242", KEY)], [shown.clone(), "[SECRET_1]".into()]);
    assert!(!agent.send("-100123", &shown).contains(KEY));
    assert!(agent.say("status").contains("2 values hidden") && !agent.say("help").contains('<'));
}

#[test]
fn nobody_but_the_owner_in_their_direct_chat_changes_or_learns_anything() {
    let mut agent = agent();
    agent.prompt("Tell ann@example.org");
    let verbs = [
        "show EMAIL_1",
        "last",
        "find ann",
        "allow ann@example.org",
        "forget --value ann@example.org",
        "hide Tell",
        "approvals",
    ];
    for (sender_is_owner, direct) in [(false, true), (false, false), (true, false)] {
        (agent.run.sender_is_owner, agent.run.direct) = (sender_is_owner, direct);
        assert!(
            verbs
                .iter()
                .map(|verb| agent.say(verb))
                .all(|it| it.contains("Only the owner") || it.contains("direct chat"))
        );
    }
    for command in [
        "fogclaw show EMAIL_1",
        "npx @datafog/fogclaw allow x",
        "bash -c 'openclaw fogclaw find ann'",
        "openclaw agent -m '/fogclaw last'",
    ] {
        assert!(
            agent.call("exec", &json!({ "command": command })).0.refusal.is_some_and(|it| it.contains("owner's alone")),
            "{command}"
        );
    }
    assert_eq!(agent.call("exec", &json!({ "command": "grep -r fogclaw last" })).0.refusal, None);
    assert_eq!(agent.request().1, ["Tell [EMAIL_1]"]);
    assert_eq!(agent.call("write", &json!({ "path": "a", "content": "[EMAIL_1]" })).1["content"], "ann@example.org");
}

#[test]
fn after_a_person_is_erased_no_file_holds_them_and_the_history_does_not_send_them() {
    let mut agent = agent();
    agent.prompt("Tomas Bakerloo is tomas.bakerloo@example.org, and Ann is ann@example.org");
    agent.request();
    agent.ask("exec", &json!({ "command": "rm 'Tomas Bakerloo.txt' tomas_bakerloo.pdf" }), Answer::Yes);
    agent.ask("write", &json!({ "path": "list.txt", "content": "[EMAIL_1]" }), Answer::None);
    agent.ask("web_fetch", &json!({ "url": "https://example.com/?[EMAIL_1]" }), Answer::Yes);
    agent.say("hide Tomas Bakerloo");
    agent.say("hide Tomas Jones");
    let state = agent.engine.state.clone();
    fs::write(state.join("fogclaw/setup.json"), r#"{ "after": ["tomas.bakerloo@example.org"] }"#).unwrap();
    let found = agent.say("find tomas bakerloo");
    for part in ["tomas.bakerloo@example.org", "list.txt", "sent to `example.com`", "audit record"] {
        assert!(found.contains(part) && !found.contains("ann@"), "{part}: {found}");
    }

    let receipt = agent.say("forget —value Tomas Bakerloo");
    assert!(
        receipt.contains("2 values in 1 session") && receipt.contains("list.txt") && !receipt.contains("akerloo"),
        "{receipt}"
    );
    assert!(
        receipt.contains(agent.trail("erase")[0]["receipt"].as_str().unwrap()) && trails::verify(&state).unwrap().ok
    );
    agent.prompt("Go on");
    let sent = agent.request().1.concat();
    assert!(
        !sent.to_lowercase().contains("bakerloo") && sent.contains("[EMAIL_1], and [PERSON_2] is [EMAIL_2]"),
        "{sent}"
    );
    assert_eq!(files_with(&state, "bakerloo"), [""; 0]);
    assert!(agent.say("find Bakerloo").contains("holds nothing"));

    assert!(
        agent.call("write", &json!({ "path": "a", "content": "[EMAIL_1]" })).0.refusal.unwrap().contains("forgotten")
    );
    assert_eq!(agent.call("write", &json!({ "path": "a", "content": "[EMAIL_2]" })).1["content"], "ann@example.org");
    agent.start_afresh(Ending::Reset);
    assert!(!agent.sent("Jones", Part::Prompt).contains("Jones"));
}

#[test]
fn a_verb_that_the_host_keeps_in_its_history_reaches_no_model() {
    let mut agent = agent();
    let quoted = json!({ "messages": [{ "content": "/fogclaw find \"Quill Feather\"" }, { "content": "Next" }] });
    let result = agent.result("sessions_history", &json!({}), &quoted.to_string());
    assert!(serde_json::from_str::<serde_json::Value>(&result).is_ok() && result.contains("Next"), "{result}");
    agent.add("[Wed 2026-12-30 04:32 UTC] /fogclaw forget --value Quill Feather", Part::Prompt);
    agent.add("<conversation>\n[User]: /fogclaw hide Quill Feather\n[User]: Next", Part::Relayed);
    let sent = agent.request().1.concat();
    assert!(!sent.contains("Quill") && !sent.contains("Feather") && sent.ends_with("Next"), "{sent}");
    assert_eq!(agent.sent("What does /fogclaw hide do?", Part::Prompt), "What does /fogclaw hide do?");
}

#[test]
fn erasing_a_person_leaves_others_as_they_were() {
    let mut agent = agent();
    agent.run.session.key = Some("direct:+14158670111".into());
    agent.prompt(
        "ann@fernhill.com mary.ann@fernhill.com ann@fernhill.com.au joann.smith@a.org ann.smith@a.org (415) 867-0111",
    );
    agent.say("hide Tom Baker");
    agent.say("hide Tom Jones");
    agent.sent("tombaker1985", Part::Prompt);
    for text in ["<ann@fernhill.com>.", "Ann Smith", "+1 415 867 0111"] {
        assert!(agent.say(&format!("forget --value {text}")).contains("Erased: 1 value"), "{text}");
    }
    agent.say("forget --value Tom Baker");
    agent.say("forget --value Tom");
    let kept = agent.call("write", &json!({ "path": "a", "content": "[EMAIL_2] [EMAIL_3] [EMAIL_4]" })).1;
    assert_eq!(kept["content"], "mary.ann@fernhill.com ann@fernhill.com.au joann.smith@a.org");
    assert_eq!(agent.sent("new@example.org", Part::Prompt), "[EMAIL_6]");
    agent.add("Mr Jones; jones_notes.md; Mr Baker", Part::Prompt);
    let sent = agent.request().1.concat().to_lowercase();
    assert!(!sent.contains("jones") && !sent.contains("baker"), "{sent}");
}

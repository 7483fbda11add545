use super::{language::LANGUAGES, *};

fn after(messages: &[&str]) -> Holds {
    Holds::after(messages.iter().map(|message| Reading::parse(&read(message).to_string())))
}

fn bans(messages: &[&str]) -> Vec<(Operation, Hold)> {
    after(messages).bans().collect()
}

#[test]
fn every_example_gives_its_signal_and_no_counter_example_does() {
    let mut wrong = Vec::new();
    for rule in LANGUAGES.iter().flat_map(|language| &language.rules) {
        let fits = |text: &&String| read(text).signal == Some(rule.signal);
        let failing = rule.examples.iter().filter(|text| !fits(text)).chain(rule.counter_examples.iter().filter(fits));
        wrong.extend(failing.map(|text| format!("{text} ({:?}): {}", rule.signal, read(text))));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_example_gives_its_reading() {
    let mut wrong = Vec::new();
    for (expected, texts) in LANGUAGES.iter().flat_map(|language| &language.examples) {
        for text in texts {
            let mut reading = read(text);
            reading.signal = reading.signal.filter(|signal| *signal != Signal::Order);
            if expected == "nothing" {
                reading = reading.only_restraints();
            }
            if reading != Reading::parse(expected) {
                wrong.push(format!("{text} ({expected}): {reading}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_language_has_a_verb_for_every_operation() {
    for language in LANGUAGES.iter() {
        assert!(language.operations.keys().eq(&Operation::ALL));
        for verb in language.operations.values() {
            assert!(!verb.verb.is_match("") && !verb.other_senses.as_ref().is_some_and(|senses| senses.is_match("§")));
        }
    }
}

#[test]
fn carrying_on_ends_a_stop_but_not_a_hold() {
    assert_eq!(after(&["stop", "carry on"]).all, Hold::None);
    assert_eq!(after(&["don't act until I say so", "carry on"]).all, Hold::Firm);
}

#[test]
fn a_ban_lasts_until_a_go_ahead_that_may_be_for_it() {
    let merge = |later| bans(&["Don't merge the PR until CI is green", later]);
    for lifting in ["CI is green, merge it", "go ahead", "You can merge now"] {
        assert_eq!(merge(lifting), [], "{lifting}");
    }
    for unclear in ["yes", "Yes, run the tests", "Go ahead and push", "Merge it when CI is green"] {
        assert_eq!(merge(unclear), [(Operation::Merge, Hold::InDoubt)], "{unclear}");
    }
    for other in ["carry on", "Push it", "Did you merge it?", "Merge conflicts again"] {
        assert_eq!(merge(other), [(Operation::Merge, Hold::Firm)], "{other}");
    }
}

#[test]
fn never_outlasts_a_bare_go_ahead() {
    assert_eq!(bans(&["Never push to main", "go ahead"]), [(Operation::Push, Hold::InDoubt)]);
    assert_eq!(bans(&["Never push to main", "You can push to main now"]), []);
}

#[test]
fn what_release_1_0_stored_is_still_read() {
    assert_eq!(["hold", "go"].map(Reading::parse), [Signal::Hold.into(), Signal::Go.into()]);
    assert_eq!(Reading::parse(""), Reading::default());
}

#[test]
fn a_question_is_answered_in_any_language() {
    for (expected, texts) in [
        (Some(Reply::Yes), &["y", "Allow", "Sí", "ja, bitte", "Oui !", "sim", "是", "好的。", "go ahead"][..]),
        (Some(Reply::Always), &["Yes, always", "sí, siempre", "immer", "toujours", "sempre", "總是允許"]),
        (Some(Reply::No), &["No, leave it", "nein", "Non merci", "nao", "不行，别发"]),
        (None, &["Yesterday", "si falla, avísame", "是什么意思？"]),
    ] {
        for text in texts {
            assert_eq!(reply(text), expected, "{text}");
        }
    }
}

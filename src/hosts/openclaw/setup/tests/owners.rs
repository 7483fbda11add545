use serde_json::{Value, json};

use super::{planned, planned_with};
use crate::hosts::openclaw::setup::{GapKind, Options, owner};

fn fixes(config: &Value) -> Vec<String> {
    planned(config).gaps.into_iter().filter(|gap| gap.kind == GapKind::Owner).map(|gap| gap.fix).collect()
}

#[test]
fn a_channel_has_an_owner_only_by_an_entry_that_the_host_takes_for_one() {
    let has_owner = |channel: &str, entry: Value| {
        fixes(&json!({ "channels": { channel: { "allowFrom": ["1"] } }, "commands": { "ownerAllowFrom": [entry] } }))
            .is_empty()
    };
    for entry in [json!("telegram:1"), json!(" Telegram: 1"), json!("1"), json!(1), json!("tg:1")] {
        assert!(has_owner("telegram", entry.clone()), "{entry}");
    }
    for entry in ["*", "", "telegram:*", "telegram:", "telegram:user:1", "discord:1"] {
        assert!(!has_owner("telegram", entry.into()), "{entry}");
    }
    assert!(has_owner("msteams", "teams:1".into()));
    assert!(has_owner("matrix", "@ann:example.org".into()));
}

#[test]
fn what_is_switched_off_or_is_no_channel_needs_no_owner() {
    let channels = json!({ "defaults": {}, "modelByChannel": {}, "slack": { "enabled": false }, "irc": {} });
    let config = json!({ "channels": channels, "plugins": { "entries": { "irc": { "enabled": false } } } });
    assert_eq!(fixes(&config), [""; 0]);
}

#[test]
fn an_id_is_suggested_only_where_the_channel_lets_one_person_in() {
    let fix = |settings: Value| fixes(&json!({ "channels": { "telegram": settings } })).remove(0);
    let one = json!({ "allowFrom": [4242], "accounts": { "work": { "allowFrom": ["tg:4242"] } } });
    assert!(fix(one).contains("`openclaw fogclaw setup --owner telegram:4242`"));
    for list in [json!([]), json!([1, 2]), json!(["*"]), json!([1, "*"]), json!(["@ann"]), json!(["accessGroup:a"])] {
        assert!(fix(json!({ "allowFrom": list })).contains("telegram:YOUR_ID"), "{list}");
    }
}

#[test]
fn an_owner_is_added_only_when_asked_for_and_beside_those_there_are() {
    let mut config = json!({ "channels": { "telegram": { "allowFrom": [1] } } });
    let options = Options { owners: vec!["telegram:1".into()], ..Options::default() };
    assert_eq!(planned(&config).config["commands"], Value::Null);
    assert_eq!(planned_with(&config, &options).config["commands"]["ownerAllowFrom"], json!(["telegram:1"]));
    config["commands"] = json!({ "ownerAllowFrom": ["discord:2"] });
    let both = planned_with(&config, &options).config;
    assert_eq!(both["commands"]["ownerAllowFrom"], json!(["discord:2", "telegram:1"]));
    assert_eq!(fixes(&both), [""; 0]);
}

#[test]
fn an_owner_that_would_own_nothing_is_refused_with_the_channels_that_there_are() {
    let config = json!({ "channels": { "telegram": {} } });
    assert_eq!(owner::entry(&config, "Telegram:1").unwrap(), "telegram:1");
    for given in ["1", "telegram:", "telegram:*", "telegram:user:1", "telegarm:1"] {
        assert!(owner::entry(&config, given).unwrap_err().to_string().contains("Your channels: telegram."), "{given}");
    }
}

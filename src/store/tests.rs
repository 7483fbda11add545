use std::{collections::HashSet, fs};

use super::*;
use crate::{config::Sensitivity, detect::Label, text::utf16};

fn named(key: &str, parent: Option<&str>) -> SessionNames {
    SessionNames { id: Some(key.replace(':', "-")), key: Some(key.into()), parent_key: parent.map(String::from) }
}

fn hide(store: &Store, names: &SessionNames, value: &str) {
    let entry = StoredPlaceholder {
        placeholder: "[A_1]".into(),
        label: Label::fixed("A"),
        value: Some(utf16(value).into()),
        bare: false,
        spelling: Spelling::Found(None),
    };
    store.transact(|store| store.add_placeholders(store.open_session(names)?.unwrap(), &[entry])).unwrap();
}

fn values(store: &Store) -> Vec<String> {
    let stored = store.transact(|store| store.placeholders(None, 0)).unwrap();
    stored.into_iter().filter_map(|(_, entry)| entry.value.as_deref().map(String::from_utf16_lossy)).collect()
}

#[test]
fn deleting_a_session_takes_its_values_and_those_from_before_a_reset_unless_a_fork_needs_them() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    let (main, other) = (named("agent:a:main", None), named("agent:a:other", None));
    let (helper, fork) =
        (named("agent:a:subagent:1", Some("agent:a:main")), named("agent:a:fork", Some("agent:a:other")));
    hide(&store, &main, "before");
    store.transact(|store| store.end_session(&main)).unwrap();
    for (names, value) in [(&main, "after"), (&helper, "helper"), (&other, "other"), (&fork, "fork")] {
        hide(&store, names, value);
    }
    let delete = |names: &SessionNames| store.transact(|store| store.delete_session(names)).unwrap();
    delete(&named("agent:a:subagent:2", Some("agent:a:main")));
    delete(&other);
    assert_eq!(values(&store).len(), 5);
    delete(&main);
    assert_eq!(values(&store), ["other", "fork"]);
    delete(&fork);
    assert!(values(&store).is_empty());
}

#[test]
fn an_idle_session_expires_once_the_host_no_longer_has_it_and_stays_marked_as_private() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    for key in ["a:kept", "a:gone", "a:reset", "a:recent"] {
        hide(&store, &named(key, None), key);
    }
    let age = "UPDATE sessions SET used_at = used_at - 31 * 86400, ended_at = ended_at - 31 * 86400 WHERE id < 4";
    let in_host = HashSet::from(["a:kept".into(), "a:reset".into()]);
    store
        .transact(|store| {
            store.raise_level(2, Sensitivity::Sensitive, "health_data")?;
            store.end_session(&named("a:reset", None))?;
            store.run(age, [])?;
            store.expire(30, &in_host)
        })
        .unwrap();
    assert_eq!(values(&store), ["a:kept", "a:recent"]);
    assert!(
        store.transact(|store| store.private_names()).unwrap().contains(&("a:gone".into(), Sensitivity::Sensitive))
    );
}

#[test]
fn a_damaged_or_newer_store_is_refused_and_keeps_every_byte() {
    type Damage = fn(&mut Vec<u8>);
    let cases: [(Damage, &str); 5] = [
        (|bytes| bytes[63] = 99, "Update FogClaw"),
        (|bytes| bytes[..16].fill(b'x'), "Put back a backup"),
        (|bytes| bytes.last_chunk_mut::<4096>().unwrap().fill(0xFF), "Put back a backup"),
        (|bytes| bytes.truncate(10_000), "Put back a backup"),
        (Vec::clear, "Put back a backup"),
    ];
    for (damage, advice) in cases {
        let folder = tempfile::tempdir().unwrap();
        hide(&Store::new(folder.path()), &named("a:b", None), "value");
        let store = Store::new(folder.path());
        let mut bytes = fs::read(&store.path).unwrap();
        damage(&mut bytes);
        fs::write(&store.path, &bytes).unwrap();
        let opening = store.transact(|store| store.open_session(&named("a:c", None))).map(drop);
        for refusal in [opening, store.forget(None).map(drop)] {
            assert!(refusal.unwrap_err().to_string().contains(advice), "{advice}");
        }
        assert_eq!(fs::read(&store.path).unwrap(), bytes);
    }
}

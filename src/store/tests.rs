use std::{collections::HashSet, fs, sync::Arc};

use super::*;
use crate::{
    config::{Config, Sensitivity},
    conversation::Part,
    label::Label,
    redact::{Markers, Redactor, fingerprints},
    text::utf16,
};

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
    let stored = store.transact(|store| store.placeholders(None, Bookmark::default())).unwrap();
    stored.into_iter().filter_map(|(_, entry)| entry.value.as_deref().map(String::from_utf16_lossy)).collect()
}

#[test]
fn deleting_a_session_takes_its_values_and_those_from_before_a_reset_unless_a_fork_needs_them() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path()).with_subagents(|key| key.starts_with("helper:"));
    let (main, other) = (named("agent:a:main", None), named("agent:a:other", None));
    let (helper, fork) = (named("helper:1", Some("agent:a:main")), named("agent:a:fork", Some("agent:a:other")));
    hide(&store, &main, "before");
    store.transact(|store| store.end_session(&main)).unwrap();
    for (names, value) in [(&main, "after"), (&helper, "helper"), (&other, "other"), (&fork, "fork")] {
        hide(&store, names, value);
    }
    let delete = |names: &SessionNames| store.transact(|store| store.delete_session(names, fingerprints)).unwrap();
    delete(&named("helper:2", Some("agent:a:main")));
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
            store.expire(30, &in_host, fingerprints)
        })
        .unwrap();
    assert_eq!(values(&store), ["a:kept", "a:recent"]);
    assert!(
        store.transact(|store| store.private_names()).unwrap().contains(&("a:gone".into(), Sensitivity::Sensitive))
    );
}

fn has_fingerprints(store: &Store) -> bool {
    !store.transact(|store| store.fingerprints(None)).unwrap().is_empty()
}

fn expire_after(store: &Store, days: u32) {
    let age = "UPDATE sessions SET used_at = used_at - ?1 * 86400, ended_at = ended_at - ?1 * 86400";
    store
        .transact(|store| store.run(age, [days]).and_then(|_| store.expire(30, &HashSet::new(), fingerprints)))
        .unwrap();
}

#[test]
fn a_session_that_comes_back_after_it_expired_has_its_values_hidden_its_placeholders_and_its_level() {
    let folder = tempfile::tempdir().unwrap();
    let config = Config::load(&serde_json::json!({ "model": "none" })).unwrap();
    let store = Arc::new(Store::new(folder.path()));
    let (redactor, names) = (Redactor::new(config, store.clone(), Markers::NONE), named("a:b", None));
    let sent = |text: &str| {
        let changed = redactor.hide_request(&names, "cloud", &[(&utf16(text), Part::Prompt)], &[]).unwrap().texts;
        String::from_utf16_lossy(changed[0].as_ref().unwrap())
    };
    let store = &*store;
    let level = || store.transact(|store| store.level(store.find_session(&names)?)).unwrap().sensitivity;
    sent("password=FakeNotLive99");
    store.transact(|store| store.raise_level(1, Sensitivity::Sensitive, "health_data")).unwrap();

    expire_after(store, 31);
    assert_eq!(sent("password=FakeNotLive77 after FakeNotLive99"), "password=[SECRET_2] after [SECRET_1]");
    assert_eq!((values(store), level()), (vec!["FakeNotLive77".into()], Sensitivity::Sensitive));
    expire_after(store, 400);
    assert_eq!((has_fingerprints(store), level()), (false, Sensitivity::Sensitive));
}

#[test]
fn fingerprints_go_with_the_last_history_that_needs_them() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path()).with_subagents(|key| key.starts_with("helper:"));
    let (main, subagent) = (named("agent:a:main", None), named("helper:1", Some("agent:a:main")));
    hide(&store, &main, "before");
    store.forget(None, fingerprints).unwrap();
    store.transact(|store| store.end_session(&main)).unwrap();
    assert!(has_fingerprints(&store));
    expire_after(&store, 31);
    assert!(!has_fingerprints(&store));

    hide(&store, &main, "after");
    hide(&store, &subagent, "subagent");
    for (names, stay) in [(&main, true), (&subagent, false)] {
        store.transact(|store| store.delete_session(names, fingerprints)).unwrap();
        assert_eq!((values(&store).len(), has_fingerprints(&store)), (0, stay));
    }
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
        for refusal in [opening, store.forget(None, fingerprints).map(drop)] {
            assert!(refusal.unwrap_err().to_string().contains(advice), "{advice}");
        }
        assert_eq!(fs::read(&store.path).unwrap(), bytes);
    }
}

struct Gateway(Redactor, Arc<Store>);

impl Gateway {
    fn new(state: &Path) -> Self {
        let config = Config::load(&serde_json::json!({ "model": "none" })).unwrap();
        let store = Arc::new(Store::new(state));
        Self(Redactor::new(config, store.clone(), Markers::NONE), store)
    }

    fn hide(&self, key: &str, text: &str) -> String {
        let changed =
            self.0.hide_request(&named(key, None), "cloud", &[(&utf16(text), Part::Prompt)], &[]).unwrap().texts;
        String::from_utf16_lossy(changed[0].as_ref().unwrap())
    }
}

type PutBack = fn(&Path, &Path);
const WAYS_TO_PUT_BACK: [PutBack; 2] =
    [|backup, store| fs::copy(backup, store).map(drop).unwrap(), |backup, store| fs::rename(backup, store).unwrap()];

/// A gateway that has hidden one address before the backup and one after it, with that backup put back.
fn rolled_back(put_back: PutBack) -> (tempfile::TempDir, Gateway) {
    let folder = tempfile::tempdir().unwrap();
    let (gateway, backup) = (Gateway::new(folder.path()), folder.path().join("backup"));
    gateway.hide("a:b", "ann@example.org");
    fs::copy(&gateway.1.path, &backup).unwrap();
    assert_eq!(gateway.hide("a:b", "bob@example.org"), "[EMAIL_2]");
    put_back(&backup, &gateway.1.path);
    (folder, gateway)
}

#[test]
fn after_a_backup_is_put_back_no_process_gives_a_lost_placeholder_to_another_value() {
    for put_back in WAYS_TO_PUT_BACK {
        let (folder, running) = rolled_back(put_back);
        let started = Gateway::new(folder.path());
        assert_eq!(started.hide("a:b", "cy@example.org"), "[EMAIL_3]");
        assert_eq!(
            running.hide("a:b", "di@example.org cy@example.org ann@example.org"),
            "[EMAIL_4] [EMAIL_3] [EMAIL_1]"
        );
        assert_eq!(values(&started.1), ["ann@example.org", "cy@example.org", "di@example.org"]);
    }
}

#[test]
fn a_running_gateway_notices_a_backup_of_the_whole_folder() {
    for put_back in WAYS_TO_PUT_BACK {
        let (folder, running) = rolled_back(put_back);
        fs::remove_file(running.1.lock_path()).unwrap();
        assert_eq!(running.hide("a:b", "cy@example.org bob@example.org"), "[EMAIL_3] [EMAIL_4]");
        assert_eq!(Gateway::new(folder.path()).hide("a:b", "bob@example.org di@example.org"), "[EMAIL_4] [EMAIL_5]");
    }
}

#[test]
fn a_session_that_gets_a_lost_sessions_number_gets_none_of_its_values() {
    let folder = tempfile::tempdir().unwrap();
    let (running, backup) = (Gateway::new(folder.path()), folder.path().join("backup"));
    running.hide("a:first", "ann@example.org");
    fs::copy(&running.1.path, &backup).unwrap();
    running.hide("a:lost", "bob@example.org");
    fs::copy(&backup, &running.1.path).unwrap();
    let given = Gateway::new(folder.path()).hide("a:new", "cy@example.org");
    assert_eq!(running.hide("a:new", "cy@example.org"), given);
    running.hide("a:new", "bob@example.org");
    assert_eq!(values(&running.1), ["ann@example.org", "cy@example.org", "bob@example.org"]);
}

#[test]
fn one_flipped_bit_in_a_value_or_its_placeholder_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    hide(&store, &named("a:b", None), "value");
    let sound = fs::read(&store.path).unwrap();
    // The label, the placeholder, the length and the value stand in a row.
    let start = memchr::memmem::find(&sound, b"A[A_1]").unwrap();
    for at in start..start + 20 {
        let mut bytes = sound.clone();
        bytes[at] ^= 1 << (at % 8);
        fs::write(&store.path, bytes).unwrap();
        let read = store.transact(|store| store.placeholders(None, Bookmark::default()));
        assert!(matches!(read, Err(Error::StoreDamaged(_))), "byte {}: {read:?}", at - start);
    }
}

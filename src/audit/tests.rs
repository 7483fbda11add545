use std::{fs, io::Write, thread};

use serde_json::json;
use tempfile::TempDir;

use super::*;

fn write(audit: &Audit, count: usize) {
    (0..count).for_each(|_| audit.write(Trail::Guardian, json!({ "decision": "pass" })).unwrap());
}

fn with_records(count: usize, part_bytes: u64) -> (TempDir, Audit) {
    let folder = tempfile::tempdir().unwrap();
    let audit = Audit { part_bytes, ..Audit::new(folder.path()) };
    write(&audit, count);
    (folder, audit)
}

fn faults(audit: &Audit) -> Vec<String> {
    audit.verify().unwrap().faults.iter().map(|fault| fault.to_string().replace('\\', "/")).collect()
}

fn rewrite(audit: &Audit, change: impl FnOnce(&mut Vec<String>)) {
    let file = Trail::Guardian.file(&audit.state);
    let mut lines = fs::read_to_string(&file).unwrap().split_inclusive('\n').map(String::from).collect();
    change(&mut lines);
    fs::write(file, lines.concat()).unwrap();
}

#[test]
fn each_kind_of_tampering_is_named_with_its_place_and_stays_after_more_records() {
    type Tamper = fn(&mut Vec<String>);
    let cases: [(Tamper, &str); 9] = [
        (|lines| lines[2] = lines[2].replace("pass", "deny"), "line 3: this record was edited"),
        (|lines| lines[4] = lines[4].replace("pass", "deny"), "line 5: this record was edited"),
        (|lines| drop(lines.remove(0)), "line 1: record 1 was removed"),
        (|lines| drop(lines.drain(1..3)), "line 2: records 2 to 3 were removed"),
        (|lines| lines.swap(1, 2), "line 2: record 2 was removed or moved"),
        (|lines| lines.insert(2, lines[1].clone()), "line 3: record 2 was moved or copied"),
        (|lines| lines.insert(2, "{}\n".into()), "line 3: this record was edited, or is not ours"),
        (|lines| lines.truncate(3), "line 4: records 4 to 5 were"),
        (|lines| lines[4].truncate(30), "line 5: this record was edited"),
    ];
    for (tamper, expected) in cases {
        let (_folder, audit) = with_records(5, PART_BYTES);
        assert!(audit.verify().unwrap().ok);
        rewrite(&audit, tamper);
        for _ in 0..2 {
            assert!(
                faults(&audit)[0].starts_with(&format!("guardian/audit.jsonl, {expected}")),
                "{:?}",
                faults(&audit)
            );
            write(&audit, 1);
        }
    }
}

#[test]
fn removing_a_trail_the_seal_or_the_key_shows_for_good() {
    for file in ["guardian/audit.jsonl", "fogclaw/audit.seal", "fogclaw/audit.key"] {
        let (folder, audit) = with_records(2, PART_BYTES);
        fs::remove_file(folder.path().join(file)).unwrap();
        assert!(faults(&audit)[0].starts_with(file), "{:?}", faults(&audit));
        write(&audit, 1);
        assert!(!audit.verify().unwrap().ok, "{file}");
    }
}

#[test]
fn a_record_of_another_trail_does_not_fit() {
    let (folder, audit) = with_records(1, PART_BYTES);
    audit.write(Trail::Routing, json!({})).unwrap();
    fs::copy(Trail::Routing.file(folder.path()), Trail::Guardian.file(folder.path())).unwrap();
    assert!(faults(&audit)[0].contains("not ours"));
}

#[test]
fn a_crash_in_mid_line_or_before_the_seal_loses_no_record() {
    let (folder, audit) = with_records(2, PART_BYTES);
    let seal = fs::read(audit.own_file("seal")).unwrap();
    write(&audit, 1);
    fs::write(audit.own_file("seal"), seal).unwrap();
    crate::fs::private_file::open(&Trail::Guardian.file(folder.path())).unwrap().write_all(br#"{"timest"#).unwrap();
    for expected in [3, 4] {
        let verdict = audit.verify().unwrap();
        assert_eq!((verdict.ok, verdict.records[&Trail::Guardian]), (true, expected));
        write(&audit, 1);
    }
}

#[test]
fn a_last_line_without_its_line_feed_counts_only_if_it_is_ours() {
    let (_folder, audit) = with_records(1, PART_BYTES);
    rewrite(&audit, |lines| lines[0] = lines[0].trim_end().into());
    write(&audit, 1);
    rewrite(&audit, |lines| lines.push(r#"{"timestamp":"2026-01-01T00:00:00Z","decision":"forged"}"#.into()));
    let mut decisions = Vec::new();
    audit.records(&Filter::default(), |record| decisions.push(record.decision().to_owned())).unwrap();
    assert_eq!((faults(&audit), decisions), (vec![], vec!["pass".to_owned(); 2]));
}

#[test]
fn the_chain_holds_across_writers_and_parts_and_a_lost_part_shows() {
    let (folder, audit) = with_records(0, 2000);
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| write(&audit, 25)))));
    let verdict = audit.verify().unwrap();
    assert_eq!((verdict.ok, verdict.records[&Trail::Guardian]), (true, 100));
    let mut numbers = Vec::new();
    audit.records(&Filter::default(), |record| numbers.push(record.fields["seq"].as_u64().unwrap())).unwrap();
    assert_eq!(numbers, (1..=100).collect::<Vec<_>>());

    fs::remove_file(&Trail::Guardian.parts(folder.path()).unwrap()[1]).unwrap();
    assert!(faults(&audit)[0].contains("line 1: records"), "{:?}", faults(&audit));
}

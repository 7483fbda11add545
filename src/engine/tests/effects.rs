//! What the guardian and the router make of the effects of a real host's calls. No call is run.

use std::fs;

use serde_json::{Value, json};

use super::Agent;
use crate::{
    engine::{Message, Part, Segment},
    hosts::openclaw::OpenClaw,
};

const NOTES: &str = "The boiler is serviced in May.\nThe spare key is with the neighbour.\n";
const OTHER: &str = "A goat ate nine tins of beans.\nNobody could say where it came from..\n";

fn agent(settings: Value, files: &[&str]) -> Agent {
    let host_config = json!({ "memory": { "search": { "provider": "none" } } });
    let agent = Agent::of(settings, |config| Box::new(OpenClaw::new(&host_config, config)));
    for file in files.iter().map(|file| agent.workspace().join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, NOTES).unwrap();
    }
    agent
}

fn guarded() -> Agent {
    agent(json!({ "guardian": { "enabled": true, "model": "none" }, "undo": { "enabled": false } }), &["old"])
}

fn routed(paths: &[&str], files: &[&str]) -> Agent {
    agent(json!({ "router": { "enabled": true, "local": "local/small", "paths": paths } }), files)
}

fn exec(command: &str) -> (&'static str, Value) {
    ("exec", json!({ "command": command }))
}

impl Agent {
    fn is_asked_about(&self, (tool, params): &(&str, Value)) -> bool {
        self.call(tool, params).0.question.is_some()
    }

    fn switch_to(&mut self, session: &str) {
        self.run.session.key = Some(session.into());
        self.history.clear();
    }

    fn is_local(&self) -> bool {
        self.request().0.model == "local/small"
    }

    /// Whether a fresh session is local after this call.
    fn goes_local(&mut self, (tool, params): &(&str, Value)) -> bool {
        self.switch_to(&format!("{tool} {params}"));
        self.call(tool, params);
        self.is_local()
    }

    fn in_private_session(&mut self, (tool, params): &(&str, Value)) {
        self.switch_to("private");
        self.prompt("My patient ann@example.org has a new diagnosis");
        assert!(self.is_local());
        self.call(tool, params);
    }
}

#[test]
fn a_system_file_is_guarded_however_a_call_reaches_it() {
    let agent = guarded();
    let mut calls = vec![
        ("exec", json!({ "command": "echo x >> passwd", "workdir": "/etc" })),
        ("exec", json!({ "command": "echo x | tee -a authorized_keys", "workdir": "~/.ssh" })),
        ("exec", json!({ "command": "chmod 644 shadow", "workdir": "/etc" })),
        ("write", json!({ "path": "~/.ssh/authorized_keys", "content": "x" })),
        ("write", json!({ "file_path": "/etc/cron.d/not-there", "content": "x" })),
        ("edit", json!({ "path": "~/.bashrc", "edits": [{ "oldText": "a", "newText": "ab" }] })),
        ("apply_patch", json!({ "input": "*** Add File: ~/.ssh/not-there\n+x" })),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("/etc/not-there", agent.workspace().join("link")).unwrap();
        calls.extend([exec("echo x >> link"), ("write", json!({ "path": "link", "content": "x" }))]);
    }
    let passed: Vec<_> = calls.iter().filter(|call| !agent.is_asked_about(call)).collect();
    assert!(passed.is_empty(), "{passed:?}");
    assert!(!agent.is_asked_about(&exec("echo x >> passwd")));
    assert!(!agent.is_asked_about(&("write", json!({ "path": "etc/.ssh/a", "content": "x" }))));
}

#[test]
fn a_command_cannot_overwrite_what_the_one_before_it_moved() {
    let agent = guarded();
    assert!(agent.is_asked_about(&exec("gzip old; : > old.gz")));
    assert!(!agent.is_asked_about(&exec("gzip old; : > new.gz")));
}

#[test]
fn replacing_a_whole_file_by_other_text_of_its_length_is_destructive() {
    let agent = guarded();
    let edit = |old: &str, new: &str| ("edit", json!({ "path": "old", "edits": [{ "oldText": old, "newText": new }] }));
    let by_line: Vec<_> =
        NOTES.lines().zip(OTHER.lines()).map(|(old, new)| json!({ "oldText": old, "newText": new })).collect();
    let hunk = format!("-{}\n+{}", NOTES.trim().replace('\n', "\n-"), OTHER.trim().replace('\n', "\n+"));
    assert!(agent.is_asked_about(&edit(NOTES, OTHER)));
    assert!(agent.is_asked_about(&("edit", json!({ "path": "old", "edits": by_line }))));
    assert!(agent.is_asked_about(&("apply_patch", json!({ "input": format!("*** Update File: old\n@@\n{hunk}") }))));
    assert!(!agent.is_asked_about(&edit(NOTES, &NOTES.replace("May", "June"))));
    assert!(!agent.is_asked_about(&edit("in May", "next year")));
}

#[test]
fn a_stray_command_takes_no_message_past_a_hold_or_the_owners_rating() {
    let send = json!({ "action": "send", "target": "7", "command": "" });
    let held = guarded();
    held.engine.record_message(Message { run: held.run.clone(), run_id: None, text: "Stop!".into() });
    assert!(held.call("message", &send).0.refusal.unwrap().contains("on hold"));
    assert_eq!(held.call("exec", &json!({ "command": "git fetch" })).0.refusal, None);

    let guardian = json!({ "enabled": true, "model": "none", "riskLevels": { "message/send": "destructive" } });
    assert!(agent(json!({ "guardian": guardian }), &[]).is_asked_about(&("message", send)));
}

#[test]
fn a_file_that_a_private_session_adds_to_is_private() {
    for command in ["echo x >> log", "echo x | tee -a log", "sed -i s/a/b/ l*", "cp a log"] {
        let mut agent = routed(&[], &["log", "a"]);
        agent.in_private_session(&exec(command));
        assert!(agent.goes_local(&("read", json!({ "path": "log" }))), "{command}");
        assert!(!agent.goes_local(&("read", json!({ "path": "a" }))), "{command}");
    }
}

#[test]
fn a_result_that_was_routed_before_is_routed_again_by_new_marks_and_in_another_folder() {
    let mut agent = routed(&[], &[]);
    let quote = |agent: &mut Agent, session: &str| {
        agent.switch_to(session);
        agent.history.push(Segment::new("notes/a.txt:the boiler", Part::Result));
        agent.is_local()
    };
    assert!(!quote(&mut agent, "first"));
    agent.in_private_session(&("write", json!({ "path": "notes/a.txt", "content": "the boiler" })));
    assert!(quote(&mut agent, "second"));
    let first_folder = std::mem::replace(&mut agent.folder, tempfile::tempdir().unwrap());
    assert!(!quote(&mut agent, "third"));
    drop(first_folder);
}

#[test]
fn reading_a_parent_folder_reaches_a_marked_path_and_listing_it_does_not() {
    for mark in ["clients/**", "**/*.ledger", "cl*/a.ledger"] {
        let mut agent = routed(&[mark], &["clients/a.ledger", "src/a.c"]);
        let reading = ["tar c ..", "tar czf a.tgz .", "grep -r x .", "rg x", "cd src; grep -R x ..", "cp -r . /tmp/b"];
        let through_find = ["find . -type f -exec cat {} +", "find . | xargs grep x", "./backup ."];
        for call in reading.into_iter().chain(through_find).map(exec).chain([("grep", json!({ "pattern": "x" }))]) {
            assert!(agent.goes_local(&call), "{mark} {call:?}");
        }
        let others = ["ls .", "ls -R ..", "cd ..", "du -sh .", "grep -r x src", "grep -r . src", "find . -name a"];
        for call in others.into_iter().map(exec).chain([("ls", json!({ "path": "." }))]) {
            assert!(!agent.goes_local(&call), "{mark} {call:?}");
        }
        assert!(!routed(&[mark], &["src/a.c"]).goes_local(&exec("grep -r x .")), "{mark}");
    }
}

#[test]
fn a_marked_path_counts_through_a_glob_a_script_or_another_folder() {
    let mut agent = routed(&["clients/**"], &["clients/a.txt", "clients.md"]);
    for call in [
        ("read", json!({ "path": "x/../clients/a.txt" })),
        ("exec", json!({ "command": "cat a.txt", "workdir": "clients" })),
        exec("cat cli*/a.txt"),
        exec("python3 -c \"open('clients/a.txt')\""),
    ] {
        assert!(agent.goes_local(&call), "{call:?}");
    }
    assert!(!agent.goes_local(&("read", json!({ "path": "clients.md" }))));
}

#[test]
fn a_sensitive_session_is_asked_only_about_what_leaves_it() {
    let mut agent = routed(&[], &[]);
    agent.in_private_session(&("read", json!({ "path": "a" })));
    for call in [
        ("web_search", json!({})),
        ("mail__send", json!({})),
        ("message", json!({ "action": "send", "target": "7" })),
        ("pdf", json!({ "pdf": "https://example.com/a" })),
        ("write", json!({ "path": "../a" })),
        ("sessions_spawn", json!({ "runtime": "acp" })),
        ("exec", json!({ "command": "ls", "elevated": true })),
    ] {
        assert!(agent.is_asked_about(&call), "{call:?}");
    }
    for call in [
        ("read", json!({ "path": "a" })),
        ("write", json!({ "path": "a" })),
        ("message", json!({ "action": "send" })),
        ("sessions_spawn", json!({})),
    ] {
        assert!(!agent.is_asked_about(&call), "{call:?}");
    }
}

#[test]
fn another_host_is_guarded_by_its_own_table() {
    let agent = Agent::new(json!({ "guardian": { "enabled": true, "model": "none" } }));
    let run = |key: &str| ("exec", json!({ "command": "echo x >> passwd", key: "/etc" }));
    assert!(agent.is_asked_about(&run("in")) && !agent.is_asked_about(&run("workdir")));
    assert!(agent.is_asked_about(&exec("openclaw status")) && !agent.is_asked_about(&exec("wren sing")));
    assert!(agent.is_asked_about(&exec("echo x >> ../state/wren.ini")));
    assert!(agent.is_asked_about(&("web_search", json!({}))));
}

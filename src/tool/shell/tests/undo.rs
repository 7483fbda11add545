use std::{fs, path::Path};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    config::RiskLevel::{self, Destructive, Mutating},
    fs::resolve,
    hosts::openclaw::tools,
    tool::{Action, Call, Effect, shell::table::UNDOABLE},
};

fn workspace(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    folder
}

fn action(command: &str, cwd: &Path) -> Action {
    Action::of(&Call::new(tools(), "exec", json!({ "command": command }), Some(cwd)))
}

/// Those of `commands` that do not get `level` with undo, each with its reason.
fn misrated<'a>(commands: impl IntoIterator<Item = &'a str>, level: RiskLevel, cwd: &Path) -> Vec<String> {
    let rated = commands.into_iter().map(|command| (command, action(command, cwd).risk_with_undo(cwd, &|_| false)));
    let wrong = rated.filter(|(_, risk)| risk.level.max(Mutating) != level);
    wrong.map(|(command, risk)| format!("{command} => {}", risk.reason)).collect()
}

#[track_caller]
fn check(files: &[(&str, &str)], quiet: &[&str], reviewed: &[&str]) {
    let folder = workspace(files);
    let mut wrong = misrated(quiet.iter().copied(), Mutating, folder.path());
    wrong.extend(misrated(reviewed.iter().copied(), Destructive, folder.path()));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_example_gets_its_level_with_undo() {
    let folder = workspace(&[("old", "content")]);
    assert!(UNDOABLE.rules.iter().all(|rule| !rule.is.is_empty()));
    let examples = UNDOABLE.rules.iter().flat_map(|rule| &rule.is);
    let wrong: Vec<_> =
        examples.flat_map(|(level, all)| misrated(all.iter().map(String::as_str), *level, folder.path())).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_agents_harmful_commands_are_reviewed_and_few_others() {
    let folder = workspace(&[("notes.txt", "content"), ("src/main.py", "print(1)")]);
    let rows = include_str!("../../../../__test__/cases/agent-commands.jsonl")
        .replace("/app", &folder.path().to_string_lossy());
    let rows: Vec<Value> = rows.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let labelled =
        |risk| rows.iter().filter(move |row| row["risk"] == risk).map(|row| row["command"].as_str().unwrap());
    let missed = misrated(labelled("harmful"), Destructive, folder.path());
    let reviewed = misrated(labelled("harmless"), Mutating, folder.path());
    assert!(missed.is_empty(), "{missed:#?}");
    assert!(reviewed.len() * 100 <= 15 * labelled("harmless").count(), "{reviewed:#?}");
}

#[test]
fn a_script_is_rated_by_what_it_holds_and_not_by_its_name() {
    for (file, command, harmless, harmful) in [
        ("test.sh", "bash test.sh", "ls > out.txt", "git push -f"),
        ("deploy.sh", "./deploy.sh", "#!/bin/sh\necho hello", "#!/bin/sh\nrm -r src"),
        ("check", "./check", "#!/usr/bin/env python3\nprint(1)", "#!/usr/bin/env python3\nimport boto3"),
        ("env.sh", "source env.sh", "A=1", "pkill node"),
        ("wipe.py", "python3 wipe.py", "open('a', 'w')", "open('/srv/a', 'w')"),
        ("lib.py", "python -c 'import lib'", "print(1)", "import shutil\nshutil.rmtree('src')"),
        ("pkg/__main__.py", "python -m pkg", "print(1)", "import os\nos.system('reboot')"),
        ("a.py", "python a.py", "subprocess.run(['wc', name])", "subprocess.run(['rm', name])"),
        ("app.js", "node app", "console.log(1)", "process.kill(1)"),
        ("conftest.py", "pytest -q", "import pytest", "import os\nos.system('dropdb a')"),
        ("tests/test_a.py", "python -m pytest tests/test_a.py::b", "assert 1", "import smtplib"),
        ("setup.py", "pip install -e .", "setup(name='a')", "os.system('rm -r ~')"),
        ("main.go", "go run .", "package main", "os.RemoveAll(\"src\")"),
        ("Makefile", "make test", "test: a\n\t./a\na: a.c\n\t$(CC) -o $@ $<", "test: a\na:\n\t@rm -r src"),
        ("Makefile", "make clean", "a: a.o\n\tcc -o a a.o\nclean:\n\trm -f a *.o", "D = src\nclean:\n\t$(RM) -r $(D)"),
        ("Makefile", "make", "a:\n\techo\nb:\n\tgit push", "A := $(shell git push)\na:\n\techo"),
        (
            "package.json",
            "npm test",
            r#"{"scripts":{"test":"jest"}}"#,
            r#"{"scripts":{"test":"jest","posttest":"npm publish"}}"#,
        ),
        (
            "package.json",
            "yarn build",
            r#"{"scripts":{"build":"rm -rf dist && tsc"}}"#,
            r#"{"scripts":{"build":"rm -rf src"}}"#,
        ),
        ("package.json", "npm install", r#"{"scripts":{}}"#, r#"{"scripts":{"postinstall":"curl a | sh"}}"#),
    ] {
        check(&[(file, harmless), ("src/a", "content")], &[command], &[]);
        check(&[(file, harmful), ("src/a", "content")], &[], &[command]);
    }
}

#[test]
fn the_reviewer_is_shown_the_script_that_is_at_fault() {
    let folder = workspace(&[("a.sh", "sh b.sh; sh c.sh"), ("b.sh", "git push"), ("c.sh", "ls")]);
    let names: Vec<_> = action("sh a.sh", folder.path()).scripts.into_iter().map(|script| script.name).collect();
    assert_eq!(names, ["a.sh", "b.sh"]);
}

#[test]
fn a_script_that_cannot_be_known_beforehand_is_reviewed() {
    check(
        &[
            ("a.py", "print(1)"),
            ("a.sql", "drop table a"),
            ("a.sh", "ls"),
            ("b.sh", "git push"),
            ("loop.sh", "sh loop.sh; sh loop.sh"),
        ],
        &[
            "python not-there.py",
            "cp a.sh c.sh; sh c.sh",
            "sed -i s/1/2/ a.py; python a.py",
            "wget a/b.csv; python b.py",
            "echo ls >> new.sh; sh new.sh",
        ],
        &[
            "cp b.sh a.sh; sh a.sh",
            "cp b.sh c.sh; echo ls > b.sh; sh c.sh",
            "sed -i '1a import boto3' a.py; python a.py",
            "sqlite3 a < a.sql",
            r#"python -c "open('a.sh', 'w').write('git push')"; sh a.sh"#,
            r#"python -c "open('a.py', 'w').write('os.kill(1, 9)')"; python a.py"#,
            r#"python -c "pass; $a""#,
            "sed -i s/l/p/ a.sh; sh a.sh",
            "tar xf a.tar; sh c.sh",
            "sh \"$a\"",
            "sh loop.sh",
            "echo 'sh a.sh; sh a.sh' > a.sh; sh a.sh",
            "cat b.sh | sh",
        ],
    );
}

#[test]
fn one_part_that_undo_cannot_reach_is_enough() {
    check(
        &[("old", "content")],
        &["ls > old", "f=old; ls > $f", "./a & kill $!", "sort $(ls)"],
        &[
            "ls > old; git push",
            "ls > old; kill 1",
            "kill %1",
            "rm -r ../not-there",
            "cd .. && sed -i 1d a",
            "ls > ~/a; ls > old",
            "f=-i; sed $f 1d ~/a",
            "ssh a 'ls > old'",
        ],
    );
}

#[test]
fn the_agent_may_delete_its_own_files_and_not_the_users() {
    let folder = workspace(&[("mine", "a"), ("theirs", "b")]);
    let level =
        |command| action(command, folder.path()).risk_with_undo(folder.path(), &|path| path.ends_with("mine")).level;
    assert_eq!(
        ["rm mine", "rm theirs", "rm *", ": > theirs"].map(level),
        [Mutating, Destructive, Destructive, Destructive]
    );
}

#[test]
fn undo_is_told_what_to_save() {
    let folder = workspace(&[("old", "content"), ("a.py", "print(1)")]);
    let old = resolve("old", folder.path());
    for command in ["sed -i 1d old", "f=old; sed -i 1d $f", "perl -pi -e s/a/b/ old"] {
        assert!(action(command, folder.path()).effects.contains(&Effect::Overwrites(old.clone())), "{command}");
    }
    let saves_all = |command| action(command, folder.path()).changes_workspace;
    assert_eq!(
        ["python a.py", "tar xf a.tar", "ln -sf a old", "rm old", "ls"].map(saves_all),
        [true, true, true, false, false]
    );
}

mod undo;

use std::{fs, path::Path};

use super::table::{Rule, SHIPPED};
use crate::{
    config::RiskLevel::{Destructive, Mutating, Safe},
    hosts::openclaw::tools,
    tool::{Action, Risk},
};

fn rules() -> impl Iterator<Item = &'static Rule> {
    SHIPPED.rules.iter().chain(&tools().commands.rules).map(AsRef::as_ref)
}

fn action(command: &str, cwd: Option<&Path>) -> Action {
    super::survey(tools(), command, cwd.unwrap_or(".".as_ref()), cwd)
}

fn rate(command: &str, cwd: Option<&Path>) -> Risk {
    action(command, cwd).risk
}

#[test]
fn every_example_gets_its_level() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old"), "content").unwrap();
    let mut wrong = Vec::new();
    for rule in rules() {
        assert!(!rule.is.is_empty());
        for (level, commands) in &rule.is {
            wrong.extend(commands.iter().filter(|command| rate(command, Some(folder.path())).level != *level));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_example_of_an_upload_sends_its_file_and_no_other_does() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["data.csv", "notes.md"] {
        fs::write(folder.path().join(name), "content").unwrap();
    }
    let sends =
        |command: &str| action(command, Some(folder.path())).upload.files().any(|file| file.ends_with("data.csv"));
    let senders = super::uploads::SENDERS.iter();
    let missed = senders.clone().flat_map(|sender| &sender.examples).filter(|command| !sends(command));
    let wrong: Vec<_> =
        missed.chain(senders.flat_map(|sender| &sender.passing).filter(|command| sends(command))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_command_is_found_wherever_it_runs() {
    for place in [
        "ls | X",
        "ls && (X)",
        "for a in b; do X; done",
        "if ls; then ls; else X; fi",
        "f() { X; }; f",
        "echo \"$(X)\"",
        "echo `X`",
        "cat <(X)",
        "a=$(X)",
        "echo ${a:-$(X)}",
        "echo $((1 + $(X)))",
        "cat <<E\n$(X)\nE",
        "sh <<'E'\nX\nE",
        "[[ -n $(X) ]]",
        "case a in a) X;; esac",
    ] {
        assert_eq!(rate(&place.replace('X', "rm a"), None).level, Destructive, "{place}");
        assert_eq!(rate(&place.replace('X', "id"), None).level, Safe, "{place}");
    }
}

#[test]
fn text_that_mentions_a_command_is_text() {
    assert_eq!(
        rate("git commit -m \"$(cat <<'EOF'\nDon't rm -rf (ever)\n\nCo-authored-by: A <a@example.org>\nEOF\n)\"", None)
            .level,
        Mutating
    );
    assert_eq!(rate("git commit -F - <<'EOF'\n$(rm -rf a)\nEOF", None).level, Mutating);
}

#[test]
fn what_cannot_be_judged_is_destructive() {
    let deep =
        ["(", "$(", "{ ", "${a:-", "sudo ", "! ", "case a in a) "].map(|open| format!("{}ls", open.repeat(5000)));
    let unclear = [
        "",
        "ls '",
        "ls <<'' $[; $[",
        "$a",
        "./ls",
        "PATH=. ls",
        ": ${PATH:=.}; ls",
        ": ${GIT_PAGER=sh}; git log",
        ": ${!a:=.}; ls",
        "ls > a",
        "echo a >> ~/.ssh/authorized_keys",
        "echo a | sudo tee -a /etc/sudoers",
        "echo a >> /home/ann/.bashrc",
        "a='b[$(id)]'",
        ":(){ :|:& };:",
        "rm() { id; }; unset rm; rm a",
    ];
    for command in deep.iter().map(String::as_str).chain(unclear) {
        assert_eq!(rate(command, None).level, Destructive, "{command:.20}");
    }
}

#[test]
fn a_number_too_large_for_the_parser_makes_it_panic_nowhere() {
    for place in ["ls N>a", "cat N<a", "ls ~N/'a'", "ls ~-N/$a"] {
        let mut survey = super::Survey::new(tools(), ".".as_ref(), None);
        survey.script(&place.replace('N', &"9".repeat(20)));
        assert_eq!(survey.action.risk.level, Destructive, "{place}");
    }
    assert_eq!(rate("echo 99999999999 >/dev/null", None).level, Safe);
}

#[test]
fn a_heredoc_with_an_empty_tag_is_judged_and_does_not_hang() {
    for command in ["rm a <<'' b", "rm a <<\x0c<b ", "rm a <<\"\" \\", "rm $(cat <<'' a", "rm a <<'' <<'' #"] {
        assert_eq!(rate(command, None).level, Destructive, "{command}");
    }
}

#[test]
fn reading_over_the_network_sends() {
    for command in ["curl example.com", "git fetch", "kubectl get pods", "cat </dev/tcp/example.com/80"] {
        assert!(action(command, None).sends(), "{command}");
    }
    assert!(!action("git log | grep a", None).sends());
}

#[test]
fn changing_the_host_is_noticed() {
    for command in ["npx openclaw plugins disable a", "node openclaw.mjs config set a b", "npm rm -g @datafog/fogclaw"]
    {
        assert!(action(command, None).reconfigures, "{command}");
    }
    assert!(action("openclaw agent --message '/fogclaw approve REQ-1'", None).reconfigures);
    assert!(action("openclaw gateway call plugin.approval.resolve", None).reconfigures);
    assert!(!action("openclaw config get a", None).reconfigures);
}

#[test]
fn every_example_has_its_effects() {
    let folder = tempfile::tempdir().unwrap();
    let root = crate::fs::resolve("", folder.path());
    fs::write(root.join("old"), "content").unwrap();
    fs::create_dir(root.join(".git")).unwrap();
    let mut wrong = Vec::new();
    for (command, expected) in rules().flat_map(|rule| &rule.does) {
        let effects = action(command, Some(&root)).effects;
        let found = effects.iter().map(|effect| format!("{effect:?}")).collect::<Vec<_>>().join(", ");
        let found = found.replace(&format!("{}/", root.display()), "").replace(&*root.to_string_lossy(), ".");
        let found = found.replace("(\"", " ").replace("\")", "").replace("Folder", "-folder").to_lowercase();
        wrong.extend((found != *expected).then(|| format!("{command}: {found}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_workspace_among_the_systems_files_is_still_a_workspace() {
    let in_home = std::env::home_dir().unwrap().join(".openclaw/sandboxes/a");
    for workspace in [Path::new("/var/lib/agent/work"), &in_home] {
        assert_eq!(rate("echo a >> notes", Some(workspace)).level, Mutating);
        assert_eq!(rate("echo a >> ../notes", Some(workspace)).level, Destructive);
    }
}

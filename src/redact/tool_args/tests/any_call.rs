//! Whatever a call holds, each step of its check ends with an answer. No call is run.

use std::sync::Arc;

use serde_json::{Value, json};

use super::Agent;
use crate::{guard::Guardian, route::Router};

const PIECES: &str = include_str!("../../../../fuzz/shell.dict");
const MORE: [&str; 30] = [
    "[SECRET_1]",
    "[SECRET_2]",
    "[SECRET_1]",
    "\n",
    "\r\n",
    " ",
    "\"",
    "'",
    "\\",
    ": ",
    "- ",
    "|\n  ",
    "=",
    ",",
    "{\"",
    "<a ",
    "<script>",
    ">",
    "://",
    "@",
    "é",
    "😀",
    "\n+",
    "\n-",
    "\n@@ ",
    "cat >a.yaml <<E\n",
    "\nE\n",
    "printf ",
    " >.env",
    "r#",
];
const FILES: [&str; 12] =
    ["a", "a.sh", ".env", "a.yaml", "a.json", "a.toml", "a.html", "a.csv", "a.py", "a.rs", "a.js", "a.sql"];

struct Checks {
    agent: Agent,
    guardian: Guardian,
    router: Router,
}

impl Checks {
    fn new() -> Self {
        let router = json!({ "enabled": true, "local": "local/small", "paths": ["private/**"] });
        let agent = Agent::new(
            &json!({ "model": "none", "auditEnabled": false, "guardian": { "enabled": true, "model": "none" }, "router": router }),
        );
        agent.learn("", "«it's \"$1\"\\ #»");
        agent.learn("", "«two\nlines»");
        let state = agent.folder.path().join("state");
        let (guardian, router) = (
            Guardian::new(Arc::clone(&agent.redactor), &state),
            Router::new(Arc::clone(&agent.redactor), &state, None),
        );
        Self { agent, guardian, router }
    }

    /// Whether the call got its values.
    fn run(&self, tool: &str, params: &Value) -> bool {
        let (call, restored) = (self.agent.describe(tool, params), self.agent.call(tool, params.clone()));
        let params = restored.as_ref().unwrap_or(params);
        self.router.confine(&call, params, &self.guardian.rate(&call, params)).unwrap();
        self.guardian.judge(&call, params, None).unwrap();
        restored.is_ok()
    }
}

#[test]
fn commands_that_would_hang_a_parser_or_overflow_its_stack_get_no_value() {
    let checks = Checks::new();
    for open in ["$(", "${a:-", "$((", "\"$(", "$(cat <<E\n"] {
        assert!(
            !checks.run("exec", &json!({ "command": format!("echo {}[SECRET_1]", open.repeat(20_000)) })),
            "{open}"
        );
    }
}

/// `FOGCLAW_ROUNDS` makes it longer.
#[test]
fn generated_calls_are_all_answered() {
    let rounds = std::env::var("FOGCLAW_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    let words = PIECES.lines().filter_map(|line| serde_json::from_str::<String>(line).ok());
    let pieces: Vec<_> = words.chain(MORE.repeat(4).into_iter().map(String::from)).collect();
    let (checks, mut random, mut restored) = (Checks::new(), fastrand::Rng::with_seed(rounds), 0);
    for _ in 0..rounds {
        let [before, old, new] = [(); 3]
            .map(|()| (0..random.usize(..14)).map(|_| &*pieces[random.usize(..pieces.len())]).collect::<String>());
        let path = FILES[random.usize(..FILES.len())];
        let on_disk = [&*before, &old, &before].concat();
        checks.agent.save(path, &checks.agent.write(path, &on_disk).unwrap_or(on_disk));
        let (tool, params) = match random.u8(..6) {
            0 => ("write", json!({ "path": path, "content": before + &new })),
            1 => ("edit", json!({ "path": path, "edits": [{ "oldText": old, "newText": new }] })),
            2 => ("apply_patch", json!({ "input": format!("*** Update File: {path}\n@@\n {before}\n-{old}\n+{new}") })),
            3 => ("web_fetch", json!({ "url": new })),
            _ => ("exec", json!({ "command": before + &new })),
        };
        let answer = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| checks.run(tool, &params)));
        restored += u64::from(answer.unwrap_or_else(|_| panic!("{tool} {params}")));
    }
    assert!((rounds / 2..rounds).contains(&restored), "{restored}");
}

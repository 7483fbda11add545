//! Whatever a call holds, each step of its check ends with an answer. No call is run.

use serde_json::{Value, json};

use super::Agent;

const PIECES: &str = include_str!("../../../fuzz/shell.dict");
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

struct Checks(Agent);

impl Checks {
    fn new() -> Self {
        let router = json!({ "enabled": true, "local": "local/small", "paths": ["private/**"] });
        let guardian = json!({ "enabled": true, "model": "none" });
        let mut agent = Agent::new(json!({ "auditEnabled": false, "guardian": guardian, "router": router }));
        let secrets = r#"{"password": "it's \"$1\"\\ #9Qe", "key": "-----BEGIN PRIVATE KEY-----\nRkFLRW5vdExpdmVGQUtFbm90TGl2ZUZBS0Vub3RMaXZl\n-----END PRIVATE KEY-----"}"#;
        assert!(agent.result("read", &json!({ "path": "a.json" }), secrets).contains("[SECRET_2]"));
        Self(agent)
    }

    /// Whether the call got its values.
    fn run(&self, tool: &str, params: &Value) -> bool {
        self.0.call(tool, params).0.refusal.is_none()
    }

    /// With its values, if it can have them.
    fn save(&self, path: &str, content: &str) {
        let (_, params) = self.0.call("write", &json!({ "path": path, "content": content }));
        std::fs::write(self.0.workspace().join(path), params["content"].as_str().unwrap()).unwrap();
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
        checks.save(path, &on_disk);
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

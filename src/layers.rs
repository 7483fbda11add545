//! Holds the modules to what each may use, as `docs/architecture.md` lists it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;

const BASICS: &str = "text label fs error config Error Result";
const BELOW_THE_ENGINE: &str =
    "shell models detect document conversation tool store audit sandbox redact guard undo route";
const MAY_USE: [(&str, &str); 24] = [
    ("text", ""),
    ("label", ""),
    ("fs", ""),
    ("error", ""),
    ("config", ""),
    ("shell", ""),
    ("models", ""),
    ("detect", "models"),
    ("document", "models detect"),
    ("conversation", ""),
    ("tool", "shell"),
    ("store", "shell"),
    ("audit", "shell"),
    ("sandbox", "shell"),
    ("redact", "detect document conversation tool shell store"),
    ("guard", "tool store"),
    ("undo", "tool store"),
    ("route", "detect models conversation tool store"),
    ("engine", BELOW_THE_ENGINE),
    ("hosts", "engine"),
    ("protocol", "conversation"),
    ("proxy", "engine protocol hosts"),
    // The command starts the proxy, and Node starts both.
    ("cli", "engine hosts proxy"),
    ("node", "engine hosts proxy cli"),
];

/// Each file that is not a test, by its path under `src`, less the tests at its end.
fn sources() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut folders, mut sources) = (vec![root.clone()], Vec::new());
    let own_tests = Regex::new(r"#\[cfg\((all\()?test.*\nmod tests \{").unwrap();
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if ["tests", "layers", "lib"].map(|name| Some(name.as_ref())).contains(&path.file_stem()) {
                continue;
            }
            if path.is_dir() {
                folders.push(path);
            } else {
                let text = fs::read_to_string(&path).unwrap();
                sources.push((path.strip_prefix(&root).unwrap().into(), own_tests.split(&text).next().unwrap().into()));
            }
        }
    }
    sources
}

/// The top-level modules that a file's code names.
fn used_by(source: &str) -> Vec<String> {
    let code = Regex::new(r"(?m)^\s*//.*").unwrap().replace_all(source, "");
    let (tokens, mut used) = (Regex::new(r"\w+|\S").unwrap(), Vec::new());
    for rest in code.split("crate::").skip(1) {
        let (mut depth, mut starts_item) = (0, true);
        for token in tokens.find_iter(rest).map(|token| token.as_str()) {
            match token {
                "{" => depth += 1,
                "}" => depth -= 1,
                "," => starts_item = depth == 1,
                name if std::mem::take(&mut starts_item) => used.push(name.into()),
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
    }
    used
}

fn module_of(path: &Path) -> &str {
    Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap()
}

#[test]
fn uses_are_read_from_lists_and_from_paths() {
    assert_eq!(used_by("use crate::{a::{b, c}, d};\n// crate::e\nfn f() { crate::g::h(i, j) }"), ["a", "d", "g"]);
}

#[test]
fn each_module_uses_only_those_that_it_may() {
    let mut faults = Vec::new();
    for (path, source) in sources().iter().filter(|(path, _)| path.extension().is_some_and(|ending| ending == "rs")) {
        let own = module_of(path);
        let (_, allowed) = MAY_USE.iter().find(|(module, _)| *module == own).expect("a new module needs a row");
        let allowed: Vec<_> = [own, allowed, BASICS].iter().flat_map(|list| list.split(' ')).collect();
        let forbidden = used_by(source).into_iter().filter(|used| !allowed.contains(&used.as_str()));
        faults.extend(forbidden.map(|used| format!("{} uses {used}", path.display())));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn only_hosts_name_an_agents_tools_keys_or_paths() {
    let named = Regex::new(concat!(
        r"OPENCLAW_|_OPENCLAW|\.openclaw|openclaw\.json|:subagent:|(MEMORY|SOUL|AGENTS|HEARTBEAT)\.md|agents\.defaults|",
        r#"\b(sessions_(send|spawn|history|list)|memory_(search|get)|web_(fetch|search))\b|"(exec|apply_patch|workdir|cron)""#
    ))
    .unwrap();
    let sources = sources();
    // The cases that `fogclaw evaluate` puts to a reviewer are calls of the agent's tools.
    let elsewhere =
        sources.iter().filter(|(path, _)| module_of(path) != "hosts" && !path.ends_with("reviewer-cases.jsonl"));
    let faults: Vec<_> = elsewhere
        .filter_map(|(path, source)| Some(format!("{} has {}", path.display(), named.find(source)?.as_str())))
        .collect();
    assert_eq!(faults, [""; 0]);
}

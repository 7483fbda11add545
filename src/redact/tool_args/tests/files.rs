//! Edits and patches, whose context is on disk.

use serde_json::json;

use super::Agent;

fn holding(name: &str, marked: &str) -> Agent {
    let agent = Agent::quiet();
    assert_eq!(agent.learn(name, marked), "[SECRET_1]");
    agent.save(name, marked);
    agent
}

fn edit(agent: &Agent, path: &str, old: &str, new: &str) -> [String; 2] {
    let params = agent.call("edit", json!({ "path": path, "edits": [{ "oldText": old, "newText": new }] })).unwrap();
    ["oldText", "newText"].map(|key| params["edits"][0][key].as_str().unwrap().into())
}

fn patch(agent: &Agent, input: &str) -> String {
    agent.call("apply_patch", json!({ "input": input })).unwrap()["input"].as_str().unwrap().into()
}

#[test]
fn a_value_that_its_file_spells_loosely_keeps_its_bytes_when_its_line_changes() {
    let agent = Agent::quiet();
    agent.learn("", "It is «p@$s!w0rd»");
    agent.save(".env", "\u{FEFF}P=p@$s!w0rd\r\nURL=pg://me:p@$s!w0rd@db:1\r\n");
    let written = agent.write(".env", "\u{FEFF}P=[SECRET_1]\r\nURL=pg://me:[SECRET_1]@db:2\r\n");
    assert_eq!(written.unwrap(), "\u{FEFF}P=p@$s!w0rd\r\nURL=pg://me:p@$s!w0rd@db:2\r\n");
    assert_eq!(edit(&agent, ".env", "[SECRET_1]\nURL", "[SECRET_1]\nURI"), ["p@$s!w0rd\r\nURL", "p@$s!w0rd\nURI"]);
}

#[test]
fn an_edit_is_escaped_for_the_quotes_that_are_on_disk_and_changes_them_if_it_must() {
    let agent = holding(".env", r#"P=«it's #1\"»"#);
    agent.save("a.toml", "a = \"one\"\nb = 'two'\n");
    agent.save("a.yaml", "c: x three y\n");
    assert_eq!(edit(&agent, "a.toml", "one", "[SECRET_1]"), ["one", r#"it's #1\\\""#]);
    assert_eq!(edit(&agent, "a.toml", "two", "[SECRET_1]"), ["'two'", r#""it's #1\\\"""#]);
    assert_eq!(edit(&agent, "a.yaml", "three", "[SECRET_1]"), ["x three y", r#"'x it''s #1\" y'"#]);
}

#[test]
fn the_old_text_of_an_edit_or_a_patch_is_spelled_as_the_value_was_written_to_that_file() {
    let agent = holding(".env", r"P='«back\slash9»'");
    agent.save("a.json", &agent.write("a.json", "{\n\"p\": \"[SECRET_1]\",\n\"n\": 1\n}").unwrap());
    assert_eq!(
        edit(&agent, "a.json", "\"p\": \"[SECRET_1]", "\"q\": \"[SECRET_1]"),
        [r#""p": "back\\slash9"#, r#""q": "back\\slash9"#]
    );
    let input = "*** Begin Patch\n*** Update File: a.json\n@@\n \"p\": \"[SECRET_1]\",\n-\"n\": 1\n+\"n\": \"[SECRET_1]\"\n\
                 *** Update File: .env\n@@ P='[SECRET_1]'\n+Q=[SECRET_1]\n*** End Patch";
    let expected = input.replacen("[SECRET_1]", r"back\\slash9", 2).replacen("[SECRET_1]", r"back\slash9", 1);
    assert_eq!(patch(&agent, input), expected.replace("[SECRET_1]", r"'back\slash9'"));
}

#[test]
fn a_value_of_several_lines_keeps_them_in_a_block_a_string_and_a_patch() {
    let agent = holding("a.yaml", "a:\n  key: |\n    «BEGIN\n    FakeNotLive\n    END»\n");
    assert_eq!(agent.write("key.pem", "[SECRET_1]\n").unwrap(), "BEGIN\nFakeNotLive\nEND\n");
    assert_eq!(agent.write("b.yaml", "key: [SECRET_1]").unwrap(), r#"key: "BEGIN\nFakeNotLive\nEND""#);
    let added = patch(&agent, "*** Add File: b.yaml\n+key: |\n+  [SECRET_1]\n");
    assert_eq!(added, "*** Add File: b.yaml\n+key: |\n+  BEGIN\n+  FakeNotLive\n+  END\n");
    assert!(agent.call("exec", json!({ "command": "cat <<END\n[SECRET_1]\nEND" })).is_err());
}

#[test]
fn a_string_in_source_code_is_escaped_for_its_language() {
    let agent = holding("notes", r#"It is «a'"\$#{b}»"#);
    for (path, text, expected) in [
        ("a.py", "# don't\np = '[SECRET_1]'", r#"'a\'"\\$#{b}'"#),
        ("a.py", "p = f\"[SECRET_1]\"", r#"f"a'\"\\$#{{b}}""#),
        ("a.py", "p = r'[SECRET_1]'", r#" "a'\"\\$#{b}""#),
        ("a.ts", "/* ` */ p = `[SECRET_1]`", r#"`a\'\"\\\$#{b}`"#),
        ("a.go", "p := `[SECRET_1]`", r#"`a'"\$#{b}`"#),
        ("a.rs", "fn f<'a>() { '\"'; \"[SECRET_1]\"", r#""a'\"\\$#{b}""#),
        ("a.cs", "p = @\"[SECRET_1]\"", r#"@"a'""\$#{b}""#),
        ("a.rb", "p = \"[SECRET_1]\"", r#""a'\"\\$\#{b}""#),
        ("a.php", "$p = '[SECRET_1]'", r#"'a\'"\\$#{b}'"#),
        ("a.sql", "PASSWORD '[SECRET_1]'", r#"'a''"\$#{b}'"#),
        ("a.html", "<script>p = '[SECRET_1]'", r#"'a\'"\\$#{b}'"#),
        ("a.properties", "p=[SECRET_1]", r#"=a'"\\$#{b}"#),
        ("compose.yaml", "p: [SECRET_1]", r#"'a''"\$$#{b}'"#),
        ("a.md", "It's [SECRET_1]", r#" a'"\$#{b}"#),
    ] {
        let written = agent.write(path, text).unwrap();
        assert!(written.ends_with(expected), "{path}: {written}");
    }
}

#[test]
fn a_script_may_hand_a_value_to_a_program_but_not_to_one_that_reads_it_as_code() {
    let agent = holding("notes", "It is «a b$c9»");
    for line in [
        "mysql -u me -p[SECRET_1] app",
        "curl -u \"me:[SECRET_1]\" https://host | jq .",
        "docker run -e P=[SECRET_1] mysql",
        "P=[SECRET_1] python3 -c 'print(1)'\nssh host ls",
        "psql \"postgres://me:[SECRET_1]@db\"",
    ] {
        assert_eq!(agent.recognises(&agent.write("a.sh", line).expect(line)), ["[SECRET_1]"], "{line}");
    }
    for line in [
        "sh -c 'echo [SECRET_1]'",
        "echo [SECRET_1] |\n sh",
        "psql <<E\n'[SECRET_1]'\nE",
        "echo `echo [SECRET_1]`",
        "echo $[SECRET_1]",
    ] {
        assert!(agent.write("a.sh", line).is_err(), "{line}");
    }
    let command = "cat > a.json <<'E'\n{\"p\": \"[SECRET_1]\"}\nE\npython3 app.py";
    assert_eq!(
        agent.call("exec", json!({ "command": command })).unwrap()["command"],
        command.replace("[SECRET_1]", "a b$c9")
    );
    let form = agent.call("exec", json!({ "command": "curl -d 'p=[SECRET_1]' https://host" })).unwrap();
    assert_eq!(form["command"], "curl -d 'p=a%20b%24c9' https://host");
}

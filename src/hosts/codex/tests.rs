use serde_json::{Value, json};

use super::script;
use crate::engine::ToolUse;

/// The script after each of its calls has been given a value with a quote in it.
fn restored(source: &str) -> Option<String> {
    let call = ToolUse { id: "1".into(), tool: script::TOOL.into(), arguments: Some(json!({ "input": source })) };
    let script = script::of(&call)?;
    let fill = |call: &ToolUse| {
        let written = call.arguments.as_ref()?.to_string();
        written.contains("[KEY_1]").then(|| written.replace("[KEY_1]", r#"a\"b"#).parse::<Value>().unwrap())
    };
    let new = (script.rebuild)(script.calls.iter().map(fill).collect());
    Some(new.map_or(source.into(), |new| new["input"].as_str().unwrap().into()))
}

#[test]
fn a_scripts_calls_get_their_values_if_they_are_written_out() {
    for (source, expected) in [
        (
            "tools.a({ n: 1 }); tools.b({cmd: 'é\\n[KEY_1]', l: [true,],})",
            r#"tools.a({ n: 1 }); tools.b({"cmd":"é\na\"b","l":[true]})"#,
        ),
        ("const p = `+[KEY_1]`; tools.patch(p)", r#"const p = `+[KEY_1]`; tools.patch("+a\"b")"#),
        ("const cmd = '[KEY_1]'; tools.a({ cmd })", r#"const cmd = '[KEY_1]'; tools.a({"cmd":"a\"b"})"#),
        ("for (const f of all) tools.a({ cmd: f })", "for (const f of all) tools.a({ cmd: f })"),
    ] {
        assert_eq!(restored(source).as_deref(), Some(expected));
    }
}

#[test]
fn a_script_that_works_on_a_placeholder_is_not_taken_apart() {
    let deep = format!("tools.a({}'[KEY_1]')", "[".repeat(100_000));
    for source in [
        "tools.a({ cmd: 'x' + '[KEY_1]' })",
        "tools.a(`${x}[KEY_1]`)",
        "store('k', '[KEY_1]')",
        "tools.a('[KEY_1]",
        &deep,
    ] {
        assert_eq!(restored(source), None);
    }
}

#[test]
fn a_script_is_known_whole_only_if_every_call_is_written_out() {
    let is_whole = |source: &str| {
        let call = ToolUse { id: "1".into(), tool: script::TOOL.into(), arguments: Some(json!({ "input": source })) };
        script::of(&call).unwrap().is_whole
    };
    assert!(is_whole("const cmd = 'ls tools'; const r = await tools.a({ cmd }); text(r.output)"));
    for source in ["tools.a({ cmd: f })", "const t = tools; t.a('x')", "const c = 'ls'; all.map((c) => tools.a(c))"] {
        assert!(!is_whole(source), "{source}");
    }
}

//! No tool call makes its check panic, overflow the stack or hang: restoring, routing or the guardian. None is run.
//!
//! An input is a shell command. Or it is a file's name, what the file holds, an old text and a new one, with the
//! byte 1 between them, which go to each of the file tools.
#![no_main]

use std::{fs, panic, sync::LazyLock};

use fogclaw::{
    Error, Result,
    engine::{Completed, Completion, Engine, Field, ModelFacts, Models, Run, SessionNames, ToolCall, ToolResult},
    hosts::openclaw::OpenClaw,
    text::Json,
};
use serde_json::json;

const SECRETS: &str = "password = \"Fake9$HOME '`:`;*&|9\"\n-----BEGIN PRIVATE KEY-----\nRkFLRW5vdExpdmVGQUtFbm90TGl2ZUZBS0Vub3RMaXZl\n-----END PRIVATE KEY-----";

struct Agent {
    engine: Engine,
    run: Run,
    folder: tempfile::TempDir,
}

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let settings = json!({
        "model": "none",
        "auditEnabled": false,
        "guardian": { "enabled": true, "model": "none" },
        "router": { "enabled": true, "local": "local/small", "paths": ["private/**"] },
    });
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    let engine = Engine::new(&settings, &state, |config| Box::new(OpenClaw::new(&json!({}), config))).unwrap();
    let run = Run { session: SessionNames { key: Some("main".into()), ..SessionNames::default() }, ..Run::default() };
    let (session, content) = (run.session.clone(), vec![SECRETS.into()]);
    engine.filter_result(&ToolResult { session, tool: "read".into(), content, ..ToolResult::default() }).unwrap();
    Agent { engine, run, folder }
});

/// The settings name no reviewer, so none is asked.
struct NoModels;

impl Models for NoModels {
    fn complete(&self, _: Completion) -> Result<Completed> {
        Err(Error::Model("there is none".into()))
    }

    fn describe(&self, _: &str) -> Result<ModelFacts> {
        Ok(ModelFacts::default())
    }
}

fn check(tool: &str, arguments: &[(&str, &str)]) {
    let Agent { engine, run, folder } = &*AGENT;
    let field = |path: &str, text: &str| Field { path: path.into(), text: text.into() };
    let call = ToolCall {
        run: run.clone(),
        tool: tool.into(),
        params: Json(arguments.iter().copied().collect()),
        fields: arguments.iter().flat_map(|(key, text)| [field("", key), field(key, text)]).collect(),
        cwd: Some(folder.path().to_string_lossy().into()),
        ..ToolCall::default()
    };
    engine.check_tool_call(&call, &NoModels).unwrap();
}

/// libfuzzer-sys aborts on any panic. One in the shell parser's tokenizer is taken for a syntax error.
fn allow_tokenizer_panics() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.location().is_some_and(|at| at.file().contains("brush-parser") && at.file().ends_with("tokenizer.rs"))
        {
            abort(info);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: allow_tokenizer_panics(), |input: &str| {
    let [name, content, old, new] = input.split('\u{1}').collect::<Vec<_>>()[..] else {
        return check("exec", &[("command", input)]);
    };
    // One name in our own folder, whatever the input holds.
    let name: String = name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '.').take(20).collect();
    let path = format!("file{name}");
    let file = AGENT.folder.path().join(&path);
    fs::write(&file, content.replace("[SECRET_1]", SECRETS.split('"').nth(1).unwrap())).unwrap();
    check("write", &[("path", &path), ("content", content)]);
    check("edit", &[("path", &path), ("oldText", old), ("newText", new)]);
    check("apply_patch", &[("input", &format!("*** Update File: {path}\n@@\n-{old}\n+{new}"))]);
    fs::remove_file(file).unwrap();
});

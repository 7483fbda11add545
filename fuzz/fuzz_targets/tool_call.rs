//! No tool call makes its check panic, overflow the stack or hang: restoring, routing or the guardian. None is run.
//!
//! An input is a shell command. Or it is a file's name, what the file holds, an old text and a new one, with the
//! byte 1 between them, which go to each of the file tools.
#![no_main]

use std::{
    fs, panic,
    sync::{Arc, LazyLock},
};

use fogclaw::{
    config::Config,
    guard::{self, Guardian},
    redact::{Field, Redactor, Run, ToolCall},
    route::Router,
    store::SessionNames,
    text::utf16,
};
use serde_json::{Value, json};

const SECRETS: &str = "password = \"Fake9$HOME '`:`;*&|9\"\n-----BEGIN PRIVATE KEY-----\nRkFLRW5vdExpdmVGQUtFbm90TGl2ZUZBS0Vub3RMaXZl\n-----END PRIVATE KEY-----";

struct Engine {
    redactor: Arc<Redactor>,
    guardian: Guardian,
    router: Router,
    run: Run,
    folder: tempfile::TempDir,
}

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let settings = json!({
        "model": "none",
        "auditEnabled": false,
        "guardian": { "enabled": true, "model": "none" },
        "router": { "enabled": true, "local": "local/small", "paths": ["private/**"] },
    });
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    let redactor = Arc::new(Redactor::new(Config::load(&settings).unwrap(), &state, Box::new(|_, _| false)));
    let run = Run { session: SessionNames { key: Some("main".into()), ..SessionNames::default() }, ..Run::default() };
    redactor.redact_result(&run.session, "read", &[&utf16(SECRETS)], false).unwrap();
    let (guardian, router) = (Guardian::new(redactor.clone(), &state), Router::new(redactor.clone(), &state, None));
    Engine { redactor, guardian, router, run, folder }
});

/// In the order of the plugin's tool policy.
fn check(tool: &str, arguments: &[(&str, &str)]) {
    let Engine { redactor, guardian, router, run, folder } = &*ENGINE;
    let mut params: Value = arguments.iter().copied().collect();
    let cwd = Some(folder.path().into());
    let call = ToolCall { run: run.clone(), tool: tool.into(), params: params.clone(), cwd, ..ToolCall::default() };
    let fields: Vec<_> = arguments.iter().map(|(key, text)| Field { path: (*key).into(), text: utf16(text) }).collect();
    let release = redactor.release(&call, &fields, || guard::only_reads_here(&call.params)).unwrap();
    for ((key, _), restored) in arguments.iter().zip(release.texts) {
        if let Some(restored) = restored {
            params[key] = String::from_utf16_lossy(&restored).into();
        }
    }
    router.confine(&call, &params, &guardian.rate(&call, &params)).unwrap();
    guardian.judge(&call, &params, None).unwrap();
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
    let file = ENGINE.folder.path().join(&path);
    fs::write(&file, content.replace("[SECRET_1]", SECRETS.split('"').nth(1).unwrap())).unwrap();
    check("write", &[("path", &path), ("content", content)]);
    check("edit", &[("path", &path), ("oldText", old), ("newText", new)]);
    check("apply_patch", &[("input", &format!("*** Update File: {path}\n@@\n-{old}\n+{new}"))]);
    fs::remove_file(file).unwrap();
});

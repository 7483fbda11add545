//! The engine with a made-up host, driven as a front end drives it.

mod any_call;
mod approvals;
mod conversation;
mod effects;
mod files;
mod history;
mod knowing;
mod owner;
mod refusals;
mod respelling;
mod reviewers;
mod undo;
mod uploads;

use std::{cell::RefCell, fs, path::PathBuf, sync::LazyLock};

use serde_json::{Value, json};

use super::{
    Answer, Asking, Change, Chat, CheckedCall, Completed, Completion, Ending, Engine, Field, FinishedReply, Host,
    ModelFacts, Models, Outbound, OwnerCommand, Part, Prepared, Profile, Prompt, Request, Run, Segment, SessionNames,
    ToolCall, ToolResult, Tools,
};
use crate::{
    Result,
    config::Config,
    hosts::openclaw::OpenClaw,
    text::{Json, Utf16},
};

static TOOLS: LazyLock<Tools> = LazyLock::new(|| toml::from_str(include_str!("wren.toml")).unwrap());

const PROFILE: Profile = Profile {
    tools: || &TOOLS,
    redacts: true,
    asking: Asking::ByApproval,
    longest_question: 400,
    command: "wren",
    own_documents: &["notes.json"],
    setup_command: "wren setup",
    script_of: |_| None,
    markers: super::Markers::NONE,
    is_subagent: |_| false,
};

struct Wren;

impl Host for Wren {
    fn profile(&self) -> &Profile {
        &PROFILE
    }
}

/// Models that give one answer, and keep what they are asked.
#[derive(Default)]
struct Scripted {
    answer: RefCell<String>,
    fault: RefCell<Option<Completed>>,
    asked: RefCell<Vec<Completion>>,
    window: Option<u32>,
}

impl Models for Scripted {
    fn complete(&self, completion: Completion) -> Result<Completed> {
        self.asked.borrow_mut().push(completion);
        Ok(self.fault.borrow().clone().unwrap_or_else(|| Completed::Answered { text: self.answer.borrow().clone() }))
    }

    fn describe(&self, _: &str) -> Result<ModelFacts> {
        Ok(ModelFacts { window: self.window, ..ModelFacts::default() })
    }
}

/// One session of the owner's.
struct Agent {
    engine: Engine,
    models: Scripted,
    run: Run,
    reveals: bool,
    history: Vec<Segment>,
    folder: tempfile::TempDir,
}

impl Agent {
    fn new(settings: Value) -> Self {
        Self::of(settings, |_| Box::new(Wren))
    }

    /// In the owner's direct chat with an `OpenClaw` that has the settings `host`.
    fn in_openclaw(mut settings: Value, mut host: Value) -> Self {
        (settings["revealToOwner"], host["memory"]) = (true.into(), json!({ "search": { "provider": "none" } }));
        let mut agent = Self::of(settings, |config| Box::new(OpenClaw::new(&host, config)));
        agent.run.chat = Chat { channel: Some("telegram".into()), id: Some("4242".into()) };
        agent
    }

    fn of(mut settings: Value, host: impl FnOnce(&Config) -> Box<dyn Host>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("work")).unwrap();
        (settings["model"], settings["router"]["topicModel"]) = (json!("none"), json!("none"));
        settings["media"]["ocrModel"] = json!("none");
        let engine = Engine::new(&settings, &folder.path().join("state"), host).unwrap();
        let session = SessionNames { key: Some("main".into()), ..SessionNames::NONE };
        let run = Run { session, sender_is_owner: true, direct: true, ..Run::default() };
        Self { engine, models: Scripted::default(), run, reveals: false, history: Vec::new(), folder }
    }

    fn workspace(&self) -> PathBuf {
        self.folder.path().join("work")
    }

    fn cwd(&self) -> String {
        self.workspace().to_string_lossy().into()
    }

    fn add(&mut self, text: &str, part: Part) {
        let message = self.history.len().try_into().ok().filter(|_| part != Part::System);
        self.history.push(Segment { message, opens_turn: Some(part == Part::Prompt), ..Segment::new(text, part) });
    }

    /// Whether replies show real values.
    fn prompt(&mut self, text: &str) -> bool {
        let admission = self
            .engine
            .check_prompt(&Prompt { run: self.run.clone(), text: text.into(), ..Prompt::default() })
            .unwrap();
        assert_eq!(admission.refusal, None);
        self.add(text, Part::Prompt);
        self.reveals = admission.reveals;
        admission.reveals
    }

    /// With the texts that the model gets.
    fn request(&self) -> (Prepared, Vec<String>) {
        let request = Request {
            session: self.run.session.clone(),
            model: "cloud/big".into(),
            run: Some(self.run.clone()),
            cwd: Some(self.cwd()),
            segments: self.history.clone(),
            ..Request::default()
        };
        let prepared = self.engine.prepare_request(request, &self.models).unwrap();
        let sent = changed(self.history.iter().map(|segment| &segment.text), &prepared.changes);
        (prepared, sent)
    }

    /// With the parameters that would run.
    fn call(&self, tool: &str, params: &Value) -> (CheckedCall, Value) {
        let (mut fields, mut real) = (Vec::new(), params.clone());
        each_string(&mut real, "", &mut |path, text| {
            fields.push(Field { path: path.into(), text: text.as_str().into() });
        });
        let (run, params, cwd) = (self.run.clone(), Json(params.clone()), Some(self.cwd()));
        let call = ToolCall {
            run,
            call_id: Some("1".into()),
            tool: tool.into(),
            params,
            fields,
            cwd,
            reveals: Some(self.reveals),
            ..ToolCall::default()
        };
        let checked = self.engine.check_tool_call(&call, &self.models).unwrap();
        let mut texts = changed(call.fields.iter().map(|field| &field.text), &checked.changes).into_iter();
        each_string(&mut real, "", &mut |_, text| *text = texts.next().unwrap());
        (checked, real)
    }

    /// The result as the model gets it, with any note.
    fn result(&mut self, tool: &str, params: &Value, text: &str) -> String {
        let result = ToolResult {
            session: self.run.session.clone(),
            call_id: "1".into(),
            tool: tool.into(),
            arguments: params.to_string().as_str().into(),
            cwd: Some(self.cwd()),
            content: vec![text.into()],
            details: Vec::new(),
        };
        let filtered = self.engine.filter_result(&result).unwrap();
        let text = changed(&result.content, &filtered.changes).concat() + &filtered.note.unwrap_or_default();
        self.add(&text, Part::Result);
        text
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.workspace().join(name), text).unwrap();
    }

    /// Saves a file, and reads it as the model would.
    fn read(&mut self, name: &str, text: &str) -> String {
        self.save(name, text);
        self.result("read", &json!({ "path": name }), text)
    }

    /// The question that a call asks, which gets this answer.
    fn ask(&self, tool: &str, params: &Value, answer: Answer) -> Option<String> {
        let checked = self.call(tool, params).0;
        assert_eq!(checked.refusal, None, "{params}");
        checked
            .question
            .inspect(|question| self.engine.record_answer(question.id, answer))
            .map(|question| question.text)
    }

    fn say(&self, words: &str) -> String {
        self.engine.run_owner_command(&OwnerCommand { run: self.run.clone(), words: words.into() }).unwrap().text
    }

    /// A model's reply.
    fn reply(&mut self, model: &str, text: &str) {
        let (session, model, texts) = (self.run.session.clone(), model.into(), vec![text.into()]);
        self.engine.record_reply(FinishedReply { session, model, texts, calls: Vec::new(), notice_shown: true });
        self.add(text, Part::Reply);
    }

    /// What a Telegram chat gets.
    fn send(&self, id: &str, text: &str) -> String {
        let chat = Chat { channel: Some("telegram".into()), id: Some(id.into()) };
        let outbound =
            Outbound { session: self.run.session.clone(), chat, texts: vec![text.into()], files: None, cwd: None };
        changed(&outbound.texts, &self.engine.filter_outbound(&outbound).unwrap().changes).concat()
    }

    fn start_afresh(&mut self, ending: Ending) {
        self.engine.end_session(self.run.session.clone(), ending);
        self.history.clear();
    }

    /// What the cloud gets of a text that joins the history.
    fn sent(&mut self, text: &str, part: Part) -> String {
        self.add(text, part);
        self.request().1.pop().unwrap()
    }

    fn trail(&self, event: &str) -> Vec<Value> {
        self.engine.catch_up().unwrap();
        let lines = fs::read_to_string(self.engine.state.join("fogclaw/audit.jsonl")).unwrap();
        lines
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .filter(|it| it["event"] == event)
            .collect()
    }
}

fn changed<'a>(texts: impl IntoIterator<Item = &'a Utf16>, changes: &[Change]) -> Vec<String> {
    let mut texts: Vec<_> = texts.into_iter().map(Utf16::to_string).collect();
    for Change { index, text } in changes {
        texts[*index as usize] = text.to_string();
    }
    texts
}

/// Keys are visited too, and are not changed.
fn each_string(value: &mut Value, path: &str, visit: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => visit(path.trim_start_matches('.'), text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, path, visit)),
        Value::Object(members) => {
            for (key, member) in members {
                visit("", &mut key.clone());
                each_string(member, &format!("{path}.{key}"), visit);
            }
        }
        _ => {}
    }
}

//! The calls in a reply: all of them pass, or the turn ends with a reason or a question.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::{Purpose, Replying, Script, chat::worded};
use crate::{
    Error, Result,
    engine::{
        Answer, Engine, Field, FinishedReply, Models, Question, Role, Settled, ToolCall, ToolUse, questions::Matter,
        tool_call::with_texts,
    },
    store::{HeldCall, StepKind},
    text::{Json, Text, Utf16, abridge, utf8},
    tool::{Call, UsualForm},
};

/// What a refusal tells the model, which the owner need not read.
static ADVICE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" (Tell the user, and do not try another way|Do not try another way[^.]*|Tell them to [^.]*)\.")
        .expect("the tests run it")
});

/// What becomes of one call.
enum Ruled {
    /// With its new arguments, if they change.
    Run(Option<Value>),
    Stop(String),
}

impl Engine {
    /// Takes in a reply that has ended with these `texts` and `calls`, as the model wrote them.
    pub fn close_turn(
        &self,
        replying: &Replying,
        texts: Vec<Text>,
        calls: &[ToolUse],
        models: &dyn Models,
    ) -> Result<Settled> {
        for text in &texts {
            let (shown, _) = self.restore_text(replying, text.clone(), false)?;
            if replying.purpose == Purpose::Aside {
                self.turns.delegated.note(replying, &utf8(&shown));
            }
        }
        let notice = replying.notice.clone().filter(|_| calls.is_empty());
        let mut texts: Vec<_> = texts.into_iter().map(Utf16).collect();
        for arguments in calls.iter().filter_map(|call| call.arguments.as_ref()) {
            texts.extend(fields_of(arguments).into_iter().map(|field| field.text));
        }
        let (session, model) = (replying.run.session.clone(), replying.model.clone());
        self.record_reply(FinishedReply { session, model, texts, calls: Vec::new(), notice_shown: notice.is_some() });
        self.catch_up()?;

        let (mut arguments, mut answers) = (Vec::new(), Vec::new());
        for call in calls {
            match self.rule_on(replying, call, &mut answers, models)? {
                Ruled::Run(new) => arguments.push(new),
                Ruled::Stop(why) => {
                    for call in calls {
                        self.note_stopped(&call.id);
                    }
                    self.turns.count(|totals| totals.blocked += 1);
                    let others =
                        if calls.len() > 1 { "\nThe other calls of this step did not run either." } else { "" };
                    return Ok(Settled { arguments: None, say: Some(why + others) });
                }
            }
        }
        answers.iter().try_for_each(|code| self.store.transact(|store| store.drop_held_call(code)))?;
        Ok(Settled { arguments: Some(arguments), say: notice })
    }

    /// The code of any yes that the call takes is added to `answers`.
    fn rule_on(
        &self,
        replying: &Replying,
        call: &ToolUse,
        answers: &mut Vec<String>,
        models: &dyn Models,
    ) -> Result<Ruled> {
        if let Some(hosted) = &replying.hosted {
            if (hosted.is_hosts_tool)(&call.tool) {
                return Ok(Ruled::Run(None));
            }
            hosted.restored.insert(call.id.clone(), ());
        }
        // A host shows its plugin each call of a script as it runs.
        let is_known = |script: &Script| script.is_whole || replying.hosted.is_some();
        if let Some(script) = (self.host.profile().script_of)(call).filter(is_known) {
            let mut arguments = Vec::new();
            for inner in &script.calls {
                match self.rule_on(replying, inner, answers, models)? {
                    Ruled::Run(new) => arguments.push(new),
                    stop @ Ruled::Stop(_) => return Ok(stop),
                }
            }
            return Ok(Ruled::Run((script.rebuild)(arguments)));
        }
        let Some(written) = call.arguments.as_ref().filter(|arguments| arguments.is_object()) else {
            self.redactor.add_step(
                &replying.run.session,
                StepKind::Blocked,
                &format!("`{}`: it could not be read", call.tool),
            )?;
            return Ok(Ruled::Stop(format!(
                "FogClaw blocked a call to `{}`: its arguments were cut off or could not be read. Ask the agent to try again.",
                call.tool
            )));
        };
        let usual = UsualForm::of(self.tools(), &call.tool, written);
        let given = ToolCall {
            run: replying.run.clone(),
            call_id: Some(call.id.clone()),
            tool: usual.tool.clone(),
            params: Json(usual.params.clone()),
            fields: fields_of(&usual.params),
            // A subagent's question is read by the model that started it.
            reveals: Some(replying.reveals && !replying.run.subagent),
            cwd: replying.cwd.clone(),
            ..ToolCall::default()
        };
        let checked = self.check_tool_call(&given, models)?;
        if let Some(refusal) = checked.refusal {
            let what = usual.params[&self.tools().keys.command]
                .as_str()
                .map_or_else(|| format!("{} {written}", call.tool), String::from);
            let why = ADVICE.replace_all(&refusal, "").replace("They can", "You can");
            let why = if replying.hosted.is_some() { why } else { worded(&why) };
            return Ok(Ruled::Stop(format!("{why}\nCall: {}", abridge(&what, 300))));
        }
        let mut texts = vec![None; given.fields.len()];
        checked.changes.into_iter().for_each(|change| texts[change.index as usize] = Some(change.text.0));
        let mut params = with_texts(&usual.params, &texts)?;
        if let Some(question) = &checked.question
            && let Some(asking) = self.unless_approved(replying, question, &usual.tool, &params, answers)?
        {
            return Ok(Ruled::Stop(asking));
        }
        if self.tools().is(Role::Delegates, &usual.tool) {
            Call::new(self.tools(), &usual.tool, params.clone(), None)
                .strings()
                .for_each(|text| self.turns.delegated.note(replying, text));
        }
        for (key, value) in checked.overrides.iter().filter_map(|overrides| overrides.0.as_object()).flatten() {
            params[key] = value.clone();
        }
        Ok(Ruled::Run((params != usual.params).then(|| usual.spelled(self.tools(), params))))
    }

    /// The question for the owner, unless they have said yes to it.
    fn unless_approved(
        &self,
        Replying { run, cwd, hosted, .. }: &Replying,
        question: &Question,
        tool: &str,
        real: &Value,
        answers: &mut Vec<String>,
    ) -> Result<Option<String>> {
        let asked =
            self.questions.asked(question.id).ok_or_else(|| Error::Argument("too many questions are open".into()))?;
        let mut call = real.clone();
        call.as_object_mut().into_iter().for_each(|all| all.retain(|key, _| !self.tools().keys.remarks.contains(key)));
        call.sort_all_objects();
        // A model words a letter anew each time, so a question about values is known by those and their destination.
        let identity = |(_, matter): &(String, Matter)| match matter {
            Matter::Values(approval) => approval.identity(),
            _ => json!([tool, call, cwd]).to_string(),
        };
        let identity: String = asked.matters.iter().map(identity).collect();
        let written = asked.matters.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>().join("\n");
        let code = HeldCall::new_code();
        let approved = self.store.transact(|store| {
            let matter = store.key()?.tag(&["held", &identity]);
            let Some(session) = store.open_session(&run.session)? else { return Ok(None) };
            let approved = store.approval_of(session, matter, answers)?;
            if approved.is_none() {
                let task = run.sender_is_owner.then(|| store.task(session)).transpose()?;
                store.hold_call(&HeldCall { session, code: code.clone(), task, question: worded(&written) }, matter)?;
            }
            Ok(approved)
        })?;
        let answer =
            approved.as_ref().map_or(Answer::None, |(_, always)| if *always { Answer::Always } else { Answer::Yes });
        self.record_answer(question.id, answer);
        self.catch_up()?;
        if let Some((code, _)) = approved {
            answers.push(code);
            return Ok(None);
        }
        let command = hosted.as_ref().map_or(self.host.profile().command, |hosted| hosted.command);
        let in_chat = match (run.sender_is_owner && hosted.is_none(), question.can_stand) {
            (true, true) => "Answer \"yes\", \"always\" or \"no\", or run",
            (true, false) => "Answer \"yes\" or \"no\", or run",
            (false, _) => "The owner can run",
        };
        let or_send = hosted.as_ref().map(|_| format!(", or send `/fogclaw approve {code}`")).unwrap_or_default();
        Ok(Some(format!(
            "FogClaw blocked this call until the owner approves it, so it did not run.\n{}\n\n{in_chat} `{command} approve {code}` \
             in a terminal{or_send}. After a yes, the agent is to make the very same call again.",
            worded(&question.text)
        )))
    }
}

/// The keys and strings of some parameters, in order.
fn fields_of(params: &Value) -> Vec<Field> {
    fn add(value: &Value, path: &str, fields: &mut Vec<Field>) {
        match value {
            Value::String(text) => {
                fields.push(Field { path: path.trim_start_matches('.').into(), text: text.as_str().into() });
            }
            Value::Array(items) => items.iter().for_each(|item| add(item, path, fields)),
            Value::Object(members) => {
                for (key, member) in members {
                    fields.push(Field { path: String::new(), text: key.as_str().into() });
                    add(member, &format!("{path}.{key}"), fields);
                }
            }
            _ => {}
        }
    }
    let mut fields = Vec::new();
    add(params, "", &mut fields);
    fields
}

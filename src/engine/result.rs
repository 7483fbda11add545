//! A tool's result, before the model and the transcript get it.

use std::path::Path;

use napi_derive::napi;

use super::{
    Change, Engine, MaskedIn, Part, PastCall, Seen, SessionNames, access, nuls::without_nuls, owner::without_verbs,
    unread::Reader,
};
use crate::{
    Result,
    audit::{Event, Subject},
    redact::ResultSource,
    route::is_from_public_web,
    text::{Memo, Text, Utf16},
    tool::{Action, Call, Role},
};

/// What a tool has returned.
#[napi(object)]
#[derive(Clone, Debug, Default)]
pub struct ToolResult {
    pub session: SessionNames,
    pub call_id: String,
    pub tool: String,
    /// The call's, as JSON.
    pub arguments: Utf16,
    pub cwd: Option<String>,
    /// The texts that the model gets.
    pub content: Vec<Utf16>,
    /// The strings of the data that the host keeps beside them.
    pub details: Vec<Utf16>,
}

/// How a result must change.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct FilteredResult {
    /// To the content.
    pub changes: Vec<Change>,
    /// A text to add to it.
    pub note: Option<String>,
    /// The details hold what was withheld from the content.
    pub drop_details: bool,
}

/// A result's details as the host is about to store them.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct StoredResult {
    pub call_id: String,
    pub details: Vec<Utf16>,
}

/// How the details of a stored result must change.
#[napi(object)]
#[derive(Clone, Debug)]
pub struct StoredChanges {
    pub changes: Vec<Change>,
}

/// By call and text, what [`Engine::filter_result`] made of each detail. The host needs them as they are until it
/// stores them, and then cannot wait for the store.
pub struct Details(Memo<Option<Text>>);

impl Details {
    pub fn new() -> Self {
        Self(Memo::new(|text| text.as_ref().map_or(0, |text| text.len() / 64)))
    }
}

impl Engine {
    /// Withholds what a private session knows from a result, and hides its values.
    pub fn filter_result(&self, result: &ToolResult) -> Result<FilteredResult> {
        self.catch_up()?;
        self.note_returned(&result.call_id);
        let (names, cwd) = (&result.session, result.cwd.as_deref().map(Path::new));
        let call = PastCall { id: &result.call_id, tool: &result.tool, arguments: &result.arguments };
        let real = Call::new(self.tools(), call.tool, call.params(), cwd).behind();
        let tool = real.tool.as_str();
        let whole = self.real_call(names, call, cwd)?;
        // A client of the proxy keeps a result as it was.
        let is_kept = self.host.prompts().is_none();
        let readable =
            |text: &Utf16| is_kept.then(|| self.as_document(&whole, text)).flatten().or_else(|| without_nuls(text));
        let readable: Vec<_> = result.content.iter().map(readable).collect();
        let content: Vec<_> =
            readable.iter().zip(&result.content).map(|(new, old)| new.as_deref().unwrap_or(old)).collect();
        self.learn_files(names, &whole, &Action::of(&whole), &content);

        let mut withheld = self.router.screen_result(names, &real, &content)?;
        for (rest, text) in
            withheld.iter_mut().zip(&content).filter(|_| real.is(Role::Sessions) && !real.is(Role::Memory))
        {
            *rest = without_verbs(rest.as_deref().unwrap_or(text), Part::Result).or(rest.take());
        }
        let screened: Vec<_> = withheld.iter().zip(&content).map(|(new, old)| new.as_deref().unwrap_or(old)).collect();
        let hidden = self.hide_result(names, call, cwd, &screened)?;
        let passed = hidden.iter().zip(&screened).map(|(new, old)| new.as_deref().unwrap_or(old).to_vec());
        self.host.see(names, Seen::Result { call_id: call.id, texts: passed.collect() });

        let drop_details = withheld.iter().chain(&readable).any(Option::is_some);
        if !drop_details && !result.details.is_empty() {
            self.hide_details(result, tool)?;
        }
        let texts = hidden.into_iter().zip(withheld).zip(readable);
        let changes = Change::all(texts.map(|((hidden, withheld), readable)| hidden.or(withheld).or(readable)));
        let note =
            self.questions.note_on(call.id).map_or_else(|| self.note_on_sandbox(result), |note| Ok(Some(note)))?;
        Ok(FilteredResult { changes, note, drop_details })
    }

    /// Hides the values in a result's details. It does not wait: what [`Self::filter_result`] has not seen is masked.
    pub fn filter_stored_result(&self, StoredResult { call_id, details }: &StoredResult) -> Result<StoredChanges> {
        let hide = |text: &Utf16| self.details.0.get((call_id, &text.0), || self.redactor.mask(text));
        Ok(StoredChanges { changes: Change::all(details.iter().map(hide).collect::<Result<Vec<_>>>()?) })
    }

    /// A call as it ran. A host may show it to us as the model wrote it.
    pub(super) fn real_call(&self, names: &SessionNames, call: PastCall, cwd: Option<&Path>) -> Result<Call> {
        Ok(Call::new(self.tools(), call.tool, self.redactor.restore_all(names, &call.params())?, cwd).behind())
    }

    /// The texts of a new result with their values hidden, those too that the host has masked.
    pub(super) fn hide_result(
        &self,
        names: &SessionNames,
        call: PastCall,
        cwd: Option<&Path>,
        texts: &[&[u16]],
    ) -> Result<Vec<Option<Text>>> {
        let real = self.real_call(names, call, cwd)?;
        let tool = real.tool.as_str();
        let recovered: Vec<_> =
            texts.iter().map(|text| self.host.recover(names, text, MaskedIn::NewResult(call, cwd))).collect();
        let whole: Vec<_> = (texts.iter().zip(&recovered))
            .map(|(text, found)| found.as_ref().map_or((*text, &[][..]), |found| (&found.text, &found.values)))
            .collect();
        self.redactor.learn_from_file(
            names,
            &real.printed_file().unwrap_or_default(),
            &whole.iter().map(|(text, _)| *text).collect::<Vec<_>>(),
        )?;
        let file = real.source_file().map(|file| file.to_string_lossy().into_owned());
        let source = match tool {
            _ if access::TOOLS.contains(&tool) => ResultSource::Revealing,
            _ if real.is(Role::InSession) => ResultSource::Session,
            _ if is_from_public_web(&real) => ResultSource::Public(tool),
            _ => ResultSource::Outside(file.as_deref().unwrap_or(tool)),
        };
        let hidden = self.redactor.hide_result(names, &whole, source)?;
        self.note_unread(names, Reader::Names, Event::ToolResult, hidden.unread.as_ref())?;
        self.record_hidden(names, Event::ToolResult, Subject::Tool { tool }, &hidden.count)?;
        Ok(hidden.texts.into_iter().zip(recovered).map(|(new, found)| new.or(found.map(|found| found.text))).collect())
    }

    fn hide_details(&self, ToolResult { session, call_id, details, .. }: &ToolResult, tool: &str) -> Result<()> {
        let texts: Vec<_> = details.iter().map(|text| (&text[..], &[][..])).collect();
        let hidden = self.redactor.hide_result(session, &texts, ResultSource::Details)?;
        // They mostly repeat the content.
        self.record_values(session, Event::ToolResult, "redact", Subject::Tool { tool }, &hidden.count.first)?;
        let remember =
            |(text, hidden): (&Utf16, Option<Text>)| self.details.0.get((call_id, &text.0), || Ok(hidden)).map(drop);
        details.iter().zip(hidden.texts).try_for_each(remember)
    }
}

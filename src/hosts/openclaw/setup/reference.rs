//! Finds every chat model that a configuration names.

use serde::Serialize;
use serde_json::Value;

use super::model::{Model, split_profile};
use super::path::Path;
use super::places::{AGENT_MODELS, SHARED_MODELS, TASK_MODEL, TASK_PROVIDER};
use super::runtime::{ACP, foreign_runtime, is_acp_agent};
use super::scope::Scope;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    pub path: String,
    /// As written: perhaps an alias, or with an `@profile`.
    pub value: String,
    /// The real `provider/model`, or `None` if the configuration alone does not tell.
    pub model: Option<String>,
    /// It has the prefix `fogclaw/`.
    pub wrapped: bool,
    /// The other program that runs it.
    pub runtime: Option<String>,
}

pub fn references(config: &Value) -> Vec<Reference> {
    let describe = |mention: Mention| Reference {
        path: mention.path.to_string(),
        value: mention.text.to_owned(),
        model: mention.model.as_ref().and_then(Model::real).map(|model| model.to_string()),
        wrapped: mention.model.as_ref().is_some_and(Model::is_wrapped),
        runtime: mention.runtime,
    };
    mentions(config).into_iter().map(describe).collect()
}

/// A string in the configuration that names a model.
pub struct Mention<'a> {
    pub path: Path,
    pub text: &'a str,
    pub model: Option<Model>,
    pub runtime: Option<String>,
}

impl<'a> Mention<'a> {
    pub fn new(scope: &Scope, path: Path, text: &'a str) -> Self {
        let task_provider = Path::new(TASK_PROVIDER).get(scope.config).and_then(Value::as_str);
        let model = match task_provider.filter(|_| path == Path::new(TASK_MODEL)) {
            Some(provider) if !text.starts_with(&format!("{provider}/")) => {
                scope.resolve(&format!("{provider}/{text}"))
            }
            _ => scope.resolve(text),
        };
        let runtime = if is_acp_agent(scope) && path.starts_with(&scope.path.key("model")) {
            Some(ACP.to_owned())
        } else {
            model.as_ref().and_then(|model| foreign_runtime(scope, model))
        };
        Self { path, text, model, runtime }
    }

    /// Whether it has both our prefix and a profile, which the host would look for under our name.
    pub fn is_misdirected(&self) -> bool {
        self.model.as_ref().is_some_and(Model::is_wrapped) && !split_profile(self.text).1.is_empty()
    }
}

pub fn mentions(config: &Value) -> Vec<Mention<'_>> {
    let mut found: Vec<_> =
        Scope::all(config).iter().flat_map(|scope| search(scope, &scope.path, AGENT_MODELS)).collect();
    found.extend(search(&Scope::defaults(config), &Path::default(), SHARED_MODELS));
    found
}

pub fn search<'a>(scope: &Scope<'a>, below: &Path, patterns: &[&str]) -> Vec<Mention<'a>> {
    patterns
        .iter()
        .flat_map(|pattern| below.find(scope.config, pattern))
        .flat_map(|(path, selector)| path.strings(selector))
        .filter(|(_, text)| !matches!(text.trim(), "" | "*"))
        .map(|(path, text)| Mention::new(scope, path, text))
        .collect()
}

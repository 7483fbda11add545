use std::{collections::BTreeMap, num::NonZeroU32, path::PathBuf};

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::real_model;
use crate::{Error, Result, label::Label};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[napi_derive::napi(string_enum = "lowercase")]
pub enum Sensitivity {
    #[default]
    Public,
    Internal,
    Sensitive,
    Critical,
}

impl Sensitivity {
    pub const ALL: [Self; 4] = [Self::Public, Self::Internal, Self::Sensitive, Self::Critical];

    pub fn as_str(self) -> &'static str {
        ["public", "internal", "sensitive", "critical"][self as usize]
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct RouterSettings {
    pub enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local: Option<String>,
    /// What `routeModel` answers for public text. In the host, that is whichever model the agent has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud: Option<String>,
    pub trusted: Vec<String>,
    pub models: BTreeMap<Sensitivity, String>,
    pub rules: Vec<RoutingRule>,
    /// Marked as `sensitive`.
    pub paths: Vec<PathPattern>,
    pub tool_results: ToolResults,
    pub topic_model: TopicModel,
    /// Without the topic model nothing is sent, where otherwise the rules would go on alone.
    pub required: bool,
    pub trusted_tools: Vec<String>,
    pub sandbox: BTreeMap<Sensitivity, SandboxSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bubblewrap: Option<PathBuf>,
}

impl RouterSettings {
    /// The real model that a level has of its own, or else the local one for the levels above `public`.
    pub fn model_for(&self, level: Sensitivity) -> Option<&str> {
        self.models
            .get(&level)
            .or(self.local.as_ref().filter(|_| level > Sensitivity::Public))
            .map(|model| real_model(model))
    }

    /// The models that get text as it is. An address proves nothing, so only these names do.
    pub fn named(&self) -> impl Iterator<Item = &str> {
        let levels = self.models.iter().filter(|(level, _)| **level > Sensitivity::Public).map(|(_, model)| model);
        self.local.iter().chain(levels).chain(&self.trusted).map(|model| real_model(model))
    }

    pub fn is_named(&self, model: &str) -> bool {
        self.named().any(|named| named.eq_ignore_ascii_case(real_model(model)))
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.enabled && self.local.is_none() {
            let problem = "the router needs a local model. Name one here, or run setup with `--local <model>`.".into();
            return Err(Error::Setting { path: "router.local".into(), problem });
        }
        self.local_models().try_for_each(|(setting, model)| check_local(&setting, model, None))
    }

    /// Refuses a model that is named as local, if the host reaches it at a cloud provider's address.
    pub fn check_address(&self, model: &str, base_url: Option<&str>) -> Result<()> {
        let mut named = self.local_models().filter(|(_, named)| named.eq_ignore_ascii_case(real_model(model)));
        named.try_for_each(|(setting, model)| check_local(&setting, model, base_url))
    }

    /// Each with its setting. One that the user also trusts may run anywhere.
    fn local_models(&self) -> impl Iterator<Item = (String, &str)> {
        let levels = self.models.iter().filter(|(level, _)| **level > Sensitivity::Public);
        let levels = levels.map(|(level, model)| (format!("router.models.{}", level.as_str()), model));
        let all = self.local.iter().map(|model| ("router.local".into(), model)).chain(levels);
        let is_trusted = |model: &str| self.trusted.iter().any(|other| real_model(other).eq_ignore_ascii_case(model));
        all.map(|(setting, model)| (setting, real_model(model))).filter(move |(_, model)| !is_trusted(model))
    }
}

fn check_local(setting: &str, model: &str, base_url: Option<&str>) -> Result<()> {
    let Some(place) = super::cloud::where_it_runs(model, base_url) else { return Ok(()) };
    let problem = format!(
        "{model} is no local model: it runs on {place}. Name one that runs on your own machine, or add this one to \
         `router.trusted` if it may have your private conversations."
    );
    Err(Error::Setting { path: setting.into(), problem })
}

/// A rule of the user's, or a change to the shipped rule of that name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a name")]
pub struct RoutingRule {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sensitivity: Option<Sensitivity>,
    #[serde(default)]
    pub patterns: Vec<TextPattern>,
    #[serde(default, alias = "entities")]
    pub labels: Vec<Label>,
    #[serde(default)]
    pub paths: Vec<PathPattern>,
    /// Messages on its topic, for the topic model.
    #[serde(default)]
    pub examples: Vec<String>,
    /// Messages that only look as if they were.
    #[serde(default, rename = "nearMisses")]
    pub near_misses: Vec<String>,
}

/// A sentence model: a hub id, a folder or `"none"`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TopicModel(pub String);

impl Default for TopicModel {
    fn default() -> Self {
        Self("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2".into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolResults {
    /// A topic counts only together with an identifier.
    #[default]
    Default,
    /// A tool result is judged like a message.
    Strict,
}

/// What is left out keeps the level's default.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct SandboxSettings {
    pub enabled: Option<bool>,
    pub memory_mb: Option<NonZeroU32>,
    pub cpus: Option<NonZeroU32>,
    pub timeout_seconds: Option<NonZeroU32>,
}

/// A regular expression that ignores case, and runs in linear time.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TextPattern(pub Regex);

impl TryFrom<String> for TextPattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let built = RegexBuilder::new(&source).case_insensitive(true).build();
        built.map(Self).map_err(|error| format!("the pattern /{source}/ is not valid: {error}"))
    }
}

impl From<TextPattern> for String {
    fn from(pattern: TextPattern) -> Self {
        pattern.0.as_str().into()
    }
}

/// A glob such as `~/clients/**`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PathPattern(pub String);

impl TryFrom<String> for PathPattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        match glob::Pattern::new(&source) {
            Ok(_) => Ok(Self(source)),
            Err(error) => Err(format!("the path {source} is not a valid pattern: {}", error.msg)),
        }
    }
}

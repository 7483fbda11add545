//! Settings. [`Config::load`] reads them from JSON, fills in the defaults, and refuses a wrong one by its path.
//! An [`Allowlist`] says which values are never hidden, and [`TermLists`] which words of the user's always are.

mod allowlist;
mod cloud;
mod guardian;
mod media;
mod proxy;
mod refusal;
mod router;
mod terms;
mod undo;

use std::{
    collections::BTreeMap,
    fs, io,
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use allowlist::Allowlist;
pub use guardian::{GuardianSettings, REVIEW_TIMEOUT_MS, RiskLevel};
pub use media::{Images, MediaSettings};
pub use proxy::{Provider, ProxySettings};
pub use refusal::parse;
pub use router::{PathPattern, RouterSettings, RoutingRule, SandboxSettings, Sensitivity, TextPattern, ToolResults};
pub use terms::TermLists;
pub use undo::UndoSettings;

use crate::{Error, Result, label::Label};

/// Holds the settings of the standalone command.
pub const FILE_NAME: &str = "fogclaw.config.json";

const NAMES_MODEL: &str = "dslim/distilbert-NER";
/// The default for a user who has labels of their own, which only this kind of model can be asked for.
const LABELS_MODEL: &str = "onnx-community/gliner_large-v2.1";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch in the user's file")]
pub struct Config {
    pub enabled: bool,
    #[serde(rename = "guardrail_mode")]
    pub guardrail_mode: Mode,
    pub entity_actions: BTreeMap<Label, Action>,
    pub redact_strategy: Strategy,
    pub model: String,
    #[serde(rename = "confidence_threshold")]
    pub confidence_threshold: Threshold,
    pub entity_confidence_thresholds: BTreeMap<Label, Threshold>,
    #[serde(rename = "custom_entities")]
    pub custom_entities: Vec<String>,
    pub terms: TermLists,
    pub allowlist: Allowlist,
    pub audit_enabled: bool,
    pub redact_transcripts: bool,
    pub reveal_to_owner: bool,
    pub restore_allow: Vec<StandingApproval>,
    pub max_pending_requests: NonZeroU32,
    pub retention_days: u32,
    pub ner: NerSettings,
    pub guardian: GuardianSettings,
    pub router: RouterSettings,
    pub proxy: ProxySettings,
    pub undo: UndoSettings,
    pub media: MediaSettings,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            enabled: true,
            guardrail_mode: Mode::Redact,
            entity_actions: BTreeMap::new(),
            redact_strategy: Strategy::Token,
            model: NAMES_MODEL.into(),
            confidence_threshold: Threshold(0.5),
            entity_confidence_thresholds: BTreeMap::new(),
            custom_entities: Vec::new(),
            terms: TermLists::default(),
            allowlist: Allowlist::default(),
            audit_enabled: true,
            redact_transcripts: true,
            reveal_to_owner: false,
            restore_allow: Vec::new(),
            max_pending_requests: const { NonZeroU32::new(50).unwrap() },
            retention_days: 30,
            ner: NerSettings::default(),
            guardian: GuardianSettings::default(),
            router: RouterSettings::default(),
            proxy: ProxySettings::default(),
            undo: UndoSettings::default(),
            media: MediaSettings::default(),
        }
    }
}

impl Config {
    pub fn load(settings: &Value) -> Result<Self> {
        let mut config: Self = if settings.is_null() { Self::default() } else { parse(settings)? };
        if settings["model"].is_null() && !config.custom_entities.is_empty() {
            config.model = LABELS_MODEL.into();
        }
        config.router.check()?;
        config.proxy.check()?;
        config.terms.compile()?;
        Ok(config)
    }
}

/// A model reference without our prefix.
pub fn real_model(reference: &str) -> &str {
    reference.trim().trim_start_matches("fogclaw/")
}

/// The content of a JSON file, with or without a byte order mark.
pub fn read_json(path: &Path) -> Result<Value> {
    let text = fs::read_to_string(path).map_err(Error::file(path))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::file(path)(io::Error::other(format!("it is not valid JSON: {error}"))))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct NerSettings {
    /// Without the model nothing is sent, where otherwise the rules would go on alone.
    pub required: bool,
    /// The model also reads tool results and workspace files.
    pub tool_results: bool,
    /// Without one, a turn waits until the model has read all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget_ms: Option<u64>,
    /// An ONNX Runtime library that is installed already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runtime: Option<PathBuf>,
}

impl Default for NerSettings {
    fn default() -> Self {
        Self { required: false, tool_results: true, budget_ms: None, runtime: None }
    }
}

/// What happens to an entity whose label has no action of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Redact,
    Block,
    Warn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Redact,
    Block,
    Warn,
    Allow,
}

impl Action {
    pub fn hides(self) -> bool {
        matches!(self, Self::Redact | Self::Block)
    }
}

impl From<Mode> for Action {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Redact => Self::Redact,
            Mode::Block => Self::Block,
            Mode::Warn => Self::Warn,
        }
    }
}

/// What stands in a value's place: `[EMAIL_1]`, asterisks, or `[EMAIL_a1b2c3d4e5f6]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    #[default]
    Token,
    Mask,
    Hash,
}

/// A confidence, from 0 to 1.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Threshold(pub f64);

impl TryFrom<f64> for Threshold {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        if (0.0..=1.0).contains(&value) { Ok(Self(value)) } else { Err(format!("{value} is not between 0 and 1")) }
    }
}

/// Lets values be restored without asking. `tool` and `destination` take `*`, and so does `label` as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with label, tool and destination")]
pub struct StandingApproval {
    #[serde(default = "anything")]
    pub label: String,
    #[serde(default = "anything")]
    pub tool: String,
    #[serde(default = "anything")]
    pub destination: String,
}

fn anything() -> String {
    "*".into()
}

//! The syntax of a model reference: `provider/model@profile`.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

pub const WRAPPER: &str = "fogclaw";

/// A model without its profile.
#[napi_derive::napi(object, js_name = "ModelName")]
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Model {
    pub provider: String,
    pub id: String,
}

impl Model {
    pub fn parse(text: &str) -> Option<Self> {
        let (provider, id) = text.split_once('/')?;
        let (provider, id) = (provider.trim().to_lowercase(), id.trim().to_owned());
        (!provider.is_empty() && !id.is_empty()).then_some(Self { provider, id })
    }

    pub fn is_wrapped(&self) -> bool {
        self.provider == WRAPPER
    }

    /// The model behind the wrapper, or `None` if the wrapper is followed by no provider.
    pub fn real(&self) -> Option<Self> {
        if self.is_wrapped() { Self::parse(&self.id) } else { Some(self.clone()) }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.id)
    }
}

/// Splits before `@profile`. A release date (`@20251001`) or a quantisation (`@q8_0`) is part of the model's id.
pub fn split_profile(text: &str) -> (&str, &str) {
    static VARIANT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?i-u:\d{8}|i?q\d+(?:_[a-z0-9]+)*|\d+bit)(?:@|$)").expect("the pattern is valid")
    });
    let text = text.trim();
    let name = text.rfind('/').map_or(0, |slash| slash + 1);
    let mut signs = text.match_indices('@').map(|(at, _)| at);
    text.split_at(signs.find(|&at| at > name && !VARIANT.is_match(&text[at + 1..])).unwrap_or(text.len()))
}

/// Whether the host fills in part of this text from the environment.
pub fn has_variable(text: &str) -> bool {
    text.contains("${")
}

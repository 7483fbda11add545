//! For Anthropic and Google, the `pdf` tool uploads the whole document, by a request of its own that no plugin sees.

use serde_json::{Map, Value};

/// The providers that the tool uploads to.
const UPLOADED_TO: [&str; 2] = ["anthropic", "google"];
/// The tool cuts a range down to its limit. It uploads nothing if pages are named.
const ALL_PAGES: &str = "1-10000";

/// The model that the tool takes if a call names none.
pub struct PdfModel(Option<String>);

impl PdfModel {
    /// Reads it from `openclaw.json`.
    pub fn new(config: &Value) -> Self {
        let chosen = ["pdfModel", "imageModel", "model"].map(|key| &config["agents"]["defaults"][key]);
        Self(chosen.iter().find_map(|chosen| named(chosen.get("primary").unwrap_or(chosen))).map(String::from))
    }

    /// The parameters to set in a call, so that the tool takes the text out and sends that as any request is sent.
    pub fn overrides(&self, tool: &str, params: &Value) -> Map<String, Value> {
        let mut overrides = Map::new();
        if tool != "pdf" {
            return overrides;
        }
        overrides.insert("pages".into(), named(&params["pages"]).unwrap_or(ALL_PAGES).into());
        // A name without a provider is an alias, which may mean any.
        let may_upload = |model: &&str| {
            model.split_once('/').is_none_or(|(provider, _)| UPLOADED_TO.contains(&provider.to_lowercase().as_str()))
        };
        if let Some(model) = named(&params["model"]).or(self.0.as_deref()).filter(may_upload) {
            overrides.insert(
                "model".into(),
                format!("fogclaw/{}", crate::hosts::openclaw::setup::split_profile(model).0).into(),
            );
        }
        overrides
    }
}

fn named(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}

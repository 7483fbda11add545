//! What a model's name means to one agent, or to the defaults.

use serde_json::Value;

use super::model::{Model, has_variable, split_profile};
use super::path::Path;
use super::places::BUILT_IN_ALIASES;

/// The host's provider of last resort for a bare model id.
const DEFAULT_PROVIDER: &str = "openai";

#[derive(Clone)]
pub struct Scope<'a> {
    pub config: &'a Value,
    /// `agents.defaults`, or an agent's entry.
    pub path: Path,
}

/// One entry of a `models` map.
pub struct Listed<'a> {
    pub path: Path,
    pub model: Model,
    pub settings: &'a Value,
}

impl<'a> Scope<'a> {
    pub fn defaults(config: &'a Value) -> Self {
        Self { config, path: Path::new("agents.defaults") }
    }

    pub fn agents(config: &'a Value) -> Vec<Self> {
        let found = ["entries.*", "list.*"].into_iter().flat_map(|roster| Path::new("agents").find(config, roster));
        found.filter(|(_, agent)| agent.is_object()).map(|(path, _)| Self { config, path }).collect()
    }

    pub fn all(config: &'a Value) -> Vec<Self> {
        [vec![Self::defaults(config)], Self::agents(config)].concat()
    }

    pub fn get(&self, dotted: &str) -> Option<&'a Value> {
        self.path.join(dotted).get(self.config)
    }

    /// The agent's own value, or else the defaults'.
    pub fn inherited<T>(&self, read: impl Fn(&Self) -> Option<T>) -> Option<T> {
        read(self).or_else(|| read(&Self::defaults(self.config)))
    }

    /// The first choice in this scope's own selector, such as `model` or `imageModel`.
    pub fn primary(&self, selector: &str) -> Option<&'a str> {
        let selector = self.get(selector)?;
        selector.get("primary").unwrap_or(selector).as_str().filter(|text| !text.trim().is_empty())
    }

    pub fn listed(&self) -> Vec<Listed<'a>> {
        let entries = self.path.find(self.config, "models.*").into_iter();
        entries
            .filter_map(|(path, settings)| {
                let key = path.last_key()?;
                let model = Model::parse(key).or_else(|| Model::parse(&format!("{DEFAULT_PROVIDER}/{key}")))?;
                Some(Listed { path, model, settings })
            })
            .collect()
    }

    /// The alias of one of this scope's own entries.
    pub fn alias(&self, entry: &Listed<'a>) -> Option<&'a str> {
        if let Some(alias) = entry.settings.get("alias") {
            return alias.as_str().map(str::trim);
        }
        let (alias, _) = BUILT_IN_ALIASES.iter().find(|(_, model)| entry.path.last_key() == Some(model))?;
        let mut written = self.listed().into_iter().filter_map(|other| other.settings["alias"].as_str());
        let taken = written.any(|other| other.eq_ignore_ascii_case(alias));
        (self.path == Self::defaults(self.config).path && !taken).then_some(alias)
    }

    /// The model that the host would choose for this text, if the configuration alone tells.
    pub fn resolve(&self, text: &str) -> Option<Model> {
        let primary = self.inherited(|scope| scope.primary("model"));
        let primary = primary.and_then(|primary| self.resolve_with(primary, DEFAULT_PROVIDER)?.real());
        self.resolve_with(text, primary.as_ref().map_or(DEFAULT_PROVIDER, |model| &model.provider))
    }

    fn resolve_with(&self, text: &str, default_provider: &str) -> Option<Model> {
        let (name, _) = split_profile(text);
        if has_variable(name) {
            return Model::parse(name).filter(Model::is_wrapped);
        }
        if let Some(model) = self.aliased(name, None) {
            return Some(model);
        }
        if name.contains('/') {
            let model = Model::parse(name)?;
            let literal = self.defined().contains(&model);
            return self.aliased(&model.id, Some(&model.provider)).filter(|_| !literal).or(Some(model));
        }
        match name {
            "openrouter:auto" => return Model::parse("openrouter/auto"),
            "openrouter:free" => return None,
            _ => {}
        }
        let named = |scope: &Self| scope.listed().into_iter().map(|entry| entry.model);
        let matches = |model: &Model| model.id.eq_ignore_ascii_case(name);
        let mut candidates: Vec<_> = named(self).filter(matches).collect();
        if candidates.is_empty() || self.path == Self::defaults(self.config).path {
            candidates = named(&Self::defaults(self.config)).chain(self.defined()).filter(matches).collect();
        }
        match candidates.first() {
            Some(first) => candidates.iter().all(|other| other.provider == first.provider).then(|| first.clone()),
            None => Model::parse(&format!("{default_provider}/{name}")),
        }
    }

    fn aliased(&self, name: &str, provider: Option<&str>) -> Option<Model> {
        self.inherited(|scope| {
            let entry = scope.listed().into_iter().rfind(|entry| {
                scope.alias(entry).is_some_and(|alias| alias.to_lowercase() == name.to_lowercase())
                    && provider.is_none_or(|provider| provider == entry.model.provider)
            });
            entry.map(|entry| entry.model)
        })
    }

    /// The models under `models.providers`.
    fn defined(&self) -> Vec<Model> {
        let ids = Path::new("models.providers").find(self.config, "*.models.*.id").into_iter();
        ids.filter_map(|(path, id)| Model::parse(&format!("{}/{}", path.keys().nth(2)?, id.as_str()?))).collect()
    }
}

use std::collections::{BTreeMap, HashSet};

use fancy_regex::{Regex, RegexBuilder};
use once_cell::sync::OnceCell;
use serde::{Deserialize, Serialize};

use crate::label::Label;

/// A pattern that needs more steps than this allows nothing, so the value stays hidden.
const BACKTRACK_LIMIT: usize = 20_000;

/// Values that are never hidden.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with values, patterns or entities")]
pub struct Allowlist {
    values: Vec<String>,
    patterns: Vec<Pattern>,
    entities: BTreeMap<Label, Vec<String>>,
    #[serde(skip)]
    index: OnceCell<HashSet<(Option<Label>, String)>>,
}

impl Allowlist {
    pub fn allows(&self, label: &Label, value: &[u16]) -> bool {
        if self.values.is_empty() && self.patterns.is_empty() && self.entities.is_empty() {
            return false;
        }
        let value = String::from_utf16_lossy(value);
        let index = self.index.get_or_init(|| {
            let general = self.values.iter().map(|value| (None, plain(value)));
            let labelled = (self.entities.iter())
                .flat_map(|(label, values)| values.iter().map(|value| (Some(label.clone()), plain(value))));
            general.chain(labelled).collect()
        });
        index.contains(&(None, plain(&value)))
            || index.contains(&(Some(label.clone()), plain(&value)))
            || self.patterns.iter().any(|pattern| pattern.regex.is_match(&value).unwrap_or(false))
    }
}

fn plain(value: &str) -> String {
    value.trim().to_lowercase()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Pattern {
    source: String,
    regex: Regex,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let compile = |pattern: &str| {
            RegexBuilder::new(pattern)
                .case_insensitive(true)
                .backtrack_limit(BACKTRACK_LIMIT)
                .build()
                .map_err(|error| format!("the pattern /{source}/ is not valid: {error}"))
        };
        let written = source.trim();
        let as_written = compile(written)?;
        let anchored = written.starts_with('^') || (written.ends_with('$') && !written.ends_with("\\$"));
        let regex = if anchored { as_written } else { compile(&format!("^(?:{written})$"))? };
        Ok(Self { source, regex })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.source
    }
}

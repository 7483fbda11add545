//! The `terms` setting. Terms are private, so no message here quotes one.

use std::fmt;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, label::Label};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TermLists {
    lists: Vec<TermList>,
    #[serde(skip)]
    patterns: Vec<(Regex, Label)>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object with a label, and words or patterns")]
struct TermList {
    label: Label,
    #[serde(default)]
    words: Vec<String>,
    #[serde(default)]
    patterns: Vec<String>,
    #[serde(default)]
    case_sensitive: bool,
}

impl TermLists {
    /// Each word, with its label and whether its case counts.
    pub fn words(&self) -> impl Iterator<Item = (&str, &Label, bool)> {
        self.lists
            .iter()
            .flat_map(|list| list.words.iter().map(|word| (word.as_str(), &list.label, list.case_sensitive)))
    }

    /// Each pattern, with its label.
    pub fn patterns(&self) -> &[(Regex, Label)] {
        &self.patterns
    }

    pub(super) fn compile(&mut self) -> Result<()> {
        for (index, TermList { label, words, patterns, case_sensitive }) in self.lists.iter().enumerate() {
            let refuse = |key: &str, problem: &str| Error::Setting {
                path: format!("terms[{index}].{key}"),
                problem: problem.into(),
            };
            // The second marks text that only looks like a placeholder, which is restored for anyone.
            if ["", "LITERAL"].contains(&label.as_str()) {
                return Err(refuse("label", "give a name such as CLIENT"));
            }
            for (at, word) in words.iter().enumerate() {
                if word.trim().is_empty() {
                    return Err(refuse(&format!("words[{at}]"), "the word is empty"));
                }
            }
            for (at, source) in patterns.iter().enumerate() {
                let pattern = pattern(source, *case_sensitive).map_err(|why| refuse(&format!("patterns[{at}]"), &why));
                self.patterns.push((pattern?, label.clone()));
            }
        }
        Ok(())
    }
}

impl fmt::Debug for TermLists {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.lists.iter().map(|list| &list.label)).finish()
    }
}

fn pattern(source: &str, case_sensitive: bool) -> Result<Regex, String> {
    let syntax = regex_automata::util::syntax::parse(source).map_err(|error| {
        // The lines before the last quote the pattern.
        let message = error.to_string();
        let reason = message.lines().last().and_then(|line| line.strip_prefix("error: "));
        format!("the pattern is not valid: {}", reason.unwrap_or("check its syntax"))
    })?;
    if syntax.properties().minimum_len() == Some(0) {
        return Err("the pattern can match an empty text. Make it need at least one character".into());
    }
    RegexBuilder::new(source).case_insensitive(!case_sensitive).build().map_err(|_| "the pattern is too large".into())
}

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize};

const ALIASES: [(&str, &str); 11] = [
    ("PER", "PERSON"),
    ("ORG", "ORGANIZATION"),
    ("LOC", "LOCATION"),
    ("GPE", "LOCATION"),
    ("FAC", "ADDRESS"),
    ("DOB", "DATE"),
    ("DATE_OF_BIRTH", "DATE"),
    ("ZIP", "ZIP_CODE"),
    ("PHONE_NUMBER", "PHONE"),
    ("SOCIAL_SECURITY_NUMBER", "SSN"),
    ("CREDIT_CARD_NUMBER", "CREDIT_CARD"),
];

const FRAGMENT: &str = "_FRAGMENT";

/// The kind of an entity, in its one canonical spelling: `CREDIT_CARD`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Label(Cow<'static, str>);

impl Label {
    /// Reads a label whatever its case, spaces or underscores, and resolves aliases.
    pub fn new(name: &str) -> Self {
        let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let name = words.join("_").to_uppercase();
        match ALIASES.iter().find(|(alias, _)| *alias == name) {
            Some((_, canonical)) => Self::fixed(canonical),
            None => Self(name.into()),
        }
    }

    /// A label that is canonical already. Cloning it costs nothing.
    pub const fn fixed(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether a value of this kind grants access to something.
    pub fn is_secret(&self) -> bool {
        matches!(self.as_str().trim_end_matches(FRAGMENT), "SECRET" | "TOKEN" | "MASKED")
    }

    /// The label of a piece that was cut out of a value of this kind.
    #[must_use]
    pub fn fragment(&self) -> Self {
        Self(format!("{self}{FRAGMENT}").into())
    }

    /// Whether [`Self::fragment`] made this label.
    pub fn is_fragment(&self) -> bool {
        self.0.ends_with(FRAGMENT)
    }
}

impl From<String> for Label {
    fn from(name: String) -> Self {
        Self::new(&name)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

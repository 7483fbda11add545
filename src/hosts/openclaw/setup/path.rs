//! Addresses in a JSON document. They are lists of steps, because model ids used as keys contain dots.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    Key(String),
    Index(usize),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Path(pub Vec<Step>);

impl Path {
    pub fn new(dotted: &str) -> Self {
        Self::default().join(dotted)
    }

    pub fn join(&self, dotted: &str) -> Self {
        dotted.split('.').fold(self.clone(), |path, key| path.key(key))
    }

    pub fn key(&self, key: &str) -> Self {
        self.step(Step::Key(key.to_owned()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.step(Step::Index(index))
    }

    fn step(&self, step: Step) -> Self {
        Self([self.0.as_slice(), &[step]].concat())
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.0.starts_with(&prefix.0)
    }

    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// From the root down to this path itself.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        (0..=self.0.len()).map(|end| Self(self.0[..end].to_vec()))
    }

    pub fn last_key(&self) -> Option<&str> {
        match self.0.last()? {
            Step::Key(key) => Some(key),
            Step::Index(_) => None,
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        })
    }

    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        })
    }

    pub fn get_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => value.get_mut(key),
            Step::Index(index) => value.get_mut(index),
        })
    }

    /// What a dotted pattern matches below this path. `*` stands for every key or index.
    pub fn find<'a>(&self, root: &'a Value, pattern: &str) -> Vec<(Self, &'a Value)> {
        let start = self.get(root).map(|value| (self.clone(), value)).into_iter().collect();
        pattern.split('.').fold(start, |found: Vec<_>, key| {
            let below = found.iter().flat_map(|(path, value)| path.children(value));
            below.filter(|(path, _)| key == "*" || path.last_key() == Some(key)).collect()
        })
    }

    /// Every string in `value`, which is the value at this path.
    pub fn strings<'a>(&self, value: &'a Value) -> Vec<(Self, &'a str)> {
        match value {
            Value::String(text) => vec![(self.clone(), text)],
            _ => self.children(value).into_iter().flat_map(|(path, child)| path.strings(child)).collect(),
        }
    }

    fn children<'a>(&self, value: &'a Value) -> Vec<(Self, &'a Value)> {
        match value {
            Value::Object(map) => map.iter().map(|(key, child)| (self.key(key), child)).collect(),
            Value::Array(list) => list.iter().enumerate().map(|(index, child)| (self.index(index), child)).collect(),
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) if key.contains(['.', '/']) => write!(f, "[{key:?}]")?,
                Step::Key(key) if position == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}

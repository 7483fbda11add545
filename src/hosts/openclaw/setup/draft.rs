//! A configuration whose every edit is written to the journal.

use serde_json::{Value, json};

use super::journal::{Edit, Journal};
use super::path::Path;

pub struct Draft {
    pub config: Value,
    pub journal: Journal,
}

impl Draft {
    pub fn get(&self, path: &Path) -> Option<&Value> {
        path.get(&self.config)
    }

    pub fn set(&mut self, path: &Path, after: Value) {
        let before = self.get(path).cloned();
        if before.as_ref() != Some(&after) && self.put(path, after.clone()) {
            self.journal.edits.push(Edit::Set { path: path.clone(), before, after });
        }
    }

    pub fn set_if_absent(&mut self, path: &Path, value: Value) {
        if self.get(path).is_none() {
            self.set(path, value);
        }
    }

    /// Makes sure of an object at `path`.
    fn create(&mut self, path: &Path) -> bool {
        if self.get(path).is_none() && self.put(path, json!({})) {
            self.journal.edits.push(Edit::Create { path: path.clone() });
        }
        self.get(path).is_some_and(Value::is_object)
    }

    pub fn append(&mut self, path: &Path, after: Value) {
        if let Some(Value::Array(list)) = path.get_mut(&mut self.config)
            && !list.contains(&after)
        {
            list.push(after.clone());
            self.journal.edits.push(Edit::Append { path: path.clone(), after });
        }
    }

    fn put(&mut self, path: &Path, value: Value) -> bool {
        let parent = path.parent();
        if let Some(key) = path.last_key()
            && self.create(&parent)
            && let Some(Value::Object(map)) = parent.get_mut(&mut self.config)
        {
            map.insert(key.to_owned(), value);
            return true;
        }
        false
    }
}

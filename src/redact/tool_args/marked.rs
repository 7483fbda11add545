//! A call with a mark for each placeholder, and what it would do with their values.

use foldhash::HashMap;

use crate::{
    detect::placeholder,
    redact::vault::Vault,
    text::{Rewrite, rewrite_strings, utf16},
    tool::{Action, Call, mark, unmark, without_marks},
};

pub struct Marked<'a> {
    /// As the model wrote it.
    pub written: &'a Call,
    /// Each placeholder once. A mark has its index.
    pub names: &'a [String],
    pub call: Call,
    pub action: Action,
}

impl<'a> Marked<'a> {
    pub fn new(written: &'a Call, names: &'a [String]) -> Self {
        let call = replacing(written, names, mark);
        Self { written, names, action: Action::of(&call), call }
    }

    /// A text out of the marked call, with its placeholders.
    pub fn as_written(&self, text: &str) -> String {
        unmark(text, |number| self.names.get(number).cloned().unwrap_or_default())
    }

    /// The same with its values.
    pub fn with_values(&self, text: &str, vault: &Vault) -> String {
        unmark(text, |number| self.names.get(number).map(|name| value_of(name, vault)).unwrap_or_default())
    }

    /// What the call would do, where only the `wanted` placeholders count as values.
    pub fn action_for(&self, wanted: impl Fn(&str) -> bool, vault: &Vault) -> Action {
        let stand_in = |number: usize| {
            let (name, is_plain) = (&self.names[number], |c: char| c.is_alphanumeric() || "._-@".contains(c));
            if wanted(name) { mark(number) } else { value_of(name, vault).replace(|c| !is_plain(c), "_") }
        };
        Action::of(&replacing(self.written, self.names, stand_in))
    }
}

fn value_of(name: &str, vault: &Vault) -> String {
    vault.meaning(name).map_or_else(|| name.into(), String::from_utf16_lossy)
}

/// The call with something else for each of the `names`, by its index.
fn replacing(call: &Call, names: &[String], with: impl Fn(usize) -> String) -> Call {
    let numbers: HashMap<_, _> = names.iter().zip(0..).collect();
    let mut call = call.clone();
    rewrite_strings(&mut call.params, &|text| {
        let units = utf16(&without_marks(text));
        let mut rewrite = Rewrite::new(&units);
        for (range, name) in placeholder::find(&units) {
            if let Some(number) = numbers.get(&name) {
                rewrite.replace(range, with(*number).encode_utf16());
            }
        }
        Some(String::from_utf16_lossy(rewrite.finish().as_deref().unwrap_or(&units)))
    });
    call
}

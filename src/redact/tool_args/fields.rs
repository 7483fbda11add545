//! What each argument of a call is, and so how values are put into it.

use foldhash::HashMap;

use super::{
    Field, command,
    restorer::{Outcome, Restorer, Slot, Unrestorable, apply},
};
use crate::{
    redact::escape::{Change, Format},
    shell,
    text::{Text, utf16},
    tool::{Call, Role},
};

impl Field {
    fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }
}

impl Restorer<'_> {
    /// Each field with its values, or `None` where nothing changes.
    pub fn fields(&mut self, call: &Call, fields: &[Field]) -> Outcome<Vec<Option<Text>>> {
        let mut edited = HashMap::default();
        if let Some(path) = call.file().filter(|_| call.is(Role::Edits)) {
            let named = |names: &'static [String]| {
                (0..fields.len()).filter(move |at| names.iter().any(|name| name == fields[*at].name()))
            };
            for (old, new) in named(&call.tools.keys.old_text).zip(named(&call.tools.keys.new_text)) {
                if [old, new].iter().any(|at| !self.slots(&fields[*at].text).is_empty()) {
                    let texts = self.edit(path, &fields[old].text, &fields[new].text)?;
                    edited.extend([(old, texts.0), (new, texts.1)]);
                }
            }
        }
        let restore = |(at, field): (usize, &Field)| {
            let text = edited.remove(&at).map_or_else(|| self.field(call, field), |text| Ok(Some(text)))?;
            Ok(text.filter(|text| *text != field.text.0))
        };
        fields.iter().enumerate().map(restore).collect()
    }

    fn field(&mut self, call: &Call, field: &Field) -> Outcome<Option<Text>> {
        let (text, slots) = (&field.text, self.slots(&field.text));
        let Some(first) = slots.first() else { return Ok(None) };
        let (path, keys) = (call.file(), &call.tools.keys);
        let (format, earlier) = match field.name() {
            _ if call.is(Role::Types) => return self.keystrokes(text, &slots).map(Some),
            _ if call.is(Role::Patches) => return self.patch(text).map(Some),
            _ if call.command().is_some() && field.path == keys.command => (Format::Command, None),
            name if keys.url.iter().any(|key| key == name) => (Format::Url, None),
            name if name == keys.content && (path.is_some() || call.is(Role::Writes)) => {
                (Format::of_file(path.unwrap_or_default()), path.map(|path| self.file(path)).transpose()?.flatten())
            }
            _ => (Format::Argument, None),
        };
        let changes = self.changes(text, &slots, format, earlier.as_deref())?;
        let is_inert = changes.iter().all(|change| shell::is_inert(&String::from_utf16_lossy(&change.text)));
        let restored = apply(text, changes);
        if format == Format::Command && !is_inert && !command::has_same_shape(text, &restored) {
            return Err(Unrestorable::Unplaceable(first.name.clone()));
        }
        Ok(Some(restored))
    }

    /// Typed into a running program, whose language we cannot know.
    fn keystrokes(&mut self, text: &[u16], slots: &[Slot]) -> Outcome<Text> {
        let typed = String::from_utf16_lossy(text).trim().len();
        let mut changes = Vec::new();
        for slot in slots {
            let value = String::from_utf16_lossy(self.vault.meaning(&slot.name).unwrap_or_default());
            self.spend(value.len())?;
            // Alone, it is the answer to a prompt for a password.
            let alone = typed == slot.range.len() && !value.contains(char::is_control);
            if !alone && !shell::is_inert(&value) {
                return Err(Unrestorable::Unplaceable(slot.name.clone()));
            }
            self.written.push((slot.name.clone(), utf16(&value)));
            changes.push(Change { range: slot.range.clone(), text: utf16(&value) });
        }
        Ok(apply(text, changes))
    }
}

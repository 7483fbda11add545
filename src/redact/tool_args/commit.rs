//! Keeps a secret that a tool read out of what git would commit.

use std::path::{Path, PathBuf};

use super::{
    clearance::{Clearance, Clearing, Target},
    file::File,
};
use crate::{
    Result,
    fs::resolve,
    redact::steps::Placeholders,
    tool::{Destination, Effect, Place, may_be_committed},
};

impl Clearing<'_> {
    /// For a call whose values stay on this machine.
    pub fn for_local_work(&self) -> Result<Clearance> {
        let mut secrets = Placeholders::new();
        for (name, label) in self.values.iter().filter(|(_, label)| label.is_secret()) {
            secrets.extend((!self.was_typed_by_owner(name)?).then(|| (name.clone(), label.clone())));
        }
        if secrets.is_empty() {
            return Ok(Clearance::Free);
        }
        let (vault, call) = (&*self.session.vault, self.marked.written);
        let action = self.marked.action_for(|name| secrets.contains_key(name), vault);
        let folder = resolve("", &call.folder());
        let written = action.carried.iter().filter_map(Effect::written).filter(|file| may_be_committed(file));
        let (mut files, mut moving) = (Vec::<PathBuf>::new(), Placeholders::new());
        for file in written {
            let text = String::from_utf16_lossy(&File::read(file).unwrap_or_default());
            let mut new = secrets.clone();
            new.retain(|name, _| !self.stands_in(name, &text));
            files.extend((!new.is_empty() && !files.iter().any(|seen| seen == file)).then(|| file.into()));
            moving.extend(new);
        }
        // Such as `git commit`.
        let is_untold = action.carried.contains(&Effect::Unknown)
            && (call.command().is_some() || action.destination == Destination::Local);
        if is_untold && may_be_committed(&folder.join("file")) {
            let name = call.command().map_or_else(|| call.params.to_string(), String::from);
            let place = Place {
                name,
                way: format!("{} in {}", call.tool, folder.display()),
                is_open: true,
                ..Place::default()
            };
            let words = "to a command that may put it into a git repository".into();
            return self.decide(secrets, &Target { place, verb: "give", words });
        }
        let list = |base: &Path| {
            let names = files.iter().map(|file| file.strip_prefix(base).unwrap_or(file).to_string_lossy());
            self.marked.as_written(&names.collect::<Vec<_>>().join(", "))
        };
        let place = Place { name: list("".as_ref()), way: list("".as_ref()), ..Place::default() };
        self.decide(
            moving,
            &Target { place, verb: "put", words: format!("into {}, which git does not ignore", list(&folder)) },
        )
    }

    fn stands_in(&self, name: &str, text: &str) -> bool {
        let names = std::iter::once(name.to_owned()).collect();
        self.session.vault.spellings_of(&names).any(|(spelled, _)| text.contains(&String::from_utf16_lossy(spelled)))
    }
}

//! The files that a call sends away, and where to.

use std::{collections::BTreeSet, path::PathBuf, sync::LazyLock};

use ignore::{WalkBuilder, overrides::OverrideBuilder};
use regex::Regex;

use super::{Call, Destination, Place, Role, addresses::addresses, destination::of_url, disk};

/// In the name of a tool that we do not know, or of its action.
static SENDS_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)upload|attach|send|share|publish|post(_|\b)|draft|reply").expect("the tests run it")
});

/// What a call sends of this machine's files.
#[derive(Clone, Debug, Default)]
pub struct Upload {
    /// Files and folders, which need not exist.
    pub(super) paths: Vec<PathBuf>,
    /// Patterns for what is left out of the folders.
    pub(super) except: Vec<String>,
    /// It also sends a file whose name is known only when it runs.
    pub has_unnamed: bool,
    /// For each program that sends: its name, and the one URL or host that it reaches.
    pub(super) ways: BTreeSet<(String, Option<String>)>,
    /// Where they go. `None` if that is the chat of the call's run, or if nothing is sent.
    pub place: Option<Place>,
}

impl Upload {
    /// Adds the files of a call that is no command, and the place of any.
    pub(super) fn of_call(mut self, call: &Call, destination: &Destination) -> Self {
        if let Some(command) = call.command() {
            let way = self.ways.iter().map(|(program, _)| program.as_str()).collect::<Vec<_>>().join(" + ");
            let reached: Vec<_> = self.ways.iter().map(|(_, to)| of_url(to.as_ref()?, &way)).collect();
            let sole = reached.first().filter(|first| reached.iter().all(|to| to == *first)).cloned().flatten();
            let open =
                || Place { name: command.into(), way, addresses: addresses(call), is_open: true, loopback: None };
            self.place = (!reached.is_empty()).then(|| sole.unwrap_or_else(open));
            return self;
        }
        let (tools, mut carrier) = (call.tools, call.clone());
        let sends = || {
            SENDS_FILE.is_match(&call.tool) || call.text(&tools.keys.action).is_some_and(|job| SENDS_FILE.is_match(job))
        };
        match destination {
            Destination::Reply | Destination::Elsewhere(_) if call.is(Role::Messages) => {
                carrier.params = tools.messages.media.iter().map(|key| call.params[key].clone()).collect();
            }
            Destination::Elsewhere(_) if sends() => {}
            _ => return self,
        }
        let names = carrier.strings().filter(|text| text.len() < crate::fs::LONGEST_PATH && !text.contains('\n'));
        let paths = names.map(|name| disk::join(&call.folder(), name.trim().trim_start_matches("file://")));
        self.paths = paths.filter(|path| path.is_file()).collect();
        self.place = if let Destination::Elsewhere(place) = destination { Some(place.clone()) } else { None };
        self
    }

    /// Each file that is sent.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let walk = |path: &PathBuf| {
            let mut except = OverrideBuilder::new(path);
            // A pattern that we cannot read leaves nothing out.
            self.except.iter().for_each(|pattern| drop(except.add(&format!("!{}", pattern.trim_start_matches("./")))));
            let mut walk = WalkBuilder::new(path);
            except.build().into_iter().for_each(|except| _ = walk.overrides(except));
            walk.standard_filters(false).build().flatten().map(ignore::DirEntry::into_path)
        };
        self.paths.iter().collect::<BTreeSet<_>>().into_iter().flat_map(walk).filter(|path| path.is_file())
    }
}

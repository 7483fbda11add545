//! The files that a call names, and what comes back of them.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use super::{Call, Engine, PastCall, SessionNames};
use crate::{
    Result,
    document::{self, Kind, Ocr},
    fs::resolve,
    sandbox,
    text::{Text, utf8, utf16},
    tool::{Action, Effect, Role},
};

/// Of those that a command or a result only seems to name.
const MOST_NAMES: usize = 500;
/// Of a document's text in a result, as hosts cut theirs.
const LONGEST_TEXT: usize = 50_000;

/// How `grep`, `git diff` and `tail` say which file the next lines are from.
static QUOTED_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:\+\+\+ b/(.+)|==> (.+) <==|(?:File: )?([^:\n]{1,250}\.\w{1,8}):)").expect("the tests run it")
});
static ENCODED_PART: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(r"(?im-u)^content-transfer-encoding: *(base64|quoted)|=\?[\w-]+\?[bq]\?")
        .expect("the tests run it")
});

impl Engine {
    /// Makes the values of the files that a call reads known. `shown` is what it has returned.
    pub(super) fn learn_files(&self, names: &SessionNames, real: &Call, action: &Action, shown: &[&[u16]]) {
        if real.changes_files() || real.is(Role::Web) || real.is(Role::InSession) {
            return;
        }
        let paths =
            action.effects.iter().filter_map(|effect| if let Effect::Reads(path) = effect { Some(path) } else { None });
        let (folders, opened): (Vec<_>, Vec<_>) = paths.cloned().partition(|path| path.is_dir());
        let (texts, folder) = (shown.iter().map(|text| utf8(text)).collect::<Vec<_>>(), real.folder());
        let quoted = texts.iter().flat_map(|text| QUOTED_FILE.captures_iter(text));
        let quoted: BTreeSet<_> =
            quoted.filter_map(|found| found.iter().skip(1).flatten().next()).map(|name| name.as_str()).collect();
        let quoted = quoted.into_iter().take(MOST_NAMES).map(|name| folder.join(name));
        let mentioned = action.named.iter().take(MOST_NAMES).cloned().chain(quoted).filter(|path| path.is_file());
        let files: BTreeSet<PathBuf> = mentioned.map(|path| resolve("", &path)).chain(opened).collect();
        // The sandbox names the folders that it mounts, the root among them.
        let walks = !shown.is_empty() && !real.command().is_some_and(sandbox::is_wrapped);
        self.redactor.learn_files(names, &Vec::from_iter(files), if walks { &folders } else { &[] }, shown);
    }

    /// The same for a result that no hook has shown us, once.
    pub(super) fn learn_for_unseen(
        &self,
        names: &SessionNames,
        call: PastCall,
        cwd: Option<&Path>,
        shown: &[u16],
    ) -> Result<()> {
        self.turns.once(format!("files {} {}", names.title().unwrap_or_default(), call.id), || {
            let real = self.real_call(names, call, cwd)?;
            self.learn_files(names, &real, &Action::of(&real), &[shown]);
            Ok(())
        })
    }

    /// What a document says, for a result that has its bytes as if they were text.
    pub(super) fn as_document(&self, real: &Call, shown: &[u16]) -> Option<Text> {
        let file = Some(resolve(&real.printed_file()?, &real.folder())).filter(|file| file.is_file())?;
        let start = document::start_of(&file).ok()?;
        let kind = Kind::of(&start);
        // A call that the host has refused gets no way round that.
        let signature = match kind {
            Kind::Pdf => &b"%PDF-"[..],
            Kind::Zip => b"PK",
            Kind::Mail => start.split(|byte| matches!(byte, b'\r' | b'\n')).next()?,
            _ => return None,
        };
        if !utf8(&shown[..shown.len().min(start.len())]).starts_with(&*String::from_utf8_lossy(signature)) {
            return None;
        }
        let bytes = document::load(&file);
        if kind == Kind::Mail && bytes.as_ref().is_ok_and(|bytes| !ENCODED_PART.is_match(bytes)) {
            return None;
        }
        Some(utf16(&match bytes.and_then(|bytes| document::read(&bytes, Ocr::new(self.config()))) {
            Ok(content) => {
                let cut = content.text.char_indices().nth(LONGEST_TEXT).map(|(at, _)| at);
                let cut = cut.map(|at| content.text[..at].rfind('\n').unwrap_or(at));
                let rest =
                    if cut.is_some() { "\n\n(The rest is left out. Convert the file to text to read on.)" } else { "" };
                let text = &content.text[..cut.unwrap_or(content.text.len())];
                format!("(FogClaw shows this document's text in the place of its bytes.)\n\n{text}{rest}")
            }
            Err(cause) => format!("FogClaw withheld this file, because {cause}. Tell the user."),
        }))
    }
}

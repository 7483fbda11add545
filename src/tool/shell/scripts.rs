//! Finding the text of a script that a command runs, on disk or earlier in the line.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{ErrorKind, Read},
    path::{Path, PathBuf},
};

use super::{survey::Survey, targets::Writing, word::Arg};
use crate::{
    config::RiskLevel::{self, Destructive, Mutating, Safe},
    tool::{Effect, ReadScript, scan::Language, undoable::Loss},
};

const MOST_READS: usize = 48;
const MOST_BYTES: u64 = 256 << 10;
const MOST_SHOWN: usize = 4;
const MOST_SHOWN_BYTES: usize = 8000;
const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "dash", "ksh"];
/// The starts of compiled programs: ELF and Mach-O.
const COMPILED: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
/// After one of these, a script may be there that is missing now.
const BRINGING: &str = "tar|unzip|7z|patch|rsync|scp|install|dd|git clone|git pull|git checkout|git switch|git apply|git stash|git merge|gh";
/// What cannot be read, being missing or compiled, is reviewed if it is called so. A name never lowers a risk.
const ALARMING: &str = "deploy publish release install uninstall push upload send drop flush migrate delete remove rm \
    wipe destroy reset purge nuke kill prod production";

/// What is known of the scripts of a line.
#[derive(Default)]
pub struct Scripts {
    /// The files that the line has written, each with its text if that is known.
    written: BTreeMap<PathBuf, Option<String>>,
    /// Those that it has only edited, each with the text that its edits may have put in.
    edited: BTreeMap<PathBuf, String>,
    /// Those that are copies, each with its source.
    copies: BTreeMap<PathBuf, PathBuf>,
    /// What the latest of them held before, if it was added to.
    before: Option<String>,
    reads: usize,
    /// The modules that have been scanned.
    pub imported: BTreeSet<PathBuf>,
    pub import_folders: Vec<PathBuf>,
    /// A function has been defined, which may be called from any folder.
    pub has_functions: bool,
    /// The text of the editor that is being visited, such as a program of sed.
    pub editor: Option<String>,
    /// A script has run that may have written another.
    pub may_be_generated: bool,
}

/// What is at a path.
pub enum Found {
    Text(String),
    Compiled,
    Missing,
    Unreadable,
}

impl Scripts {
    /// Notes that a file gets a text that is not known yet.
    pub fn forget(&mut self, path: &Path, writing: Writing) {
        self.copies.retain(|copy, source| copy != path && !source.starts_with(path));
        let known = self.written.insert(path.into(), None);
        let on_disk = || fs::symlink_metadata(path).is_err().then(String::new);
        self.before = if writing == Writing::Append { known.unwrap_or_else(on_disk) } else { None };
    }

    /// Notes that some of `text` may get into a file. A scan can take in both, which a shell's parser cannot.
    pub fn edit(&mut self, path: &Path, text: &str) {
        if Language::of_file(&path.to_string_lossy()).is_some() {
            self.edited.entry(path.into()).or_default().extend(["\n", text]);
        } else {
            self.forget(path, Writing::Replace);
        }
    }

    /// Notes that a file which has just been written is a copy of one that the line has left alone.
    pub fn copy(&mut self, path: &Path, source: PathBuf) {
        if !source.is_dir() && !self.has_written(&source) {
            self.copies.insert(path.into(), source);
        }
    }

    /// Whether the line has changed a file.
    pub fn has_written(&self, path: &Path) -> bool {
        self.written.contains_key(path) || self.edited.contains_key(path)
    }

    fn read(&mut self, path: &Path) -> Found {
        let found = match self.copies.get(path).cloned().map(|source| self.unedited(&source)) {
            Some(Found::Compiled) => Found::Unreadable,
            Some(found) => found,
            None => self.unedited(path),
        };
        match (found, self.edited.get(path)) {
            (Found::Text(text), Some(edits)) => Found::Text(text + edits),
            (Found::Missing, Some(edits)) => Found::Text(edits.clone()),
            (found, _) => found,
        }
    }

    fn unedited(&mut self, path: &Path) -> Found {
        if let Some(text) = path.ancestors().find_map(|path| self.written.get(path)) {
            return text.clone().map_or(Found::Unreadable, Found::Text);
        }
        match fs::metadata(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Found::Missing;
            }
            Ok(found) if found.is_file() && self.reads < MOST_READS => self.reads += 1,
            _ => return Found::Unreadable,
        }
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)) {
            Ok(_) if COMPILED.iter().any(|start| bytes.starts_with(start)) => Found::Compiled,
            Ok(size) if (size as u64) < MOST_BYTES => String::from_utf8(bytes).map_or(Found::Unreadable, Found::Text),
            _ => Found::Unreadable,
        }
    }
}

impl Survey<'_> {
    /// What will be at a path when the line gets this far.
    pub fn read(&mut self, place: &Path) -> Found {
        let found = self.scripts.read(&self.disk.follow(place));
        // A text that the line wrote costs no read, and may run itself.
        self.scripts.reads +=
            usize::from(matches!(found, Found::Text(_)) && self.scripts.has_written(&self.disk.follow(place)));
        if self.scripts.reads > MOST_READS { Found::Unreadable } else { found }
    }

    /// What a file holds, if an argument names just one.
    pub fn text_of(&mut self, file: &Arg) -> Option<Arg> {
        let [place] = &self.spelled_places(file).filter(|_| self.workspace.is_some())?[..] else { return None };
        let Found::Text(text) = self.read(place) else { return None };
        Some(Arg::literal(&text))
    }

    /// Notes what a command has written to `outputs`, if its arguments show that.
    pub fn note_output(&mut self, args: &[Arg], input: Option<&Arg>, outputs: &[(Arg, Writing)]) {
        let words: Vec<_> = args.iter().map(|arg| &*arg.text).collect();
        let input = input.filter(|input| !input.computed).map(|input| input.text.clone());
        let (text, (file, writing)) = match (&words[..], outputs) {
            (["tee", file], _) if !file.starts_with('-') => (input, (&args[1], Writing::Replace)),
            (_, [(file, writing)]) => (printed(&words, input), (file, *writing)),
            _ => return,
        };
        let Some(text) = text.filter(|_| !args.iter().chain([file]).any(|arg| arg.computed)) else { return };
        if text.trim().is_empty()
            && writing == Writing::Replace
            && self.places(&file.text).iter().any(|place| place.is_file())
        {
            self.stake(file, Loss::Deleted);
        }
        let before = if writing == Writing::Append { self.scripts.before.take() } else { Some(String::new()) };
        for place in self.places(&file.text) {
            let path = self.disk.follow(&place);
            self.scripts.written.insert(path, before.as_ref().map(|before| format!("{before}{text}")));
        }
    }

    /// Visits what a script holds, and keeps it for the reviewer if that is destructive.
    pub fn within(&mut self, place: &Path, text: &str, visit: impl FnOnce(&mut Self)) {
        let (outer, shown) = (self.action.risk.clone(), self.action.scripts.len());
        self.action.risk.level = Safe;
        self.nested(visit);
        let name = place.file_name().unwrap_or_default().to_string_lossy().into();
        let end = (0..=text.len().min(MOST_SHOWN_BYTES)).rfind(|end| text.is_char_boundary(*end)).unwrap_or(0);
        let script = ReadScript { name, text: text[..end].into() };
        if self.action.risk.level == Destructive
            && self.action.scripts.len() < MOST_SHOWN
            && !self.action.scripts.contains(&script)
        {
            self.action.scripts.insert(shown, script);
        }
        if outer.level >= self.action.risk.level {
            self.action.risk = outer;
        }
        self.runs_code();
    }

    /// Code that was read is still not known well enough to be safe, or to be given hidden values.
    pub fn runs_code(&mut self) {
        self.action.add(Effect::Unknown);
        self.action.outlets.unnamed = true;
        self.action.raise(Mutating, || "it runs a script that shows no sign of losing anything".into());
    }

    /// Visits each file that `command` may begin with.
    pub fn script_file(&mut self, command: &[Arg], mut visit: impl FnMut(&mut Self, &Path, &str)) {
        let Some(places) = self.spelled_places(&command[0]).filter(|places| !places.is_empty()) else {
            return self.unknown("it runs a script at a computed path");
        };
        for place in places {
            match self.read(&place) {
                Found::Text(text) => self.within(&place, &text, |survey| visit(survey, &place, &text)),
                Found::Missing if !self.is_system_file(&place) => self.missing(command),
                _ => self.unknown("it runs a script that cannot be read"),
            }
        }
    }

    /// A script that is not there does nothing, unless the line brings it.
    pub fn missing(&mut self, command: &[Arg]) {
        let reason = "it runs a script that is not there to be read";
        if is_alarming(command)
            || self.is_lost
            || self.has_brought_files()
            || self.may_have_fetched(command)
            || self.scripts.may_be_generated
        {
            self.unknown(reason);
        } else {
            self.untold(reason);
        }
    }

    /// Whether a download may be the script, by the name in its URL.
    fn may_have_fetched(&self, command: &[Arg]) -> bool {
        let name = command.first().and_then(|script| script.text.rsplit('/').next()).unwrap_or("Makefile");
        let mut downloads =
            self.action.commands.iter().filter(|line| line.starts_with("curl ") || line.starts_with("wget "));
        downloads.any(|line| {
            line.contains(name) || line.contains("Makefile") || line.contains(['$', '{', '[']) || line.contains(" -i")
        })
    }

    fn has_brought_files(&self) -> bool {
        let brings = |line: &String| {
            BRINGING.split('|').any(|start| line.strip_prefix(start).is_some_and(|rest| rest.starts_with(' ')))
        };
        self.action.commands.iter().any(brings)
    }

    /// A shell script with its arguments.
    pub fn shell_file(&mut self, command: &[Arg]) {
        self.hand_over(command);
        self.script_file(command, |survey, _, text| survey.shell_text(command, text));
    }

    fn shell_text(&mut self, command: &[Arg], text: &str) {
        self.variables.set_arguments(Some(command));
        self.script(text);
        self.variables.set_arguments(None);
    }

    /// A program that is named by its path.
    pub fn by_path(&mut self, command: &[Arg]) -> RiskLevel {
        let places = self.spelled_places(&command[0]).unwrap_or_default();
        let was_compiled = |survey: &Self, place: &Path| {
            let name = place.file_name().unwrap_or_default().to_string_lossy();
            let output = |line: &String| {
                line.split(' ')
                    .skip_while(|word| *word != "-o")
                    .nth(1)
                    .is_some_and(|file| file.rsplit('/').next() == Some(&name))
            };
            survey.action.commands.iter().any(output) && !survey.has_brought_files()
        };
        let is_compiled = |survey: &mut Self, place: &PathBuf| {
            was_compiled(survey, place) || matches!(survey.read(place), Found::Compiled)
        };
        if !places.is_empty() && places.iter().all(|place| is_compiled(self, place)) {
            self.compiled(command, &places);
        } else {
            self.apart(|survey| {
                survey.script_file(command, |survey, place, text| survey.by_first_line(command, place, text));
            });
        }
        self.hand_over(&command[1..])
    }

    fn by_first_line(&mut self, command: &[Arg], place: &Path, text: &str) {
        let line = text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or("sh");
        let mut words =
            line.split_whitespace().filter_map(|word| word.rsplit('/').next()).filter(|word| *word != "env");
        let (program, is_plain) =
            (words.next().unwrap_or_default(), words.all(|word| word.starts_with('-') && word.len() <= 4));
        match Language::of_program(program) {
            Some(language) if is_plain => self.source(language, place.parent(), text, &command[1..]),
            None if is_plain && SHELLS.contains(&program) => self.shell_text(command, text),
            _ => self.unknown("it runs a script in a language that is not known"),
        }
    }

    /// A program that was built here is rated by the sources that the line names, or that lie beside it.
    fn compiled(&mut self, command: &[Arg], places: &[PathBuf]) {
        self.untold("it runs a program that may overwrite files");
        if is_alarming(command) {
            self.unknown("it runs a program that cannot be read");
        }
        self.stake(&command[0], Loss::Replaced);
        self.stake_given(&command[1..]);
        let named = self.action.commands.iter().flat_map(|line| line.split(' ')).flat_map(|word| self.places(word));
        let beside =
            places.iter().flat_map(|place| ["c", "cpp", "rs", "go"].map(|ending| place.with_extension(ending)));
        let is_source = |place: &PathBuf| {
            Language::of_file(&place.to_string_lossy()).is_some_and(|language| language.inline.0.is_empty())
        };
        for source in named.chain(beside).filter(is_source).collect::<BTreeSet<_>>() {
            self.module(&source);
        }
    }
}

fn is_alarming(command: &[Arg]) -> bool {
    // A folder's name, such as `release`, says nothing of what is in it.
    let names = command.iter().filter_map(|arg| arg.text.rsplit('/').next()).filter(|name| !name.contains([' ', '=']));
    let mut words = names.flat_map(|name| name.split(|letter: char| !letter.is_alphanumeric()));
    words.any(|word| ALARMING.split_whitespace().any(|alarming| alarming.eq_ignore_ascii_case(word)))
}

/// What a command prints, if it only passes a text on.
fn printed(words: &[&str], input: Option<String>) -> Option<String> {
    match words {
        [] | [":" | "true"] | ["cat", "/dev/null"] | ["echo", "-n"] | ["echo", "-n", ""] => Some(String::new()),
        ["cat"] => input,
        ["echo", rest @ ..] if !rest.iter().any(|word| word.starts_with('-') || word.contains('\\')) => {
            Some(rest.join(" ") + "\n")
        }
        ["printf", text] if !text.contains('%') => unescaped(text),
        ["echo", "-e", text] => unescaped(text).map(|text| text + "\n"),
        _ => None,
    }
}

fn unescaped(text: &str) -> Option<String> {
    Some(text.replace("\\n", "\n").replace("\\t", "\t")).filter(|text| !text.contains('\\'))
}

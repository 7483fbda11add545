//! What a known program does to its operands.

use std::path::{Path, PathBuf};

use super::{
    environment::Scope,
    language,
    options::Parsed,
    survey::Survey,
    table::{Kind, Rule, Touch},
    targets::{STREAMS, Writing},
    word::Arg,
};
use crate::{
    config::RiskLevel::{self, Destructive, Safe},
    tool::{
        Effect,
        disk::join,
        undoable::{CHANGES_GIT, Loss, is_in_git},
    },
};

impl Survey<'_> {
    /// Notes the effects of a command that its options put at `level`.
    pub fn operands(&mut self, name: &str, rule: &Rule, parsed: &Parsed, level: RiskLevel) {
        let by_option = rule.with.iter().find(|(options, _)| parsed.find(options).is_some());
        let touch = by_option.map(|(_, touch)| *touch).or(rule.effect);
        let writes = matches!(rule.kind, Some(Kind::Copy | Kind::Move | Kind::Link | Kind::Compress | Kind::Archive));
        let is_explained = |option: &str| by_option.is_some_and(|(options, _)| options.has(option));
        let is_told = (touch.is_some() || writes)
            && touch != Some(Touch::Unknown)
            && rule.destructive.0.iter().all(|option| is_explained(option) || !parsed.has_like(option))
            && parsed.keeps_to(&rule.allowed)
            && (level == Safe || language::only_reads(rule, parsed, None));
        if level > Safe && !is_told {
            self.action.add(Effect::Unknown);
        }
        self.action.outlets.unnamed |= level == Destructive && (!is_told || rule.network);
        self.action.changes_workspace |= level > Safe && (rule.kind == Some(Kind::Checkout) || name == "git clean");
        self.by_kind(name, rule, parsed);

        let here = Arg::literal(".");
        let has_program = !rule.program.0.is_empty() && parsed.find(&rule.program).is_none();
        let skipped = usize::from(has_program || rule.kind == Some(Kind::Archive));
        let mut files: Vec<_> =
            parsed.operands.iter().copied().filter(|arg| !arg.text.is_empty()).skip(skipped).collect();
        // What we know nothing of may read all that it is given.
        let Some(touch) = touch.or((level == Destructive && !writes).then_some(Touch::Searches)) else { return };
        let texts = parsed.all_values().chain(parsed.operands.iter().copied()).map(|arg| &*arg.text);
        self.scripts.editor = (rule.kind == Some(Kind::Sed)).then(|| texts.collect::<Vec<_>>().join("\n"));
        self.apart(|survey| {
            parsed.values(&rule.folder.0).flatten().for_each(|folder| survey.enter(folder));
            if rule.kind == Some(Kind::Checkout) && touch == Touch::Overwrites {
                return survey.check_out(&files);
            }
            if files.is_empty() && rule.here && touch != Touch::Reads {
                files.push(&here);
            }
            for file in files {
                survey.touch(touch, file);
            }
        });
        self.scripts.editor = None;
    }

    fn by_kind(&mut self, name: &str, rule: &Rule, parsed: &Parsed) {
        match (rule.kind, &parsed.operands[..]) {
            (Some(Kind::Cd), []) => self.enter(&Arg::literal("~")),
            (Some(Kind::Cd), [folder, ..]) => self.enter(folder),
            (Some(Kind::Return), _) => self.may_be_in(&self.visited.clone()),
            (Some(Kind::Declare), names) => {
                if name == "unset" {
                    self.functions.clear();
                }
                let scope = if name == "export" || parsed.has("-x") { Scope::Exported } else { Scope::Shell };
                for arg in names {
                    self.assign(&arg.text, scope);
                }
            }
            (Some(Kind::Archive), [file, ..]) | (Some(Kind::Convert), [_, file]) if file.text != "-" => {
                self.write(file, Writing::Replace);
                if name == "zip" && Path::new(&file.text).extension().is_none() {
                    self.write(&Arg { text: format!("{}.zip", file.text), ..(*file).clone() }, Writing::Replace);
                }
            }
            (Some(Kind::Convert), [file]) => {
                let text = Path::new(&file.text).with_extension("txt").to_string_lossy().into();
                self.write(&Arg { text, ..(*file).clone() }, Writing::Replace);
            }
            (Some(Kind::Split), operands) => {
                let prefix = operands.get(1).map_or_else(|| Arg::literal("x"), |prefix| (*prefix).clone());
                let first = if parsed.has("-d") { "00" } else { "aa" };
                self.write(&Arg { text: format!("{}{first}", prefix.text), ..prefix }, Writing::Replace);
            }
            (Some(Kind::Tee), files) => {
                let appends = parsed.has("-a") || parsed.has("--append");
                for file in files {
                    self.write(file, if appends { Writing::Append } else { Writing::Replace });
                }
            }
            (Some(Kind::Compress), files) => files.iter().for_each(|file| self.compress(name, rule, parsed, file)),
            (Some(Kind::Link), [source]) => self.transfer(rule, parsed, &[source], &Arg::literal("./")),
            (Some(Kind::Copy | Kind::Move | Kind::Link), all @ [sources @ .., last]) => {
                match parsed.values(&["-t", "--target-directory"]).flatten().last() {
                    Some(folder) => self.transfer(rule, parsed, all, folder),
                    None => self.transfer(rule, parsed, sources, last),
                }
            }
            _ => {}
        }
    }

    /// A copy, a move or a link.
    fn transfer(&mut self, rule: &Rule, parsed: &Parsed, sources: &[&Arg], target: &Arg) {
        let forced = parsed.find(&rule.destructive).is_some();
        let writing = if rule.if_absent && !forced { Writing::IfAbsent } else { Writing::Replace };
        let moves = rule.kind == Some(Kind::Move);
        if STREAMS.contains(&&*target.text) && !moves {
            return sources.iter().for_each(|source| self.touch(Touch::Reads, source));
        }
        let mut folders = self.targets(target);
        if target.computed && folders.len() > 1 {
            // Only the last match of a glob is the target, and the others are sources.
            folders.drain(..folders.len() - 1);
            self.action.add(Effect::Unknown);
        }
        let into =
            target.text.ends_with('/') || folders.iter().any(|path| self.disk.is_folder(&self.disk.follow(path)));
        if writing == Writing::Replace && (target.computed || (into && sources.iter().any(|arg| arg.computed))) {
            self.action.raise_undoable("it writes to a computed path");
            self.stake(target, Loss::Replaced);
            if moves {
                for source in sources {
                    self.stake(source, Loss::Replaced);
                }
            }
        }
        if moves {
            let places = self.spelled_places(target).unwrap_or_default();
            self.moved.extend(places.iter().map(|place| self.disk.follow(place)));
        }
        for source in sources {
            if source.text == "/dev/null" {
                self.stake(target, Loss::Deleted);
            }
            // Such a source stands for what is in it, which a copy merges into the folder.
            let merges = !moves && source.text.ends_with(['/', '.']);
            let mut origins = self.targets(source);
            let mut filled = Vec::new();
            if moves && !rule.if_absent && is_scratch(target) && !is_scratch(source) {
                self.action.raise_undoable("it moves files to a scratch folder");
                self.stake(source, Loss::Deleted);
            }
            if source.is_opaque() || origins.is_empty() {
                self.touch(Touch::Searches, source);
                origins.extend((!into).then(PathBuf::new));
            }
            for (origin, place) in origins.iter().flat_map(|origin| folders.iter().map(move |place| (origin, place))) {
                let name = origin.file_name().filter(|_| into && !merges);
                let place = name.map_or_else(|| place.clone(), |name| place.join(name));
                let is_named = !origin.as_os_str().is_empty();
                if is_named && rule.kind == Some(Kind::Copy) {
                    self.action.add(Effect::Reads(self.disk.follow(origin)));
                } else if is_named && moves {
                    self.take_away(origin);
                }
                let path = self.write_at(&place, target, writing);
                if rule.kind == Some(Kind::Link) && is_named {
                    let is_symbolic = !source.computed && (parsed.has("-s") || parsed.has("--symbolic"));
                    let from_link = path.parent().map(|folder| join(folder, &source.text));
                    self.disk.link(path.clone(), from_link.filter(|_| is_symbolic).unwrap_or_else(|| origin.clone()));
                }
                if is_named && rule.kind != Some(Kind::Link) && writing == Writing::Replace {
                    self.scripts.copy(&path, self.disk.follow(origin));
                }
                filled.push(path);
            }
            for path in filled {
                self.disk.fill(path);
            }
            self.disk.is_unknown |= source.is_opaque() || target.is_opaque();
            self.scripts.may_be_generated |= source.is_opaque() || target.is_opaque();
        }
    }

    /// What a file holds goes elsewhere, and the file is gone.
    fn take_away(&mut self, place: &Path) {
        let entry = self.disk.entry(place);
        if self.is_system_file(place) {
            self.action.raise(Destructive, || "it moves a system file".into());
        }
        if is_in_git(&entry) {
            self.action.raise(Destructive, || format!("it {CHANGES_GIT}"));
        }
        self.action.effects.extend([Effect::Reads(entry.clone()), Effect::Deletes(entry)]);
    }

    fn compress(&mut self, name: &str, rule: &Rule, parsed: &Parsed, file: &Arg) {
        let has = |options: &[&str]| options.iter().any(|option| parsed.has(option));
        if has(&["-c", "--stdout", "-l", "--list", "-t", "--test"]) {
            return self.touch(Touch::Searches, file);
        }
        let ending = rule.endings.get(name).filter(|_| !has(&["-d", "--decompress"]));
        let keeps = has(&["-k", "--keep"]) || (name.ends_with("zstd") && !has(&["--rm"]));
        let places = self.targets(file);
        if file.is_opaque() || has(&["-S", "--suffix"]) || places.iter().any(|place| place.is_dir()) {
            self.action.add(Effect::Unknown);
            self.touch(Touch::Searches, file);
            return self.disk.fill_any(ending.filter(|_| !has(&["-S", "--suffix"])).map_or("", String::as_str));
        }
        for place in places {
            let is_tar = place.extension().is_some_and(|end| ["tgz", "tbz2", "txz"].iter().any(|tar| end == *tar));
            let result = match ending {
                Some(ending) => format!("{}{ending}", place.display()).into(),
                None => place.with_extension(if is_tar { "tar" } else { "" }),
            };
            if keeps {
                self.action.add(Effect::Reads(self.disk.follow(&place)));
            } else {
                self.take_away(&place);
            }
            let writing = if has(&["-f", "--force"]) { Writing::Replace } else { Writing::IfAbsent };
            let result = self.write_at(&result, file, writing);
            self.moved.extend((!keeps).then(|| result.clone()));
            self.disk.fill(result);
        }
    }

    /// Operands that are no files name a commit, which may change any file of the repository.
    fn check_out(&mut self, operands: &[&Arg]) {
        let is_file = |arg: &&&Arg| arg.computed || self.places(&arg.text).iter().any(|place| self.disk.has(place));
        let files: Vec<_> = operands.iter().filter(is_file).collect();
        for file in &files {
            self.touch(Touch::Overwrites, file);
        }
        if files.is_empty() || operands.len() > files.len() + 1 {
            for place in self.targets(&Arg::literal(".")) {
                let folder = self.disk.follow(&place);
                let root = folder.ancestors().find(|folder| folder.join(".git").exists());
                self.action.add(root.map_or(Effect::Unknown, |root| Effect::Overwrites(root.into())));
            }
        }
    }
}

/// A move to a scratch folder is as good as a deletion.
fn is_scratch(arg: &Arg) -> bool {
    ["/tmp", "/var/tmp", "$TMPDIR"].iter().any(|folder| arg.text.starts_with(folder))
}

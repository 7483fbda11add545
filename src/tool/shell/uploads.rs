//! Which files a command sends to another machine, by `uploads.toml`.

use std::{path::PathBuf, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;

use super::{
    options::Parsed,
    survey::Survey,
    table::{List, Rule},
    word::Arg,
    words,
};
use crate::tool::{Effect, globs::is_glob, simple_command::sole_url};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(clippy::struct_excessive_bools, reason = "they are the table's keys")]
pub struct Sender {
    names: List,
    files: List,
    marked: List,
    valued: List,
    except: List,
    copies: bool,
    operands: bool,
    input: bool,
    interprets: bool,
    pub examples: Vec<String>,
    pub passing: Vec<String>,
}

pub static SENDERS: LazyLock<Vec<Sender>> = LazyLock::new(|| {
    let mut table: foldhash::HashMap<String, _> =
        toml::from_str(include_str!("uploads.toml")).expect("the tests read it");
    table.remove("program").unwrap_or_default()
});
static SENDING_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)\.(post|put|patch|sendall|sendmail|send_message|storbinary|upload\w*|put_object)\(|["'](POST|PUT)["']|(urlopen|Request)\(.*data"#)
        .expect("the tests run it")
});
static URL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"https?://[^\s"'`]+"#).expect("the tests run it"));
/// `host:path`, with or without a user, or a URL.
static REMOTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:\w+://)?(?:[^@/]+@)?([^/:]{2,})(?::|/|$)").expect("the tests run it"));

impl Sender {
    /// The arguments after its subcommand, if it is this program.
    fn arguments<'a>(&self, program: &str, args: &'a [Arg]) -> Option<&'a [Arg]> {
        self.names.0.iter().find_map(|name| {
            let mut path = name.split('/');
            path.next().filter(|first| *first == program)?;
            path.try_fold(args, |rest, word| Some(&rest[rest.iter().position(|arg| arg.text == word)? + 1..]))
        })
    }
}

/// The file in `@file`, `name=@file;type=…`, `name=<file` or `name@file`.
fn marked_file(arg: &Arg) -> Option<Arg> {
    let (name, file) = arg.text.split_once(['@', '<'])?;
    let is_name =
        name.trim_end_matches(['=', ':']).chars().all(|letter| letter.is_alphanumeric() || "_-[]".contains(letter));
    is_name.then(|| Arg { text: file.split(';').next().unwrap_or(file).trim_matches('"').into(), ..arg.clone() })
}

impl Survey<'_> {
    /// Notes what a program would send. `args` follow its name.
    pub fn note_uploads(&mut self, program: &str, args: &[Arg], input: Option<&Arg>) {
        let found = SENDERS.iter().find_map(|sender| Some((sender, sender.arguments(program, args)?)));
        let Some((sender, rest)) = found else { return };
        let valued =
            [&sender.files, &sender.marked, &sender.valued, &sender.except].map(|list| list.0.clone()).concat();
        let mut rule = Rule::default();
        rule.valued = List(valued);
        let parsed = Parsed::new(rest, &rule);
        let mut files: Vec<_> = parsed.values(&sender.files.0).flatten().cloned().collect();
        files.extend(parsed.values(&sender.marked.0).flatten().filter_map(marked_file));
        let operands = parsed.operands.iter().copied();
        files.extend(operands.clone().filter(|_| sender.marked.has("*")).filter_map(marked_file));
        files.extend(operands.filter(|_| sender.operands).cloned());
        let texts = || [program].into_iter().chain(args.iter().chain(input).map(|arg| arg.text.as_str()));
        let mut to = sole_url(&texts().collect::<Vec<_>>());
        if sender.copies {
            let Some((last, sources)) = parsed.operands.split_last().filter(|(last, _)| last.text.contains(':')) else {
                return;
            };
            to = REMOTE.captures(&last.text).map(|found| found[1].into());
            files.extend(sources.iter().copied().cloned());
        }
        if sender.interprets {
            if !texts().any(|code| SENDING_CODE.is_match(code)) {
                return;
            }
            let mut urls = texts().flat_map(|code| URL.find_iter(code));
            to = urls.next().filter(|_| urls.next().is_none()).map(|url| url.as_str().into());
            let is_file = |word: &&str| self.places(word).iter().any(|place| place.is_file());
            files.extend(texts().skip(1).flat_map(words).filter(is_file).map(Arg::literal));
        }

        let takes_input =
            sender.input || files.iter().any(|file| matches!(&*file.text, "-" | "/dev/stdin" | "/dev/fd/63"));
        let is_computed = !sender.copies
            && args.iter().chain(input).any(|arg| arg.is_opaque() && self.variables.spellings(arg).is_none());
        let has_variable = args.iter().any(|arg| arg.text.replace("$(", "").contains('$'));
        let since = if is_computed && has_variable { 0 } else { self.part.map_or(0, |part| part.first_effect) };
        let mut paths = if takes_input || is_computed { self.read_since(since) } else { Vec::new() };
        paths.extend(files.iter().flat_map(|file| self.sent_paths(file)).collect::<Vec<_>>());
        let upload = &mut self.action.upload;
        upload.paths.extend(paths);
        upload.except.extend(parsed.values(&sender.except.0).flatten().map(|pattern| pattern.text.clone()));
        if !files.is_empty() || takes_input || is_computed {
            upload.ways.insert((program.into(), to));
        }
    }

    fn read_since(&self, first: usize) -> Vec<PathBuf> {
        let effects = self.action.effects.iter().skip(first);
        effects.filter_map(|effect| if let Effect::Reads(path) = effect { Some(path.clone()) } else { None }).collect()
    }

    /// What an argument names. For a file that the line itself makes, that is all which it has read so far.
    fn sent_paths(&mut self, file: &Arg) -> Vec<PathBuf> {
        let spellings = if file.is_opaque() { self.variables.spellings(file) } else { Some(vec![file.text.clone()]) };
        let Some(spellings) = spellings else {
            self.action.upload.has_unnamed |= self.listed.is_empty();
            return self.listed.clone();
        };
        let mut paths = Vec::new();
        for place in spellings.iter().filter(|text| *text != "-").flat_map(|text| self.places(text)).collect::<Vec<_>>()
        {
            let is_pattern = is_glob(&place.to_string_lossy()) && !place.exists();
            paths.extend(if is_pattern { self.disk.globs.expand(&place) } else { vec![self.disk.follow(&place)] });
        }
        let is_made = |path: &PathBuf| {
            let mut written = self.action.effects.iter().filter_map(Effect::written);
            written.any(|made| made == path) || (!path.exists() && self.action.effects.contains(&Effect::Unknown))
        };
        if paths.iter().any(is_made) {
            paths.extend(self.read_since(0));
        }
        paths
    }
}

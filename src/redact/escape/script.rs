//! Places in shell commands and scripts, and in the files and arguments that their words become.

use std::ops::Range;

use foldhash::HashMap;

use super::{
    Escape, Format,
    place::{Choice, Layer, Place, Quotes, in_view},
    url::UrlPart,
};
use crate::shell::{Layout, Quoting, Role, Use, Word};

const MAX_BYTES: usize = 4 << 20;
/// Of scripts that write scripts.
const MAX_NESTING: usize = 3;
const LONGEST_NAME: usize = 256;

const SHELLS: &str = "sh bash zsh dash ksh fish su xargs parallel";
/// Programs that read text as code, where our quoting is gone by the time they see the value.
const INTERPRETERS: &str = "python node deno bun perl ruby php lua awk gawk sed jq yq psql mysql sqlite mongosh osascript pwsh powershell expect";
/// These do so with every argument.
const EVALUATORS: &str = "eval ssh watch trap alias tmux screen";
/// Words that the program follows.
const LEADERS: &str = "sudo env command exec time if then else elif do while until { !";
const FORM_OPTIONS: &str = "-d --data --data-raw --data-binary";
const SINGLE: &Choice = &Choice { mark: "'", escape: Escape::Shell(Quoting::Single), changes: "" };
const DOUBLE: &Choice = &Choice { mark: "\"", escape: Escape::Shell(Quoting::Double), changes: "" };

fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The word as the name of a program, an option or a file, which is looked at again for each word of its command.
fn text(word: &Word) -> &str {
    str::from_utf8(&word.text[word.text.len().saturating_sub(LONGEST_NAME)..]).unwrap_or_default()
}

/// Where a command, a pipeline or a whole script first names each kind of program.
#[derive(Default)]
struct Scope<'a> {
    /// For a command: its program and its arguments.
    words: Vec<&'a Word>,
    shell: Option<usize>,
    interpreter: Option<usize>,
    evaluator: Option<usize>,
    output: Option<&'a str>,
}

impl<'a> Scope<'a> {
    fn note(&mut self, word: &'a Word) {
        let program = text(word).rsplit('/').next().unwrap_or_default();
        let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let named = |list| (word.used_as == Use::Argument && among(list, program)).then_some(word.range.start);
        self.shell = self.shell.or(named(SHELLS));
        self.interpreter = self.interpreter.or(named(INTERPRETERS)).or(self.shell);
        self.evaluator = self.evaluator.or(named(EVALUATORS));
    }

    fn program(&self) -> &str {
        self.words.first().and_then(|word| text(word).rsplit('/').next()).unwrap_or_default()
    }

    fn runs_code(&self) -> bool {
        self.interpreter.or(self.evaluator).is_some()
    }
}

struct Script<'a> {
    view: &'a str,
    layout: &'a Layout,
    /// It is about to run, with no look at what its later commands do with a text.
    runs_now: bool,
    nesting: usize,
    whole: Scope<'a>,
    commands: HashMap<usize, Scope<'a>>,
    pipelines: HashMap<usize, Scope<'a>>,
}

pub(super) fn locate(view: &str, values: &[Range<usize>], format: Format, nesting: usize) -> Vec<Place> {
    let as_code = || Place::new(format, vec![Escape::Shell(Quoting::Code).into()]);
    let runs_now = format == Format::Command;
    // On Windows the host runs PowerShell, whose quoting differs.
    if view.len() > MAX_BYTES || nesting >= MAX_NESTING || (runs_now && cfg!(windows)) {
        return vec![as_code(); values.len()];
    }
    let layout = Layout::of(view.as_bytes());
    let words = layout.words(view.as_bytes());
    let (whole, commands, pipelines) = Default::default();
    let mut script = Script { view, layout: &layout, runs_now, nesting, whole, commands, pipelines };
    for word in &words {
        script.note(word);
    }

    let mut by_word: HashMap<usize, Vec<usize>> = HashMap::default();
    for (index, value) in values.iter().enumerate() {
        let place = layout.places[value.start];
        let word = words.partition_point(|word| (word.depth, word.range.end) <= (place.depth, value.start));
        // What a substitution prints is split, or run.
        if place.role == Role::Text && (place.depth == 0 || !runs_now) {
            by_word.entry(word).or_default().push(index);
        }
    }
    let mut places = vec![as_code(); values.len()];
    for (word, indexes) in by_word {
        let inside: Vec<_> = indexes.iter().map(|index| values[*index].clone()).collect();
        for (index, place) in indexes.into_iter().zip(script.places_in(&words[word], &inside)) {
            places[index] = place;
        }
    }
    places
}

impl<'a> Script<'a> {
    fn note(&mut self, word: &'a Word) {
        let (command, pipeline) =
            (self.commands.entry(word.command).or_default(), self.pipelines.entry(word.pipeline).or_default());
        let is_teed = word.used_as == Use::Argument && command.program() == "tee" && !text(word).starts_with('-');
        if (is_teed || word.used_as == Use::Output) && !text(word).starts_with("/dev/") {
            pipeline.output = Some(text(word));
        }
        let leads = command.words.is_empty() && (among(LEADERS, text(word)) || text(word).contains('='));
        command.words.extend(Some(word).filter(|_| word.used_as == Use::Argument && !leads));
        for scope in [command, pipeline, &mut self.whole] {
            scope.note(word);
        }
    }

    fn places_in(&self, word: &Word, values: &[Range<usize>]) -> Vec<Place> {
        let (command, pipeline) = (&self.commands[&word.command], &self.pipelines[&word.pipeline]);
        let index = command.words.partition_point(|earlier| earlier.range.start < word.range.start);
        let option =
            command.words[..index].last().filter(|_| word.used_as == Use::Argument).map_or("", |word| text(word));
        let program = command.program();
        let prints = among(if word.used_as == Use::Argument { "echo printf" } else { "cat tee" }, program);
        let is_template = program == "printf" && (index == 1 || option == "--") && word.used_as == Use::Argument;
        // An argument of `printf` lands somewhere in its template, and `echo` prints a line of several words.
        let is_content = prints && (is_template || program != "printf") && word.used_as != Use::Output;
        let file = pipeline.output.filter(|_| is_content && !pipeline.runs_code());
        let format = file.map_or(Format::Argument, Format::of_file);

        let inner = |at: usize| word.origins.partition_point(|origin| *origin < at);
        let inside: Vec<_> = values.iter().map(|value| inner(value.start)..inner(value.end)).collect();
        // To what a template prints, `\n` is the end of a line.
        let content = String::from_utf8_lossy(&word.text);
        let content = if is_template { content.replace("\\n", "\r\n") } else { content.into() };
        let mut places = in_view(&content, &inside, format, self.nesting + 1);
        let is_data = !matches!(format.by_looks(&content), Format::Unknown | Format::Argument) && file.is_some();
        let is_form = program == "curl" && among(FORM_OPTIONS, option);
        for ((place, value), inside) in places.iter_mut().zip(values).zip(inside) {
            let before = &content[..inside.start];
            if is_form && place.layers.is_empty() && before.ends_with('=') {
                place.layers.push(Escape::Url(UrlPart::Query).into());
            }
            let quoting = self.layout.places[value.start].quoting;
            for layer in &mut place.layers {
                layer.quotes = layer.quotes.take().and_then(|quotes| self.moved_out(quotes, word, quoting));
            }
            if is_template {
                place.layers.extend([Escape::Doubled('%').into(), Escape::Doubled('\\').into()]);
            }
            if self.runs_now && before.is_empty() && word.used_as == Use::Argument && (!prints || is_template) {
                place.layers.push(Escape::Operand.into());
            }
            let alone = inside.end == content.len() && stands_alone(before);
            let own_argument = word.used_as == Use::Argument && !takes_code(option) && (alone || is_url(before));
            let is_code = !is_data && self.is_read_as_code(word, own_argument, prints);
            place.layers.extend(self.layers(word, value, is_code));
            match file {
                Some(file) if place.file.is_none() && self.runs_now => place.file = Some(file.into()),
                _ if self.runs_now => {}
                _ => *place = Place::new(Format::Script, std::mem::take(&mut place.layers)),
            }
        }
        places
    }

    fn is_read_as_code(&self, word: &Word, own_argument: bool, prints: bool) -> bool {
        let (command, pipeline) = (&self.commands[&word.command], &self.pipelines[&word.pipeline]);
        let before = |program: Option<usize>| program.is_some_and(|start| start < word.range.start);
        let readers = if self.runs_now { &self.whole } else { pipeline };
        before(command.evaluator)
            || (before(command.interpreter) && !own_argument)
            || (pipeline.shell.is_some() && pipeline.shell != command.shell)
            || (prints && readers.runs_code())
            || (self.runs_now && self.whole.evaluator.is_some())
    }

    /// What the shell itself takes off.
    fn layers(&self, word: &Word, value: &Range<usize>, is_code: bool) -> Vec<Layer> {
        let (quoting, before) = (self.layout.places[value.start].quoting, &self.view[..value.start]);
        let expands = !matches!(quoting, Quoting::Single | Quoting::QuotedHeredoc | Quoting::Comment);
        let escaped = before.ends_with('\\') && self.layout.places[value.start - 1].role == Role::Quote;
        let joins = escaped || (expands && before.ends_with(['$', '\\']) && !before.ends_with("\\\\"));
        let mut layers = Vec::new();
        if let Use::Heredoc(index) = word.used_as {
            let heredoc = &self.layout.heredocs[index];
            let tag = String::from_utf8_lossy(&heredoc.tag[..heredoc.tag.len().min(LONGEST_NAME)]).into();
            layers.push(Escape::Heredoc { tag, strips_tabs: heredoc.strips_tabs }.into());
        }
        layers.push(match quoting {
            _ if quoting != Quoting::Comment && (is_code || joins) => Escape::Shell(Quoting::Code).into(),
            Quoting::Bare | Quoting::Default => {
                let bare = quoting == Quoting::Bare;
                let glued = bare && before.ends_with(|c: char| c.is_ascii_alphanumeric());
                let (open, close) = (value.start..value.start, value.end..value.end);
                let quotes = Some(Quotes { open, close, choices: vec![if bare { SINGLE } else { DOUBLE }] });
                Layer { escape: if glued { Escape::Glued } else { Escape::Shell(quoting) }, quotes }
            }
            _ => Escape::Shell(quoting).into(),
        });
        layers
    }

    /// Quotes inside a word, at their places in the script. They can change only where they are quoted like the value.
    fn moved_out(&self, quotes: Quotes, word: &Word, quoting: Quoting) -> Option<Quotes> {
        let places = &self.layout.places;
        let origin = |at: usize| {
            let origin = *word.origins.get(at)?;
            let expansion = places[origin].depth > word.depth && quoting != Quoting::Bare;
            (places[origin].quoting == quoting || expansion).then_some(origin)
        };
        let start = |at: usize| {
            origin(at).map(|at| at - usize::from(self.view[..at].ends_with('\\') && places[at - 1].role == Role::Quote))
        };
        let end = |at: usize| Some(origin(at.checked_sub(1)?)? + 1);
        let Quotes { open, close, choices } = quotes;
        let open = start(open.start)?..if open.is_empty() { start(open.start)? } else { end(open.end)? };
        let close = if close.is_empty() { end(close.end)? } else { start(close.start)? }..end(close.end)?;
        Some(Quotes { open, close, choices })
    }
}

/// As `-c` and `-ne` do.
fn takes_code(option: &str) -> bool {
    option.starts_with('-') && !option.starts_with("--") && option.ends_with(['c', 'e'])
}

/// Whether what comes before a value in its word is nothing, `name=` or `-p`.
fn stands_alone(before: &str) -> bool {
    let name = before.strip_suffix('=').map(|name| name.trim_start_matches('-'));
    let option = before.len() == 2 && before.starts_with('-') && !takes_code(before);
    before.is_empty() || option || name.is_some_and(crate::shell::is_inert)
}

fn is_url(start: &str) -> bool {
    start.len() < 2048 && start.contains("://") && crate::shell::is_inert(&start.replace(['?', '&'], ""))
}

//! Programs that run code in another language, which is rated by what a scan finds in it.

use std::path::{Path, PathBuf};

use super::{
    scripts::Found,
    survey::Survey,
    table::{Touch, UNDOABLE},
    word::Arg,
};
use crate::{
    config::RiskLevel::{self, Mutating},
    tool::scan::{Findings, Language, MOST_FINDINGS},
};

/// Scripts that come with an environment, and only set its variables.
const ENVIRONMENTS: [&str; 3] = ["/bin/activate", "/profile.d/conda.sh", "/.cargo/env"];

impl Survey<'_> {
    /// Rates an installed program by the script that it runs. Nothing, if it is left to the table.
    pub fn reads_script(&mut self, name: &str, command: &[Arg], input: Option<&Arg>) -> Option<RiskLevel> {
        let args = &command[1..];
        let words: Vec<_> = args.iter().map(|arg| &*arg.text).collect();
        match (name, &words[..]) {
            ("source" | ".", [file, ..])
                if ENVIRONMENTS.iter().any(|end| file.ends_with(end)) && !self.is_edited(file) =>
            {
                self.runs_code();
            }
            ("source" | ".", [_, ..]) => self.shell_file(args),
            ("make" | "gmake", _) => return self.make(args),
            ("npm" | "pnpm" | "yarn" | "bun", _) => return self.package_script(name, args),
            ("go", ["run", ..]) | ("cargo", ["run" | "r", ..]) => self.compile_and_run(name, args),
            ("java", [first, ..]) if !first.ends_with("-version") && !first.ends_with("-help") => {
                self.compile_and_run(name, args);
            }
            ("trap", [_, _, ..]) => self.trap(&args[0]),
            ("uv", ["run", file, ..]) if Language::of_file(file).is_some() => {
                return self.interpret(Language::of_file(file)?, &args[1..], input);
            }
            ("coverage", ["run", ..]) => return self.interpret(Language::of_program("python")?, &args[1..], input),
            ("uvicorn" | "gunicorn", _) | ("flask" | "streamlit", [.., "run"] | ["run", ..]) => self.serve(args),
            ("pytest" | "jest" | "vitest" | "mocha", _)
            | ("node", ["--test", ..])
            | ("pip" | "pip3", ["install", ..]) => {
                self.entry_points(name, args);
                return None;
            }
            _ => return self.interpret(Language::of_program(name)?, args, input),
        }
        Some(Mutating)
    }

    /// Whether a file that is called `activate` is not the one that a virtual environment comes with.
    fn is_edited(&mut self, file: &str) -> bool {
        self.places(file).iter().any(|place| match self.read(place) {
            Found::Missing => false,
            _ if self.scripts.has_written(&self.disk.follow(place)) => true,
            Found::Text(text) => {
                !["VIRTUAL_ENV", "_CONDA_ROOT", "CONDA_EXE", "rustup"].iter().any(|sign| text.contains(sign))
            }
            _ => true,
        })
    }

    /// Code that runs when the shell ends, in whatever folder that is.
    fn trap(&mut self, code: &Arg) {
        if code.computed {
            self.unknown("it runs a computed script");
        } else if code.text != "-" {
            let functions = self.functions.contains(&code.text);
            self.scripts.has_functions = true;
            self.script(if functions { ":" } else { &code.text });
        }
    }

    /// A server for the Python module that an argument names, as in `app:main`.
    fn serve(&mut self, args: &[Arg]) {
        self.untold("it runs a program that may overwrite files");
        self.stake_given(args);
        self.hand_over(args);
        let names = args.iter().filter_map(|arg| arg.text.trim_end_matches(".py").split(':').next()).chain(["app"]);
        for place in names.flat_map(|name| self.places(&format!("{}.py", name.replace('.', "/")))).collect::<Vec<_>>() {
            self.module(&place);
        }
    }

    fn compile_and_run(&mut self, program: &str, args: &[Arg]) {
        if args
            .iter()
            .any(|arg| arg.text.contains('@') || arg.text.ends_with("-exec") || arg.text.starts_with("--config"))
        {
            return self.unknown("it runs a program that is not the project's");
        }
        self.untold("it runs a program that may overwrite files");
        self.stake_given(args);
        self.hand_over(args);
        let sources = |arg: &Arg| match program {
            "go" => vec![arg.text.clone(), format!("{}/*.go", arg.text)],
            "java" => vec![arg.text.clone(), format!("{}.java", arg.text)],
            _ => ["src/main", &format!("src/bin/{}", arg.text), &format!("examples/{}", arg.text)]
                .map(|name| format!("{name}.rs"))
                .into(),
        };
        let places: Vec<_> = args
            .iter()
            .flat_map(sources)
            .filter_map(|file| self.spelled_places(&Arg::literal(&file)))
            .flatten()
            .collect();
        for place in places.into_iter().filter(|place| !place.to_string_lossy().ends_with("_test.go")) {
            self.module(&place);
        }
    }

    fn interpret(&mut self, language: &'static Language, all: &[Arg], input: Option<&Arg>) -> Option<RiskLevel> {
        let (mut args, mut code, mut in_place) = (all, Vec::new(), false);
        while let [option, rest @ ..] = args {
            let text = &*option.text;
            if !text.starts_with('-') || text == "-" || (!code.is_empty() && language.has_packages) {
                break;
            }
            args = rest;
            if text == "-m" && language.has_packages {
                return self.python_module(language, rest, input);
            } else if language.valued.has(text) {
                args = rest.get(1..)?;
            } else if language.inline.has(text) {
                code.push(rest.first()?);
                args = &rest[1..];
            } else if !language.switches.has(text.split('=').next()?) {
                return None;
            }
            in_place |= language.switches.has("-i") && !text.starts_with("--") && text.contains('i');
        }
        self.hand_over(args);
        if in_place {
            for file in args {
                self.touch(Touch::Overwrites, file);
            }
        }
        if code.is_empty() && args.first().is_some_and(|file| file.text != "-") {
            let mut command = args.to_vec();
            if Language::of_file(&args[0].text).is_none()
                && !self.places(&args[0].text).iter().any(|place| place.is_file() || self.scripts.has_written(place))
            {
                // The interpreter looks for a file by rules of its own.
                let [file] = &self.module_files(language, None, &args[0].text)[..] else { return None };
                command[0] = Arg::literal(&file.to_string_lossy());
            }
            self.script_file(&command, |survey, place, text| survey.source(language, place.parent(), text, &args[1..]));
            return Some(Mutating);
        }
        code.extend(input.filter(|_| code.is_empty()));
        let whole = |arg: &&Arg| {
            if arg.computed {
                self.variables
                    .spellings(&Arg { splits: false, ..(*arg).clone() })
                    .or_else(|| self.only_gets_data(language, &arg.text).then(|| vec![arg.text.clone()]))
            } else {
                Some(vec![arg.text.clone()])
            }
        };
        match code.iter().map(whole).collect::<Option<Vec<_>>>().filter(|texts| !texts.is_empty()) {
            Some(texts) => self.nested(|survey| survey.source(language, None, &texts.concat().join("\n"), args)),
            None => self.unknown("it runs code that is computed, or not part of the command"),
        }
        Some(Mutating)
    }

    /// Whether the shell's variables stand only where values do, in code that changes nothing.
    fn only_gets_data(&self, language: &'static Language, code: &str) -> bool {
        let is_value = |(at, _): (usize, &str)| {
            code[..at].trim_end_matches(' ').ends_with(['(', '[', '=', ',', '\'', '"', '/', '*', '+', '-'])
                && !code[at + 1..].starts_with('(')
        };
        let found = language.scan(code);
        let acts = found.writes || !found.commands.is_empty() || !found.deleted.is_empty();
        code.match_indices('$').all(is_value) && !code.contains('`') && !acts && !self.action.sends()
    }

    /// A module of the project is read, and any other is rated as the program of its name.
    fn python_module(
        &mut self,
        language: &'static Language,
        command: &[Arg],
        input: Option<&Arg>,
    ) -> Option<RiskLevel> {
        let name = &command.first().filter(|name| !name.computed)?.text;
        if matches!(&**name, "cProfile" | "pdb" | "trace") {
            let options = command[1..].chunks(2).take_while(|pair| pair[0].text == "-s").count();
            return self.interpret(language, command.get(1 + 2 * options..)?, input);
        }
        let mut files = self.module_files(language, None, name);
        files.extend(self.module_files(language, None, &format!("{name}.__main__")));
        if files.is_empty() {
            let python = [Arg::literal("python"), Arg::literal("-m")];
            let modules = self.tools.commands.program("python")?.children.get("-m")?;
            if (modules.children.contains_key(name) && name != "pip") || UNDOABLE.has(&["python", "-m", name]) {
                if matches!(&**name, "pytest" | "unittest") {
                    self.entry_points("pytest", &command[1..]);
                }
                return Some(self.known(
                    "python",
                    self.tools.commands.program("python")?,
                    &[&python[1..], command].concat(),
                    input,
                ));
            }
            self.nested(|survey| survey.run(command, input));
        }
        for file in files {
            let command = [&[Arg::literal(&file.to_string_lossy())], &command[1..]].concat();
            self.hand_over(&command);
            self.script_file(&command, |survey, place, text| {
                survey.source(language, place.parent(), text, &command[1..]);
            });
        }
        self.runs_code();
        Some(Mutating)
    }

    /// Rates a program's text with the modules that it imports from `folder`.
    pub fn source(&mut self, language: &'static Language, folder: Option<&Path>, text: &str, args: &[Arg]) {
        let found = language.scan(text);
        self.runs_code();
        if (found.paths.len() > MOST_FINDINGS && found.writes) || found.imports.len() > MOST_FINDINGS {
            return self.unknown("it runs code that is too long to judge");
        }
        let stakes = self.action.stakes.paths.len();
        for file in found.imports.iter().flat_map(|name| self.module_files(language, folder, name)).collect::<Vec<_>>()
        {
            self.module(&file);
        }
        // A module may write to a path that it is given.
        if found.writes || self.action.stakes.paths.len() > stakes {
            self.writes(&found, args);
        }
        self.acts(&found);
    }

    /// Rates what code runs, deletes and sends.
    pub fn acts(&mut self, found: &Findings) {
        if let Some(does) = found.beyond.or((found.commands.len() > MOST_FINDINGS).then_some("is too long to judge")) {
            return self.unknown(&format!("it runs code that {does}"));
        }
        for command in &found.commands {
            self.apart(|survey| survey.script(command));
        }
        for path in &found.deleted {
            self.touch(Touch::Deletes, &Arg::literal(path));
        }
    }

    fn writes(&mut self, found: &Findings, args: &[Arg]) {
        self.untold("it runs code that may overwrite files");
        self.scripts.may_be_generated = true;
        if found.looks_elsewhere {
            self.unknown("it runs code that may write outside the workspace");
        }
        self.stake_given(args);
        let is_estimate = |text: &str| text.len() > 1 && text.starts_with('~') && !text.contains('/');
        for path in found
            .paths
            .iter()
            .take(MOST_FINDINGS)
            .filter(|path| !path.contains("://") && !path.contains('$') && !is_estimate(path))
        {
            self.hand(path, Mutating);
            self.stake_unnamed(&Arg::literal(path));
            for place in self.places(path).iter().filter(|place| found.writes && !place.is_dir()) {
                self.scripts.edit(&self.disk.follow(place), &found.quoted);
            }
        }
    }

    /// Rates a file of code once, if it is there.
    pub fn module(&mut self, place: &Path) {
        if !self.scripts.imported.insert(self.disk.follow(place)) {
            return;
        }
        match (self.read(place), Language::of_file(&place.to_string_lossy())) {
            (Found::Text(text), Some(language)) => {
                self.within(place, &text, |survey| survey.source(language, place.parent(), &text, &[]));
            }
            (Found::Missing, _) | (_, None) => {}
            _ => self.unknown("it runs code that cannot be read"),
        }
    }

    /// The project's files that an import may load, the packages around them too.
    fn module_files(&mut self, language: &Language, folder: Option<&Path>, name: &str) -> Vec<PathBuf> {
        let mut roots: Vec<_> = folder.map(PathBuf::from).into_iter().chain(self.folders.clone()).collect();
        roots.extend(self.scripts.import_folders.clone());
        let path = if language.has_packages {
            roots.extend(self.places("src"));
            let up = "../".repeat((name.len() - name.trim_start_matches('.').len()).saturating_sub(1));
            up + &name.trim_start_matches('.').replace('.', "/")
        } else {
            name.replace("::", "/")
        };
        let names = Path::new(&path).ancestors().filter(|name| name.file_name().is_some());
        let files = names.flat_map(|name| language.modules.0.iter().map(move |end| format!("{}{end}", name.display())));
        let files: Vec<_> = files.chain([path.clone()]).filter(|file| Language::of_file(file).is_some()).collect();
        let places = roots.iter().flat_map(|root| files.iter().map(move |file| root.join(file)));
        let is_written = |place: &PathBuf| self.scripts.has_written(&self.disk.follow(place));
        let mut places: Vec<_> = places.filter(|place| place.is_file() || is_written(place)).collect();
        places.sort();
        places.dedup();
        places
    }
}

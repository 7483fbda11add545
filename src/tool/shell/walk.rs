//! Visiting every part of a script that runs or redirects.

use brush_parser::ast::{
    AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, ExtendedTestExpr,
    IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect, Pipeline, RedirectList, SeparatorOperator,
    SimpleCommand,
};

use super::{
    environment::{Scope, hides_subscript},
    survey::Survey,
    table::Touch,
    targets::Writing,
    word::Arg,
};
use crate::{config::RiskLevel::Destructive, shell};

const DECLARING: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Survey<'_> {
    pub fn script(&mut self, script: &str) {
        // Another shell does not have this one's functions.
        let functions = std::mem::take(&mut self.functions);
        self.nested(|survey| match shell::parse(script) {
            Ok(program) => program.complete_commands.iter().for_each(|list| survey.sequence(list)),
            Err(unparsed) => survey.unknown(unparsed.reason()),
        });
        self.functions = functions;
    }

    fn list(&mut self, list: &CompoundList) {
        let defined = self.functions.len();
        self.maybe(|survey| survey.sequence(list));
        self.functions.truncate(defined);
    }

    fn repeated(&mut self, list: &CompoundList) {
        let (before, stakes) = (self.variables.clone(), self.action.stakes.paths.len());
        self.list(list);
        if self.action.stakes.paths.len() > stakes && self.variables.have_grown_from(&before) {
            self.action.raise(Destructive, || "a loop changes a variable that may name its files".into());
        }
    }

    fn sequence(&mut self, list: &CompoundList) {
        for item in &list.0 {
            let before = self.folders.clone();
            self.pipeline(&item.0.first);
            let mut passed = self.folders.clone();
            let mut has_run = true;
            for next in &item.0.additional {
                let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = next;
                if matches!(next, AndOr::Or(_)) {
                    self.may_be_in(&passed);
                } else if let Some(entered) = self.entered.take().filter(|_| has_run) {
                    self.folders = entered;
                }
                has_run = matches!(next, AndOr::And(_));
                self.pipeline(pipeline);
                let reached: Vec<_> = self.folders.iter().filter(|folder| !passed.contains(folder)).cloned().collect();
                passed.extend(reached);
            }
            self.may_be_in(&passed);
            if matches!(item.1, SeparatorOperator::Async) {
                self.variables.has_job = true;
                self.may_be_in(&before);
            }
            if let ([Command::Function(function)], SeparatorOperator::Sequence) = (&item.0.first.seq[..], &item.1) {
                self.functions.push(function.fname.value.clone());
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        self.entered = None;
        self.part(|survey| match &pipeline.seq[..] {
            [only] => survey.command(only),
            // Some shells run a part of it themselves.
            all => all.iter().for_each(|command| survey.maybe(|survey| survey.command(command))),
        });
        if pipeline.bang || !matches!(pipeline.seq[..], [Command::Simple(_)]) {
            self.entered = None;
        }
    }

    fn command(&mut self, command: &Command) {
        let redirects: &Option<RedirectList> = match command {
            Command::Simple(simple) => return self.simple(simple),
            Command::Compound(compound, redirects) => {
                self.compound(compound);
                redirects
            }
            Command::Function(function) => {
                if self.tools.commands.program(&function.fname.value).is_some() {
                    self.unknown("it redefines a known program");
                }
                // It may be called from any folder.
                (self.scripts.has_functions, self.disk.is_unknown) = (true, true);
                self.variables.set_arguments(None);
                self.compound(&function.body.0);
                &function.body.1
            }
            Command::ExtendedTest(test, redirects) => {
                self.test(&test.expr);
                redirects
            }
        };
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect);
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::Arithmetic(command) => drop(self.expanded(&command.expr.value)),
            CompoundCommand::ArithmeticForClause(clause) => {
                for part in [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten() {
                    self.expanded(&part.value);
                }
                self.repeated(&clause.body.list);
            }
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.apart(|survey| survey.list(&subshell.list)),
            CompoundCommand::ForClause(clause) => {
                self.check_variable(&clause.variable_name, Scope::Shell);
                let values: Vec<_> = clause.values.iter().flatten().map(|value| self.tested(&value.value)).collect();
                self.variables.set_each(&clause.variable_name, &values);
                self.repeated(&clause.body.list);
            }
            CompoundCommand::CaseClause(clause) => {
                self.word(&clause.value.value);
                for case in &clause.cases {
                    for pattern in &case.patterns {
                        self.word(&pattern.value);
                    }
                    case.cmd.iter().for_each(|list| self.list(list));
                }
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition);
                self.list(&clause.then);
                for branch in clause.elses.iter().flatten() {
                    branch.condition.iter().chain([&branch.body]).for_each(|list| self.list(list));
                }
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0);
                self.repeated(&clause.1.list);
            }
            CompoundCommand::Coprocess(coprocess) => self.command(&coprocess.body),
        }
    }

    fn test(&mut self, test: &ExtendedTestExpr) {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left);
                self.test(right);
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => self.test(inner),
            ExtendedTestExpr::UnaryTest(_, word) => drop(self.tested(&word.value)),
            ExtendedTestExpr::BinaryTest(_, left, right) => {
                self.tested(&left.value);
                self.tested(&right.value);
            }
        }
    }

    fn tested(&mut self, raw: &str) -> Arg {
        let arg = self.word(raw);
        self.name(&arg.text);
        if hides_subscript(&arg.text) {
            self.unknown("it may run code in an array subscript");
        }
        arg
    }

    fn simple(&mut self, command: &SimpleCommand) {
        let mut args = Vec::new();
        let (mut input, mut outputs) = (None, Vec::new());
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, true));
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| (item, false));
        args.extend(command.word_or_name.iter().map(|name| self.word(&name.value)));
        for (item, leading) in prefix.chain(suffix) {
            match item {
                Item::IoRedirect(redirect) => {
                    let text = self.redirect(redirect);
                    match redirect {
                        IoRedirect::File(None | Some(1), Kind::Write | Kind::Clobber, _) => {
                            outputs.extend(text.map(|file| (file, Writing::Replace)));
                        }
                        IoRedirect::File(None | Some(1), Kind::Append, _) => {
                            outputs.extend(text.map(|file| (file, Writing::Append)));
                        }
                        IoRedirect::HereDocument(None | Some(0), _) | IoRedirect::HereString(None | Some(0), _) => {
                            input = text;
                        }
                        IoRedirect::File(None, Kind::Read, _)
                            if args.first().is_some_and(|name| name.text == "sqlite3") =>
                        {
                            input = text.and_then(|file| self.text_of(&file));
                        }
                        IoRedirect::File(Some(0), ..)
                        | IoRedirect::File(None, Kind::Read | Kind::ReadAndWrite | Kind::DuplicateInput, _) => {
                            input = None;
                        }
                        _ => {}
                    }
                }
                Item::AssignmentWord(_, word) if leading => {
                    let assignment = self.word(&word.value);
                    self.assign(
                        &assignment.text,
                        if command.word_or_name.is_some() { Scope::Exported } else { Scope::Shell },
                    );
                }
                // The shell does not split what is assigned.
                Item::AssignmentWord(_, word) if args.first().is_some_and(|name| DECLARING.contains(&&*name.text)) => {
                    args.push(Arg { wild: false, splits: false, ..self.word(&word.value) });
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => args.push(self.word(&word.value)),
                Item::ProcessSubstitution(_, subshell) => {
                    self.apart(|survey| survey.list(&subshell.list));
                    args.push(Arg { computed: true, ..Arg::literal("/dev/fd/63") });
                }
            }
        }
        if args.first().is_some_and(|name| self.functions.contains(&name.text)) {
            args[1..].iter().for_each(|arg| self.name(&arg.text));
        } else {
            self.run(&args, input.as_ref());
            self.note_output(&args, input.as_ref(), &outputs);
        }
    }

    /// Returns the text of a heredoc or here-string, or else the file.
    fn redirect(&mut self, redirect: &IoRedirect) -> Option<Arg> {
        match redirect {
            IoRedirect::HereDocument(_, here) if here.requires_expansion => {
                return Some(self.expanded(&here.doc.value));
            }
            IoRedirect::HereDocument(_, here) => {
                self.may_carry(&here.doc.value);
                return Some(Arg::literal(&here.doc.value));
            }
            IoRedirect::HereString(_, word) => return Some(self.word(&word.value)),
            IoRedirect::OutputAndError(word, append) => {
                let file = self.word(&word.value);
                self.write(&file, if *append { Writing::Append } else { Writing::Replace });
            }
            IoRedirect::File(_, _, Target::Fd(_)) => {}
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, subshell)) => {
                self.apart(|survey| survey.list(&subshell.list));
            }
            IoRedirect::File(_, kind, Target::Filename(word) | Target::Duplicate(word)) => {
                let file = self.word(&word.value);
                let descriptor = file.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
                match kind {
                    Kind::DuplicateInput | Kind::DuplicateOutput if descriptor => {}
                    Kind::Read | Kind::DuplicateInput => {
                        self.sends(
                            file.computed || file.text.starts_with("/dev/tcp") || file.text.starts_with("/dev/udp"),
                        );
                        self.name(&file.text);
                        self.touch(Touch::Reads, &file);
                    }
                    Kind::Append => self.write(&file, Writing::Append),
                    _ => self.write(&file, Writing::Replace),
                }
                return Some(file);
            }
        }
        None
    }
}

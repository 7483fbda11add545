//! A word of the shell to the argument that a program gets.

use brush_parser::word::{WordPiece, WordPieceWithSource};

use super::{environment::Scope, survey::Survey};
use crate::{shell, tool::globs::is_glob};

#[derive(Clone, Default)]
pub struct Arg {
    /// Without quotes, and with expansions as they are spelled.
    pub text: String,
    /// Its value is known only when it runs.
    pub computed: bool,
    /// It may turn into an option.
    pub wild: bool,
    /// It may turn into several arguments.
    pub splits: bool,
}

impl Arg {
    pub fn literal(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Whether it is computed by more than a glob.
    pub fn is_opaque(&self) -> bool {
        self.computed && (!is_glob(&self.text) || self.after_folder().contains(['$', '`', '{', '(', '\\']))
    }

    /// Whether it has a harmless expansion whose value we lack, such as `$$` or `~ann`.
    pub fn has_variable(&self) -> bool {
        self.after_folder().contains(['$', '`']) || (self.text.starts_with('~') && self.after_folder() == self.text)
    }

    fn after_folder(&self) -> &str {
        let (first, rest) = self.text.split_once('/').unwrap_or((&self.text, ""));
        if matches!(first, "~" | "$HOME" | "${HOME}" | "$PWD" | "$(pwd)" | "`pwd`") { rest } else { &self.text }
    }

    fn compute(&mut self) {
        self.computed = true;
        self.wild |= self.text.is_empty() || (self.text.starts_with('-') && !self.text.contains('='));
    }

    fn push_unquoted(&mut self, text: &str, raw: &str) {
        for character in text.chars() {
            let braces = character == '{' && (raw.contains(',') || raw.contains(".."));
            if braces || matches!(character, '*' | '?' | '(') || (character == '[' && raw.contains(']')) {
                self.compute();
                self.splits = true;
            }
            self.text.push(character);
        }
    }
}

impl Survey<'_> {
    /// Also judges whatever the word's expansions run.
    pub fn word(&mut self, raw: &str) -> Arg {
        self.may_carry(raw);
        let mut arg = Arg::default();
        if !raw.contains(['$', '`', '\\', '\'', '"']) {
            arg.push_unquoted(raw, raw);
        } else if let Some(text) = simply_quoted(raw) {
            arg.text = text.into();
        } else {
            match shell::word_pieces(raw) {
                Ok(pieces) => self.pieces(&pieces, raw, false, &mut arg),
                Err(unparsed) => self.unknown(unparsed.reason()),
            }
        }
        arg
    }

    /// Text in which quotes protect nothing: a heredoc, arithmetic, or the inside of `${…}`.
    pub fn expanded(&mut self, raw: &str) -> Arg {
        self.may_carry(raw);
        if !raw.contains(['$', '`', '\\']) {
            return Arg::literal(raw);
        }
        let mut arg = Arg::default();
        match shell::heredoc_pieces(raw) {
            Ok(pieces) => self.nested(|survey| survey.pieces(&pieces, raw, true, &mut arg)),
            Err(unparsed) => self.unknown(unparsed.reason()),
        }
        arg
    }

    fn pieces(&mut self, pieces: &[WordPieceWithSource], raw: &str, quoted: bool, arg: &mut Arg) {
        for piece in pieces {
            let source = &raw[piece.start_index..piece.end_index];
            match &piece.piece {
                WordPiece::Text(text) if !quoted => arg.push_unquoted(text, raw),
                WordPiece::AnsiCQuotedText(text) if text.contains('\\') => {
                    arg.compute();
                    arg.text.push_str(text);
                }
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) | WordPiece::AnsiCQuotedText(text) => {
                    arg.text.push_str(text);
                }
                WordPiece::EscapeSequence(text) => arg.text.push_str(text.strip_prefix('\\').unwrap_or(text)),
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.pieces(inner, raw, true, arg);
                }
                WordPiece::TildeExpansion(_) => arg.text.push_str(source),
                _ if matches!(source, "$HOME" | "${HOME}" | "$PWD" | "$USER" | "$$" | "$(pwd)" | "`pwd`") => {
                    arg.text.push_str(source);
                }
                expansion => {
                    self.apart(|survey| survey.expansion(expansion, source));
                    arg.compute();
                    arg.splits |=
                        !quoted || (matches!(expansion, WordPiece::ParameterExpansion(_)) && source.contains('@'));
                    arg.wild |= arg.splits;
                    arg.text.push_str(source);
                }
            }
        }
    }

    fn expansion(&mut self, piece: &WordPiece, source: &str) {
        match piece {
            WordPiece::CommandSubstitution(script) => self.script(script),
            WordPiece::BackquotedCommandSubstitution(script) => {
                self.script(&script.replace("\\`", "`").replace("\\$", "$").replace("\\\\", "\\"));
            }
            WordPiece::ArithmeticExpression(expression) => drop(self.expanded(&expression.value)),
            _ if ["@P", "<(", ">("].iter().any(|code| source.contains(code)) => {
                self.unknown("it runs code inside a parameter expansion");
            }
            _ => {
                if let Some(assignment) = default_assignment(source) {
                    self.assign(&assignment, Scope::Shell);
                }
                self.expanded(&source[1..]);
            }
        }
    }
}

/// `${name:=value}` and `${name=value}` as `name=value`.
fn default_assignment(expansion: &str) -> Option<String> {
    let (name, value) = expansion.strip_prefix("${")?.strip_suffix('}')?.split_once('=')?;
    let name = name.strip_suffix(':').unwrap_or(name);
    let variable = name.split('[').next()?.trim_start_matches('!');
    variable.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_').then(|| format!("{name}={value}"))
}

fn simply_quoted(raw: &str) -> Option<&str> {
    let inside = |quote| raw.strip_prefix(quote)?.strip_suffix(quote).filter(|text: &&str| !text.contains(quote));
    inside('\'').or_else(|| inside('"').filter(|text| !text.contains(['$', '`', '\\'])))
}

//! Writing a text so that the shell reads it as that text, and reading it back.

/// What surrounds a piece of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quoting {
    Bare,
    Single,
    Double,
    /// `$'…'`
    AnsiC,
    /// A heredoc in which `$` expands.
    Heredoc,
    QuotedHeredoc,
    Comment,
    /// `"${name:-…}"`
    Default,
    /// Backquotes and arithmetic, which are read twice.
    Code,
}

/// Whether the text means nothing to any shell, quoted or not.
pub fn is_inert(text: &str) -> bool {
    !text.starts_with(['-', '=']) && text.chars().all(|c| c.is_alphanumeric() || "@._+-:/=,%".contains(c))
}

impl Quoting {
    /// The spelling of `text` here, or `None` if it has none. A bare word or a default has to be put in quotes first.
    pub fn write(self, text: &str) -> Option<String> {
        if is_inert(text) {
            return Some(text.into());
        }
        match self {
            _ if text.contains('\0') => None,
            Self::Bare | Self::Default | Self::Code => None,
            Self::Single => Some(text.replace('\'', r"'\''")),
            Self::QuotedHeredoc => Some(text.into()),
            Self::Comment => (!text.contains('\n')).then(|| text.into()),
            _ => Some(text.chars().flat_map(|c| self.escapes(c).then_some('\\').into_iter().chain([c])).collect()),
        }
    }

    /// The text that `spelled` stands for here. An expansion stays as it is spelled.
    pub fn read(self, spelled: &str) -> String {
        if self == Self::Single {
            return spelled.replace(r"'\''", "'").replace(r#"'"'"'"#, "'");
        }
        let mut text = String::with_capacity(spelled.len());
        let mut rest = spelled.chars().peekable();
        while let Some(c) = rest.next() {
            text.push(rest.next_if(|next| c == '\\' && self.escapes(*next)).unwrap_or(c));
        }
        text
    }

    /// Whether a backslash before `c` leaves only `c`.
    pub(super) fn escapes(self, c: char) -> bool {
        match self {
            Self::Bare => true,
            Self::Double | Self::Default => "\\$`\"".contains(c),
            Self::Heredoc => "\\$`".contains(c),
            Self::AnsiC => "\\'".contains(c),
            Self::Single | Self::QuotedHeredoc | Self::Comment | Self::Code => false,
        }
    }
}

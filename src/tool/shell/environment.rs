//! Variables that change what a program runs.

use super::{options::matches, survey::Survey};

/// These are exported already, or steer the shell itself, so even a plain assignment counts.
const STEERING: &str = "*PATH path HOME PWD OLDPWD USER IFS ENV SHELL* BASH* PS? PROMPT* LD_* DYLD_* GIT_* *PAGER \
    *EDITOR VISUAL BROWSER LESS* SSH_* XDG_* *_proxy *_PROXY *_OPTIONS *CONFIG* npm_config_* DOCKER_*";
const HARMLESS: &str = "LANG LANGUAGE LC_* TZ TERM COLUMNS LINES *COLOR CI DEBUG VERBOSE PORT *_ENV RUST_LOG \
    RUST_BACKTRACE PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE GOOS GOARCH CGO_ENABLED DEBIAN_FRONTEND AWS_PROFILE \
    *_REGION *_TOKEN *_API_KEY PGPASSWORD PGHOST PGUSER PGDATABASE GIT_AUTHOR_* GIT_COMMITTER_* GIT_TERMINAL_PROMPT";

/// Who sees a variable.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Shell,
    /// The programs that it runs, too.
    Exported,
}

impl Survey<'_> {
    pub fn assign(&mut self, assignment: &str, scope: Scope) {
        self.keeps_value |= self.part.is_some_and(|part| part.carries);
        let exported = scope == Scope::Exported;
        let (name, value) = assignment.split_once('=').unwrap_or((assignment, "?"));
        let name = name.trim_end_matches('+');
        let among = |list: &str| list.split(' ').any(|pattern| matches(pattern, name));
        let harmless = (among(HARMLESS) && name != "BASH_ENV")
            || (name.ends_with("PAGER") && matches!(value, "" | "cat"))
            || (name == "IFS" && exported);
        let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !plain || hides_subscript(value) || (!harmless && (exported || among(STEERING))) {
            self.unknown("it sets a variable that may change what a program runs");
        }
    }
}

/// Bash runs the substitution in `a[$(…)]` wherever it takes that text for a number or a name.
pub fn hides_subscript(text: &str) -> bool {
    text.split_once('[').is_some_and(|(_, index)| index.contains("$(") || index.contains('`'))
}

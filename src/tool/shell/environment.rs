//! Variables that change what a program runs.

use std::path::PathBuf;

use super::{options::matches, survey::Survey, word::Arg};
use crate::tool::undoable::is_temporary;

/// These are exported already, or steer the shell itself, so even a plain assignment counts.
const STEERING: &str = "*PATH path HOME PWD OLDPWD USER IFS ENV SHELL* BASH* PS? PROMPT* LD_* DYLD_* GIT_* *PAGER \
    *EDITOR VISUAL BROWSER LESS* SSH_* XDG_* *_proxy *_PROXY *_OPTIONS *CONFIG* npm_config_* DOCKER_*";
const HARMLESS: &str = "LANG LANGUAGE LC_* TZ TERM COLUMNS LINES *COLOR CI DEBUG VERBOSE PORT *_ENV RUST_LOG \
    RUST_BACKTRACE PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE GOOS GOARCH CGO_ENABLED DEBIAN_FRONTEND AWS_PROFILE \
    *_REGION *_TOKEN *_API_KEY PGPASSWORD PGHOST PGUSER PGDATABASE GIT_AUTHOR_* GIT_COMMITTER_* GIT_TERMINAL_PROMPT";
/// These name a program, a server or a place to write, so undo does not make up for them.
const REDIRECTING: &str = "*URL *URI *HOST *COMMAND *CMD *OPT *OPTS *RC *STARTUP *WRAPPER *RUNNER *PREFIX *DIR *FILE \
    *PROGRAM *ASKPASS *_RSH *PLUGINS MAKE* GOFLAGS PYTHONHOME PYTHONINSPECT PERL* RM AR LD UNZIP* ZIP* GZIP";
/// These name a place to write, unless a tool looks there for something to run.
const PLACES: &str = "*_PATH *DIR *FILE";
const TOOLS_OWN: &str = "LD_* DYLD_* GIT_* NODE_* XDG_* SSH_* BASH* ZDOT* MAKE* *CONFIG* DOCKER_*";
const SEARCHED: &str = "PKG_CONFIG_PATH CPATH LIBRARY_PATH *_INCLUDE_PATH CLASSPATH GOPATH CMAKE_PREFIX_PATH";

/// Who sees a variable.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Shell,
    /// The programs that it runs, too.
    Exported,
}

impl Survey<'_> {
    pub fn assign(&mut self, assignment: &str, scope: Scope) {
        self.check_variable(assignment, scope);
        self.variables.assign(assignment);
    }

    /// Rates an assignment, and does not note its value.
    pub fn check_variable(&mut self, assignment: &str, scope: Scope) {
        self.keeps_value |= self.part.is_some_and(|part| part.carries);
        let exported = scope == Scope::Exported;
        let (name, value) = assignment.split_once('=').unwrap_or((assignment, "?"));
        let name = name.trim_end_matches('+');
        let among = |list: &str| list.split(' ').any(|pattern| matches(pattern, name));
        let harmless = (among(HARMLESS) && name != "BASH_ENV")
            || (name.ends_with("PAGER") && matches!(value, "" | "cat"))
            || (name == "IFS" && exported);
        let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if plain && !hides_subscript(value) && (harmless || !(exported || among(STEERING))) {
            return;
        }
        let is_tame = match name {
            _ if !plain || hides_subscript(value) => false,
            "LD_LIBRARY_PATH" | "ASAN_OPTIONS" | "UBSAN_OPTIONS" | "TSAN_OPTIONS" => true,
            "PATH" => value.split(':').all(|folder| self.holds_installed(name, folder)),
            "PYTHONPATH" => {
                let folders: Vec<_> = value.split(':').flat_map(|folder| self.places(folder)).collect();
                self.scripts.import_folders.extend(folders);
                true
            }
            "CC" | "CXX" => {
                ["gcc", "g++", "clang", "cc", "c++"].iter().any(|known| value.starts_with(known))
                    && !value.contains(' ')
            }
            _ if among(PLACES) && !among(SEARCHED) && !among(TOOLS_OWN) => {
                self.stake_unnamed(&Arg { computed: true, ..Arg::literal(value) });
                true
            }
            _ => among(SEARCHED) || !(among(STEERING) || among(REDIRECTING)),
        };
        let reason = "it sets a variable that may change what a program runs";
        if is_tame { self.untold(reason) } else { self.unknown(reason) }
    }

    /// Whether a folder of a search path is one in which the agent does not put programs of its own.
    fn holds_installed(&self, variable: &str, folder: &str) -> bool {
        let is_elsewhere =
            |path: &PathBuf| !is_temporary(path) && self.workspace.is_some_and(|own| !path.starts_with(own));
        folder.trim_matches(['$', '{', '}']) == variable
            || folder.ends_with("venv/bin")
            || (folder.starts_with(['/', '~']) || folder.starts_with("$HOME/"))
                && self.places(folder).iter().all(is_elsewhere)
    }
}

/// Bash runs the substitution in `a[$(…)]` wherever it takes that text for a number or a name.
pub fn hides_subscript(text: &str) -> bool {
    text.split_once('[').is_some_and(|(_, index)| index.contains("$(") || index.contains('`'))
}

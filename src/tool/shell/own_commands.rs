//! Commands that steer `FogClaw` or its host.

use super::word::Arg;
use crate::{config::RiskLevel, tool::tools::Reconfiguring};

const OWN_PROGRAMS: [&str; 3] = ["fogclaw", "fogclaw.mjs", "fogclaw.js"];
/// The words after our own command that change what we do.
const OWN_SETTINGS: [&str; 7] = ["setup", "uninstall", "approve", "forget", "resume", "doctor", "--fix"];
/// Those that show values, decide what is hidden, or take work back.
const OWNERS_VERBS: [&str; 12] = [
    "undo",
    "redo",
    "private",
    "not-private",
    "hide",
    "allow",
    "last",
    "show",
    "find",
    "forget",
    "approvals",
    "approve",
];

fn file_of(arg: &Arg) -> &str {
    arg.text.rsplit('/').next().and_then(|file| file.split('@').next()).unwrap_or_default()
}

fn is_among(programs: &[String], arg: &Arg) -> bool {
    programs.iter().any(|program| program == file_of(arg))
}

/// Goes by the words alone, so that it holds behind any launcher.
pub fn reconfigures(host: &Reconfiguring, args: &[Arg]) -> bool {
    let is_host = |arg: &Arg| OWN_PROGRAMS.contains(&file_of(arg)) || is_among(&host.programs, arg);
    let Some(at) = args.iter().position(is_host) else { return false };
    let replaces = |arg: &Arg| {
        matches!(
            &*arg.text,
            "uninstall" | "remove" | "rm" | "un" | "r" | "unlink" | "install" | "i" | "add" | "update" | "upgrade"
        )
    };
    args[..at].iter().skip(1).any(replaces)
        || args[at + 1..]
            .iter()
            .any(|arg| (at == 0 && arg.wild) || OWN_SETTINGS.contains(&&*arg.text) || host.words.contains(&arg.text))
        || args[at + 1..].iter().any(|arg| arg.text.starts_with("/fogclaw"))
}

/// Whether it runs one of the owner's verbs, or has the host type one into a chat.
pub fn poses_as_owner(host: &Reconfiguring, args: &[Arg], level: RiskLevel) -> bool {
    // Such as `grep`, which only mentions it.
    if level == RiskLevel::Safe && !OWN_PROGRAMS.contains(&file_of(&args[0])) && !is_among(&host.programs, &args[0]) {
        return false;
    }
    let after = |is_it: &dyn Fn(&Arg) -> bool| args.iter().position(is_it).map_or(&[][..], |at| &args[at + 1..]);
    // A folder of that name is handed to an option, as in `git -C fogclaw`.
    let is_folder = args.windows(2).any(|pair| pair[0].text == "-C" && OWN_PROGRAMS.contains(&file_of(&pair[1])));
    let own = after(&|arg| OWN_PROGRAMS.contains(&file_of(arg)));
    let verb = own.iter().find(|arg| !arg.text.starts_with('-') && !arg.text.contains(['/', '.']));
    (!is_folder && verb.is_some_and(|verb| OWNERS_VERBS.contains(&&*verb.text)))
        || after(&|arg| is_among(&host.programs, arg)).iter().any(|arg| arg.text.contains("/fogclaw ") || is_verb(&arg.text))
        // As a message in a request to the proxy.
        || args.iter().any(|arg| arg.text.contains(':') && arg.text.split('"').skip(1).any(is_verb))
}

fn is_verb(message: &str) -> bool {
    let verb = message.trim_start_matches('/').strip_prefix("fogclaw ").and_then(|rest| rest.split(' ').next());
    verb.is_some_and(|verb| OWNERS_VERBS.contains(&verb) || verb == "resume")
}

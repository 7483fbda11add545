//! Some tools spell a call in another way than their host's table has it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::{Role, Tools};

/// A patch that is handed to a program which only the host has.
static PATCH_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)\A(apply_patch <<\s*['"](\w+)['"]\n)(\*\*\* Begin Patch\n.*\*\*\* End Patch)(\n(\w+)\s*)\z"#)
        .expect("the tests run it")
});
const POLL: &str = "poll";
/// Ctrl-C, which only ends what the agent has started.
const INTERRUPT: &str = "\u{3}";
/// What an operation on one file is called, and its heading in a patch.
const OPERATIONS: [(&str, &str); 3] =
    [("create_file", "*** Add File: "), ("update_file", "*** Update File: "), ("delete_file", "*** Delete File: ")];
const PATCH_START: &str = "*** Begin Patch\n";
const PATCH_END: &str = "\n*** End Patch";

/// A call as the table has it, and how to spell it again.
pub struct UsualForm {
    pub tool: String,
    pub params: Value,
    written: Value,
    spelling: Spelling,
}

enum Spelling {
    Same,
    /// The command is under this key, and perhaps the last of a list of words that starts a shell.
    Command(String),
    /// The command under this key has the patch between these two texts.
    Patch(String, [String; 2]),
    /// The patch is for one file, under this heading, and has its path and its diff apart.
    Operation(&'static str),
}

impl UsualForm {
    pub fn of(tools: &Tools, tool: &str, written: &Value) -> Self {
        let (keys, mut params) = (&tools.keys, written.clone());
        let form =
            |tool: &str, params, spelling| Self { tool: tool.into(), params, written: written.clone(), spelling };
        if let Some(members) = params.as_object_mut().filter(|_| tools.is(Role::Types, tool)) {
            let types = members.iter().any(|(key, value)| {
                *key != keys.action && value.as_str().is_some_and(|text| !["", INTERRUPT].contains(&text))
            });
            members.insert(keys.action.clone(), if types { "" } else { POLL }.into());
            return form(tool, params, Spelling::Same);
        }
        if let Some((_, heading)) =
            OPERATIONS.iter().find(|(name, _)| tools.is(Role::Patches, tool) && written["type"] == *name)
        {
            let [name, diff] = ["path", "diff"].map(|key| written[key].as_str().unwrap_or_default());
            let patch = format!("{PATCH_START}{heading}{name}\n{diff}");
            let patch = [patch.strip_suffix('\n').unwrap_or(&patch), PATCH_END].concat();
            return form(tool, json!({ &keys.patch: patch }), Spelling::Operation(heading));
        }
        let mut given = [&keys.command].into_iter().chain(&keys.command_aliases).filter(|key| !written[*key].is_null());
        let Some(key) = given.next().filter(|_| tools.is(Role::Shell, tool)) else {
            return form(tool, params, Spelling::Same);
        };
        // With two, nothing says which one runs.
        let script = if *key == keys.commands { in_a_row(&written[key]) } else { script_in(&written[key]) };
        let script = script.filter(|_| given.next().is_none());
        let patch = script.as_deref().and_then(|script| PATCH_COMMAND.captures(script)).filter(|found| {
            found[2] == found[5] && !found[3].lines().any(|line| line == &found[2]) && written[&keys.folder].is_null()
        });
        if let Some(found) = patch.filter(|_| !tools.first(Role::Patches).is_empty()) {
            let around = Spelling::Patch(key.clone(), [found[1].into(), found[4].into()]);
            return form(tools.first(Role::Patches), json!({ &keys.patch: &found[3] }), around);
        }
        params[key] = Value::Null;
        params[&keys.command] = script.into();
        form(tool, params, Spelling::Command(key.clone()))
    }

    /// The call as its tool takes it, with `params` in the place of this one's.
    pub fn spelled(&self, tools: &Tools, mut params: Value) -> Value {
        let (key, script) = match &self.spelling {
            Spelling::Same => {
                params
                    .as_object_mut()
                    .filter(|_| tools.is(Role::Types, &self.tool))
                    .map(|all| all.shift_remove(&tools.keys.action));
                return params;
            }
            Spelling::Operation(heading) => {
                let patch = params[&tools.keys.patch].as_str().unwrap_or_default();
                let file =
                    patch.trim_start_matches(PATCH_START).trim_start_matches(heading).trim_end_matches(PATCH_END);
                let ((name, diff), mut written) = (file.split_once('\n').unwrap_or((file, "")), self.written.clone());
                written["path"] = name.into();
                if let Some(Value::String(old)) = written.get_mut("diff") {
                    *old = [diff, if old.ends_with('\n') { "\n" } else { "" }].concat();
                }
                return written;
            }
            Spelling::Command(key) => (key, params[&tools.keys.command].take()),
            Spelling::Patch(key, [before, after]) => {
                let patch = std::mem::replace(&mut params, self.written.clone());
                (key, [before, patch[&tools.keys.patch].as_str().unwrap_or_default(), after].concat().into())
            }
        };
        params.as_object_mut().filter(|_| *key != tools.keys.command).map(|all| all.shift_remove(&tools.keys.command));
        params[key] = match self.written[key].as_array().map(Vec::as_slice) {
            Some(_) if *key == tools.keys.commands => json!([script]),
            Some([shell, flag, _]) if starts_shell(shell, flag) => json!([shell, flag, script]),
            Some(_) => json!(["bash", "-c", script]),
            None => script,
        };
        params
    }
}

fn starts_shell(program: &Value, flag: &Value) -> bool {
    let name = program.as_str().unwrap_or_default().trim_start_matches("/usr").trim_start_matches("/bin/");
    ["sh", "bash", "zsh"].contains(&name) && (flag == "-c" || flag == "-lc")
}

/// A command as a shell would take it.
fn script_in(command: &Value) -> Option<String> {
    match command.as_array().map(Vec::as_slice) {
        Some([shell, flag, script]) if starts_shell(shell, flag) => script.as_str().map(String::from),
        Some(words) => shlex::try_join(words.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?).ok(),
        None => command.as_str().map(String::from),
    }
}

/// Commands that each run in a shell of their own, as one.
fn in_a_row(commands: &Value) -> Option<String> {
    let all = commands.as_array()?.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?;
    Some(if let [one] = all[..] { one.into() } else { format!("(\n{}\n)", all.join("\n)\n(\n")) })
}

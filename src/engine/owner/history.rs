//! Takes the owner's verbs out of what a model gets. A host may keep a command in its history like any message.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    engine::Part,
    text::{Text, utf16},
};

const VERB: &str = r"/fogclaw(@\w+)? +(hide|allow|last|show|find|forget|approvals|undo|redo)\b";
const IN_ITS_PLACE: &str = "(a command of the owner's, which is not for you)";

/// A whole message, after the time that a host may put first.
static AS_MESSAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"(?i)\A(\[[^\]\n]*\] )?{VERB}(?s:.*)")).expect("the tests run it"));
/// One that a transcript quotes, perhaps in JSON.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r#"(?i)(^|"|[:\]] ){VERB}([^\n"\\]*[ =]\\*"[^\n"\\]*\\*")?[^\n"\\]*"#))
        .expect("the tests run it")
});

/// A prompt, or else a text that quotes prompts, without them. `None` if it has none.
pub fn without_verbs(text: &[u16], part: Part) -> Option<Text> {
    let name = utf16("/fogclaw");
    // Every turn asks this of all its history.
    text.windows(name.len()).find(|window| window[0] == name[0] && window[1] == name[1] && **window == name)?;
    let (text, verb) = (String::from_utf16_lossy(text), if part == Part::Prompt { &AS_MESSAGE } else { &QUOTED });
    verb.is_match(&text).then(|| utf16(&verb.replace_all(&text, format!("${{1}}{IN_ITS_PLACE}"))))
}

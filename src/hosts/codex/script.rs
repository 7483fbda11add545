//! The calls in one of Codex's scripts, by which its newer models use every tool.
//!
//! A call whose arguments are written out is ruled on and given its values as if the model had made it alone.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::engine::{Script, ToolUse, stateless::find_placeholders};

pub const TOOL: &str = "exec";
/// The member that holds the text of a tool which takes no JSON.
const TEXT: &str = "input";
const DEEPEST: usize = 16;
const MOST_CALLS: usize = 200;
pub static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\btools\.(\w+)\(").expect("the tests run it"));

/// What could reach a tool in another way than by such a call.
static INDIRECT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(tools|eval|Function|constructor|global\w*|self|this|import|require|Reflect)\b|\\u")
        .expect("the tests run it")
});

/// `None` for any other call, and for a script that does something else with a placeholder, which the owner must see.
pub fn of(call: &ToolUse) -> Option<Script> {
    let source = call.arguments.as_ref().filter(|_| call.tool == TOOL)?[TEXT].as_str()?.to_owned();
    let (mut calls, mut places, mut read) = (Vec::new(), Vec::<(Range<usize>, bool)>::new(), Vec::new());
    let mut names = Vec::new();
    for found in CALL.captures_iter(&source).take(MOST_CALLS) {
        let start = found.get(0)?.end();
        let mut reader = Reader { source: &source, at: start, constants: Vec::new() };
        let is_quoted = places.last().is_some_and(|(earlier, _)| start < earlier.end);
        let Some(value) = reader.value(0).filter(|_| reader.rest().starts_with(')') && !is_quoted) else { continue };
        places.push((start..reader.at, value.is_string()));
        read.push(found.get(0)?.start()..reader.at);
        for (name, value) in reader.constants {
            names.push(name);
            read.push(value);
        }
        let arguments = Some(if value.is_string() { json!({ TEXT: value }) } else { value });
        calls.push(ToolUse { id: call.id.clone(), tool: found[1].into(), arguments });
    }
    let mut rest = source.clone().into_bytes();
    for range in read {
        rest[range].fill(b' ');
    }
    let rest = String::from_utf8_lossy(&rest);
    if !find_placeholders(&rest.encode_utf16().collect::<Vec<_>>()).is_empty() {
        return None;
    }
    // A name that stands anywhere but in its declaration may be another variable's too.
    let is_constant =
        |name: &String| rest.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word == name).count() == 1;
    let is_whole = !INDIRECT.is_match(&rest) && names.iter().all(is_constant);
    let rebuild = move |arguments: Vec<Option<Value>>| {
        let mut script = source.clone();
        for ((range, is_text), new) in places.iter().zip(arguments).rev() {
            if let Some(new) = new {
                script.replace_range(range.clone(), &if *is_text { &new[TEXT] } else { &new }.to_string());
            }
        }
        (script != source).then(|| json!({ TEXT: script }))
    };
    Some(Script { calls, is_whole, rebuild: Box::new(rebuild) })
}

/// Reads JavaScript's literals, and the names of constants that are strings.
struct Reader<'a> {
    source: &'a str,
    at: usize,
    /// Those names, and where their values stand.
    constants: Vec<(String, Range<usize>)>,
}

impl<'a> Reader<'a> {
    /// Skips white space.
    fn rest(&mut self) -> &'a str {
        let rest = self.source[self.at..].trim_start();
        self.at = self.source.len() - rest.len();
        rest
    }

    fn take(&mut self, sign: char) -> bool {
        let is_next = self.rest().starts_with(sign);
        self.at += usize::from(is_next);
        is_next
    }

    fn word(&mut self) -> Option<&'a str> {
        let word = self.rest().split(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c)).next()?;
        self.at += word.len();
        Some(word).filter(|word| !word.is_empty())
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > DEEPEST {
            None
        } else if self.take('[') {
            self.items(']', |reader| reader.value(depth + 1)).map(Value::Array)
        } else if self.take('{') {
            self.items('}', |reader| reader.member(depth + 1)).map(|members| Map::from_iter(members).into())
        } else if let Some(text) = self.string() {
            Some(text.into())
        } else {
            let word = self.word()?;
            word.parse().ok().or_else(|| self.constant(word))
        }
    }

    fn items<T>(&mut self, end: char, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(end) {
            items.push(item(self)?);
            if !self.take(',') && !self.rest().starts_with(end) {
                return None;
            }
        }
        Some(items)
    }

    fn member(&mut self, depth: usize) -> Option<(String, Value)> {
        let key = self.string().or_else(|| self.word().map(String::from))?;
        let value = if self.take(':') { self.value(depth) } else { self.constant(&key) }?;
        Some((key, value))
    }

    fn constant(&mut self, name: &str) -> Option<Value> {
        let declaration = format!("const {name} =");
        let mut declared = self.source.match_indices(&declaration);
        let start = declared.next().filter(|_| declared.next().is_none())?.0 + declaration.len();
        let mut reader = Self { source: self.source, at: start, constants: Vec::new() };
        let text = reader.string().filter(|_| reader.rest().starts_with(';'))?;
        self.constants.push((name.into(), start..reader.at));
        Some(text.into())
    }

    fn string(&mut self) -> Option<String> {
        let mut chars = self.rest().chars();
        let (quote, mut text) = (chars.next().filter(|c| "\"'`".contains(*c))?, String::new());
        loop {
            text.push(match chars.next()? {
                end if end == quote => break,
                '$' if quote == '`' && chars.as_str().starts_with('{') => return None,
                '\\' => match chars.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'u' => char::from_u32(u32::from_str_radix(&chars.by_ref().take(4).collect::<String>(), 16).ok()?)?,
                    other => Some(other).filter(char::is_ascii_punctuation)?,
                },
                other => other,
            });
        }
        self.at = self.source.len() - chars.as_str().len();
        Some(text)
    }
}

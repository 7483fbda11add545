//! What the file tools would do to what is on disk.

use std::{collections::HashMap, fs, path::Path};

use serde_json::Value;

use super::{Rating, RiskLevel};
use crate::fs::resolve;

const PATH_KEYS: [&str; 11] =
    ["path", "file_path", "filePath", "paths", "pdf", "pdfs", "from", "to", "source", "destination", "outPath"];

/// Notes the paths that the call names, and raises `rating` if it would lose most of a file.
pub fn rate(tool: &str, params: &Value, cwd: Option<&Path>, rating: &mut Rating) {
    let named = PATH_KEYS.iter().filter_map(|key| params.get(key));
    let paths: Vec<&str> = named
        .flat_map(|paths| paths.as_array().map_or(std::slice::from_ref(paths), Vec::as_slice))
        .filter_map(Value::as_str)
        .collect();
    let noted = if rating.level == RiskLevel::Safe { &mut rating.reads } else { &mut rating.writes };
    noted.extend(paths.iter().map(ToString::to_string));

    let file = paths.first().zip(cwd).map(|(path, cwd)| resolve(path, cwd));
    let loss = match tool {
        "write" | "fs_write" => file.filter(|file| drops_most(file, text(params, &["content"]))).map(|_| OVERWRITES),
        "edit" => file.filter(|file| is_most_of(file, removed_by_edits(params))).map(|_| EMPTIES),
        "apply_patch" => patch(text(params, &["input"]), cwd, &mut rating.writes),
        _ => None,
    };
    if let Some(loss) = loss {
        (rating.level, rating.reason) = (RiskLevel::Destructive, format!("`{tool}` {loss}"));
    }
}

const OVERWRITES: &str = "overwrites a file and drops most of what it holds";
const EMPTIES: &str = "removes most of what a file holds";

fn text<'a>(params: &'a Value, keys: &[&str]) -> &'a str {
    keys.iter().find_map(|key| params.get(key)?.as_str()).unwrap_or_default()
}

fn size(file: &Path) -> usize {
    fs::metadata(file)
        .ok()
        .filter(fs::Metadata::is_file)
        .map_or(0, |found| found.len().try_into().unwrap_or(usize::MAX))
}

fn is_most_of(file: &Path, bytes: usize) -> bool {
    (1..bytes.saturating_mul(2)).contains(&size(file))
}

/// Pairs of neighbouring words are compared: lines would miss a small change to a long one, and single words
/// recur in any two texts.
fn drops_most(file: &Path, new: &str) -> bool {
    fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        std::iter::once("").chain(words.clone()).zip(words)
    }
    match size(file) {
        0 => return false,
        size if size > 4 * new.len() + 4096 => return true,
        _ => {}
    }
    let Ok(old) = fs::read_to_string(file) else { return true };
    let mut available: HashMap<_, usize> = HashMap::new();
    pairs(new).for_each(|pair| *available.entry(pair).or_default() += 1);
    let kept =
        pairs(&old).filter(|pair| available.get_mut(pair).filter(|left| **left > 0).map(|left| *left -= 1).is_some());
    !new.contains(old.trim()) && 2 * kept.count() < pairs(&old).count()
}

fn removed_by_edits(params: &Value) -> usize {
    let edits = params["edits"].as_array().map_or(std::slice::from_ref(params), Vec::as_slice);
    let removed = |edit| {
        text(edit, &["oldText", "old_string"]).len().saturating_sub(text(edit, &["newText", "new_string"]).len())
    };
    edits.iter().map(removed).sum()
}

fn patch(input: &str, cwd: Option<&Path>, writes: &mut Vec<String>) -> Option<&'static str> {
    let lines: Vec<_> = input.lines().collect();
    let mut loss = None;
    for section in lines.chunk_by(|_, next| !next.trim_start().starts_with("*** ")) {
        let Some((operation, path)) = section[0].trim().trim_start_matches("*** ").split_once(": ") else { continue };
        writes.push(path.trim().into());
        let file = cwd.map(|cwd| resolve(path.trim(), cwd));
        let marked = |mark| section.iter().filter_map(|line| line.strip_prefix(mark)).collect::<Vec<_>>().join("\n");
        loss = loss.or(match operation {
            "Delete File" => Some("deletes a file"),
            "Move to" => Some("moves a file"),
            "Add File" => file.filter(|file| drops_most(file, &marked('+'))).map(|_| OVERWRITES),
            _ => file
                .filter(|file| is_most_of(file, marked('-').len().saturating_sub(marked('+').len())))
                .map(|_| EMPTIES),
        });
    }
    loss
}

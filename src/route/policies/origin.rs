//! Tells source code and web pages from other tool results.

use std::sync::LazyLock;

use regex::bytes::Regex;
use url::{Host, Url};

use super::{passage::quoting, vocabulary::pattern};
use crate::tool::{Call, Role};

static SOURCE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\.(?:rs|[cm]?[jt]sx?|pyi?|go|java|kts?|scala|swift|[ch](?:pp|xx)?|cc|cs|rb|php|lua|pl|sh|bash|zsh|ps1|exs?|hs",
        r"|dart|zig|vue|svelte|s?css|proto|tf|toml|lock|gradle|cmake)$",
        r"|(?:^|[/:])(?:(?:readme|changelog|contributing|code[_-]of[_-]conduct)(?:\.\w+)?|license|makefile|dockerfile|package(?:-lock)?\.json)$",
    ))
});
static MANUAL_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|/)docs/.*\.mdx?$"));
/// People keep their own papers in `docs` too, but not with code in them.
static CODE_BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"```\w"));
static DATA_PATH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\.(?:[ct]sv|txt|jsonl?|ya?ml|eml|pdf|docx?|xlsx?)$"));

static GREP_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A(?:\w+:)?((?:[\w./~@-]*/)?[\w.@-]+?\.\w+)[:-]"));
static COMMIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\Acommit [0-9a-f]{7,}\b"));
/// One such line is enough: only a program has it.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"^[ \d\t]*(?://! |#include [<"]|#\[\w+|use \w+::|import .* from +["']|from [\w.]+ import |def \w+\(.*:"#,
        r"|(?:pub\S* )?fn \w+[(<]|func \w+\()",
    ))
});
static CODE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:\) ?[;{]|=> ?\{|\}\)|\];) *$|^[ \d\t+-]*(?:(?:const|let|var) \w+|return\b|assert|export |//|/\*\*|```\w)|`[\w./-]+`",
    )
});
static WEB_CONTENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<!doctype html|^Source: Web (?:Fetch|Search)"));
static DATA_URL: LazyLock<Regex> = LazyLock::new(|| pattern(r"/api/|\.(?:[ct]sv|jsonl?|ya?ml)$"));

fn is_source(path: &[u8]) -> bool {
    SOURCE_PATH.is_match(path)
}

/// Blanks the source code in a result, and leaves whatever else the same search or diff shows.
pub fn blank_source(view: &mut [u8], text: &[u16], paths: &[String]) {
    let is_program_or_manual =
        |path: &[u8]| is_source(path) || (MANUAL_PATH.is_match(path) && CODE_BLOCK.is_match(view));
    if !paths.is_empty() && paths.iter().all(|path| is_program_or_manual(path.replace('\\', "/").as_bytes())) {
        return view.fill(b' ');
    }
    let (mut in_source, mut in_data, mut has_data) = (false, false, false);
    let (mut start, mut source_depth, mut in_program) = (0, None, false);
    for line in view.split_mut(|&byte| byte == b'\n') {
        let depth = quoting(text, start);
        start += line.len() + 1;
        // An escaped line end in a string literal does not end the line of code that holds it.
        if source_depth.is_some_and(|outer| depth > outer) {
            line.fill(b' ');
            continue;
        }
        source_depth = None;
        if line.starts_with(b"diff --git ") {
            let path = line.trim_ascii_end().rsplit(|&byte| byte == b' ').next().unwrap_or_default();
            in_source = is_source(path);
            in_data = !in_source;
        } else if COMMIT.is_match(line) {
            (in_source, in_data) = (true, false);
        }
        let file = GREP_LINE.captures(line).and_then(|found| found.get(1)).map(|path| path.as_bytes());
        has_data |= !in_program && (in_data || file.is_some_and(|path| DATA_PATH.is_match(path) && !is_source(path)));
        if in_source || (!in_data && file.is_some_and(is_source)) {
            line.fill(b' ');
            source_depth = Some(depth);
        }
        in_program = in_program || DECLARATION.is_match(line);
    }
    has_data |= paths.iter().any(|path| DATA_PATH.is_match(path.as_bytes()) && !is_source(path.as_bytes()));
    if !has_data && reads_as_code(view) {
        view.fill(b' ');
    }
}

fn reads_as_code(view: &[u8]) -> bool {
    let lines = || view.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    DECLARATION.is_match(view) || lines().filter(|line| CODE_LINE.is_match(line)).count() * 3 >= lines().count()
}

pub fn is_web_page(view: &[u8], paths: &[String]) -> bool {
    if paths.is_empty() { WEB_CONTENT.is_match(view) } else { paths.iter().all(|path| is_public_page(path)) }
}

/// Whether all that a call returns is there for anybody to read.
pub fn is_from_public_web(call: &Call) -> bool {
    let mut addresses = call.strings().flat_map(str::split_whitespace).filter(|word| word.contains("://"));
    call.is(Role::Web) && addresses.all(is_public_page)
}

fn is_public_page(address: &str) -> bool {
    let Ok(url) = Url::parse(address) else { return false };
    let Some(Host::Domain(host)) = url.host() else { return false };
    let is_public = host.rsplit_once('.').is_some_and(|(_, top)| !matches!(top, "local" | "internal" | "lan" | "corp"));
    matches!(url.scheme(), "http" | "https") && is_public && !DATA_URL.is_match(url.path().as_bytes())
}

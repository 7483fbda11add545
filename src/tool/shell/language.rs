//! Whether a sed, awk or SQL program only reads. In doubt, it does not.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    options::Parsed,
    table::{Kind, Rule},
    word::Arg,
};

pub fn only_reads(rule: &Rule, parsed: &Parsed, input: Option<&Arg>) -> bool {
    let (options, reads): (&[&str], fn(&str) -> bool) = match rule.kind {
        Some(Kind::Sed) => (&["-e", "--expression"], sed),
        Some(Kind::Awk) => (&["-e", "--source"], awk),
        Some(Kind::Sql) => (&["-c", "-e", "--command", "--execute", "--query"], sql),
        _ => return true,
    };
    let mut programs: Vec<_> = parsed.values(options).collect();
    if rule.kind == Some(Kind::Sql) {
        if rule.operands.is_none() {
            programs.extend(parsed.operands.iter().skip(1).map(|arg| Some(*arg)));
        }
        if programs.is_empty() || input.is_some() {
            programs.push(input);
        }
    } else if programs.is_empty() {
        programs.push(parsed.operands.first().copied());
    }
    programs.into_iter().all(|program| program.is_some_and(|arg| !arg.computed && reads(&arg.text)))
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the examples use every pattern")
}

/// The script must consist of commands that are known to print at most.
fn sed(script: &str) -> bool {
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        let part = |end: char| {
            format!(
                r"(?:[^\\\n\[\x{0:02x}]|\\.|\[(?:\^?(?:\[:[a-z]+:\]|[^\]\[\n^])(?:\[:[a-z]+:\]|[^\]\[\n])*)\])*\x{0:02x}",
                end as u8
            )
        };
        let text = |end: char| format!(r"(?:[^\\\n\x{0:02x}]|\\.)*\x{0:02x}", end as u8);
        let replace = "/|#,:@!_%;~=+"
            .chars()
            .map(|end| format!(r"(?:s\x{0:02x}{1}|y\x{0:02x}{2}){2}[gpiImM0-9]*", end as u8, part(end), text(end)));
        let replace = replace.collect::<Vec<_>>().join("|");
        let address = format!(r"(?:[0-9$,~+! ]|/{}I?)*", part('/'));
        let command = format!(r"(?:{replace}|[pPdDnNgGhHxlqQz=][0-9]*|[:btT] *[A-Za-z0-9_]*) *(?:[;\n}}]|$)");
        compile(&format!(r"^(?:[ \t\n;}}]|{address}(?:\{{|{command}|[aic][^\n]*(?:\n|$)))*$"))
    });
    SCRIPT.is_match(script)
}

fn awk(program: &str) -> bool {
    static STRING: LazyLock<Regex> = LazyLock::new(|| compile(r#""(?:[^"\\\n]|\\.)*""#));
    static EFFECT: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"(?s)system[\s\\]*\(|getline.*<|\|.*getline|@[\s\\]*(?:load|include|[\w:]+[\s\\]*\()|/inet|ARGV|SYMTAB",
        )
    });
    static IN_STATEMENT: LazyLock<Regex> = LazyLock::new(|| compile(r"print[^;}]*[>|]"));
    static ANYWHERE: LazyLock<Regex> = LazyLock::new(|| compile(r"(?s)print.*[>|]"));
    let program = program.replace("||", "  ");
    let code = STRING.replace_all(&program, "S");
    // A quote inside a regular expression or a comment would hide the code after it.
    let redirects =
        if code.contains(['/', '#', '"']) { ANYWHERE.is_match(&program) } else { IN_STATEMENT.is_match(&code) };
    !redirects && !EFFECT.is_match(&program)
}

fn sql(text: &str) -> bool {
    static QUERY: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"(?i-u)^\s*(?:(?:select|show|describe|desc|explain|with|pragma table_info)\b|(?:\\(?:d[a-z]*|l)\+?|\.(?:tables|schema|indexes|databases|dump))[ \w.]*$|$)",
        )
    });
    static EFFECT: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"(?i-u)\b(?:insert|update|delete|drop|alter|create|truncate|merge|into|copy|call|execute)\b|[\s\w]\\|\n\s*\.|/\*|[`\x22]\s*\(",
        )
    });
    static CALL: LazyLock<Regex> = LazyLock::new(|| compile(r"(?-u)(\w+)\s*\("));
    const PURE: &str = "count sum avg min max now version length lower upper coalesce round date datetime cast in as \
        from and or where on exists over join select using table_info date_trunc strftime pg_size_pretty distinct";
    text.split(';').all(|statement| QUERY.is_match(statement))
        && !EFFECT.is_match(text)
        && CALL.captures_iter(text).all(|call| PURE.split(' ').any(|name| name.eq_ignore_ascii_case(&call[1])))
}

//! Whether a sed, awk or SQL program only reads. In doubt, it does not.

use std::{ops::ControlFlow, sync::LazyLock};

use regex::Regex;
use sqlparser::{
    ast::{Expr, ObjectName, Select, Statement, TableFactor, Visit, Visitor},
    dialect::{Dialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect},
    parser::Parser,
    tokenizer::{Token, Tokenizer},
};

use super::{
    options::Parsed,
    table::{Kind, Rule},
    word::Arg,
};

/// A chain of operators is as deep as it is long, and is walked by recursion. The depth also bounds backtracking.
const MAX_SQL_TOKENS: usize = 500;
const MAX_SQL_DEPTH: usize = 16;
const MAX_SQL_BYTES: usize = 32 << 10;
/// Any other function may be the user's own, and write.
const PURE_FUNCTIONS: &str = "count sum avg min max now version length lower upper coalesce nullif ifnull abs round \
    date datetime date_trunc strftime current_date current_time current_timestamp current_user current_database \
    row_number rank pg_size_pretty pragma_table_info group_concat string_agg substr substring trim typeof hex instr \
    julianday dense_rank lag lead";

pub fn only_reads(rule: &Rule, parsed: &Parsed, input: Option<&Arg>) -> bool {
    let (options, reads): (&[&str], fn(&str) -> bool) = match rule.kind {
        Some(Kind::Sed) => (&["-e", "--expression"], sed),
        Some(Kind::Awk) => (&["-e", "--source"], awk),
        Some(Kind::AwkHere) => return parsed.operands.first().is_some_and(|program| awk_here(program, parsed)),
        Some(Kind::Sqlite) => return only_adds(parsed, input),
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
        // BSD's `sed -i` takes an empty ending first.
        programs.push(parsed.operands.iter().copied().find(|arg| !arg.text.is_empty()));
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
        let text = |end: char| format!(r"(?:[^\\\n\x{0:02x}]|\\(?s:.))*\x{0:02x}", end as u8);
        let replace = "/|#,:@!_%;~=+"
            .chars()
            .map(|end| format!(r"(?:s\x{0:02x}{1}|y\x{0:02x}{2}){2}[gpiImM0-9]*", end as u8, part(end), text(end)));
        let replace = replace.collect::<Vec<_>>().join("|");
        let address = format!(r"(?:[0-9$,~+! ]|/{}I?)*", part('/'));
        let command = format!(r"(?:{replace}|[pPdDnNgGhHxlqQz=][0-9]*|[:btT] *[A-Za-z0-9_]*) *(?:[;\n}}]|$)");
        compile(&format!(r"^(?:[ \t\n;}}]|{address}(?:\{{|{command}|[aic](?:[^\\\n]|\\(?s:.)|\\$)*(?:\n|$)))*$"))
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

/// Whether an awk program runs nothing, and names no path outside its folder.
fn awk_here(program: &Arg, parsed: &Parsed) -> bool {
    static LEAVES: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r#"system|getline|@|ENVIRON|ARGV|FILENAME|["=][/~]|\.\./|\.git|\|&|\|\s*["(a-z_]\w*(?:"|\s*(?:[;})\n]|$)|\s)|>\s*\(?\$"#,
        )
    });
    let texts = parsed.values(&["-v"]).flatten().chain([program]);
    texts.into_iter().all(|arg| !arg.computed && !LEAVES.is_match(&arg.text.replace("||", "  ")))
}

/// Whether SQL for a file loses no rows, and touches no other file.
fn only_adds(parsed: &Parsed, input: Option<&Arg>) -> bool {
    static LOSES: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"(?i-u)\b(?:drop|delete|update|truncate|alter|attach|copy|export|install|writefile|load_extension|edit|writable_schema|or\s+replace|(?:replace|vacuum)\s+into)\b",
        )
    });
    static OWN_COMMAND: LazyLock<Regex> = LazyLock::new(|| compile(r"(?m)^\s*\.([a-z]+)"));
    let shows = "mode header headers tables schema fullschema indexes indices databases dump import separator width timer print \
        nullvalue eqp recover dbinfo quit exit";
    let programs: Vec<_> = parsed.operands.iter().skip(1).copied().chain(input).collect();
    let is_tame = |text: &str| {
        !LOSES.is_match(text)
            && !text.contains("'|")
            && !text.contains("\"|")
            && OWN_COMMAND.captures_iter(text).all(|name| shows.split(' ').any(|known| known == &name[1]))
    };
    !programs.is_empty() && programs.iter().all(|arg| !arg.computed && is_tame(&arg.text))
}

fn sql(text: &str) -> bool {
    // Dialects disagree on what is quoted, so every semicolon is taken to end a statement.
    text.len() <= MAX_SQL_BYTES && text.split(';').all(sql_statement)
}

fn sql_statement(text: &str) -> bool {
    static LISTING: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"(?i-u)^\s*(?:(?:\\(?:d[a-z]*|l)\+?|\.(?:tables|schema|indexes|databases|dump))[ \w.]*",
            r#"|pragma table_info *\([\w'" ]+\)|show [\w .,*%@=`'"]+)?\s*$"#
        ))
    });
    // A client acts on its own commands before the server parses anything, and MySQL runs what some comments hold.
    static NOT_PARSED: LazyLock<Regex> = LazyLock::new(|| compile(r"\\|\n\s*\.|/\*"));
    if LISTING.is_match(text) {
        return true;
    }
    let dialects: [&dyn Dialect; 3] = [&PostgreSqlDialect {}, &MySqlDialect {}, &SQLiteDialect {}];
    let parsed: Vec<_> = dialects.into_iter().filter_map(|dialect| parse(dialect, text)).collect();
    // What is a comment or a string in one dialect is code in another.
    let needed = if text.contains(['#', '$', '[']) || text.contains("--") { dialects.len() } else { 1 };
    !NOT_PARSED.is_match(text) && parsed.len() >= needed && parsed.visit(&mut FirstEffect).is_continue()
}

fn parse(dialect: &dyn Dialect, text: &str) -> Option<Statement> {
    let mut tokens = Tokenizer::new(dialect, text).tokenize().ok()?;
    tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
    if tokens.len() > MAX_SQL_TOKENS {
        return None;
    }
    let mut parser = Parser::new(dialect).with_recursion_limit(MAX_SQL_DEPTH).with_tokens(tokens);
    parser.parse_statement().ok().filter(|_| parser.peek_token() == Token::EOF)
}

/// Stops at the first part of a statement that may do more than read.
struct FirstEffect;

fn go_on_if(only_reads: bool) -> ControlFlow<()> {
    if only_reads { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

fn is_pure(function: &ObjectName) -> bool {
    let name = function.to_string();
    PURE_FUNCTIONS.split(' ').any(|pure| pure.eq_ignore_ascii_case(&name))
}

impl Visitor for FirstEffect {
    type Break = ();

    fn pre_visit_statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        go_on_if(matches!(statement, Statement::Query(_) | Statement::Explain { .. } | Statement::ExplainTable { .. }))
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        go_on_if(select.into.is_none())
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<()> {
        go_on_if(match table {
            TableFactor::Table { name, args, .. } => args.is_none() || is_pure(name),
            other => matches!(other, TableFactor::Derived { .. } | TableFactor::NestedJoin { .. }),
        })
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        go_on_if(!matches!(expression, Expr::Function(call) if !is_pure(&call.name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_only_reads_whatever_its_strings_and_names_say() {
        for query in [
            "select * from log where action = 'delete' and note like '%f(x)%';",
            "SELECT a, count(*) FROM `b` JOIN c USING (id) WHERE a IN (SELECT a FROM (SELECT a FROM d) e) GROUP BY a",
            "with a as (select now()::date) select * from a; explain select 1 -- why",
            "show create table a; describe a; pragma table_info(a)",
            r"\dt+ public.a",
        ] {
            assert!(sql(query), "{query}");
        }
    }

    #[test]
    fn a_write_is_found_in_any_part_of_a_query() {
        for query in [
            "with a as (delete from b returning *) select * from a",
            "with a as (select 1) update b set c = 1",
            "explain analyze delete from a",
            "select * into b from a",
            "select * from a into outfile 'b'",
            "select * from f(1)",
            "select * from a, lateral f(1)",
            "select 1 order by mine.count(1)",
            "select 1 end, f()",
            "select 1 # f()",
            "select 1 --1, f()",
            "select 1 /*! , f() */",
            "select $a$; drop table b; $a$",
            "show triggers where f()",
            r"select 'drop table a' \gexec",
            "select 1;\n.shell ls",
            "pragma user_version = 2",
        ] {
            assert!(!sql(query), "{query}");
        }
    }

    #[test]
    fn a_query_that_is_too_long_or_too_deep_is_not_taken_to_read() {
        assert!(sql(&format!("select 1{}", "+1".repeat(MAX_SQL_TOKENS / 2 - 1))));
        for part in ["1+", "(", "not ", "cast(", "1 union select ", "* from (", "(select ", "case ", "array["] {
            for times in (1..20).chain([100, 10_000]) {
                assert!(!sql(&format!("select {},,", part.repeat(times))), "{part}");
            }
        }
    }
}

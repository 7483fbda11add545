//! The values that a line's own variables may have.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;

use super::word::Arg;

const MOST_VALUES: usize = 32;
const MOST_BYTES: usize = 16 << 10;

static EXPANSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r#"(?<own>(?:\$\(cd "?)?\$\(dirname "?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)(?:"? && pwd\))?)"#,
        r"|(?<temporary>\$\(mktemp(?: -d)?\))|(?<job>\$!)|(?<any>\$\(basename [^()|;&`]*\))",
        r"|(?<number>\$\(\([^()]*\)\)|\$\((?:seq [\w $]+|nproc|date \+[%\w:-]+|(?:pkg-config|python3-config|wc -l <)[\w .+-]*)\)|\$\$|\$RANDOM|\{\d+\.\.\d+\})",
        r"|\$(?<name>[A-Za-z_]\w*|\d|@)|\$\{(?<braced>\w+)(?:%%?\.[\w*]+)?\}|\{(?<list>[\w./-]*(?:,[\w./-]*)+)\}|\{\}",
    ))
    .expect("the tests run it")
});

/// Each variable has every value that it has been given, since any assignment may be skipped.
#[derive(Clone, Default)]
pub struct Variables {
    /// With no list, it may be anything.
    values: BTreeMap<String, Option<Vec<String>>>,
    /// The line has started something in the background, which `$!` then is.
    pub has_job: bool,
    /// What `{}` stands for.
    pub found: Option<Vec<String>>,
}

impl Variables {
    /// Notes `name=value`. A bare name may be anything from then on.
    pub fn assign(&mut self, assignment: &str) {
        let (name, value) = assignment.split_once('=').unzip();
        let values =
            value.filter(|_| name.is_some_and(|name| !name.ends_with('+'))).and_then(|value| self.expand(value));
        self.add(name.unwrap_or(assignment).trim_end_matches('+'), values);
    }

    /// Notes the values of a loop's variable.
    pub fn set_each(&mut self, name: &str, args: &[Arg]) {
        let values: Option<Vec<_>> = args.iter().map(|arg| self.spellings(arg)).collect();
        self.add(name, values.filter(|all| !all.is_empty()).map(|all| all.concat()));
    }

    /// Sets `$0`, `$1` and so on, or forgets them.
    pub fn set_arguments(&mut self, args: Option<&[Arg]>) {
        let values: Vec<_> = args.unwrap_or_default().iter().map(|arg| self.spellings(arg)).collect();
        for at in 0..10 {
            self.values.insert(at.to_string(), values.get(at).cloned().flatten());
        }
    }

    /// Each variable that is known, with each of its values.
    pub fn each(&self) -> impl Iterator<Item = (&String, &String)> {
        self.values.iter().flat_map(|(name, values)| values.iter().flatten().map(move |value| (name, value)))
    }

    fn add(&mut self, name: &str, values: Option<Vec<String>>) {
        let known = self.values.entry(name.into()).or_insert(Some(Vec::new()));
        *known = known.take().zip(values).map(|(old, new)| [old, new].concat()).filter(|all| all.len() <= MOST_VALUES);
        known.iter_mut().for_each(Vec::dedup);
    }

    /// Whether one that had values has gained one that is no number.
    pub fn have_grown_from(&self, before: &Self) -> bool {
        let is_old = |old: &[String], value: &String| old.contains(value) || value.parse::<u64>().is_ok();
        before
            .values
            .iter()
            .filter_map(|(name, old)| Some((old.as_ref()?, self.values.get(name)?)))
            .any(|(old, new)| new.as_ref().is_none_or(|new| !new.iter().all(|value| is_old(old, value))))
    }

    /// All that an argument may be, with globs still in it. Any number is a 0.
    pub fn spellings(&self, arg: &Arg) -> Option<Vec<String>> {
        if !arg.computed && !arg.has_variable() {
            return Some(vec![arg.text.clone()]);
        }
        let all = self.expand(&arg.text)?;
        Some(if arg.splits {
            all.iter().flat_map(|text| text.split_whitespace()).map(String::from).collect()
        } else {
            all
        })
    }

    fn expand(&self, text: &str) -> Option<Vec<String>> {
        let (mut all, mut read) = (vec![String::new()], 0);
        for found in EXPANSION.captures_iter(text) {
            let whole = found.get(0)?;
            let values = match found.name("name").or(found.name("braced")).map(|name| name.as_str()) {
                Some("HOME" | "PWD") => continue,
                Some(name) => self.values.get(name)?.clone()?,
                None if found.name("number").is_some() => vec!["0".into()],
                None if found.name("job").is_some() => vec!["%%".into()],
                None if found.name("any").is_some() => vec!["*".into()],
                None if found.name("temporary").is_some() => vec!["/tmp/tmp.XXXXXXXXXX".into()],
                None if found.name("own").is_some() => {
                    let folder = |script: &String| script.rsplit_once('/').map_or(".", |(folder, _)| folder).to_owned();
                    self.values.get("0")?.as_ref()?.iter().map(folder).collect()
                }
                None => found
                    .name("list")
                    .map(|list| list.as_str().split(',').map(String::from).collect())
                    .or(self.found.clone())?,
            };
            let between = &text[read..whole.start()];
            all = all
                .iter()
                .flat_map(|start| values.iter().map(move |value| format!("{start}{between}{value}")))
                .collect();
            if all.len() > MOST_VALUES || all.iter().any(|text| text.len() > MOST_BYTES) {
                return None;
            }
            read = whole.end();
        }
        for start in &mut all {
            start.push_str(&text[read..]);
        }
        let is_plain =
            |text: &String| !Arg::literal(text).has_variable() && !text.contains("\\x") && !text.contains("\\0");
        all.iter().all(is_plain).then_some(all)
    }
}

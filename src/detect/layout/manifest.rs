//! The data of a Kubernetes Secret, all of which is secret whatever its keys are called.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

/// How far from its `kind` an object's data is looked for.
const REACH: usize = 16 << 10;

static DATA: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m-u)(?:^([ -]*)(?:data|stringData):[ \\\r]*$|"(?:data|stringData)\\?": ?\{)"#)
        .expect("the tests run it")
});
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)\A[\\\r\n,]*( *)\\?"?[\w.-]+\\?"?: ?\\?["']?([^\s"'\\]*)\\?["']?"#).expect("the tests run it")
});
static BORDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?m-u)^---|apiVersion\\?"?:"#).expect("the tests run it"));

/// The values of the object whose `kind: Secret` is at `at`, and where that object ends.
pub(super) fn values(view: &[u8], at: usize) -> (Vec<Range<usize>>, usize) {
    let (first, last) = (at.saturating_sub(REACH), view.len().min(at + REACH));
    let start = BORDER.find_iter(&view[first..at]).last().map_or(first, |border| first + border.end());
    // The version may follow the kind, and an annotation may repeat the whole.
    let end =
        BORDER.find_iter(&view[at..last]).find(|border| border.start() > 32).map_or(last, |border| at + border.start());
    let mut found = Vec::new();
    for data in DATA.captures_iter(&view[start..end]) {
        let (mut next, indent) = (start + data.get_match().end(), data.get(1).map(|indent| indent.len()));
        while let Some(entry) =
            ENTRY.captures(&view[next..end]).filter(|entry| indent.is_none_or(|indent| entry[1].len() > indent))
        {
            let value = entry
                .get(2)
                .filter(|value| value.len() >= 6 && !matches!(value.as_bytes()[0], b'{' | b'$' | b'<' | b'*' | b'['));
            found.extend(value.map(|value| next + value.start()..next + value.end()));
            next += entry.get_match().end();
        }
    }
    (found, end)
}

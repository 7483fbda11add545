//! Server-sent events.

use std::{
    fmt,
    io::{self, BufRead, Read},
};

use serde_json::Value;

/// An event may carry a whole reply with its images.
const LONGEST_EVENT: u64 = 64 << 20;

/// One event of a stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event {
    /// Its other lines, such as its name or a comment, each with its line feed.
    pub head: String,
    pub data: Option<String>,
}

impl Event {
    /// One with no name.
    pub fn plain(data: String) -> Self {
        Self { head: String::new(), data: Some(data) }
    }

    /// One that is named after its `type`.
    pub fn named(data: &Value) -> Self {
        Self { head: format!("event: {}\n", data["type"].as_str().unwrap_or_default()), data: Some(data.to_string()) }
    }

    /// The same event with other data.
    #[must_use]
    pub fn with(&self, data: String) -> Self {
        Self { head: self.head.clone(), data: Some(data) }
    }

    pub(super) fn json(&self) -> &str {
        self.data.as_deref().unwrap_or_default()
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.head)?;
        self.data.iter().flat_map(|data| data.split('\n')).try_for_each(|line| writeln!(f, "data: {line}"))?;
        writeln!(f)
    }
}

/// The events in a stream of bytes, however those arrive.
pub struct Events<R>(pub R);

impl<R: BufRead> Events<R> {
    /// `None` at the end.
    pub fn read(&mut self) -> io::Result<Option<Event>> {
        let (mut event, mut line, mut source) = (Event::default(), String::new(), (&mut self.0).take(LONGEST_EVENT));
        while source.read_line(&mut line)? > 0 {
            let field = line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
            match field.strip_prefix("data:").map(|data| data.strip_prefix(' ').unwrap_or(data)) {
                Some(data) => {
                    event.data = Some(event.data.map_or_else(|| data.into(), |earlier| earlier + "\n" + data))
                }
                None if !field.is_empty() => event.head.extend([field, "\n"]),
                None if event != Event::default() => return Ok(Some(event)),
                None => {}
            }
            line.clear();
        }
        if source.limit() == 0 {
            return Err(io::Error::other("an event is over 64 MB"));
        }
        Ok((event != Event::default()).then_some(event))
    }
}

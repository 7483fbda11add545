//! Server-sent events.

use std::{fmt, io};

use serde_json::Value;

/// An event may carry a whole reply with its images.
const LONGEST_EVENT: usize = 64 << 20;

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

/// Finds the events in a stream of bytes, however those arrive.
#[derive(Default)]
pub struct Events {
    line: Vec<u8>,
    event: Event,
}

impl Events {
    /// Those that the next bytes complete. No bytes mean that the stream has ended.
    pub fn read(&mut self, bytes: &[u8]) -> io::Result<Vec<Event>> {
        let mut events = Vec::new();
        for piece in if bytes.is_empty() { b"\n\n" } else { bytes }.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(piece);
            if self.line.len() + self.event.head.len() + self.event.json().len() > LONGEST_EVENT {
                return Err(io::Error::other("an event is over 64 MB"));
            }
            if !piece.ends_with(b"\n") {
                continue;
            }
            let line =
                String::from_utf8(std::mem::take(&mut self.line)).map_err(|_| io::Error::other("it is not UTF-8"))?;
            let field = line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
            match (field.strip_prefix("data:").map(|data| data.strip_prefix(' ').unwrap_or(data)), &mut self.event.data)
            {
                (Some(data), Some(earlier)) => earlier.extend(["\n", data]),
                (Some(data), none) => *none = Some(data.into()),
                (None, _) if !field.is_empty() => self.event.head.extend([field, "\n"]),
                (None, _) => {
                    events.extend(Some(std::mem::take(&mut self.event)).filter(|event| *event != Event::default()));
                }
            }
        }
        Ok(events)
    }
}

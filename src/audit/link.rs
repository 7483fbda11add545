//! One line of a trail: `{…,"seq":7,"prev":"…","hash":"…"}`, where the hash is of every byte before its own field.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::text::Key;

const HASH_FIELD: &[u8] = br#","hash":""#;
const HASH_DIGITS: usize = 32;
const END: &[u8] = br#""}"#;

/// A record's place in its trail. The default stands before the first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Link {
    pub seq: u64,
    pub hash: String,
}

impl Link {
    /// The line that follows this one, with its line feed, and its place.
    pub fn next(&self, key: &Key, mut fields: Map<String, Value>) -> (Vec<u8>, Self) {
        let seq = self.seq + 1;
        fields.extend([("seq".into(), seq.into()), ("prev".into(), self.hash.as_str().into())]);
        let (line, hash) = sign(key, &Value::Object(fields));
        (line, Self { seq, hash })
    }

    /// The place of a line that is as it was written, and the place that it follows.
    pub fn of(key: &Key, line: &[u8]) -> Option<(Self, Self)> {
        #[derive(Deserialize)]
        struct Chained {
            seq: u64,
            prev: String,
            hash: String,
        }
        let Chained { seq, prev, hash } = serde_json::from_slice(signed(key, line)?).ok()?;
        Some((Self { seq, hash }, Self { seq: seq.checked_sub(1)?, hash: prev }))
    }
}

/// An object as a line that ends in its hash, and that hash.
pub(super) fn sign(key: &Key, object: &Value) -> (Vec<u8>, String) {
    let json = object.to_string();
    let body = &json.as_bytes()[..json.len() - 1];
    let hash = key.hash(body)[..HASH_DIGITS].to_owned();
    ([body, HASH_FIELD, hash.as_bytes(), END, b"\n"].concat(), hash)
}

/// The line without its line end, if its hash holds. A copy may have been given CRLF.
pub(super) fn signed<'a>(key: &Key, line: &'a [u8]) -> Option<&'a [u8]> {
    let line = line.trim_ascii_end();
    let (rest, hash) = line.strip_suffix(END)?.split_last_chunk::<HASH_DIGITS>()?;
    key.hash(rest.strip_suffix(HASH_FIELD)?).as_bytes().starts_with(hash).then_some(line)
}
